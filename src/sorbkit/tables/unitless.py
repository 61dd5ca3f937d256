"""Columns whose header leaves the unit or the quantity open: settle it from the values, or ask."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import parse_unit
from sorbkit.tables.cells import Numbers
from sorbkit.tables.columns import Column, known

_DOSE_QUESTION = "a dose (g/L or mg/L), or a mass (quantity mass, in g or mg)?"


def settle_unit(column: Column, numbers: Numbers) -> Column:
    """The column with a unit, a better quantity, or a question."""
    header, name, values = column.header, str(column.quantity), numbers.values.dropna()
    quantity = GLOSSARY[name]
    if numbers.mostly_text and values.empty and quantity.role not in ("target", "condition"):
        return Column(header, None, "ignored" if quantity.role == "outcome" else "", note="text, not numbers")
    if column.unit is None and (typed := numbers.units[numbers.units != ""]).size > values.size / 2:
        unit = parse_unit(typed.mode()[0], str(quantity.dimension))
        if name == "dose" and (mass := parse_unit(typed.mode()[0], "mass")):
            return known(header, "mass", mass.symbol, "unit typed in the cells")
        column = replace(column, unit=unit.symbol, note="unit typed in the cells") if unit else column
    if values.empty or quantity.dimension == "none":
        return replace(column, unit=column.unit or quantity.unit)
    low, middle, high = values.quantile([0.05, 0.5, 0.95])
    if name == "temperature":
        return _temperature(column, values)
    if name == "removal" and values.max() <= 1.05 and not numbers.units.eq("%").any():
        if column.unit is None:
            return replace(column, unit="fraction", note="no value is above 1, so taken as a fraction")
        if column.unit == "%" and len(values) > 2:
            return replace(column, question='no value is above 1: is the unit "%" or "fraction"?')
    if column.unit is not None:
        return column
    if name == "dose":
        return replace(column, question=_DOSE_QUESTION)
    if name == "time" and (values.max() < 100 or values.isin([24, 48, 72, 96, 168, 336]).mean() > 0.2):
        return replace(column, question="contact time in h or min, or the pyrolysis time?")
    if name == "pyrolysis_time" and middle < 15:
        return replace(column, question="in h or min?")
    if name == "mass" and middle > 2:
        return replace(column, question="in g or mg?")
    if name == "volume" and high > 2:
        return (
            replace(column, unit="mL", note="no unit given; the values suit mL")
            if low >= 5
            else replace(column, question="in L or mL?")
        )
    if quantity.dimension == "angstroms" and middle > 20:
        return replace(column, unit="pm", note="no unit given; the values suit pm")
    if not quantity.low <= middle <= quantity.high:
        return replace(column, question=f"the values are not plausible in {quantity.unit}; which unit is it?")
    return replace(column, unit=quantity.unit, note=f"no unit given; {quantity.unit} assumed")


def settle_like(column: Column, numbers: Numbers, trained: tuple[Column, ...]) -> Column:
    """As `settle_unit`, for rows to predict: with no unit, a column could as well be in that of the model's table."""
    settled, quantity = settle_unit(column, numbers), GLOSSARY[str(column.quantity)]
    before = next((c.unit for c in trained if c.quantity == settled.quantity and c.role != "outcome"), None)
    if column.unit or not before or "typed" in settled.note or quantity.name == "temperature":
        return settled
    if before.partition(" as ")[0] != quantity.unit and quantity.name in (
        "c0",
        "ceiling",
        "dose",
        "time",
        "pyrolysis_time",
        "q",
    ):
        return replace(column, question=f"in {quantity.unit}, or in {before} like the model's table?")
    # The glossary's name, and the unit of both the glossary and the model's table.
    return replace(column, unit=before) if settled.question and column.header == quantity.name else settled


def _temperature(column: Column, values: pd.Series) -> Column:
    """A flask is below 100 °C and a furnace above 150 °C; around 300 with no unit may be either."""
    unit = column.parsed_unit
    low, middle = (values * unit.factor + unit.offset if unit else values).quantile([0.05, 0.5])
    if middle <= 100:
        return column if unit else replace(column, unit="°C", note="no unit given; °C assumed")
    # 298 or 308.15 is 25 or 35 °C; furnaces are set to round numbers.
    if unit is None and values.between(273, 373).all() and (values % 25 != 0).mean() > 0.5 and (values % 10 != 0).any():
        return replace(column, unit="K", note="no unit given; the values suit K")
    if low >= 150 and (unit or values.max() > 373) and not (values.between(273, 373).all() and (values % 5 != 0).any()):
        return known(column.header, "pyrolysis_temperature", column.unit or "°C", "too hot for a solution")
    return replace(column, question="the solution's temperature in K, or the pyrolysis temperature in °C?")


def settle_dose(column: Column, columns: list[Column], numbers: Callable[[str], Numbers]) -> Column:
    """A `Dosage` with no unit is whatever makes the mass balance hold."""
    if column.question != _DOSE_QUESTION:
        return column
    values = {
        other.quantity: numbers(other.header).values * unit.factor
        for other in columns
        if (unit := other.parsed_unit) and not unit.molar and not other.question
    }
    own = numbers(column.header).values.replace(0, np.nan)
    readings = {("dose", "g/L"): own, ("dose", "mg/L"): own / 1e3}
    if "volume" in values:
        readings |= {("mass", "g"): own / values["volume"], ("mass", "mg"): own / values["volume"] / 1e3}
    # The glossary's own name means its unit, unless the values show otherwise.
    column = (
        replace(column, unit="g/L", question="", note="no unit given; g/L assumed")
        if column.header == "dose" and "volume" not in values
        else column
    )
    if "c0" not in values or "q" not in values:
        return column
    taken = values["c0"] - values["ce"] if "ce" in values else values["c0"] * values.get("removal", np.nan) / 100
    for (quantity, symbol), dose in readings.items():
        if taken.notna().sum() >= 3:
            fits = abs((values["q"] * dose / taken).median() - 1) < 0.05
        else:
            # Read wrongly, the best run would remove either next to nothing or more than there was.
            share = values["q"] * dose / values["c0"]
            fits = share.quantile(0.9) > 0.3 and share.quantile(0.75) <= TOLERANCE
        if fits:
            return known(column.header, quantity, symbol, f"no unit given; the mass balance holds in {symbol}")
    return column
