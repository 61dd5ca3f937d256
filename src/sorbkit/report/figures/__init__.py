"""Figures. Each function draws a finished result and returns a Matplotlib Figure."""
