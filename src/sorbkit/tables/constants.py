"""Constants that a sheet leaves out (`--set`), read like columns of their own."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.errors import InputError
from sorbkit.tables.cells import parse_cell, parse_numbers
from sorbkit.tables.columns import Column, known
from sorbkit.tables.headers import key, meaning
from sorbkit.tables.unitless import settle_unit

# An invisible suffix, so that a constant cannot replace a real column of the same header.
_SUFFIX = "\u200b"


def constant_columns(constants: Mapping[str, object], own: list[str]) -> dict[Column, str]:
    """Each constant's column and cell. `own` lists a model's inputs that are not in the glossary."""
    return {_column(name, str(value), own): str(value) for name, value in constants.items()}


def _column(name: str, value: str, own: list[str]) -> Column:
    if mine := next((header for header in own if key(name) in (key(header), key(header.partition("(")[0]))), None):
        return Column(mine + _SUFFIX, None, "")
    found = meaning(name)
    if found is None or found.strange:
        raise InputError(f"--set {name}: there is no such quantity. Use a name such as dose, c0, time, ph or solute.")
    quantity = GLOSSARY[found.quantity]
    if quantity.dimension:
        try:
            parse_cell(value, None)
        except InputError as error:
            raise InputError(f"--set {name}={value}: {error}") from None
    column = known(name + _SUFFIX, quantity.name, found.unit.symbol if found.unit and quantity.unit else None)
    if column.unit or not quantity.unit:
        return column
    # A bare number is in the glossary's unit, unless it is only plausible in another: 50 is no volume in litres.
    bare = re.fullmatch(r"[-+\d.,eE\s]+", value)
    if bare and quantity.name not in ("volume", "mass", "temperature"):
        return replace(column, unit=quantity.unit)
    column = settle_unit(column, parse_numbers(pd.Series([value], name=name), Counter()))
    if column.question or column.quantity is None or (bare and column.quantity != quantity.name):
        raise InputError(f"--set {name}={value}: give one number with a known unit, as in {name}=2{quantity.unit}.")
    return column
