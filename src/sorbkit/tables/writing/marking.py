"""A copy of the user's table with the audit's cells marked and explained."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from sorbkit.experiments.columns import Column
from sorbkit.experiments.findings import Finding, Severity
from sorbkit.experiments.source import Source
from sorbkit.experiments.table import Experiments
from sorbkit.system.remedies import Wording, plainly
from sorbkit.tables.layout.annexes import BLOCKS_HEADERS, COLUMNS_HEADERS, FINDINGS_HEADERS
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.writing.spreadsheets import add_sheet, workbook

# Excel crawls with more. Red cells get theirs first, and the last column has them all.
_MOST_COMMENTS = 5000
_RED, _YELLOW = "#F8C9C4", "#FFF0B3"


def marks(findings: Iterable[Finding], columns: Sequence[Column], sheet: Sheet) -> dict[tuple[int, int], list[Finding]]:
    """The findings on each cell, by its row's key and its column's position."""
    marked: dict[tuple[int, int], list[Finding]] = {}
    for finding in (finding for finding in findings if finding.kind.severity is not Severity.REMARK):
        positions = list({sheet.position(column) for column in columns if column.name in finding.names})
        for row in (row for row in finding.keys if row in sheet.cells.index):
            # Blocks may have one quantity under different headers, of which a row fills only its own.
            filled = (
                [at for at in positions if sheet.cells.iat[sheet.cells.index.get_loc(row), at] != ""]
                if len(positions) > 1
                else []
            )
            for position in filled or positions or [0]:
                marked.setdefault((row, position), []).append(finding)
    return marked


def findings_table(findings: Iterable[Finding], spans: int = 2000, wording: Wording = plainly) -> pd.DataFrame:
    """A row for each finding, which lists at most `spans` runs of row numbers."""
    rows = [(f.code, len(f.keys), f.where(spans), f.worded(wording)) for f in findings]
    return pd.DataFrame(rows, columns=FINDINGS_HEADERS)


def blocks_table(source: Source) -> pd.DataFrame:
    """Each block, and what became of it."""
    rows = [(b.file, b.sheet or "", b.range, b.rows, b.used, b.remark) for b in source.blocks]
    table = pd.DataFrame(rows, columns=["File", "Sheet", *BLOCKS_HEADERS])
    return table.drop(columns=["File"] * (table["File"].nunique() == 1) + ["Sheet"] * bool(table["Sheet"].eq("").all()))


def columns_table(experiments: Experiments) -> pd.DataFrame:
    rows = [(c.label, c.quantity or "", c.role, c.unit or "", c.note) for c in experiments.columns]
    return pd.DataFrame(rows, columns=COLUMNS_HEADERS)


def write_marked(experiments: Experiments, sheet: Sheet, path: Path) -> None:
    """Red cells keep their row out of training; yellow ones deserve a look."""
    marked = marks(experiments.findings, experiments.columns, sheet)
    cells = sheet.cells_to_write(experiments.columns)
    remarks: dict[int, dict[str, None]] = {}
    for (row, _), findings in marked.items():
        remarks.setdefault(row, {}).update(dict.fromkeys(finding.worded(plainly) for finding in findings))
    table = cells.assign(
        **{
            "Source row": experiments.source.row_names(cells.index),
            "Remarks": [" ".join(remarks.get(row, ())) for row in cells.index],
        }
    )
    placed = {(cells.index.get_loc(row) + 1, position): found for (row, position), found in marked.items()}
    with workbook(path) as book:
        colours = {at: _RED if any(f.excludes for f in found) else _YELLOW for at, found in placed.items()}
        commented = sorted(placed, key=lambda at: colours[at] != _RED)[:_MOST_COMMENTS]
        comments = {at: "\n".join(f.worded(plainly) for f in placed[at]) for at in commented}
        add_sheet(book, "Table", table, colours, comments)
        add_sheet(book, "Findings", findings_table(experiments.findings)).set_column(2, 3, 70)
        add_sheet(book, "Columns", columns_table(experiments)).set_column(0, 4, 28)
        if len(experiments.source.blocks) > 1:
            add_sheet(book, "Blocks", blocks_table(experiments.source))
