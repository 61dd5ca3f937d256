"""A copy of the user's table with the audit's cells marked and explained."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from sorbkit.experiments.findings import Finding, Severity, row_list
from sorbkit.experiments.table import Experiments
from sorbkit.system.remedies import Wording, plainly
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.writing.spreadsheets import add_sheet, workbook

# Excel crawls with more; the last column has them all.
_MOST_COMMENTS = 3000
_RED, _YELLOW = "#F8C9C4", "#FFF0B3"


def marks(experiments: Experiments, sheet: Sheet) -> dict[tuple[int, int], list[Finding]]:
    """The findings on each cell, by its row number and its column's position."""
    marked: dict[tuple[int, int], list[Finding]] = {}
    for finding in (finding for finding in experiments.findings if finding.kind.severity is not Severity.REMARK):
        positions = [sheet.position(column) for column in experiments.columns if column.name in finding.names]
        for row in (row for row in finding.rows if row in sheet.cells.index):
            for position in positions or [0]:
                marked.setdefault((row, position), []).append(finding)
    return marked


def findings_table(findings: Iterable[Finding], spans: int = 2000, wording: Wording = plainly) -> pd.DataFrame:
    """A row for each finding, which lists at most `spans` runs of row numbers."""
    rows = [(f.code, len(f.rows), row_list(f.rows, most=spans), f.worded(wording)) for f in findings]
    return pd.DataFrame(rows, columns=["Finding", "Count", "Spreadsheet rows", "Cause, and what was done"])


def columns_table(experiments: Experiments) -> pd.DataFrame:
    rows = [(c.label, c.quantity or "", c.role, c.unit or "", c.note) for c in experiments.columns]
    return pd.DataFrame(rows, columns=["Header", "Quantity", "Role", "Unit", "Note"])


def write_marked(experiments: Experiments, sheet: Sheet, path: Path) -> None:
    """Red cells keep their row out of training; yellow ones deserve a look."""
    marked, cells = marks(experiments, sheet), sheet.cells_to_write(experiments.columns)
    remarks: dict[int, dict[str, None]] = {}
    for (row, _), findings in marked.items():
        remarks.setdefault(row, {}).update(dict.fromkeys(finding.worded(plainly) for finding in findings))
    table = cells.assign(
        **{"Source row": cells.index, "Remarks": [" ".join(remarks.get(row, ())) for row in cells.index]}
    )
    placed = {(cells.index.get_loc(row) + 1, position): found for (row, position), found in marked.items()}
    with workbook(path) as book:
        colours = {at: _RED if any(f.excludes for f in found) else _YELLOW for at, found in placed.items()}
        comments = {
            at: "\n".join(f.worded(plainly) for f in found) for at, found in list(placed.items())[:_MOST_COMMENTS]
        }
        add_sheet(book, "Table", table, colours, comments)
        add_sheet(book, "Findings", findings_table(experiments.findings)).set_column(2, 3, 70)
        add_sheet(book, "Columns", columns_table(experiments)).set_column(0, 4, 28)
