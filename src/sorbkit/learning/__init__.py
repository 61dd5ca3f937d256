"""Features, regressors, protocols, intervals and the Predictor."""
