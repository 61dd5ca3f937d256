"""A table's cells under their headers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.experiments.columns import Column
from sorbkit.experiments.findings import Finding
from sorbkit.tables.meaning.cells import Numbers, parse_numbers, with_points
from sorbkit.tables.meaning.headers import may_be_numeric


@dataclass(frozen=True)
class Sheet:
    """A table's cells as the user typed them, indexed by spreadsheet row number. Headers may repeat.

    `marks` counts the cells that prove each decimal mark.
    """

    cells: pd.DataFrame
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    findings: tuple[Finding, ...] = ()
    marks: Counter[str] = field(default_factory=Counter)
    _numbers: dict[tuple[str, str | None], Numbers] = field(default_factory=dict, init=False, repr=False)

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

    def numbers(self, column: Column) -> Numbers:
        """A column as numbers. A constant was typed elsewhere, so the table's decimal mark says nothing about it."""
        place = column.label, column.constant
        if place not in self._numbers:
            marks = self.marks if column.constant is None else Counter[str]()
            self._numbers[place] = parse_numbers(self.cells_of(column), marks)
        return self._numbers[place]

    def cells_to_write(self, columns: Iterable[Column]) -> pd.DataFrame:
        """The cells for an output, in which numbers have decimal points. `columns` is how they were read."""
        quantities = {column.label: column.quantity for column in columns}
        cells = self.cells.copy()
        for at, column in enumerate(self.columns):
            if may_be_numeric(column.header, quantities.get(column.label)):
                cells.isetitem(at, with_points(cells.iloc[:, at], self.marks))
        return cells
