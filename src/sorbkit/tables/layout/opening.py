"""From files or DataFrames to the pieces of all their sheets."""

import datetime
import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.experiments.source import LANE
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.files import resolved
from sorbkit.system.remedies import Remedy
from sorbkit.tables.files import read_grids
from sorbkit.tables.files.grid import Grid, check_size
from sorbkit.tables.layout.annexes import is_annex, report_sheets
from sorbkit.tables.layout.canvas import Area
from sorbkit.tables.layout.captions import Caption
from sorbkit.tables.layout.cutting import Purpose, pieces_of
from sorbkit.tables.layout.described import Described, refusal
from sorbkit.tables.layout.headings import heading_of
from sorbkit.tables.layout.ledger import Fate, Kind, Ledger
from sorbkit.tables.layout.piece import Piece, Site
from sorbkit.tables.layout.scanning import scan
from sorbkit.tables.layout.solutes_across import initial_columns, with_solute_tags
from sorbkit.tables.meaning.headers import meaning, quantity_of
from sorbkit.tables.options import Options, TableLike

_READABLE = (int, float, datetime.time, datetime.timedelta)


@dataclass
class Opened:
    """All that the tables hold. `texts` has, by file, the grid of a text file; `headers` are as they were typed.

    It `has_report` if a file is the workbook of one of sorbkit's own reports.
    """

    pieces: list[Piece] = field(default_factory=list)
    captions: dict[Site, Caption] = field(default_factory=dict)
    headers: list[str] = field(default_factory=list)
    texts: dict[str, Grid] = field(default_factory=dict)
    ledger: Ledger = field(default_factory=Ledger)
    empty_headers: list[int] = field(default_factory=list)
    unmatched: list[Described] = field(default_factory=list)
    has_report: bool = False


def open_tables(tables: dict[str, TableLike], options: Options, described: list[Described], purpose: Purpose) -> Opened:
    """Open each table, under its name."""
    opened = Opened(unmatched=list(described))
    for name, table in tables.items():
        with at_place(name if len(tables) > 1 else ""):
            if isinstance(table, pd.DataFrame):
                _add_frame(opened, name, table, purpose)
            elif isinstance(table, str | os.PathLike):
                _add_file(opened, name, Path(table), options, described, purpose)
            else:
                raise InputError(
                    "not_a_table", "a table is a file's path or a DataFrame, not a {kind}.", kind=type(table).__name__
                )
        check_size(sum(len(piece.cells) for piece in opened.pieces), 1)
    if opened.unmatched and options.sheet is None and purpose.measured:
        problem = "a block is said to be on '{place}', which is no visible sheet or file. Correct or remove it."
        raise refusal(
            "unknown_block", problem, place=opened.unmatched[0].sheet or opened.unmatched[0].file or "a sheet"
        )
    return opened


def _may_hold_flasks(grid: Grid) -> bool:
    """Judged by the first rows of a sheet that is past the limits."""
    named = {quantity_of(cell) for row in grid.cells for cell in row if isinstance(cell, str)} - {None}
    return len(named) > 1 and not named.isdisjoint((*MEASUREMENTS, "c0", "ceiling"))


def _add_file(
    opened: Opened, name: str, path: Path, options: Options, described: list[Described], purpose: Purpose
) -> None:
    path = resolved(path.parent) / path.name  # a link's own name says what type of file it is
    grids = read_grids(path, None if options.sheet is None else str(options.sheet), options.encoding)
    visible = [grid for grid in grids if not grid.is_hidden]
    if not visible:
        raise InputError("no_visible_sheet", "the workbook has no visible sheet of cells.", Remedy.CHOOSE_SHEET)
    before, of_report = len(opened.pieces), report_sheets(grids)
    opened.has_report |= bool(of_report)
    for grid in grids:
        opened.ledger.open_sheet(name, grid.sheet)
        said, whole = [own for own in described if own.is_on(name, grid.sheet)], Site(name, grid.sheet, None)
        opened.unmatched = [own for own in opened.unmatched if grid.is_hidden or own not in said]
        if grid.is_hidden or any(own.ignore and not own.area for own in said):
            reason = "The sheet is hidden." if grid.is_hidden else "As the column map says."
            opened.ledger.record(whole, Fate(Kind.IGNORED, 0, reason))
        elif is_annex(grid):
            opened.ledger.record(whole, Fate(Kind.IGNORED, 0, "sorbkit's own notes on the table."))
        elif grid.sheet in of_report:
            opened.ledger.record(whole, Fate(Kind.IGNORED, 0, "A sheet of sorbkit's own report."))
        elif grid.refusal:
            # A sheet that is too large to look into may be the table, so it is not passed over for a later one.
            if len(visible) == 1 or (len(opened.pieces) == before and (_may_hold_flasks(grid) or not grid.cells)):
                raise grid.refusal
            opened.ledger.record(whole, Fate(Kind.UNREAD, 0, f"Not read, since {grid.refusal}"))
        else:
            with at_place(f"sheet '{grid.sheet}'" if len(visible) > 1 else ""):
                scanned = scan(
                    grid, name, purpose, said, opened.ledger, alone=sum(bool(own.cells) for own in grids) == 1
                )
            opened.pieces += scanned.pieces
            opened.captions |= scanned.captions
            opened.headers += scanned.headers
            opened.empty_headers += scanned.empty_headers
    if grids[0].encoding:
        opened.texts[name] = Grid([], encoding=grids[0].encoding, delimiter=grids[0].delimiter)


def _add_frame(opened: Opened, name: str, frame: pd.DataFrame, purpose: Purpose) -> None:
    """A DataFrame's rows are numbered as in a spreadsheet with the header in row 1."""
    check_size(*frame.shape)
    if frame.empty:
        raise InputError("no_rows", "the table has no rows.")
    if meaning(str(frame.index.name)) and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    lines = [list(map(str, header)) if isinstance(header, tuple) else [str(header)] for header in frame.columns]
    headings = [heading_of(own, purpose.mapped) for own in lines]
    cells = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(2, len(frame) + 2))
    for at, column in cells.items():
        if pd.api.types.infer_dtype(column) in ("mixed", "bytes", "interval", "period", "categorical"):
            cells[at] = column.astype(object).map(
                lambda cell: cell if cell is None or isinstance(cell, _READABLE) else str(cell)
            )
    site = Site(name, None, Area(range(len(frame) + 1), range(frame.shape[1])))
    opened.ledger.open_sheet(name, None)
    opened.headers += [heading.header for heading in headings]
    if purpose.measured or initial_columns(with_solute_tags(headings)):
        opened.pieces += pieces_of(headings, cells, [], purpose, lambda _: site, _frame_keys)
    else:  # its answers go beside its rows, one for one
        headers = [heading.header or f"Unnamed {at}" for at, heading in enumerate(headings, 1)]
        opened.pieces.append(Piece(site, cells.set_axis(headers, axis=1), purpose.mapped))


def _frame_keys(numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return positions * LANE + numbers
