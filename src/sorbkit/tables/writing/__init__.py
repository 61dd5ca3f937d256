"""From tables to files that open correctly in Excel."""
