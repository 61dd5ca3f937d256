"""What a biochar loses with each cycle of use and regeneration."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.lines import Estimated, fit_line
from sorbkit.analysis.factors.differences import Replicates
from sorbkit.chemistry.equations import langmuir
from sorbkit.experiments.derived import column_or_gaps, final_concentrations
from sorbkit.experiments.nominal import WIDE, with_nominal
from sorbkit.experiments.series.series import Means, Series

_FEWEST_CYCLES = 3
# An isotherm speaks for a cycle's flask if it misses the first cycle's uptake by no more than this share.
_SAME_BIOCHAR = 0.2


@dataclass(frozen=True, eq=False)
class Reuse:
    """`retained` is each cycle's mean response, in % of the first's, and `last` the last of those with its interval.
    `desorption` is in % of that cycle's uptake.

    `loss` is the share (%) of the response that each cycle loses. `capacity_loss` is the same for qmax, where an
    isotherm tells that from the uptake.
    """

    series: Series = field(repr=False)
    retained: np.ndarray
    last: Estimated | None
    desorption: Means
    loss: Estimated | None
    capacity_loss: Estimated | None


def _as_loss(slope: Estimated) -> Estimated:
    """From the slope of a logarithm: loss = 1 − e^slope."""
    value, low, high = (-100 * float(np.expm1(own)) for own in (slope.value, slope.high, slope.low))
    return Estimated(value, (100 - value) * slope.stderr, low, high, "%")


def _desorption(series: Series) -> Means:
    from_amounts = 100 * column_or_gaps(series.rows, "q_desorbed") / series.values("q").where(lambda q: q > 0)
    means = series.means_of(column_or_gaps(series.rows, "desorption_efficiency").fillna(from_amounts))
    # One number beside three replicates of Ce was measured once.
    return replace(means, sd=np.where(np.isclose(means.sd, 0), np.nan, means.sd))


def _in_same_water(series: Series, isotherm: FittedSeries) -> bool:
    both = pd.DataFrame([series.stated, isotherm.stated]).drop(columns=["c0", "dose", "ceiling"], errors="ignore")
    return series.subject == isotherm.subject and bool((with_nominal(both, WIDE).nunique() == 1).all())


def _capacity_slope(series: Series, isotherm: FittedSeries) -> Estimated | None:
    """The slope of ln qmax, where qmax = q·(1 + KL·Ce)/(KL·Ce) and KL is taken not to change.

    As the capacity falls more solute stays dissolved, which drives the uptake and hides part of the loss. The interval
    also covers that of KL.
    """
    fit, q = isotherm.fits["langmuir"], series.means("q").mean
    kl, ce = fit.parameters["kl"], series.means_of(final_concentrations(series.rows)).mean
    if not (kl.determined and (ce > 0).all() and (q > 0).all()):
        return None
    if abs(langmuir(ce[0], *fit.values) / q[0] - 1) > _SAME_BIOCHAR:
        return None
    slope, with_lowest = (fit_line(series.levels, np.log(q / langmuir(ce, 1, k))).slope for k in (kl.value, kl.low))
    reach = float(np.hypot(slope.high - slope.value, with_lowest.value - slope.value))
    error = float(np.hypot(slope.stderr, (with_lowest.value - slope.value) / fit.t))
    return Estimated(slope.value, error, slope.value - reach, slope.value + reach)


def reuse(series: Series, isotherms: list[FittedSeries]) -> Reuse:
    """The loss is a constant share: q = q₁·(1 − loss)^(cycle − 1), fitted as a line through ln q.

    The same flasks go through every cycle, so the points are the cycles' means.
    """
    means = series.means(series.response).mean
    has_loss = len(means) >= _FEWEST_CYCLES and (means > 0).all() and not np.allclose(means, means[0])
    line = fit_line(series.levels, np.log(means)) if has_loss else None
    slopes = (_capacity_slope(series, one) for one in isotherms if line and _in_same_water(series, one))
    capacity_slope = next(filter(None, slopes), None)
    return Reuse(
        series,
        retained=100 * means / (means[0] if means[0] > 0 else np.nan),
        last=Replicates.of(series).ratio(-1, 0) if means[0] > 0 else None,
        desorption=_desorption(series),
        loss=_as_loss(line.slope) if line else None,
        capacity_loss=_as_loss(capacity_slope) if capacity_slope else None,
    )
