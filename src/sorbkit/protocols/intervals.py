"""The five-fold locally adaptive conformal method of doi:10.3390/w18121416: random rows, raw q, no ceiling.

It is reported for comparison; what `predict` returns comes from the Predictor.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.forest import Forest
from sorbkit.models.interface import ModelSpec
from sorbkit.models.regressors.fitted import FittedRegressor
from sorbkit.models.uptake import UptakeModel
from sorbkit.uncertainty.conformal import CONFIDENCE, conformal_quantile
from sorbkit.uncertainty.splits import group_folds


def as_published(train: Experiments, spec: ModelSpec, frame: pd.DataFrame) -> np.ndarray:
    """A regressor's unbounded predictions; sorbkit's own blend has only bounded ones."""
    return (
        FittedRegressor(train, spec).unbounded(frame) if spec.regressor else UptakeModel(train, spec).estimate(frame).q
    )


def half_widths(train: Experiments, spec: ModelSpec, frame: pd.DataFrame, predicted: np.ndarray) -> np.ndarray:
    """Q·(σ + β) for each row: the β of the score stays in the interval, and Q has the finite-sample rank.

    σ is a forest's mean of held-out errors, so it lies within their range and cannot blow up.
    """
    folds, held, sigma = group_folds(train.groups["row"], spec.seed), np.zeros(len(train)), np.zeros(len(train))
    for inner, outer in folds:
        held[outer] = as_published(train.take(inner), spec, train.frame.iloc[outer])
    encoder, errors = Encoder(train), np.abs(train.q - held)
    x, beta = np.column_stack([encoder.matrix(train.frame), held]), 0.25 * errors.mean() + 1e-12

    def forest(rows: np.ndarray | slice) -> Forest:
        return Forest(x[rows], errors[rows], np.ones(len(errors))[rows], trees=20, leaf=5, trim=False, seed=spec.seed)

    for inner, outer in folds:
        sigma[outer] = forest(inner)(x[outer])[0]
    quantile = conformal_quantile(errors / (sigma + beta), np.arange(len(train)), CONFIDENCE)
    return quantile * (forest(slice(None))(np.column_stack([encoder.matrix(frame), predicted]))[0] + beta)


@dataclass(frozen=True)
class Widths:
    """The share of rows that their intervals cover, and the intervals' full width (mg/g)."""

    coverage: float
    width_mean: float
    width_sd: float
    width_max: float


def width_summary(measured: np.ndarray, predicted: np.ndarray, half: np.ndarray) -> Widths:
    coverage = float(np.mean(np.abs(measured - predicted) <= half))
    return Widths(coverage, float(2 * half.mean()), float(2 * half.std()), float(2 * half.max()))
