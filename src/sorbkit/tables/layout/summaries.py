"""Rows that sum up the rows above them. The word alone does not make one: SD is also sawdust."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MEASUREMENTS, is_condition, is_label
from sorbkit.experiments.nominal import half_digits
from sorbkit.system.errors import InputError
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.meaning.cells import rough_numbers
from sorbkit.tables.meaning.headers import is_bookkeeping, quantity_of
from sorbkit.tables.meaning.vocabulary import SPREADS, Statistic, is_pivot_header, statistic

# A summary is of all the rows above it, of those since the last summary, or of up to this many replicates.
_MOST_REPLICATES = 12
# No statistic's name is longer, and longer texts are not worth looking at.
_LONGEST_NAME = 30
# A statistic that was worked out from unrounded values is off by about this share.
_WITHIN = 0.005
# Nobody rounds one by more than this share.
_COARSEST = 0.1
# A last row with no name must agree with a longer table than this, or it may do so by chance.
_FEWEST_FOR_UNNAMED = 4
_MOST_FOR_UNNAMED = 1000
_USUAL_REPLICATES = (2, 3, 4, 5)
# A word that has named this many experiments is a label, and its further rows need no checking.
_LABEL_AFTER = 3


def _named_rows(cells: pd.DataFrame) -> dict[int, tuple[Statistic, str]]:
    """By position, the rows in which a cell names a statistic."""
    named: dict[int, tuple[Statistic, str]] = {}
    for header, column in cells.items():
        if pd.api.types.is_numeric_dtype(column) or str(header).casefold().startswith(("note", "comment", "remark")):
            continue
        words = (cell for cell in column.unique() if isinstance(cell, str) and len(cell) < _LONGEST_NAME)
        kinds = {word: kind for word in words if not word[:1].isdigit() and (kind := statistic(word))}
        for position in np.flatnonzero(column.isin(kinds)) if kinds else ():
            named.setdefault(int(position), (kinds[column.iloc[position]], column.iloc[position]))
    # Any row is the least or the most of some others, so several in a row that are called so are a material's.
    return {
        position: own
        for position, own in sorted(named.items())
        if own[0] not in (Statistic.LEAST, Statistic.MOST)
        or own not in (named.get(position - 1), named.get(position + 1))
    }


def _unnamed_pairs(cells: pd.DataFrame) -> dict[int, tuple[Statistic, str]]:
    """A mean and then a standard deviation of the rows just above are that, whatever they are called."""
    pairs: dict[int, tuple[Statistic, str]] = {}
    results = [cells.iloc[:, at] for at, header in enumerate(cells) if quantity_of(header) in MEASUREMENTS]
    values = pd.Series(rough_numbers(results[0], _MOST_FOR_UNNAMED) if results else [], dtype=float)
    allowed = pd.Series(half_digits(values.to_numpy()))
    for count in _USUAL_REPLICATES:
        window = values.shift().rolling(count)
        is_mean = ((values - window.mean()).abs() <= allowed) & (window.std() > 0)
        is_spread = ((values.shift(-1) - window.std()).abs() <= allowed.shift(-1)) & (values.shift(-1) < values / 2)
        for position in np.flatnonzero(is_mean & is_spread & (allowed.shift(-1) < values.shift(-1))):
            pairs |= {int(position): (Statistic.MEAN, ""), int(position) + 1: (Statistic.SD, "")}
    return pairs


def _values_of(kind: Statistic, values: np.ndarray) -> list[float]:
    """What a row of that name may hold; people use either form of the standard deviation."""
    if kind in SPREADS:
        deviations = [values.std(ddof=1), values.std()]
        share = 1 / np.sqrt(len(values)) if kind is Statistic.ERROR else 1
        relative = [100 * deviations[0] / values.mean(), deviations[0] ** 2] if values.mean() else []
        return relative if kind is Statistic.SPREAD else [share * deviation for deviation in deviations]
    others = {Statistic.MEAN: values.mean(), Statistic.SUM: values.sum(), Statistic.MEDIAN: np.median(values)}
    return [others.get(kind, values.min() if kind is Statistic.LEAST else values.max())]


def _sums_up(kind: Statistic, row: np.ndarray, above: np.ndarray) -> bool:
    """Whether the row holds that statistic in at least half of the columns in which the rows above it differ."""
    verdicts = []
    for value, half_digit, column in zip(row, half_digits(row), above.T, strict=True):
        values = column[np.isfinite(column)]
        if np.isfinite(value) and len(values) > 1 and (np.ptp(values) or kind is Statistic.SUM):
            allowed = max(_WITHIN * abs(value), min(half_digit, _COARSEST * abs(value)))
            verdicts.append(any(abs(value - own) <= allowed for own in _values_of(kind, values)))
    return 2 * sum(verdicts) >= len(verdicts) > 0


def _numbers(cells: pd.DataFrame) -> np.ndarray:
    columns = []
    for header, column in cells.items():
        values = rough_numbers(column, len(column))
        columns.append(np.full(len(cells), np.nan) if is_bookkeeping(str(header)) and header else values)
    return np.column_stack(columns)


class _Rows:
    """A table's numbers, and which of its rows are experiments so far."""

    def __init__(self, cells: pd.DataFrame, named: list[int]) -> None:
        self.numbers = _numbers(cells)
        self.is_data = ~np.isin(np.arange(len(cells)), named)
        quantities = [quantity_of(header) for header in cells]
        self._settings = np.array([is_condition(name) for name in quantities])
        self._labels = cells.loc[:, [is_label(name) for name in quantities]].to_numpy()

    def above(self, position: int, start: int = 0) -> np.ndarray:
        return self.numbers[start:position][self.is_data[start:position]]

    def windows(self, position: int, start: int) -> Iterator[np.ndarray]:
        """The rows that one may sum up: those from `start`, its replicates, those of its labels, or all."""
        recent = self.above(position, start)
        yield recent
        yield from (recent[-count:] for count in range(2, min(_MOST_REPLICATES, len(recent))))
        for column in self._labels.T:
            yield self.numbers[:position][self.is_data[:position] & (column[:position] == column[position])]
        yield self.above(position)

    def may_be_material(self, position: int, kind: Statistic) -> bool:
        """SD or Max, with some settings of its own, is more likely a biochar with a gap."""
        return kind not in (Statistic.MEAN, Statistic.SUM) and bool(
            np.isfinite(self.numbers[position])[self._settings].any()
        )

    def lacks_setting(self, position: int, start: int) -> bool:
        """Whether it has no value for a setting that all the rows above it have, and so can be no flask."""
        above = self.above(position, start)
        lacking = self._settings & np.isnan(self.numbers[position]) & np.isfinite(above).all(axis=0)
        return len(above) > 1 and bool(lacking.any())


