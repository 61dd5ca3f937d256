"""Fit a Predictor: the point model on all rows, and its calibration from held-out groups."""

from functools import partial
from typing import Any

import numpy as np

from sorbkit.errors import InputError
from sorbkit.learning.assays import Correlation, coordinates
from sorbkit.learning.features import Encoder
from sorbkit.learning.intervals import Calibration
from sorbkit.learning.parallel import Runner, on_one_thread
from sorbkit.learning.point import PointModel, held_out
from sorbkit.learning.predictor import Predictor
from sorbkit.learning.scale import Scale, ceilings
from sorbkit.learning.settings import LEVELS, Recipe
from sorbkit.learning.splits import Fold, level_folds
from sorbkit.tables.experiments import Experiments

FEWEST_ROWS = 6


def check_fit(train: Experiments) -> None:
    if not train.inputs or train.count("row") < FEWEST_ROWS:
        raise InputError(
            f"{train.source.name}: a model needs at least {FEWEST_ROWS} usable rows that differ in their inputs; "
            f"this table has {train.count('row')}. `sorbkit check` shows how it was read."
        )
    if not np.ptp(train.q):
        raise InputError(
            f"{train.source.name}: q is the same in every row, so there is nothing to learn. Check that column."
        )


def assemble(folds: list[Fold], parts: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The folds' held-out estimates and spreads, in the table's order."""
    return np.hstack(parts)[:, np.argsort(np.concatenate([outer for _, outer in folds]))]


def calibration_from(train: Experiments, level: str, estimates: np.ndarray) -> Calibration:
    return Calibration.learn(
        train.q, estimates[0], estimates[1], ceilings(train.frame), train.groups[level], Scale.suited_to(train.frame)
    )


def _correlation(train: Experiments, q: np.ndarray | None, seed: int) -> Correlation:
    """Learned from `q`, the estimates for unseen studies or materials; without them it keeps its prior."""
    scale, top = Scale.suited_to(train.frame), ceilings(train.frame)
    first = np.unique(train.groups["row"], return_index=True)[1] if q is not None else np.zeros(0, int)
    q = train.q if q is None else q
    first = first[q[first] > 0]
    u = scale.forward(q, top)
    points, errors = coordinates(Encoder(train), train.frame, u), scale.forward(train.q, top) - u
    return Correlation.learn(points[first], errors[first], train.groups["material"][first], q[first], seed)


def fit_predictor(train: Experiments, recipe: Recipe, runner: Runner) -> Predictor:
    """Every level that has two groups or more is calibrated on its own folds."""
    check_fit(train)
    folds = {level: level_folds(train.groups, level, recipe.seed) for level in LEVELS if train.count(level) > 1}
    tasks: list[Any] = [partial(PointModel, train, recipe)]
    tasks += [partial(held_out, train, recipe, fold) for level in folds for fold in folds[level]]
    point, *parts = runner.run("Fitting and calibrating", tasks)
    remaining = iter(parts)
    estimates = {level: assemble(folds[level], [next(remaining) for _ in folds[level]]) for level in folds}
    blind = next((estimates[level][0] for level in ("study", "material") if level in estimates), None)
    calibrations = {level: on_one_thread(partial(calibration_from, train, level, estimates[level])) for level in folds}
    return Predictor(
        train, recipe, point, calibrations, on_one_thread(partial(_correlation, train, blind, recipe.seed))
    )
