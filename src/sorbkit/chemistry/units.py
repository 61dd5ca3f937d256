"""Units as people spell them, and their conversion to the glossary's units.

Each dimension has its own table: a general unit library reads `mg P/g` as poise and `C` as coulomb.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import pandas as pd

Amount = TypeVar("Amount", float, "pd.Series")


@dataclass(frozen=True)
class Unit:
    """A value in this unit times `factor` plus `offset` is in the glossary's unit.

    A `molar` unit gives mmol instead of mg, and still needs the solute's molar mass.
    `basis` says what was weighed (P or PO4), which is a separate fact from the unit.
    """

    symbol: str
    factor: float = 1.0
    offset: float = 0.0
    molar: bool = False
    basis: str | None = None

    def converted(self, value: Amount) -> Amount:
        """In the glossary's unit."""
        return value * self.factor + self.offset


# Alkalinity is counted as the mg of CaCO3 that take up as much acid: half a millimole for each meq.
CACO3_PER_MEQ = 50.04
# dimension -> "symbol|other spellings" -> factor
_FACTORS: dict[str, dict[str, float]] = {
    "concentration": {"mg/L|ppm|ug/ml|g/m3|mg/dm3": 1, "µg/L|ppb|ng/ml": 1e-3, "ng/L": 1e-6, "g/L|mg/ml": 1e3},
    "uptake": {"mg/g|g/kg|ug/mg": 1, "µg/g|mg/kg": 1e-3, "ng/g|ug/kg": 1e-6, "g/g|mg/mg": 1e3},
    "molarity": {"mM|mmol/l|mol/m3": 1, "M|mol/l|mol/dm3": 1e3, "µM|umol/l": 1e-3},
    "alkalinity": {
        "mg/L as CaCO3|mg/l|ppm|mg/l caco3|mg caco3/l|mg caco3 l-1|mg l-1 caco3|mg l-1 as caco3|ppm caco3|"
        "ppm as caco3|mg/l, as caco3|as caco3, mg/l|caco3 mg/l|mg/l,以caco3计|以caco3计,mg/l": 1,
        "meq/L|mmol/l|mm|mval/l|mmolc/l|eq/m3": CACO3_PER_MEQ,
        "µeq/L|umol/l": CACO3_PER_MEQ / 1e3,
        "mg/L as HCO3|mg/l hco3|mg/l hco3-|mg/l as hco3-|mg hco3/l|mg hco3-/l|ppm hco3|ppm as hco3": CACO3_PER_MEQ
        / 61.016,
    },
    "dose": {"g/L|mg/ml|kg/m3|g/dm3": 1, "mg/L|ppm": 1e-3, "g/mL|kg/l": 1e3, "% w/v|%(w/v)": 10},
    "mass": {"g|gram|grams|克": 1, "mg|毫克": 1e-3, "kg": 1e3},
    "volume": {"L|dm3|litre|liter|升": 1, "mL|cm3|cc|毫升": 1e-3},
    "length": {"cm": 1, "m": 100, "mm": 0.1},
    "flow": {
        "mL/min|cm3/min|cc/min": 1,
        "mL/s|cm3/s": 60,
        "mL/h": 1 / 60,
        "L/s": 6e4,
        "L/min": 1e3,
        "L/h": 1e3 / 60,
        "L/d|l/day": 1e3 / 1440,
        "m³/s": 6e7,
        "m³/min": 1e6,
        "m³/h|m3/hr": 1e6 / 60,
        "m³/d|m3/day": 1e6 / 1440,
    },
    "time": {
        "min|mins|minute|minutes|分钟|分": 1,
        "h|hr|hrs|hour|hours|小时|时|h:mm|hh:mm|h:mm:ss|hh:mm:ss|h:min": 60,
        "s|sec|secs|second|seconds|秒": 1 / 60,
        "d|day|days|天": 1440,
    },
    "temperature": {"°C|c|celsius|摄氏度|度": 1},
    # Heating rates are often headed with the degrees alone.
    "heating": {"°C/min|c/min|k/min|c": 1, "°C/h|c/h|k/h": 1 / 60, "°C/s|c/s|k/s": 60},
    "area": {"m²/g|sqm/g": 1, "cm²/g": 1e-4, "m²/kg": 1e-3},
    "pore_volume": {"cm³/g|cc/g|ml/g": 1, "mm³/g|ul/g": 1e-3, "m³/kg": 1e3},
    "nanometres": {"nm": 1, "Å|angstrom|a": 0.1, "µm": 1e3},
    "millimetres": {"mm": 1, "µm|micron|microns": 1e-3, "cm": 10, "nm": 1e-6},
    "angstroms": {"Å|angstrom|a": 1, "pm": 0.01, "nm": 10},
    "percent": {"%|wt%|%wt|pct|percent|w/w%|%w/w|mass%|wt%db": 1, "fraction": 100, "g/kg|mg/g": 0.1, "mg/kg|ppm": 1e-4},
    "exchange": {"cmol/kg|cmolc/kg|cmol+/kg|meq/100g": 1, "mmol/kg|mmolc/kg|meq/kg": 0.1, "mmol/g|meq/g|mol/kg": 100},
    "speed": {"rpm|r/min|rev/min|1/min|/min|转/分": 1},
    "molar_mass": {"g/mol|da|u|mg/mmol": 1, "kg/mol|kda": 1e3},
    "none": {"-|/|1|dimensionless|unitless|units|ratio|atomic|molar|atomicratio|molarratio|mol/mol|pauling|a.u.|au": 1},
}
_MOLAR = {
    "concentration": _FACTORS["molarity"],
    "uptake": {"mmol/g|mol/kg": 1, "µmol/g|mmol/kg": 1e-3, "mol/g": 1e3, "cmol/kg": 0.01},
}
# Every header is tried as a unit of every dimension.
_CACHED_SPELLINGS = 4096
_CYRILLIC = {
    "мкг": "ug",
    "мг": "mg",
    "г": "g",
    "кг": "kg",
    "мл": "ml",
    "л": "l",
    "мин": "min",
    "ч": "h",
    "ммоль": "mmol",
}
_BASIS = re.compile(
    r"(?:(?<=g)|(?<=mol)|(?<=ppm)|as)-?(po4-?p|no3-?n|nh[34]-?n|po4|no3|nh4|p|n)(?:3-|[-+])?(?=/|$|l-1|g-1)"
)
_PER = re.compile(r"^([munk]?g|[mcu]?molc?|meq|[cm]?m[23]|cc|[mu]l|c|k|r)[.*]?(l|ml|g|kg|dm|m|min|h|s|mol)-([13])$")


