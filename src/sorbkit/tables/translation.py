"""The one door for every table: from a file or DataFrame to a frame in the glossary's names and units."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import Unit
from sorbkit.errors import InputError
from sorbkit.tables import audit, derived, labels, solutes
from sorbkit.tables.cells import Numbers, decimal_marks, parse_numbers, with_points
from sorbkit.tables.columns import Column, ColumnError, ColumnMap, load_column_map
from sorbkit.tables.constants import constant_columns
from sorbkit.tables.conversion import convert, to_milligrams
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.files import read_grids
from sorbkit.tables.findings import Finding
from sorbkit.tables.headers import is_bookkeeping, meaning
from sorbkit.tables.layout import Sheet, find_table, frame_sheet, header_merit
from sorbkit.tables.outputs import real
from sorbkit.tables.recognition import recognise

Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True)
class Options:
    """How to read a table: `--sheet`, `--encoding`, `--set` and `--columns`."""

    sheet: str | None = None
    encoding: str | None = None
    constants: Mapping[str, object] = field(default_factory=dict)
    columns: str | Path | ColumnMap | None = None


@dataclass(frozen=True)
class Translation:
    """Every row of a sheet, translated; nothing is excluded yet."""

    sheet: Sheet
    frame: pd.DataFrame
    columns: list[Column]
    findings: list[Finding]


def table_name(table: Table) -> str:
    return Path(table).name if isinstance(table, str | os.PathLike) else "table"


@contextmanager
def naming(table: Table) -> Iterator[None]:
    """Put the file's name in front of any refusal."""
    try:
        yield
    except InputError as error:
        error.args = (f"{table_name(table)}: {error}",)
        raise


def open_sheet(table: Table, options: Options) -> Sheet:
    """The table's cells. Of several sheets, the first that holds experiments is read."""
    if isinstance(table, pd.DataFrame):
        return _with_marks(frame_sheet(table))
    if not isinstance(table, str | os.PathLike):
        raise InputError(f"a table is a file's path or a DataFrame, not a {type(table).__name__}.")
    path = real(Path(table).parent) / Path(table).name  # a link's own name says what type of file it is
    grids = read_grids(path, None if options.sheet is None else str(options.sheet), options.encoding)
    if not grids:
        raise InputError("the workbook has no visible sheet of cells. Name one with --sheet.")
    # A sheet that is too large to look into may be the table, so it is not passed over for a later one.
    tables = [grid for grid in grids if header_merit(grid)[0] or (grid.refusal and not grid.cells)]
    sheet = find_table(tables[0] if tables else max(grids, key=lambda grid: (header_merit(grid), len(grid.cells))))
    if len(tables) > 1:
        others = ", ".join(f"'{grid.sheet}'" for grid in tables[1:])
        message = f"Only the sheet '{sheet.sheet}' was read. {others} may hold experiments too: choose with --sheet."
        sheet = replace(sheet, findings=(*sheet.findings, Finding("other_sheets", (), message)))
    return _with_marks(sheet)


def _with_marks(sheet: Sheet) -> Sheet:
    marks = sum((decimal_marks(sheet.cells[h]) for h in sheet.cells if _may_be_numeric(h)), Counter[str]())
    if not marks and sheet.delimiter == ";":
        marks[","] = 0  # no proof, but that is why the delimiter is a semicolon
    return replace(sheet, marks=marks)


def cells_to_write(sheet: Sheet, columns: Iterable[Column]) -> pd.DataFrame:
    """The user's cells for an output, in which numbers have decimal points."""
    named = {column.header: column.quantity for column in columns if column.quantity}
    cells = sheet.cells.copy()
    for header in cells:
        if GLOSSARY[named[header]].dimension if header in named else _may_be_numeric(header):
            cells[header] = with_points(cells[header], sheet.marks)
    return cells


