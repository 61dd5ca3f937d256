"""A table's cells under their headers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.experiments.columns import Column
from sorbkit.tables.meaning.cells import Numbers, parse_numbers, with_points
from sorbkit.tables.meaning.cycles import with_cycle_numbers
from sorbkit.tables.meaning.headers import may_be_numeric


@dataclass(frozen=True, eq=False)
class Sheet:
    """The cells of blocks that have the same headers, as the user typed them, indexed by key. Headers may repeat.

    `marks` counts the cells that prove each decimal mark. `tables` numbers the header that each row stands under,
    and `blocks` its block, of which a header may have several. `units` are those that other blocks give to a name, and
    `cell_units` those that a column of units gives to a label.
    """

    cells: pd.DataFrame
    marks: Counter[str] = field(default_factory=Counter)
    tables: np.ndarray | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    cell_units: Mapping[str, pd.Series] = field(default_factory=dict)
    blocks: np.ndarray | None = None
    _numbers: dict[tuple[str, str | None, bool], Numbers] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def columns(self) -> list[Column]:
        """The columns in order, before their meaning is known."""
        headers = self.cells.columns.tolist()
        return [Column(header, copy=headers[: at + 1].count(header)) for at, header in enumerate(headers)]

    def position(self, column: Column) -> int:
        return int(np.flatnonzero(self.cells.columns == column.header)[column.copy - 1])

    def cells_of(self, column: Column) -> pd.Series:
        """A column's cells; a constant's value stands in every row."""
        if column.constant is not None:
            return pd.Series(column.constant, self.cells.index, name=column.header)
        return self.cells.iloc[:, self.position(column)]

    def blanks(self, column: Column) -> pd.Series:
        """Which of a column's cells have nothing in them."""
        cells = self.cells_of(column)
        return cells.isna() | cells.isin(
            [cell for cell in cells.unique() if isinstance(cell, str) and not cell.strip()]
        )

    def numbers(self, column: Column) -> Numbers:
        """A column as numbers. A constant was typed elsewhere, so the table's decimal mark says nothing about it."""
        place = column.label, column.constant, column.quantity == "cycle"
        if place not in self._numbers:
            marks = self.marks if column.constant is None else Counter[str]()
            cells = self.cells_of(column)
            numbers = parse_numbers(with_cycle_numbers(cells) if column.quantity == "cycle" else cells, marks)
            if column.label in self.cell_units and column.constant is None:
                beside = self.cell_units[column.label].where(numbers.values.notna()).fillna("")
                numbers = replace(numbers, units=numbers.units.mask(numbers.units == "", beside))
            self._numbers[place] = numbers
        return self._numbers[place]

    def cells_to_write(self, columns: Iterable[Column]) -> pd.DataFrame:
        """The cells for an output, in which numbers have decimal points. `columns` is how they were read."""
        quantities = {column.label: column.quantity for column in columns}
        cells = self.cells.copy()
        for at, column in enumerate(self.columns):
            if may_be_numeric(column.header, quantities.get(column.label)):
                cells.isetitem(at, with_points(cells.iloc[:, at], self.marks))
        return cells


def side_by_side(sheets: Mapping[Sheet, list[Column]], keys: pd.Index) -> Sheet:
    """These rows of several sheets as one, under all their headers. Each sheet comes with how its columns were read."""
    if len(sheets) == 1:
        only = next(iter(sheets))
        return replace(only, cells=only.cells.loc[keys], tables=None)
    # Their decimal marks may differ, and could not be told apart afterwards.
    parts = [
        sheet.cells_to_write(columns).set_axis([own.label for own in sheet.columns], axis=1).astype(object)
        for sheet, columns in sheets.items()
    ]
    headers = {own.label: own.header for sheet in sheets for own in sheet.columns}
    return Sheet(pd.concat(parts).loc[keys].fillna("").rename(columns=headers), Counter({".": 1}))
