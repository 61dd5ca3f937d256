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
EXTRAPOLATED_ABOVE = 2.0
# The quantile of Student's t for a two-sided 95% interval, which is what papers report.
_T_QUANTILE = 0.975
# An equation needs this many more distinct points than it has parameters, or its errors rest on a single residual.
_SPARE_POINTS = 2

# The grid of starting values. Its characteristic x (1/KL, a half time) reaches these factors below and above the
# measured x, since a series may lie wholly on the plateau or wholly on the rise. It only has to find the right valley.
_REACH_BELOW, _REACH_ABOVE, _GRID_POINTS = 1e3, 30, 24
# Exponents from a nearly flat curve to an S-shaped one.
_SHAPES = (0.1, 0.3, 0.6, 1.0, 2.0)
# A starting height is at least this share of the largest q, so that it has a logarithm.
_LEAST_HEIGHT = 1e-9

# A parameter stays within e¹⁶, some ten million times, of its start: one that the data leave free must not overflow.
_LOG_REACH = 16
# The solver starts this far inside its bounds.
_INSIDE_BOUNDS = 1e-9
# Near rounding, so that the printed digits do not depend on the start.
_STEP_TOLERANCE, _ERROR_TOLERANCE, _GRADIENT_TOLERANCE = 1e-13, 1e-14, 1e-14
# This stops a fit that drifts along a valley with no floor, as towards an endless capacity.
_MOST_EVALUATIONS = 80

# The complex step subtracts nothing, so it can be far smaller than rounding.
_COMPLEX_STEP = 1e-20
# A share of the data's size that is only rounding; and a floor that keeps zero out of divisions and logarithms.
_ROUNDING, _TINY = 1e-12, 1e-300


