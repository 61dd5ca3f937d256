"""A polynomial, fitted to one response by least squares."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from sorbkit.analysis.surfaces.aliasing import Layout
from sorbkit.analysis.surfaces.terms import CURVATURE, Polynomial, Term

# A sum of squares below this share of the total is rounding error.
_ROUNDING = 1e-18
# A run whose leverage is this near 1 has a coefficient to itself.
_ALONE = 1e-8


@dataclass(frozen=True, eq=False)
class Regression:
    """y = Xb + error, for the `measured` y in the runs of the `layout`. Blocks are fitted too, and then set aside."""

    polynomial: Polynomial
    layout: Layout
    measured: np.ndarray

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self.layout.matrix(list(self.polynomial.terms))

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.pinv(self._matrix)

    @cached_property
    def _solution(self) -> np.ndarray:
        solution = self._inverse @ self.measured
        return np.where(solution**2 > _ROUNDING * self.total_squares, solution, 0.0)

    @cached_property
    def width(self) -> int:
        """The number of the polynomial's coefficients."""
        return sum(map(len, self.polynomial.positions.values()))

    @property
    def coefficients(self) -> np.ndarray:
        """In coded units."""
        return self._solution[: self.width]

    @cached_property
    def unscaled_covariance(self) -> np.ndarray:
        """(XᵀX)⁻¹, of the polynomial's coefficients."""
        return (self._inverse @ self._inverse.T)[: self.width, : self.width]

    @cached_property
    def fitted(self) -> np.ndarray:
        """With each run's block."""
        return self._matrix @ self._solution

    @property
    def residuals(self) -> np.ndarray:
        return self.measured - self.fitted

    @cached_property
    def total_squares(self) -> float:
        return float(((self.measured - self.measured.mean()) ** 2).sum())

    def without_rounding(self, squares: float) -> float:
        return 0.0 if squares <= _ROUNDING * self.total_squares else float(squares)

    @property
    def residual_squares(self) -> float:
        return self.without_rounding(self.residuals @ self.residuals)

    @property
    def freedom(self) -> int:
        """The residual's degrees of freedom."""
        return len(self.measured) - self._matrix.shape[1]

    @property
    def variance(self) -> float:
        """The residual mean square; NaN if there are as many coefficients as runs."""
        return self.residual_squares / self.freedom if self.freedom else math.nan

    @property
    def standard_errors(self) -> np.ndarray:
        return np.sqrt(self.variance * np.diag(self.unscaled_covariance))

    @cached_property
    def leverage(self) -> np.ndarray:
        """The diagonal of the hat matrix X(XᵀX)⁻¹Xᵀ."""
        return np.einsum("ij,ji->i", self._matrix, self._inverse)

    @cached_property
    def left_out_residuals(self) -> np.ndarray:
        """e/(1 − h): each run's error if the others alone were fitted. NaN for one that they cannot predict."""
        return self.residuals / np.where(self.leverage < 1 - _ALONE, 1 - self.leverage, np.nan)

    @cached_property
    def studentised(self) -> np.ndarray:
        """Each residual over its standard error by the other runs, which follows Student's t."""
        if self.freedom < 2 or not self.residual_squares:
            return np.full(len(self.measured), np.nan)
        of_others = (self.residual_squares - self.residuals * self.left_out_residuals) / (self.freedom - 1)
        spread = np.sqrt(np.maximum(of_others, _ROUNDING * self.total_squares))
        return self.left_out_residuals * np.sqrt(np.abs(1 - self.leverage)) / spread

    def partial_squares(self, term: Term) -> float:
        """What the residual would gain without this term alone: bᵀV⁻¹b, for its coefficients b and their block of V."""
        own = self.polynomial.positions[term]
        solved = np.linalg.solve(self.unscaled_covariance[np.ix_(own, own)], self.coefficients[own])
        return self.without_rounding(self.coefficients[own] @ solved)

    def rows(self, coded: np.ndarray, *, smooth: bool = False) -> np.ndarray:
        """The polynomial's columns at some points. If `smooth`, without a two-level design's step at the centre."""
        rows = self.polynomial.matrix(coded)
        if smooth and CURVATURE in self.polynomial.terms:
            rows[:, self.polynomial.positions[CURVATURE]] = 0
        return rows

    def surface(self, coded: np.ndarray) -> np.ndarray:
        """The response, to draw or to search."""
        return self.rows(coded, smooth=True) @ self.coefficients

    def relative_variance(self, rows: np.ndarray) -> np.ndarray:
        """xᵀ(XᵀX)⁻¹x: the variance of the fitted mean, over that of one run."""
        return np.einsum("ij,jk,ik->i", rows, self.unscaled_covariance, rows)

    def student(self, confidence: float) -> float:
        return float(stdtrit(self.freedom, (1 + confidence) / 2)) if self.freedom else math.nan

    def half_width(self, rows: np.ndarray, confidence: float, replicates: float | np.ndarray = 1) -> np.ndarray:
        """Of the prediction interval for the mean of some new runs: t·s·√(1/replicates + xᵀ(XᵀX)⁻¹x).

        Infinitely many give the confidence interval of the surface itself.
        """
        return self.student(confidence) * np.sqrt(self.variance * (1 / replicates + self.relative_variance(rows)))

    def refitted(self, polynomial: Polynomial | None = None, runs: np.ndarray | None = None) -> "Regression":
        """With other terms, or to some of the runs."""
        runs = np.arange(len(self.measured)) if runs is None else runs
        return Regression(polynomial or self.polynomial, self.layout.take(runs), self.measured[runs])
