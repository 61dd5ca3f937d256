"""ΔH° and, given the molar mass, ΔG° and ΔS°, from Langmuir constants at three temperatures or more."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.least_squares import Status
from sorbkit.chemistry.equations import GAS_CONSTANT, ZERO_CELSIUS
from sorbkit.experiments.nominal import WIDE, with_nominal
from sorbkit.experiments.series import Series
from sorbkit.system.messages import Message
from sorbkit.tables.meaning.solutes import missing_mass, molar_masses

# A line passes through any two points, so only a third can show that it does not hold.
_FEWEST_TEMPERATURES = 3
# A constant from an exact fit has no error, and would get an infinite weight.
_LEAST_ERROR = 1e-9
ONE_C0 = Message(
    "one_c0",
    "One C0 at several temperatures shows whether warmth helps, but gives no true ΔG°: q/Ce changes with C0 and the "
    "dose, so it is no equilibrium constant. That takes an isotherm at each of three temperatures.",
)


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
    """ΔH°, ΔS° and ΔG° from equilibrium constants, by van 't Hoff's equation.

    ln K = ΔS°/R − ΔH°/(RT) is fitted as a line in 1/T, with weights 1/error², which takes ΔH° and ΔS° to be constant
    over these temperatures. Where the points scatter more than their errors allow, the errors of ΔH° and ΔS° grow by
    √(χ²/(n − 2)), the Birge ratio; they never shrink. ΔG° = −RT·ln K comes from each K itself, not from the line.

    Parameters
    ----------
    kelvin : numpy.ndarray
        Three temperatures or more (K).
    ln_k : numpy.ndarray
        The natural logarithm of the equilibrium constant, which has no unit, at each.
    errors : numpy.ndarray
        The standard error of each ln K, which is the relative error of K.

    Returns
    -------
    VantHoff
        ΔH° (kJ/mol), ΔS° (J/(mol·K)) and, at each temperature (°C), ΔG° (kJ/mol), with their standard errors.

    References
    ----------
    van 't Hoff (1884), Études de dynamique chimique.
    Birge (1932), Physical Review 40, 207.

    Examples
    --------
    For ln K = 10 − 1000/T, ΔH° is 1000 K × R and ΔS° is 10 R:

    >>> kelvin = np.array([288.15, 298.15, 308.15])
    >>> fit = vant_hoff(kelvin, 10 - 1000 / kelvin, np.full(3, 0.05))
    >>> print(f"{fit.delta_h.value:.2f} {fit.delta_s.value:.1f} {fit.delta_g[1].value:.2f}")
    8.31 83.1 -16.48
    """
    errors = np.maximum(errors, _LEAST_ERROR)
    (slope, intercept), covariance = np.polyfit(1 / kelvin, ln_k, 1, w=1 / errors, cov="unscaled")
    residuals = ln_k - slope / kelvin - intercept
    reduced_chi_square = ((residuals / errors) ** 2).sum() / (len(kelvin) - 2)
    slope_error, intercept_error = np.sqrt(covariance.diagonal() * max(reduced_chi_square, 1))
    return VantHoff(
        delta_h=Estimated(-GAS_CONSTANT * slope, GAS_CONSTANT * slope_error, "kJ/mol"),
        delta_s=Estimated(1e3 * GAS_CONSTANT * intercept, 1e3 * GAS_CONSTANT * intercept_error, "J/(mol·K)"),
        delta_g=[
            GibbsEnergy(-GAS_CONSTANT * t * ln_k_at_t, GAS_CONSTANT * t * error, "kJ/mol", t - ZERO_CELSIUS)
            for t, ln_k_at_t, error in zip(kelvin, ln_k, errors, strict=True)
        ],
    )


def _of_family(family: list[FittedSeries]) -> Thermodynamics:
    """The van 't Hoff fit of isotherms that differ in temperature alone.

    K = KL (L/mg) × 1000 mg/g × molar mass (g/mol) × 1 mol/L, the standard concentration, with an activity coefficient
    of one; Lima et al. (2019), doi:10.1016/j.molliq.2018.10.048.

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


def _same_conditions(one: FittedSeries, other: FittedSeries) -> bool:
    """Whether two isotherms differ in temperature alone, but for the scatter of weighing."""
    names = (set(one.held) | set(other.held)) - {"temperature"}
    both = with_nominal(pd.DataFrame([one.held, other.held]), WIDE)[list(names)]
    return bool((both.nunique(dropna=False) == 1).all())


def _families(isotherms: list[FittedSeries]) -> list[list[FittedSeries]]:
    """Isotherms that differ in temperature alone, each temperature once."""
    families: list[list[FittedSeries]] = []
    for one in isotherms:
        fitting = (
            family
            for family in families
            if _same_conditions(one, family[0])
            and all(one.held["temperature"] != own.held["temperature"] for own in family)
        )
        if family := next(fitting, None):
            family.append(one)
        else:
            families.append([one])
    return families


def thermodynamics(series: list[FittedSeries]) -> list[Thermodynamics]:
    """A result for each family of isotherms that differ in temperature alone.

    Those of one label go together first, so that another isotherm at one of their temperatures stays out.
    """
    subjects = defaultdict(list)
    for one in series:
        if (
            "temperature" in one.held
            and "langmuir" in one.fits
            and one.fits["langmuir"].status is not Status.NOT_IDENTIFIED
        ):
            subjects[one.material, one.labels.get("solute", ""), one.varied].append(one)
    families = []
    for isotherms in subjects.values():
        if len({one.held["temperature"] for one in isotherms}) >= _FEWEST_TEMPERATURES:
            sizes = Counter(one.label for one in isotherms)
            families += _families(sorted(isotherms, key=lambda one: (-sizes[one.label], one.label or "")))
    return [
        _of_family(sorted(family, key=lambda one: one.held["temperature"]))
        for family in families
        if len(family) >= _FEWEST_TEMPERATURES
    ]


def series_note(series: Series) -> Message | None:
    """What a series of one factor cannot give."""
    return ONE_C0 if series.varied == "temperature" else None
