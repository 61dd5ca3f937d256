"""A sheet seen as a pattern of words and numbers, on which its blocks are found."""

import datetime
import math
import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sorbkit.chemistry.units import is_unit
from sorbkit.experiments.source import column_letters
from sorbkit.tables.files.grid import Grid
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import is_weak, meaning
from sorbkit.tables.meaning.vocabulary import is_bed_setting, is_parameter

# A cell's kind is one character, so that a row is a short text, and rows of the same pattern are judged once.
# A VALUE is a number with its unit, which may be a cell of data or a header. A GAP is a dash, `n.d.` or the like.
BLANK, NUMBER, VALUE, WORD, GAP, TAKEN = " ", "n", "v", "w", "-", "#"
# A text that ends so announces a value.
KEY_ENDS = (":", "=", "：")
_REMEMBERED_CELLS = 200_000
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
# A range, a bound or a clock stands where a number would.
_LIKE_A_NUMBER = re.compile(r"[<>≤≥~]? ?[\d.,]+( ?[-–~:,;] ?[\d.,]+)*")
_RUN = re.compile(rf"[^{BLANK}{TAKEN}]+")


def _kind_of_text(text: str) -> str:
    if not text.strip():
        return BLANK
    cell = parse_cell(text, ".")
    if cell.unreadable:
        return NUMBER if _LIKE_A_NUMBER.fullmatch(text.strip()) else WORD
    if math.isnan(cell.value):
        return GAP
    if cell.unit == "%" or re.fullmatch("[a-f]{0,3}", cell.unit):  # letters mark significant differences
        return NUMBER
    return VALUE if re.match(r"[^\W\d_]|[°º]", cell.unit) and is_unit(cell.unit) else WORD


def _kind_of(cell: Any) -> str:
    if isinstance(cell, str):
        return NUMBER if _PLAIN_NUMBER.fullmatch(cell) else _kind_of_text(cell)
    if cell is None:
        return BLANK
    return GAP if isinstance(cell, datetime.date) else NUMBER


class _Kinds(dict[Any, str]):
    """Most cells of a long table repeat another, and looking their kind up is far quicker than working it out."""

    def __missing__(self, cell: Any) -> str:
        kind = _kind_of(cell)
        if len(self) < _REMEMBERED_CELLS:
            self[cell] = kind
        return kind


def text_of(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.15g}"
    return "" if cell is None or cell is pd.NA or cell is pd.NaT else str(cell).strip()


def is_key(text: str) -> bool:
    """Whether a text, if a value stands beside it, would be that value's name rather than a label."""
    is_named = is_parameter(text) or is_bed_setting(text) or bool(meaning(text) and not is_weak(text))
    return text.endswith(KEY_ENDS) or is_named


@dataclass(frozen=True)
class Area:
    """A rectangle of a sheet, counted from zero."""

    rows: range
    columns: range

    def __str__(self) -> str:
        first, last = (f"{column_letters(self.columns[at])}{self.rows[at] + 1}" for at in (0, -1))
        return first if first == last else f"{first}:{last}"

    def overlaps(self, other: "Area") -> bool:
        return overlap(self.rows, other.rows) and overlap(self.columns, other.columns)


def overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def spanning(*ranges: range) -> range:
    return range(min(own.start for own in ranges), max(own.stop for own in ranges))


class Canvas:
    """A grid's cells and their kinds. Cells that a block has taken are walls to the others."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        kind_of = _Kinds().__getitem__
        self._kinds = ["".join(map(kind_of, row)) for row in grid.cells]

    def __len__(self) -> int:
        return len(self._kinds)

    def pattern(self, row: int, columns: range) -> str:
        kinds = self._kinds[row] if 0 <= row < len(self._kinds) else ""
        return kinds[columns.start : columns.stop].ljust(len(columns))

    def kind(self, row: int, column: int) -> str:
        return self.pattern(row, range(column, column + 1))

    def cells(self, row: int, columns: range) -> list[Any]:
        own = self.grid.cells[row][columns.start : columns.stop] if 0 <= row < len(self._kinds) else []
        return own if len(own) == len(columns) else own + [""] * (len(columns) - len(own))

    def texts(self, row: int, columns: range) -> list[str]:
        return [text_of(cell) for cell in self.cells(row, columns)]

    def text(self, row: int, column: int) -> str:
        return self.texts(row, range(column, column + 1))[0]

    def runs(self, row: int) -> list[range]:
        """A row's stretches of filled cells that are still free."""
        kinds = self._kinds[row] if 0 <= row < len(self._kinds) else ""
        return [range(*run.span()) for run in _RUN.finditer(kinds)] if kinds.strip(BLANK + TAKEN) else []

    def widened(self, columns: range, rows: list[int]) -> range:
        """The columns, and all that these rows join to them without a blank column."""
        runs = sorted((run for row in rows for run in self.runs(row)), key=lambda run: run.start)
        for run in (*runs, *reversed(runs)):
            if run.start <= columns.stop and columns.start <= run.stop:
                columns = spanning(columns, run)
        return columns

    def take(self, rows: list[int] | range, columns: range) -> None:
        wall = TAKEN * len(columns)
        for row in rows:
            kinds = self._kinds[row]
            self._kinds[row] = kinds[: columns.start].ljust(columns.start) + wall + kinds[columns.stop :]
