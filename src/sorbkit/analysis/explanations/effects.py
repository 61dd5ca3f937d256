"""How predicted uptake moves with one input or two: partial dependence and accumulated local effects."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.input_groups import input_groups, moving_with, spelled_out
from sorbkit.analysis.explanations.shapley import spread_sample
from sorbkit.experiments.derived import with_derived
from sorbkit.experiments.ranges import is_wide, tested_range
from sorbkit.tables.writing.own_terms import beside
from sorbkit.uncertainty.predictor import Predictor

# Partial dependence costs a prediction for each grid point and sampled row, so both are fewer for a pair of inputs.
# More points make a smoother curve, and more rows a steadier one.
_POINTS_FOR_ONE, ROWS_FOR_ONE = 20, 48
_POINTS_FOR_PAIR, _ROWS_FOR_PAIR = 12, 20
# The commonest categories, as many as an axis can label.
MOST_CATEGORIES = 12
# Local effects cost only two predictions a row. These leave some thirty rows to a bin; more bins would be noisier.
_LOCAL_ROWS, _LOCAL_BINS = 400, 12
# A step's factor is held within this either way, since at one edge q may be zero.
_LARGEST_STEP = 100


@dataclass(frozen=True, eq=False)
class LocalEffect:
    """The `factor` by which an input multiplies q, indexed by its value. It averages 1 over the table's rows."""

    factor: pd.Series
    mean_q: float

    @property
    def change(self) -> pd.Series:
        """In mg/g, for a row of the mean predicted q."""
        return self.mean_q * (self.factor - 1)


@dataclass(frozen=True, eq=False)
class Effect:
    """`mean` is the partial dependence (mg/g), with an axis per input, over `grids`.

    `measured` is where the data lie. A single numeric input also has its accumulated `local` effect.
    """

    names: tuple[str, ...]
    grids: tuple[np.ndarray, ...]
    mean: np.ndarray
    measured: pd.DataFrame
    local: LocalEffect | None = None

    def table(self) -> pd.DataFrame:
        points = pd.DataFrame(product(*self.grids), columns=list(self.names))
        return beside(points, pd.DataFrame({"mean_q": self.mean.ravel()}))


def grid(values: pd.Series, points: int) -> np.ndarray:
    """The values of an input, in its own unit, at which its effect is traced."""
    if not pd.api.types.is_numeric_dtype(values):
        return values.value_counts().index[:MOST_CATEGORIES].to_numpy(object)
    if values.min() == 0 and is_wide(positive := values[values > 0]):  # as in kinetics that begin at time zero
        return np.concatenate([[0.0], np.geomspace(*tested_range(positive), points - 1)])
    return (np.geomspace if is_wide(values) else np.linspace)(*tested_range(values), points)


def _bin_edges(values: pd.Series) -> np.ndarray:
    """The levels that were tested, or where those are many, the edges of bins that hold equal shares of the rows."""
    levels = np.unique(values[values.between(*tested_range(values))])
    if len(levels) <= _LOCAL_BINS + 1:
        return levels
    inner = np.quantile(values.clip(*levels[[0, -1]]), np.linspace(0, 1, _LOCAL_BINS + 1), method="nearest")
    return np.unique(inner)


@dataclass(frozen=True, eq=False)
class Tracer:
    """Traces effects over the rows of a model's table."""

    predictor: Predictor

    @cached_property
    def table(self) -> pd.DataFrame:
        return spelled_out(self.predictor)

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        return input_groups(self.predictor.train, self.table)

    def with_values(self, rows: pd.DataFrame, name: str, values: np.ndarray) -> pd.DataFrame:
        """The rows with one input set, a value per row. A category brings along what is derived from it."""
        rows = rows.reset_index(drop=True)
        if not self.predictor.train.is_text(name):
            return with_derived(rows.assign(**dict.fromkeys(moving_with(name, rows), values)))
        donors = self.table.dropna(subset=name).drop_duplicates(name).set_index(name, drop=False).loc[values]
        return rows.assign(**donors[self._groups[name]].reset_index(drop=True))

    def local_effect(self, name: str) -> LocalEffect:
        """The accumulated local effect of one numeric input, at the edges z of its bins.

        ALE(z_k) = Π_{j ≤ k} mean q(z_j, rest) / mean q(z_{j−1}, rest), over the rows in bin j. Each row moves only
        across its own bin, so that no impossible mix of correlated inputs is asked about; Apley and Zhu (2020), Journal
        of the Royal Statistical Society B 82, 1059. They add differences. But one bin's rows may take up a hundred
        times more than the next one's, and a sum of their steps then passes zero.
        """
        stated = self.table.dropna(subset=name)
        edges = _bin_edges(stated[name])
        # A row on an edge counts on both sides of it.
        in_bins = [stated[stated[name].between(low, high)] for low, high in pairwise(edges)]
        samples = [spread_sample(rows, _LOCAL_ROWS // len(in_bins)) for rows in in_bins]
        rows, bins = pd.concat(samples), np.repeat(np.arange(1, len(edges)), [len(own) for own in samples])
        at_both_edges = self.with_values(pd.concat([rows, rows]), name, edges[np.concatenate([bins, bins - 1])])
        q = pd.DataFrame(self.predictor.uptake(at_both_edges).reshape(2, -1).T, columns=["upper", "lower"])
        means = q.groupby(bins).mean()
        steps = (means["upper"] / means["lower"]).fillna(1).clip(1 / _LARGEST_STEP, _LARGEST_STEP)
        factor = np.cumprod([1.0, *steps])
        mean_q = float(self.predictor.uptake(spread_sample(stated, _LOCAL_ROWS)).mean())
        return LocalEffect(pd.Series(factor / np.interp(stated[name], edges, factor).mean(), edges), mean_q)

    def partial_dependence(self, names: tuple[str, ...]) -> Effect:
        """That of q (mg/g) on one input or two, over the tested range.

        PD(x) = mean over a sample of the table's rows of q(x, the rest of the row), at each point x of a grid; Friedman
        (2001), Annals of Statistics 29, 1189. The ceiling and other derived inputs are recomputed at each point.
        """
        count, size = (_POINTS_FOR_ONE, ROWS_FOR_ONE) if len(names) == 1 else (_POINTS_FOR_PAIR, _ROWS_FOR_PAIR)
        grids, sample = tuple(grid(self.table[name], count) for name in names), spread_sample(self.table, size)
        points = list(product(*grids))
        rows = sample.iloc[np.tile(np.arange(len(sample)), len(points))]
        for name, values in zip(names, zip(*points, strict=True), strict=True):
            rows = self.with_values(rows, name, np.repeat(values, len(sample)))
        mean = self.predictor.uptake(rows).reshape(*map(len, grids), -1).mean(-1)
        return Effect(names, grids, mean, self.table[list(names)].dropna().drop_duplicates())

    def effect(self, names: tuple[str, ...]) -> Effect:
        """The partial dependence, and for a single numeric input its local effect too."""
        effect = self.partial_dependence(names)
        if len(names) > 1 or self.predictor.train.is_text(names[0]):
            return effect
        return replace(effect, local=self.local_effect(names[0]))
