"""Read rows to predict, or new measurements, in the terms of a model's own table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import INPUT_ROLES, MATERIAL_ROLES, in_words
from sorbkit.chemistry.ions import IONS
from sorbkit.experiments.audit.rules import NO_ADSORBENT, q_against_ce
from sorbkit.experiments.audit.typed_values import IMPOSSIBLE_VALUE, OTHER_MOLAR_MASS
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.experiments.derived import DOSE_FROM_BALANCE, column_or_gaps, first_cycle, with_implied_dose, with_uptake
from sorbkit.experiments.findings import Finding, FindingKind, Severity, on_their_sheets, row_list
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.materials import ORIGINS
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.notes import Code, Note, Notes
from sorbkit.experiments.source import Source
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.remedies import Remedy
from sorbkit.tables.identity import identified
from sorbkit.tables.joining.gathering import gather
from sorbkit.tables.joining.joined import Joined, join
from sorbkit.tables.joining.mixtures import KEPT_APART
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.conversion import DETECTION_LIMIT, UNREADABLE_CELL
from sorbkit.tables.meaning.filling import FILLED_DOWN
from sorbkit.tables.meaning.headers import measurement_headers, quantity_of
from sorbkit.tables.meaning.labels import mended_labels
from sorbkit.tables.meaning.recognition import EMPTY
from sorbkit.tables.meaning.solutes import AMBIGUOUS_SOLUTE, SOLUTE_SETTLED
from sorbkit.tables.meaning.translation import Translation, translate
from sorbkit.tables.meaning.unitless import has_open_amounts
from sorbkit.tables.options import Options, TableLike, table_name
from sorbkit.tables.own_inputs import as_trained
from sorbkit.tables.reading import LEFT_OUT

UNUSED_COLUMNS = FindingKind("unused", "The model has no input called {headers}, so that has no effect on q.")
BLANK_ASSAY = FindingKind(
    "no_adsorbent",
    "The dose is zero: a blank, which has no uptake. It is skipped.",
    Severity.EXCLUDED,
    reason=NO_ADSORBENT.reason,
)
# Findings on the reading that a user who only predicts must hear of too. One who gives assays hears of all.
_ANNOUNCED = (*LEFT_OUT, FILLED_DOWN, DOSE_FROM_BALANCE, AMBIGUOUS_SOLUTE, SOLUTE_SETTLED, OTHER_MOLAR_MASS, KEPT_APART)
# Either says how much solute a flask held.
_OF_THE_SOLUTION = ("c0", "ceiling")
# Findings on an input's cells become notes on their rows.
_NOTED = {
    UNREADABLE_CELL: Code.UNREADABLE_CELL,
    IMPOSSIBLE_VALUE: Code.IMPOSSIBLE_VALUE,
    DETECTION_LIMIT: Code.DETECTION_LIMIT,
}


@dataclass(frozen=True, eq=False)
class Query:
    """The rows of a `sheet` as a model reads them, in `frame`, with `notes` for each.

    Findings `on_cells` of the inputs are notes too, so a terminal need not announce them.
    """

    sheet: Sheet
    columns: list[Column]
    frame: pd.DataFrame
    notes: Notes
    findings: tuple[Finding, ...]
    source: Source
    on_cells: tuple[Finding, ...]

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The same rows as the user gave them, for an output; with their sheet, if they come from several."""
        cells = self.sheet.cells_to_write(self.columns)
        if len(self.source.by_sheet(cells.index)) > 1:
            cells.insert(cells.shape[1], "Sheet", self.source.cells(cells.index)["sheet"], allow_duplicates=True)
        # Without their labels, the rows of a wide table's mixtures would read back as separate flasks.
        if "flask" in self.frame and not any(column.quantity == "flask" for column in self.columns):
            cells.insert(cells.shape[1], "Flask", self.frame["flask"], allow_duplicates=True)
        return cells


def read_query(
    table: TableLike, train: Experiments, options: Options, *, measured: bool = False, partial: bool = False
) -> Query:
    """`measured` rows must give q; `partial` ones, which describe a material, need no conditions.

    `train` is the model's table with any assays. A sheet with a column of results is read like any table of
    experiments, so a label may be given once. In any other, each row is a question of its own.
    """
    if "volume" in train.source.constants and "volume" not in options.constants:  # the flask of the model's table
        options = replace(options, constants={"volume": train.source.constants["volume"], **options.constants})

    def translator(sheet: Sheet, _: set[str]) -> Translation:
        return _translated(sheet, train, options, measured=measured, partial=partial)

    with at_place(table_name(table)):
        gathered = gather(table, options, train, measured=measured)
        read = join(gathered, translator, table_name(table), measured=measured, is_new=False)
        frame = read.frame
        _check_solutes(frame, train.without_assays)
        findings = [finding for finding in read.findings if measured or finding.kind in _ANNOUNCED]
        if measured:
            frame, found = _as_assays(frame, read.columns, train)
            findings += found
        frame, notes = _with_usual_dose(_of_fresh_biochar(frame, train), train, read.findings)
        frame, about_materials = identified(frame, train, options.materials)
        for lane, keys in ({} if partial else read.source.by_sheet(frame.index)).items():
            with at_place(read.source.place(lane)):
                check_predictable(frame.loc[keys], train)
        if measured:
            frame = with_uptake(frame)[0]
            if frame["q"].isna().all():
                raise InputError("no_measurement", "no row has a measurement. Fill in Ce, removal or q.")
    notes += about_materials
    on_cells = [finding for finding in read.findings if finding.kind in _NOTED and finding.names[0] in train.inputs]
    notes += [_NOTED[own.kind].on(frame.index.isin(own.keys), name=own.names[0]) for own in on_cells]
    unused = _unused(read, train)
    notes += [Code.NOT_AN_INPUT.on(frame[column.name].notna(), name=column.name) for column in unused]
    if idle := [repr(column.label) for column in unused if column.name not in ORIGINS]:  # those make a material new
        findings.append(UNUSED_COLUMNS.at(headers=idle))
    announced, noted = (tuple(on_their_sheets(own, read.source)) for own in (findings, on_cells))
    return Query(read.sheet, read.columns, frame, Notes(len(frame), tuple(notes)), announced, read.source, noted)


