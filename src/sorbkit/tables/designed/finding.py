"""Find the block of a table that holds a design, and read its columns with one row for each run."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.experiments.designs.runs import MAX_RUNS
from sorbkit.experiments.findings import row_list
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.designed.columns import Block, ReadColumn, read_column
from sorbkit.tables.designed.headers import UNNAMED_RESPONSE, Header, Role, header_of, variable_of
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.plain_blocks import SAYS_SIMULATED, Dialect, contents_of
from sorbkit.tables.layout.summaries import summary_rows
from sorbkit.tables.meaning.column_map import load_map
from sorbkit.tables.meaning.constants import constant_columns
from sorbkit.tables.meaning.headers import key
from sorbkit.tables.meaning.statements import statements
from sorbkit.tables.options import Options, TableLike, table_name

# A note between a design's runs does not end it.
_OF_DESIGNS = Dialect(header_of, lambda header: header.role in (Role.FACTOR, Role.RESPONSE), lambda above, below: True)
_NO_RUN = re.compile(r"(optim|predict|confirm|validat|verif|最优|最佳|验证|极差|均值).*|k ?\d|r|range", re.IGNORECASE)
# Fewer rows are confirmation runs, whose spread says nothing.
_FEWEST_TO_COMPARE = 6
_OF_AN_ANOVA = {"df", "sumofsquares", "averagesquare", "fvalue", "pvalue"}


@dataclass(frozen=True, eq=False)
class Found:
    """A design's `columns`, with its constants. Their index counts the runs; `rows` has the sheet's row of each."""

    columns: list[ReadColumn]
    rows: pd.Series
    remarks: list[Message]
    simulated: bool


def _read_block(block: Block, options: Options) -> list[ReadColumn]:
    if len(block.cells) > MAX_RUNS:
        raise InputError("too_large", "it has over {limit:,} runs, which no designed experiment has.", limit=MAX_RUNS)
    is_summary = summary_rows(block.cells.set_axis([own.text for own in block.headers], axis=1), has_results=True)
    block, stated = replace(block, cells=block.cells[~is_summary]), load_map(options.columns).columns
    return [read_column(block, at, stated) for at in range(len(block.headers))]


def _footer_rows(block: Block) -> pd.Index:
    """Papers add the optimum, or an orthogonal array's sums K and ranges R, and say so in place of a run's number."""
    labels = [at for at, own in enumerate(block.headers) if own.role in (Role.ORDER, Role.BOOKKEEPING) and at < 2]
    says = block.cells[labels].map(lambda cell: bool(_NO_RUN.fullmatch(text_of(cell)))).any(axis=1)
    return block.cells.index[says & ~says.all()]


def _design_rank(columns: list[ReadColumn]) -> tuple[bool, bool, bool]:
    """Higher for a block that is more like a design."""
    roles = Counter(own.role for own in columns)
    is_anova = not _OF_AN_ANOVA.isdisjoint(key(own.variable.name) for own in columns)
    return not is_anova, roles[Role.RESPONSE] > 0 and roles[Role.FACTOR] > 0, roles[Role.FACTOR] > 1


def _chosen(read: dict[Block, list[ReadColumn]]) -> Block:
    best = max(map(_design_rank, read.values()))
    likely = [block for block, columns in read.items() if _design_rank(columns) == best]
    if all(best) and len(sheets := list(dict.fromkeys(block.site.sheet for block in likely))) > 1:
        template = "several sheets hold a design, and one is analysed at a time: {sheets}."
        raise InputError("several_designs", template, Remedy.CHOOSE_SHEET, sheets=sheets)
    return max(likely, key=lambda block: len(block.cells))


def _constants(typed: Mapping[str, str], block: Block, columns: list[ReadColumn]) -> list[ReadColumn]:
    """Those of them that the table has no column for."""
    taken, found = {own.variable.quantity for own in columns if own.role is not Role.EMPTY}, []
    for constant in constant_columns(typed, []):
        if constant.quantity not in taken:
            header = Header(variable_of(constant.name + f" ({constant.unit})" * bool(constant.unit)))
            cells = pd.DataFrame({0: constant.constant}, columns[0].values.index, dtype=object)
            found.append(read_column(replace(block, headers=[header], cells=cells), 0, {}))
            taken.add(constant.quantity)
    return found


def _stated_in(texts: list[str]) -> dict[str, str]:
    """The constants of titles and notes, the nearest first. One that cannot be read is only a remark."""
    constants: dict[str, str] = {}
    for name, value in (pair for text in texts for pair in statements(text, bare=False).constants.items()):
        try:
            constant_columns({name: value}, [])
        except InputError:
            continue
        constants.setdefault(name, value)
    return constants


def _agree(columns: list[ReadColumn]) -> bool:
    """Whether they may be replicates, and not the removals of two solutes: their means differ less than their runs."""
    values = pd.concat([own.values for own in columns], axis=1)
    return len(values) < _FEWEST_TO_COMPARE or not np.ptp(values.mean().to_numpy()) > values.std().mean()


def _one_row_a_run(columns: list[ReadColumn]) -> tuple[list[ReadColumn], pd.Series]:
    """Replicates that stand side by side become runs, and their mean is then not needed."""
    repeats: dict[str, list[ReadColumn]] = {}
    mean = next((own for own in columns if own.header.is_mean and own.header.role is Role.RESPONSE), None)
    columns = [
        replace(own, variable=mean.variable) if mean and own.variable.name == UNNAMED_RESPONSE else own
        for own in columns
    ]
    for column in (own for own in columns if own.role is Role.RESPONSE and own.header.is_replicate and not own.is_text):
        repeats.setdefault(key(column.variable.name), []).append(column)
    repeats = {name: own for name, own in repeats.items() if len(own) > 1 and _agree(own)}
    times, stacked = max(map(len, repeats.values()), default=1), []
    for column in columns:
        parts = repeats.get(key(column.variable.name), [column])
        if column is parts[0] and not (column.header.is_mean and repeats):
            own = [part.values for part in parts] * (1 if column.role is Role.RESPONSE else times)
            faults = {row: text for part in parts for row, text in part.faults.items()}
            stacked.append(replace(column, values=pd.concat(own, keys=range(len(own))), faults=faults))
    index = pd.MultiIndex.from_product([range(times), columns[0].values.index])
    rows = pd.Series(index.get_level_values(1))
    return [replace(own, values=own.values.reindex(index).reset_index(drop=True)) for own in stacked], rows


def _with_own_headers(columns: list[ReadColumn]) -> list[ReadColumn]:
    """A header that comes again gets a number. A coded copy gives way to its factor."""
    seen, variables = Counter[str](), {}
    for column in sorted(columns, key=lambda own: own.is_coded):
        own = column.variable
        seen[own.header] += 1
        number = f" #{seen[own.header]}" * (seen[own.header] > 1)
        variables[column] = replace(own, header=own.header + number, name=own.name + number)
    return [replace(column, variable=variables[column]) for column in columns]


def find_design(table: TableLike, options: Options, *, without_footer: bool = False) -> Found:
    sheet = None if options.sheet is None else str(options.sheet)
    contents = contents_of(table, table_name(table), sheet, options.encoding, _OF_DESIGNS)
    if not contents.blocks:
        template = "no table was found: there is no row of headers with numbers below it."
        raise InputError("no_table", template, Remedy.NAME_ENCODING)
    read, refusals = {}, []
    for block in contents.blocks:
        try:
            with at_place(str(block.site) if len(contents.blocks) > 1 else ""):
                read[block] = _read_block(block, options)
        except InputError as refusal:  # it matters only if no other block is the design
            refusals.append(refusal)
    if refusals and not any(all(_design_rank(own)) for own in read.values()):
        raise refusals[0]
    block = _chosen(read)
    columns, texts, remarks = read[block], [*block.texts, *block.general, *contents.texts], []
    if without_footer and len(footer := _footer_rows(block)):
        columns = _read_block(replace(block, cells=block.cells.drop(index=footer)), options)
        remarks.append(Message("not_a_run", "Left out, being no run of the design: {rows}.", rows=row_list(footer)))
    for typed in ({name: str(value) for name, value in options.constants.items()}, _stated_in(texts)):
        columns = columns + _constants(typed, block, columns)
    if others := [str(own.site) for own in contents.blocks if own is not block]:
        template = "The design was read from {place}. Not used: {others}."
        remarks.append(Message("block_left_out", template, place=str(block.site), others="; ".join(others)))
    if block.hidden:
        remarks.append(Message("hidden_row", "Hidden, and so left out: {rows}.", rows=row_list(block.hidden)))
    words = [*texts, *map(text_of, block.cells.iloc[0])]
    columns, rows = _one_row_a_run(columns)
    return Found(_with_own_headers(columns), rows, remarks, any(map(SAYS_SIMULATED.search, words)))
