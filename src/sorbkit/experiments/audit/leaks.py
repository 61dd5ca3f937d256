"""Columns that would let a model read q instead of predicting it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind
from sorbkit.system.messages import Message

OUTCOME = FindingKind("outcome", "'{header}' gives q away{how}, so it is never an input.")


def _mirrored(frame: pd.DataFrame, name: str) -> str | None:
    """The outcome that an unknown column mirrors, if any."""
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
        levels = pair.nunique().min()
        # An input repeats while q changes with the others; an outcome has about as many values as q.
        if levels < 6 or pair["x"].nunique() < min(0.3 * pair["y"].nunique(), 50):
            continue
        if abs(pair.corr("spearman").iloc[0, 1]) >= 0.985 or abs(pair.corr().iloc[0, 1]) >= 0.998:
            return outcome
    return None


def find_outcomes(frame: pd.DataFrame, columns: list[Column]) -> tuple[list[Column], list[Finding]]:
    """The columns, with the role `outcome` for any such one, and a finding on each outcome."""
    result = []
    for column in columns:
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
