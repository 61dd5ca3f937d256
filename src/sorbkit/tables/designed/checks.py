"""Refusals of a design's cells. A run is too dear to be passed over, and one slip bends the whole surface."""

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.experiments.designs.recognition import MOST_LEVELS
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.tables.designed.choosing import Chosen
from sorbkit.tables.designed.columns import ReadColumn
from sorbkit.tables.designed.headers import Role
from sorbkit.tables.layout.canvas import text_of

# A lone level is a slip if it lies further beyond the others than this many times their range. No axial run does.
_STRAY = 1.5
# So is a lone category, if each other one has at least this many runs.
_USUAL_RUNS = 3


def _check_roles(chosen: Chosen, columns: list[ReadColumn]) -> None:
    if not chosen.responses:
        if empty := [own.variable.header for own in columns if own.role is Role.EMPTY and own.variable.header]:
            raise InputError("no_response", "it has no results yet. Fill in: {empty}.", empty=empty)
        template = "no column looks like a measured response, such as 'Removal (%)'."
        raise InputError("no_response", template, Remedy.NAME_VARIABLES)
    if not chosen.factors:
        template = "no column looks like a factor, which comes back to a few levels."
        raise InputError("no_factor", template, Remedy.NAME_VARIABLES)
    for column in chosen.responses:
        if column.is_text or column in chosen.factors.values():
            template = "'{header}' cannot be a response, being text or a factor."
            raise InputError("bad_response", template, header=column.variable.header)


def _check_possible(column: ReadColumn, rows: pd.Series) -> None:
    """A temperature may be a furnace's, so it is not judged."""
    variable, unit = column.variable, column.variable.known_unit
    if unit and variable.quantity and variable.quantity != "temperature" and not column.is_text and not unit.molar:
        quantity, values = GLOSSARY[variable.quantity], unit.converted(column.values)
        # Published composite designs do list axial levels below zero, so only a response must be in its range.
        for run in values.index[(values > quantity.high) | ((values < quantity.low) & (column.role is Role.RESPONSE))]:
            template = "row {row}: {value:g} is impossible for '{column}'. Check that row, and the units."
            raise InputError(
                "impossible_value", template, row=rows[run], column=variable.header, value=column.values[run]
            )


def _check_levels(column: ReadColumn, rows: pd.Series) -> None:
    values = column.values[~rows.duplicated()].dropna()
    counts = values.value_counts()
    for level in counts.index[counts == 1] if 2 < len(counts) <= MOST_LEVELS + 1 else ():
        others = counts.drop(level)
        if column.is_text:
            is_stray = others.min() >= _USUAL_RUNS
        else:
            low, high = others.index.min(), others.index.max()
            is_stray = others.max() > 1 and max(low - level, level - high) > _STRAY * (high - low)
        if is_stray:
            template = (
                "row {row}, column '{column}': '{level}' is in no other run, and is unlike the levels {others}. "
                "Correct it, or hide the row."
            )
            raise InputError(
                "stray_level",
                template,
                row=rows[values.index[values == level][0]],
                column=column.variable.header,
                level=text_of(level),
                others=[text_of(own) for own in sorted(others.index)],
            )


def check_cells(chosen: Chosen, columns: list[ReadColumn], rows: pd.Series) -> None:
    """A factor whose range was typed may have any levels."""
    _check_roles(chosen, columns)
    for column in (*chosen.factors.values(), *chosen.responses):
        column.check()
        _check_possible(column, rows)
    for column in chosen.factors.values():
        if not chosen.ranges.get(column):
            _check_levels(column, rows)
