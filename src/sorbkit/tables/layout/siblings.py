"""What its neighbours and its numbers say of a column: that it is a result, a replicate, a mean or a fit."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.experiments.nominal import half_digits
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.headings import RESULTS, Heading, cut, is_setting, may_be_label, with_axes
from sorbkit.tables.meaning.cells import rough_numbers
from sorbkit.tables.meaning.headers import is_bookkeeping, is_vague_concentration, key, name_and_unit, quantity_of
from sorbkit.tables.meaning.statements import statements
from sorbkit.tables.meaning.vocabulary import (
    SPREADS,
    Statistic,
    is_replicate,
    mentions_coexisting,
    mentions_fit,
    numbered,
)

# Columns under one header are replicates if they typically differ by less than this share. Those that have names of
# their own, such as A, B and C, must agree better.
_ALIKE, _VERY_ALIKE = 0.3, 0.08
# An error is typically below this share of its value.
_LARGEST_SPREAD = 0.35
_COMPETING_ION = GLOSSARY["competing_ion"].label


class Columns:
    """A table's headings, which the functions below refine, and its first numbers.

    In one that is not `measured`, an empty column of results waits for its answers.
    """

    def __init__(self, headings: list[Heading], cells: pd.DataFrame, *, measured: bool) -> None:
        self.headings, self._cells, self._measured = list(headings), cells, measured
        self._numbers: dict[int, np.ndarray] = {}

    def numbers(self, position: int) -> np.ndarray:
        if position not in self._numbers:
            self._numbers[position] = rough_numbers(self._cells.iloc[:, position])
        return self._numbers[position]

    def has_numbers(self, position: int) -> bool:
        return bool(np.isfinite(self.numbers(position)).any())

    def may_hold_results(self, position: int) -> bool:
        return self.has_numbers(position) or (not self._measured and self.is_empty(position))

    def is_empty(self, position: int) -> bool:
        return not any(map(text_of, self._cells.iloc[:, position]))

    def is_small_beside(self, position: int, other: int) -> bool:
        own, theirs = np.abs(self.numbers(position)), np.abs(self.numbers(other))
        return bool(2 * (own <= _LARGEST_SPREAD * theirs).sum() >= np.isfinite(own + theirs).sum())

    def is_rounded_from(self, position: int, values: np.ndarray) -> bool:
        own = self.numbers(position)
        finest = (np.min(half_digits(each), where=np.isfinite(each), initial=1) for each in (own, values))
        agree = np.abs(own - values) <= max(finest) * (1 + 1e-6)
        return bool((agree | (np.isnan(own) & np.isnan(values))).all())

    def are_copies(self, one: int, other: int) -> bool:
        return self.is_rounded_from(one, self.numbers(other))

    def are_alike(self, one: int, other: int, within: float = _ALIKE) -> bool:
        ours, theirs = self.numbers(one), self.numbers(other)
        is_close = np.abs(ours - theirs) <= within * np.abs(ours + theirs) / 2
        return 2 * is_close.sum() > np.isfinite(ours + theirs).sum() and not self.are_copies(one, other)

    @property
    def results(self) -> list[int]:
        """Where the column map names a quantity's columns, no others count."""
        mapped = {heading.quantity for heading in self.headings if heading.is_mapped}
        return [
            at
            for at, heading in enumerate(self.headings)
            if heading.is_result and (heading.is_mapped or heading.quantity not in mapped)
            if self.may_hold_results(at)
        ]


def _by_unit(headings: list[Heading]) -> str | None:
    """`BC300 (mg/g)` and `BC500 (mg/g)` beside a condition are uptakes."""
    units = Counter(name_and_unit(heading.header)[1] for heading in headings[1:] if not heading.core)
    first = headings[0].quantity
    if first and GLOSSARY[first].role == "condition" and len(units) == 1 and units.total() > 1:
        unit = next(iter(units))
        return f"q ({unit})" if parse_unit(unit, "uptake") else "Removal (%)" if unit == "%" else None
    return None


def _with_values(table: Columns, titles: list[str]) -> None:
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


def _with_corner(table: Columns) -> None:
    """A name in the first cell of the header, over an empty column, is the table's."""
    corner = table.headings[0]
    if corner.header and not (corner.core or corner.is_mapped or is_bookkeeping(corner.header)) and table.is_empty(0):
        table.headings[1:] = [replace(own, tags=(corner.header, *own.tags)) for own in table.headings[1:]]


def _with_coexisting_ions(table: Columns, titles: list[str]) -> None:
    """Under a title that speaks of coexisting ions, `Ion` is not the solute, nor `Concentration (mM)` its C0."""
    for at, heading in enumerate(table.headings if any(map(mentions_coexisting, titles)) else ()):
        name, unit = name_and_unit(heading.header)
        if heading.is_mapped:
            continue
        if key(name) in ("ion", "ions", "cation", "cations", "anion", "anions", "salt"):
            table.headings[at] = Heading(_COMPETING_ION, _COMPETING_ION)
        elif is_vague_concentration(heading.header) and parse_unit(unit, "molarity"):
            header = f"{_COMPETING_ION} concentration ({unit})"
            table.headings[at] = Heading(header, header)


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
    table = Columns(headings, cells, measured=measured)
    _without_text(table)
    _with_coexisting_ions(table, titles)
    _with_values(table, titles)
    _with_fits(table)
    if not has_axis:
        _with_numbered_replicates(table)
    _with_neighbours(table)
    _with_corner(table)
    return table
