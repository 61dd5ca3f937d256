"""From the six parameters of a material in a given water to the uptake in a flask.

    q = f(t)·Q·dose^−g·(K·C)ⁿ / (1 + (K·C)ⁿ),   f(t) = 1 / (1 + (t½/t)ˢ),   C = C0 − q·dose

This is Sips' isotherm at the concentration that is left, times a log-logistic approach in time. The capacity falls
with the dose, as it does in most measured dose series, but with g < 1. So whatever the parameters are, q never falls
with C0 or time, removal never falls with the dose, and C tends to zero as the dose grows.

`theta` has a row for each parameter and a column for each flask. Each may take any real value, as a Gaussian needs.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from sorbkit.chemistry.flask import removal_logit
from sorbkit.models.interface import Estimate
from sorbkit.models.isotherm.flasks import Flasks
from sorbkit.models.scale import Scale

# The rows of `theta`. Capacity, half time and steepness are logarithms, and n and g are logits within their limits.
CAPACITY, AFFINITY, HETEROGENEITY, DOSE_EFFECT, HALF_TIME, STEEPNESS = range(6)
PARAMETERS = 6
# The affinity's row is n·ln K over this usual n. Uptake goes with n·ln K, so the fit is then nearly linear in it.
USUAL_EXPONENT = 0.6
# With g near 1, no dose that could be stirred would clean the water.
_LARGEST_DOSE_EFFECT = 0.9
# Logits and the steepness are held within this, where they have long stopped mattering, so that nothing overflows.
_LIMIT = 6.0
# In the flasks' unit; e⁴⁰ is beyond any uptake, and finite.
_LARGEST_LN_Q = 40.0
# A flask's spreads come from solving it again this many SDs each way, where a 90% interval ends.
_REACH = 1.645
# The noise is Student's t with three degrees of freedom, whose 90% interval ends this many times its scale away.
_NOISE_REACH = 2.353
# Where a table had one dose only, g is taken for zero, with this SD: about the g of most measured dose series.
UNTRIED_DOSE_EFFECT = 0.2
# The isotherm's height is read at no less a Ce/C0 than this share of the scale's margin. With much more, the sites
# would look full, and the doubt about the affinity would be lost.
_LEAST_OF_MARGIN = 1e-6
# Guards a division by zero.
_TINY = 1e-300


def exponent(theta: np.ndarray, flasks: Flasks) -> np.ndarray:
    """Sips' n. The smaller it is, the more the sites differ in their affinity."""
    return flasks.steepest * expit(np.clip(theta[HETEROGENEITY], -_LIMIT, _LIMIT))


def dose_effect(theta: np.ndarray) -> np.ndarray:
    """g, from 0 to under 1."""
    return _LARGEST_DOSE_EFFECT * expit(theta[DOSE_EFFECT])


def ln_capacity(theta: np.ndarray, flasks: Flasks) -> np.ndarray:
    """At the flasks' dose and in their unit."""
    return theta[CAPACITY] - dose_effect(theta) * flasks.ln_dose


def capacity_by_dose_effect(theta: np.ndarray, flasks: Flasks) -> np.ndarray:
    """The derivative of `ln_capacity` by the row of the dose effect."""
    return -dose_effect(theta) * expit(-theta[DOSE_EFFECT]) * flasks.ln_dose


def ln_affinity(theta: np.ndarray, flasks: Flasks) -> np.ndarray:
    """ln K, with K in the inverse of the flasks' unit."""
    return theta[AFFINITY] * USUAL_EXPONENT / exponent(theta, flasks)


@dataclass(frozen=True, eq=False)
class Response:
    """Each flask's q (mg/g), and how it answers to the parameters.

    `levers` holds the derivatives of ln q by `theta` at a fixed concentration. In a flask the concentration falls as q
    rises, which leaves the share `give` of any such change. `logit` is that of the removal, to start the next solution.
    """

    q: np.ndarray
    levers: np.ndarray
    give: np.ndarray
    logit: np.ndarray

    def slopes(self, scale: Scale, flasks: Flasks) -> np.ndarray:
        """The derivatives by `theta` of the flask's q on the scale."""
        return self.levers * (self.give * scale.slope(self.q, flasks.ceiling))


def _progress(theta: np.ndarray, flasks: Flasks) -> tuple[np.ndarray, np.ndarray]:
    """The logit of f(t), and the steepness s."""
    steepness = np.exp(np.clip(theta[STEEPNESS], -_LIMIT, _LIMIT))
    return steepness * (flasks.ln_time - theta[HALF_TIME]), steepness


