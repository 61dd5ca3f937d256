"""Columns that would let a model read q instead of predicting it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.glossary import INPUT_ROLES
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind
from sorbkit.experiments.grouping import group_numbers
from sorbkit.system.messages import Message

OUTCOME = FindingKind("outcome", "'{header}' gives q away{how}, so it is never an input.")
# With fewer distinct values than this, a true input may well rise in step with an outcome.
_FEWEST_VALUES = 6
# An input repeats while q changes with the others; an outcome has about as many values as q. Rounding merges some, so
# this share of them will do, or else this count.
_SHARE_OF_VALUES, _MANY_VALUES = 0.3, 50
# An outcome follows all but perfectly, in rank or on a line. Lower limits would catch noisier copies of q, but would
# take strong true inputs from the model. Pearson's is the stricter, since a few large values can carry it.
_MIRRORED_SPEARMAN, _MIRRORED_PEARSON = 0.985, 0.998
# Two points rise or fall by chance.
_FEWEST_POINTS = 3


def _mirrored(frame: pd.DataFrame, name: str) -> str | None:
    """The outcome that an unknown column mirrors, if any: sorbkit's own test, by correlation.

    The outcomes follow from the mass balance: removal is q/ceiling, and Ce (mg/L) is (ceiling − q)·dose.
    """
    # One impossible q would hide the closest likeness.
    frame = frame[(frame["q"] >= 0) & ~(frame["q"] > TOLERANCE * column_or_gaps(frame, "ceiling"))]
    q, ceiling, dose = frame["q"], column_or_gaps(frame, "ceiling"), column_or_gaps(frame, "dose")
    if not any(
        column_or_gaps(frame, other).nunique() > 1 for other in ("c0", "dose", "time", "ph", "ceiling", "surface_area")
    ):
        outcomes = {}  # with nothing else varied, the one real input must track q
    else:
        outcomes = {
            "q": q,
            "the removal": q / ceiling,
            "Ce": (ceiling - q) * dose,
            "C0 − Ce": q * dose,
            "q/Ce": q / ((ceiling - q) * dose),
        }
    for outcome, values in outcomes.items():
        pair = pd.DataFrame({"x": frame[name], "y": values}).replace([np.inf, -np.inf], np.nan).dropna()
        values_needed = min(_SHARE_OF_VALUES * pair["y"].nunique(), _MANY_VALUES)
        if pair.nunique().min() < _FEWEST_VALUES or pair["x"].nunique() < values_needed:
            continue
        spearman, pearson = pair.corr("spearman").iloc[0, 1], pair.corr().iloc[0, 1]
        if abs(spearman) >= _MIRRORED_SPEARMAN or abs(pearson) >= _MIRRORED_PEARSON:
            return outcome
    return None


def _is_plain_isotherm(frame: pd.DataFrame, columns: list[Column]) -> bool:
    """Whether a table gives isotherms as q against Ce, with no C0.

    At one C0, stated or not, q falls as Ce rises and Ce gives it away. Only along an isotherm do they rise together.
    """
    if "ce" not in frame or column_or_gaps(frame, "c0").notna().any() or "ceiling" in frame:
        return False
    roles = ("identity", UNDECIDED, *INPUT_ROLES)
    held = [column.name for column in columns if column.role in roles and column.name in frame]
    series = frame[["ce", "q"]].dropna().groupby(pd.Series(group_numbers(frame, held), frame.index))
    rising = (
        rows for _, rows in series if rows["ce"].nunique() >= _FEWEST_POINTS and rows.corr("spearman").iat[0, 1] > 0
    )
    return sum(map(len, rising)) > frame["q"].count() / 2


def find_outcomes(frame: pd.DataFrame, columns: list[Column]) -> tuple[list[Column], list[Finding]]:
    """The columns, with the role `outcome` for any such one, and a finding on each outcome."""
    result, is_plain_isotherm = [], _is_plain_isotherm(frame, columns)
    for column in columns:
        if column.name == "ce" and is_plain_isotherm:
            column = replace(column, role="condition", reason=Message("plain_isotherm", "q is an isotherm against it"))
        if (
            column.role == UNDECIDED
            and pd.api.types.is_numeric_dtype(frame[column.name])
            and (mirrored := _mirrored(frame, column.name))
        ):
            column = replace(
                column, role="outcome", reason=Message("mirrors_outcome", "it mirrors {outcome}", outcome=mirrored)
            )
        result.append(column)
    findings = [
        OUTCOME.at(
            (),
            column.name,
            header=column.label,
            how=f" ({column.note})" if column.reason and not column.quantity else "",
        )
        for column in result
        if column.role == "outcome"
    ]
    return result, findings
