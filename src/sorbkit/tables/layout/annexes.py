"""The sheets that sorbkit writes about a table: in a marked copy, beside recipes, or in a report. They are not read."""

from sorbkit.tables.files.grid import Grid

FINDINGS_HEADERS = ["Finding", "Count", "Spreadsheet rows", "Cause, and what was done"]
COLUMNS_HEADERS = ["Header", "Quantity", "Role", "Unit", "Note"]
BLOCKS_HEADERS = ["Range", "Rows", "Used", "What became of it"]
# Beside recipes. The best run is a copy of one of the model's own flasks, which would pass for a new measurement.
_BESIDE_RECIPES = ("Best measured run", "About as good")
# A report's workbook lists its sheets on this one, between these headers.
CONTENTS, CONTENTS_FIRST, CONTENTS_LAST = "Contents", "Sheet", "Holds"
ABOUT = "About"
# The only sheets of a report whose rows are flasks to be run, so that a user may add results to them.
_TO_BE_RUN = ("Recipes", "Trade-off", "Predictions", "Runs", "Assays to run")


def is_annex(grid: Grid) -> bool:
    first = list(grid.cells[0]) if grid.cells else []
    headers = (FINDINGS_HEADERS, COLUMNS_HEADERS, BLOCKS_HEADERS)
    return grid.sheet in _BESIDE_RECIPES or any(first[-len(own) :] == own for own in headers)


def report_sheets(grids: list[Grid]) -> set[str]:
    """In the workbook of a report, the sheets of results. Those that its user added are not listed, and so are read.

    They hold estimates, the points of figures and copies of old flasks, which would all pass for new measurements.
    """
    for grid in grids:
        headers = list(grid.cells[0]) if grid.sheet == CONTENTS and grid.cells else []
        if headers[:1] == [CONTENTS_FIRST] and CONTENTS_LAST in headers:
            listed = {str(row[0]) for row in grid.cells[1:] if row}
            return {ABOUT, CONTENTS, *listed}.difference(_TO_BE_RUN)
    return set()
