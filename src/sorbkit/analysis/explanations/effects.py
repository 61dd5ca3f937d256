"""How predicted uptake moves with one input or two: partial dependence and accumulated local effects."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.input_groups import with_values
from sorbkit.analysis.explanations.shapley import spread_sample
from sorbkit.experiments.ranges import is_wide
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import own_rows
from sorbkit.uncertainty.predictor import Predictor

# Partial dependence costs a prediction for each grid point and sampled row, so both are fewer for a pair of inputs.
# More points make a smoother curve, and more rows a steadier one.
_POINTS_FOR_ONE, _ROWS_FOR_ONE = 20, 48
_POINTS_FOR_PAIR, _ROWS_FOR_PAIR = 12, 20
# The commonest categories, as many as an axis can label.
_MOST_CATEGORIES = 12
# A grid spans these quantiles, so that one stray value does not stretch it.
_GRID_ENDS = (0.01, 0.99)
# Local effects cost only two predictions a row. These leave some thirty rows to a bin; more bins would be noisier.
_LOCAL_ROWS, _LOCAL_BINS = 400, 12


@dataclass(frozen=True, eq=False)
class Effect:
    """`mean` is the partial dependence (mg/g), with an axis per input, over `grids`.

    `measured` is where the data lie. `local` is the accumulated local effect (mg/g), indexed by the input's value.
    """

    names: tuple[str, ...]
    grids: tuple[np.ndarray, ...]
    mean: np.ndarray
    measured: pd.DataFrame
    local: pd.Series | None = None

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(product(*self.grids), columns=list(self.names)).assign(mean_q=self.mean.ravel())


def grid(train: Experiments, name: str, points: int) -> np.ndarray:
    """The values of an input, in its own unit, at which its effect is traced."""
    values = train.frame[name].dropna()
    if train.is_text(name):
        return values.value_counts().index[:_MOST_CATEGORIES].to_numpy(object)
    low, high = values.quantile(list(_GRID_ENDS), interpolation="nearest")
    low, high = (low, high) if low < high else (values.min(), values.max())
    return (np.geomspace if is_wide(values) else np.linspace)(low, high, points)


def _local_effect(predictor: Predictor, name: str) -> pd.Series:
    """The accumulated local effect (mg/g) of one numeric input, at the edges z of bins that hold equal shares of rows.

    ALE(z_k) = Σ_{j ≤ k} mean over the rows in bin j of [q(z_j, rest) − q(z_{j−1}, rest)], less its mean over all rows.
    Each row moves only across its own bin, so that no impossible mix of correlated inputs is asked about.
    Apley and Zhu (2020), Journal of the Royal Statistical Society B 82, 1059.
    """
    train = predictor.train
    rows = spread_sample(own_rows(train).dropna(subset=name), _LOCAL_ROWS)
    edges = np.unique(rows[name].quantile(np.linspace(0, 1, _LOCAL_BINS + 1), interpolation="nearest"))
    if len(edges) < 2:
        return pd.Series(0.0, edges)
    bins = np.clip(np.searchsorted(edges, rows[name]), 1, len(edges) - 1)
    upper, lower = (predictor.uptake(with_values(rows, name, edges[at], train)) for at in (bins, bins - 1))
    steps = pd.Series(upper - lower).groupby(bins).mean().reindex(range(len(edges)), fill_value=0.0)
    accumulated = steps.cumsum().to_numpy()
    return pd.Series(accumulated - np.interp(rows[name], edges, accumulated).mean(), edges)


def effect(predictor: Predictor, names: tuple[str, ...]) -> Effect:
    """The partial dependence of q (mg/g) on one input or two; for a single numeric one, its local effect too.

    PD(x) = mean over a sample of the table's rows of q(x, the rest of the row), at each point x of a grid; Friedman
    (2001), Annals of Statistics 29, 1189. The ceiling and other derived inputs are recomputed at each point.
    """
    train = predictor.train
    grids = tuple(grid(train, name, _POINTS_FOR_ONE if len(names) == 1 else _POINTS_FOR_PAIR) for name in names)
    sample = spread_sample(own_rows(train), _ROWS_FOR_ONE if len(names) == 1 else _ROWS_FOR_PAIR)
    points = list(product(*grids))
    rows = sample.iloc[np.tile(np.arange(len(sample)), len(points))]
    for name, values in zip(names, zip(*points, strict=True), strict=True):
        rows = with_values(rows, name, np.repeat(values, len(sample)), train)
    mean = predictor.uptake(rows).reshape(*map(len, grids), -1).mean(-1)
    local = _local_effect(predictor, names[0]) if len(names) == 1 and not train.is_text(names[0]) else None
    return Effect(names, grids, mean, train.frame[list(names)].dropna().drop_duplicates(), local)
