"""Columns that would let a model read q instead of predicting it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.tables import derived
from sorbkit.tables.columns import Column
from sorbkit.tables.findings import Finding


def _mirrored(frame: pd.DataFrame, name: str) -> str | None:
    """The outcome that an unknown column mirrors, if any."""
    q, top, dose = frame["q"], derived.column(frame, "ceiling"), derived.column(frame, "dose")
    if not any(
        derived.column(frame, other).nunique() > 1 for other in ("c0", "dose", "time", "ph", "ceiling", "surface_area")
    ):
        outcomes = {}  # with nothing else varied, the one real input must track q
    else:
        outcomes = {
            "q": q,
            "the removal": q / top,
            "Ce": (top - q) * dose,
            "C0 − Ce": q * dose,
            "q/Ce": q / ((top - q) * dose),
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
            not column.role
            and pd.api.types.is_numeric_dtype(frame[column.name])
            and (mirrored := _mirrored(frame, column.name))
        ):
            column = replace(column, role="outcome", note=f"it mirrors {mirrored}")
        result.append(column)
    findings = [
        Finding(
            "outcome",
            (),
            f"'{c.header}' gives q away{f' ({c.note})' if c.note and not c.quantity else ''}, so it is never an input.",
            (c.name,),
        )
        for c in result
        if c.role == "outcome"
    ]
    return result, findings
