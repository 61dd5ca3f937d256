"""The isotherms that flasks follow, with their contact time and their dose folded in, in a chemist's units."""

import numpy as np

from sorbkit.chemistry.process.shared_isotherms import SharedIsotherms
from sorbkit.models.isotherm.flasks import Flasks
from sorbkit.models.isotherm.response import exponent, ln_affinity, ln_capacity, ln_reached

# e¹⁰⁰ is beyond any capacity or affinity, and leaves room to multiply.
_LARGEST_LOG = 100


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
