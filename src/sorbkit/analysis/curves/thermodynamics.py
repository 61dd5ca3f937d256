"""ΔH° and, given the molar mass, ΔG° and ΔS°, from Langmuir constants at three temperatures or more."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.least_squares import Status
from sorbkit.chemistry.equations import GAS_CONSTANT, ZERO_CELSIUS
from sorbkit.system.messages import Message
from sorbkit.tables.meaning.solutes import missing_mass, molar_masses

_FEWEST_TEMPERATURES = 3


@dataclass(frozen=True)
class Estimated:
    value: float
    stderr: float
    unit: str


@dataclass(frozen=True)
class GibbsEnergy(Estimated):
    """ΔG° at a `temperature` in °C."""

    temperature: float


@dataclass(frozen=True)
class VantHoff:
    delta_h: Estimated
    delta_s: Estimated
    delta_g: list[GibbsEnergy]


@dataclass(frozen=True)
class Thermodynamics:
    """Of the material and solute that `labels` names. Without a `molar_mass` there is ΔH° alone, and a `note`."""

    labels: dict[str, str]
    delta_h: Estimated
    delta_s: Estimated | None = None
    delta_g: list[GibbsEnergy] | None = None
    standard_state: str | None = None
    molar_mass: float | None = None
    note: Message | None = None


def vant_hoff(kelvin: np.ndarray, ln_k: np.ndarray, errors: np.ndarray) -> VantHoff:
    """Weighted fit of ln K = ΔS°/R − ΔH°/(RT). Scatter beyond the constants' own errors enlarges the result's."""
    errors = np.maximum(errors, 1e-9)
    (slope, intercept), covariance = np.polyfit(1 / kelvin, ln_k, 1, w=1 / errors, cov="unscaled")
    misfit = (((ln_k - slope / kelvin - intercept) / errors) ** 2).sum() / (len(kelvin) - 2)
    slope_error, intercept_error = np.sqrt(covariance.diagonal() * max(misfit, 1))
    return VantHoff(
        delta_h=Estimated(-GAS_CONSTANT * slope, GAS_CONSTANT * slope_error, "kJ/mol"),
        delta_s=Estimated(1e3 * GAS_CONSTANT * intercept, 1e3 * GAS_CONSTANT * intercept_error, "J/(mol·K)"),
        delta_g=[
            GibbsEnergy(-GAS_CONSTANT * t * k, GAS_CONSTANT * t * error, "kJ/mol", t - ZERO_CELSIUS)
            for t, k, error in zip(kelvin, ln_k, errors, strict=True)
        ],
    )


def _of_family(family: list[FittedSeries]) -> Thermodynamics:
    """K is Langmuir's KL in L/mol times the standard concentration, 1 mol/L.

    The molar mass multiplies every K alike. So ΔH°, the slope, does without it; but ΔG° would be off by RT·ln of it,
    which is enough to change its sign.
    """
    labels, mass = family[0].labels, molar_masses(family[0].rows).median()
    constants = [one.fits["langmuir"].parameters["kl"] for one in family]
    kl, error = np.array([(constant.value, constant.stderr) for constant in constants]).T
    kelvin = np.array([one.held["temperature"] for one in family]) + ZERO_CELSIUS
    if np.isnan(mass):
        template = "ΔG° and ΔS° need the molar mass, so ΔH° is given alone. {cause}"
        note = Message("enthalpy_alone", template, cause=missing_mass(labels.get("solute")))
        return Thermodynamics(labels, vant_hoff(kelvin, np.log(kl), error / kl).delta_h, note=note)
    litres_per_mole = kl * 1e3 * mass
    fit = vant_hoff(kelvin, np.log(litres_per_mole), error / kl)
    return Thermodynamics(labels, fit.delta_h, fit.delta_s, fit.delta_g, "1 mol/L", mass)


def thermodynamics(series: list[FittedSeries]) -> list[Thermodynamics]:
    """A result for each family of isotherms that differ in temperature alone."""
    families = defaultdict(list)
    for one in series:
        if (
            "temperature" in one.held
            and "langmuir" in one.fits
            and one.fits["langmuir"].status is not Status.NOT_IDENTIFIED
        ):
            others = tuple(item for item in one.held.items() if item[0] != "temperature")
            families[one.material, one.labels.get("solute", ""), one.varied, others].append(one)
    return [
        _of_family(sorted(family, key=lambda one: one.held["temperature"]))
        for family in families.values()
        if len(family) >= _FEWEST_TEMPERATURES
    ]
