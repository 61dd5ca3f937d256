"""The water of each row of a table."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.ions import IONS
from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.chemistry.speciation.components import COMPONENTS
from sorbkit.chemistry.speciation.substances import Substance, parse_substance, substances_in
from sorbkit.chemistry.speciation.water import ROOM_TEMPERATURE, Amount, Water
from sorbkit.chemistry.units import Unit, parse_unit
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.grouping import first_of_each, group_numbers
from sorbkit.experiments.mixtures import co_solute_columns

# g/L. A table that gives only C0/dose is taken to have this dose, the commonest in papers, as bench sheets also do.
USUAL_DOSE = 1.0
# The solutes that are checked: those of the ion table that the database has.
_CHECKED = [name for name in IONS if name in COMPONENTS]
_WITH_UNIT = re.compile(
    r"(?P<name>.+?)(?: conc(?:entration|\.)?|浓度)?(?: ?[(\[]|, ?| in |/)(?P<unit>[^()\[\]]+)[)\]]?"
)
_OF_THE_COMPETING_ION = re.compile(r"(?i)((competing|co-?existing|background) )?((an|cat)?ions?|salt)|(共存|竞争)?离子")
_AMOUNT_IN_A_LABEL = re.compile(r"\(?(?<![\w.])(?P<number>\d{1,6}(\.\d+)?) ?(?P<unit>m?M|m?(mol|g)/L)\b\)?")
_MILLIMOLAR = Unit("mM", molar=True)
# Rows repeat a few solutes, and each of a search's tables the same headers.
_CACHED_NAMES = 1024


@dataclass(frozen=True, eq=False)
class RowWaters:
    """The different cases among some rows: `waters`, and in each the position of the solute that is meant.

    `case` has each row's, or −1 for a row that states no ion, no pH or no concentration.
    """

    waters: list[Water]
    solutes: list[int]
    case: np.ndarray


@dataclass(frozen=True)
class _BackgroundColumn:
    """A column of concentrations: of one `substance`, or else of whatever the row names as its competing ion."""

    name: str
    unit: Unit
    substance: Substance | None = None


def concentrations(frame: pd.DataFrame) -> pd.Series:
    """The solute in each row's water (mg/L): C0; or else C0/dose at the usual dose; or else Ce, which is no more."""
    from_ceiling = column_or_gaps(frame, "ceiling") * column_or_gaps(frame, "dose").fillna(USUAL_DOSE)
    return column_or_gaps(frame, "c0").fillna(from_ceiling).fillna(column_or_gaps(frame, "ce"))


def has_usual_dose(frame: pd.DataFrame) -> np.ndarray:
    """The rows whose concentration rests on `USUAL_DOSE`."""
    c0, dose, ceiling = (column_or_gaps(frame, name).isna().to_numpy() for name in ("c0", "dose", "ceiling"))
    return c0 & dose & ~ceiling


def has_open_basis(frame: pd.DataFrame) -> np.ndarray:
    """The rows that do not say what their mg are of. The element is taken, since that gives the most moles."""
    with_bases = column_or_gaps(frame, "solute").isin([name for name in _CHECKED if IONS[name].bases])
    return (with_bases & column_or_gaps(frame, "basis").isna() & column_or_gaps(frame, "molar_mass").isna()).to_numpy()


@lru_cache(maxsize=_CACHED_NAMES)
def _background_column(name: str) -> _BackgroundColumn | None:
    """The glossary's column, or one of the user's own such as `Ca (mg/L)` or `Ion concentration (mg/L)`."""
    if name == "competing_concentration":
        return _BackgroundColumn(name, _MILLIMOLAR)
    if solute := co_solute_columns([name]).get(name):
        substance = parse_substance(
            f"{solute} as {IONS[solute].element}" if solute in IONS and IONS[solute].bases else solute
        )
        return _BackgroundColumn(name, Unit("mg/L"), substance) if substance else None
    header = None if name in GLOSSARY else _WITH_UNIT.fullmatch(name)
    if not header or not (unit := parse_unit(header["unit"], "concentration")):
        return None
    if _OF_THE_COMPETING_ION.fullmatch(header["name"]):
        return _BackgroundColumn(name, unit)
    # An element's ppm may as well be in the biochar; and M or g/L are the units of a bath that it was soaked in.
    if header["unit"] == "ppm" or unit.factor > 1:
        return None
    substance = parse_substance(f"{header['name']} as {unit.basis}" if unit.basis else header["name"])
    return _BackgroundColumn(name, unit, substance) if substance else None


