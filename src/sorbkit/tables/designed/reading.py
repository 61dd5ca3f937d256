"""Read a designed experiment: settle its factors and responses, and code its levels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS
from sorbkit.experiments.designs.recognition import coded_range
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import LETTERS, Factor
from sorbkit.experiments.findings import row_list
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.designed.balance import REMOVAL, derived_results
from sorbkit.tables.designed.columns import ReadColumn
from sorbkit.tables.designed.finding import Found, find_design
from sorbkit.tables.designed.headers import Role
from sorbkit.tables.designed.naming import named, range_for
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.options import Options, TableLike, table_name

# The factors by name; each may have the settings that are coded −1 and +1, as `low:high`.
Factors = Sequence[str] | Mapping[str, object]


def _picked(names: Sequence[str], columns: list[ReadColumn]) -> list[ReadColumn]:
    """Of several columns with one name, such as a measured and a predicted one, the likelier is meant."""
    usable = {own.variable: own for own in columns if own.role not in (Role.EMPTY, Role.WORKED_OUT)}
    return list(dict.fromkeys(usable[named(name, list(usable), "column with values")] for name in names))


def _default_responses(columns: list[ReadColumn], derived: list[ReadColumn]) -> list[ReadColumn]:
    """Ce only restates a removal or a q. Where it stands alone, the removal takes its place."""
    measured = [own for own in columns if own.role is Role.RESPONSE]
    quantities = {own.variable.quantity for own in measured}
    if quantities.isdisjoint(("removal", "q")):
        removal = next((own for own in derived if own.variable == REMOVAL), None)
        return [removal if removal and own.variable.quantity == "ce" else own for own in measured]
    return [own for own in measured if own.variable.quantity != "ce"]


def _relabels(one: ReadColumn, other: ReadColumn) -> bool:
    """Whether each level of one goes with a single level of the other."""
    both = pd.concat([one.values, other.values], axis=1).dropna()
    return len(both.drop_duplicates()) == one.values.nunique() == other.values.nunique()


def _independent(factors: list[ReadColumn]) -> tuple[list[ReadColumn], list[Message]]:
    """Without a factor that only restates another. A coded copy goes in silence."""
    kept: list[ReadColumn] = []
    remarks = []
    for column in sorted(factors, key=lambda own: own.is_coded):
        twin = next((own for own in kept if _relabels(own, column)), None)
        if twin is None or column.values.nunique() == column.values.count():
            kept.append(column)
        elif not column.is_coded or twin.is_coded:
            template = (
                "'{one}' changed only together with '{other}', so the two are aliased: the effect of '{other}' is "
                "that of both."
            )
            remarks.append(Message("aliased_factors", template, one=column.variable.header, other=twin.variable.header))
    return [own for own in factors if own in kept], remarks


def _check_possible(column: ReadColumn, rows: pd.Series) -> None:
    """A temperature may be a furnace's, so it is not judged."""
    variable, unit = column.variable, column.variable.known_unit
    if unit and variable.quantity and variable.quantity != "temperature" and not column.is_text and not unit.molar:
        quantity, values = GLOSSARY[variable.quantity], column.values * unit.factor + unit.offset
        # Published composite designs do list axial levels below zero, so only a response must be in its range.
        for run in values.index[(values > quantity.high) | ((values < quantity.low) & (column.role is Role.RESPONSE))]:
            template = "row {row}, column '{column}': {value:g} is impossible. Correct it, or clear the cell."
            raise InputError(
                "impossible_value", template, row=rows[run], column=variable.header, value=column.values[run]
            )


def _coded(columns: list[ReadColumn], values: pd.DataFrame, ranges: Mapping[ReadColumn, object]) -> Iterator[Factor]:
    """The factors. Where a coded column is given its actual range, `values` gets the actual settings."""
    numeric = [own.variable.header for own in columns if not own.is_text]
    settings = values[numeric].to_numpy(float)
    for letter, column in zip(LETTERS, columns, strict=False):
        factor, header = Factor(**vars(column.variable), letter=letter), column.variable.header
        if column.is_text:
            yield replace(factor, categories=tuple(values[header].unique()))
            continue
        low, high = (-1.0, 1.0) if column.is_coded else coded_range(settings, numeric.index(header))
        if typed := ranges.get(column):
            low, high = range_for(factor, typed)
        factor = replace(factor, low=low, high=high)
        if column.is_coded:
            values[header] = factor.actual(values[header].to_numpy())
        yield factor


