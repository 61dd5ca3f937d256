"""From a sheet's cells, whether to fit or to predict, to a frame in the glossary's names and units."""

from dataclasses import dataclass

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import Unit
from sorbkit.experiments.audit.typed_values import unusual_molar_masses, without_impossible
from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import column_or_gaps, with_dose
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import at_place
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning import solutes
from sorbkit.tables.meaning.column_map import ColumnError, load_column_map
from sorbkit.tables.meaning.constants import constant_columns, with_constant
from sorbkit.tables.meaning.conversion import convert, to_milligrams
from sorbkit.tables.meaning.headers import meaning
from sorbkit.tables.meaning.labels import fill_down
from sorbkit.tables.meaning.recognition import recognise
from sorbkit.tables.options import Options

# Results stand on a table's right, so where none is recognised only the last few unknown columns are asked about.
_LAST_COLUMNS_ASKED = 3


@dataclass(frozen=True)
class Translation:
    """Every row of a sheet, translated; nothing is excluded yet."""

    sheet: Sheet
    frame: pd.DataFrame
    columns: list[Column]
    findings: list[Finding]


def translate(
    sheet: Sheet, options: Options, train: Experiments | None = None, needs_q: bool = True, fills_down: bool = True
) -> Translation:
    """Translate a sheet. With `train`, a model's table, its headers keep their meaning and its bases are used.

    With `fills_down`, a label that is given once holds for the rows below it.
    """
    own = [name for name in train.inputs if name not in GLOSSARY] if train else []
    constants = constant_columns(options.constants, own)
    columns = recognise(sheet, load_column_map(options.columns), train.columns if train else None, constants)
    if needs_q:
        _require_uptake(columns)
    if count := sum(column.asks is not None for column in columns):
        need = "columns need" if count > 1 else "column needs"
        raise ColumnError(columns, "columns_in_doubt", "{count} {need} describing.", count=count, need=need)

    text = frozenset(filter(train.is_text, own)) if train else None
    frame, findings = convert(sheet, columns, text)
    units = {column.name: column.parsed_unit for column in columns if column.quantity}
    for constant in constants:
        table_unit = units.setdefault(constant.name, constant.parsed_unit)
        with at_place(f"{constant.name}={constant.constant}"):
            frame, unused = with_constant(frame, constant, convert(sheet, [constant], text), table_unit)
        findings += unused
    if fills_down:
        frame, filled = fill_down(frame, train.frame if train else None)
        findings += filled
    frame, weighed = _in_milligrams(frame, columns, units, train)
    frame, impossible = without_impossible(frame)
    frame, dosed = with_dose(frame)
    return Translation(sheet, frame, columns, [*sheet.findings, *findings, *weighed, *impossible, *dosed])


def _in_milligrams(
    frame: pd.DataFrame, columns: list[Column], units: dict[str, Unit | None], train: Experiments | None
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
    bases = set(column_or_gaps(train.frame, "basis").dropna()) if train else set()
    frame, converted = to_milligrams(solutes.with_named_basis(frame), units, bases)
    findings = [*shared, *settled, *solutes.dichromates(frame), *unusual_molar_masses(frame), *converted]
    frame = solutes.named(frame)
    return solutes.with_only_solute(frame, train.frame) if train and not in_headers else frame, findings


def _require_uptake(columns: list[Column]) -> None:
    if any(column.quantity in MEASUREMENTS for column in columns):
        return
    unknown = [column for column in columns if column.quantity is None and column.role != "ignored"]
    is_uptake = Message("is_uptake", "is this q (mg/g or mmol/g), ce or removal?")
    c0_unit = Message("c0_or_ceiling", "in mg/L or mmol/L? If it is C0/dose, its quantity is ceiling")
    questions = dict.fromkeys(unknown[-_LAST_COLUMNS_ASKED:], is_uptake) | {
        column: c0_unit for column in columns if column.quantity == "c0" and column.reason
    }
    raise ColumnError(
        [column.asking(questions[column]) if column in questions else column for column in columns],
        "no_uptake_column",
        "no column was recognised as the uptake, such as 'q (mg/g)', nor as Ce or removal. "
        "Rename the one that holds it.",
        Remedy.NAME_ENCODING,
    )
