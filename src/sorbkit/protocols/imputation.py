"""Tune the chained imputation of doi:10.3390/w18121416, and measure its error on values that are known."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Hyperparameters
from sorbkit.models.regressors.catalogue import Range
from sorbkit.models.regressors.imputer import DEFAULT_FOREST, ColumnModel, Imputer, is_categorical
from sorbkit.protocols.tuning import best, search
from sorbkit.uncertainty.splits import Fold, group_folds


@dataclass(frozen=True)
class MaskedError:
    """The mean absolute error on masked known values, in the column's unit: the forest's, and the median's."""

    forest: float
    median: float


@dataclass(frozen=True)
class Imputation:
    """The forests' tuned settings, and their error for each input with gaps."""

    forest: Hyperparameters
    complete_rows: int
    from_complete_rows: bool
    masked_mae: dict[str, MaskedError]


def _folds(name: str, y: np.ndarray, seed: int) -> list[Fold]:
    if not is_categorical(name, np.unique(y)):
        return group_folds(np.arange(len(y)), seed, 3)
    # Stratified: dealing the sorted classes out in turn also copes with a class of one row.
    fold = np.argsort(np.argsort(y, kind="stable")) % 3
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(3)]


def masked_errors(encoder: Encoder, x: np.ndarray, forest: Hyperparameters, seed: int) -> dict[str, MaskedError]:
    """For each column with gaps, the errors in cross-validation on its known values."""
    plain = Imputer(encoder, x, None, seed)
    filled, errors = plain(x), {}
    for j in np.flatnonzero(np.isnan(x).any(0) & ~plain.fixed).tolist() if x.shape[1] > 1 else ():
        rows, name = plain.examples(filled, ~np.isnan(x[:, j]), j, seed), encoder.features[j].source
        known, y = filled[rows][:, plain.predictors(j)], filled[rows, j]
        if len(y) >= 6 and y.std() > 0:
            misses = [
                (ColumnModel(name, known[a], y[a], forest, seed)(known[b]) - y[b], np.median(y[a]) - y[b])
                for a, b in _folds(name, y, seed)
            ]
            by_forest, by_median = np.abs(np.hstack(misses)).mean(1)
            errors[name] = MaskedError(float(by_forest), float(by_median))
    return errors


def tune_imputer(train: Experiments, seed: int) -> Imputation:
    """The errors are measured in folds that the search did not use."""
    encoder = Encoder(train, log=False)
    x = encoder.matrix(train.frame)

    def losses(forest: Hyperparameters) -> Iterator[float]:
        errors = masked_errors(encoder, x, forest, seed).values()
        yield float(np.mean([error.forest / (error.median or 1.0) for error in errors] or [1.0]))

    space = {"max_features": Range(0.2, 1.0, DEFAULT_FOREST["max_features"]), "min_samples_leaf": Range(1, 5, 1)}
    forest = best(search(space, losses, 4, seed)).parameters
    imputer = Imputer(encoder, x, None, seed)
    complete_rows = int((~np.isnan(x[:, ~imputer.fixed]).any(1)).sum())
    return Imputation(forest, complete_rows, imputer.from_complete_rows, masked_errors(encoder, x, forest, seed + 1))
