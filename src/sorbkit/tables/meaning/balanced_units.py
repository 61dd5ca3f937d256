"""Units that a header leaves out and the other columns give away: q·dose = C0 − Ce holds only in the right ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import Unit, parse_unit, unit_symbols
from sorbkit.experiments.audit.slips import balance_factor
from sorbkit.experiments.columns import Column
from sorbkit.system.messages import Message
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.headers import key, name_and_unit
from sorbkit.tables.meaning.unitless import DOSE_OR_MASS, is_unit_open, with_assumed_unit

# The median of three rows survives one slip. It must meet the mass balance within this share, which allows for
# rounding and still tells the readings of a dose apart.
_FEWEST_BALANCED_ROWS, _BALANCED_WITHIN = 3, 0.05
# Without Ce, a dose read wrongly makes the runs remove either next to nothing or more than there was. So the best
# tenth must remove a fair share of C0, and three quarters must be possible.
_BEST_RUNS, _FAIR_REMOVAL, _MOST_RUNS = 0.9, 0.3, 0.75
# q·dose / (C0 − Ce) grows with the unit of each of these to this power. C0 and Ce have one unit.
_POWERS = {("q",): 1, ("dose",): 1, ("mass",): 1, ("volume",): -1, ("c0", "ce"): -1}


def _from_balance(unit: str) -> Message:
    return Message("unit_from_balance", "no unit given; the mass balance holds in {unit}", unit=unit)


def with_borrowed_units(columns: list[Column], constants: list[Column], sheet: Sheet) -> list[Column]:
    """A bare Ce is in the unit of its C0, and the reverse; and a bare name is in the unit that other blocks give it."""

    def borrowed(column: Column) -> Column:
        if column.quantity not in ("c0", "ce", "q") or column.unit or (column.asks and not is_unit_open(column)):
            return column
        numbers = sheet.numbers(column)
        if (numbers.units != "").any():
            return column
        pair = {"c0": "ce", "ce": "c0"}.get(str(column.quantity))
        if other := next((own for own in columns + constants if pair and own.quantity == pair and own.unit), None):
            ratio = (numbers.values / sheet.numbers(other).values).median()
            if not (ratio if pair == "c0" else 1 / ratio) > TOLERANCE:
                reason = Message("unit_borrowed", "no unit given; that of '{other}' is taken", other=other.label)
                return column.in_unit(other.unit, reason)
            if other.unit != "mg/L":
                return column.asking(Message("which_unit", "in {unit} or {other}?", unit=other.unit, other="mg/L"))
        if unit := sheet.units.get(key(name_and_unit(column.header)[0])):
            reason = Message("unit_borrowed", "{unit} is taken, as in another block", unit=unit)
            return replace(column.in_unit(unit, reason), asks=None)
        return column

    return [column if column.is_described else borrowed(column) for column in columns]


def _unit_with(column: Column, factor: float, molar: bool) -> Unit | None:
    dimension = str(GLOSSARY[str(column.quantity)].dimension)
    units = (parse_unit(symbol, dimension) for symbol in unit_symbols(dimension))
    return next((u for u in units if u and u.molar == molar and abs(u.factor / factor - 1) < _BALANCED_WITHIN), None)


def with_balanced_units(columns: list[Column], constants: list[Column], sheet: Sheet) -> list[Column]:
    """Where the balance is off by one factor, and just one unit that was assumed would mend it, that unit is taken."""
    given = {str(own.quantity): own for own in (*constants, *reversed(columns)) if not own.asks or is_unit_open(own)}
    if not ("q" in given and "c0" in given and any(map(is_unit_open, given.values()))):
        return columns
    units = {name: given[name].parsed_unit or Unit("") for name in (*sum(_POWERS, ()), "removal") if name in given}
    values = pd.DataFrame({name: sheet.numbers(given[name]).values * unit.factor for name, unit in units.items()})
    if "dose" not in values and {"mass", "volume"} <= set(values):
        values["dose"] = values["mass"] / values["volume"]
    if (factor := balance_factor(values)) is None:
        return columns
    cures = []
    for names, power in _POWERS.items():
        own = [given[name] for name in names if name in given]
        # q is in moles if the concentrations are, and the reverse.
        molar = units["c0" if names == ("q",) else "q"].molar and names[0] in ("q", "c0")
        is_moot = names[0] in ("mass", "volume") and "dose" in given
        is_open = own and all(map(is_unit_open, own)) and not is_moot
        if is_open and (unit := _unit_with(own[0], units[names[0]].factor / factor**power, molar)):
            cures.append({column.label: unit.symbol for column in own})
    # A unit that could not be assumed is the likelier one to be other than the usual.
    asked = [cure for cure in cures if any(column.asks and column.label in cure for column in columns)]
    cures = asked if asked and abs(factor - 1) >= _BALANCED_WITHIN else cures
    is_right = abs(factor - 1) < _BALANCED_WITHIN
    cure = {label: unit for own in cures for label, unit in own.items()} if is_right or len(cures) == 1 else {}
    return [
        replace(column, unit=cure[column.label], reason=_from_balance(cure[column.label]), asks=None)
        if column.label in cure and (column.asks or cure[column.label] != column.unit)
        else column
        for column in columns
    ]


def settle_dose(column: Column, columns: list[Column], sheet: Sheet) -> Column:
    """A `Dosage` with no unit is whatever makes the mass balance hold: q (mg/g) × dose (g/L) = C0 − Ce (mg/L).

    It is tried as g/L and mg/L and, beside a volume, as g and mg. The first reading that fits is taken.
    """
    if column.asks != DOSE_OR_MASS:
        return column
    values = {
        other.quantity: sheet.numbers(other).values * unit.factor
        for other in columns
        if (unit := other.parsed_unit) and not unit.molar and not other.asks
    }
    own = sheet.numbers(column).values.replace(0, np.nan)
    readings = {("dose", "g/L"): own, ("dose", "mg/L"): own / 1e3}
    if "volume" in values:
        readings |= {("mass", "g"): own / values["volume"], ("mass", "mg"): own / values["volume"] / 1e3}
    # The glossary's own name means its unit, unless the values show otherwise.
    column = (
        with_assumed_unit(column.holding("dose"), "g/L")
        if column.header == "dose" and "volume" not in values
        else column
    )
    if "c0" not in values or "q" not in values:
        return column
    taken = values["c0"] - values["ce"] if "ce" in values else values["c0"] * values.get("removal", np.nan) / 100
    for (quantity, symbol), dose in readings.items():
        if taken.notna().sum() >= _FEWEST_BALANCED_ROWS:
            fits = abs((values["q"] * dose / taken).median() - 1) < _BALANCED_WITHIN
        else:
            removed = values["q"] * dose / values["c0"]
            fits = removed.quantile(_BEST_RUNS) > _FAIR_REMOVAL and removed.quantile(_MOST_RUNS) <= TOLERANCE
        if fits:
            return column.holding(quantity, symbol, _from_balance(symbol))
    return column
