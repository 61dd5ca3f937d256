"""Find the column that a user's name for it means, and read a value for it."""

import math
from collections.abc import Sequence
from typing import TypeVar

from sorbkit.chemistry.units import unit_between
from sorbkit.experiments.designs.variables import Factor, Variable
from sorbkit.experiments.grouping import label_key
from sorbkit.system.errors import InputError
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import key, name_and_unit, setting_meaning

Named = TypeVar("Named", bound=Variable)


def same_variables(wanted: Variable, among: Sequence[Named]) -> list[Named]:
    """Those with its header; or else with its name; or else with its quantity."""
    tests = (
        lambda own: own.header == wanted.header,
        lambda own: key(own.name) == key(wanted.name),
        lambda own: own.quantity is not None and own.quantity == wanted.quantity,
    )
    return next((found for test in tests if (found := list(filter(test, among)))), [])


def matching(name: str, among: Sequence[Named]) -> list[Named]:
    """By header, name or quantity; by a factor's letter; or by a part of the header."""
    meant = setting_meaning(name)
    wanted = Variable(name, name_and_unit(name)[0], quantity=meant.quantity if meant else None)
    found: list[Named] = [own for own in among if isinstance(own, Factor) and own.letter == name]
    found = found or same_variables(wanted, among)
    return found or [own for own in among if len(key(name)) > 1 and key(name) in key(own.header)]


def named(name: str, among: Sequence[Named], what: str) -> Named:
    if len(found := matching(name, among)) != 1:
        template = "'{name}' may be any of: {headers}." if found else "'{name}' is no {what}. Choose from: {headers}."
        headers = [f"'{own.header}'" for own in found or among]
        raise InputError("unknown_variable", template, name=name, what=what, headers=headers)
    return found[0]


def number_for(variable: Variable, typed: object) -> float:
    """In the variable's own unit."""
    cell = parse_cell(str(typed), ".")
    unit = unit_between(cell.unit or variable.unit, variable.unit)
    if unit is None or cell.is_limit or math.isnan(cell.value):
        template = "'{typed}' is no number for {header}."
        raise InputError("unreadable_value", template, typed=typed, header=variable.header)
    return cell.value * unit.factor


def category_for(factor: Factor, typed: object) -> str:
    for category in factor.categories:
        if label_key(category) == label_key(str(typed)):
            return category
    template = "{name} was never '{typed}'. It was: {categories}."
    raise InputError("unknown_category", template, name=factor.name, typed=typed, categories=factor.categories)


def range_for(variable: Variable, typed: object) -> tuple[float, float]:
    """From `low:high`, or a pair."""
    parts = list(typed) if isinstance(typed, tuple | list) else str(typed).split(":")
    if len(parts) != 2 or not (low := number_for(variable, parts[0])) < (high := number_for(variable, parts[1])):
        template = "{name}={typed}: write low:high, with low below high."
        raise InputError("bad_range", template, name=variable.name, typed=typed)
    return low, high