def ln_reached(theta: np.ndarray, flasks: Flasks) -> np.ndarray:
    """ln f(t)."""
    return log_expit(_progress(theta, flasks)[0])


def ln_isotherm(theta: np.ndarray, flasks: Flasks, ln_c: np.ndarray) -> np.ndarray:
    """ln q at these concentrations, both in the flasks' unit."""
    loading = exponent(theta, flasks) * (ln_affinity(theta, flasks) + ln_c)
    return ln_capacity(theta, flasks) + ln_reached(theta, flasks) + log_expit(loading)


def time_to_half(theta: np.ndarray, flasks: Flasks) -> np.ndarray:
    """In min: when a flask has half of what it will have at its own time. For a long one, that is t½."""
    ln_half = ln_reached(theta, flasks) - np.log(2)
    return np.exp(theta[HALF_TIME] + (ln_half - np.log1p(-np.exp(ln_half))) / _progress(theta, flasks)[1])


def levers_at(theta: np.ndarray, flasks: Flasks, ln_c: np.ndarray) -> np.ndarray:
    """The derivatives of ln q by `theta`, at concentrations in the flasks' unit."""
    n, (progress, steepness) = exponent(theta, flasks), _progress(theta, flasks)
    empty_sites, to_come = expit(-n * (ln_affinity(theta, flasks) + ln_c)), expit(-progress)
    levers = np.ones_like(theta)
    levers[AFFINITY] = empty_sites * USUAL_EXPONENT
    levers[HETEROGENEITY] = empty_sites * ln_c * n * (1 - n / flasks.steepest)
    levers[DOSE_EFFECT] = capacity_by_dose_effect(theta, flasks)
    levers[HALF_TIME], levers[STEEPNESS] = -to_come * steepness, to_come * progress
    return levers


def respond(theta: np.ndarray, flasks: Flasks, start: np.ndarray | None = None) -> Response:
    """Solve each flask, if possible from the `logit` of an earlier response."""
    n, ln_sites = exponent(theta, flasks), ln_capacity(theta, flasks) + ln_reached(theta, flasks)
    ln_strength = ln_affinity(theta, flasks) + flasks.ln_c0

    logit, balanced = removal_logit(ln_sites - flasks.ln_load, ln_strength, n, start), ~np.isnan(flasks.ceiling)
    taken, ln_left = np.where(balanced, expit(logit), 0), np.where(balanced, log_expit(-logit), 0)
    loading, left = n * (ln_strength + ln_left), np.exp(ln_left)
    without_balance = flasks.unit * np.exp(np.minimum(ln_sites + log_expit(loading), _LARGEST_LN_Q))
    give = left / (left + n * taken * expit(-loading) + _TINY)
    q = np.where(balanced, taken * flasks.ceiling, without_balance)
    return Response(q, levers_at(theta, flasks, flasks.ln_c0 + ln_left), give, logit)


def height_levers(theta: np.ndarray, flasks: Flasks, q: np.ndarray, scale: Scale) -> np.ndarray:
    """The levers at the Ce that q (mg/g) leaves, but not far below the least that the scale tells from zero.

    Down there the isotherm is hardly known, but a flask would be clean whatever it is.
    """
    left = 1 - np.nan_to_num(q / np.maximum(flasks.ceiling, _TINY))
    return levers_at(theta, flasks, flasks.ln_c0 + np.log(np.hypot(left, _LEAST_OF_MARGIN * (scale.margin - 1))))


def spreads(
    theta: np.ndarray, flasks: Flasks, response: Response, of_height: np.ndarray, noise: np.ndarray, scale: Scale
) -> Estimate:
    """The response with its spreads, from the variance `of_height` along `height_levers` and that of the `noise`.

    All doubt about the parameters is gathered into the height of the isotherm at the flask's own Ce, and the flask is
    solved again with a higher one and a lower one. A slope would not do: at complete removal it is zero, however
    little is known.
    """
    u, reach = scale.forward(response.q, flasks.ceiling), np.zeros_like(theta)
    reach[CAPACITY] = _REACH * np.sqrt(of_height + (UNTRIED_DOSE_EFFECT * flasks.ln_untried) ** 2)

    def spread(end: np.ndarray) -> np.ndarray:
        moved = scale.forward(respond(end, flasks, response.logit).q, flasks.ceiling) - u
        return np.sqrt(moved**2 + _NOISE_REACH**2 * noise) / _REACH

    return Estimate(response.q, spread(theta - reach), spread(theta + reach))
