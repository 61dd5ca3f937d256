"""Nested cross-validation: each row's prediction and interval, chosen, fitted and conformalised without its group."""

from functools import partial

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings, column_or_gaps
from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import ModelSpec
from sorbkit.models.scale import Scale
from sorbkit.protocols.selection import quick_choice
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.conformal import CONFIDENCE, bounds
from sorbkit.uncertainty.metrics import inside
from sorbkit.uncertainty.out_of_fold import OutOfFold, held_out


def _outer_fold(folds: OutOfFold, level: str, number: int, spec: ModelSpec) -> pd.DataFrame:
    train, test = map(folds.table.take, folds.split(level, number))
    ceiling, scale = ceilings(test.frame), Scale.suited_to(train.frame)
    estimate = folds.estimates({number: folds.omissions(spec, level)[number]})
    half = folds.conformal_scores(spec, level, number).half_width(estimate, ceiling, scale, CONFIDENCE)
    low, high = bounds(estimate.q, half, ceiling, scale)
    return pd.DataFrame(
        {"q_pred": estimate.q, "q_low": low, "q_high": high, "mean": train.q.mean(), "fold": number}, test.frame.index
    )


def nested_predictions(
    folds: OutOfFold, levels: list[str], settings: Settings, runner: Runner
) -> dict[str, pd.DataFrame]:
    """For each level, the table's rows as they were predicted when held out, beside two baselines."""
    table = folds.table
    splits = {(level, number): folds.split(level, number) for level in levels for number in folds.numbers(level)}
    if protocol := protocol_for(settings):
        choices = [partial(quick_choice, table.take(train), protocol, settings.seed) for train, _ in splits.values()]
        specs = dict(zip(splits, runner.run("Choosing a regressor in each fold", choices), strict=True))
    else:
        specs = dict.fromkeys(splits, ModelSpec(seed=settings.seed))
    wanted = [folds.omissions(spec, level)[number] for (level, number), spec in specs.items()]
    wanted += [o for (level, number), r in specs.items() for o in folds.omissions(r, level, number).values()]
    flask = Experiments(table.frame, {name: table.inputs[name] for name in table.named("condition", "solute")})
    tasks = [partial(held_out, flask, specs[outer], split) for outer, split in splits.items() if flask.inputs]
    baselines = dict(zip(splits, folds.fit("Scoring on held-out groups", runner, wanted, tasks), strict=False))

    predictions = {}
    for level in levels:
        rows = pd.concat(_outer_fold(folds, level, k, specs[level, k]) for k in folds.numbers(level))
        by_conditions = [baselines[level, k].q for k in folds.numbers(level)] if baselines else [rows["mean"]]
        rows = rows.assign(conditions_only=np.concatenate(by_conditions)).loc[table.frame.index]
        covered = inside(table.q, rows["q_low"].to_numpy(), rows["q_high"].to_numpy(), ceilings(table.frame))
        predictions[level] = rows.assign(
            q=table.q, inside=covered, group=table.groups[level], solute=column_or_gaps(table.frame, "solute")
        )
    return predictions
