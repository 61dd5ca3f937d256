"""The default model: a material's isotherm and rate, learned at three levels, from which each flask is solved."""
