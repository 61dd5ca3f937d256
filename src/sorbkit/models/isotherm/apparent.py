"""The isotherms that flasks follow, with their contact time and their dose folded in, in a chemist's units."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.ions import IONS
from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.chemistry.process.shared_isotherms import SharedIsotherms
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.models.isotherm.flasks import Flasks
from sorbkit.models.isotherm.response import exponent, ln_affinity, ln_capacity, ln_reached

# In g/mol: a solute of unknown mass competes as a middling organic molecule would.
ASSUMED_MASS = 300.0
# e¹⁰⁰ is beyond any capacity or affinity, and leaves room to multiply.
_LARGEST_LOG = 100


def stated_mass(solute: str, table: pd.DataFrame) -> float | None:
    """A solute's molar mass (g/mol) as a table weighs it. With no basis stated, that is as the element."""
    own = table.filter(["basis", "molar_mass"])[column_or_gaps(table, "solute") == solute]
    basis, stated = (next(iter(column_or_gaps(own, name).dropna()), None) for name in ("basis", "molar_mass"))
    return molar_mass(solute, basis or (IONS[solute].element if solute in IONS else None), stated)


def apparent_isotherms(
    theta: np.ndarray, flasks: Flasks, concentration: np.ndarray, solutes: tuple[str, ...], masses: np.ndarray
) -> SharedIsotherms:
    """`concentration` (mg/L) has a row for each vessel and a column for each solute; the rest is that, flattened.

    Where a table gave only C0/dose, the model reads a flask as one of another C0. The affinity takes up the difference.
    """
    ln_qmax = ln_capacity(theta, flasks) + ln_reached(theta, flasks) + np.log(flasks.unit)
    ln_k = ln_affinity(theta, flasks) + flasks.ln_c0 - np.log(concentration.ravel())
    qmax, k = np.exp(np.clip([ln_qmax, ln_k], -_LARGEST_LOG, _LARGEST_LOG)).reshape(2, *concentration.shape)
    return SharedIsotherms(qmax, k, exponent(theta, flasks).reshape(concentration.shape), solutes, masses)
