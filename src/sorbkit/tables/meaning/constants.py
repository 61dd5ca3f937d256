"""Constants that a sheet leaves out, read like columns of their own."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, in_words
from sorbkit.chemistry.units import Unit
from sorbkit.experiments.audit.typed_values import without_impossible
from sorbkit.experiments.columns import Column
from sorbkit.experiments.findings import Finding, FindingKind
from sorbkit.system.errors import InputError, at_place
from sorbkit.tables.meaning.cells import parse_cell, parse_numbers
from sorbkit.tables.meaning.headers import key, name_and_unit, setting_meaning
from sorbkit.tables.meaning.solutes import rows_for_one_mass
from sorbkit.tables.meaning.unitless import settle_unit

# A bare number is in the glossary's unit, but one of these may only be plausible in another: 50 is no volume in litres.
_JUDGED_BY_VALUE = ("volume", "mass", "temperature")
UNUSED_CONSTANT = FindingKind("unused", "The constant {name} was not used: every row has its own value.")


def as_stated(name: str, value: object) -> str:
    """A constant as a chemist writes it, such as `pH = 7`, to stand before a refusal."""
    return f"{in_words(name)} = {value}"


def constant_columns(constants: Mapping[str, object], own: list[str]) -> list[Column]:
    """A column for each constant. `own` lists a model's inputs that are not in the glossary."""
    columns = []
    for name, value in constants.items():
        with at_place(as_stated(name, value)):
            columns.append(_column(name, str(value), own))
    return columns


def _column(name: str, value: str, own: list[str]) -> Column:
    if mine := next((header for header in own if key(name) in (key(header), key(name_and_unit(header)[0]))), None):
        return Column(mine, constant=value)
    found = setting_meaning(name)
    if found is None or found.strange:
        raise InputError(
            "unknown_quantity", "there is no such quantity. Use a name such as dose, c0, time, ph or solute."
        )
    quantity = GLOSSARY[found.quantity]
    if quantity.dimension:
        parse_cell(value, None)  # refuses a comma that may mark thousands
    column = Column(name, constant=value).holding(
        quantity.name, found.unit.symbol if found.unit and quantity.unit else None
    )
    if column.unit or not quantity.unit:
        return column
    bare = re.fullmatch(r"[-+\d.,eE\s]+", value)
    if bare and quantity.name not in _JUDGED_BY_VALUE:
        return column.in_unit(quantity.unit)
    column = settle_unit(column, parse_numbers(pd.Series([value], name=name), Counter()))
    if column.asks or column.quantity is None or (bare and column.quantity != quantity.name):
        raise InputError("unit_needed", "give one number with a known unit, such as 2 {unit}.", unit=quantity.unit)
    return column


def _possible_span(name: str) -> str:
    quantity = GLOSSARY.get(name)
    if not (quantity and math.isfinite(quantity.high - quantity.low)):
        return ""
    return f" It must lie between {quantity.low:g} and {quantity.high:g} {quantity.unit or ''}".rstrip() + "."


def with_constant(
    frame: pd.DataFrame, column: Column, converted: tuple[pd.DataFrame, list[Finding]], table_unit: Unit | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """The frame with a constant's `converted` values in its gaps. `table_unit` is that of the table's own column."""
    name, unit = column.name, column.parsed_unit
    values, faults = converted
    if faults or values.isna().any(axis=None) or without_impossible(values)[1]:
        raise InputError("impossible_constant", "that is not a possible value.{span}", span=_possible_span(name))
    if table_unit and unit and (table_unit.molar != unit.molar or unit.basis not in (None, table_unit.basis)):
        raise InputError("other_unit", "give it in the unit of the table's own column, {unit}.", unit=table_unit.symbol)
    findings = [UNUSED_CONSTANT.at(name=name)] if name in frame and frame[name].notna().all() else []
    if name == "molar_mass":
        values = values[rows_for_one_mass(frame)].reindex(frame.index)
    return frame.assign(**{name: frame[name].fillna(values[name]) if name in frame else values[name]}), findings
