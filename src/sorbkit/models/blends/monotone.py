"""Uptake does not fall as C0 or time rises."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import with_derived
from sorbkit.experiments.grouping import first_of_each, group_numbers
from sorbkit.experiments.table import Experiments


def monotone_inputs(train: Experiments) -> list[str]:
    return [name for name in ("c0" if "c0" in train.inputs else "ceiling", "time") if name in train.inputs]


def anchors(values: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` measured levels, evenly spread from the lowest to the highest; repeats are NaN."""
    levels = np.unique(values[~np.isnan(values)])
    chosen = np.unique(levels[np.linspace(0, len(levels) - 1, count).round().astype(int)]) if len(levels) else levels
    return np.concatenate([chosen, np.full(count - len(chosen), np.nan)])


def monotone(
    q: np.ndarray,
    frame: pd.DataFrame,
    levels: dict[str, np.ndarray],
    uptake: Callable[[pd.DataFrame], np.ndarray],
    *,
    balanced: bool,
) -> np.ndarray:
    """q, raised to the most that the same flask is given at any lower anchor. `levels` has a row of anchors per row.

    That alone turns noise into an upward bias. `balanced` averages it with the least given at any higher anchor,
    at twice the cost. Where the curve already rises, both are q itself.
    """
    most, least = q.copy(), q.copy()
    for name, anchor in levels.items():
        values = frame[name].to_numpy(float)
        rows, which = np.nonzero((anchor < values[:, None]) | (balanced & (anchor > values[:, None])))
        if len(rows):
            # The rows of one series share their anchors, so each is predicted once.
            context = group_numbers(
                frame, [other for other in frame if other not in (name, "ceiling" if name == "c0" else name)]
            )
            first, copies = first_of_each(context[rows] * anchor.shape[1] + which)
            moved = with_derived(
                frame.iloc[rows[first]].reset_index(drop=True).assign(**{name: anchor[rows[first], which[first]]})
            )
            there, below = uptake(moved)[copies], anchor[rows, which] < values[rows]
            np.maximum.at(most, rows[below], there[below])
            np.minimum.at(least, rows[~below], there[~below])
            last = below & (anchor[rows, which] == np.fmax.reduce(anchor, 1)[rows])
            np.maximum.at(least, rows[last], there[last])
    return (most + least) / 2 if balanced else most
