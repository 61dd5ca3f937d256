"""From a block to its runs as they were typed: wide, long, or side by side."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.process.bed import ML_PER_L
from sorbkit.chemistry.units import Unit
from sorbkit.experiments.column_runs import Axis
from sorbkit.experiments.findings import row_list
from sorbkit.system.messages import Message
from sorbkit.system.numbers import rounded
from sorbkit.tables.column_runs.axes import Positions, axes_of, in_units
from sorbkit.tables.column_runs.blocks import Block
from sorbkit.tables.column_runs.facts import FACTS, Amount, Stated, c0_of, solute_named, unit_of
from sorbkit.tables.column_runs.headers import AXES, PERCENT, SHARE, Header, Role
from sorbkit.tables.column_runs.roles import outlets_of, panels_of, with_curves, with_named_numbers
from sorbkit.tables.column_runs.splitting import Rows, split, steady_values
from sorbkit.tables.column_runs.statements import stated_in
from sorbkit.tables.meaning.headers import key, name_and_unit, quantity_of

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


def _label(header: Header, value: str) -> str:
    """A number says little without its header: `Run 2`, `pH 5`, and `5 cm` for a height."""
    name, unit = name_and_unit(header.text)
    if not value.replace(",", "").replace(".", "").isdecimal():
        return value
    value = re.sub(r"[.,]0$", "", value)
    return f"{value} {header.unit.symbol}" if header.fact and header.unit else f"{name} {value} {unit}".strip()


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
        self.labels = {at: block.labels(at) for at, header in own.items() if header.role is Role.LABEL}
        others = [at for at, header in own.items() if header.role in (Role.CONDITION, Role.UNNAMED)]
        facts = sorted(self.facts, key=lambda at: own[at].fact != "height")  # it names a run better than its mass does
        self.settings = {at: block.labels(at) for at in (*facts, *others)}
        self.axis_header = next(header for header in own.values() if header.role in AXES)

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
        labels = {own: _label(headers[own], value) for own, value in rows.values.items()}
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
            _label(headers[own], value)
            for own, value in steady_values(self.labels | self.settings, rows.index).items()
            if own not in self.facts and quantity_of(headers[own].text) not in (None, "series", "solute")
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
        for rows in split(self.axes[0].values.dropna(), self.labels, self.settings):
            for at, twin in self._without_twins().items():
                yield self._with_facts(self._draft(at, twin, rows))


def drafts_of(block: Block, time_unit: Unit | None) -> list[Draft]:
    """None, if the block has no axis or no outlet."""
    if not any(header.role in AXES for header in block.headers):
        return []
    block = with_curves(with_named_numbers(block))
    outlets = outlets_of(block)
    drafts: list[Draft] = []
    for columns in panels_of(block, outlets) if outlets else ():
        if axes := axes_of(block, [at for at in columns if block.headers[at].role in AXES], time_unit):
            drafts += _Panel(block, columns, outlets, axes).drafts()
    return drafts
