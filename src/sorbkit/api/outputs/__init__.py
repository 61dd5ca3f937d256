"""Where a job writes: one file, or a folder of results."""
