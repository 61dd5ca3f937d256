"""A function of the factors over two of them, with the others held."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.analysis.surfaces.study import SurfaceStudy

POINTS = 41


@dataclass(frozen=True, eq=False)
class Slice:
    """`values` has a row for each y. `runs` and `optimum` are the (x, y) of those that are marked."""

    x_label: str
    y_label: str
    x: np.ndarray
    y: np.ndarray
    values: np.ndarray
    runs: np.ndarray
    optimum: np.ndarray

    def numbers(self, label: str) -> pd.DataFrame:
        """As X, Y and Z columns, from which Origin makes a contour plot."""
        x, y = np.meshgrid(self.x, self.y)
        return pd.DataFrame({self.x_label: x.ravel(), self.y_label: y.ravel(), label: self.values.ravel()})


def span_of(study: SurfaceStudy, at: int) -> np.ndarray:
    """Coded settings of one factor: from −1 to +1, and as far beyond as the region or the optimum goes."""
    ends = [-1, 1, study.region.low[at], study.region.high[at], *(study.optimum.coded[[at]] if study.optimum else ())]
    return np.linspace(min(ends), max(ends), POINTS)


def slice_of(
    study: SurfaceStudy, function: Callable[[np.ndarray], np.ndarray], pair: tuple[int, int], held: np.ndarray
) -> Slice:
    """The runs that lie in it are marked, and so is the optimum if it does."""
    factors, spans = [study.runs.factors[at] for at in pair], [span_of(study, at) for at in pair]
    points = np.tile(held, (POINTS**2, 1))
    points[:, list(pair)] = np.column_stack([own.ravel() for own in np.meshgrid(*spans)])

    def within(coded: np.ndarray) -> np.ndarray:
        is_in = np.isclose(np.delete(coded, pair, axis=1), np.delete(held, pair), atol=0.01).all(axis=1)
        for at, span in zip(pair, spans, strict=True):
            is_in &= (span[0] <= coded[:, at]) & (coded[:, at] <= span[-1])
        return np.column_stack([own.actual(coded[is_in, at]) for own, at in zip(factors, pair, strict=True)])

    return Slice(
        factors[0].header,
        factors[1].header,
        factors[0].actual(spans[0]),
        factors[1].actual(spans[1]),
        function(points).reshape(POINTS, POINTS),
        within(study.runs.coded),
        within(study.optimum.coded[None] if study.optimum else study.runs.coded[:0]),
    )
