"""Which rows of a long table belong to one run."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from sorbkit.tables.column_runs.axes import FEWEST_POINTS


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of one run, and what it has in each column that set it apart; by the column's position."""

    index: pd.Index
    values: dict[int, str] = field(default_factory=dict)


def steady_values(columns: dict[int, pd.Series], rows: pd.Index) -> dict[int, str]:
    """The value of each column that has just one in these rows."""
    return {at: own[rows[0]] for at, own in columns.items() if own[rows].nunique() == 1 and own[rows[0]]}


def _separates(labels: pd.Series, x: pd.Series) -> bool:
    """Whether a column was set for each run, and not measured along them.

    It then changes only where the time starts again or, in a table sorted by time, has a value for each row of a time.
    """
    sizes = labels.value_counts()
    if len(sizes) < 2 or sizes.median() < FEWEST_POINTS:
        return False
    changes = (labels != labels.shift()).iloc[1:]
    return bool((x.diff().iloc[1:][changes] <= 0).all() or len(sizes) <= x.value_counts().max())


def _restarts(rows: Rows, x: pd.Series) -> list[Rows]:
    """Runs under each other with nothing to tell them by. One time that was mistyped starts none."""
    values = x[rows.index].to_numpy()
    falls = np.flatnonzero(np.diff(values) < 0) + 1
    starts = [at for at in falls if at + 1 < len(values) and values[at + 1] < values[at - 1]]
    pieces = [slice(*ends) for ends in pairwise([0, *starts, len(values)])]
    are_runs = all(len(values[own]) >= FEWEST_POINTS for own in pieces) and all(
        values[later].max() > values[earlier].min() for earlier, later in pairwise(pieces)
    )
    return [Rows(rows.index[own], rows.values) for own in pieces] if are_runs else [rows]


def split(x: pd.Series, labels: dict[int, pd.Series], settings: dict[int, pd.Series]) -> list[Rows]:
    """`labels` name runs, unless they name single samples. `settings` may tell runs apart, and are tried in order."""
    is_backwards = (x.diff() < 0).mean() > 1 / 2
    runs = [Rows(x.index[::-1] if is_backwards else x.index)]
    for at, column in (labels | settings).items():
        parts = []
        for rows in runs:
            own = column[rows.index]
            is_name = at in labels and own.value_counts().median() >= FEWEST_POINTS
            if is_name or _separates(own, x[rows.index]):
                parts += [
                    Rows(part.index, rows.values | {at: str(value)}) for value, part in own.groupby(own, sort=False)
                ]
            else:
                parts.append(rows)
        runs = parts
    runs = sorted((own for rows in runs for own in _restarts(rows, x)), key=lambda own: own.index.min())
    # A column that set any two runs apart describes them all.
    used = {at: column for at, column in (labels | settings).items() if any(at in own.values for own in runs)}
    return [Rows(own.index, steady_values(used, own.index)) for own in runs]
