"""Read measured column runs: find the blocks, cut out their runs, settle each one's bed, and convert it."""

from dataclasses import dataclass, field

import numpy as np

from sorbkit.experiments.column_runs import ColumnRun, ColumnRuns
from sorbkit.experiments.findings import row_list
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.column_runs.axes import FEWEST_POINTS
from sorbkit.tables.column_runs.blocks import OF_COLUMNS, Block
from sorbkit.tables.column_runs.drafts import Draft, drafts_of
from sorbkit.tables.column_runs.facts import Stated, solute_named
from sorbkit.tables.column_runs.finishing import finished
from sorbkit.tables.column_runs.headers import Role
from sorbkit.tables.column_runs.listings import Entry, entries_of
from sorbkit.tables.column_runs.naming import names_of
from sorbkit.tables.column_runs.options import RunOptions
from sorbkit.tables.column_runs.scaling import outlet_unit
from sorbkit.tables.column_runs.settling import settle, stated_together
from sorbkit.tables.column_runs.signal import is_elution, only_falls, smoothed
from sorbkit.tables.layout.plain_blocks import SAYS_SIMULATED, contents_of
from sorbkit.tables.meaning.headers import quantity_of
from sorbkit.tables.meaning.vocabulary import mentions_bed, mentions_column_run
from sorbkit.tables.options import TableLike, Tables, named_tables, table_name

# Far above any study of columns, and few enough to be fitted and drawn in minutes.
MAX_RUNS = 200
_NO_RUN = (
    "it holds no column run. One needs time, volume or bed volumes beside the outlet's concentration or C/C0, which "
    "rises, in {fewest} rows or more: 'Time (min)' and 'Effluent (mg/L)', for example."
)


@dataclass
class _Found:
    """All that the tables hold. `of_files` has, by file, what is stated for all its runs."""

    drafts: list[Draft] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    of_files: dict[str, Stated] = field(default_factory=dict)
    remarks: list[Message] = field(default_factory=list)


def _is_of_flasks(block: Block) -> bool:
    """Whether it has a dose, and no word of a bed."""
    texts = [header.text for header in block.headers]
    is_of_a_bed = any(mentions_bed(own) or mentions_column_run(own) for own in (*texts, *block.texts))
    has_amount = any(header.fact == "mass" for header in block.headers) and any(
        header.role is Role.VOLUME and block.cells[at].nunique() < FEWEST_POINTS
        for at, header in enumerate(block.headers)
    )
    return (has_amount or "dose" in map(quantity_of, texts)) and not is_of_a_bed


def _is_run(draft: Draft) -> bool:
    in_order = draft.outlet[draft.x.values.sort_values(kind="stable").index].to_numpy()
    is_eluted = any(map(is_elution, (*draft.labels, *draft.block.titles[:1], draft.block.site.sheet or "")))
    return draft.x.values.nunique() >= FEWEST_POINTS and not is_eluted and not only_falls(in_order)


def _add_block(found: _Found, block: Block, options: RunOptions) -> None:
    drafts = [] if _is_of_flasks(block) else drafts_of(block, options.of_time())
    runs = list(filter(_is_run, drafts))
    entries = [] if drafts else entries_of(block)
    found.drafts += runs
    found.entries += [entry for entry in entries if entry.name]
    for entry in (entry for entry in entries if not entry.name):
        found.of_files[block.site.file] = entry.stated | found.of_files[block.site.file]
    if not runs and not entries:
        found.remarks.append(Message("block_left_out", "Not used, being no column run: {place}.", place=block.place))
    elif left := [", ".join(own.labels) or own.header.text for own in drafts if own not in runs]:
        template = "Not used in {place}, being an elution, too short, or an outlet that only falls: {names}."
        found.remarks.append(Message("run_left_out", template, place=block.place, names=left))
    if runs and block.hidden:
        template = "In {place}, hidden and so left out: {rows}."
        found.remarks.append(Message("hidden_row", template, place=block.place, rows=row_list(block.hidden)))
    if len(found.drafts) > MAX_RUNS:
        raise InputError("too_large", "there are over {limit} runs. Give fewer at a time.", limit=MAX_RUNS)


def _listed(beds: TableLike, options: RunOptions) -> list[Entry]:
    with at_place(name := table_name(beds)):
        blocks = contents_of(beds, name, None, options.encoding, OF_COLUMNS).blocks
        if not (entries := [entry for block in blocks for entry in entries_of(block) if entry.name]):
            template = "it lists no beds. Give it a column of file or run names, and others such as 'Flow (mL/min)'."
            raise InputError("no_beds", template)
    return entries


def _find(tables: Tables, options: RunOptions) -> _Found:
    found = _Found(entries=[] if options.beds is None else _listed(options.beds, options))
    for name, table in named_tables(tables).items():
        with at_place(name):
            contents = contents_of(table, name, options.sheet and str(options.sheet), options.encoding, OF_COLUMNS)
            found.of_files[name] = stated_together(contents.texts)
            if not contents.blocks:
                template = "Not used, having no headers with numbers below them: {place}."
                found.remarks.append(Message("block_left_out", template, place=name))
            for block in contents.blocks:
                _add_block(found, block, options)
    if not found.drafts:
        with at_place(table_name(tables)):
            raise InputError("no_column_run", _NO_RUN, Remedy.USE_CURVES, fewest=FEWEST_POINTS)
    return found


def _run(draft: Draft, name: str, found: _Found, options: RunOptions) -> ColumnRun:
    site = draft.block.site
    entries = [
        entry
        for called in (name, *draft.labels, *draft.block.titles[:1], site.sheet or "", site.file)
        for entry in found.entries
        if called and entry.is_of([called])
    ]
    solute = options.solute and (solute_named(options.solute) or options.solute)
    settled = settle(draft, entries, found.of_files[site.file], options.stated(), solute)
    alike = [own for own in found.drafts if own.block is draft.block and own.unit == draft.unit]
    highest = float(np.max([smoothed(own.outlet.to_numpy()).max() for own in alike]))
    unit, on_unit = outlet_unit(draft, settled.facts.get("c0"), options.of_outlet(), highest)
    remarks = [*draft.remarks, *settled.remarks, *on_unit]
    if options.beds is not None and not entries:
        remarks.append(Message("not_listed", "The table of beds does not list it."))
    return finished(draft, name, unit, settled, remarks)


def read_column_runs(tables: Tables, options: RunOptions | None = None) -> ColumnRuns:
    """Every run of some files or DataFrames, in the program's units.

    Examples
    --------
    >>> table = pd.DataFrame({"Time (h)": [0, 1, 2, 3], "C/C0, 5 cm": [0, 0.1, 0.6, 1]})
    >>> [run] = read_column_runs(table, RunOptions({"flow": "0.5 mL/s"})).runs
    >>> run.times.tolist(), run.setup.height, run.setup.flow
    ([0.0, 60.0, 120.0, 180.0], 5.0, 30.0)
    """
    options = options or RunOptions()
    options.stated(), options.of_time(), options.of_outlet()  # a bad option is refused before any file is read
    found, runs = _find(tables, options), []
    for draft, name in zip(found.drafts, names_of(found.drafts), strict=True):
        file = draft.block.site.file
        with at_place(name if name.startswith(file) else f"{file}: {name}"):
            runs.append(_run(draft, name, found, options))
    texts = (text for draft in found.drafts for text in (*draft.labels, *draft.block.titles, *draft.block.general))
    simulated = any(SAYS_SIMULATED.search(text) for text in texts)
    return ColumnRuns(table_name(tables), runs, found.remarks, simulated)
