"""Nonlinear least squares for one series, with errors, and no starting values from the user."""

from dataclasses import dataclass, replace
from enum import Enum
from itertools import product

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from sorbkit.chemistry.equations import EQUATIONS, Equation

_CAPACITIES = ("qmax", "qe")
# A capacity beyond this many times the largest measured q rests on the equation, not on the data.
_EXTRAPOLATED = 2.0


def _jacobian(equation: Equation, x: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Derivatives by the logarithm of each parameter; the complex step makes them exact to rounding."""
    with np.errstate(all="ignore"):
        steps = [equation.function(x, *(values * (1 + 1e-20j * unit))).imag / 1e-20 for unit in np.eye(len(values))]
    return np.nan_to_num(np.column_stack(steps))


class Status(Enum):
    OK = "ok"
    EXTRAPOLATED = "extrapolated"
    NOT_IDENTIFIED = "not identified"


@dataclass(frozen=True)
class Parameter:
    """`low` and `high` bound the 95% confidence interval; a capacity that is not identified has no `high`."""

    value: float
    stderr: float
    low: float
    high: float | None
    unit: str


@dataclass(frozen=True, eq=False)
class CurveFit:
    """`covariance` is that of the parameters' relative errors. `weight` is Akaike's."""

    equation: Equation
    values: np.ndarray
    covariance: np.ndarray
    sse: float
    points: int
    r2: float
    status: Status = Status.OK
    weight: float | None = None

    @property
    def stderr(self) -> np.ndarray:
        return self.values * np.sqrt(np.abs(self.covariance.diagonal()))

    @property
    def t(self) -> float:
        return float(stdtrit(self.points - len(self.values), 0.975))

    @property
    def aicc(self) -> float | None:
        """The error variance counts as a parameter, so this needs three more points than the equation has."""
        n, k = self.points, len(self.values) + 1
        return (
            float(n * np.log(max(self.sse, 1e-300) / n) + 2 * k + 2 * k * (k + 1) / (n - k - 1)) if n > k + 1 else None
        )

    def band(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The curve, and the half-width of its 95% confidence band."""
        slopes = _jacobian(self.equation, x, self.values)
        return self.equation.function(x, *self.values), self.t * np.sqrt(
            np.abs((slopes @ self.covariance * slopes).sum(1))
        )

    @property
    def parameters(self) -> dict[str, Parameter]:
        parameters = {}
        for (name, unit), value, error in zip(self.equation.units.items(), self.values, self.stderr, strict=True):
            unbounded = name in _CAPACITIES and self.status is Status.NOT_IDENTIFIED
            low, high = max(value - self.t * error, 0.0), None if unbounded else value + self.t * error
            parameters[name] = Parameter(value, error, low, high, unit)
        return parameters


def _start(equation: Equation, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The best of a grid of characteristic x and shapes, each with its height solved exactly."""
    shapes = (0.1, 0.3, 0.6, 1.0, 2.0) if equation.limits else (1.0,)
    grid = list(product(np.geomspace(x.min() / 1e3, x.max() * 30, 24), shapes))
    curves = np.array([equation.function(x, *equation.start(1.0, *point)) for point in grid])
    heights = np.maximum(curves @ y / np.maximum((curves**2).sum(1), 1e-300), 1e-9 * y.max())
    best = np.nanargmin(((heights[:, None] * curves - y) ** 2).sum(1))
    return np.array(equation.start(heights[best], *grid[best]))


def fit_equation(equation: Equation, x: np.ndarray, y: np.ndarray) -> CurveFit:
    """Fitted in the logarithms of the parameters, which keeps them positive."""
    with np.errstate(all="ignore"):
        start = np.log(_start(equation, x, y))
        low, high = start - 16, start + 16
        if equation.limits:
            at = list(equation.units).index(equation.limits[0])
            low[at], high[at] = np.log(equation.limits[1:])
        solution = least_squares(
            lambda logs: (equation.function(x, *np.exp(logs)) - y) / y.max(),
            np.clip(start, low + 1e-9, high - 1e-9),
            lambda logs: _jacobian(equation, x, np.exp(logs)) / y.max(),
            (low, high),
            xtol=1e-13,
            ftol=1e-14,
            gtol=1e-14,
            max_nfev=80,
        )
    values, sse = np.exp(solution.x), float((solution.fun**2).sum() * y.max() ** 2)
    _, singular, rotation = np.linalg.svd(_jacobian(equation, x, values), full_matrices=False)
    covariance = rotation.T / np.maximum(singular, 1e-12 * y.max()) ** 2 @ rotation * sse / (len(y) - len(values))
    return CurveFit(
        equation, values, covariance, sse, len(y), float(1 - sse / (y.var() * len(y))) if y.var() else float("nan")
    )


def fit_series(kind: str, x: np.ndarray, y: np.ndarray) -> dict[str, CurveFit]:
    """Every equation that the series has points for, all on the same points; x must be positive."""
    levels = len(np.unique(x))
    fits = {
        name: fit_equation(equation, x, y)
        for name, equation in EQUATIONS[kind].items()
        if levels >= len(equation.units) + 2
    }
    limits = {"line": float(y @ y - (x @ y) ** 2 / (x @ x))} | {name: fit.sse for name, fit in fits.items()}
    scores = {name: fit.aicc for name, fit in fits.items() if fit.aicc is not None}
    weights = {name: np.exp((min(scores.values()) - score) / 2) for name, score in scores.items()}
    for name, fit in fits.items():
        status, unbounded = Status.OK, fit.equation.unbounded
        # The profile likelihood has no upper bound if an endless capacity fits within the F test's margin.
        if unbounded and limits[unbounded] <= fit.sse * (1 + fit.t**2 / (len(y) - len(fit.values))) + 1e-12 * (y @ y):
            status = Status.NOT_IDENTIFIED
        elif next(iter(fit.equation.units)) in _CAPACITIES and fit.values[0] > _EXTRAPOLATED * y.max():
            status = Status.EXTRAPOLATED
        fits[name] = replace(
            fit, status=status, weight=float(weights[name] / sum(weights.values())) if name in weights else None
        )
    return fits
