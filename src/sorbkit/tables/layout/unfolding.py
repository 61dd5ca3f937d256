"""Unfold a wide table, with materials, temperatures or replicates across, to one row for each flask."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS, is_label
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.experiments.nominal import half_digits
from sorbkit.tables.layout.headings import RESULTS, Heading, cut, with_axes
from sorbkit.tables.meaning.cells import rough_numbers
from sorbkit.tables.meaning.headers import is_bookkeeping, is_outcome, name_and_unit, quantity_of
from sorbkit.tables.meaning.statements import statements
from sorbkit.tables.meaning.vocabulary import SPREADS, Statistic, mentions_experiment, mentions_fit

# Columns under one header are replicates if they typically differ by less than this share.
_ALIKE = 0.3


@dataclass(frozen=True)
class Group:
    """The columns of one material, temperature or the like, by their positions, with the `headers` that they get.

    `replicates` has, for each replicate, the positions that stand in for some of those. `anchor` is the result's.
    `tags` tell it from the other groups, and a group that `stands_alone` shares no column with them.
    """

    positions: list[int]
    headers: list[str]
    anchor: int
    tags: tuple[str, ...] = ()
    replicates: list[dict[int, int]] = field(default_factory=list)
    stands_alone: bool = True
    has_fits: bool = False
    set_aside: tuple[str, ...] = ()


class _Table:
    def __init__(self, headings: list[Heading], cells: pd.DataFrame) -> None:
        self.headings, self._cells = list(headings), cells

    def numbers(self, position: int) -> np.ndarray:
        return rough_numbers(self._cells.iloc[:, position])

    def is_rounded_from(self, position: int, values: np.ndarray) -> bool:
        own = self.numbers(position)
        agree = np.abs(own - values) <= np.maximum(half_digits(own), half_digits(values))
        return bool((agree | (np.isnan(own) & np.isnan(values))).all())

    def are_copies(self, one: int, other: int) -> bool:
        return self.is_rounded_from(one, self.numbers(other))

    def are_alike(self, one: int, other: int) -> bool:
        ours, theirs = self.numbers(one), self.numbers(other)
        is_close = np.abs(ours - theirs) <= _ALIKE * np.abs(ours + theirs) / 2
        return 2 * is_close.sum() > np.isfinite(ours + theirs).sum() and not self.are_copies(one, other)

    @property
    def results(self) -> list[int]:
        """Where the column map names a quantity's columns, no others count."""
        mapped = {heading.quantity for heading in self.headings if heading.is_mapped}
        return [
            at
            for at, heading in enumerate(self.headings)
            if heading.is_result and (heading.is_mapped or heading.quantity not in mapped)
            if np.isfinite(self.numbers(at)).any()
        ]


def _by_unit(headings: list[Heading]) -> str | None:
    """`BC300 (mg/g)` and `BC500 (mg/g)` beside a condition are uptakes."""
    units = Counter(name_and_unit(heading.header)[1] for heading in headings[1:] if not heading.core)
    first = headings[0].quantity
    if first and GLOSSARY[first].role == "condition" and len(units) == 1 and units.total() > 1:
        unit = next(iter(units))
        return f"q ({unit})" if parse_unit(unit, "uptake") else "Removal (%)" if unit == "%" else None
    return None


def _with_values(table: _Table, titles: list[str]) -> None:
    """In a table that names no result, its title or their unit may say what the unknown columns hold."""
    in_titles = (parts[0] for title in titles if (parts := cut(title, MEASUREMENTS)))
    values = next(in_titles, None) or _by_unit(table.headings)
    if not values or any(heading.quantity in RESULTS for heading in table.headings):
        return
    dimension = str(GLOSSARY[str(quantity_of(values))].dimension)
    for at, heading in enumerate(table.headings[1:], 1):
        name, unit = name_and_unit(heading.header)
        is_setting = bool(statements(heading.header, bare=True).constants)
        has_other_unit = is_unit(unit) and not parse_unit(unit, dimension) and not is_setting
        has_meaning = heading.quantity or heading.is_mapped or is_outcome(heading.header) or has_other_unit
        is_variant = heading.replicate or heading.statistic
        if (is_variant or not (has_meaning or is_bookkeeping(heading.header))) and np.isfinite(table.numbers(at)).any():
            label = name if parse_unit(unit, dimension) and not is_setting else heading.header
            tags = heading.tags if is_variant else with_axes([*heading.tags, label])
            table.headings[at] = replace(heading, core=values, tags=tuple(tags))


