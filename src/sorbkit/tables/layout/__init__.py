"""From a grid of cells to the table that it holds."""