def summary_rows(cells: pd.DataFrame, *, has_results: bool) -> np.ndarray:
    """A mask of the rows that are a mean, a total or the like, as their numbers bear out. The index is the sheet's row.

    A row of such a name is one if it holds that statistic of rows above it, if it lacks a setting that they all have,
    or if it is the error of the row before it. A mean that stands for no rows of the table is a measurement.
    """
    is_summary = np.zeros(len(cells), bool)
    if any(is_pivot_header(str(header)) for header in cells):  # its total is of rows elsewhere
        return is_summary
    named = dict(sorted((_unnamed_pairs(cells) | _named_rows(cells)).items()))
    ends_unnamed = _FEWEST_FOR_UNNAMED < len(cells) < _MOST_FOR_UNNAMED and not text_of(cells.iloc[-1, 0])
    if not named and not (ends_unnamed and has_results):
        return is_summary
    rows, start, last_summary = _Rows(cells, list(named)), 0, -1
    experiments: Counter[str] = Counter()
    for position, (kind, text) in named.items():
        start = last_summary + 1 if position - 1 != last_summary else start
        follows_mean = kind in SPREADS and position - 1 in named and named[position - 1][0] is Statistic.MEAN
        if follows_mean or (
            experiments[text] < _LABEL_AFTER
            and (
                (has_results and rows.lacks_setting(position, start) and not rows.may_be_material(position, kind))
                or any(_sums_up(kind, rows.numbers[position], window) for window in rows.windows(position, start))
            )
        ):
            is_summary[position], last_summary = True, position
            continue
        rows.is_data[position] = True
        experiments[text] += 1
        if has_results and text and kind in (Statistic.MEAN, Statistic.SUM) and _is_lone(position, named, start):
            raise InputError(
                "doubtful_summary",
                "row {row} is called '{name}', but its numbers do not sum up the rows above it. "
                "Delete it if it is no experiment, or else give it another name.",
                row=cells.index[position],
                name=text,
            )
    last = len(cells) - 1
    if ends_unnamed and has_results and rows.is_data[last] and rows.lacks_setting(last, 0):
        is_summary[last] = any(
            _sums_up(kind, rows.numbers[last], rows.above(last)) for kind in (Statistic.MEAN, Statistic.SUM)
        )
    return is_summary


def _is_lone(position: int, named: dict[int, tuple[Statistic, str]], start: int) -> bool:
    """Whether it stands alone under several experiments, where a label would go on for further rows."""
    goes_on = any(named.get(position + step) == named[position] for step in (-1, 1))
    return position - start > 1 and position - 1 not in named and not goes_on