def _with_fits(table: _Table) -> None:
    """`Langmuir` over q alone makes it a fitted q. Over Ce and q, it is only the title of a plot."""
    of_settings = {tag for own in table.headings if own.quantity not in ("q", "removal", None) for tag in own.tags}
    for at, heading in enumerate(table.headings):
        fits = [tag for tag in heading.tags if mentions_fit(tag) and (tag in heading.header or tag not in of_settings)]
        table.headings[at] = replace(heading, is_fitted=bool(fits) and not heading.is_mapped)


def _unnamed_replicate(table: _Table, at: int) -> None:
    """A column with no header of its own, beside a result like it, is a further replicate or the mean of those."""
    left = table.headings[at - 1]
    count = left.replicate or 1
    earlier = np.array([table.numbers(own) for own in range(max(at - count, 0), at)])
    if count > 1 and table.is_rounded_from(at, earlier.mean(axis=0)):
        table.headings[at] = replace(left, header="Mean", replicate=None, statistic=Statistic.MEAN)
    elif table.are_alike(at - 1, at):
        table.headings[at - 1 : at + 1] = replace(left, replicate=count), replace(left, replicate=count + 1)


def _with_neighbours(table: _Table) -> None:
    """`SD`, `Mean` or `Trial 2` alone is of the result on its left."""
    for at, heading in enumerate(table.headings[1:], 1):
        left = table.headings[at - 1]
        if left.quantity not in RESULTS or left.is_fitted or heading.is_mapped:
            continue
        if not heading.core and (heading.statistic or (heading.replicate and left.replicate)):
            table.headings[at] = replace(heading, core=left.core, tags=left.tags)
        elif not left.statistic and (not heading.header or heading == replace(left, replicate=None)):
            _unnamed_replicate(table, at)


def _by_tags(table: _Table) -> dict[tuple[str, ...], list[int]]:
    """The columns of each group that tags tell apart, if the same result stands in several or each is an experiment."""
    headings, results = table.headings, [table.headings[at] for at in table.results]
    tagged = [heading for heading in results if heading.tags]
    common = set.intersection(*(set(heading.tags) for heading in tagged)) if tagged else set()
    keys = list(dict.fromkeys(tuple(tag for tag in heading.tags if tag not in common) for heading in tagged))
    repeats = Counter(quantity for quantity, _ in {(heading.quantity, heading.tags) for heading in tagged})
    are_experiments = len(keys) > 1 and all(any(map(mentions_experiment, key)) for key in keys)
    has_plain = any(repeats[heading.quantity] > 1 and not heading.tags and not heading.statistic for heading in results)
    if not are_experiments and (max(repeats.values(), default=0) < 2 or has_plain):
        return {}
    telling = {tag for key in keys for tag in key}
    groups = {
        key: [at for at, heading in enumerate(headings) if telling.intersection(heading.tags) <= set(key)]
        for key in keys
    }
    # A group's name was taken to hold to its right, but the last group is no wider than the others.
    *others, last = ([at for at in own if telling.intersection(headings[at].tags)] for own in groups.values())
    shapes = {tuple(headings[at].core for at in own) for own in (*others, last[: len(others[0])])}
    beyond = [at for at in last[len(others[0]) :] if headings[at].quantity not in RESULTS] if len(shapes) == 1 else []
    return {key: sorted({*own, *beyond}) for key, own in groups.items()}


def _by_repeats(table: _Table) -> list[list[int]]:
    """The columns of each group, where the same headers simply come round again."""
    headings = table.headings
    results = [at for at in table.results if not (headings[at].replicate or headings[at].statistic)]
    rivals = [
        (one, other)
        for one in results
        for other in results
        if other > one + 1 and headings[one].core == headings[other].core and headings[one].tags == headings[other].tags
    ]
    if all(table.are_copies(*pair) for pair in rivals):
        return []
    counts = Counter(heading.header for heading in headings)
    start = next(at for at, heading in enumerate(headings) if counts[heading.header] > 1)
    groups: list[list[int]] = [[]]
    for at in range(start, len(headings)):
        if any(headings[at].header == headings[own].header for own in groups[-1]) and set(groups[-1]) & set(results):
            groups.append([])
        groups[-1].append(at)
    # `Time, q` after `C0, Ce, q` is another experiment, which starts at its own condition.
    if len(groups[-1]) == 1 and groups[0][-1] not in results:
        last_result = max(at for at in groups[0] if at in results)
        return [list(range(last_result + 1)), list(range(last_result + 1, len(headings)))]
    return [[*range(start), *own] for own in groups]


