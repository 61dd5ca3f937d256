"""The report of `curves`: a paper's results section, with a module for each experiment."""
