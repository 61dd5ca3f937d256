"""Tell from a table's settings which design it follows, and which of its levels are −1 and +1."""

import math
from itertools import combinations

import numpy as np
import pandas as pd

# The most that a standard design has: the five of a central composite, and a few more where runs were repeated askew.
MOST_LEVELS = 7
# The factors of a design are uncorrelated, or nearly so where a run was lost.
_MOST_CORRELATION = 0.3


def _signs(settings: np.ndarray) -> np.ndarray:
    """−1, 0 or +1: whether each setting is below, at or above the middle one of its factor's levels."""
    return np.sign(settings - [np.median(np.unique(column)) for column in settings.T])


def coded_ranges(settings: np.ndarray) -> list[tuple[float, float]]:
    """Each factor's settings at −1 and +1: its lowest and highest, but for a composite's axial runs."""
    is_off_centre = settings != np.median(settings, axis=0)
    is_axial = is_off_centre & (is_off_centre.sum(axis=1, keepdims=True) == 1)
    whole = [(float(own.min()), float(own.max())) for own in settings.T]
    cubes = [np.unique(own[~axial]) for own, axial in zip(settings.T, is_axial.T, strict=True)]
    inner = [(float(own[0]), float(own[-1])) if len(own) > 1 else ends for own, ends in zip(cubes, whole, strict=True)]
    # One factor of a Doehlert design has such runs too.
    return inner if sum(own != ends for own, ends in zip(inner, whole, strict=True)) > 1 else whole


def _is_orthogonal_array(points: np.ndarray) -> bool:
    """Whether each level of a factor meets the levels of every other in the same proportions."""
    meetings = (pd.crosstab(one, other).to_numpy() for one, other in combinations(points.T, 2))
    return all((own * own.sum() == np.outer(own.sum(axis=1), own.sum(axis=0))).all() for own in meetings)


def kind_of(settings: np.ndarray) -> str | None:
    """The name of the design, or None. `settings` has a row for each run and a column for each numeric factor."""
    points, count = np.unique(settings, axis=0), settings.shape[1]
    levels = [len(np.unique(column)) for column in points.T]
    if count < 2 or min(levels) < 2 or max(levels) > MOST_LEVELS:
        return None
    if np.abs(np.corrcoef(points.T) - np.eye(count)).max() > _MOST_CORRELATION:
        return None
    moved = (_signs(points) != 0).sum(axis=1)
    pattern, centres = set(moved.tolist()) - {0}, (_signs(settings) == 0).all(axis=1).sum()
    is_grid = len(points) == math.prod(levels)
    if pattern == {count} and max(levels) <= 3:
        return "two-level factorial design" if (moved > 0).sum() == 2**count else "two-level screening design"
    # Three levels of two factors are also a face-centred design, which has more runs at its centre than elsewhere.
    if pattern == {1, count} and set(levels) <= {3, 5} and not (is_grid and centres * len(points) <= len(settings)):
        return "face-centred central composite design" if max(levels) == 3 else "central composite design"
    if is_grid:
        return "full factorial design"
    if set(levels) == {3} and len(pattern) == 1 and 1 < max(pattern) <= max(count - 2, 2):
        return "Box–Behnken design"
    if set(levels) == {3} and pattern <= {count - 1, count} and count > 2:
        return "definitive screening design"
    return "orthogonal array" if _is_orthogonal_array(points) else None