@lru_cache(maxsize=_CACHED_SPELLINGS)
def _key(spelling: str) -> str:
    """One spelling for `mg·g−1`, `mg g-1`, `mg_g` and `mg per g`."""
    text = unicodedata.normalize("NFKC", spelling.replace("º", "°").replace("˚", "°")).casefold().strip()
    text = re.sub(r"[−–—‐‑¯]", "-", text).replace("μ", "u").replace("∕", "/")
    text = re.sub("[а-я]+", lambda word: _CYRILLIC.get(word[0], word[0]), text)
    text = re.sub(r"(°|deg(rees?)?|\bo)[\s_]*(?=[ckf]($|[^a-z]|min))", "", text)
    text = re.sub(r"[\s_]per[\s_]|_", "/", text)
    text = re.sub(r"^(mg|ug|g|[mu]?mol|m2|cm3|c) (l|g|kg|min)$", r"\1/\2", text)
    text = re.sub(r"(adsorbent|biochar)$", "", re.sub(r"[\s·•⋅∙^{}()\[\]]", "", text))
    text = re.sub(r"(?<=[a-z2-3])\.", "", text)
    text = re.sub(r"(po4|no3|nh4)3?[-+]{1,2}(?=[pn]\b)", r"\1-", text)
    return _PER.sub(lambda m: f"{m[1]}/{m[2]}{'3' if m[3] == '3' else ''}", text)


def _table(dimension: str) -> dict[str, Unit]:
    table: dict[str, Unit] = {}
    for molar, factors in ((False, _FACTORS[dimension]), (True, _MOLAR.get(dimension, {}))):
        for spellings, factor in factors.items():
            names = spellings.split("|")
            table |= {_key(name): Unit(names[0], factor, molar=molar) for name in names}
    if dimension == "temperature":
        kelvin = Unit("K", 1, -273.15)
        table |= {"k": kelvin, "kelvin": kelvin, "f": Unit("°F", 5 / 9, -160 / 9)}
    return table


_UNITS = {dimension: _table(dimension) for dimension in _FACTORS}


def parse_unit(spelling: str, dimension: str) -> Unit | None:
    """The unit of that dimension which `spelling` means, if any."""
    key, table = _key(spelling), _UNITS[dimension]
    if key in table:
        return table[key]
    if dimension in _MOLAR and (stated := _BASIS.search(key.replace("/p/", "p/"))):
        bare = _BASIS.sub("", key.replace("/p/", "p/"), count=1).rstrip(",")
        if unit := table.get(_key(bare)):
            basis = stated[1][-1].upper() if stated[1][-1] in "pn" else stated[1].upper()
            return Unit(f"{unit.symbol} as {basis}", unit.factor, molar=unit.molar, basis=basis)
    if dimension in _MOLAR and (bare := re.sub(r"(?<=g)(?:pb|cd|cu|ni|zn|cr|as|hg)(?=/|[lg]-1)", "", key)) != key:
        return table.get(_key(bare))
    if dimension == "dose" and (flask := re.fullmatch(r"(m?g)/([1-9]\d{0,4})ml", key)):
        # A mass per flask, such as g/50 mL. As 1 mg/mL is 1 g/L, the factor is the mass in mg over the volume in mL.
        return Unit(f"{flask[1]}/{flask[2]} mL", (1e3 if flask[1] == "g" else 1) / int(flask[2]))
    return None


def is_unit(spelling: str) -> bool:
    """Whether the text is a unit of any dimension. Those of alkalinity alone say nothing of another column."""
    return any(parse_unit(spelling, dimension) for dimension in _UNITS if dimension != "alkalinity")


def unit_symbols(dimension: str) -> list[str]:
    """The units on offer for a dimension, the glossary's first."""
    return list(dict.fromkeys(unit.symbol for unit in _UNITS[dimension].values()))


def unit_between(given: str, wanted: str) -> Unit | None:
    """What turns a value in one unit into another, for a column whose quantity is not in the glossary."""
    if _key(given) == _key(wanted):
        return Unit(wanted)
    for dimension in ("mass", "volume", "time", "dose", "molarity", "concentration"):
        given_unit, wanted_unit = parse_unit(given, dimension), parse_unit(wanted, dimension)
        if given_unit and wanted_unit and given_unit.molar == wanted_unit.molar:
            return Unit(wanted, given_unit.factor / wanted_unit.factor)
    return None
