"""The report of `fit`, and the sections that `explain` shares with it."""
