"""The two published methods: imputation, tuning, their intervals and the ablation of ions."""
