"""From a block to its runs as they were typed: wide, long, or side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.units import Unit
from sorbkit.experiments.column_runs import ML_PER_L, Axis
from sorbkit.experiments.findings import row_list
from sorbkit.system.messages import Message
from sorbkit.system.numbers import rounded
from sorbkit.tables.column_runs.axes import FEWEST_POINTS, Positions, axes_of, in_units
from sorbkit.tables.column_runs.blocks import Block
from sorbkit.tables.column_runs.facts import FACTS, Amount, Stated, c0_of, solute_named, unit_of
from sorbkit.tables.column_runs.headers import AXES, PERCENT, SHARE, Header, Role, header_of
from sorbkit.tables.column_runs.splitting import Rows, split
from sorbkit.tables.column_runs.statements import stated_in
from sorbkit.tables.meaning.headers import key, name_and_unit, quantity_of
from sorbkit.tables.meaning.vocabulary import Statistic, is_replicate, statistic

# A setting that moves by more than this share within a run was not steady.
_STEADY_WITHIN = 0.1


@dataclass(frozen=True, eq=False)
class Draft:
    """One run's `x` and `outlet` by row, the latter as typed and in `unit`. `inlet` is C0, if it was measured along.

    `labels` tell it from the block's other runs, and `stated` is what its own columns and headers say.
    """

    block: Block
    x: Positions
    outlet: pd.Series
    header: Header
    unit: Unit | None
    labels: list[str]
    stated: Stated
    solute: str | None
    conditions: set[str]
    inlet: pd.Series | None = None
    remarks: list[Message] = field(default_factory=list)


def _with_cobalt(block: Block) -> Block:
    """`Co (mg/L)` is the feed's concentration, unless it rises from next to nothing."""
    headers = list(block.headers)
    for at, header in enumerate(headers):
        if header.fact == "c0" and name_and_unit(header.text)[0] == "Co":
            values = block.numbers(at).values.dropna()
            if values.nunique() > len(values) / 2 and values.iloc[0] < values.max() / 4:
                headers[at] = Header(header.text, Role.OUTLET, header.unit, tag="Co")
    return replace(block, headers=headers)


def _outlets(block: Block) -> list[int]:
    """The columns of the surest kind that the block has."""
    headers = block.headers
    kinds = (
        [
            at
            for at, own in enumerate(headers)
            if own.role is Role.OUTLET and (own.is_named or own.solute or own.stated)
        ],
        *(
            [at for at, own in enumerate(headers) if own.role is role]
            for role in (Role.OUTLET, Role.REMOVAL, Role.UNNAMED)
        ),
    )
    for columns in kinds:
        read = {at: block.numbers(at) for at in columns}
        if found := [at for at, own in read.items() if (own.values.notna() | own.limits).sum() >= FEWEST_POINTS]:
            is_mean = [at for at in found if statistic(headers[at].tag) is Statistic.MEAN]
            return [at for at in found if not (is_mean and is_replicate(headers[at].tag))]
    return []


def _panels(block: Block, outlets: list[int]) -> list[range]:
    """Tables that stand side by side without a gap: an axis after an outlet starts another, if an outlet follows."""
    headers, starts = block.headers, [0]
    axes = [at for at, own in enumerate(headers) if own.role in AXES]
    for at in axes[1:]:
        is_again = key(headers[at].text) == key(headers[axes[0]].text) or headers[at].role is headers[axes[0]].role
        has_own = any(starts[-1] <= own < at for own in outlets) and any(own >= at - axes[0] for own in outlets)
        if is_again and has_own:
            leads_alike = [own.role for own in headers[at - axes[0] : at]] == [own.role for own in headers[: axes[0]]]
            if leads_alike or outlets[-1] > at:
                starts.append(at - axes[0] if leads_alike else at)
    return [range(*ends) for ends in zip(starts, [*starts[1:], len(headers)], strict=True)]


def _label(header: Header, value: str) -> str:
    """A number says little without its header: `Run 2`, `pH 5`, and `5 cm` for a height."""
    name, unit = name_and_unit(header.text)
    if not value.replace(",", "").replace(".", "").isdecimal():
        return value
    return f"{value} {unit}" if header.role is Role.FACT and unit else f"{name} {value} {unit}".strip()


