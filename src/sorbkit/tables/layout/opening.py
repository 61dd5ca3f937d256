"""From a file or a DataFrame to the sheet that is read."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sorbkit.experiments.findings import FindingKind
from sorbkit.system.errors import InputError
from sorbkit.system.files import resolved
from sorbkit.system.remedies import Remedy
from sorbkit.tables.files import read_grids
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.layout.table_finder import find_table, frame_sheet, header_merit
from sorbkit.tables.meaning.cells import decimal_marks
from sorbkit.tables.meaning.headers import may_be_numeric
from sorbkit.tables.options import Options, TableLike

OTHER_SHEETS = FindingKind(
    "other_sheets", "Only the sheet '{sheet}' was read. {others} may hold experiments too.", remedy=Remedy.CHOOSE_SHEET
)


def open_sheet(table: TableLike, options: Options, *, needs_q: bool = True) -> Sheet:
    """The table's cells. Of several sheets, the first that holds flasks is read; with `needs_q`, measured ones."""
    if isinstance(table, pd.DataFrame):
        return _with_marks(frame_sheet(table))
    if not isinstance(table, str | os.PathLike):
        raise InputError(
            "not_a_table", "a table is a file's path or a DataFrame, not a {kind}.", kind=type(table).__name__
        )
    path = resolved(Path(table).parent) / Path(table).name  # a link's own name says what type of file it is
    grids = read_grids(path, None if options.sheet is None else str(options.sheet), options.encoding)
    if not grids:
        raise InputError("no_visible_sheet", "the workbook has no visible sheet of cells.", Remedy.CHOOSE_SHEET)
    # A sheet that is too large to look into may be the table, so it is not passed over for a later one.
    tables = [grid for grid in grids if header_merit(grid, needs_q)[0] or (grid.refusal and not grid.cells)]
    chosen = tables[0] if tables else max(grids, key=lambda grid: (header_merit(grid, needs_q), len(grid.cells)))
    sheet = find_table(chosen, needs_q)
    if len(tables) > 1:
        others = OTHER_SHEETS.at(sheet=sheet.sheet, others=[f"'{grid.sheet}'" for grid in tables[1:]])
        sheet = replace(sheet, findings=(*sheet.findings, others))
    return _with_marks(sheet)


def _with_marks(sheet: Sheet) -> Sheet:
    marks = sum(
        (decimal_marks(cells) for header, cells in sheet.cells.items() if may_be_numeric(header)), Counter[str]()
    )
    if not marks and sheet.delimiter == ";":
        marks[","] = 0  # no proof, but that is why the delimiter is a semicolon
    return replace(sheet, marks=marks)
