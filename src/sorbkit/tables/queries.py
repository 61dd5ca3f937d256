"""Read rows to predict, or new measurements, in the terms of a model's own table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import INPUT_ROLES, MATERIAL_ROLES, label
from sorbkit.chemistry.units import unit_between
from sorbkit.experiments.audit.typed_values import IMPOSSIBLE_VALUE, OTHER_MOLAR_MASS
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.experiments.derived import column_or_gaps, with_derived, with_descriptions, with_uptake
from sorbkit.experiments.findings import Finding, FindingKind, row_list
from sorbkit.experiments.notes import Code, Note, Notes
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.remedies import Remedy
from sorbkit.tables.layout.opening import OTHER_SHEETS, open_sheet
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.layout.table_finder import NOT_DATA
from sorbkit.tables.meaning.conversion import DETECTION_LIMIT, UNREADABLE_CELL
from sorbkit.tables.meaning.headers import bracketed, key, measurement_headers
from sorbkit.tables.meaning.recognition import EMPTY
from sorbkit.tables.meaning.solutes import AMBIGUOUS_SOLUTE, SOLUTE_SETTLED
from sorbkit.tables.meaning.translation import Translation, translate
from sorbkit.tables.options import Options, TableLike, table_name
from sorbkit.tables.writing.own_terms import kept_as

UNUSED_COLUMNS = FindingKind("unused", "The model has no input called {headers}, so that has no effect.")
# Findings on the reading that a user who only predicts must hear of too.
_ANNOUNCED = (NOT_DATA, OTHER_SHEETS, AMBIGUOUS_SOLUTE, SOLUTE_SETTLED, OTHER_MOLAR_MASS)
# Findings on an input's cells become notes on their rows.
_NOTED = {
    UNREADABLE_CELL: Code.UNREADABLE_CELL,
    IMPOSSIBLE_VALUE: Code.IMPOSSIBLE_VALUE,
    DETECTION_LIMIT: Code.DETECTION_LIMIT,
}


@dataclass(frozen=True, eq=False)
class Query:
    """The rows of a `sheet` as a model reads them, in `frame`, with `notes` for each."""

    sheet: Sheet
    columns: list[Column]
    frame: pd.DataFrame
    notes: Notes
    findings: tuple[Finding, ...]

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The same rows as the user gave them, for an output."""
        return self.sheet.cells_to_write(self.columns)


def read_query(
    table: TableLike, train: Experiments, options: Options, *, measured: bool = False, partial: bool = False
) -> Query:
    """`measured` rows must give q; `partial` ones, which describe a material, need no conditions."""
    with at_place(table_name(table)):
        sheet = open_sheet(table, options)
        cells, factors = _own_inputs(sheet.cells, train)
        if not measured:  # an answer typed beside the question is not needed, so it cannot be a cause of refusal
            inputs = {column.header for column in train.columns if column.name in train.inputs}
            cells = cells.drop(columns=[header for header in measurement_headers(cells) if header not in inputs])
        if "volume" in train.source.constants and "volume" not in options.constants:  # the flask of the model's table
            options = replace(options, constants={"volume": train.source.constants["volume"], **options.constants})
        read = translate(replace(sheet, cells=cells), options, train, needs_q=measured)
        frame = read.frame.assign(**{name: read.frame[name] * factor for name, factor in factors.items()})
        if not set(frame) & {*train.inputs, "material"} - {"solute"}:
            raise InputError("no_inputs", "none of its headers is an input of this model.", Remedy.NAME_ENCODING)
        frame, notes = _completed(frame, train)
        if not partial:
            check_predictable(frame, train)
        if measured:
            frame = with_uptake(frame)[0]
            if frame["q"].isna().all():
                raise InputError("no_measurement", "no row has a measurement. Fill in Ce, removal or q.")
    notes += [
        _NOTED[finding.kind].on(frame.index.isin(finding.rows), name=finding.names[0])
        for finding in read.findings
        if finding.kind in _NOTED and finding.names[0] in train.inputs
    ]
    findings = [finding for finding in read.findings if finding.kind in _ANNOUNCED]
    if unused := _unused(read, train):
        notes += [Code.NOT_AN_INPUT.on(read.frame[column.name].notna(), name=column.name) for column in unused]
        findings.append(UNUSED_COLUMNS.at(headers=[repr(column.label) for column in unused]))
    return Query(sheet, read.columns, frame, Notes(len(frame), tuple(notes)), tuple(findings))


