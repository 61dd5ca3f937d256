"""The report of `column`."""
