"""ΔG°, ΔH° and ΔS° from Langmuir constants at three temperatures or more."""

from collections import defaultdict
from typing import Any

import numpy as np

from sorbkit.analysis.curves import Series
from sorbkit.chemistry.equations import GAS_CONSTANT, ZERO_CELSIUS
from sorbkit.chemistry.ions import IONS, molar_mass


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


def thermodynamics(series: list[Series], basis: str | None) -> list[dict[str, Any]]:
    """K is Langmuir's KL times the standard concentration: 1 mol/L, or 1 mg/L where the molar mass is unknown."""
    families = defaultdict(list)
    for one in series:
        if "temperature" in one.held and "langmuir" in one.fits and one.fits["langmuir"].status != "not identified":
            others = tuple(item for item in one.held.items() if item[0] != "temperature")
            families[one.material, one.labels.get("solute", ""), one.varied, others].append(one)
    results = []
    for (_, solute, _, _), family in families.items():
        if len(family) >= 3:
            family.sort(key=lambda one: one.held["temperature"])
            mass = None if solute in IONS and IONS[solute].bases and not basis else molar_mass(solute, basis)
            kl, error = np.array([(one.fits["langmuir"].values[1], one.fits["langmuir"].stderr[1]) for one in family]).T
            kelvin = np.array([one.held["temperature"] for one in family]) + ZERO_CELSIUS
            state = (
                "1 mol/L"
                if mass
                else "1 mg/L (name the solute and its basis for 1 mol/L; only ΔH° is independent of it)"
            )
            results.append(
                family[0].labels
                | {"standard_state": state}
                | vant_hoff(kelvin, np.log(kl * (1e3 * mass if mass else 1)), error / kl)
            )
    return results
