"""Where a table's rows came from: its files, their blocks, and each row's cell.

A row's *key* is its index in a frame. In a table of one block that is the spreadsheet's row number. Rows of other
sheets or columns may have the same number, so each further column of results is a *lane*, which adds a million.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from sorbkit.system.strict_json import JsonObject

Keys = TypeVar("Keys", int, np.ndarray, pd.Index)
# Above the most rows that a sheet may have.
LANE = 1_000_000
_LETTERS = 26


def row_number(keys: Keys) -> Keys:
    """The spreadsheet's row that a key stands for."""
    return keys % LANE


def row_numbers(index: pd.Index) -> pd.Index:
    """The spreadsheet's rows, for an output. An assay has a name in place of a key, and keeps it."""
    return index.map(lambda key: key if isinstance(key, str) else row_number(key))


def column_letters(column: int) -> str:
    """0 is A, and 26 is AA."""
    higher, last = divmod(column, _LETTERS)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + last)


@dataclass(frozen=True)
class Lane:
    """A column of a sheet, counted from zero. A text file has no `sheet`."""

    file: str
    sheet: str | None
    column: int


@dataclass(frozen=True)
class Block:
    """A rectangle of a sheet, and what became of it.

    Attributes
    ----------
    file : str
    sheet : str or None
        None in a text file.
    range : str
        Such as "A2:D14".
    rows : int
        The flasks that it gave, after unfolding; or else its rows.
    used : bool
    kind : str
        What it was taken for: flasks, properties, constants, standards, copy, summary, fitted_parameters,
        model_curves, column_run, desorption, ignored, unread or unknown.
    remark : str
        The same in words, with the reason.

    Examples
    --------
    >>> block = sorbkit.read(isotherms).source.blocks[0]
    >>> block.kind, block.used
    ('flasks', True)
    """

    file: str
    sheet: str | None
    range: str
    rows: int
    used: bool
    kind: str
    remark: str


@dataclass(frozen=True)
class Source:
    """Where a table came from, and how it was read. `sheet` is None unless all of its rows are on one."""

    name: str = "table"
    sheet: str | None = None
    encoding: str | None = None
    rows: int = 0
    simulated: bool = False
    constants: dict[str, str] = field(default_factory=dict)
    blocks: tuple[Block, ...] = ()
    lanes: tuple[Lane, ...] = ()

    def lane(self, key: int) -> Lane:
        return self.lanes[key // LANE] if self.lanes else Lane(self.name, self.sheet, 0)

    def place(self, lane: Lane) -> str:
        """The words that tell a lane's sheet from the table's other sheets; none if there are no others."""
        file = [lane.file] if any(other.file != lane.file for other in self.lanes) else []
        has_others = any(other.file == lane.file and other.sheet != lane.sheet for other in self.lanes)
        return ", ".join(file + ([f"sheet '{lane.sheet}'"] if has_others else []))

    def by_sheet(self, keys: Iterable[int]) -> dict[Lane, list[int]]:
        """The keys of each sheet, under the first of its lanes that they have."""
        first: dict[tuple[str, str | None], Lane] = {}
        sheets: dict[Lane, list[int]] = {}
        all_keys = pd.Series(list(keys), dtype=int)
        for _, own in all_keys.groupby(all_keys // LANE, sort=False):
            lane = self.lane(int(own.iloc[0]))
            sheets.setdefault(first.setdefault((lane.file, lane.sheet), lane), []).extend(own.tolist())
        return sheets

    def cells(self, keys: pd.Index) -> pd.DataFrame:
        """The file, the sheet and the cell of each row's result."""
        lanes = [self.lane(key) for key in keys]
        cells = [f"{column_letters(lane.column)}{row_number(key)}" for lane, key in zip(lanes, keys, strict=True)]
        return pd.DataFrame(
            {"file": [lane.file for lane in lanes], "sheet": [lane.sheet for lane in lanes], "cell": cells}, keys
        )

    def row_names(self, keys: pd.Index) -> list[str]:
        """Each row's number; or where rows of several blocks may share one, its cell and any sheet."""
        if len(self.lanes) < 2:
            return [str(row_number(key)) for key in keys]
        places = {lane: self.place(lane) for lane in self.lanes}
        cells = zip(keys, self.cells(keys)["cell"], strict=True)
        return [", ".join(filter(None, (places[self.lane(key)], cell))) for key, cell in cells]

    @classmethod
    def from_json(cls, saved: JsonObject) -> "Source":
        blocks = tuple(Block(**block) for block in saved.get("blocks", ()))
        lanes = tuple(Lane(**lane) for lane in saved.get("lanes", ()))
        return replace(cls(**saved), blocks=blocks, lanes=lanes)
