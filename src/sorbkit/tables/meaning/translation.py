"""From a sheet's cells, whether to fit or to predict, to a frame in the glossary's names and units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import Unit
from sorbkit.experiments.audit.typed_values import unusual_molar_masses, without_impossible
from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import column_or_gaps, with_dose, with_initial
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import at_place
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning import solutes
from sorbkit.tables.meaning.column_map import in_doubt, load_map
from sorbkit.tables.meaning.constants import as_stated, constant_columns, with_constant
from sorbkit.tables.meaning.conversion import convert, to_milligrams
from sorbkit.tables.meaning.disagreements import ask_about_bare_q, ask_about_disagreement, with_dilution
from sorbkit.tables.meaning.filling import fill_down
from sorbkit.tables.meaning.headers import meaning
from sorbkit.tables.meaning.labels import with_blanks
from sorbkit.tables.meaning.missing_result import no_result
from sorbkit.tables.meaning.recognition import recognise
from sorbkit.tables.meaning.text_columns import with_cell_units
from sorbkit.tables.options import Options


@dataclass(frozen=True)
class Translation:
    """Every row of a sheet, translated; nothing is excluded yet."""

    frame: pd.DataFrame
    columns: list[Column]
    findings: list[Finding]


def translate(
    sheet: Sheet,
    options: Options,
    bases: set[str],
    train: Experiments | None = None,
    needs_q: bool = True,
    fills_down: bool = True,
) -> Translation:
    """Translate a sheet, to one of these `bases` if it can be. With `train`, a model's table, its headers keep their
    meaning and its bases are used.

    With `fills_down`, a value that is given once holds for the rows below it.
    """
    own = [name for name in train.inputs if name not in GLOSSARY] if train else []
    constants = constant_columns(options.constants, own)
    sheet, of_units = with_cell_units(sheet)
    stated, trained = load_map(options.columns).columns, train.columns if train else None
    columns = recognise(sheet, stated, trained, constants, of_units, measured=needs_q)
    may_be_ce = any(column.asks and column.asks.code == "which_concentration" for column in columns)
    if needs_q and not may_be_ce and not any(column.quantity in MEASUREMENTS for column in columns):
        raise no_result(columns, sheet)
    if any(column.asks for column in columns):
        raise in_doubt(columns)

    text = frozenset(filter(train.is_text, own)) if train else None
    frame, findings = convert(sheet, columns, text)
    units = {column.name: column.parsed_unit for column in columns if column.quantity}
    for constant in constants:
        table_unit = units.setdefault(constant.name, constant.parsed_unit)
        with at_place(as_stated(constant.name, constant.constant)):
            frame, unused = with_constant(frame, constant, convert(sheet, [constant], text), table_unit)
        findings += unused
    tables = np.zeros(len(frame), int) if sheet.tables is None else sheet.tables
    if fills_down:
        # `n.d.` says that the value is not known, where a blank may say that it is the same.
        blanks: dict[str, pd.Series] = {}
        for gappy in (own for own in columns if own.is_used and own.name in frame and frame[own.name].isna().any()):
            blanks[gappy.name] = sheet.blanks(gappy) & blanks.get(gappy.name, True)
        frame, filled = fill_down(frame, tables, blanks, train.frame if train else None)
        findings += filled
    bases = set(column_or_gaps(train.frame, "basis").dropna()) if train else bases
    frame, weighed = _in_milligrams(frame, columns, units, train, bases)
    frame, impossible = without_impossible(frame)
    frame, dosed = with_dose(frame)
    frame = with_blanks(frame) if needs_q else frame
    frame = with_dilution(frame, columns)
    frame, initial = with_initial(frame, tables) if needs_q else (frame, [])
    ask_about_disagreement(frame, columns)
    if needs_q:
        ask_about_bare_q(frame, columns, constants)
    return Translation(frame, columns, [*findings, *weighed, *impossible, *dosed, *initial])


def _in_milligrams(
    frame: pd.DataFrame,
    columns: list[Column],
    units: dict[str, Unit | None],
    train: Experiments | None,
    bases: set[str],
) -> tuple[pd.DataFrame, list[Finding]]:
    """Settle each row's solute, put its amounts in mg, and only then give it the ion table's name."""
    in_headers = [found.solute for column in columns if (found := meaning(column.header)) and found.solute]
    if len({parse_solute(text)[0] for text in in_headers}) == 1 and "solute" not in frame:
        frame = frame.assign(solute=in_headers[0])
    trained = solutes.as_written(train) if train else None
    frame, shared = solutes.with_shared_masses(
        frame if in_headers else solutes.with_only_solute(frame, trained), trained
    )
    header = next((column.header for column in columns if column.quantity == "solute"), "")
    frame, settled = solutes.settled(frame, header, trained)
    frame, converted = to_milligrams(solutes.with_named_basis(frame), units, bases)
    findings = [*shared, *settled, *solutes.dichromates(frame), *unusual_molar_masses(frame), *converted]
    frame = solutes.named(frame)
    return solutes.with_only_solute(frame, train.frame) if train and not in_headers else frame, findings
