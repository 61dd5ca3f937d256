"""The sheets that sorbkit adds to a marked copy or to recipes. They are about a table, and are not read as one."""

from sorbkit.tables.files.grid import Grid

FINDINGS_HEADERS = ["Finding", "Count", "Spreadsheet rows", "Cause, and what was done"]
COLUMNS_HEADERS = ["Header", "Quantity", "Role", "Unit", "Note"]
BLOCKS_HEADERS = ["Range", "Rows", "Used", "What became of it"]
# Beside recipes. The best run is a copy of one of the model's own flasks, which would pass for a new measurement.
_BESIDE_RECIPES = ("Best measured run", "About as good")


def is_annex(grid: Grid) -> bool:
    first = list(grid.cells[0]) if grid.cells else []
    headers = (FINDINGS_HEADERS, COLUMNS_HEADERS, BLOCKS_HEADERS)
    return grid.sheet in _BESIDE_RECIPES or any(first[-len(own) :] == own for own in headers)
