"""Read a designed experiment: its runs, and the coding of its factors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.experiments.designs.recognition import coded_ranges
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import Factor
from sorbkit.experiments.findings import row_list
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.designed.checks import check_cells
from sorbkit.tables.designed.choosing import Chosen, Names, by_position, choose
from sorbkit.tables.designed.finding import Found, find_design
from sorbkit.tables.designed.headers import Role
from sorbkit.tables.designed.naming import range_for
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.options import Options, TableLike, table_name


def _coded(chosen: Chosen, values: pd.DataFrame) -> Iterator[Factor]:
    """The factors. Where a coded column is given its actual range, `values` gets the actual settings."""
    numeric = [own.variable.header for own in chosen.factors.values() if not own.is_text]
    found = dict(zip(numeric, coded_ranges(values[numeric].to_numpy(float)), strict=True))
    for letter, column in chosen.factors.items():
        factor, header = Factor(**vars(column.variable), letter=letter), column.variable.header
        if column.is_text:  # in an order that does not depend on the runs'
            yield replace(factor, categories=tuple(sorted(values[header].unique(), key=str.casefold)))
            continue
        low, high = (-1.0, 1.0) if column.is_coded else found[header]
        if typed := chosen.ranges.get(column):
            low, high = range_for(factor, typed)
        factor = replace(factor, low=low, high=high)
        if column.is_coded:
            values[header] = factor.actual(values[header].to_numpy())
        yield factor


def _on_gaps(chosen: Chosen, is_set: pd.Series, rows: pd.Series) -> Iterator[Message]:
    has_result = pd.concat([own.values for own in chosen.responses], axis=1).notna().any(axis=1)
    if (lacking := rows[~is_set & has_result]).any():
        yield Message("no_setting", "Left out for want of a factor's setting: {rows}.", rows=row_list(lacking))
    for column in chosen.responses:
        if (gaps := rows[is_set & column.values.isna()]).any() and len(gaps) < rows.nunique():
            yield Message(
                "no_result", "There is no {header} in {rows}.", header=column.variable.header, rows=row_list(gaps)
            )
        if column.limits:
            template = "A detection limit of {header} counts as half its value, in {rows}."
            yield Message("detection_limit", template, header=column.header.text, rows=row_list(column.limits))


def _on_the_reading(chosen: Chosen, rows: pd.Series) -> Iterator[Message]:
    if rows.duplicated().any():
        yield Message("replicates", "Replicates that stand side by side are each taken for a run.")
    for column in chosen.derived:
        template = "{header} was worked out from {source}."
        yield Message("derived", template, header=column.variable.header, source=column.header.text)
    for column in chosen.factors.values():
        if column.ratio:
            template = "A ratio of {header} counts as one number: {ratio}."
            yield Message("ratio", template, header=column.variable.header, ratio=column.ratio)
    if coded := [own.variable.name for own in chosen.factors.values() if own.is_coded and not chosen.ranges.get(own)]:
        template = "The table has only coded levels of {names}, so their settings are given in those."
        yield Message("coded", template, Remedy.STATE_LEVELS, names=coded, levels={coded[0]: "3:7"})


def _assembled(name: str, found: Found, names: Names) -> DesignedRuns:
    columns, rows = by_position(found.columns), found.rows
    chosen = choose(columns, names)
    check_cells(chosen, columns, rows)
    settings, results = (
        pd.DataFrame({own.variable.header: own.values for own in some})
        for some in (chosen.factors.values(), chosen.responses)
    )
    is_set = settings.notna().all(axis=1)
    is_run = is_set & results.notna().any(axis=1)
    values = pd.concat([settings, results], axis=1)[is_run].set_axis(rows[is_run].to_numpy())
    for header in (header for header in values if values[header].nunique() < 2):
        template = "'{header}' is the same in every run that has a result, so there is nothing to learn from it."
        raise InputError("constant_variable", template, Remedy.NAME_VARIABLES, header=header)
    blocks, order = (
        next((own.values[is_run] for own in columns if own.role is role and own.variable.header in chosen.unused), None)
        for role in (Role.BLOCK, Role.ORDER)
    )
    return DesignedRuns(
        name,
        tuple(_coded(chosen, values)),
        tuple(own.variable for own in chosen.responses),
        values,
        np.zeros(len(values), int) if blocks is None else pd.factorize(blocks.ffill(), use_na_sentinel=False)[0],
        order.to_numpy(float)
        if order is not None and pd.api.types.is_numeric_dtype(order) and order.notna().all()
        else None,
        {own.variable.header: text_of(own.values.dropna().iloc[0]) for own in columns if own.role is Role.CONSTANT},
        chosen.unused,
        (*found.remarks, *chosen.remarks, *_on_gaps(chosen, is_set, rows), *_on_the_reading(chosen, rows)),
        found.simulated,
        {own.variable.header: own.header.text for own in chosen.derived},
    )


def read_design(table: TableLike, options: Options, names: Names) -> DesignedRuns:
    """What the `names` leave open is told by the columns' headers, values and places."""
    with at_place(table_name(table)):
        return _assembled(table_name(table), find_design(table, options, without_footer=True), names)
