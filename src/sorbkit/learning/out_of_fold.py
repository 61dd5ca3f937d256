"""Estimates of a table's rows by models that were fitted without them. Calibration and scoring share these fits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sorbkit.learning.intervals import Calibration
from sorbkit.learning.parallel import Runner, on_one_thread
from sorbkit.learning.point import held_out
from sorbkit.learning.scale import Scale, ceilings
from sorbkit.learning.settings import LEVELS, Recipe
from sorbkit.learning.splits import Fold, level_folds
from sorbkit.tables.experiments import Experiments


@dataclass(frozen=True)
class Omission:
    """A model of `recipe`, fitted without these folds of a level."""

    recipe: Recipe
    level: str
    folds: frozenset[int]


class OutOfFold:
    """`fold_of[level]` gives each row's fold, at every level that has two groups or more."""

    def __init__(self, table: Experiments, seed: int) -> None:
        self.table, self.fold_of = table, {}
        for level in (level for level in LEVELS if table.count(level) > 1):
            self.fold_of[level] = np.zeros(len(table), int)
            for number, (_, rows) in enumerate(level_folds(table.groups, level, seed)):
                self.fold_of[level][rows] = number
        self._estimates: dict[Omission, np.ndarray] = {}

    def numbers(self, level: str) -> list[int]:
        return np.unique(self.fold_of[level]).tolist()

    def split(self, level: str, *folds: int) -> Fold:
        held = np.isin(self.fold_of[level], folds)
        return np.flatnonzero(~held), np.flatnonzero(held)

    def omissions(self, recipe: Recipe, level: str, *unseen: int) -> dict[int, Omission]:
        """For each fold but the `unseen`, the model that knows neither it nor them.

        The model without folds a and b calibrates a on b's rows and b on a's, which halves nested validation.
        """
        return {k: Omission(recipe, level, frozenset({k, *unseen})) for k in self.numbers(level) if k not in unseen}

    def fit(
        self, stage: str, runner: Runner, wanted: Iterable[Omission], beside: Sequence[Callable[[], Any]]
    ) -> list[Any]:
        """Fit the models that are not there yet. Returns the results of `beside`, tasks that share the batch."""
        new = [omission for omission in dict.fromkeys(wanted) if omission not in self._estimates]
        tasks: list[Callable[[], Any]] = [
            partial(held_out, self.table, o.recipe, self.split(o.level, *o.folds)) for o in new
        ]
        results = runner.run(stage, [*beside, *tasks])
        self._estimates |= dict(zip(new, map(np.array, results[len(beside) :]), strict=True))
        return results[: len(beside)]

    def estimates(self, omissions: dict[int, Omission]) -> np.ndarray:
        """q and spread of these folds' rows, in the table's order, each from its own model."""
        values, given = np.zeros((2, len(self.table))), np.zeros(len(self.table), bool)
        for number, omission in omissions.items():
            fold = self.fold_of[omission.level]
            values[:, fold == number] = self._estimates[omission][:, fold[np.isin(fold, [*omission.folds])] == number]
            given |= fold == number
        return values[:, given]

    def calibration(self, recipe: Recipe, level: str, *unseen: int) -> Calibration:
        """A level's calibration, which owes nothing to the rows of the `unseen` folds."""
        rows = self.table.take(self.split(level, *unseen)[0])
        q, spread = self.estimates(self.omissions(recipe, level, *unseen))
        top, scale = ceilings(rows.frame), Scale.suited_to(rows.frame)
        return on_one_thread(partial(Calibration.learn, rows.q, q, spread, top, rows.groups[level], scale))