def translate(sheet: Sheet, options: Options, like: Experiments | None = None, needs_q: bool = True) -> Translation:
    """Translate a sheet. With `like`, a model's table, its headers keep their meaning and its bases are used."""
    own = [name for name in like.inputs if name not in GLOSSARY] if like else []
    constants = constant_columns(options.constants, own)
    cells = sheet.cells.assign(**{column.header: value for column, value in constants.items()})

    @cache
    def numbers(header: str) -> Numbers:
        return parse_numbers(cells[header], sheet.marks if header in sheet.cells else Counter())

    stated = load_column_map(options.columns)
    columns = recognise(sheet.cells, numbers, stated, like.columns if like else None, list(constants))
    if needs_q:
        _require_uptake(columns)
    if asked := [column for column in columns if column.question]:
        raise ColumnError(f"{len(asked)} column{'s need' if len(asked) > 1 else ' needs'} describing.", columns)

    text = frozenset(name for name in own if like and like.is_text(name)) if like else None
    frame, findings = convert(cells, columns, numbers, text)
    units = {column.name: column.parsed_unit for column in columns if column.quantity}
    for column, value in constants.items():
        values, unread = convert(cells, [column], numbers, text)
        if unread or values.isna().any(axis=None) or audit.without_impossible(values)[1]:
            raise InputError(f"--set {column.name}={value}: that is not a possible value.")
        theirs, ours = units.setdefault(column.name, column.parsed_unit), column.parsed_unit
        if theirs and ours and (theirs.molar != ours.molar or ours.basis not in (None, theirs.basis)):
            raise InputError(
                f"--set {column.name}={value}: give it in the unit of the table's own column, {theirs.symbol}."
            )
        if column.name in frame and frame[column.name].notna().all():
            findings.append(Finding("unused", (), f"--set {column.name} was not used: every row has its own value."))
        if column.name == "molar_mass":
            values = values[solutes.rows_for_one_mass(frame)].reindex(frame.index)
        frame[column.name] = (
            frame[column.name].fillna(values[column.name]) if column.name in frame else values[column.name]
        )
    if like is None:
        frame, found = labels.fill_down(frame)
        findings += found
    frame, weighed = _weighed(frame, columns, units, like)
    frame, impossible = audit.without_impossible(frame)
    frame, dosed = derived.with_dose(frame)
    return Translation(sheet, frame, columns, [*sheet.findings, *findings, *weighed, *impossible, *dosed])


def _may_be_numeric(header: str) -> bool:
    found = meaning(header)
    return GLOSSARY[found.quantity].dimension is not None if found else not is_bookkeeping(header)


def _weighed(
    frame: pd.DataFrame, columns: list[Column], units: dict[str, Unit | None], like: Experiments | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Settle each row's solute, put its amounts in mg, and only then give it the ion table's name."""
    in_headers = [found.solute for column in columns if (found := meaning(column.header)) and found.solute]
    if len({parse_solute(text)[0] for text in in_headers}) == 1 and "solute" not in frame:
        frame = frame.assign(solute=in_headers[0])
    trained = solutes.as_written(like) if like else None
    frame, shared = solutes.with_shared_masses(
        frame if in_headers else solutes.with_only_solute(frame, trained), trained
    )
    header = next((column.header for column in columns if column.quantity == "solute"), "")
    frame, settled = solutes.settled(frame, header, trained)
    bases = set(derived.column(like.frame, "basis").dropna()) if like else set()
    frame, converted = to_milligrams(solutes.with_named_basis(frame), units, bases)
    findings = [*shared, *settled, *solutes.dichromates(frame), *audit.stated_masses(frame), *converted]
    frame = solutes.named(frame)
    return solutes.with_only_solute(frame, like.frame) if like and not in_headers else frame, findings


def _require_uptake(real: list[Column]) -> None:
    if any(column.quantity in MEASUREMENTS for column in real):
        return
    unknown = [column for column in real if column.quantity is None and column.role != "ignored"]
    questions = dict.fromkeys(
        unknown[-3:], "is this q (mg/g or mmol/g), ce or removal? If not, leave it out of the map"
    )
    questions |= {
        c: "in mg/L or mmol/L? If it is C0/dose, its quantity is ceiling" for c in real if c.quantity == "c0" and c.note
    }
    raise ColumnError(
        "no column was recognised as the uptake, such as 'q (mg/g)', nor as Ce or removal. "
        "If the headers look garbled, give --encoding.",
        [replace(column, question=questions.get(column, column.question)) for column in real],
    )
