"""A table's headings, and how the numbers under them compare."""

import numpy as np
import pandas as pd

from sorbkit.experiments.nominal import half_digits
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.headings import Heading
from sorbkit.tables.meaning.cells import rough_numbers

# Columns under one header are replicates if they typically differ by less than this share.
_ALIKE = 0.3
# An error is typically below this share of its value.
_LARGEST_SPREAD = 0.35


class Columns:
    """A table's headings, which are refined in place, and its first numbers.

    In one that is not `measured`, an empty column of results waits for its answers.
    """

    def __init__(self, headings: list[Heading], cells: pd.DataFrame, *, measured: bool) -> None:
        self.headings, self._cells, self._measured = list(headings), cells, measured
        self._numbers: dict[int, np.ndarray] = {}

    def numbers(self, position: int) -> np.ndarray:
        if position not in self._numbers:
            self._numbers[position] = rough_numbers(self._cells.iloc[:, position])
        return self._numbers[position]

    def has_numbers(self, position: int) -> bool:
        return bool(np.isfinite(self.numbers(position)).any())

    def may_hold_results(self, position: int) -> bool:
        return self.has_numbers(position) or (not self._measured and self.is_empty(position))

    def is_empty(self, position: int) -> bool:
        return not any(map(text_of, self._cells.iloc[:, position]))

    def is_small_beside(self, position: int, other: int) -> bool:
        own, theirs = np.abs(self.numbers(position)), np.abs(self.numbers(other))
        return bool(2 * (own <= _LARGEST_SPREAD * theirs).sum() >= np.isfinite(own + theirs).sum())

    def is_rounded_from(self, position: int, values: np.ndarray) -> bool:
        own = self.numbers(position)
        finest = (np.min(half_digits(each), where=np.isfinite(each), initial=1) for each in (own, values))
        agree = np.abs(own - values) <= max(finest) * (1 + 1e-6)
        return bool((agree | (np.isnan(own) & np.isnan(values))).all())

    def are_copies(self, one: int, other: int) -> bool:
        return self.is_rounded_from(one, self.numbers(other))

    def are_alike(self, one: int, other: int, within: float = _ALIKE) -> bool:
        ours, theirs = self.numbers(one), self.numbers(other)
        is_close = np.abs(ours - theirs) <= within * np.abs(ours + theirs) / 2
        return 2 * is_close.sum() > np.isfinite(ours + theirs).sum() and not self.are_copies(one, other)

    @property
    def results(self) -> list[int]:
        """Where the column map names a quantity's columns, no others count."""
        mapped = {heading.quantity for heading in self.headings if heading.is_mapped}
        return [
            at
            for at, heading in enumerate(self.headings)
            if heading.is_result and (heading.is_mapped or heading.quantity not in mapped)
            if self.may_hold_results(at)
        ]
