"""A table in which no column is q, Ce or removal: ask about the likeliest."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.experiments.audit.designs import afterword, designed
from sorbkit.experiments.columns import Column
from sorbkit.experiments.designs.recognition import MOST_LEVELS
from sorbkit.experiments.nominal import are_round
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.column_map import ColumnError
from sorbkit.tables.meaning.headers import is_prediction, name_and_unit

_WHICH_RESULT = "is this the uptake q (mg/g or mmol/g), the final concentration Ce, or the removal?"
_IS_UPTAKE = Message("is_uptake", _WHICH_RESULT, quantities=MEASUREMENTS)
_ARE_UPTAKES = Message(
    "are_uptakes", _WHICH_RESULT + " Columns that hold the same are read as materials", quantities=MEASUREMENTS
)
_RENAME_RESULT = "Rename the one that holds it.{design}"
_ADD_RESULT = "Predictions are no measurements: add what you measured, in a column such as 'Ce (mg/L)'."
_C0_UNIT = Message(
    "c0_or_ceiling", "is this C0 (mg/L or mmol/L), or C0/dose (mg/g or mmol/g)?", quantities=("c0", "ceiling")
)
# Columns hold one quantity for several materials if they rise and fall together this closely, and are within this
# factor of each other.
_TOGETHER, _SAME_SIZE = 0.7, 20


def _likelihood(column: Column, sheet: Sheet) -> tuple[int, bool, int]:
    """A result has a result's unit, was measured rather than set, and differs from flask to flask."""
    unit, values = name_and_unit(column.header)[1], sheet.numbers(column).values
    by_unit = 2 if parse_unit(unit, "uptake") else 1 if unit == "%" or parse_unit(unit, "concentration") else 0
    return (by_unit or -is_unit(unit)) * (values.nunique() > 1), not are_round(values), values.nunique()


def _are_alike(one: Column, other: Column, sheet: Sheet) -> bool:
    ours, theirs = sheet.numbers(one).values, sheet.numbers(other).values
    if name_and_unit(one.header)[1] != name_and_unit(other.header)[1] or are_round(theirs) or ours.nunique() < 2:
        return False
    with np.errstate(all="ignore"):
        together = ours.rank().corr(theirs.rank()) >= _TOGETHER
        return bool(together and 1 / _SAME_SIZE < ours.median() / theirs.median() < _SAME_SIZE)


def no_result(columns: list[Column], sheet: Sheet) -> ColumnError:
    unknown = [
        column
        for column in reversed(columns)  # results stand on the right, which breaks a tie
        if column.quantity is None and column.role != "ignored" and sheet.numbers(column).values.notna().any()
    ]
    has_predictions = any(is_prediction(column.header) for column in columns)
    if has_predictions:  # to ask whether one of those is q would invite a yes
        unknown = [own for own in unknown if not is_prediction(own.header) and _likelihood(own, sheet)[0] > 0]
    questions = {column.label: _C0_UNIT for column in columns if column.quantity == "c0" and column.reason}
    if unknown:
        likeliest = max(unknown, key=lambda column: _likelihood(column, sheet))
        alike = [column for column in unknown if column is likeliest or _are_alike(likeliest, column, sheet)]
        questions |= {column.label: _ARE_UPTAKES if len(alike) > 1 else _IS_UPTAKE for column in alike}
    # A design's responses may be a yield or anything else, which no answer would make an uptake.
    numbers = pd.DataFrame({own.label: sheet.numbers(own).values for own in columns if own.role != "ignored"})
    design = designed(numbers.loc[:, numbers.nunique() <= MOST_LEVELS])
    return ColumnError(
        [column.asking(questions[column.label]) if column.label in questions else column for column in columns],
        "no_uptake_column",
        "no column was recognised as the uptake, such as 'q (mg/g)', nor as Ce or removal. "
        + (_ADD_RESULT if has_predictions else _RENAME_RESULT),
        None if design or has_predictions else Remedy.NAME_ENCODING,
        design=afterword(design),
    )