def _jacobian(equation: Equation, x: np.ndarray, values: np.ndarray) -> np.ndarray:
    """∂q/∂ln θ (mg/g), with a row for each x and a column for each parameter θ.

    The complex step, ∂q/∂ln θ = Im q(θ·(1 + ih)) / h, is exact to rounding; Squire and Trapp (1998), SIAM Review 40,
    110.
    """
    with np.errstate(all="ignore"):
        slopes = [
            equation.function(x, *(values * (1 + 1j * _COMPLEX_STEP * is_stepped))).imag / _COMPLEX_STEP
            for is_stepped in np.eye(len(values))
        ]
    return np.nan_to_num(np.column_stack(slopes))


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
    """One equation fitted to `points` measurements.

    `values` are in the order and units of `equation.units`, and `covariance` is that of their logarithms, which is
    that of their relative errors. `sse` is the sum of squared residuals, in (mg/g)². `weight` is Akaike's.
    """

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
        """Each parameter's standard error in its own unit: SE(θ) = θ·√var(ln θ), to first order."""
        return self.values * np.sqrt(np.abs(self.covariance.diagonal()))

    @property
    def t(self) -> float:
        """Student's t for a 95% interval, with as many degrees of freedom as there are more points than parameters."""
        return float(stdtrit(self.points - len(self.values), _T_QUANTILE))

    @property
    def aicc(self) -> float | None:
        """AICc = n·ln(SSE/n) + 2k + 2k(k + 1)/(n − k − 1), for n points; less is better.

        The error variance counts among the k parameters, so this needs three more points than the equation has
        parameters, and is otherwise None. Only differences on the same points mean anything, and those have no unit.
        Hurvich and Tsai (1989), Biometrika 76, 297.
        """
        n, k = self.points, len(self.values) + 1
        if n <= k + 1:
            return None
        aic = n * np.log(max(self.sse, _TINY) / n) + 2 * k
        return float(aic + 2 * k * (k + 1) / (n - k - 1))

    def band(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The curve, and the half-width of its 95% confidence band, both in mg/g, at Ce (mg/L) or t (min).

        The half-width is t·√(gᵀ·V·g), where g is ∂q/∂ln θ and V the `covariance`: the linear approximation of Bates
        and Watts (1988). It holds for the curve at each x alone, and not for a new measurement.
        """
        slopes = _jacobian(self.equation, x, self.values)
        variance = (slopes @ self.covariance * slopes).sum(1)
        return self.equation.function(x, *self.values), self.t * np.sqrt(np.abs(variance))

    @property
    def parameters(self) -> dict[str, Parameter]:
        """Each parameter with its Wald interval, θ ± t·SE(θ), cut off at zero."""
        parameters = {}
        for (name, unit), value, error in zip(self.equation.units.items(), self.values, self.stderr, strict=True):
            unbounded = name in _CAPACITIES and self.status is Status.NOT_IDENTIFIED
            low, high = max(value - self.t * error, 0.0), None if unbounded else value + self.t * error
            parameters[name] = Parameter(value, error, low, high, unit)
        return parameters


def _start(equation: Equation, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The best of a grid of characteristic x and shapes, each with its height solved exactly.

    A curve f of unit height fits y best at the height Σfy / Σf².
    """
    shapes = _SHAPES if equation.limits else (1.0,)
    grid = list(product(np.geomspace(x.min() / _REACH_BELOW, x.max() * _REACH_ABOVE, _GRID_POINTS), shapes))
    curves = np.array([equation.function(x, *equation.start(1.0, *point)) for point in grid])
    heights = np.maximum(curves @ y / np.maximum((curves**2).sum(1), _TINY), _LEAST_HEIGHT * y.max())
    best = np.nanargmin(((heights[:, None] * curves - y) ** 2).sum(1))
    return np.array(equation.start(heights[best], *grid[best]))


def fit_equation(equation: Equation, x: np.ndarray, y: np.ndarray) -> CurveFit:
    """Fit an isotherm or a rate law by unweighted nonlinear least squares.

    The parameters θ minimise SSE = Σ(q(x; θ) − y)². They are fitted as logarithms, which keeps them positive. With n
    points, p parameters and J = ∂q/∂ln θ, the covariance of ln θ is (JᵀJ)⁻¹·SSE/(n − p). R² is 1 − SSE/Σ(y − ȳ)².

    Parameters
    ----------
    equation : Equation
        One of `sorbkit.chemistry.equations.EQUATIONS`.
    x : numpy.ndarray
        Ce (mg/L) for an isotherm, or time (min) for a rate law. All must be positive.
    y : numpy.ndarray
        The measured q (mg/g) at each x.

    Returns
    -------
    CurveFit
        With parameters in the units of `equation.units`. Its `status` and `weight` are left to `fit_series`.

    References
    ----------
    Bates and Watts (1988), Nonlinear Regression Analysis and Its Applications, Wiley.

    Examples
    --------
    Points on a Langmuir isotherm with qmax = 60 mg/g and KL = 0.2 L/mg:

    >>> ce, q = np.array([1.0, 5, 10, 25]), np.array([10.0, 30, 40, 50])
    >>> fit_equation(EQUATIONS["isotherm"]["langmuir"], ce, q).values.round(3).tolist()
    [60.0, 0.2]
    """
    with np.errstate(all="ignore"):
        start = np.log(_start(equation, x, y))
        low, high = start - _LOG_REACH, start + _LOG_REACH
        if equation.limits:
            shape = list(equation.units).index(equation.limits[0])
            low[shape], high[shape] = np.log(equation.limits[1:])
        # Residuals are shares of the largest q, so that the tolerances mean the same for any size of q.
        solution = least_squares(
            lambda logs: (equation.function(x, *np.exp(logs)) - y) / y.max(),
            np.clip(start, low + _INSIDE_BOUNDS, high - _INSIDE_BOUNDS),
            lambda logs: _jacobian(equation, x, np.exp(logs)) / y.max(),
            (low, high),
            xtol=_STEP_TOLERANCE,
            ftol=_ERROR_TOLERANCE,
            gtol=_GRADIENT_TOLERANCE,
            max_nfev=_MOST_EVALUATIONS,
        )
    values, sse = np.exp(solution.x), float((solution.fun**2).sum() * y.max() ** 2)
    # (JᵀJ)⁻¹ through singular values: a parameter that the data leave free gets a huge error, and no failure.
    _, singular, rotation = np.linalg.svd(_jacobian(equation, x, values), full_matrices=False)
    inverse = rotation.T / np.maximum(singular, _ROUNDING * y.max()) ** 2 @ rotation
    covariance = inverse * sse / (len(y) - len(values))
    r2 = float(1 - sse / (y.var() * len(y))) if y.var() else float("nan")
    return CurveFit(equation, values, covariance, sse, len(y), r2)


def _status(fit: CurveFit, y: np.ndarray, sse_of: dict[str, float]) -> Status:
    """Whether the measured q, `y`, fix the capacity. `sse_of` has the error, in (mg/g)², of each curve by name.

    The capacity has no upper bound if the curve that an endless one leaves has SSE∞ ≤ SSE·(1 + t²/(n − p)). That is
    the 95% F test of one parameter, as in the profile likelihood of Bates and Watts (1988).
    """
    if endless := fit.equation.unbounded:
        sse_allowed = fit.sse * (1 + fit.t**2 / (len(y) - len(fit.values))) + _ROUNDING * (y @ y)
        if sse_of[endless] <= sse_allowed:
            return Status.NOT_IDENTIFIED
    has_capacity = next(iter(fit.equation.units)) in _CAPACITIES
    return Status.EXTRAPOLATED if has_capacity and fit.values[0] > EXTRAPOLATED_ABOVE * y.max() else Status.OK


def _akaike_weights(fits: dict[str, CurveFit]) -> dict[str, float]:
    """w = exp(−Δ/2) / Σexp(−Δ/2), where Δ is a fit's AICc less the least; Burnham and Anderson (2002)."""
    scores = {name: fit.aicc for name, fit in fits.items() if fit.aicc is not None}
    likelihoods = {name: np.exp((min(scores.values()) - score) / 2) for name, score in scores.items()}
    return {name: float(likelihood / sum(likelihoods.values())) for name, likelihood in likelihoods.items()}


def fit_series(kind: str, x: np.ndarray, y: np.ndarray) -> dict[str, CurveFit]:
    """Every equation that the series has points for, all on the same points, with its status and Akaike weight.

    `kind` is "isotherm" or "kinetics"; `x` and `y` are as in `fit_equation`.
    """
    distinct_points = len(np.unique(x))
    fits = {
        name: fit_equation(equation, x, y)
        for name, equation in EQUATIONS[kind].items()
        if distinct_points >= len(equation.units) + _SPARE_POINTS
    }
    sse_of_line = float(y @ y - (x @ y) ** 2 / (x @ x))  # the best straight line through the origin
    sse_of = {"line": sse_of_line} | {name: fit.sse for name, fit in fits.items()}
    weights = _akaike_weights(fits)
    return {name: replace(fit, status=_status(fit, y, sse_of), weight=weights.get(name)) for name, fit in fits.items()}
