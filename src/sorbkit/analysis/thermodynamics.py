"""ΔH° and, given the molar mass, ΔG° and ΔS°, from Langmuir constants at three temperatures or more."""

from collections import defaultdict
from typing import Any

import numpy as np

from sorbkit.analysis.curves import Series
from sorbkit.chemistry.equations import GAS_CONSTANT, ZERO_CELSIUS
from sorbkit.tables.solutes import missing_mass, molar_masses

_FEWEST_TEMPERATURES = 3


def vant_hoff(kelvin: np.ndarray, ln_k: np.ndarray, errors: np.ndarray) -> dict[str, Any]:
    """Weighted fit of ln K = ΔS°/R − ΔH°/(RT). Scatter beyond the constants' own errors enlarges the result's."""
    errors = np.maximum(errors, 1e-9)
    (slope, intercept), covariance = np.polyfit(1 / kelvin, ln_k, 1, w=1 / errors, cov="unscaled")
    misfit = (((ln_k - slope / kelvin - intercept) / errors) ** 2).sum() / (len(kelvin) - 2)
    slope_error, intercept_error = np.sqrt(covariance.diagonal() * max(misfit, 1))
    return {
        "delta_h": {"value": -GAS_CONSTANT * slope, "stderr": GAS_CONSTANT * slope_error, "unit": "kJ/mol"},
        "delta_s": {
            "value": 1e3 * GAS_CONSTANT * intercept,
            "stderr": 1e3 * GAS_CONSTANT * intercept_error,
            "unit": "J/(mol·K)",
        },
        "delta_g": [
            {
                "temperature": t - ZERO_CELSIUS,
                "value": -GAS_CONSTANT * t * k,
                "stderr": GAS_CONSTANT * t * error,
                "unit": "kJ/mol",
            }
            for t, k, error in zip(kelvin, ln_k, errors, strict=True)
        ],
    }


def _of_family(family: list[Series]) -> dict[str, Any]:
    """K is Langmuir's KL in L/mol times the standard concentration, 1 mol/L.

    The molar mass multiplies every K alike. So ΔH°, the slope, does without it; but ΔG° would be off by RT·ln of it,
    which is enough to change its sign.
    """
    labels, mass = family[0].labels, molar_masses(family[0].rows).median()
    kl, error = np.array([(one.fits["langmuir"].values[1], one.fits["langmuir"].stderr[1]) for one in family]).T
    kelvin = np.array([one.held["temperature"] for one in family]) + ZERO_CELSIUS
    if np.isnan(mass):
        note = f"ΔG° and ΔS° need the molar mass, so ΔH° is given alone. {missing_mass(labels.get('solute'))}"
        unknown = dict.fromkeys(("standard_state", "molar_mass", "delta_s", "delta_g"))
        return labels | vant_hoff(kelvin, np.log(kl), error / kl) | unknown | {"note": note}
    litres_per_mole = kl * 1e3 * mass
    known = {"standard_state": "1 mol/L", "molar_mass": mass, "note": None}
    return labels | vant_hoff(kelvin, np.log(litres_per_mole), error / kl) | known


def thermodynamics(series: list[Series]) -> list[dict[str, Any]]:
    """A result for each family of isotherms that differ in temperature alone."""
    families = defaultdict(list)
    for one in series:
        if "temperature" in one.held and "langmuir" in one.fits and one.fits["langmuir"].status != "not identified":
            others = tuple(item for item in one.held.items() if item[0] != "temperature")
            families[one.material, one.labels.get("solute", ""), one.varied, others].append(one)
    return [
        _of_family(sorted(family, key=lambda one: one.held["temperature"]))
        for family in families.values()
        if len(family) >= _FEWEST_TEMPERATURES
    ]
