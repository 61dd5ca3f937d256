"""What temperature does to an isotherm and to a rate: ΔH°, ΔS°, ΔG° and the activation energy."""

from dataclasses import dataclass, field

import numpy as np

from sorbkit.analysis.curves.fitted_series import FittedSeries, ranking
from sorbkit.analysis.curves.lines import Estimated, Line, fit_line
from sorbkit.chemistry.equations import GAS_CONSTANT, ZERO_CELSIUS
from sorbkit.experiments.series.families import Family, Relatives
from sorbkit.system.messages import Message
from sorbkit.tables.meaning.solutes import missing_mass, molar_masses

# A line passes through any two points, so only a third can show that it does not hold.
FEWEST_TEMPERATURES = 3
# The rate laws that have a rate constant, and its name.
RATE_CONSTANTS = {"pseudo_second_order": "k2", "pseudo_first_order": "k1"}
# A capacity that changes by less than this share hardly bears on ΔH°.
_SAME_CAPACITY = 0.1
# An equation misses the points if its RMSE is this many times the best one's, and its R² is under this.
_FAR_WORSE, _CLOSE_FIT = 2, 0.99
_MG_PER_G = _J_PER_KJ = 1e3


@dataclass(frozen=True)
class GibbsEnergy(Estimated):
    """ΔG° at a `temperature` in °C."""

    temperature: float = np.nan


@dataclass(frozen=True, eq=False)
class Thermodynamics:
    """Of a `family` of isotherms. `line` is ln K against 1/T (1/K).

    Without a `molar_mass` there is ΔH° alone, K is in L/mg, and a `note` says what is lacking.
    """

    family: Family[FittedSeries] = field(repr=False)
    line: Line = field(repr=False)
    delta_h: Estimated
    delta_s: Estimated | None = None
    delta_g: list[GibbsEnergy] | None = None
    standard_state: str | None = None
    molar_mass: float | None = None
    note: Message | None = None

    @property
    def capacity_change(self) -> float | None:
        """How much (%) qmax changes from the lowest temperature to the highest, if by much and beyond its errors.

        ΔH° rests on KL alone, so it leaves that out; the uptake may then go the other way.
        """
        first, last = (self.family.members[at].fits["langmuir"].parameters["qmax"] for at in (0, -1))
        change = last.value / first.value - 1
        are_apart = (first.high or np.inf) < last.low or (last.high or np.inf) < first.low
        return 100 * change if are_apart and abs(change) > _SAME_CAPACITY else None

    @property
    def is_langmuir(self) -> bool:
        """Whether Langmuir's equation describes the isotherms about as well as the best one."""
        members = self.family.members
        best, own = (sum(one.fits[name].sse for one in members) for name in (ranking(members)[0], "langmuir"))
        return own <= _FAR_WORSE**2 * best or all(one.fits["langmuir"].r2 > _CLOSE_FIT for one in members)


@dataclass(frozen=True, eq=False)
class Activation:
    """Of a `family` of kinetics. `line` is ln k against 1/T (1/K), where k is the rate constant of that `equation`."""

    family: Family[FittedSeries] = field(repr=False)
    line: Line = field(repr=False)
    equation: str
    energy: Estimated


def at_several_temperatures(series: list[FittedSeries], kind: str) -> list[Family[FittedSeries]]:
    """Families of isotherms or of kinetics that differ in temperature alone."""
    return Relatives([one for one in series if one.kind == kind]).along("temperature")


def _determined(family: Family[FittedSeries], equation: str, constant: str) -> Family[FittedSeries] | None:
    """The members that determine a constant, if they are enough for a line."""
    kept = [at for at, one in enumerate(family.members) if one.fits[equation].parameters[constant].determined]
    kept = [at for at in kept if not family.members[at].fits[equation].is_unbounded]
    return family.part(kept) if len(kept) >= FEWEST_TEMPERATURES else None


def _against_inverse_temperature(family: Family[FittedSeries], equation: str, constant: str, factor: float = 1) -> Line:
    """ln(constant × factor) against 1/T. The error of a logarithm is the constant's relative error."""
    fits = [one.fits[equation] for one in family.members]
    values, errors = np.array([(fit.parameters[constant].value, fit.parameters[constant].stderr) for fit in fits]).T
    kelvin = np.array([one.held["temperature"] for one in family.members]) + ZERO_CELSIUS
    return fit_line(1 / kelvin, np.log(values * factor), errors / values, sum(fit.freedom for fit in fits))


def vant_hoff(isotherms: Family[FittedSeries]) -> Thermodynamics | None:
    """ΔH°, ΔS° and ΔG° from Langmuir's constant, if it is determined at three temperatures or more.

        ln K = ΔS°/R − ΔH°/(RT),   ΔG° = −RT·ln K

    K = KL (L/mg) × 1000 mg/g × molar mass (g/mol) × 1 mol/L, the standard concentration, with an activity coefficient
    of one; Lima et al. (2019), doi:10.1016/j.molliq.2018.10.048. The line takes ΔH° and ΔS° to be constant over these
    temperatures. ΔG° comes from each K itself, not from the line.

    The molar mass multiplies every K alike. So ΔH°, the slope, does without it; but ΔG° would be off by RT·ln of it,
    which is enough to change its sign.
    """
    if not (family := _determined(isotherms, "langmuir", "kl")):
        return None
    mass = molar_masses(family.members[0].rows).median()
    line = _against_inverse_temperature(family, "langmuir", "kl", 1 if np.isnan(mass) else _MG_PER_G * mass)
    delta_h = line.slope.times(-GAS_CONSTANT, "kJ/mol")
    if np.isnan(mass):
        template = "ΔG° and ΔS° need the molar mass, so ΔH° is given alone. {cause}"
        note = Message("enthalpy_alone", template, cause=missing_mass(family.members[0].labels.get("solute")))
        return Thermodynamics(family, line, delta_h, note=note)
    delta_g = []
    for one, kelvin, ln_k in zip(family.members, 1 / line.x, line.y, strict=True):
        fit = one.fits["langmuir"]
        constant = Estimated.of(ln_k, fit.parameters["kl"].stderr / fit.parameters["kl"].value, fit.freedom)
        energy = constant.times(-GAS_CONSTANT * float(kelvin), "kJ/mol")
        delta_g.append(GibbsEnergy(**vars(energy), temperature=float(one.held["temperature"])))
    delta_s = line.intercept.times(_J_PER_KJ * GAS_CONSTANT, "J/(mol·K)")
    return Thermodynamics(family, line, delta_h, delta_s, delta_g, "1 mol/L", float(mass))


def arrhenius(kinetics: Family[FittedSeries]) -> Activation | None:
    """The apparent activation energy, from the better rate law whose constant is determined at three temperatures.

    ln k = ln A − Ea/(RT); Arrhenius (1889).
    """
    for equation in filter(RATE_CONSTANTS.__contains__, ranking(kinetics.members)):
        if family := _determined(kinetics, equation, RATE_CONSTANTS[equation]):
            line = _against_inverse_temperature(family, equation, RATE_CONSTANTS[equation])
            return Activation(family, line, equation, line.slope.times(-GAS_CONSTANT, "kJ/mol"))
    return None
