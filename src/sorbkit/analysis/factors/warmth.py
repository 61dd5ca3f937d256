"""What one C0 at several temperatures can say."""

from dataclasses import dataclass, field

import numpy as np

from sorbkit.analysis.curves.lines import Estimated, fit_line
from sorbkit.analysis.curves.thermodynamics import FEWEST_TEMPERATURES
from sorbkit.chemistry.equations import GAS_CONSTANT, ZERO_CELSIUS
from sorbkit.experiments.derived import final_concentrations
from sorbkit.experiments.series.series import Series
from sorbkit.system.messages import Message

ONE_C0 = Message(
    "one_c0",
    "One C0 at several temperatures shows whether warmth helps, but gives no true ΔG°: q/Ce changes with C0 and the "
    "dose, so it is no equilibrium constant. That takes an isotherm at each of three temperatures.",
)


@dataclass(frozen=True, eq=False)
class Warmth:
    """`apparent_enthalpy` is −R times the slope of ln Kd against 1/T, where Kd = q/Ce.

    Its sign says whether warmth helps at this C0. It is ΔH° only where the isotherm is still a line: near the plateau
    it follows the capacity, and not the affinity.
    """

    series: Series = field(repr=False)
    apparent_enthalpy: Estimated | None


def warmth(series: Series) -> Warmth:
    """At one dose, Kd is in proportion to removal/(100 − removal), which has the same slope."""
    taken, left = series.means("q").mean, series.means_of(final_concentrations(series.rows)).mean
    if not np.isfinite(taken + left).all():
        taken = series.means("removal").mean
        left = 100 - taken
    usable = (taken > 0) & (left > 0)
    if usable.sum() < FEWEST_TEMPERATURES:
        return Warmth(series, None)
    line = fit_line(1 / (series.levels[usable] + ZERO_CELSIUS), np.log(taken[usable] / left[usable]))
    return Warmth(series, line.slope.times(-GAS_CONSTANT, "kJ/mol"))
