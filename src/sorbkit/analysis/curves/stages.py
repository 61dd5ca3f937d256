"""The straight stages of a Weber–Morris plot, q against √t."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from scipy.special import fdtrc

from sorbkit.analysis.curves.fitted_series import fitted_points
from sorbkit.analysis.curves.lines import LEVEL, Line, fit_line
from sorbkit.experiments.series.series import Series

# Papers tell a fast start, a slower rise and a plateau. Any two points are a line, so a stage has three.
_MOST_STAGES, _FEWEST_IN_A_STAGE = 3, 3
# In a logger's long record, a stage may begin only at so many evenly spread points.
_MOST_STARTS = 30
# As a share of the largest q: a scatter below this is rounding, and no reason for another stage.
_LEAST_SCATTER = 1e-6


@dataclass(frozen=True, eq=False)
class Stage:
    """From `start` to `end` (min). The slope of its `line` is kid, in mg/(g·min^0.5), and the intercept C, in mg/g."""

    start: float
    end: float
    line: Line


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
        return max(sum(lines[piece].sse for piece in pairwise(edges)), len(q) * (_LEAST_SCATTER * q.max()) ** 2)

    chosen = partitions.pop(1)[0]
    for stages, own in partitions.items():
        if best := min(own, key=error, default=None):
            added, freedom = 2 * (len(best) - len(chosen)), len(q) - 2 * stages
            ratio = max(error(chosen) - error(best), 0) / added / (error(best) / freedom)
            if len(own) * fdtrc(added, freedom, ratio) < 1 - LEVEL:
                chosen = best
    return [Stage(float(time[first]), float(time[last - 1]), lines[first, last]) for first, last in pairwise(chosen)]
