"""What a user says of column runs, beside their tables."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field

from sorbkit.chemistry.units import Unit
from sorbkit.system.errors import InputError
from sorbkit.tables.column_runs.facts import FACTS, Amount, Stated, c0_of, solute_named, typed_amount, unit_of
from sorbkit.tables.column_runs.headers import share_unit
from sorbkit.tables.options import TableLike

# A number in the fact's own unit, or a text with any unit.
Given = float | str


def given_amount(name: str, value: object, like: str | None = None) -> Amount:
    """An option's value, in the dimension of the fact that it is `like`."""
    fact = FACTS[like or name]
    is_readable = isinstance(value, str | numbers.Real)
    amount = typed_amount(value, fact.dimension, unit_of(fact.unit or "-", fact.dimension)) if is_readable else None
    if amount is None:
        template = "{name} '{given}' cannot be read. Give a number with its unit, such as {example}."
        raise InputError("bad_option", template, name=name.replace("_", " "), given=value, example=fact.example)
    return amount


@dataclass(frozen=True)
class RunOptions:
    """`facts` are by the names of `facts.FACTS`, and hold for each run whose table leaves them out.

    C0 may be a mapping by solute. `beds` is a table with a row of facts for each run, which go before all others.
    `time_unit` and `outlet_unit` are for headers that give none.
    """

    facts: Mapping[str, Given | Mapping[str, Given] | None] = field(default_factory=dict)
    beds: TableLike | None = None
    solute: str | None = None
    time_unit: str | None = None
    outlet_unit: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def stated(self) -> Stated:
        stated: Stated = {}
        for name, given in self.facts.items():
            if name == "c0" and isinstance(given, Mapping):
                stated |= {c0_of(solute_named(own) or own): given_amount(name, given[own]) for own in given}
            elif given is not None:
                stated[name] = given_amount(name, given)
        return stated

    def of_time(self) -> Unit | None:
        unit = unit_of(self.time_unit, "time") if self.time_unit else None
        if self.time_unit and not unit:
            raise InputError("bad_option", "'{given}' is no unit of time. Use s, min, h or d.", given=self.time_unit)
        return unit

    def of_outlet(self) -> Unit | None:
        spelling = self.outlet_unit
        unit = share_unit(spelling) or unit_of(spelling, "concentration") if spelling else None
        if spelling and not unit:
            template = "'{given}' is no unit of an outlet. Use C/C0, % or a concentration's, such as mg/L."
            raise InputError("bad_option", template, given=spelling)
        return unit
