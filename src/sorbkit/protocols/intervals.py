"""The five-fold locally adaptive conformal method of doi:10.3390/w18121416: random rows, raw q, no ceiling.

It is reported for comparison; what `predict` returns comes from the Predictor.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.interface import ModelSpec
from sorbkit.models.regressors.fitted import FittedRegressor
from sorbkit.uncertainty.conformal import CONFIDENCE, conformal_quantile
from sorbkit.uncertainty.fitting import refitted_uptake, uptake_and_held_out
from sorbkit.uncertainty.held_out import OPTIMISM
from sorbkit.uncertainty.splits import group_folds

# β as a share of the mean error. The study says only that it is small. Less would let a σ near zero blow a score up,
# and more would make all intervals alike.
_BETA_SHARE = 0.25
# The forest for σ. A single error is a noisy measure of σ, so each leaf averages several; six forests are fitted, so
# each is small.
_SIGMA_TREES, _SIGMA_LEAF = 20, 5
# The share of the columns that each split chooses among. Fewer make the trees differ more, and each tree worse.
_COLUMNS_PER_SPLIT = 0.6
# Keeps β above zero if every error is zero.
_TINY = 1e-12


def as_published(train: Experiments, spec: ModelSpec, frame: pd.DataFrame) -> np.ndarray:
    """A regressor's unbounded predictions (mg/g); sorbkit's own model has only bounded ones."""
    return FittedRegressor.fit(train, spec).unbounded(frame) if spec.regressor else refitted_uptake(train, spec, frame)


def with_half_widths(train: Experiments, spec: ModelSpec, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The rows' q `as_published`, and half the width of the 90% interval around each; both in mg/g.

        score = |q − held-out prediction| / (σ + β),   half-width = Q·(σ + β)

    σ and β are in mg/g, and Q is the scores' quantile. These are equations 5 to 7 of doi:10.3390/w18121416, with two
    changes that coverage needs: the β of the score stays in the interval, and Q has the finite-sample rank. σ is a
    forest's mean of held-out errors, so it lies within their range and cannot blow up.
    """
    from sklearn.ensemble import ExtraTreesRegressor

    folds = group_folds(train.groups["mixture"], spec.seed)
    sigma, encoder = np.zeros(len(train)), Encoder(train, without=spec.left_out)
    if spec.regressor:
        predicted, out_of_fold = as_published(train, spec, frame), np.zeros(len(train))
        for training, held in folds:
            out_of_fold[held] = as_published(train.take(training), spec, train.frame.iloc[held])
    else:
        predicted, out_of_fold = uptake_and_held_out(train, spec.seed, frame)
    errors = np.abs(train.q - out_of_fold) * (1 if spec.regressor else OPTIMISM["row"])
    x = np.column_stack([encoder.matrix(train.frame), out_of_fold])
    beta = _BETA_SHARE * errors.mean() + _TINY

    forest = ExtraTreesRegressor(
        _SIGMA_TREES, min_samples_leaf=_SIGMA_LEAF, max_features=_COLUMNS_PER_SPLIT, random_state=spec.seed
    )
    for training, held in folds:
        sigma[held] = forest.fit(x[training], errors[training]).predict(x[held])
    quantile = conformal_quantile(errors / (sigma + beta), np.arange(len(train)), CONFIDENCE)
    new_sigma = forest.fit(x, errors).predict(np.column_stack([encoder.matrix(frame), predicted]))
    return predicted, quantile * (new_sigma + beta)


@dataclass(frozen=True)
class Widths:
    """The share of rows that their intervals cover, and the intervals' full width (mg/g)."""

    coverage: float
    width_mean: float
    width_sd: float
    width_max: float


def width_summary(measured: np.ndarray, predicted: np.ndarray, half: np.ndarray) -> Widths:
    """Of the intervals `predicted` ± `half`; all three arguments are in mg/g."""
    coverage = float(np.mean(np.abs(measured - predicted) <= half))
    return Widths(coverage, float(2 * half.mean()), float(2 * half.std()), float(2 * half.max()))
