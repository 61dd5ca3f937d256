"""Uptake does not fall as C0 or time rises."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sorbkit.tables.derived import follow
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import codes


def rising_inputs(train: Experiments) -> list[str]:
    return [name for name in ("c0" if "c0" in train.inputs else "ceiling", "time") if name in train.inputs]


def anchors(values: pd.Series, count: int) -> np.ndarray:
    """Up to `count` measured levels, evenly spread from the lowest to the highest; repeats are NaN."""
    levels = np.unique(values.dropna())
    chosen = np.unique(levels[np.linspace(0, len(levels) - 1, count).round().astype(int)]) if len(levels) else levels
    return np.concatenate([chosen, np.full(count - len(chosen), np.nan)])


def running_maximum(
    q: np.ndarray, frame: pd.DataFrame, levels: dict[str, np.ndarray], uptake: Callable[[pd.DataFrame], np.ndarray]
) -> np.ndarray:
    """q, raised to the most that the same flask is given at any lower anchor. `levels` has a row of anchors per row."""
    q = q.copy()
    for name, anchor in levels.items():
        rows, which = np.nonzero(anchor < frame[name].to_numpy(float)[:, None])
        if len(rows):
            # The rows of one series share their anchors, so each is predicted once.
            context = codes(frame, [other for other in frame if other not in (name, "q", "ce", "removal", "ceiling" if name == "c0" else name)])
            _, first, copies = np.unique(context[rows] * anchor.shape[1] + which, return_index=True, return_inverse=True)
            lower = follow(frame.iloc[rows[first]].reset_index(drop=True).assign(**{name: anchor[rows[first], which[first]]}))
            np.maximum.at(q, rows, uptake(lower)[copies])
    return q
