"""Response surfaces of designed experiments: the polynomial, its ANOVA, and its optimum."""
