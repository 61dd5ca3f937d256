"""Nonlinear least squares for one series, with errors, and no starting values from the user."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from sorbkit.analysis.curves.lines import LEAST_SCATTER, student_t
from sorbkit.chemistry.catalogue import EQUATIONS, Equation

_CAPACITIES = ("qmax", "qe")
# A capacity beyond this many times the largest measured q rests on the equation, not on the data.
EXTRAPOLATED_ABOVE = 2.0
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
# An exponent within this share of a bound has run into it.
_AT_A_LIMIT = 1e-4
# This stops a fit that drifts along a valley with no floor, as towards an endless capacity.
_MOST_EVALUATIONS = 80

# The complex step subtracts nothing, so it can be far smaller than rounding.
_COMPLEX_STEP = 1e-20
# A share of the data's size that is only rounding; and a floor that keeps zero out of divisions and logarithms.
_ROUNDING, _TINY = 1e-12, 1e-300


def jacobian(equation: Equation, x: np.ndarray, values: np.ndarray) -> np.ndarray:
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


def normal_inverse(slopes: np.ndarray, size: float) -> np.ndarray:
    """(JᵀJ)⁻¹ for data of this `size`, through singular values: a free parameter gets a huge error, and no failure."""
    _, singular, rotation = np.linalg.svd(slopes, full_matrices=False)
    return rotation.T / np.maximum(singular, _ROUNDING * size) ** 2 @ rotation


class Status(Enum):
    OK = "ok"
    EXTRAPOLATED = "extrapolated"
    NOT_IDENTIFIED = "not identified"


@dataclass(frozen=True)
class Parameter:
    """`low` and `high` bound the 95% confidence interval; one with no upper bound has no `high`.

    It is `determined` if that interval leaves out both zero and infinity.
    """

    value: float
    stderr: float
    low: float
    high: float | None
    unit: str
    determined: bool


@dataclass(frozen=True, eq=False)
class CurveFit:
    """One equation fitted to `points` measurements.

    `values` are in the order and units of `equation.constants`, and `variances` are those of their logarithms, which
    are those of their relative errors. `sse` is the sum of squared residuals, in (mg/g)². `chi_square` is
    Σ(q − q_fit)²/q_fit, in mg/g, and NaN where q_fit is not positive. `weight` is Akaike's.

    The data allow an endless capacity if it `is_unbounded`, and a constant q, as from an endless rate, if it `is_flat`.
    """

    equation: Equation
    values: np.ndarray
    variances: np.ndarray
    sse: float
    points: int
    r2: float
    chi_square: float
    largest_q: float
    is_unbounded: bool = False
    is_flat: bool = False
    weight: float | None = None

    @property
    def status(self) -> Status:
        if not all(parameter.determined for parameter in self.parameters.values()):
            return Status.NOT_IDENTIFIED
        return Status.EXTRAPOLATED if self.is_extrapolated else Status.OK

    @property
    def is_extrapolated(self) -> bool:
        """Whether it has a capacity that is determined, but far above any measured q."""
        name, first = next(iter(self.parameters.items()))
        return name in _CAPACITIES and first.determined and first.value > EXTRAPOLATED_ABOVE * self.largest_q

    @property
    def stderr(self) -> np.ndarray:
        """Each parameter's standard error in its own unit: SE(θ) = θ·√var(ln θ), to first order."""
        return self.values * np.sqrt(self.variances)

    @property
    def freedom(self) -> int:
        return self.points - len(self.values)

    @property
    def rmse(self) -> float:
        """√(SSE/n), in mg/g."""
        return float(np.sqrt(self.sse / self.points))

    @property
    def is_at_a_limit(self) -> bool:
        """Whether its exponent ran into a bound, as when Redlich and Peterson's g = 1 makes it Langmuir's equation."""
        if not self.equation.limits:
            return False
        name, *bounds = self.equation.limits
        return bool(np.isclose(self.parameters[name].value, bounds, rtol=_AT_A_LIMIT, atol=0).any())

    @property
    def t(self) -> float:
        """Student's t for a 95% interval."""
        return student_t(self.freedom)

    @property
    def misfit(self) -> float:
        """n·ln(SSE/n): AICc before its charge for the parameters. Errors that are only rounding count alike."""
        return float(2 * self.points * np.log(max(self.rmse, LEAST_SCATTER * self.largest_q)))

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
        return self.misfit + 2 * k + 2 * k * (k + 1) / (n - k - 1)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Each parameter with its Wald interval, θ ± t·SE(θ), cut off at zero."""
        parameters = {}
        constants = self.equation.constants.items()
        for (name, constant), value, error in zip(constants, self.values.tolist(), self.stderr.tolist(), strict=True):
            unbounded = self.is_unbounded if name in _CAPACITIES else self.is_flat and not constant.may_be_zero
            low, high = max(value - self.t * error, 0.0), None if unbounded else value + self.t * error
            determined = (low > 0 or constant.may_be_zero) and not unbounded
            parameters[name] = Parameter(value, error, low, high, constant.unit, determined)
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


def fit_equation(equation: Equation, x: np.ndarray, y: np.ndarray, errors: np.ndarray | None = None) -> CurveFit:
    """Fit an isotherm or a rate law by unweighted nonlinear least squares.

    The parameters θ minimise SSE = Σ(q(x; θ) − y)². They are fitted as logarithms, which keeps them positive. With n
    points, p parameters and J = ∂q/∂ln θ, the covariance of ln θ is (JᵀJ)⁻¹·SSE/(n − p). R² is 1 − SSE/Σ(y − ȳ)².

    That takes every point to be equally sure. But the plateau, which sets the capacity, scatters most: q is there a
    small difference of large concentrations. So where replicates give each point's error σ, no variance is less than
    those errors alone would cause, which is the diagonal of (JᵀJ)⁻¹·Jᵀσ²J·(JᵀJ)⁻¹.

    Parameters
    ----------
    equation : Equation
        One of `sorbkit.chemistry.catalogue.EQUATIONS`.
    x : numpy.ndarray
        Ce (mg/L) for an isotherm, or time (min) for a rate law. All must be positive.
    y : numpy.ndarray
        The measured q (mg/g) at each x.
    errors : numpy.ndarray, optional
        The standard error of each y (mg/g), from its replicates; NaN for one that has none.

    Returns
    -------
    CurveFit
        With parameters in the units of `equation.constants`. What takes other fits to tell is left to `fit_series`.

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
        first_guess = _start(equation, x, y)
    return fit_from(first_guess, equation, x, y, errors)