def _fact_column(block: Block, at: int) -> tuple[pd.Series, Unit | None]:
    header, numbers = block.headers[at], block.numbers(at)
    dimension = FACTS[header.fact.split()[0]].dimension
    unit = header.unit or next((unit_of(own, dimension) for own in numbers.units.unique() if own), None)
    return in_units(block, at, dimension, unit or Unit("")).ffill(), unit


def _outlet_column(block: Block, at: int) -> tuple[pd.Series, Unit | None, list[Message]]:
    """The numbers in one unit, with zero for what was not detected."""
    header, numbers = block.headers[at], block.numbers(at)
    typed = {own: PERCENT if own == "%" else unit_of(own, "concentration") for own in numbers.units.unique() if own}
    unit = header.unit or next(filter(None, typed.values()), None)
    if header.unit is SHARE and "%" in typed:
        unit = PERCENT
    factors = {own: found.factor / unit.factor for own, found in typed.items() if found and unit}
    values = numbers.values * numbers.units.map(factors).fillna(1)
    is_undetected = numbers.limits | block.cells[at].map(lambda cell: isinstance(cell, str) and key(cell) == "nd")
    if header.role is Role.REMOVAL:
        values = 100 - values * (100 if values.max() <= 1 and "%" not in header.text else 1)
    remarks = []
    if len(rows := numbers.unreadable.index[numbers.unreadable]):
        template = "Under '{header}', {rows} could not be read as a number, and so was left out."
        remarks.append(Message("unreadable_cell", template, header=header.text, rows=row_list(rows)))
    return values.mask(is_undetected & values.isna(), 0.0), unit, remarks


def _from_other_axes(axes: list[Positions], rows: pd.Index) -> Stated:
    """The flow, the bed's volume or the contact time, from a run that is given along two axes."""
    spans = {own.axis: float(np.ptp(own.values[rows].dropna())) for own in axes[::-1] if own.values[rows].notna().all()}
    ratios = {
        "flow": (Axis.VOLUME, Axis.TIME, ML_PER_L),
        "bed_volume": (Axis.VOLUME, Axis.BED_VOLUMES, ML_PER_L),
        "contact_time": (Axis.TIME, Axis.BED_VOLUMES, 1),
    }
    return {
        name: Amount(factor * spans[above] / spans[below], Unit(FACTS[name].unit))
        for name, (above, below, factor) in ratios.items()
        if spans.get(above) and spans.get(below)
    }


