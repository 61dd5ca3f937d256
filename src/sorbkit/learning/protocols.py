"""The published protocols, as recipes of settings over the same parts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sorbkit.errors import InputError
from sorbkit.learning.boosters import why_missing
from sorbkit.learning.features import Encoder
from sorbkit.learning.imputation import DEFAULT_FOREST, Imputer, masked_errors
from sorbkit.learning.metrics import accuracy
from sorbkit.learning.parallel import Runner
from sorbkit.learning.regressors import CATALOGUE, Range, regressor_name, usable
from sorbkit.learning.settings import Recipe, Settings
from sorbkit.learning.single import Preparation
from sorbkit.learning.splits import FOLDS, Fold, group_folds, random_split
from sorbkit.learning.tuning import Trial, best, checkpoint, search
from sorbkit.tables.experiments import Experiments


@dataclass(frozen=True)
class Protocol:
    """`repeats` of five-fold cross-validation choose the winner; `chained` says whether forests fill the gaps."""

    regressors: tuple[str, ...]
    test_share: float
    trials: int
    repeats: int = 1
    chained: bool = False

    def available(self) -> list[str]:
        """The regressors that can be imported here. Refuses if there is none."""
        if names := [name for name in self.regressors if usable(name)]:
            return names
        raise InputError(f"{why_missing(self.regressors)} The default model needs no booster.")

    def missing(self) -> tuple[str, ...]:
        """The regressors that the protocol goes on without."""
        available = self.available()
        return tuple(name for name in self.regressors if name not in available)


PUBLISHED = {
    "boosted": Protocol(("catboost", "xgboost", "lightgbm"), 0.3, 30, chained=True),
    "classic": Protocol(
        ("svr", "knn", "elastic_net", "poisson", "bayesian_linear", "random_forest"), 0.2, 25, repeats=5
    ),
}


@dataclass(frozen=True)
class Candidate:
    """A tuned regressor, its search, and its accuracy in each validation fold of the training part."""

    recipe: Recipe
    trials: list[Trial]
    folds: list[dict[str, float]]

    @property
    def rmse(self) -> float:
        return float(np.mean([fold["rmse"] for fold in self.folds]))


@dataclass(frozen=True)
class Selection:
    """What a protocol found, without ever reading the test rows of `split`."""

    protocol: Protocol
    split: Fold
    candidates: dict[str, Candidate]
    imputation: dict[str, Any]
    missing: tuple[str, ...]

    @property
    def recipe(self) -> Recipe:
        return min(self.candidates.values(), key=lambda candidate: candidate.rmse).recipe


def protocol_for(settings: Settings) -> Protocol | None:
    """None for sorbkit's own blend, which has nothing to tune. One named regressor is tuned as in its protocol."""
    if settings.protocol == "auto" and settings.model is None:
        return None
    name = regressor_name(settings.model) if settings.model else None
    protocol = (
        PUBLISHED.get(settings.protocol)
        or PUBLISHED["boosted" if name in PUBLISHED["boosted"].regressors else "classic"]
    )
    return replace(
        protocol, regressors=(name,) if name else protocol.regressors, trials=settings.trials or protocol.trials
    )


class _Validation:
    """Folds that are encoded, imputed and binned once, then serve every trial."""

    def __init__(self, train: Experiments, recipe: Recipe, folds: list[Fold], threads: int = 1) -> None:
        self.threads = threads
        self.regressor, self.seed, self.parts = CATALOGUE[str(recipe.regressor)], recipe.seed, []
        for inner, outer in folds:
            rows = train.take(inner)
            preparation = Preparation(rows, recipe)
            unit, x = preparation.unit(str(recipe.regressor)), preparation.matrix(train.frame)
            self.parts.append((self.regressor.prepare(x[inner], rows.q / unit), x[outer], train.q[outer], unit))

    def scores(self, parameters: dict[str, Any]) -> Iterator[dict[str, float]]:
        for data, x, q, unit in self.parts:
            yield accuracy(
                q, np.clip(self.regressor.fit(data, parameters, self.seed, self.threads).predict(x) * unit, -1e9, 1e9)
            )


