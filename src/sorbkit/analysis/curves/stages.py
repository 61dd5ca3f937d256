"""The straight stages of a Weber–Morris plot, q against √t."""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np
from scipy.special import fdtrc

from sorbkit.analysis.curves.lines import LEAST_SCATTER, LEVEL, Estimated, Line, fit_line
from sorbkit.chemistry.catalogue import EQUATIONS
from sorbkit.experiments.series.series import Series, fitted_points

# Papers tell a fast start, a slower rise and a plateau. Any two points are a line, so a stage has three.
_MOST_STAGES, _FEWEST_IN_A_STAGE = 3, 3
# In a logger's long record, a stage may begin only at so many evenly spread points.
_MOST_STARTS = 30
_CONSTANTS = EQUATIONS["kinetics"]["weber_morris"].constants


@dataclass(frozen=True, eq=False)
class Stage:
    """From `start` to `end` (min). `kid` is the slope of its `line`, and `c` the intercept."""

    start: float
    end: float
    line: Line

    @property
    def kid(self) -> Estimated:
        return replace(self.line.slope, unit=_CONSTANTS["kid"].unit)

    @property
    def c(self) -> Estimated:
        return replace(self.line.intercept, unit=_CONSTANTS["c"].unit)


def _partitions(points: int, stages: int) -> list[tuple[int, ...]]:
    """Each way to cut the points into stages, as the positions of their edges."""
    starts = np.unique(np.linspace(0, points, min(points, _MOST_STARTS) + 1).round().astype(int))[1:-1]
    every = ((0, *inner, points) for inner in combinations(starts.tolist(), stages - 1))
    return [edges for edges in every if np.diff(edges).min() >= _FEWEST_IN_A_STAGE]


def weber_morris_stages(series: Series) -> list[Stage]:
    """Up to three stages, each a line through its own points; of all ways to cut them, the one with the least error.

    More stages are taken only if the F test of their lines passes at 5%, shared among the ways to cut that were tried.
    Otherwise the scatter of any straight line could be cut into stages.
    """
    time, q = fitted_points(series)
    partitions = {stages: _partitions(len(q), stages) for stages in range(1, _MOST_STAGES + 1)}
    pieces = {piece for own in partitions.values() for edges in own for piece in pairwise(edges)}
    lines = {(first, last): fit_line(np.sqrt(time[first:last]), q[first:last]) for first, last in pieces}

    def error(edges: tuple[int, ...]) -> float:
        return max(sum(lines[piece].sse for piece in pairwise(edges)), len(q) * (LEAST_SCATTER * q.max()) ** 2)

    chosen = partitions.pop(1)[0]
    for stages, own in partitions.items():
        if best := min(own, key=error, default=None):
            added, freedom = 2 * (len(best) - len(chosen)), len(q) - 2 * stages
            ratio = max(error(chosen) - error(best), 0) / added / (error(best) / freedom)
            if len(own) * fdtrc(added, freedom, ratio) < 1 - LEVEL:
                chosen = best
    return [Stage(float(time[first]), float(time[last - 1]), lines[first, last]) for first, last in pairwise(chosen)]
