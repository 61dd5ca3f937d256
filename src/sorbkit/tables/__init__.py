"""From a user's file to Experiments, and from results back to files."""
