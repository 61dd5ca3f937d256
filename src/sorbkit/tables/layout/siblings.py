"""What its neighbours and its numbers say of a column: that it is a replicate, a mean or a fit."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.tables.layout.columns import Columns
from sorbkit.tables.layout.headings import RESULTS, Heading, is_setting
from sorbkit.tables.layout.solutes_across import with_solute_tags
from sorbkit.tables.layout.titles import with_coexisting_ions, with_corner, with_values
from sorbkit.tables.meaning.headers import name_and_unit, quantity_of
from sorbkit.tables.meaning.vocabulary import (
    SPREADS,
    Statistic,
    is_replicate,
    mentions_fit,
    numbered,
)

# Columns that have names of their own (A, B, C) are replicates if they typically differ by less than this share.
_VERY_ALIKE = 0.08


def _without_text(table: Columns) -> None:
    """A result's name was taken to hold to its right, but not over a column of text."""
    for at, heading in enumerate(table.headings):
        if heading.tags and heading.tags[-1] == heading.header and heading.core and not table.may_hold_results(at):
            table.headings[at] = Heading(heading.header, heading.header if quantity_of(heading.header) else None)


def _with_fits(table: Columns) -> None:
    """`Langmuir` over q alone makes it a fitted q. Over Ce and q, it is only the title of a plot."""
    of_settings = {tag for own in table.headings if own.quantity not in ("q", "removal", None) for tag in own.tags}
    for at, heading in enumerate(table.headings):
        fits = [tag for tag in heading.tags if mentions_fit(tag) and (tag in heading.header or tag not in of_settings)]
        table.headings[at] = replace(heading, is_fitted=bool(fits) and not heading.is_mapped)


def _stem(heading: Heading) -> tuple[object, ...] | None:
    """What the columns of one numbered set share."""
    found = numbered(heading.tags[-1]) if heading.tags and heading.core and not heading.statistic else None
    return (heading.quantity, heading.tags[:-1], found[0]) if found else None


def _are_replicates(table: Columns, positions: list[int]) -> bool:
    """Columns numbered from 1 are replicates if a word says so, if their mean follows, or if they agree closely."""
    tags = [table.headings[at].tags[-1] for at in positions]
    numbers = sorted(own[1] for tag in tags if (own := numbered(tag)))
    # One may have been lost, or moved.
    if len(tags) < 2 or numbers[0] != 1 or numbers[-1] > len(tags) + 1 or len(set(numbers)) < len(tags):
        return False
    if "=" in tags[0] or is_setting(tags[0]):
        return False
    if tags[0].isdecimal() or is_replicate(tags[0].split()[-1]) or is_replicate(tags[0]):
        return True
    mean, after = np.mean([table.numbers(at) for at in positions], axis=0), positions[-1] + 1
    is_code = re.match("[A-Z]{2}", tags[0])
    agree = not is_code and all(table.are_alike(positions[0], at, _VERY_ALIKE) for at in positions[1:])
    return agree or (after < len(table.headings) and table.is_rounded_from(after, mean))


def _with_numbered_replicates(table: Columns) -> None:
    sets: dict[tuple[object, ...], list[int]] = {}
    for at, heading in enumerate(table.headings):
        if stem := _stem(heading):
            sets.setdefault(stem, []).append(at)
    for positions in sets.values():
        if _are_replicates(table, positions):
            for number, at in enumerate(positions, 1):
                *others, last = table.headings[at].tags
                # `BC300 rep 1` is still of BC300.
                label = re.sub(r"(?i)[ _-]*(\b|_)(r|rep\w*|trial|run)[ ._#-]*\d+$", "", last)
                tags = (*others, *([label] if label and label != last else []))
                table.headings[at] = replace(table.headings[at], tags=tags, replicate=number)


def _as_statistic(table: Columns, at: int) -> Statistic | None:
    """The statistic that a column holds of the replicates before it, whatever it is called."""
    last = next((own for own in (at - 1, at - 2) if own >= 0 and table.headings[own].replicate), None)
    if last is None or (last == at - 2 and not table.headings[at - 1].statistic):
        return None
    count = table.headings[last].replicate or 0
    values = np.array([table.numbers(own) for own in range(max(last - count + 1, 0), last + 1)])
    if len(values) > 1 and table.has_numbers(at):
        if table.is_rounded_from(at, values.mean(axis=0)) and not table.headings[at].replicate:
            return Statistic.MEAN
        if any(table.is_rounded_from(at, values.std(axis=0, ddof=lost)) for lost in (0, 1)):
            return Statistic.SD
    return None


def _has_other_unit(heading: Heading, result: Heading) -> bool:
    """A mean under `Remoção (%)` is not that of the q on its left, though the name is not known."""
    dimension = str(GLOSSARY[str(result.quantity)].dimension)
    units = (name_and_unit(tag)[1] for tag in heading.tags if not heading.core)
    return any(is_unit(unit) and not parse_unit(unit, dimension) for unit in units)


def _with_neighbours(table: Columns) -> None:
    """A mean or an error is of the result on its left; a like column with no header of its own is a replicate."""
    repeats = Counter(heading.header for heading in table.headings)
    for at, heading in enumerate(table.headings[1:], 1):
        left = table.headings[at - 1]
        if left.quantity not in RESULTS or left.is_fitted or heading.is_mapped or _has_other_unit(heading, left):
            continue
        is_its_own = heading.core in (None, left.core) or not name_and_unit(heading.header)[1]
        # A small column that comes again after each material is its error, in whatever language.
        comes_again = repeats[heading.header] > 1 and heading.core == left.core and heading.tags != left.tags
        comes_again &= not heading.replicate
        kind = (is_its_own and _as_statistic(table, at)) or heading.statistic
        kind = kind or (
            Statistic.SD if comes_again and not left.statistic and table.is_small_beside(at, at - 1) else None
        )
        if (
            kind in SPREADS
            and heading.core
            and left.tags
            and not left.statistic
            and not table.is_small_beside(at, at - 1)
        ):
            # Beside other materials, and as large as they are, SD is sawdust.
            table.headings[at] = replace(heading, statistic=None, tags=(*heading.tags, heading.header))
        elif kind and (not heading.core or not heading.statistic or not heading.tags):
            if heading.core in (None, left.core) or not heading.statistic:
                table.headings[at] = replace(heading, core=left.core, tags=left.tags, statistic=kind)
        elif not left.statistic and (not heading.header or heading == replace(left, replicate=None)):
            count = left.replicate or 1
            if table.are_alike(at - 1, at):
                table.headings[at - 1 : at + 1] = replace(left, replicate=count), replace(left, replicate=count + 1)


def refined(
    headings: list[Heading], cells: pd.DataFrame, titles: list[str], *, has_axis: bool, measured: bool
) -> Columns:
    """With `has_axis`, the user has said what the headers across are, so numbers there count no replicates."""
    table = Columns(with_solute_tags(headings), cells, measured=measured)
    _without_text(table)
    with_coexisting_ions(table, titles)
    with_values(table, titles)
    _with_fits(table)
    if not has_axis:
        _with_numbered_replicates(table)
    _with_neighbours(table)
    with_corner(table)
    return table
