"""How predicted uptake moves with one input or two: partial dependence and accumulated local effects."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.input_groups import with_values
from sorbkit.analysis.explanations.shapley import spread_sample
from sorbkit.experiments.ranges import is_wide
from sorbkit.experiments.table import Experiments
from sorbkit.uncertainty.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Effect:
    """`mean` has an axis per input, over `grids`.

    `measured` is where the data lie; `local` the accumulated local effect.
    """

    names: tuple[str, ...]
    grids: tuple[np.ndarray, ...]
    mean: np.ndarray
    measured: pd.DataFrame
    local: pd.Series | None = None

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(product(*self.grids), columns=list(self.names)).assign(mean_q=self.mean.ravel())


def grid(train: Experiments, name: str, points: int) -> np.ndarray:
    values = train.frame[name].dropna()
    if train.is_text(name):
        return values.value_counts().index[:12].to_numpy(object)
    low, high = values.quantile([0.01, 0.99], interpolation="nearest")
    low, high = (low, high) if low < high else (values.min(), values.max())
    return (np.geomspace if is_wide(values) else np.linspace)(low, high, points)


def _local_effect(predictor: Predictor, name: str) -> pd.Series:
    """Each row moves only across its own bin, so that no impossible mix of correlated inputs is asked about."""
    train = predictor.train
    rows = spread_sample(train.frame.dropna(subset=name), 400)
    edges = np.unique(rows[name].quantile(np.linspace(0, 1, 13), interpolation="nearest"))
    if len(edges) < 2:
        return pd.Series(0.0, edges)
    bins = np.clip(np.searchsorted(edges, rows[name]), 1, len(edges) - 1)
    upper, lower = (predictor.uptake(with_values(rows, name, edges[at], train)) for at in (bins, bins - 1))
    steps = pd.Series(upper - lower).groupby(bins).mean().reindex(range(len(edges)), fill_value=0.0)
    accumulated = steps.cumsum().to_numpy()
    return pd.Series(accumulated - np.interp(rows[name], edges, accumulated).mean(), edges)


def effect(predictor: Predictor, names: tuple[str, ...]) -> Effect:
    """Mean predicted q (mg/g) over a sample of the table, with the named inputs set to each point of a grid."""
    train = predictor.train
    grids = tuple(grid(train, name, 20 if len(names) == 1 else 12) for name in names)
    sample, points = spread_sample(train.frame, 48 if len(names) == 1 else 20), list(product(*grids))
    rows = sample.iloc[np.tile(np.arange(len(sample)), len(points))]
    for name, values in zip(names, zip(*points, strict=True), strict=True):
        rows = with_values(rows, name, np.repeat(values, len(sample)), train)
    mean = predictor.uptake(rows).reshape(*map(len, grids), -1).mean(-1)
    local = _local_effect(predictor, names[0]) if len(names) == 1 and not train.is_text(names[0]) else None
    return Effect(names, grids, mean, train.frame[list(names)].dropna().drop_duplicates(), local)
