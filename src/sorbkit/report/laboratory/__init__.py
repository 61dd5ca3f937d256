"""The report of `curves`: the results section of a paper."""
