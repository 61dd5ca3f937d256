"""Figures, pages and workbooks, drawn from finished results."""
