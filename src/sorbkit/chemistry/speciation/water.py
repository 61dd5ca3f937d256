"""A water: its solutes, its background ions, its pH and its temperature."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from sorbkit.chemistry.glossary import GLOSSARY, label
from sorbkit.chemistry.ions import may_be_organic, parse_solute
from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.chemistry.speciation.components import CARBONATE
from sorbkit.chemistry.speciation.engine import Solution
from sorbkit.chemistry.speciation.substances import parse_substance
from sorbkit.chemistry.units import CACO3_PER_MEQ, Unit, parse_unit
from sorbkit.system.errors import InputError

# °C, where none is given: that of the database's constants.
ROOM_TEMPERATURE = 25.0
# Of carbonic acid, at 25 °C.
_PK1, _PK2 = 6.35, 10.33
# Natural waters lie within these. Beyond them the pH was adjusted, which changes the alkalinity but not the carbon.
_LOWEST_NATURAL_PH, _HIGHEST_NATURAL_PH = 6.0, 9.0


class Amount(NamedTuple):
    """So many mg/L of something. `parts` are as in a `Substance`, and empty for what takes no part, such as a dye."""

    name: str
    concentration: float
    molar_mass: float | None = None
    parts: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True, slots=True)
class Water:
    """What a vessel holds before any adsorbent is added. `Water.of` makes one from names and numbers.

    Attributes
    ----------
    solutes : tuple of Amount
        What is to be removed. Each gets an answer from `saturation`, and all count together.
    ph : float
        It is taken to be held, also while a solid forms.
    temperature : float
        In °C.
    background : tuple of Amount
        The other ions and salts.
    alkalinity : float or None
        In mg/L as CaCO3. With none, and no carbonate in the background, the water is in equilibrium with air.
    """

    solutes: tuple[Amount, ...]
    ph: float
    temperature: float = ROOM_TEMPERATURE
    background: tuple[Amount, ...] = ()
    alkalinity: float | None = None

    @classmethod
    def of(
        cls,
        solutes: Mapping[str, float],
        ph: float,
        *,
        temperature: float = ROOM_TEMPERATURE,
        background: Mapping[str, float] | None = None,
        alkalinity: float | None = None,
        unit: str = "mg/L",
        basis: str | None = None,
    ) -> Self:
        """A water from names as people write them. Impossible values and unknown background ions are refused.

        Parameters
        ----------
        solutes, background : mapping
            Concentrations by name. Any solute may be named; the background must be ions or salts.
        ph, temperature, alkalinity : float
            As in the class.
        unit : str, default "mg/L"
            That of all the concentrations, such as "mmol/L" or "µg/L".
        basis : str, optional
            What the mg of a solute with two bases are of, such as "P". By default they are of what its name says.

        Examples
        --------
        >>> Water.of({"Pb": 0.1}, ph=7, background={"NaCl": 10}, unit="mmol/L").solution().totals
        (('Na(I)', 10.0), ('Pb(II)', 0.1), ('chloride', 10.0))
        """
        if (parsed := parse_unit(unit, "concentration")) is None:
            raise InputError("unknown_unit", "'{unit}' is no unit of concentration. Use mg/L or mmol/L.", unit=unit)
        for name, value in {"ph": ph, "temperature": temperature, "water_alkalinity": alkalinity or 0}.items():
            _check(value, name, label(name))
        own = tuple(_solute(name, value, parsed, basis or parsed.basis) for name, value in solutes.items())
        others = tuple(_background(name, value, parsed) for name, value in sorted((background or {}).items()))
        return cls(own, ph, temperature, others, alkalinity)

    def solution(self) -> Solution:
        """The same in PHREEQC's terms, with no trace of the user's names."""
        totals: dict[str, float] = {}
        for amount in (*self.solutes, *self.background):
            for component, count in amount.parts:
                if amount.molar_mass and amount.concentration > 0:
                    totals[component] = totals.get(component, 0) + count * amount.concentration / amount.molar_mass
        if self.alkalinity:
            # A measured alkalinity includes any carbonate that was added.
            totals[CARBONATE] = max(totals.get(CARBONATE, 0), carbonate_from(self.alkalinity, self.ph))
        meets_air = self.alkalinity is None and CARBONATE not in totals
        return Solution(tuple(sorted(totals.items())), self.ph, max(self.temperature, 0), meets_air)


def carbonate_from(alkalinity: float, ph: float) -> float:
    """The dissolved carbonate that gives a water its alkalinity.

        C = Alk / (α1 + 2·α2),   α1 : α2 : α0 = 1 : 10^(pH − pK2) : 10^(pK1 − pH)

    Here α0, α1 and α2 are the shares of CO2, HCO3− and CO3 2−, at 25 °C and zero ionic strength. A pH outside 6 to 9
    is taken to have been adjusted from the nearer end of that range.

    Parameters
    ----------
    alkalinity : float
        In mg/L as CaCO3.
    ph : float
        The water's pH.

    Returns
    -------
    float
        Total carbonate (mmol/L).

    References
    ----------
    Stumm and Morgan (1996), Aquatic Chemistry, 3rd edition.

    Examples
    --------
    >>> round(carbonate_from(100, ph=6.35), 2)  # 2 meq/L of HCO3−, and as much CO2
    4.0
    """
    natural_ph = min(max(ph, _LOWEST_NATURAL_PH), _HIGHEST_NATURAL_PH)
    dioxide, carbonate = 10 ** (_PK1 - natural_ph), 10 ** (natural_ph - _PK2)
    return alkalinity / CACO3_PER_MEQ * (dioxide + 1 + carbonate) / (1 + 2 * carbonate)


def _check(value: float, quantity: str, shown: str) -> None:
    if not (math.isfinite(value) and GLOSSARY[quantity].low <= value <= GLOSSARY[quantity].high):
        raise InputError("impossible_water", "{value:g} is not a possible value of {name}.", value=value, name=shown)


def _in_milligrams(name: str, value: float, unit: Unit, mass: float | None) -> float:
    _check(value, "c0", name)
    if not unit.molar:
        return value * unit.factor
    if mass is None:
        raise InputError("molar_mass_needed", "the molar mass of '{name}' is not known. Give it in mg/L.", name=name)
    return value * unit.factor * mass


def _solute(name: str, value: float, unit: Unit, basis: str | None) -> Amount:
    substance = None if may_be_organic(name) else parse_substance(name)
    ion = parse_solute(name)[0]
    mass = substance.molar_mass if substance else molar_mass(name)
    if ion and basis and basis in ion.bases:
        mass = ion.bases[basis]
    return Amount(name, _in_milligrams(name, value, unit, mass), mass, substance.parts if substance else ())


def _background(name: str, value: float, unit: Unit) -> Amount:
    if (substance := parse_substance(name)) is None:
        raise InputError(
            "unknown_background",
            "'{name}' is not an ion or a salt that sorbkit knows. Write it like Ca, SO4, HCO3-, Fe(III) or NaCl.",
            name=name,
        )
    return Amount(name, _in_milligrams(name, value, unit, substance.molar_mass), substance.molar_mass, substance.parts)