class _Panel:
    """The columns that share one axis."""

    def __init__(self, block: Block, columns: range, outlets: list[int], axes: list[Positions]) -> None:
        self.block, self.axes = block, axes
        self.outlets = {at: _outlet_column(block, at) for at in outlets if at in columns}
        own = {at: block.headers[at] for at in columns if at not in outlets}
        self.facts = {at: _fact_column(block, at) for at, header in own.items() if header.role is Role.FACT}
        self.named = [at for at, header in own.items() if header.role is Role.LABEL]
        self.others = [at for at, header in own.items() if header.role in (Role.CONDITION, Role.UNNAMED)]
        self.axis_header = next(header for header in own.values() if header.role in AXES)

    def runs(self) -> list[Rows]:
        labels = {at: self.block.labels(at) for at in self.named}
        settings = {at: self.block.labels(at) for at in (*self.facts, *self.others)}
        return split(self.axes[0].values.dropna(), labels, settings)

    def _without_twins(self) -> dict[int, int | None]:
        """Each outlet, and the column that gives the same as C/C0."""
        headers = self.block.headers
        shares = [at for at, (_, unit, _) in self.outlets.items() if unit in (SHARE, PERCENT)]
        twins = {
            at: next((own for own in shares if key(headers[own].tag) == key(headers[at].tag)), None)
            for at in self.outlets
            if at not in shares
        }
        if len(twins) == len(shares):  # `Photometer (mg/L)` beside `C/C0`
            twins = {
                at: twins[at] or (None if headers[own].tag else own) for at, own in zip(twins, shares, strict=True)
            }
        return dict(sorted((twins | {at: None for at in shares if at not in twins.values()}).items()))

    def _with_facts(self, draft: Draft) -> Draft:
        """With the columns of facts that are its own: its tag's, its solute's, or everyone's."""
        stated, inlet, remarks = dict(draft.stated), None, list(draft.remarks)
        for at, (column, unit) in sorted(self.facts.items(), key=lambda own: len(self.block.headers[own[0]].fact)):
            header, values = self.block.headers[at], column[draft.outlet.index].bfill()
            name = "c0" if header.fact == c0_of(draft.solute) else header.fact
            if name not in FACTS or values.isna().all() or key(header.tag) not in key(draft.header.text):
                continue
            stated[name] = Amount(float(values.mean() if values.nunique() > 1 else values.iloc[0]), unit)
            if name == "c0" and values.nunique() > 1 and values.min() > 0:
                inlet = values
            elif np.ptp(values) > _STEADY_WITHIN * abs(values.mean()):
                template = "'{header}' was not steady, and its mean was used."
                remarks.append(Message("not_steady", template, header=header.text))
        return replace(draft, stated=stated, inlet=inlet, remarks=remarks)

    def _draft(self, at: int, twin: int | None, rows: Rows) -> Draft:
        headers, (values, unit, remarks) = self.block.headers, self.outlets[at]
        outlet = values[rows.index].dropna()
        labels = {own: _label(headers[own], value) for own, value in rows.values.items() if value}
        stated = _from_other_axes(self.axes, outlet.index) if len(outlet) else {}
        if twin is not None and (share_unit := self.outlets[twin][1]):
            share = self.outlets[twin][0][outlet.index] * share_unit.factor
            if (is_sure := share > share.max() / 2).any():
                c0 = float(rounded((outlet / share)[is_sure].median()))
                stated["c0"] = Amount(c0 * (unit.factor if unit else 1), unit)
        for label in (text for own, text in labels.items() if own not in self.facts):
            stated |= stated_in(label)[0]
        solutes = [label for own, label in labels.items() if quantity_of(headers[own].text) == "solute"]
        tag = headers[at].tag or self.axis_header.tag
        conditions = {
            label
            for own, label in labels.items()
            if headers[own].role is Role.CONDITION
            or quantity_of(headers[own].text) not in (None, "series", "mass", "c0")
        }
        return Draft(
            self.block,
            replace(self.axes[0], values=self.axes[0].values[outlet.index]),
            outlet,
            headers[at],
            unit,
            [*labels.values(), *filter(None, [tag])],
            stated | self.axis_header.stated | headers[at].stated,
            solute_named(solutes[0]) or solutes[0] if solutes else headers[at].solute,
            conditions,
            remarks=remarks,
        )

    def drafts(self) -> Iterator[Draft]:
        for rows in self.runs():
            for at, twin in self._without_twins().items():
                yield self._with_facts(self._draft(at, twin, rows))


def _with_named_numbers(block: Block) -> Block:
    """Bare numbers over the outlets are values of what the title names, as under `Effect of bed height (cm)`."""
    names = [title.rpartition(" of ")[2] for title in block.titles]
    name = next((own for own in names if header_of([own]).role is Role.FACT), None)
    headers = [
        header_of([name, own.text]) if name and own.text.replace(".", "").isdecimal() else own for own in block.headers
    ]
    return replace(block, headers=headers)


def drafts_of(block: Block, time_unit: Unit | None) -> list[Draft]:
    """None, if the block has no axis or no outlet."""
    if not any(header.role in AXES for header in block.headers):
        return []
    block = _with_cobalt(_with_named_numbers(block))
    outlets = _outlets(block)
    drafts: list[Draft] = []
    for columns in _panels(block, outlets) if outlets else ():
        if axes := axes_of(block, [at for at in columns if block.headers[at].role in AXES], time_unit):
            drafts += _Panel(block, columns, outlets, axes).drafts()
    return drafts
