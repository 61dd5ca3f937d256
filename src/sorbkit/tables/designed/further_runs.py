"""Read further runs in the terms of a design, to predict or to confirm."""

import math

import pandas as pd

from sorbkit.chemistry.glossary import is_label
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import unit_between
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import Factor, Variable
from sorbkit.experiments.grouping import label_key
from sorbkit.system.errors import InputError, at_place
from sorbkit.tables.designed.balance import derived_results, derived_settings
from sorbkit.tables.designed.columns import ReadColumn
from sorbkit.tables.designed.finding import find_design
from sorbkit.tables.designed.headers import Role, variable_of
from sorbkit.tables.designed.naming import category_for, same_variables
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.options import Options, TableLike, table_name

# A measured C0 or temperature is never quite the nominal one.
_SAME_CONSTANT = 0.1


def _values_of(wanted: Variable, columns: list[ReadColumn]) -> pd.Series | None:
    """In the design's own unit. A column that states none is taken to be in that."""
    by_variable = {own.variable: own for own in columns}
    if len(found := same_variables(wanted, list(by_variable))) != 1:
        return None
    column = by_variable[found[0]]
    column.check()
    if isinstance(wanted, Factor) and wanted.categories:
        return column.values.map(lambda text: category_for(wanted, text), na_action="ignore")
    theirs, ours = column.variable.known_unit, wanted.known_unit
    if theirs and ours and theirs.molar == ours.molar and not column.is_text:
        return (theirs.converted(column.values) - ours.offset) / ours.factor
    unit = unit_between(column.variable.unit or wanted.unit, wanted.unit or column.variable.unit)
    if unit is None or column.is_text:
        template = "'{theirs}' does not hold numbers in the unit of the design's '{ours}'."
        raise InputError("other_unit", template, theirs=column.variable.header, ours=wanted.header)
    return column.values * unit.factor


def _check_constants(design: DesignedRuns, columns: list[ReadColumn], rows: pd.Series) -> None:
    """A surface says nothing of another solute, or of another value of what its design held constant."""
    for header, held in design.constants.items():
        variable, number = variable_of(header), parse_cell(held, ".").value
        if not (found := same_variables(variable, [own.variable for own in columns])) or variable.quantity == "study":
            continue
        if is_label(variable.quantity) or math.isnan(number):
            values = next(own.values for own in columns if own.variable == found[0]).dropna().map(text_of)
            differs = values.map(_label) != _label(held)
        else:
            values = _values_of(variable, columns)
            differs = pd.Series() if values is None else (values - number).abs() > _SAME_CONSTANT * abs(number)
        for run in differs.index[differs.astype(bool)]:
            template = "row {row} has another {header} than the design, whose surface holds only for {held}."
            raise InputError("other_constant", template, row=rows[run], header=header, held=held)


def _label(text: str) -> str:
    ion = parse_solute(text)[0]
    return ion.name if ion else label_key(text)


def read_further_runs(table: TableLike, design: DesignedRuns, options: Options) -> pd.DataFrame:
    """Each of the design's factors, and those of its responses that the table has; indexed by spreadsheet row."""
    with at_place(table_name(table)):
        said = {variable_of(header).quantity for header in options.constants}
        held = {
            name: value for name, value in design.constants.items() if variable_of(name).quantity not in {None, *said}
        }
        found = find_design(
            table, Options(options.sheet, options.encoding, held | {**options.constants}, options.columns)
        )
        columns = [own for own in found.columns if own.role not in (Role.EMPTY, Role.WORKED_OUT, Role.IGNORED)]
        _check_constants(design, columns, found.rows)
        columns += derived_results(columns) + derived_settings(columns)
        values = {own.header: _values_of(own, columns) for own in (*design.factors, *design.responses)}
        for factor in design.factors:
            if (own := values[factor.header]) is None:
                raise InputError("factor_missing", "it needs one column for '{header}'.", header=factor.header)
            if own.isna().any():
                template = "row {row} has no setting of '{header}'."
                raise InputError("setting_missing", template, row=found.rows[own.isna()].iloc[0], header=factor.header)
        given = {header: own for header, own in values.items() if own is not None}
        return pd.DataFrame(given).set_axis(found.rows.to_numpy())
