"""Faults of a file that would put a table's cells under the wrong headers, or leave them empty."""

from sorbkit.system.errors import InputError
from sorbkit.tables.files.grid import Grid
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.regions import Region
from sorbkit.tables.meaning.headers import is_bookkeeping, is_outcome, measurement_headers, quantity_of
from sorbkit.tables.meaning.vocabulary import statistic


def check_lengths(grid: Grid, region: Region, headers: list[str]) -> None:
    """In a text file, a row of another length has its cells under the wrong headers."""
    if not grid.encoding or region.turned or not region.rows:
        return
    expected = max(len(grid.cells[row]) for row in region.header)
    lengths = {row: len(grid.cells[row]) for row in region.rows}
    for row, length in lengths.items():
        if length > expected and text_of(grid.cells[row][expected]):
            raise InputError(
                "row_too_long",
                "row {number} has {cells} cells but the header has {expected}. "
                "A comma inside a number or a name splits it: put the value in quotes, or save the table as xlsx.",
                number=row + 1,
                cells=length,
                expected=expected,
            )
    last, short = region.rows[-1], [row for row, length in lengths.items() if length < expected]
    lost = [header for column, header in zip(region.columns, headers, strict=True) if column >= lengths[last]]
    if len(lengths) > 1 and short == [last] and not all(map(is_bookkeeping, lost)):
        raise InputError(
            "truncated",
            "the last row, {number}, stops after {cells} of {expected} cells. The file looks truncated: save it again.",
            number=last + 1,
            cells=lengths[last],
            expected=expected,
        )


def refuse_uncalculated(grid: Grid, region: Region, headers: list[str]) -> None:
    """Formulas without a result would be gaps. That is harmless only in a column which is not needed."""
    if not grid.uncalculated or not any(map(quantity_of, headers)):
        return
    header_of, rows = dict(zip(region.columns, headers, strict=True)), set(region.rows)
    rows -= {row for row, _ in grid.uncalculated if any(statistic(text_of(cell)) for cell in grid.cells[row][:2])}
    places = ((column, row) if region.turned else (row, column) for row, column in reversed(grid.uncalculated))
    first_row = {header_of[column]: row + 1 for row, column in places if row in rows and column in header_of}
    measurements = set(measurement_headers(headers))
    spare = measurements if measurements - set(first_row) else set()
    for header, number in first_row.items():
        if not (header in spare or is_bookkeeping(header) or is_outcome(header)):
            raise InputError(
                "uncalculated",
                "the formulas under '{header}', from row {number}, were never calculated, so they have no values. "
                "Open the workbook, recalculate all of it (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and "
                "save it.",
                header=header,
                number=number,
            )
