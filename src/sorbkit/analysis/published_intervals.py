"""The five-fold locally adaptive conformal method of doi:10.3390/w18121416: random rows, raw q, no ceiling.

It is reported for comparison; what `predict` returns comes from the Predictor.
"""

import numpy as np
import pandas as pd

from sorbkit.analysis.nested import CONFIDENCE
from sorbkit.learning.features import Encoder
from sorbkit.learning.intervals import conformal_quantile
from sorbkit.learning.members import Forest
from sorbkit.learning.point import PointModel
from sorbkit.learning.settings import Recipe
from sorbkit.learning.single import Single
from sorbkit.learning.splits import group_folds
from sorbkit.tables.experiments import Experiments


def as_published(train: Experiments, recipe: Recipe, frame: pd.DataFrame) -> np.ndarray:
    """A regressor's unbounded predictions; sorbkit's own blend has only bounded ones."""
    return Single(train, recipe).unbounded(frame) if recipe.regressor else PointModel(train, recipe).estimate(frame)[0]


def half_widths(train: Experiments, recipe: Recipe, frame: pd.DataFrame, predicted: np.ndarray) -> np.ndarray:
    """Q·(σ + β) for each row: the β of the score stays in the interval, and Q has the finite-sample rank.

    σ is a forest's mean of held-out errors, so it lies within their range and cannot blow up.
    """
    folds, held, sigma = group_folds(train.groups["row"], recipe.seed), np.zeros(len(train)), np.zeros(len(train))
    for inner, outer in folds:
        held[outer] = as_published(train.take(inner), recipe, train.frame.iloc[outer])
    encoder, errors = Encoder(train), np.abs(train.q - held)
    x, beta = np.column_stack([encoder.matrix(train.frame), held]), 0.25 * errors.mean() + 1e-12

    def forest(rows: np.ndarray | slice) -> Forest:
        return Forest(x[rows], errors[rows], np.ones(len(errors))[rows], trees=20, leaf=5, trim=False, seed=recipe.seed)

    for inner, outer in folds:
        sigma[outer] = forest(inner)(x[outer])[0]
    quantile = conformal_quantile(errors / (sigma + beta), np.arange(len(train)), CONFIDENCE)
    return quantile * (forest(slice(None))(np.column_stack([encoder.matrix(frame), predicted]))[0] + beta)


def width_summary(measured: np.ndarray, predicted: np.ndarray, half: np.ndarray) -> dict[str, float]:
    """Observed coverage, and the full width in mg/g."""
    return {
        "coverage": float(np.mean(np.abs(measured - predicted) <= half)),
        "width_mean": float(2 * half.mean()),
        "width_sd": float(2 * half.std()),
        "width_max": float(2 * half.max()),
    }
