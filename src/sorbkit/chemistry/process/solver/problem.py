"""A bed and its feed, reduced to the few numbers that its equations need.

With x the share of the height, c = C/C0, and q over the solute's `loading`:

    residence_time·∂c/∂t + filling_time·∂q/∂t = −∂c/∂x + (1/Péclet)·∂²c/∂x²,   ∂q/∂t = rate·(q*(c) − q)
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sorbkit.chemistry.process.bed import ML_PER_L, Bed
from sorbkit.chemistry.process.checks import not_negative, positive
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.mixtures import in_moles, require_isotherms
from sorbkit.chemistry.process.sharing import sharing_groups
from sorbkit.chemistry.process.solver.equilibria import LoneSolute, Rivals
from sorbkit.system.errors import InputError


@dataclass(frozen=True)
class Problem:
    """One sharing group in a bed. Arrays have a value for each solute, and times are in minutes."""

    solutes: list[str]
    equilibrium: LoneSolute | Rivals
    rate: np.ndarray
    # The time in which the feed brings the whole bed its `loading`.
    filling_time: np.ndarray
    # 1 − d ln q/d ln C at the feed, and no less than 0: from a straight isotherm to a rectangular one.
    curvature: np.ndarray
    residence_time: float
    peclet: float

    @property
    def delay(self) -> float:
        """Plug flow is solved on a clock that travels with the water, and is this late at the outlet.

        On that clock the equation has no ∂c/∂t, so the jump at the first pore volume is exact.
        """
        return self.residence_time if math.isinf(self.peclet) else 0.0

    @property
    def front_width(self) -> float:
        """The share of the bed over which the sharpest possible front leaves it; below 1."""
        transfer_units = (self.rate * self.filling_time).max()
        width = 1 / transfer_units + 1 / math.sqrt(transfer_units * self.peclet)
        return width / (1 + width)


def problems(
    isotherms: Mapping[str, Isotherm], feed: Mapping[str, float], bed: Bed, rate: float | Mapping[str, float]
) -> list[Problem]:
    """Check a user's arguments, and give one problem for each sharing group of the solutes that are fed."""
    if not isinstance(bed, Bed):
        raise InputError("not_a_bed", "bed must be a Bed, as in Bed(height=10, diameter=1.5, mass=6, flow=8).")
    feed = by_solute(feed, "feed")
    require_isotherms(isotherms, feed)
    fed = [name for name, c0 in feed.items() if not_negative(c0, f"the feed of {name} (mg/L)") > 0]
    rates = _rates(rate, fed)
    found = []
    for group in sharing_groups(fed):
        molar, masses = in_moles({name: isotherms[name] for name in group})
        c0 = np.array([feed[name] for name in group]) / masses
        equilibrium = Rivals(molar, c0) if len(group) > 1 else LoneSolute(molar, c0)
        n = np.asarray(molar.n)
        found.append(
            Problem(
                solutes=group,
                equilibrium=equilibrium,
                rate=np.array([rates[name] for name in group]),
                filling_time=bed.mass * equilibrium.loading / (c0 * bed.flow / ML_PER_L),
                curvature=np.maximum(1 - n * expit(-n * np.log(molar.affinity * c0)), 0),
                residence_time=bed.residence_time,
                peclet=bed.peclet,
            )
        )
    return found


def by_solute(values: Mapping[str, float], what: str) -> dict[str, float]:
    """Concentrations by name, from a dictionary or a table's row."""
    if not hasattr(values, "items") or not len(values):
        raise InputError("not_by_solute", "{what} must give mg/L for each solute, as in {{'Pb': 20}}.", what=what)
    return dict(values.items())


def _rates(rate: float | Mapping[str, float], solutes: list[str]) -> dict[str, float]:
    if not hasattr(rate, "items"):
        return dict.fromkeys(solutes, positive(rate, "the rate (1/min)"))
    rates = dict(rate.items())
    if missing := [name for name in solutes if name not in rates]:
        raise InputError("no_rate", "no rate (1/min) is given for: {solutes}.", solutes=missing)
    return {name: positive(rates[name], f"the rate of {name} (1/min)") for name in solutes}
