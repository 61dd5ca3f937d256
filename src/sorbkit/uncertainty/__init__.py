"""Splits, conformal scores, assays, and the Predictor: the source of every interval."""