def _of_fresh_biochar(frame: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    """No cycle, and `Fresh`, are the first that the model's table counts."""
    if "cycle" not in train.inputs:
        return frame
    first = first_cycle(train.frame)
    return frame.assign(cycle=column_or_gaps(frame, "cycle").fillna(first).clip(lower=first))


def _translated(sheet: Sheet, train: Experiments, options: Options, *, measured: bool, partial: bool) -> Translation:
    """One sheet of like blocks, in the model's terms."""
    cells, factors = as_trained(sheet.cells, train)
    inputs = {column.header for column in train.columns if column.name in train.inputs}
    inputs |= {header for header in cells if quantity_of(header) in train.inputs}
    results = [header for header in measurement_headers(cells) if header not in inputs]
    has_results = measured or bool(results) or any(c.name == "q" and c.header in cells for c in train.columns)
    # An answer typed beside the question is not needed, so it cannot be a cause of refusal.
    asked = replace(sheet, cells=cells if measured else cells.drop(columns=results))
    read = translate(asked, options, set(), train, needs_q=measured, fills_down=has_results)
    frame = read.frame.assign(**{name: read.frame[name] * factor for name, factor in factors.items()})
    if not set(frame) & {*_usable(train), "material"} - (set() if partial else {"solute"}):
        raise InputError("no_inputs", "none of its headers is an input of this model.", Remedy.NAME_ENCODING)
    needed = [name for name in train.required() if name in _OF_THE_SOLUTION]
    if has_results and not partial and needed and set(frame).isdisjoint(_OF_THE_SOLUTION):
        frame = frame.assign(c0=_implied_c0(replace(sheet, cells=cells), train, options))
        if frame["c0"].isna().all():  # this sheet is passed over, if there are others
            check_stated(train.with_all_inputs(frame), needed)
    read = replace(read, frame=frame)
    # Measured rows get their dose when the sheets are joined, after any copies are gone.
    if has_results and not measured and not partial and "dose" in train.inputs and "ceiling" in train.inputs:
        return _with_implied_dose(read, replace(sheet, cells=cells), train, options)
    return read


def _implied_c0(sheet: Sheet, train: Experiments, options: Options) -> pd.Series | float:
    """C0 as the sheet's results give it, such as the concentration at time zero."""
    try:
        return column_or_gaps(translate(sheet, options, set(), train).frame, "c0")
    except InputError:
        return np.nan


def _with_implied_dose(asked: Translation, sheet: Sheet, train: Experiments, options: Options) -> Translation:
    """Rows to predict, with the dose that their results imply where they state none. `sheet` has those results."""
    doses = column_or_gaps(asked.frame, "dose")
    if (doses.notna() | column_or_gaps(asked.frame, "ceiling").notna()).all():
        return asked
    implied, findings = _implied_doses(sheet, train, options)
    if findings:
        return replace(
            asked, frame=asked.frame.assign(dose=doses.fillna(implied)), findings=[*asked.findings, *findings]
        )
    if doses.isna().all() and "dose" in train.required() and _usual_dose(train) is None:
        check_stated(doses.to_frame("dose"), ["dose"])  # this sheet is passed over, if there are others
    return asked


def _implied_doses(sheet: Sheet, train: Experiments, options: Options) -> tuple[pd.Series | float, list[Finding]]:
    """The dose that each block's C0, Ce and q imply, as when the sheet is read for a fit; and a finding on each."""
    try:
        read = translate(sheet, options, set(), train)
    except InputError:
        return np.nan, []
    if has_open_amounts(read.columns):
        return np.nan, []
    blocks = pd.Series(0 if sheet.blocks is None else sheet.blocks, sheet.cells.index)
    frame, findings = with_implied_dose(read.frame, blocks)
    return column_or_gaps(frame, "dose"), findings


def _check_solutes(frame: pd.DataFrame, table: Experiments) -> None:
    """Refuse rows that state a solute or a basis where the model's table does not, since they may not be its own."""
    if "solute" not in table.frame and (named := column_or_gaps(frame, "solute").dropna().unique().tolist()):
        raise InputError(
            "run_without_solute",
            "it asks about {solutes}, but the model's table does not name its solute, which may be another.",
            Remedy.FIT_WITH_CONSTANTS,
            solutes=named,
            constants={"solute": "NAME"},
        )
    solutes, has_basis = label_keys(table.frame, "solute"), column_or_gaps(table.frame, "basis").notna()
    without_basis = label_keys(frame, "solute").isin(set(solutes) - set(solutes[has_basis]))
    if stated := column_or_gaps(frame, "basis")[without_basis].dropna().tolist():
        raise InputError(
            "run_without_basis",
            "its amounts are mg of {basis}, but the model's table does not say what its own mg are of, "
            "so they cannot be converted. Is that {bases}?",
            Remedy.FIT_WITH_CONSTANTS,
            basis=stated[0],
            bases=next(" or ".join(ion.bases) for ion in IONS.values() if stated[0] in ion.bases),
            constants={"basis": "BASIS"},
        )


def _as_assays(frame: pd.DataFrame, columns: list[Column], train: Experiments) -> tuple[pd.DataFrame, list[Finding]]:
    """Measured rows, mended and checked as in a table to fit: dragged labels, blanks, and q against Ce."""
    descriptors = [name for name in (*train.named(*MATERIAL_ROLES), *train.other_origins) if name in frame]
    frame, dragged = mended_labels(frame, descriptors, columns, train.frame)
    blank = column_or_gaps(frame, "dose") == 0
    if blank.all():  # nothing would be left, and `check_predictable` says why
        return frame, dragged
    return frame[~blank], [*dragged, *BLANK_ASSAY.where(blank), *q_against_ce(with_uptake(frame[~blank])[0])]


def _usable(train: Experiments) -> set[str]:
    """The inputs, and what makes up a flask if the model can solve one."""
    solves_flasks = "ceiling" in train.inputs or "ce" in train.inputs
    return {*train.inputs, *(("c0", "dose", "ceiling", "mass", "volume") if solves_flasks else ())}


def _unused(read: Joined, train: Experiments) -> list[Column]:
    """Columns that the user may take to matter, though the model's table had nothing like them."""
    used = {*_usable(train), *(column.name for column in train.columns if column.reason != EMPTY)}
    used |= set(co_solute_columns(read.frame))
    used |= {"molar_mass"} if any((unit := column.parsed_unit) and unit.molar for column in read.columns) else set()
    return [
        column
        for column in read.columns
        if column.role in (UNDECIDED, *INPUT_ROLES) and column.name not in used and column.name in read.frame
    ]


def _usual_dose(train: Experiments) -> float | None:
    """The dose of the model's table, if it never varied."""
    doses = column_or_gaps(train.frame, "dose").dropna().unique()
    return float(doses[0]) if len(doses) == 1 else None


def _with_usual_dose(
    frame: pd.DataFrame, train: Experiments, findings: list[Finding]
) -> tuple[pd.DataFrame, list[Note]]:
    """A dose that never varied in the model's table may be left out. Rows whose results imply one keep that."""
    usual, own = _usual_dose(train), column_or_gaps(frame, "dose")
    implied = [key for finding in findings if finding.kind == DOSE_FROM_BALANCE for key in finding.keys]
    is_stated = own[~own.index.isin(implied)].notna().any() if implied else "dose" in frame
    if usual is None or is_stated or {"mass", "ceiling"} & set(frame) or own.notna().all():
        return frame, []
    return frame.assign(dose=own.fillna(usual)), [Code.USUAL_DOSE.on(own.isna(), dose=usual)]


def check_predictable(frame: pd.DataFrame, train: Experiments) -> None:
    """Refuse rows that cannot be predicted."""
    check_stated(frame, train.required())
    if "ce" in train.inputs and (missing := frame["ce"].isna() & column_or_gaps(frame, "ceiling").isna()).any():
        template = "{rows}: a prediction needs Ce, or else C0 and the dose. Fill it in."
        raise InputError("value_lacking", template, rows=row_list(frame.index[missing]))
    if (blank := column_or_gaps(frame, "dose") == 0).any():
        template = "{rows}: the dose is zero, so there is no uptake to predict. Remove the row."
        raise InputError("no_adsorbent", template, rows=row_list(frame.index[blank]))


def check_stated(frame: pd.DataFrame, names: list[str]) -> None:
    """Refuse rows that lack one of these inputs."""
    for name in names:
        missing = frame[name].isna()
        what = "C0 and the dose, or C0/dose" if name == "ceiling" else f"the {in_words(name)}"
        if missing.all():
            template = "the table lacks {what}, which a prediction needs."
            raise InputError("input_lacking", template, Remedy.STATE_CONSTANTS, what=what, constants={name: "VALUE"})
        if missing.any():
            template = "{rows}: there is no usable value of {what}, which a prediction needs. Fill it in."
            raise InputError("value_lacking", template, rows=row_list(frame.index[missing]), what=what)
