"""The sheets that sorbkit adds to a marked copy. They are about the table, and are not read as part of it."""

from sorbkit.tables.files.grid import Grid

FINDINGS_HEADERS = ["Finding", "Count", "Spreadsheet rows", "Cause, and what was done"]
COLUMNS_HEADERS = ["Header", "Quantity", "Role", "Unit", "Note"]
BLOCKS_HEADERS = ["Range", "Rows", "Used", "What became of it"]


def is_annex(grid: Grid) -> bool:
    first = list(grid.cells[0]) if grid.cells else []
    return any(first[-len(own) :] == own for own in (FINDINGS_HEADERS, COLUMNS_HEADERS, BLOCKS_HEADERS))
