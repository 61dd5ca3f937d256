"""The breakthrough equations, fitted to C/C0 by nonlinear least squares.

There are three curves, and five names: Yoon–Nelson, Thomas and Bohart–Adams are one fit, in three sets of constants.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from sorbkit.analysis.columns.sampling import independent_points, thinned
from sorbkit.analysis.curves.least_squares import CurveFit, akaike_weights, fit_from, jacobian, normal_inverse
from sorbkit.analysis.curves.lines import LEAST_SCATTER
from sorbkit.chemistry import column_equations, references
from sorbkit.chemistry.catalogue import Constant, Equation

# Below this C/C0 nothing has come through, and no curve can be told.
_LEAST_RISE = 0.02
# The grid of starts: half times as shares of the run's length, and steepnesses k·τ from a crawl to a step.
_HALF_TIMES, _STEEPNESSES = np.geomspace(0.01, 10, 40), np.geomspace(0.5, 200, 10)
_SPARE_POINTS = 2
_TAU = Constant("τ")

# A `start` here takes the steepness for its height.
CURVES = {
    "logistic": Equation(
        "Thomas, Yoon–Nelson and Bohart–Adams",
        column_equations.logistic,
        "C/C_{0} = 1 / (1 + exp(k(τ − t)))",
        {"k": Constant("k"), "tau": _TAU},
        lambda steepness, tau, shape: (steepness / tau, tau),
        references.CHU,
    ),
    "yan": Equation(
        "Yan",
        column_equations.yan,
        "C/C_{0} = 1 − 1 / (1 + (t/τ)^{a})",
        {"a": Constant("a"), "tau": _TAU},
        lambda steepness, tau, shape: (steepness, tau),
        references.YAN,
    ),
    "clark": Equation(
        "Clark",
        column_equations.clark,
        "C/C_{0} = (1 + A exp(−r·t))^{−1/(n − 1)}",
        {"r": Constant("r"), "tau": _TAU, "excess": Constant("n − 1")},
        lambda steepness, tau, shape: (steepness / tau, tau, shape),
        references.CLARK,
        limits=("excess", 0.01, 20),
    ),
}


@dataclass(frozen=True, eq=False)
class FittedCurve:
    """One of `CURVES`, in the unit of the run's x.

    Its points are worth so many `independent` ones, which the `covariance` of its parameters' logarithms allows for,
    and so do its `aicc` and its Akaike `weight`.
    """

    fit: CurveFit
    covariance: np.ndarray
    independent: float
    aicc: float | None
    weight: float | None = None

    @property
    def freedom(self) -> float:
        return self.independent - len(self.fit.values)

    def at(self, x: np.ndarray) -> np.ndarray:
        return self.fit.equation.function(x, *self.fit.values)


def _with_given_n(n: float) -> Equation:
    return replace(
        CURVES["clark"],
        function=partial(column_equations.clark, excess=n - 1),
        constants={"r": Constant("r"), "tau": _TAU},
        start=CURVES["logistic"].start,
        limits=None,
    )


def _fit(equation: Equation, x: np.ndarray, share: np.ndarray) -> CurveFit:
    starts = [equation.start(steepness, tau, 1.0) for steepness, tau in product(_STEEPNESSES, _HALF_TIMES * x[-1])]
    best = min(starts, key=lambda start: ((equation.function(x, *start) - share) ** 2).sum())
    return fit_from(np.array(best), equation, x, share)


def _aicc(fit: CurveFit, points: float) -> float | None:
    """`CurveFit.aicc` for so many points."""
    count = len(fit.values) + 1
    if points <= count + 1:
        return None
    return fit.misfit * points / fit.points + 2 * count + 2 * count * (count + 1) / (points - count - 1)


def fit_curves(x: np.ndarray, share: np.ndarray, freundlich_n: float | None = None) -> dict[str, FittedCurve]:
    """Every curve that a run has points for; none, if nothing has come through.

    Parameters
    ----------
    x : numpy.ndarray
        Time, volume or bed volumes, rising. A logger's points are averaged down to 200.
    share : numpy.ndarray
        C/C0 at each.
    freundlich_n : float, optional
        Clark's n, above 1, from a batch isotherm. Without it, n is fitted.

    Returns
    -------
    dict
        By the keys of `CURVES`.

    Examples
    --------
    >>> minutes = np.linspace(0, 600, 21)
    >>> fit_curves(minutes, 1 / (1 + np.exp(6 - 0.02 * minutes)))["logistic"].fit.values.round(4).tolist()
    [0.02, 300.0]
    """
    x, share = thinned(x, share)
    if np.sort(share)[-2] < _LEAST_RISE:
        return {}
    equations = CURVES | ({"clark": _with_given_n(freundlich_n)} if freundlich_n else {})
    fits = {
        name: _fit(own, x, share) for name, own in equations.items() if len(x) >= len(own.constants) + _SPARE_POINTS
    }
    worth = {
        name: independent_points(fit.equation.function(x, *fit.values) - share, len(fit.values))
        for name, fit in fits.items()
    }
    # AICc compares fits on one number of points: that which the closest fit leaves, and enough to score each.
    enough = max(len(fit.values) for fit in fits.values()) + 4
    points = min(max(worth[min(fits, key=lambda name: fits[name].sse)], enough), len(x))
    scores = {name: _aicc(fit, points) for name, fit in fits.items()}
    weights, curves = akaike_weights(scores), {}
    for name, fit in fits.items():
        variance = max(fit.sse / (worth[name] - len(fit.values)), LEAST_SCATTER**2)
        covariance = variance * normal_inverse(jacobian(fit.equation, x, fit.values), 1.0)
        curves[name] = FittedCurve(fit, covariance, worth[name], scores[name], weights.get(name))
    return curves
