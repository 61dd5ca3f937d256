"""Estimates of a table's rows by models that were fitted without them. Intervals and scores share these fits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import Estimate, ModelSpec
from sorbkit.models.scale import Scale
from sorbkit.models.uptake import UptakeModel
from sorbkit.system.tasks import Runner, on_one_thread
from sorbkit.uncertainty.conformal import ConformalScores
from sorbkit.uncertainty.levels import LEVELS
from sorbkit.uncertainty.splits import Fold, level_folds


def held_out(table: Experiments, spec: ModelSpec, fold: Fold) -> Estimate:
    """Estimates for a fold's held-out rows, by a model of its training rows."""
    training, held = fold
    return UptakeModel(table.take(training), spec, table).estimate(table.frame.iloc[held])


@dataclass(frozen=True)
class Omission:
    """A model of `spec`, fitted without these folds of a level."""

    spec: ModelSpec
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
        self._estimates: dict[Omission, Estimate] = {}

    def numbers(self, level: str) -> list[int]:
        return np.unique(self.fold_of[level]).tolist()

    def split(self, level: str, *folds: int) -> Fold:
        held = np.isin(self.fold_of[level], folds)
        return np.flatnonzero(~held), np.flatnonzero(held)

    def omissions(self, spec: ModelSpec, level: str, *unseen: int) -> dict[int, Omission]:
        """For each fold but the `unseen`, the model that knows neither it nor them.

        The model without folds a and b conformalises a on b's rows and b on a's, which halves nested validation.
        """
        return {
            fold: Omission(spec, level, frozenset({fold, *unseen}))
            for fold in self.numbers(level)
            if fold not in unseen
        }

    def fit(
        self, stage: str, runner: Runner, wanted: Iterable[Omission], beside: Sequence[Callable[[], Any]]
    ) -> list[Any]:
        """Fit the models that are not there yet. Returns the results of `beside`, tasks that share the batch."""
        new = [omission for omission in dict.fromkeys(wanted) if omission not in self._estimates]
        tasks: list[Callable[[], Any]] = [
            partial(held_out, self.table, omission.spec, self.split(omission.level, *omission.folds))
            for omission in new
        ]
        results = runner.run(stage, [*beside, *tasks])
        self._estimates |= dict(zip(new, results[len(beside) :], strict=True))
        return results[: len(beside)]

    def estimates(self, omissions: dict[int, Omission]) -> Estimate:
        """For these folds' rows, in the table's order, each from its own model."""
        q, spread, given = np.zeros(len(self.table)), np.zeros(len(self.table)), np.zeros(len(self.table), bool)
        for number, omission in omissions.items():
            fold, estimate = self.fold_of[omission.level], self._estimates[omission]
            rows = fold == number
            among_omitted = rows[np.isin(fold, [*omission.folds])]
            q[rows], spread[rows], given[rows] = estimate.q[among_omitted], estimate.spread[among_omitted], True
        return Estimate(q[given], spread[given])

    def conformal_scores(self, spec: ModelSpec, level: str, *unseen: int) -> ConformalScores:
        """A level's scores, which owe nothing to the rows of the `unseen` folds."""
        rows = self.table.take(self.split(level, *unseen)[0])
        estimate = self.estimates(self.omissions(spec, level, *unseen))
        ceiling, scale = ceilings(rows.frame), Scale.suited_to(rows.frame)
        return on_one_thread(partial(ConformalScores.learn, rows.q, estimate, ceiling, rows.groups[level], scale))
