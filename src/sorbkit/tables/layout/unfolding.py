"""Unfold a wide table, with materials, temperatures or replicates across, to one row for each flask."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, is_label
from sorbkit.tables.layout.columns import Columns
from sorbkit.tables.layout.headings import RESULTS, Heading, cut
from sorbkit.tables.layout.solutes_across import by_solute, initial_columns
from sorbkit.tables.meaning.headers import quantity_of
from sorbkit.tables.meaning.vocabulary import SPREADS, Statistic, mentions_experiment, mentions_fit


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


def _with_partners(table: Columns) -> None:
    """Where only each q has a name, as in an export from Origin, the Ce or the time before it is its own."""
    headings = table.headings
    counts = Counter(heading.header for heading in headings)
    for at in reversed(range(len(headings) - 1)):
        own, after = headings[at], headings[at + 1]
        if own.core and not own.tags and counts[own.header] > 1 and after.is_result and after.quantity != own.quantity:
            headings[at] = replace(own, tags=after.tags)


def _by_tags(table: Columns) -> dict[tuple[str, ...], list[int]]:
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


def _by_repeats(table: Columns) -> list[list[int]]:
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


def _replicates(table: Columns, positions: list[int]) -> list[dict[int, int]]:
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
    # `Mean` or `BC300`, under the name of the result.
    stands_for_it = heading.is_result and not heading.is_mapped and quantity_of(heading.header) != heading.quantity
    stands_for_it &= bool(heading.statistic) or not cut(heading.header)
    if heading.core and not heading.is_fitted and (is_unfolded or stands_for_it):
        return heading.core
    return heading.header


def _summed_up(headings: list[Heading], positions: list[int], replicates: list[dict[int, int]]) -> list[int]:
    """The columns that hold the replicates' mean or error."""
    of_replicates = {at for own in replicates for at in own.values()}
    replicated = {headings[at].quantity for at in of_replicates}
    return [at for at in positions if at not in of_replicates and headings[at].quantity in replicated]


def _first_own(positions: list[int], shared: set[int]) -> int:
    return next((at for at in positions if at not in shared), positions[0])


def _group(table: Columns, positions: list[int], shared: set[int], *, with_replicates: bool, wide: bool) -> Group:
    headings = table.headings
    replicates = _replicates(table, positions) if with_replicates else []
    set_aside = _summed_up(headings, positions, replicates)
    later = {at for own in replicates[1:] for at in own.values()}
    positions = [at for at in positions if at not in later and at not in set_aside]
    # The cell that a row is known by must be the group's own.
    own = [at for at in (replicates[0] if replicates else positions) if headings[at].is_result and at not in shared]
    anchor = min(own, key=lambda at: RESULTS.index(str(headings[at].quantity)), default=_first_own(positions, shared))
    headers = [
        _header(headings[at], (wide and bool(headings[at].tags)) or bool(replicates and at in replicates[0]))
        for at in positions
    ]
    fits = any(headings[at].is_fitted for at in positions)
    return Group(
        positions, headers, anchor, (), replicates, not shared, fits, tuple(headings[at].header for at in set_aside)
    )


def unfold(table: Columns, *, with_replicates: bool) -> list[Group]:
    """The groups of a table's columns; a tidy table is one."""
    headings = table.headings
    _with_partners(table)
    tagged = _by_tags(table)
    of_solutes = by_solute(table) if len(tagged) < len(initial_columns(headings)) else {}
    parts = list((of_solutes or tagged).items()) or [((), own) for own in _by_repeats(table)]
    parts = parts if len(parts) > 1 else [((), list(range(len(headings))))]
    shared = {at for at, uses in Counter(at for _, positions in parts for at in positions).items() if uses > 1}
    return [
        replace(
            _group(table, positions, shared, with_replicates=with_replicates, wide=len(parts) > 1),
            tags=(*tags, *_shared_tags(table, (*tags, *initial_columns(headings)))),
        )
        for tags, positions in parts
        if len(parts) == 1 or of_solutes or set(positions).intersection(table.results) - shared
    ]


def _shared_tags(table: Columns, own: tuple[str, ...]) -> tuple[str, ...]:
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
