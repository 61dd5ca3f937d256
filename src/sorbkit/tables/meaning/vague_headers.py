"""Headers that fit two quantities, where the mass balance could not tell: settle them by their company, or ask."""

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MATERIAL_ROLES
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.nominal import are_round
from sorbkit.system.messages import Message
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.arithmetic import BY_BALANCE
from sorbkit.tables.meaning.cells import parse_labels
from sorbkit.tables.meaning.headers import is_vague_concentration, is_weak, key, name_and_unit
from sorbkit.tables.meaning.unitless import TOO_HOT

_BEFORE_OR_AFTER = Message(
    "which_concentration", "the initial concentration (C0), or the one that was left (Ce)?", quantities=("c0", "ce")
)
_WHICH_TIME = Message(
    "which_time", "the contact time, or the time in the furnace?", quantities=("time", "pyrolysis_time")
)
# A concentration falls with time if it does so in this share of the steps forward. It takes a few steps to tell.
_MOST_STEPS, _FEWEST_STEPS = 0.7, 2
_PLAIN_TIME = ("time", "t", "时间")


def _falls_with_time(values: pd.Series, columns: list[Column], sheet: Sheet) -> bool:
    time = next((sheet.numbers(column).values for column in columns if column.quantity == "time"), None)
    steps = values.diff()[time.diff() > 0].dropna() if time is not None else values[:0]
    return len(steps) >= _FEWEST_STEPS and (steps < 0).mean() >= _MOST_STEPS


def _concentration(column: Column, columns: list[Column], sheet: Sheet) -> Column:
    """A bare `Concentration` is C0 if it was set, and Ce if it falls with time."""
    values = sheet.numbers(column).values
    others = {own.quantity for own in columns if own.reason == BY_BALANCE or not is_vague_concentration(own.header)}
    if "ce" not in others and _falls_with_time(values, columns, sheet):
        return column.holding(
            "ce", column.unit, Message("falls_with_time", "it falls with time, so it is what was left")
        )
    was_set = are_round(values) or 2 * values.nunique() <= values.count()
    if "c0" not in others and ("ce" in others or was_set or values.count() <= _FEWEST_STEPS):
        return column
    return column.as_own().asking(_BEFORE_OR_AFTER)


def with_concentrations_settled(columns: list[Column], constants: list[Column], sheet: Sheet) -> list[Column]:
    return [
        _concentration(column, columns + constants, sheet)
        if column.quantity == "c0"
        and is_vague_concentration(column.header)
        and not (column.is_described or column.reason)
        else column
        for column in columns
    ]


def without_lone_symbols(columns: list[Column]) -> list[Column]:
    """A bare K or n is an element only beside other things that describe a material."""
    weak = [column for column in columns if column.quantity and is_weak(column.header) and not column.is_described]
    weak = [column for column in weak if column.reason != BY_BALANCE]
    describes = any(own.role in MATERIAL_ROLES or own.quantity == "material" for own in columns if own not in weak)
    if describes or {"carbon", "hydrogen"} <= {column.quantity for column in weak}:
        return columns
    return [column.as_own(UNDECIDED) if column in weak else column for column in columns]


def with_furnace_time(columns: list[Column], sheet: Sheet) -> list[Column]:
    """A bare `Time` next to the pyrolysis temperature, which never changes for one material, is the furnace's."""
    quantities = [column.quantity for column in columns]
    if "pyrolysis_temperature" not in quantities or "pyrolysis_time" in quantities:
        return columns
    at, result = quantities.index("pyrolysis_temperature"), list(columns)
    describing = [
        own for own in columns if own.quantity and GLOSSARY[own.quantity].role in (*MATERIAL_ROLES, "identity")
    ]
    for position in {max(at - 1, 0), min(at + 1, len(columns) - 1)}:
        column = columns[position]
        if column.quantity != "time" or column.is_described or key(name_and_unit(column.header)[0]) not in _PLAIN_TIME:
            continue
        cells = pd.DataFrame({own.label: parse_labels(sheet.cells_of(own)) for own in describing})
        if sheet.numbers(column).values.groupby(group_numbers(cells, list(cells))).nunique().max() > 1:
            continue
        # Beside a bare `Temperature` that is the furnace's, a bare `Time` is too.
        if column.unit and columns[at].reason == TOO_HOT:
            reason = Message("beside_furnace", "it stands with the pyrolysis temperature")
            result[position] = column.holding("pyrolysis_time", column.unit, reason)
        elif quantities.count("time") == 1 and position < min(_conditions(columns, position), default=len(columns)):
            result[position] = column.asking(_WHICH_TIME)
    return result


def _conditions(columns: list[Column], but: int) -> list[int]:
    return [at for at, column in enumerate(columns) if column.role == "condition" and at != but]