def _unused(read: Translation, train: Experiments) -> list[Column]:
    """Columns that the user may take to matter, though the model's table had nothing like them."""
    used = {*train.inputs, *(column.name for column in train.columns if column.reason != EMPTY)}
    used |= {"c0", "dose", "ceiling", "mass", "volume"} if "ceiling" in train.inputs else set()
    used |= {"molar_mass"} if any((unit := column.parsed_unit) and unit.molar for column in read.columns) else set()
    return [
        column
        for column in read.columns
        if column.role in (UNDECIDED, *INPUT_ROLES) and column.name not in used and column.name in read.frame
    ]


def _own_inputs(cells: pd.DataFrame, train: Experiments) -> tuple[pd.DataFrame, dict[str, float]]:
    """The user's own inputs under the headers that the model knows, with the factor from any other unit."""
    # In sorbkit's own output, such a header stands over a result, and the input is beside it.
    displaced = {
        kept_as(c.header): c.header for c in train.columns if c.name in train.inputs and kept_as(c.header) in cells
    }
    cells = cells.drop(columns=list(displaced.values()), errors="ignore").rename(columns=displaced)
    renamed, factors = {}, {}
    for column in (c for c in train.columns if c.quantity is None and c.name in train.inputs and c.header not in cells):
        name, unit = bracketed(column.header)
        others = {c.header for c in train.columns}
        matches = [
            h for h in cells if h not in others and (key(h) == key(column.header) or key(bracketed(h)[0]) == key(name))
        ]
        if len(matches) > 1:
            raise InputError(
                "same_quantity",
                "'{first}' and '{second}' both read as '{trained}'. Remove one.",
                first=matches[0],
                second=matches[1],
                trained=column.header,
            )
        for header in matches:
            conversion = unit_between(bracketed(header)[1] or unit, unit)
            if conversion is None:
                raise InputError(
                    "other_unit",
                    "'{header}' is in another unit than the model's '{trained}'. Convert it.",
                    header=header,
                    trained=column.header,
                )
            renamed[header], factors[column.name] = column.header, conversion.factor
    return cells.rename(columns=renamed), {name: factor for name, factor in factors.items() if factor != 1}


def _completed(frame: pd.DataFrame, train: Experiments) -> tuple[pd.DataFrame, list[Note]]:
    """Add what the model's table already says: a dose that never varied, and a labelled material's description."""
    notes, doses = [], column_or_gaps(train.frame, "dose").dropna().unique()
    if len(doses) == 1 and not {"dose", "mass", "ceiling"} & set(frame):
        frame = frame.assign(dose=doses[0])
        notes.append(Code.USUAL_DOSE.on(np.ones(len(frame)), dose=doses[0]))
    frame, descriptors = train.with_all_inputs(frame), train.named(*MATERIAL_ROLES)
    typed = [column.name for column in train.columns if column.name in descriptors]
    if "material" in frame and "material" in train.frame and frame[typed].isna().any(axis=None):
        match = train.match(frame)
        theirs = train.frame.iloc[match.position].set_axis(frame.index)
        labelled = match.found & ~match.ambiguous & frame["material"].notna() & theirs["material"].notna()
        filled = labelled & (frame[typed].isna() & theirs[typed].notna()).any(axis=1)
        if filled.any():
            frame = frame.assign(**{name: frame[name].fillna(theirs[name].where(filled)) for name in descriptors})
            notes.append(Code.DESCRIBED_AS_TRAINED.on(filled))
    return with_descriptions(with_derived(frame)), notes


def check_predictable(frame: pd.DataFrame, train: Experiments) -> None:
    """Refuse rows that cannot be predicted."""
    for name in train.required():
        missing = frame[name].isna()
        what = "C0 and the dose, or C0/dose" if name == "ceiling" else f"{name} ({label(name)})"
        if missing.all():
            template = "the table lacks {what}, which a prediction needs."
            raise InputError("input_lacking", template, Remedy.STATE_CONSTANTS, what=what, constants={name: "VALUE"})
        if missing.any():
            template = "{rows}: no usable value of {what}, which a prediction needs. Fill it in."
            raise InputError("value_lacking", template, rows=row_list(frame.index[missing]), what=what)
    if (blank := column_or_gaps(frame, "dose") == 0).any():
        template = "{rows}: the dose is zero, so there is no uptake to predict. Remove the row."
        raise InputError("no_adsorbent", template, rows=row_list(frame.index[blank]))
