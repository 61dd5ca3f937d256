"""Confirmation runs against the predictions made beforehand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.source import Source, row_numbers
from sorbkit.uncertainty.conformal import CONFIDENCE
from sorbkit.uncertainty.metrics import Accuracy, accuracy, inside
from sorbkit.uncertainty.predictor import Predictor

# The usual level of a test: intervals that are right are rejected at most once in twenty times.
_SIGNIFICANCE = 0.05
# Wide intervals are easy to hit, so "confirmed" also takes a median deviation within this many percent. A judgement.
_ACCURATE_PERCENT = 20
# Rows that agree to this many decimals are one measurement, whatever a file or a unit conversion did to them.
_SAME_DECIMALS = 6


def verdict_on(runs: pd.DataFrame, confidence: float, seen: int, called: str = "run") -> str:
    """A one-sided exact binomial test of the intervals, and then sorbkit's own limit on the deviation.

    If each of n runs lies `inside` with the probability c, the `confidence`, then k hits or fewer have the chance
    P = Σ_{i ≤ k} C(n, i)·c^i·(1 − c)^(n − i); Clopper and Pearson (1934), Biometrika 26, 404. A small P, or no hit
    at all, is "not confirmed". The test takes the runs to be independent.
    """
    hits, count = int(runs["inside"].sum()), len(runs)
    typical = runs["deviation_percent"].abs().median()
    found = f"{hits} of {count} {called}{'s' * (count > 1)} lie{'s' * (hits == 1)} inside the {confidence:.0%} interval"
    found += "." if np.isnan(typical) else f"; the median deviation is {typical:.1f}%."
    if seen:
        return f"No confirmation: the model had already seen {seen} of these measurements. {found}"
    chance_of_so_few = bdtr(hits, count, confidence)
    if chance_of_so_few < _SIGNIFICANCE or not hits:
        return f"Not confirmed: {found}"
    return f"Confirmed: {found}" if typical <= _ACCURATE_PERCENT else f"Consistent, but not accurate: {found}"


@dataclass(frozen=True, eq=False)
class Validation:
    """The answer of `Model.validate`.

    Attributes
    ----------
    runs : pandas.DataFrame
        A row per distinct run: the mean of its replicates, the prediction, and whether it lies `inside` the interval.
        Where the flasks are in several columns or sheets, `cells` says where each is.
    confidence : float
        That of the intervals.
    seen : int
        How many of the measurements the model already knew.
    verdict : str
        Whether the predictions are confirmed.
    """

    runs: pd.DataFrame
    confidence: float
    seen: int = 0

    @property
    def verdict(self) -> str:
        return verdict_on(self.runs, self.confidence, self.seen)

    @property
    def accuracy(self) -> Accuracy:
        return accuracy(self.runs["q_measured"].to_numpy(), self.runs["q_pred"].to_numpy())


def confront(measured: pd.Series, predicted: pd.DataFrame, replicate: np.ndarray, ceiling: np.ndarray) -> pd.DataFrame:
    """A row per run. Rows with one `replicate` number are one run, judged by their mean. All amounts are in mg/g.

    `deviation` is predicted − measured, and `deviation_percent` is 100·(predicted − measured) / |measured|.
    """
    hit = inside(measured.to_numpy(), predicted["q_low"].to_numpy(), predicted["q_high"].to_numpy(), ceiling)
    runs = (
        predicted.assign(q=measured, hit=hit, ceiling=ceiling, row=row_numbers(measured.index))
        .groupby(replicate)
        .agg(
            rows=("row", list),
            replicates=("q", "size"),
            q_measured=("q", "mean"),
            q_sd=("q", "std"),
            replicates_inside=("hit", "sum"),
            **{name: (name, "first") for name in ("q_pred", "q_low", "q_high", "level", "ceiling")},
        )
    )
    deviation = runs["q_pred"] - runs["q_measured"]
    return (
        runs.drop(columns="ceiling")
        .reset_index(drop=True)
        .assign(
            deviation=deviation.to_numpy(),
            deviation_percent=(100 * deviation / runs["q_measured"].abs().replace(0, np.nan)).to_numpy(),
            inside=inside(*(runs[name].to_numpy() for name in ("q_measured", "q_low", "q_high", "ceiling"))),
        )
    )


def validate(
    predictor: Predictor, measured: pd.DataFrame, source: Source, confidence: float = CONFIDENCE
) -> Validation:
    """The measured runs beside their predictions. One that the model has seen confirms nothing, so they are counted."""
    measured = measured.dropna(subset="q")
    names = list(predictor.train.inputs)
    replicate = group_numbers(measured, [*names, *(name for name in ("study", "material") if name in measured)])
    both = group_numbers(pd.concat([predictor.known.frame, measured]).round(_SAME_DECIMALS), [*names, "q"])
    seen = int(np.isin(both[-len(measured) :], both[: -len(measured)]).sum())
    runs = confront(measured["q"], predictor.predict(measured, confidence).table(), replicate, ceilings(measured))
    if len(source.lanes) > 1:  # a row's number does not say which flask it is
        cells = pd.Series(source.row_names(measured.index)).groupby(replicate).agg("; ".join)
        runs.insert(1, "cells", cells.to_numpy())
    return Validation(runs, confidence, seen)
