"""Cut a table's cells out of its sheet, as pieces with one row for each flask."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import is_condition
from sorbkit.chemistry.units import is_unit
from sorbkit.experiments.findings import FindingKind
from sorbkit.experiments.source import LANE
from sorbkit.tables.files.grid import check_size
from sorbkit.tables.layout.canvas import Canvas, text_of
from sorbkit.tables.layout.described import Described
from sorbkit.tables.layout.faults import check_lengths, refuse_uncalculated
from sorbkit.tables.layout.headings import RESULTS, Heading, Mapped, heading_of, is_setting, stacked
from sorbkit.tables.layout.piece import Level, Piece, Site
from sorbkit.tables.layout.regions import Region
from sorbkit.tables.layout.rows import Section
from sorbkit.tables.layout.siblings import refined
from sorbkit.tables.layout.solutes_across import initial_columns, rows_are_flasks
from sorbkit.tables.layout.summaries import summary_rows
from sorbkit.tables.layout.unfolding import Group, unfold, unfolded_cells
from sorbkit.tables.meaning.cells import rough_numbers
from sorbkit.tables.meaning.headers import is_bookkeeping, name_and_unit, quantity_of
from sorbkit.tables.meaning.statements import may_be_constant, statements

NOT_DATA = FindingKind(
    "not_data", "These rows hold a note, a repeated header or a summary, not an experiment. They were skipped."
)
HIDDEN_ROW = FindingKind(
    "hidden_row", "These rows are hidden or filtered out, so they were left out. Unhide any that count."
)
_DITTOS = ('"', "''", "”", "〃", "同上", "idem", "Idem", "ditto", "Ditto", "-do-", "same", "as above", "same as above")


@dataclass(frozen=True)
class Purpose:
    """What the reading is for. Rows that are not `measured` are questions, whose replicates need only one answer.

    `own_inputs` are the keys of a model's inputs that are not in the glossary, which a sheet may state as constants.
    """

    mapped: Mapped
    measured: bool = True
    own_inputs: frozenset[str] = frozenset()


def _tag_constants(tag: str, across: str | None) -> tuple[dict[str, str], str]:
    """What a tag states, and what is left of it."""
    name, is_named, value = tag.rpartition(" = ")
    stated = statements(tag, bare=True)
    if is_named and may_be_constant(name) and "=" not in name and not stated.constants:
        return {name: value}, ""
    return ({across: tag}, "") if across else (stated.constants, stated.rest)


def _without_dittos(cells: pd.DataFrame) -> pd.DataFrame:
    marks = {at: is_ditto for at, own in cells.items() if own.dtype != float and (is_ditto := own.isin(_DITTOS)).any()}
    if marks:
        cells = cells.copy()
        for at, is_ditto in marks.items():
            cells[at] = cells[at].to_numpy(object)[np.maximum.accumulate(np.arange(len(cells)) * ~is_ditto.to_numpy())]
    return cells


def _with_settings(headings: list[Heading], cells: pd.DataFrame) -> tuple[list[Heading], pd.DataFrame]:
    """Samples called `pH 2` and `pH 3`, or `5 min` and `1 h`, are that condition's values, if no other one varies."""
    first, labels = headings[0], cells.iloc[:, 0]
    names_rows = (first.quantity == "material" or is_bookkeeping(first.header)) and not first.is_mapped
    if not names_rows or labels.nunique() < 2 or not all(is_setting(text_of(own)) for own in labels.unique()):
        return headings, cells
    stated = [statements(text_of(label), bare=True).constants for label in labels]
    quantities = {quantity_of(header) for own in stated for header in own}
    conditions = {own.quantity: at for at, own in enumerate(headings) if is_condition(own.quantity)}
    varies_another = any(cells.iloc[:, at].nunique() > 1 for at in conditions.values())
    if len(quantities) > 1 or quantities & set(conditions) or varies_another:
        return headings, cells
    header, cells = next(iter(stated[0])), cells.copy()
    cells.isetitem(0, [f"{value} {name_and_unit(h)[1]}".strip() for own in stated for h, value in own.items()])
    return [Heading(header, header), *headings[1:]], cells


