"""Tables with a group of columns for each solute. A row of one may be a mixture, or several separate flasks."""

import re
from dataclasses import replace

import numpy as np

from sorbkit.chemistry.compounds import looks_organic
from sorbkit.chemistry.ions import may_be_organic, parse_solute
from sorbkit.chemistry.units import parse_unit
from sorbkit.tables.layout.columns import Columns
from sorbkit.tables.layout.headings import Heading, heading_of
from sorbkit.tables.meaning.headers import is_usual_solute, meaning, name_and_unit, quantity_of
from sorbkit.tables.meaning.vocabulary import numbered, statistic

# What a solute has of its own, and a plain header for each.
_AMOUNTS = {"c0": "C0", "ce": "Ce", "q": "q", "removal": "Removal"}


def _is_solute(text: str) -> bool:
    return bool(parse_solute(text)[0] or looks_organic(text))


def _solute_of(heading: Heading) -> str | None:
    return next(filter(_is_solute, heading.tags), None)


def _as_symbol(tag: str) -> str:
    return tag.capitalize() if len(tag) == 2 and parse_solute(tag)[0] and not may_be_organic(tag) else tag


def _by_a_word(heading: Heading) -> Heading | None:
    """With the one word of its header that names a solute taken out, and made a tag."""
    name, unit = name_and_unit(heading.header)
    words = re.split(r"[ _]+", name)
    solutes = [word for word in words if _is_solute(word) and quantity_of(f"{word} (mg/L)") not in _AMOUNTS]
    if len(solutes) != 1:
        return None
    rest = " ".join(word for word in words if word not in solutes) + (f" ({unit})" if unit else "")
    found, above = heading_of([rest], lambda _: None), [tag for tag in heading.tags if tag not in heading.header]
    if found.quantity not in _AMOUNTS or found.statistic or not all(map(numbered, found.tags)):
        return None
    return replace(heading, core=found.core, tags=(*above, *solutes, *found.tags), statistic=None)


def _tagged(heading: Heading, with_c0: set[str | None]) -> Heading:
    """`Initial Pb (mg/L)` or `Ce MB 2 (mg/L)` as a quantity with its solute as a tag.

    `with_c0` are the solutes that have a C0: without one, `Ce CV` is a coefficient of variation and no dye's.
    """
    by_word = None if heading.is_mapped else _by_a_word(heading)
    if heading.is_mapped or heading.statistic:
        return by_word if by_word and statistic(str(own := _solute_of(by_word))) and own in with_c0 else heading
    said, unit = meaning(heading.header), name_and_unit(heading.header)[1]
    if not (said and said.solute and said.quantity in _AMOUNTS) or said.strange:
        return by_word or heading
    solute = said.solute.capitalize() if said.solute.islower() else said.solute
    if solute in heading.tags:
        return heading
    above = [tag for tag in heading.tags if tag not in heading.header]
    return replace(heading, core=_AMOUNTS[said.quantity] + (f" ({unit})" if unit else ""), tags=(*above, solute))


def _as_initial(heading: Heading, measured: set[str]) -> Heading:
    """Beside `Pb removal (%)`, a bare `Pb (mg/L)` is its C0; and so is `Pb` under `C0 (mg/L)`."""
    name, unit = name_and_unit(heading.header)
    above = [tag for tag in heading.tags if quantity_of(tag) == "c0"]
    if heading.is_mapped or heading.quantity in _AMOUNTS or not _is_solute(name):
        return heading
    if above:
        return replace(heading, core=above[0], tags=(name,))
    is_concentration = unit != "ppm" and parse_unit(unit, "concentration")
    return replace(heading, core=f"C0 ({unit})", tags=(name,)) if is_concentration and name in measured else heading


def with_solute_tags(headings: list[Heading]) -> list[Heading]:
    """Where the headers name several solutes, each is a quantity with its solute as a tag."""
    with_c0 = {_solute_of(own) for own in map(_by_a_word, headings) if own and own.quantity == "c0"}
    found = [_tagged(own, with_c0) for own in headings]
    if not any(own.quantity == "c0" for own in found):
        names = [name_and_unit(own.header)[0] for own in found]
        of_results = {str(_solute_of(own)) for own in found if own.is_result and own.quantity != "ce"}
        is_question = not any(own.is_result for own in found)
        found = [_as_initial(own, set(filter(is_usual_solute, names)) if is_question else of_results) for own in found]
    solutes = {_solute_of(own) for own in found if own.quantity in _AMOUNTS} - {None}
    if all(own.header == own.header.upper() for own in headings):  # elsewhere `PB` may be a pine biochar
        found = [replace(own, tags=tuple(map(_as_symbol, own.tags))) for own in found]
    return found if len({parse_solute(str(own))[0] or own for own in solutes}) > 1 else headings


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