def fit_from(
    first_guess: np.ndarray, equation: Equation, x: np.ndarray, y: np.ndarray, errors: np.ndarray | None = None
) -> CurveFit:
    """`fit_equation` from given parameters, for a curve whose height is none of them."""
    with np.errstate(all="ignore"):
        start = np.log(first_guess)
        low, high = start - _LOG_REACH, start + _LOG_REACH
        if equation.limits:
            shape = list(equation.constants).index(equation.limits[0])
            low[shape], high[shape] = np.log(equation.limits[1:])
        # Residuals are shares of the largest q, so that the tolerances mean the same for any size of q.
        solution = least_squares(
            lambda logs: (equation.function(x, *np.exp(logs)) - y) / y.max(),
            np.clip(start, low + _INSIDE_BOUNDS, high - _INSIDE_BOUNDS),
            lambda logs: jacobian(equation, x, np.exp(logs)) / y.max(),
            (low, high),
            xtol=_STEP_TOLERANCE,
            ftol=_ERROR_TOLERANCE,
            gtol=_GRADIENT_TOLERANCE,
            max_nfev=_MOST_EVALUATIONS,
        )
    values, sse = np.exp(solution.x), float((solution.fun**2).sum() * y.max() ** 2)
    slopes = jacobian(equation, x, values)
    inverse = normal_inverse(slopes, y.max())
    # Even an exact fit has its rounding, without which a free parameter would seem to have no error.
    variance = max(sse / (len(y) - len(values)), (LEAST_SCATTER * y.max()) ** 2)
    variances = np.abs(inverse.diagonal()) * variance
    if errors is not None:
        variances = np.maximum(variances, (inverse @ slopes.T) ** 2 @ np.where(np.isnan(errors), variance, errors**2))
    r2 = float(1 - sse / (y.var() * len(y))) if y.var() else float("nan")
    curve = equation.function(x, *values)
    chi_square = float(((y - curve) ** 2 / curve).sum()) if (curve > 0).all() else float("nan")
    return CurveFit(equation, values, variances, sse, len(y), r2, chi_square, float(y.max()))


def _allows(fit: CurveFit, y: np.ndarray, sse: float) -> bool:
    """Whether the measured q, `y`, allow a limit of the equation that has this error, in (mg/g)².

    They do if it is at most SSE·(1 + t²/(n − p)). That is the 95% F test of one parameter, as in the profile likelihood
    of Bates and Watts (1988).
    """
    return bool(sse <= fit.sse * (1 + fit.t**2 / fit.freedom) + _ROUNDING * (y @ y))


def akaike_weights(aicc: dict[str, float | None]) -> dict[str, float]:
    """w = exp(−Δ/2) / Σexp(−Δ/2), where Δ is a fit's AICc less the least; Burnham and Anderson (2002)."""
    scores = {name: score for name, score in aicc.items() if score is not None}
    likelihoods = {name: np.exp((min(scores.values()) - score) / 2) for name, score in scores.items()}
    return {name: float(likelihood / sum(likelihoods.values())) for name, likelihood in likelihoods.items()}


def fit_series(kind: str, x: np.ndarray, y: np.ndarray, errors: np.ndarray | None = None) -> dict[str, CurveFit]:
    """Every equation that the series has points for, all on the same points, with its status and Akaike weight.

    `kind` is "isotherm" or "kinetics"; the others are as in `fit_equation`.
    """
    distinct_points = len(np.unique(x))
    fits = {
        name: fit_equation(equation, x, y, errors)
        for name, equation in EQUATIONS[kind].items()
        if distinct_points >= len(equation.constants) + _SPARE_POINTS
    }
    sse_of_line = float(y @ y - (x @ y) ** 2 / (x @ x))  # the best straight line through the origin
    sse_of = {"line": sse_of_line} | {name: fit.sse for name, fit in fits.items()}
    weights = akaike_weights({name: fit.aicc for name, fit in fits.items()})
    return {
        name: replace(
            fit,
            is_unbounded=_allows(fit, y, sse_of.get(fit.equation.unbounded or "", np.inf)),
            is_flat=_allows(fit, y, y.var() * len(y)),
            weight=weights.get(name),
        )
        for name, fit in fits.items()
    }
