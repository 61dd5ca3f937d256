"""A copy of the user's table with the audit's cells marked and explained."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from sorbkit.tables.audit import EXCLUDING
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.findings import Finding, row_list
from sorbkit.tables.writing import add_sheet, workbook

# These describe whole blocks of good cells; colouring them would hide the faults.
_UNMARKED = ("filled_down", "derived_q", "unknown_solute", "dichromate", "basis_converted", "same_description")
# Excel crawls with more; the last column has them all.
_MOST_COMMENTS = 3000
_RED, _YELLOW = "#F8C9C4", "#FFF0B3"


def marks(experiments: Experiments, cells: pd.DataFrame) -> dict[tuple[int, str], list[Finding]]:
    """The findings on each cell, by row number and header."""
    marked: dict[tuple[int, str], list[Finding]] = {}
    for finding in (finding for finding in experiments.findings if finding.code not in _UNMARKED):
        headers = [column.header for column in experiments.columns if column.name in finding.names]
        for row in (row for row in finding.rows if row in cells.index):
            for header in headers or [cells.columns[0]]:
                marked.setdefault((row, header), []).append(finding)
    return marked


def findings_table(findings: Iterable[Finding], spans: int = 2000) -> pd.DataFrame:
    rows = [(f.code, len(f.rows), row_list(f.rows, most=spans), f.message) for f in findings]
    return pd.DataFrame(rows, columns=["Finding", "Count", "Spreadsheet rows", "Cause, and what was done"])


def columns_table(experiments: Experiments) -> pd.DataFrame:
    rows = [(c.header, c.quantity or "", c.role, c.unit or "", c.note) for c in experiments.columns]
    return pd.DataFrame(rows, columns=["Header", "Quantity", "Role", "Unit", "Note"])


def write_marked(experiments: Experiments, cells: pd.DataFrame, path: Path) -> None:
    """Red cells keep their row out of training; yellow ones deserve a look."""
    marked = marks(experiments, cells)
    remarks: dict[int, dict[str, None]] = {}
    for (row, _), findings in marked.items():
        remarks.setdefault(row, {}).update(dict.fromkeys(finding.message for finding in findings))
    table = cells.assign(
        **{"Source row": cells.index, "Remarks": [" ".join(remarks.get(row, ())) for row in cells.index]}
    )
    placed = {(cells.index.get_loc(row) + 1, cells.columns.get_loc(h)): found for (row, h), found in marked.items()}
    with workbook(path) as book:
        colours = {at: _RED if any(f.code in EXCLUDING for f in found) else _YELLOW for at, found in placed.items()}
        comments = {at: "\n".join(f.message for f in found) for at, found in list(placed.items())[:_MOST_COMMENTS]}
        add_sheet(book, "Table", table, colours, comments)
        add_sheet(book, "Findings", findings_table(experiments.findings)).set_column(2, 3, 70)
        add_sheet(book, "Columns", columns_table(experiments)).set_column(0, 4, 28)
