"""From recognised columns to a frame in the glossary's names and units."""

import re

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, SD_OF, is_label
from sorbkit.chemistry.ions import IONS
from sorbkit.chemistry.molar_mass import same_mass
from sorbkit.chemistry.units import Unit, is_unit, parse_unit, unit_between
from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind, Severity, row_list
from sorbkit.system.errors import InputError
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.cells import Numbers, parse_labels
from sorbkit.tables.meaning.durations import is_clock
from sorbkit.tables.meaning.headers import bracketed
from sorbkit.tables.meaning.solutes import missing_mass, molar_masses, named

# Letters after a mean that mark significant differences.
_SIGNIFICANCE = r"[a-f]{1,3}"
_AMOUNTS = ("q", "c0", "ce", "ceiling", "q_sd", "ce_sd", "q_desorbed")
# Among percent-formatted cells whose median is above this, a bare 0.9 may as well be 90% as 0.9%.
_LARGE_PERCENT = 10
# A finding quotes this many characters of a cell, which is enough to find it by.
_QUOTED_LENGTH = 40
UNREADABLE_CELL = FindingKind(
    "unreadable_cell",
    "'{header}' has cells that are not one number, such as '{example}'. They are gaps: type one value.",
)
UNREADABLE_CLOCK = FindingKind(
    "unreadable_cell",
    "'{header}' has cells such as '{example}', which may be hours and minutes, minutes and seconds, "
    "or a time of day. They are gaps: type a number, as in 90 min.",
)
DETECTION_LIMIT = FindingKind(
    "detection_limit", "'{header}' has values below a detection limit. Half the limit is used."
)
UNDETECTED = FindingKind(
    "detection_limit", "'{header}' has values below a detection limit that is not given. They are taken as zero."
)
BASIS_CONVERTED = FindingKind(
    "basis_converted", "{name} was converted to mg of {basis}, the basis of the other amounts.", Severity.REMARK
)


def convert(sheet: Sheet, columns: list[Column], text: frozenset[str] | None) -> tuple[pd.DataFrame, list[Finding]]:
    """The columns in use; molar amounts are still in mmol. `text` names a model's own text inputs."""
    frame: dict[str, pd.Series] = {}
    findings = []
    for column in columns:
        if not column.is_used:
            continue
        if column.quantity:
            is_text = is_label(column.quantity)
        elif text is None:
            parsed = sheet.numbers(column)
            is_text = parsed.mostly_text or any(not is_unit(unit) for unit in parsed.units.mode()[:1] if unit)
        else:
            is_text = column.name in text
        if is_text:
            values = parse_labels(sheet.cells_of(column), unify=column.quantity != "material")
        else:
            values, found = _values(column, sheet.cells_of(column), sheet.numbers(column))
            findings += found
            if column.quantity in SD_OF and (numbers := sheet.numbers(column)).spreads.notna().any():
                frame[SD_OF[column.quantity]] = numbers.spreads * values / numbers.values
        frame[column.name] = frame[column.name].fillna(values) if column.name in frame else values
    return pd.DataFrame(frame, index=sheet.cells.index), findings


def _values(column: Column, cells: pd.Series, numbers: Numbers) -> tuple[pd.Series, list[Finding]]:
    unit, unreadable = column.parsed_unit, numbers.unreadable.copy()
    values = unit.converted(numbers.values) if unit else numbers.values.copy()
    typed = numbers.units[numbers.units != ""]
    for spelling in typed.unique():
        rows = numbers.units == spelling
        if column.quantity:
            own = parse_unit(spelling, str(GLOSSARY[column.quantity].dimension))
            own = own if own and unit and own.molar == unit.molar and own.basis in (None, unit.basis) else None
        else:
            own = unit_between(spelling, bracketed(column.header)[1] or typed.mode()[0])
        if own:
            values[rows] = own.converted(numbers.values[rows])
        elif not re.fullmatch(_SIGNIFICANCE, spelling):
            values[rows], unreadable[rows] = np.nan, True
    if typed.eq("%").any() and column.unit == "%":
        others_are_large = values[typed.index].median() > _LARGE_PERCENT
        doubtful = (numbers.units == "") & (values > 0) & (values <= 1) & others_are_large
        values[doubtful], unreadable[doubtful] = np.nan, True
    findings = []
    if unreadable.any():
        first = cells[unreadable].iloc[0]
        kind = UNREADABLE_CLOCK if is_clock(first) else UNREADABLE_CELL
        findings = kind.where(unreadable, column.name, header=column.label, example=str(first)[:_QUOTED_LENGTH])
    # Dropping these would drop the best removals. Any other quantity may be far from zero for all that.
    undetected = numbers.limits & numbers.values.isna() & (column.quantity == "ce")
    findings += UNDETECTED.where(undetected, column.name, header=column.label, is_halved=False)
    halved = numbers.limits & numbers.values.notna()
    findings += DETECTION_LIMIT.where(halved, column.name, header=column.label, is_halved=True)
    return values.mask(undetected, 0.0), findings


