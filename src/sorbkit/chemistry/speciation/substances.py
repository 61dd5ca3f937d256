"""Ions and salts as people write them: `Ca2+`, `Ca`, `SO4`, `HCO3-`, `NaCl`, `CaCl2·2H2O`, `sodium sulfate`."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from sorbkit.chemistry.ions import IONS, atoms_in, name_key, parse_solute
from sorbkit.chemistry.speciation.components import CARBONATE, COMPONENTS, SODIUM

# A table repeats a few names over many rows.
_CACHED_NAMES = 4096
# A longer text is a remark, and no list of salts.
_LONGEST_NAME = 120
_WATER_MASS = 18.015
_HYDRATE = re.compile(r"(.+?) ?[·•⋅∙.*x×] ?(\d{0,2}) ?H2O", re.IGNORECASE)
# A plus before a further name joins two, and is a charge anywhere else.
_BETWEEN_NAMES = re.compile(r"[,;/&、]| and |\+(?= ?(?!ions?\b)[A-Za-z(])")


@dataclass(frozen=True)
class Substance:
    """An ion or a salt.

    Attributes
    ----------
    parts : tuple of (str, float)
        The moles of each of `COMPONENTS` in one mole. An ion that the database lacks, such as Cs+, has none.
    molar_mass : float
        Of what the name says (g/mol): 96.06 for `SO4`, 94.97 for `phosphate`, and 30.97 for `P` or `PO4-P`.
    """

    parts: tuple[tuple[str, float], ...]
    molar_mass: float


@dataclass(frozen=True)
class _Ion:
    """An ion of which salts are made. `words` are its names, separated by `|`; a salt is called by those too."""

    formula: str
    charge: int
    molar_mass: float
    component: str
    words: str


def _metal(name: str) -> _Ion:
    ion = IONS[name]
    return _Ion(name.partition("(")[0], ion.charge, ion.atomic_weight, name, ion.spellings)


# Molar masses follow from IUPAC's abridged standard atomic weights.
_LIGHT_CATIONS = [
    _Ion("Na", 1, 22.990, SODIUM, "sodium|钠"),
    _Ion("K", 1, 39.098, "K(I)", "potassium|钾"),
    _Ion("Li", 1, 6.94, "Li(I)", "lithium|锂"),
    _Ion("NH4", 1, 18.038, "ammonium", "ammonium|铵"),
]
_CATIONS = [
    *_LIGHT_CATIONS,
    *(_metal(name) for name in COMPONENTS if name in IONS and IONS[name].charge > 0 and not IONS[name].bases),
]
_ANIONS = [
    _Ion("Cl", -1, 35.45, "chloride", "chloride|氯|氯化|氯化物"),
    _Ion("Br", -1, 79.904, "bromide", "bromide|溴|溴化"),
    _Ion("I", -1, 126.904, "iodide", "iodide|碘化"),
    _Ion("F", -1, 18.998, "fluoride", "fluoride|氟化"),
    _Ion("NO3", -1, 62.005, "nitrate", "nitrate|硝酸"),
    _Ion("NO2", -1, 46.005, "nitrite", "nitrite|亚硝酸"),
    _Ion("SO4", -2, 96.06, "sulfate", "sulfate|sulphate|硫酸"),
    _Ion("CO3", -2, 60.008, CARBONATE, "carbonate|碳酸"),
    _Ion("HCO3", -1, 61.016, CARBONATE, "bicarbonate|hydrogencarbonate|碳酸氢"),
    _Ion("PO4", -3, 94.971, "phosphate", "phosphate|磷酸"),
    _Ion("HPO4", -2, 95.979, "phosphate", "hydrogenphosphate|磷酸氢"),
    _Ion("H2PO4", -1, 96.987, "phosphate", "dihydrogenphosphate|磷酸二氢"),
]


def _spellings(ion: _Ion) -> Iterator[str]:
    """With its charge in any usual form, or without. In Chinese, 根 marks an acid's ion and 盐 its salts."""
    sign, size = "+" if ion.charge > 0 else "-", abs(ion.charge)
    yield from (ion.formula + charge for charge in ("", sign, sign * size, f"{size}{sign}", f"{sign}{size}"))
    yield from (word + ending for word in ion.words.split("|") for ending in ("", "s", "根", "盐"))


def _salts(cation: _Ion, anion: _Ion) -> Iterator[tuple[str, Substance]]:
    """The neutral salt of two ions, under its formula and its names. Names are compared without their brackets."""
    common = math.gcd(cation.charge, anion.charge)
    counts = {cation: -anion.charge // common, anion: cation.charge // common}
    salt = Substance(
        tuple((ion.component, count) for ion, count in counts.items()),
        sum(ion.molar_mass * count for ion, count in counts.items()),
    )
    yield "".join(ion.formula + (str(count) if count > 1 else "") for ion, count in counts.items()), salt
    for metal in (*cation.words.split("|"), cation.component):
        for acid in anion.words.split("|"):
            yield metal + acid if acid.isascii() else acid + metal, salt


@cache
def _spelled() -> dict[str, Substance]:
    """Salts, and the ions that `parse_solute` does not know or does not weigh whole."""
    salts = {name_key(name): salt for cation in _CATIONS for anion in _ANIONS for name, salt in _salts(cation, anion)}
    whole = (*_LIGHT_CATIONS, *_ANIONS)
    return salts | {
        name_key(name): Substance(((ion.component, 1),), ion.molar_mass) for ion in whole for name in _spellings(ion)
    }


def _as_solute(text: str) -> Substance | None:
    """An entry of the ion table, counted as its element unless the name states another basis."""
    ion, basis = parse_solute(text)
    if ion is None or text == "CO2":  # the gas, and not Co2+
        return None
    atoms = atoms_in(text)
    mass = ion.bases[basis] if basis else ion.atomic_weight * atoms
    return Substance(((ion.name, atoms),) if ion.name in COMPONENTS else (), mass)


@lru_cache(maxsize=_CACHED_NAMES)
def parse_substance(text: str) -> Substance | None:
    """The ion or salt that a name means, if any. `Fe`, `Cr` and `As` need their oxidation state, or a salt's formula.

    Examples
    --------
    >>> parse_substance("Ca2+")
    Substance(parts=(('Ca(II)', 1),), molar_mass=40.078)
    >>> parse_substance("Na₂SO₄").parts
    (('Na(I)', 2), ('sulfate', 1))
    >>> parse_substance("humic acid") is None
    True
    """
    # No count starts with a zero, so that of `HC03` is the letter O.
    name = re.sub(r"(?<=[A-Z])0", "O", unicodedata.normalize("NFKC", text[:_LONGEST_NAME])).strip()
    if (hydrate := _HYDRATE.fullmatch(name)) and (salt := parse_substance(hydrate[1])):
        return Substance(salt.parts, salt.molar_mass + int(hydrate[2] or 1) * _WATER_MASS)
    return _spelled().get(name_key(name)) or _as_solute(name)


@lru_cache(maxsize=_CACHED_NAMES)
def substances_in(text: str) -> tuple[Substance, ...]:
    """Those that a text names, be it one or several, as in `Cl- + SO42-`. Other names are passed over."""
    if whole := parse_substance(text):
        return (whole,)
    names = _BETWEEN_NAMES.split(unicodedata.normalize("NFKC", text[:_LONGEST_NAME]))
    return tuple(filter(None, map(parse_substance, names)))
