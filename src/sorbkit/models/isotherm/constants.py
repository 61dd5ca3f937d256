"""The model's parameters as the constants that a chemist quotes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sorbkit.models.isotherm.model import IsothermModel, Located
from sorbkit.models.isotherm.response import (
    AFFINITY,
    CAPACITY,
    DOSE_EFFECT,
    HALF_TIME,
    HETEROGENEITY,
    STEEPNESS,
    USUAL_EXPONENT,
    capacity_by_dose_effect,
    exponent,
    ln_affinity,
    ln_capacity,
    ln_reached,
    respond,
)

# e⁵⁰ is finite, and as good as no bound.
_LARGEST_LOG = 50


@dataclass(frozen=True, eq=False)
class Constant:
    """A value and its bounds for each row."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def constants(model: IsothermModel, located: Located, multiple: np.ndarray, *, at_time: bool) -> dict[str, Constant]:
    """Capacity (mg/g) at each row's dose, affinity (L/mg), heterogeneity (Sips' n) and half time (min); never tilted.

    The bounds lie a `multiple` of the posterior SD away, on the logarithm or for n on its logit. The capacity is that
    of equilibrium, unless it is asked for `at_time`: at the row's contact time.
    """
    theta, flasks = model.parameters(located), located.flasks
    ln_unit, n, ln_k = np.log(flasks.unit), exponent(theta, flasks), ln_affinity(theta, flasks)

    def ends(centre: np.ndarray, slopes: dict[int, np.ndarray | float]) -> np.ndarray:
        directions = np.zeros_like(theta)
        for parameter, slope in slopes.items():
            directions[parameter] = slope
        reach = multiple * np.sqrt(model.posterior.variance(located.probes(directions)))
        return np.clip([centre, centre - reach, centre + reach], -_LARGEST_LOG, _LARGEST_LOG)

    ln_q = ln_capacity(theta, flasks) + ln_unit
    of_capacity: dict[int, np.ndarray | float] = {CAPACITY: 1.0, DOSE_EFFECT: capacity_by_dose_effect(theta, flasks)}
    if at_time:
        levers = respond(theta, flasks).levers
        ln_q += ln_reached(theta, flasks)
        of_capacity |= {HALF_TIME: levers[HALF_TIME], STEEPNESS: levers[STEEPNESS]}
    of_affinity: dict[int, np.ndarray | float] = {
        AFFINITY: USUAL_EXPONENT / n,
        HETEROGENEITY: -ln_k * (1 - n / flasks.steepest),
    }
    return {
        "capacity": Constant(*np.exp(ends(ln_q, of_capacity))),
        "affinity": Constant(*np.exp(ends(ln_k - ln_unit, of_affinity))),
        "heterogeneity": Constant(*flasks.steepest * expit(ends(theta[HETEROGENEITY], {HETEROGENEITY: 1.0}))),
        "half_time": Constant(*np.exp(ends(theta[HALF_TIME], {HALF_TIME: 1.0}))),
    }