def _with_own_amount(competing: str) -> Iterator[Amount]:
    """What a label such as `0.01 M NaNO3` or `NaCl (10 mM)` states."""
    found = _AMOUNT_IN_A_LABEL.search(competing)
    if found and (unit := parse_unit(found["unit"], "concentration")):
        for substance in substances_in(competing.replace(found[0], " ").strip()):
            amount = float(found["number"]) * unit.factor * (substance.molar_mass if unit.molar else 1)
            yield Amount(competing, amount, substance.molar_mass, substance.parts)


def _background(columns: list[_BackgroundColumn], values: list[float], competing: str, solute: str) -> Iterator[Amount]:
    """Each of several competing ions is taken at the concentration given. The solute itself marks a control."""
    yield from _with_own_amount(competing)
    for column, value in zip(columns, values, strict=True):
        for substance in [column.substance] if column.substance else substances_in(competing):
            if 0 < value < math.inf and substance.parts != ((solute, 1),):
                per_unit = column.unit.factor * (substance.molar_mass if column.unit.molar else 1)
                name = column.name if column.substance else competing
                yield Amount(name, value * per_unit, substance.molar_mass, substance.parts)


@lru_cache(maxsize=_CACHED_NAMES)
def _mass(solute: str, basis: str | None, stated: float | None) -> float:
    return molar_mass(solute, basis, stated) or IONS[solute].atomic_weight


def _values(rows: pd.DataFrame, name: str, gap: object = None) -> list:
    column = column_or_gaps(rows, name)
    return np.where(column.isna(), np.array(gap, object), column.to_numpy(object)).tolist()


def _facts(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[_BackgroundColumn]]:
    """All that makes up the rows' waters, and which of those columns hold background ions."""
    columns = [own for name in frame if (own := _background_column(name)) and is_numeric_dtype(frame[name])]
    names = ["solute", "basis", "molar_mass", "ph", "temperature", "water_alkalinity", "competing_ion"]
    return frame.filter([*names, *(column.name for column in columns)]).assign(c0=concentrations(frame)), columns


def _each_alone(rows: pd.DataFrame, columns: list[_BackgroundColumn]) -> list[Water]:
    """A water for each row of `_facts`, with the row's solute as its only one."""
    solutes = _values(rows, "solute")
    masses = map(_mass, solutes, _values(rows, "basis"), _values(rows, "molar_mass"))
    amounts = [
        (Amount(solute, c0, mass, ((solute, 1),)),)
        for solute, c0, mass in zip(solutes, _values(rows, "c0"), masses, strict=True)
    ]
    values = rows[[column.name for column in columns]].to_numpy(float).tolist()
    backgrounds = [
        tuple(_background(columns, *row)) if columns or row[1] else ()
        for row in zip(values, _values(rows, "competing_ion", ""), solutes, strict=True)
    ]
    temperatures, alkalinities = _values(rows, "temperature", ROOM_TEMPERATURE), _values(rows, "water_alkalinity")
    return list(map(Water, amounts, _values(rows, "ph"), temperatures, backgrounds, alkalinities))


def row_waters(frame: pd.DataFrame) -> RowWaters:
    """The waters of rows in the glossary's names and units. Each row is a vessel, and like ones are one case."""
    facts, columns = _facts(frame)
    is_stated = column_or_gaps(facts, "solute").isin(_CHECKED) & column_or_gaps(facts, "ph").notna()
    is_stated = (is_stated & facts["c0"].between(0, math.inf, inclusive="neither")).to_numpy()
    case = np.full(len(frame), -1)
    first, case[is_stated] = first_of_each(group_numbers(facts[is_stated], list(facts)))
    return RowWaters(_each_alone(facts[is_stated].iloc[first], columns), [0] * len(first), case)