def _replicates(table: _Table, positions: list[int]) -> list[dict[int, int]]:
    """For each replicate, its columns, by those of the first."""
    by_quantity: dict[str | None, list[int]] = {}
    for at in positions:
        if (heading := table.headings[at]).replicate and heading.core and not heading.statistic:
            by_quantity.setdefault(heading.quantity, []).append(at)
    results = set(table.results)
    count = max((len(own) for own in by_quantity.values() if results.intersection(own)), default=0)
    columns = [own for own in by_quantity.values() if len(own) == count]
    return [{own[0]: own[number] for own in columns} for number in range(count)] if count > 1 else []


def _header(heading: Heading, is_unfolded: bool) -> str:
    if heading.statistic in SPREADS:
        return "SD" if is_unfolded and heading.statistic is Statistic.SD else heading.header
    if heading.core and heading.is_fitted and not mentions_fit(heading.header):
        return f"Fitted {heading.core}"
    stands_for_it = heading.statistic is Statistic.MEAN and not quantity_of(heading.header)
    if heading.core and not heading.is_fitted and (is_unfolded or stands_for_it):
        return heading.core
    return heading.header


def _summed_up(headings: list[Heading], positions: list[int], replicates: list[dict[int, int]]) -> list[int]:
    """The columns that were worked out from the replicates' mean, and can be worked out again for each."""
    of_replicates = {at for own in replicates for at in own.values()}
    replicated = {headings[at].quantity for at in of_replicates}
    if replicated and {"dose", "mass"} & {headings[at].quantity for at in positions}:
        replicated |= set(RESULTS)
    return [at for at in positions if at not in of_replicates and headings[at].quantity in replicated]


def _group(table: _Table, positions: list[int], shared: set[int], *, with_replicates: bool, wide: bool) -> Group:
    headings = table.headings
    replicates = _replicates(table, positions) if with_replicates else []
    set_aside = _summed_up(headings, positions, replicates)
    later = {at for own in replicates[1:] for at in own.values()}
    positions = [at for at in positions if at not in later and at not in set_aside]
    # The cell that a row is known by must be the group's own.
    own = [at for at in (replicates[0] if replicates else positions) if headings[at].is_result and at not in shared]
    anchor = min(own, key=lambda at: RESULTS.index(str(headings[at].quantity)), default=positions[0])
    headers = [
        _header(headings[at], (wide and bool(headings[at].tags)) or bool(replicates and at in replicates[0]))
        for at in positions
    ]
    fits = any(headings[at].is_fitted for at in positions)
    return Group(
        positions, headers, anchor, (), replicates, not shared, fits, tuple(headings[at].header for at in set_aside)
    )


def unfold(headings: list[Heading], cells: pd.DataFrame, titles: list[str], *, with_replicates: bool) -> list[Group]:
    """The groups of a table's columns; a tidy table is one."""
    table = _Table(headings, cells)
    _with_values(table, titles)
    is_retitled = table.headings != headings
    _with_fits(table)
    _with_neighbours(table)
    parts = list(_by_tags(table).items()) or [((), own) for own in _by_repeats(table)]
    parts = parts if len(parts) > 1 else [((), list(range(len(headings))))]
    shared = {at for at, uses in Counter(at for _, positions in parts for at in positions).items() if uses > 1}
    return [
        replace(
            _group(table, positions, shared, with_replicates=with_replicates, wide=len(parts) > 1 or is_retitled),
            tags=(*tags, *_shared_tags(table, tags)),
        )
        for tags, positions in parts
        if len(parts) == 1 or set(positions).intersection(table.results) - shared
    ]


def _shared_tags(table: _Table, own: tuple[str, ...]) -> tuple[str, ...]:
    """Tags that every result has, such as the solute in `Pb removal (%)` over its trials."""
    results = [table.headings[at] for at in table.results]
    return tuple(
        tag
        for tag in (results[0].tags if results else ())
        if tag not in own and all(tag in heading.tags for heading in results)
        if not (quantity_of(tag) and (is_label(quantity_of(tag)) or GLOSSARY[str(quantity_of(tag))].role == "target"))
    )


def unfolded_cells(cells: pd.DataFrame, group: Group) -> tuple[pd.DataFrame, np.ndarray]:
    """A group's cells, each row followed by its replicates; and the position of each one's result."""
    stand_ins = group.replicates or [{}]
    parts = [
        cells.iloc[:, [own.get(at, at) for at in group.positions]].set_axis(range(len(group.positions)), axis=1)
        for own in stand_ins
    ]
    anchors = np.tile([own.get(group.anchor, group.anchor) for own in stand_ins], len(cells))
    if len(parts) == 1:
        return parts[0].set_axis(group.headers, axis=1), anchors
    order = np.arange(len(anchors)).reshape(len(parts), -1).T.ravel()
    return pd.concat(parts).iloc[order].set_axis(group.headers, axis=1), anchors