def _without_absent(cells: pd.DataFrame, *, zero_is_absent: bool) -> pd.DataFrame:
    """One solute's columns, without the flasks that held none of it. Outside mixtures, a zero marks a control."""
    c0 = cells.iloc[:, list(map(quantity_of, cells.columns)).index("c0")]
    results = cells.loc[:, [name in RESULTS for name in map(quantity_of, cells.columns)]]
    is_blank = pd.concat([c0, results], axis=1).map(text_of).isin(["", "-", "–", "—"]).all(axis=1)
    return cells[~(is_blank | (zero_is_absent & (rough_numbers(c0, len(c0)) == 0)))]


def pieces_of(
    headings: list[Heading],
    cells: pd.DataFrame,
    titles: list[str],
    purpose: Purpose,
    site_of: Callable[[Group], Site],
    keys_of: Callable[[np.ndarray, np.ndarray], np.ndarray],
    across: str | None = None,
) -> Iterator[Piece]:
    """The pieces of a table whose index is its row numbers. `keys_of` takes those, and the positions of columns."""
    headings, cells = _with_settings(headings, _without_dittos(cells))
    has_results = purpose.measured or any(heading.quantity in RESULTS for heading in headings)
    is_summary = summary_rows(cells.set_axis([own.header for own in headings], axis=1), has_results=has_results)
    summaries, cells = cells.index[is_summary].to_numpy(), cells[~is_summary] if is_summary.any() else cells
    table = refined(headings, cells, titles, has_axis=bool(across), measured=purpose.measured)
    groups = unfold(table, with_replicates=purpose.measured)
    check_size(len(cells) * sum(len(group.replicates) or 1 for group in groups), 1)
    has_own_c0 = len(groups) > 1 and bool(initial_columns(table.headings))
    shares_rows = has_own_c0 and rows_are_flasks(table)
    for group in groups:
        own, anchors = unfolded_cells(cells, group)
        own = own.set_axis(keys_of(own.index.to_numpy(), anchors))
        own.columns = pd.Index(
            [name or f"Unnamed {at + 1}" for name, at in zip(own.columns, group.positions, strict=True)]
        )
        if len(groups) > 1 or group.replicates:  # a group may be shorter than its neighbours
            is_own = [name in RESULTS for name in map(quantity_of, own.columns)]
            has_result = own.loc[:, is_own].map(text_of).ne("").any(axis=1)
            is_unmeasured = not has_result.any() and (shares_rows or not (purpose.measured and any(is_own)))
            own = own if is_unmeasured else own[has_result]
        own = _without_absent(own, zero_is_absent=shares_rows) if has_own_c0 else own
        if shares_rows and purpose.measured and set(group.positions).isdisjoint(table.results) and table.results:
            # A solute that was not measured afterwards still competed, so its rows stay, with an empty result.
            own = own.assign(**{str(table.headings[table.results[0]].core): None})
        skipped = (
            [NOT_DATA.at(keys_of(summaries, np.array(group.anchor)))] if len(summaries) and group is groups[0] else []
        )
        piece = Piece(site_of(group), own, purpose.mapped, findings=tuple(skipped), has_fits=group.has_fits)
        rests: list[str] = []
        for tag in group.tags:
            constants, rest = _tag_constants(tag, across if len(groups) > 1 else None)
            piece, rests = piece.with_constants(constants, Level.TAG.value), [*rests, rest]
        level = Level.TITLE if group.stands_alone and piece.site.area and _are_titles(groups) else Level.TAG
        names = {level: " ".join(filter(None, rests))} if any(rests) else {}
        if len(own):
            replicated = frozenset(table.headings[at].quantity for own in group.replicates for at in own)
            piece = replace(piece, replicates=len(group.replicates) or 1, replicated=replicated)
            piece = replace(piece, is_beside_others=len(groups) > 1, shares_rows=shares_rows)
            yield replace(piece, names=names, set_aside=group.set_aside)


def _are_titles(groups: list[Group]) -> bool:
    """The tags over unlike groups, or over the only one, are titles. Those over like ones name what differs."""
    return len({tuple(group.headers) for group in groups}) > 1 or len(groups) == 1


