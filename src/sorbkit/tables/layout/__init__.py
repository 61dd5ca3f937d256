"""From a sheet's cells to its blocks, each unfolded to one row for a flask."""