def _check_roles(factors: list[ReadColumn], responses: list[ReadColumn], columns: list[ReadColumn]) -> None:
    if not responses:
        if empty := [own.variable.header for own in columns if own.role is Role.EMPTY and own.variable.header]:
            raise InputError("no_response", "it has no results yet. Fill in: {empty}.", empty=empty)
        template = "no column looks like a measured response, such as 'Removal (%)'."
        raise InputError("no_response", template, Remedy.NAME_VARIABLES)
    if not factors:
        template = "no column looks like a factor, which comes back to a few levels."
        raise InputError("no_factor", template, Remedy.NAME_VARIABLES)
    if len(factors) > len(LETTERS):
        template = "{count} factors are over the limit of {most}."
        raise InputError("too_many_factors", template, Remedy.NAME_VARIABLES, count=len(factors), most=len(LETTERS))
    for column in (*factors, *responses):
        column.check()
        if column in responses and (column.is_text or column in factors):
            template = "'{header}' cannot be a response, being text or a factor."
            raise InputError("bad_response", template, header=column.variable.header)


def _on_gaps(responses: list[ReadColumn], is_set: pd.Series, rows: pd.Series) -> Iterator[Message]:
    has_result = pd.concat([own.values for own in responses], axis=1).notna().any(axis=1)
    if (lacking := rows[~is_set & has_result]).any():
        yield Message("no_setting", "Left out for want of a factor's setting: {rows}.", rows=row_list(lacking))
    for column in responses:
        header = column.variable.header
        if (gaps := rows[is_set & column.values.isna()]).any() and len(gaps) < rows.nunique():
            yield Message("no_result", "There is no {header} in {rows}.", header=header, rows=row_list(gaps))
        if limits := [row for row in column.limits if column.values[rows == row].notna().any()]:
            template = "A detection limit of {header} counts as half its value, in {rows}."
            yield Message("detection_limit", template, header=header, rows=row_list(limits))


def _assembled(name: str, found: Found, chosen: Factors, responses: Sequence[str]) -> DesignedRuns:
    columns, rows = found.columns, found.rows
    derived = derived_results(columns)
    set_ones = _picked(list(chosen), columns)
    ranges = {_picked([own], columns)[0]: chosen[own] for own in chosen} if isinstance(chosen, Mapping) else {}
    measured = _picked(responses, columns + derived) or _default_responses(columns, derived)
    measured = measured if responses else [own for own in measured if own not in set_ones]
    offered = set_ones or [own for own in columns if own.role is Role.FACTOR and own not in measured]
    factors, remarks = _independent(offered)
    _check_roles(factors, measured, columns)
    for column in (*factors, *measured):
        _check_possible(column, rows)

    values = pd.DataFrame({own.variable.header: own.values for own in (*factors, *measured)})
    is_set = values.iloc[:, : len(factors)].notna().all(axis=1)
    remarks += _on_gaps(measured, is_set, rows)
    is_run = is_set & values.iloc[:, len(factors) :].notna().any(axis=1)
    values = values[is_run].set_axis(rows[is_run].to_numpy())
    for header in (header for header in values if values[header].nunique() < 2):
        template = "'{header}' is the same in every run that has a result, so there is nothing to learn from it."
        raise InputError("constant_variable", template, Remedy.NAME_VARIABLES, header=header)
    if rows.duplicated().any():
        remarks.append(Message("replicates", "Replicates that stand side by side are each taken for a run."))
    if any(own in derived for own in measured):
        worked_out = [own.variable.header for own in measured if own in derived]
        remarks.append(Message("derived", "Worked out by the mass balance: {headers}.", headers=worked_out))

    def first(role: Role) -> pd.Series | None:
        return next((own.values[is_run] for own in columns if own.role is role and own not in factors), None)

    def reason(column: ReadColumn) -> str:
        if column.role in (Role.FACTOR, Role.RESPONSE):
            restates = column.variable.quantity in MEASUREMENTS and not responses
            return "restates a response" if restates else (Role.COPY if column in offered else Role.NOT_CHOSEN).value
        return column.role.value

    blocks, order = first(Role.BLOCK), first(Role.ORDER)
    constants = [own for own in columns if own.role is Role.CONSTANT]
    return DesignedRuns(
        name,
        tuple(_coded(factors, values, ranges)),
        tuple(own.variable for own in measured),
        values,
        np.zeros(len(values), int) if blocks is None else pd.factorize(blocks.ffill(), use_na_sentinel=False)[0],
        order.to_numpy(float) if order is not None and pd.api.types.is_numeric_dtype(order) else None,
        {own.variable.header: text_of(own.values.dropna().iloc[0]) for own in constants},
        {own.variable.header: reason(own) for own in columns if own not in (*factors, *measured, *constants)},
        (*found.remarks, *remarks),
        found.simulated,
    )


def read_design(
    table: TableLike, options: Options, factors: Factors = (), responses: Sequence[str] = ()
) -> DesignedRuns:
    """Without names, the `factors` and `responses` are told by their headers and their values."""
    with at_place(table_name(table)):
        return _assembled(table_name(table), find_design(table, options), factors, responses)
