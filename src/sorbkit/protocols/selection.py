"""Tune a protocol's regressors and choose among them, within the training part of its split."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import Hyperparameters, ModelSpec
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.models.regressors.fitted import Preparation, predicted_q
from sorbkit.models.regressors.imputer import DEFAULT_FOREST
from sorbkit.protocols.imputation import Imputation, tune_imputer
from sorbkit.protocols.inputs import left_out
from sorbkit.protocols.settings import Protocol
from sorbkit.protocols.tuning import Trial, best, checkpoint, search
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.system.tasks import Runner, one_thread
from sorbkit.uncertainty.metrics import Accuracy, accuracy
from sorbkit.uncertainty.splits import FOLDS, Fold, group_folds, random_split

# Up to this many training rows, one fold is too noisy to judge a trial or a regressor by, and all are cheap to finish.
SMALL_TABLE = 300
# Each fold must hold out two rows, or its R² has no meaning.
_FEWEST_ROWS = 2 * FOLDS


@dataclass(frozen=True)
class Candidate:
    """A tuned regressor, its search, and its accuracy in each validation fold of the training part."""

    spec: ModelSpec
    trials: list[Trial]
    folds: list[Accuracy]

    @property
    def rmse(self) -> float:
        return float(np.mean([fold.rmse for fold in self.folds]))


@dataclass(frozen=True)
class Selection:
    """What a protocol found, without ever reading the test rows of `split`."""

    protocol: Protocol
    split: Fold
    candidates: dict[str, Candidate]
    imputation: Imputation | None
    missing: tuple[str, ...]

    @property
    def spec(self) -> ModelSpec:
        return min(self.candidates.values(), key=lambda candidate: candidate.rmse).spec


class _Validation:
    """Folds that are encoded, imputed and binned once, then serve every trial."""

    def __init__(self, train: Experiments, spec: ModelSpec, folds: list[Fold], threads: int = 1) -> None:
        self.threads = threads
        self.regressor, self.seed, self.parts = CATALOGUE[str(spec.regressor)], spec.seed, []
        for training, held in folds:
            rows = train.take(training)
            preparation = Preparation.learn(rows, spec)
            unit, x = preparation.unit, preparation.matrix(train.frame)
            self.parts.append((self.regressor.prepare(x[training], rows.q / unit), x[held], train.q[held], unit))

    def scores(self, parameters: Hyperparameters) -> Iterator[Accuracy]:
        for data, x, q, unit in self.parts:
            fitted = self.regressor.fit_in_library(data, parameters, self.seed, self.threads)
            with one_thread():  # scikit-learn may only just have been loaded
                predicted = predicted_q(fitted, x, unit)
            yield accuracy(q, predicted)


def tune(train: Experiments, spec: ModelSpec, protocol: Protocol, saved: Path, threads: int) -> Candidate:
    """Search the regressor's hyperparameters for the least five-fold RMSE, then cross-validate the best."""
    flasks = train.groups["flask"]
    validation = _Validation(train, spec, group_folds(flasks, spec.seed), threads)
    space = CATALOGUE[str(spec.regressor)].space

    def losses(parameters: Hyperparameters) -> Iterator[float]:
        return (fold.rmse for fold in validation.scores(parameters))

    trials = search(space, losses, protocol.trials, spec.seed, saved, prune=len(train) > SMALL_TABLE)
    if protocol.repeats > 1:  # on fresh folds, which the search has not been fitted to
        folds = [fold for repeat in range(protocol.repeats) for fold in group_folds(flasks, spec.seed + 1 + repeat)]
        validation = _Validation(train, spec, folds, threads)
    parameters = best(trials).parameters
    return Candidate(replace(spec, parameters=parameters), trials, list(validation.scores(parameters)))


def split_for(table: Experiments, protocol: Protocol, seed: int) -> Fold:
    """The rows that a protocol tunes on, and its test rows."""
    training, test = random_split(table.count("flask"), protocol.test_share, seed)
    return np.flatnonzero(np.isin(table.groups["flask"], training)), np.flatnonzero(
        np.isin(table.groups["flask"], test)
    )


def starting_specs(train: Experiments, protocol: Protocol, seed: int) -> list[ModelSpec]:
    """The protocol's regressors, with its inputs, before anything is tuned."""
    forest, without = DEFAULT_FOREST if protocol.chained else None, left_out(train, protocol)
    return [ModelSpec(name, imputer=forest, seed=seed, left_out=without) for name in protocol.available()]


def select(table: Experiments, protocol: Protocol, seed: int, runner: Runner) -> Selection:
    """Split at random, then impute, tune and choose within the training part."""
    split, names = split_for(table, protocol, seed), protocol.available()
    train = table.take(split[0])
    if len(train) < _FEWEST_ROWS or not np.ptp(train.q):
        raise InputError(
            "too_few_to_tune",
            "{count} rows are too few to tune and test regressors.",
            Remedy.USE_DEFAULT_MODEL,
            count=len(table),
        )
    specs, imputation = starting_specs(train, protocol, seed), None
    if protocol.chained:
        [imputation] = runner.run("Tuning the imputer", [partial(tune_imputer, train, specs[0])])
        specs = [replace(spec, imputer=imputation.forest) for spec in specs]
    threads = max(runner.jobs // len(specs), 1)  # a search is sequential, so spare cores go to its fits
    saved = [checkpoint(train.frame, spec, CATALOGUE[str(spec.regressor)]) for spec in specs]
    tuned = runner.run(
        "Tuning regressors",
        [partial(tune, train, spec, protocol, path, threads) for spec, path in zip(specs, saved, strict=True)],
    )
    for path in saved:
        with suppress(OSError):
            path.unlink()
    return Selection(protocol, split, dict(zip(names, tuned, strict=True)), imputation, protocol.missing())


def quick_choice(train: Experiments, protocol: Protocol, seed: int) -> ModelSpec:
    """The choice made afresh inside one outer fold: among the protocol's regressors at their starting values.

    The run's own winner and hyperparameters have seen that fold's held-out rows, so they cannot be scored on them.
    """
    specs = starting_specs(train, protocol, seed)
    if len(specs) == 1 or len(train) < _FEWEST_ROWS or not np.ptp(train.q):
        return specs[0]
    folds = group_folds(train.groups["flask"], seed)[: 1 if len(train) > SMALL_TABLE else FOLDS]

    def total_rmse(spec: ModelSpec) -> float:
        return sum(fold.rmse for fold in _Validation(train, replace(spec, imputer=None), folds).scores({}))

    return min(specs, key=total_rmse)