def _is_factor(label: str) -> bool:
    """Whether a section's label is a header for its first column: `Dose (g/L)`, and not `Dose 2 g/L`."""
    return is_condition(quantity_of(label)) or is_unit(name_and_unit(label)[1] or "?")


class Cutter:
    """Cuts out one table of a sheet."""

    def __init__(self, canvas: Canvas, region: Region, file: str, purpose: Purpose, said: Described | None) -> None:
        self.canvas, self.region, self.file, self.purpose, self.said = canvas, region, file, purpose, said
        self._span = region.span
        rows = [[text_of(cell) for cell in self.line(row)] for row in region.header]
        lines = [[header] for header in said.headers] if said and said.headers else stacked(rows)
        if region.turned and not quantity_of(lines[0][0]) and any(self.line(region.rows[0])[:1]):
            is_label = isinstance(self.line(region.rows[0])[0], str)
            lines[0] = ["Material"] if is_label and not (said and said.headers) else lines[0]
        self.header_lines = lines
        self.headings = [heading_of(own, purpose.mapped) for own in lines]
        self.labels = {id(own): self._label(own) for own in region.sections}
        # Under one header, each section may vary another factor, which its label names.
        self.has_factors = any(
            _is_factor(label) and not statements(label, bare=True).constants for label in self.labels.values()
        )

    def line(self, at: int) -> list[object]:
        """The table's cells in one of its rows."""
        region = self.region
        if region.turned:
            return [self.canvas.cells(row, range(at, at + 1))[0] for row in region.columns]
        cells = self.canvas.cells(at, self._span)
        if len(cells) == len(region.columns):
            return cells
        return list(itemgetter(*(column - self._span.start for column in region.columns))(cells))

    def _label(self, section: Section) -> str:
        return "" if section.label is None else next(filter(None, map(text_of, self.line(section.label))), "")

    def _keys(self, numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
        across = np.array(self.region.columns)[positions]
        return (numbers - 1) * LANE + across + 1 if self.region.turned else across * LANE + numbers

    def check(self) -> None:
        headers = [heading.header for heading in self.headings]
        check_lengths(self.canvas.grid, self.region, headers)
        refuse_uncalculated(self.canvas.grid, self.region, headers)

    def pieces(self, section: Section, titles: list[str]) -> list[Piece]:
        """The pieces of one section. `titles` may say what its unknown columns hold."""
        region, headings = self.region, self.headings
        if self.has_factors and (label := self.labels[id(section)]):
            headings = [heading_of([label], self.purpose.mapped), *headings[1:]]
        cells = pd.DataFrame([self.line(row) for row in section.rows], np.array(section.rows) + 1, dtype=object)
        kept = [at for at, own in enumerate(headings) if own.header or any(map(text_of, cells.iloc[:, at]))]
        whole = Site(self.file, self.canvas.grid.sheet, region.area(section))

        def site_of(group: Group) -> Site:
            columns = [region.columns[kept[at]] for at in group.positions]
            is_part = group.stands_alone and len(columns) < len(kept) and not group.replicates
            return replace(whole, area=region.area(section, columns)) if is_part else whole

        pieces = list(
            pieces_of(
                [headings[at] for at in kept],
                cells.iloc[:, kept] if len(kept) < len(headings) else cells,
                [self.said.values, *titles] if self.said and self.said.values else titles,
                self.purpose,
                site_of,
                lambda numbers, positions: self._keys(numbers, np.array(kept)[positions]),
                self.said.across if self.said else None,
            )
        )
        left_out = [
            kind.at(np.array(rows) + 1 + pieces[0].cells.index[0] // LANE * LANE)
            for kind, rows in ((NOT_DATA, section.skipped), (HIDDEN_ROW, section.hidden))
            if rows and pieces
        ]
        pieces[:1] = [replace(first, findings=(*first.findings, *left_out)) for first in pieces[:1]]
        return [replace(piece, table=(self, piece.cells.index[0] // LANE * (not region.turned))) for piece in pieces]
