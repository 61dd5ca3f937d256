"""How a table would be read, for a front that shows the cells and asks its questions beside each column."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from sorbkit.api.model import Model
from sorbkit.api.reading import Checked, read_or_asked
from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.experiments.audit.rules import NO_Q
from sorbkit.experiments.columns import Column
from sorbkit.experiments.findings import Finding, FindingKind, on_their_sheets
from sorbkit.experiments.source import Source
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.tables.joining.gathering import gather
from sorbkit.tables.layout.sheet import Sheet, side_by_side
from sorbkit.tables.meaning.column_map import ColumnError
from sorbkit.tables.options import Options, TableLike, Tables
from sorbkit.tables.queries import read_query
from sorbkit.tables.writing.marking import blocks_table, marks
from sorbkit.uncertainty.calibrating import check_solutes, is_impossible, tables_own_flasks

_IMPOSSIBLE_RESULT = FindingKind(
    "impossible_result",
    "The uptake is negative, or more than the flask held (C0/dose). Correct it in your file: it calibrates nothing, "
    "and among confirmation runs it counts as a miss.",
)


@dataclass(frozen=True, eq=False)
class Topic:
    """The findings of one `code`, and the keys of their rows. Those that leave rows out have a `reason`."""

    code: str
    reason: str
    keys: frozenset[int]
    findings: list[Finding]

    @property
    def size(self) -> int:
        return len(self.keys)


@dataclass(frozen=True, eq=False)
class Preview:
    """As much as could be read of a table. Without a `problem`, `used` has the keys of the rows that count."""

    problem: Message | InputError | None = None
    sheet: Sheet | None = None
    columns: Sequence[Column] = ()
    findings: Sequence[Finding] = ()
    source: Source = field(default_factory=Source)
    used: frozenset[int] = frozenset()
    checked: Checked | None = None

    @cached_property
    def marks(self) -> dict[tuple[int, int], list[Finding]]:
        """The findings on each cell, by its row's key and its column's position."""
        return marks(self.findings, self.columns, self.sheet) if self.sheet else {}

    @property
    def blocks(self) -> pd.DataFrame:
        return blocks_table(self.source)

    @cached_property
    def topics(self) -> list[Topic]:
        """Those that cost rows come first. A row with several reasons counts under the first, so they add up."""
        by_code: dict[str, list[Finding]] = {}
        for finding in self.findings:
            by_code.setdefault(finding.code, []).append(finding)
        topics, counted = [], set(self.used)
        for code, own in by_code.items():
            keys = {key for finding in own for key in finding.keys}
            left_out = keys - counted if own[0].excludes else set()
            counted |= left_out
            topics.append(Topic(code, own[0].kind.reason if left_out else "", frozenset(left_out or keys), own))
        return sorted(topics, key=lambda topic: (not topic.reason, bool(topic.size), -topic.size))


def cells_as_typed(table: Tables, options: Options) -> Sheet:
    """The cells of all blocks that may hold flasks, before their meaning is known."""
    sheets = gather(table, replace(options, columns=None)).sheets()
    keys = pd.Index([key for own in sheets for key in own.cells.index])
    return side_by_side({sheet: sheet.columns for sheet in sheets}, keys)


def _refused(error: InputError, table: Tables, options: Options) -> Preview:
    """With the cells and the headers, wherever the file opens: describing a column may be the cure."""
    sheet = None
    with suppress(InputError):
        sheet = cells_as_typed(table, options)
    if isinstance(error, ColumnError):
        return Preview(error.problem, sheet, error.columns)
    return Preview(error, sheet, sheet.columns if sheet else ())


def preview_experiments(table: Tables, options: Options) -> Preview:
    """As `check`, `fit` and `curves` read it."""
    try:
        read = read_or_asked(table, options)
    except InputError as error:
        return _refused(error, table, options)
    if isinstance(read, ColumnError):
        return _refused(read, table, options)
    own = read.experiments
    return Preview(None, read.sheet, own.columns, own.findings, own.source, frozenset(own.responses.index), read)


def preview_design(table: Tables, options: Options) -> Preview:
    """The cells and their headers. What is a factor and what a response depends on the question."""
    with suppress(InputError):
        sheet = cells_as_typed(table, options)
        return Preview(None, sheet, sheet.columns)
    return Preview()


def _on_results(frame: pd.DataFrame, model: Model) -> list[Finding]:
    """What calibration or confirmation would meet in these measurements, said before either begins."""
    return [
        *NO_Q.where(frame["q"].isna(), *MEASUREMENTS),
        *_IMPOSSIBLE_RESULT.where(is_impossible(frame), *MEASUREMENTS),
        *tables_own_flasks(frame, model.predictor.train),
    ]


def preview_rows(
    model: Model, table: TableLike, options: Options, *, measured: bool = False, partial: bool = False
) -> Preview:
    """As a model reads it; see `read_query`."""
    known = model.predictor.known
    try:
        query = read_query(table, known, options, measured=measured, partial=partial)
        if measured:
            check_solutes(query.frame, model.predictor.train)
    except InputError as error:
        refused = _refused(error, table, options)
        if not isinstance(error, ColumnError):
            with suppress(InputError):  # read as leniently as can be, to show what the columns were taken for
                lenient = read_query(table, known, replace(options, materials="own"), measured=measured, partial=True)
                return replace(refused, sheet=lenient.sheet, columns=lenient.columns)
        return refused
    used = query.frame.dropna(subset="q") if measured else query.frame
    findings = list(dict.fromkeys([*query.findings, *query.on_cells]))
    findings += on_their_sheets(_on_results(query.frame, model), query.source) if measured else []
    return Preview(None, query.sheet, query.columns, findings, query.source, frozenset(used.index))
