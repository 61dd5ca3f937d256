"""Fit a Predictor: the point model on all rows, and its calibration from held-out groups."""

from functools import partial

import numpy as np

from sorbkit.errors import InputError
from sorbkit.learning.assays import Correlation, coordinates
from sorbkit.learning.features import Encoder
from sorbkit.learning.out_of_fold import OutOfFold
from sorbkit.learning.parallel import Runner, on_one_thread
from sorbkit.learning.point import PointModel
from sorbkit.learning.predictor import Predictor
from sorbkit.learning.scale import Scale, ceilings
from sorbkit.learning.settings import Recipe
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


def _correlation(train: Experiments, q: np.ndarray | None, seed: int) -> Correlation:
    """Learned from `q`, the estimates for unseen studies or materials; without them it keeps its prior."""
    scale, top = Scale.suited_to(train.frame), ceilings(train.frame)
    first = np.unique(train.groups["row"], return_index=True)[1] if q is not None else np.zeros(0, int)
    q = train.q if q is None else q
    first = first[q[first] > 0]
    u = scale.forward(q, top)
    points, errors = coordinates(Encoder(train), train.frame, u), scale.forward(train.q, top) - u
    return Correlation.learn(points[first], errors[first], train.groups["material"][first], q[first], seed)


def fit_predictor(folds: OutOfFold, recipe: Recipe, runner: Runner) -> Predictor:
    """Every level that has two groups or more is calibrated on its own folds."""
    train, omissions = folds.table, {level: folds.omissions(recipe, level) for level in folds.fold_of}
    wanted = [omission for level in omissions.values() for omission in level.values()]
    [point] = folds.fit("Fitting and calibrating", runner, wanted, [partial(PointModel, train, recipe)])
    blind = next((folds.estimates(omissions[level])[0] for level in ("study", "material") if level in omissions), None)
    calibrations = {level: folds.calibration(recipe, level) for level in omissions}
    correlation = on_one_thread(partial(_correlation, train, blind, recipe.seed))
    return Predictor(train, recipe, point, calibrations, correlation)