def tune(train: Experiments, recipe: Recipe, protocol: Protocol, saved: Path, threads: int) -> Candidate:
    """Search the regressor's hyperparameters for the least five-fold RMSE, then cross-validate the best."""
    rows = np.arange(len(train))
    validation = _Validation(train, recipe, group_folds(rows, recipe.seed), threads)
    space = CATALOGUE[str(recipe.regressor)].space
    prune = len(train) > 300  # a fold of a small table is too noisy to judge a trial by, and cheap to finish
    trials = search(
        space, lambda p: (fold["rmse"] for fold in validation.scores(p)), protocol.trials, recipe.seed, saved, prune
    )
    if protocol.repeats > 1:  # on fresh folds, which the search has not been fitted to
        folds = [fold for repeat in range(protocol.repeats) for fold in group_folds(rows, recipe.seed + 1 + repeat)]
        validation = _Validation(train, recipe, folds, threads)
    parameters = best(trials).parameters
    return Candidate(replace(recipe, parameters=parameters), trials, list(validation.scores(parameters)))


def tune_imputer(train: Experiments, seed: int) -> dict[str, Any]:
    """The forests' settings, and their error on values masked in folds that the search did not use."""
    encoder = Encoder(train, log=False)
    x = encoder.matrix(train.frame)

    def losses(forest: dict[str, Any]) -> Iterator[float]:
        errors = masked_errors(encoder, x, forest, seed).values()
        yield float(np.mean([ours / (median or 1.0) for ours, median in errors] or [1.0]))

    space = {"max_features": Range(0.2, 1.0, DEFAULT_FOREST["max_features"]), "min_samples_leaf": Range(1, 5, 1)}
    forest = best(search(space, losses, 4, seed)).parameters
    imputer = Imputer(encoder, x, None, seed)
    return {
        "forest": forest,
        "complete_rows": int((~np.isnan(x[:, ~imputer.fixed]).any(1)).sum()),
        "from_complete_rows": imputer.from_complete_rows,
        "masked_mae": {
            name: {"forest": a, "median": b} for name, (a, b) in masked_errors(encoder, x, forest, seed + 1).items()
        },
    }


def select(table: Experiments, protocol: Protocol, seed: int, runner: Runner) -> Selection:
    """Split at random, then impute, tune and choose within the training part."""
    split, names = random_split(len(table), protocol.test_share, seed), protocol.available()
    train = table.take(split[0])
    if len(train) < 2 * FOLDS or not np.ptp(train.q):
        raise InputError(
            f"{len(table)} rows are too few to tune and test regressors. Use --protocol auto without --model."
        )
    imputation = runner.run("Tuning the imputer", [partial(tune_imputer, train, seed)])[0] if protocol.chained else {}
    recipes = [Recipe(name, forest=imputation.get("forest"), seed=seed) for name in names]
    threads = max(runner.jobs // len(recipes), 1)  # a search is sequential, so spare cores go to its fits
    saved = [checkpoint(train.frame, recipe, CATALOGUE[str(recipe.regressor)]) for recipe in recipes]
    tuned = runner.run(
        "Tuning regressors",
        [partial(tune, train, r, protocol, path, threads) for r, path in zip(recipes, saved, strict=True)],
    )
    for path in saved:
        with suppress(OSError):
            path.unlink()
    return Selection(protocol, split, dict(zip(names, tuned, strict=True)), imputation, protocol.missing())


def quick_recipe(train: Experiments, protocol: Protocol, seed: int) -> Recipe:
    """The choice made afresh inside one outer fold: among the protocol's regressors at their starting values.

    The run's own winner and hyperparameters have seen that fold's held-out rows, so they cannot be scored on them.
    """
    forest = DEFAULT_FOREST if protocol.chained else None
    recipes = [Recipe(name, forest=forest, seed=seed) for name in protocol.available()]
    if len(recipes) == 1 or len(train) < 2 * FOLDS or not np.ptp(train.q):
        return recipes[0]
    folds = group_folds(np.arange(len(train)), seed)[: 1 if len(train) > 300 else FOLDS]
    return min(
        recipes,
        key=lambda r: sum(fold["rmse"] for fold in _Validation(train, replace(r, forest=None), folds).scores({})),
    )
