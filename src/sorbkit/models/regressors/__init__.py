"""Regressors of raw q, as the published protocols use them."""
