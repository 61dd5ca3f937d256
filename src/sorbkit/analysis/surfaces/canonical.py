"""The shape of a second-order surface about its stationary point; Box and Wilson (1951)."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from sorbkit.analysis.surfaces.anova import SIGNIFICANCE
from sorbkit.analysis.surfaces.regression import Regression
from sorbkit.experiments.designs.variables import are_beyond

# A curvature this small beside the largest is none.
_FLAT = 1e-8


class Shape(Enum):
    MAXIMUM = "maximum"
    MINIMUM = "minimum"
    SADDLE = "saddle"
    RIDGE = "ridge"
    PLANE = "plane"  # as far as the errors let one tell


@dataclass(frozen=True, eq=False)
class Stationary:
    """The coded `point` at which the surface is level; a ridge has none. It `is_tested` if it lies among the runs.

    The `eigenvalues` are the curvatures along the surface's own axes. The shape `is_sure` if the errors leave no doubt
    about the signs that decide it.
    """

    shape: Shape
    point: np.ndarray | None
    eigenvalues: np.ndarray
    is_sure: bool
    is_tested: bool


def _is_among_runs(fit: Regression, point: np.ndarray, moving: list[int]) -> bool:
    """Within each factor's range, and no further from the centre than a run or a corner."""
    runs, own = fit.layout.coded[:, moving], point[moving]
    reach = max(np.linalg.norm(runs, axis=1).max(), np.sqrt(len(moving)))
    return bool(not are_beyond(own, runs) and np.linalg.norm(own) <= reach)


def stationary_point(fit: Regression, origin: np.ndarray, moving: list[int]) -> Stationary | None:
    """For y = b₀ + bᵀx + xᵀBx it is x = −B⁻¹b/2. None unless the model is of second order, with a square.

    The factors at the positions `moving` vary, and the others stay as in the `origin`.
    """
    terms = fit.polynomial.terms
    moving = [at for at in moving if at in fit.polynomial.used_factors]
    if (
        not any(term.is_square and term.factors[0] in moving for term in terms)
        or max(len(t.factors) for t in terms) > 2
    ):
        return None
    centre, axes = origin.copy(), np.eye(len(origin))[moving]
    centre[moving] = 0

    def bend(directions: np.ndarray) -> np.ndarray:
        """The rows that give xᵀBx from the coefficients. Differences of a quadratic are exact."""
        ahead, behind, middle = (fit.rows(centre + sign * directions, smooth=True) for sign in (1, -1, 0))
        return (ahead + behind) / 2 - middle

    slope = (fit.surface(centre + axes) - fit.surface(centre - axes)) / 2
    matrix = np.array([(bend(axis + axes) - bend(axis - axes)) @ fit.coefficients / 4 for axis in axes])
    eigenvalues, vectors = np.linalg.eigh(matrix)
    errors = np.sqrt(fit.variance * fit.relative_variance(bend(vectors.T @ axes)))
    is_clear = np.abs(eigenvalues) > fit.student(1 - SIGNIFICANCE) * errors
    is_flat = np.abs(eigenvalues) <= _FLAT * np.abs(eigenvalues).max()
    rises, falls = (eigenvalues > 0) & ~is_flat, (eigenvalues < 0) & ~is_flat
    point = None if is_flat.any() else centre - np.linalg.solve(matrix, slope) @ axes / 2
    if is_flat.all() or (fit.freedom and not is_clear.any()):
        shape, is_sure = Shape.PLANE, False
    elif rises.any() and falls.any():
        shape, is_sure = Shape.SADDLE, (is_clear & rises).any() and (is_clear & falls).any()
    else:
        shape = Shape.RIDGE if point is None else Shape.MINIMUM if rises.any() else Shape.MAXIMUM
        is_sure = is_clear.all()
    return Stationary(
        shape, point, eigenvalues, bool(is_sure), point is not None and _is_among_runs(fit, point, moving)
    )
