"""Tables with a group of columns for each solute. A row of one may be a mixture, or several separate flasks."""

from dataclasses import replace

import numpy as np

from sorbkit.chemistry.compounds import looks_organic
from sorbkit.chemistry.ions import parse_solute
from sorbkit.tables.layout.columns import Columns
from sorbkit.tables.layout.headings import Heading
from sorbkit.tables.meaning.headers import Meaning, meaning, name_and_unit

# What a solute has of its own, and a plain header for each.
_AMOUNTS = {"c0": "C0", "ce": "Ce", "q": "q", "removal": "Removal"}


def _solute_of(heading: Heading) -> str | None:
    return next((tag for tag in heading.tags if parse_solute(tag)[0] or looks_organic(tag)), None)


def with_solute_tags(headings: list[Heading]) -> list[Heading]:
    """Where headers such as `Initial Pb (mg/L)` name several solutes, each is a quantity with its solute as a tag."""
    found = [None if own.is_mapped or own.statistic else meaning(own.header) for own in headings]
    if len({parse_solute(own.solute)[0] for own in found if own and own.solute and own.quantity in _AMOUNTS}) < 2:
        return headings

    def tagged(heading: Heading, said: Meaning | None) -> Heading:
        if not (said and said.solute and said.quantity in _AMOUNTS) or said.strange:
            return heading
        solute = said.solute.capitalize() if said.solute.islower() else said.solute
        if solute in heading.tags:
            return heading
        unit = name_and_unit(heading.header)[1]
        above = [tag for tag in heading.tags if tag not in heading.header]
        return replace(heading, core=_AMOUNTS[said.quantity] + (f" ({unit})" if unit else ""), tags=(*above, solute))

    return list(map(tagged, headings, found))


def initial_columns(headings: list[Heading]) -> dict[str, int]:
    """By solute, the position of its own C0; empty unless there are several, with one each."""
    own = [(_solute_of(heading), at) for at, heading in enumerate(headings) if heading.quantity == "c0"]
    found = {solute: at for solute, at in own if solute}
    return found if len(found) == len(own) > 1 else {}


def by_solute(table: Columns) -> dict[tuple[str, ...], list[int]]:
    """The columns of each solute that has its own C0, with those that all share. It need not have a result."""
    return {
        (solute,): [
            at
            for at, heading in enumerate(table.headings)
            if _solute_of(heading) == solute or (_solute_of(heading) is None and not heading.is_result)
        ]
        for solute in initial_columns(table.headings)
    }


def rows_are_flasks(table: Columns) -> bool:
    """Whether the layout or the numbers show that the solutes of a row were together.

    Separate experiments stand side by side, each C0 beside its result, and have no need of a zero.
    """
    initial = list(initial_columns(table.headings).values())
    if not initial:
        return False
    if not any(min(initial) < at < max(initial) for at in table.results):
        return True
    c0 = np.array([table.numbers(at) for at in initial])
    is_absent_somewhere = ((c0 == 0).any(axis=0) & (c0 > 0).any(axis=0)).any()
    levels = [len(set(own[own > 0])) for own in c0]
    return bool(is_absent_somewhere or min(levels) == 1 < max(levels))
