"""A module for each experiment of the laboratory report."""
