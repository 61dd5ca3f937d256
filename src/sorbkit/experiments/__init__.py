"""The validated table, its materials and series, and the remarks on it."""
