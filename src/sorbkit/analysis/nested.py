"""Nested cross-validation: each row's prediction and interval, chosen, fitted and calibrated without its group."""

from functools import partial

import numpy as np
import pandas as pd

from sorbkit.learning.intervals import bounds
from sorbkit.learning.metrics import inside
from sorbkit.learning.out_of_fold import OutOfFold
from sorbkit.learning.parallel import Runner
from sorbkit.learning.point import held_out
from sorbkit.learning.protocols import protocol_for, quick_recipe
from sorbkit.learning.scale import Scale, ceilings
from sorbkit.learning.settings import Recipe, Settings
from sorbkit.tables.derived import column
from sorbkit.tables.experiments import Experiments

CONFIDENCE = 0.9


def _outer_fold(folds: OutOfFold, level: str, number: int, recipe: Recipe) -> pd.DataFrame:
    train, test = map(folds.table.take, folds.split(level, number))
    top, scale = ceilings(test.frame), Scale.suited_to(train.frame)
    q, spread = folds.estimates({number: folds.omissions(recipe, level)[number]})
    half = folds.calibration(recipe, level, number).half_width(q, spread, top, scale, CONFIDENCE)
    low, high = bounds(q, half, top, scale)
    return pd.DataFrame(
        {"q_pred": q, "q_low": low, "q_high": high, "mean": train.q.mean(), "fold": number}, test.frame.index
    )


def nested_predictions(
    folds: OutOfFold, levels: list[str], settings: Settings, runner: Runner
) -> dict[str, pd.DataFrame]:
    """For each level, the table's rows as they were predicted when held out, beside two baselines."""
    table = folds.table
    splits = {(level, number): folds.split(level, number) for level in levels for number in folds.numbers(level)}
    if protocol := protocol_for(settings):
        choices = [partial(quick_recipe, table.take(train), protocol, settings.seed) for train, _ in splits.values()]
        recipes = dict(zip(splits, runner.run("Choosing a regressor in each fold", choices), strict=True))
    else:
        recipes = dict.fromkeys(splits, Recipe(seed=settings.seed))
    wanted = [folds.omissions(recipe, level)[number] for (level, number), recipe in recipes.items()]
    wanted += [o for (level, number), r in recipes.items() for o in folds.omissions(r, level, number).values()]
    flask = Experiments(table.frame, {name: table.inputs[name] for name in table.named("condition", "solute")})
    tasks = [partial(held_out, flask, recipes[outer], split) for outer, split in splits.items() if flask.inputs]
    baselines = dict(zip(splits, folds.fit("Scoring on held-out groups", runner, wanted, tasks), strict=False))

    predictions = {}
    for level in levels:
        rows = pd.concat(_outer_fold(folds, level, k, recipes[level, k]) for k in folds.numbers(level))
        by_conditions = [baselines[level, k][0] for k in folds.numbers(level)] if baselines else [rows["mean"]]
        rows = rows.assign(conditions_only=np.concatenate(by_conditions)).loc[table.frame.index]
        covered = inside(table.q, rows["q_low"].to_numpy(), rows["q_high"].to_numpy(), ceilings(table.frame))
        predictions[level] = rows.assign(
            q=table.q, inside=covered, group=table.groups[level], solute=column(table.frame, "solute")
        )
    return predictions
