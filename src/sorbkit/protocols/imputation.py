"""Tune the chained imputation of doi:10.3390/w18121416, and measure its error on values that are known."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Hyperparameters, ModelSpec
from sorbkit.models.regressors.catalogue import Range
from sorbkit.models.regressors.imputer import DEFAULT_FOREST, ColumnModel, KnownValues, is_categorical
from sorbkit.protocols.tuning import best, search
from sorbkit.uncertainty.splits import Fold, group_folds, numbered_folds

# Every trial fits a forest for each fold of each column with gaps, so both are few. Two settings need few
# trials before the sampler can learn from them.
IMPUTER_FOLDS, _TRIALS, _STARTUP_TRIALS = 3, 10, 4
# A column is scored only if each fold can hold out two of its values.
_FEWEST_VALUES = 2 * IMPUTER_FOLDS
# sorbkit's own ranges: from trees that differ much to trees that see every column, and from fine leaves to smooth ones.
_SPACE = {
    "max_features": Range(0.2, 1.0, DEFAULT_FOREST["max_features"]),
    "min_samples_leaf": Range(1, 5, DEFAULT_FOREST["min_samples_leaf"]),
}


@dataclass(frozen=True)
class MaskedError:
    """The mean absolute error on masked known values, in the column's unit: the forest's, and the median's."""

    forest: float
    median: float


@dataclass(frozen=True)
class Imputation:
    """The forests' settings after so many `trials`, which are none without gaps; and their error for each input."""

    forest: Hyperparameters
    trials: int
    complete_rows: int
    from_complete_rows: bool
    masked_mae: dict[str, MaskedError]


def _folds(name: str, y: np.ndarray, seed: int) -> list[Fold]:
    if not is_categorical(name, np.unique(y)):
        return group_folds(np.arange(len(y)), seed, IMPUTER_FOLDS)
    # Stratified: dealing the sorted classes out in turn also copes with a class of one row.
    return numbered_folds(np.argsort(np.argsort(y, kind="stable")) % IMPUTER_FOLDS, IMPUTER_FOLDS)


def masked_errors(known: KnownValues, forest: Hyperparameters, seed: int) -> dict[str, MaskedError]:
    """For each column with gaps, mean |imputed − known| in cross-validation on its known values, in its own unit."""
    errors = {}
    for column in known.imputed_columns:
        rows = known.filled[known.examples(known.filled, ~known.gaps[:, column], column, seed)]
        name, y = known.names[column], rows[:, column]
        if len(y) >= _FEWEST_VALUES and y.std() > 0:
            misses = []
            for training, masked in _folds(name, y, seed):
                model = ColumnModel.fit(known, column, rows[training], forest, seed)
                misses.append((model(rows[masked]) - y[masked], np.median(y[training]) - y[masked]))
            by_forest, by_median = np.abs(np.hstack(misses)).mean(1)
            errors[name] = MaskedError(float(by_forest), float(by_median))
    return errors


def tune_imputer(train: Experiments, spec: ModelSpec) -> Imputation:
    """The forest settings with the least mean, over the columns, of the forest's error divided by the median's.

    That ratio is sorbkit's own choice: it has no unit, so columns count alike. The errors that are reported are
    measured in folds that the search did not use.
    """
    encoder, seed = Encoder(train, log=False, without=spec.left_out), spec.seed
    known = KnownValues(encoder, encoder.matrix(train.frame))

    def losses(forest: Hyperparameters) -> Iterator[float]:
        errors = masked_errors(known, forest, seed).values()
        yield float(np.mean([error.forest / (error.median or 1.0) for error in errors] or [1.0]))

    trials = search(_SPACE, losses, _TRIALS, seed, startup=_STARTUP_TRIALS) if known.imputed_columns else []
    forest = best(trials).parameters if trials else DEFAULT_FOREST
    errors = masked_errors(known, forest, seed + 1)
    return Imputation(forest, len(trials), int(known.complete.sum()), known.from_complete_rows, errors)
