"""Scores, comparisons, explanations and curve fits, as plain result objects."""
