"""What a table's title says of its columns."""

import re
from collections import Counter
from dataclasses import replace

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS, is_condition
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.tables.layout.columns import Columns
from sorbkit.tables.layout.headings import RESULTS, Heading, cut, is_setting, may_be_label, with_axes
from sorbkit.tables.meaning.headers import is_bookkeeping, is_vague_concentration, key, name_and_unit, quantity_of
from sorbkit.tables.meaning.statements import statements
from sorbkit.tables.meaning.vocabulary import (
    mentions_coexisting,
    numbered,
)

_COMPETING_ION = GLOSSARY["competing_ion"].label


def _by_unit(headings: list[Heading]) -> str | None:
    """`BC300 (mg/g)` and `BC500 (mg/g)` beside a condition are uptakes."""
    units = Counter(name_and_unit(heading.header)[1] for heading in headings[1:] if not heading.core)
    if is_condition(headings[0].quantity) and len(units) == 1 and units.total() > 1:
        unit = next(iter(units))
        return f"q ({unit})" if parse_unit(unit, "uptake") else "Removal (%)" if unit == "%" else None
    return None


def with_values(table: Columns, titles: list[str]) -> None:
    """In a table that names no result, its title or their unit may say what the unknown columns hold."""
    in_titles = (parts[0] for title in titles if (parts := cut(statements(title, bare=True).rest, MEASUREMENTS)))
    if any(heading.quantity in RESULTS for heading in table.headings):
        return
    if not (values := next(in_titles, None) or _by_unit(table.headings)):
        return
    dimension = str(GLOSSARY[str(quantity_of(values))].dimension)
    for at, heading in enumerate(table.headings[1:], 1):
        name, unit = ("", "") if is_setting(heading.header) else name_and_unit(heading.header)
        in_its_unit = bool(parse_unit(unit, dimension))
        is_named = may_be_label(heading.header) and (numbered(heading.header) or not is_bookkeeping(heading.header))
        if is_named and not heading.is_mapped and (in_its_unit or not is_unit(unit)) and table.has_numbers(at):
            tags = (
                heading.tags
                if heading.statistic
                else with_axes([*heading.tags, name if in_its_unit else heading.header])
            )
            table.headings[at] = replace(heading, core=values, tags=tuple(tags))


def with_corner(table: Columns) -> None:
    """A name in the first cell of the header, over an empty column, is the table's."""
    corner = table.headings[0]
    if corner.header and not (corner.core or corner.is_mapped or is_bookkeeping(corner.header)) and table.is_empty(0):
        table.headings[1:] = [replace(own, tags=(corner.header, *own.tags)) for own in table.headings[1:]]


def _as_ion_setting(text: str) -> str:
    """`10 mM`, over a column of results."""
    amount = re.fullmatch(r"[\d.]+ ?(\S+)", text)
    return f"{_COMPETING_ION} concentration = {text}" if amount and parse_unit(amount[1], "molarity") else text


def with_coexisting_ions(table: Columns, titles: list[str]) -> None:
    """Under a title that speaks of coexisting ions, `Ion` is not the solute, nor `Concentration (mM)` its C0.

    Nor is a bare concentration that stands next to the ions' names and starts from zero, whatever its unit.
    """
    is_titled = any(map(mentions_coexisting, titles))
    for at, heading in enumerate(table.headings):
        name, unit = name_and_unit(heading.header)
        if heading.is_mapped:
            continue
        is_beside_ions = at > 0 and table.headings[at - 1].quantity == "competing_ion" and 0 in table.numbers(at)
        if is_titled and key(name) in ("ion", "ions", "cation", "cations", "anion", "anions", "salt"):
            table.headings[at] = Heading(_COMPETING_ION, _COMPETING_ION)
        elif is_vague_concentration(heading.header) and (
            is_beside_ions or (is_titled and parse_unit(unit, "molarity"))
        ):
            header = f"{_COMPETING_ION} concentration ({unit})" if unit else f"{_COMPETING_ION} concentration"
            table.headings[at] = Heading(header, header if quantity_of(header) else None)
        elif is_titled or table.headings[0].quantity == "competing_ion":
            tags = tuple(map(_as_ion_setting, heading.tags))
            table.headings[at] = replace(heading, header=_as_ion_setting(heading.header), tags=tags)
