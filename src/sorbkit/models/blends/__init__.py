"""The default model: blends of Gaussian processes and forests."""