def to_milligrams(
    frame: pd.DataFrame, given: dict[str, Unit | None], targets: set[str]
) -> tuple[pd.DataFrame, list[Finding]]:
    """Molar amounts in mg, and each solute on one basis: one of `targets` if it can be, else the commonest.

    mg = mmol × molar mass (g/mol). From one basis to another, an amount is multiplied by the ratio of their molar
    masses: 1 mg as P is 94.97/30.974 = 3.066 mg as PO4. `given` has the unit in which each column was typed.

    Solutes must still be as they were written: a mole of dichromate holds twice the Cr(VI) of a mole of chromate.
    """
    given = {sd: given.get(result) for result, sd in SD_OF.items()} | given  # a ± is in the unit of its cell
    units = {name: unit for name in _AMOUNTS if name in frame and (unit := given.get(name))}
    by_row = frame["basis"].str.upper() if "basis" in frame else pd.Series(np.nan, frame.index, dtype="str")
    headed = [unit.basis for name in _AMOUNTS if (unit := units.get(name)) and unit.basis]
    in_moles = any(unit.molar for unit in units.values())
    if not (headed or by_row.notna().any() or targets or in_moles):
        return frame.drop(columns="basis", errors="ignore"), []
    frame, findings = frame.copy(), []
    solutes = column_or_gaps(named(frame), "solute").astype("str").fillna("")
    chosen = pd.Series(np.nan, frame.index, dtype="str")
    for solute, rows in frame.groupby(solutes).groups.items():
        stated = by_row[rows].fillna(headed[0]) if headed else by_row[rows]
        ion = IONS.get(str(solute)) or next(
            (known for known in IONS.values() if not solute and set(stated.dropna()) & set(known.bases)), None
        )
        bases = ion.bases if ion else {}
        if bases and (wrong := set(stated.dropna()) - set(bases)):
            raise InputError(
                "unknown_basis",
                "{solute} cannot be given as {basis}. Use {bases}.",
                solute=solute or "the solute",
                basis=min(wrong),
                bases=" or ".join(bases),
            )
        basis = min(targets & set(bases), default=None) or (
            stated.mode()[0] if bases and stated.notna().any() else None
        )
        if in_moles and not basis:  # a stated molar mass says which basis is wanted
            mass = column_or_gaps(frame, "molar_mass")[rows].median()
            basis = next((name for name in bases if same_mass(mass, bases[name])), None)
        for name, unit in units.items():
            if unit.molar:
                own = frame.loc[rows] if solute or not ion else frame.loc[rows].assign(solute=ion.name)
                frame.loc[rows, name] *= _needed_masses(own.assign(basis=basis), str(solute), name)
            elif basis:
                source = pd.Series(unit.basis, rows) if unit.basis else stated.fillna(basis)
                frame.loc[rows, name] *= bases[basis] / source.map(bases).astype(float)
                findings += BASIS_CONVERTED.where(source != basis, name, name=name, basis=basis)
        chosen[rows] = basis
    return (
        frame.assign(basis=chosen) if chosen.notna().any() else frame.drop(columns="basis", errors="ignore")
    ), findings


def _needed_masses(rows: pd.DataFrame, solute: str, name: str) -> pd.Series:
    """The molar masses of one solute's rows, or a refusal if an amount `name` cannot do without."""
    masses = molar_masses(rows)
    if (lacking := masses.isna() & rows[name].notna()).any():
        raise InputError(
            "molar_mass_needed",
            "{rows}: {name} is in moles. {cause}",
            rows=row_list(rows.index[lacking]),
            name=name,
            cause=missing_mass(solute),
        )
    return masses
