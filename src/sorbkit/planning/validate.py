"""Confirmation runs against the predictions made beforehand."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from sorbkit.learning.metrics import accuracy, inside
from sorbkit.learning.predictor import Predictor
from sorbkit.learning.scale import ceilings
from sorbkit.tables.labels import codes


@dataclass(frozen=True, eq=False)
class Validation:
    """`runs` has a row per distinct run, with the mean of its replicates. `seen` of them were known to the model."""

    runs: pd.DataFrame
    confidence: float
    seen: int = 0

    @property
    def verdict(self) -> str:
        hits, count = int(self.runs["inside"].sum()), len(self.runs)
        typical = self.runs["deviation_percent"].abs().median()
        found = (
            f"{hits} of {count} runs lie inside the {self.confidence:.0%} interval; "
            f"the median deviation is {typical:.1f}%."
        )
        found = found if typical == typical else f"{found.partition(';')[0]}."
        if self.seen:
            return f"No confirmation: the model had already seen {self.seen} of these measurements. {found}"
        # So few hits would happen less than once in twenty if the intervals were right.
        if bdtr(hits, count, self.confidence) < 0.05 or not hits:
            return f"Not confirmed: {found}"
        return f"Confirmed: {found}" if typical <= 20 else f"Consistent, but not accurate: {found}"

    def to_dict(self) -> dict[str, Any]:
        scores = accuracy(self.runs["q_measured"].to_numpy(), self.runs["q_pred"].to_numpy())
        return {
            "verdict": self.verdict,
            "coverage": self.runs["inside"].mean(),
            **scores,
            "runs": self.runs.to_dict("records"),
        }


def confront(measured: pd.Series, predicted: pd.DataFrame, replicate: np.ndarray, top: np.ndarray) -> pd.DataFrame:
    """Replicates are one run, judged by their mean. The deviation is (predicted − measured) / measured."""
    hit = inside(measured.to_numpy(), predicted["q_low"].to_numpy(), predicted["q_high"].to_numpy(), top)
    runs = (
        predicted.assign(q=measured, hit=hit, top=top, row=measured.index)
        .groupby(replicate)
        .agg(
            rows=("row", list),
            replicates=("q", "size"),
            q_measured=("q", "mean"),
            q_sd=("q", "std"),
            replicates_inside=("hit", "sum"),
            **{name: (name, "first") for name in ("q_pred", "q_low", "q_high", "level", "top")},
        )
    )
    deviation = runs["q_pred"] - runs["q_measured"]
    return (
        runs.drop(columns="top")
        .reset_index(drop=True)
        .assign(
            deviation=deviation.to_numpy(),
            deviation_percent=(100 * deviation / runs["q_measured"].abs().replace(0, np.nan)).to_numpy(),
            inside=inside(*(runs[name].to_numpy() for name in ("q_measured", "q_low", "q_high", "top"))),
        )
    )


def validate(predictor: Predictor, measured: pd.DataFrame, confidence: float = 0.9) -> Validation:
    measured = measured.dropna(subset="q")
    names = list(predictor.train.inputs)
    replicate = codes(measured, [*names, *(name for name in ("study", "material") if name in measured)])
    both = codes(pd.concat([predictor.known.frame, measured]).round(6), [*names, "q"])
    seen = int(np.isin(both[-len(measured) :], both[: -len(measured)]).sum())
    return Validation(
        confront(measured["q"], predictor.predict(measured, confidence), replicate, ceilings(measured)),
        confidence,
        seen,
    )
