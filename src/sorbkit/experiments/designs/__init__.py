"""Designed experiments: their factors, their runs, and which design they follow."""
