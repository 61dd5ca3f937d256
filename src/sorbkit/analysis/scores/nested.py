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
    """One fold's rows with q and its interval (mg/g), from a model and conformal scores that never saw them."""
    train, test = map(folds.table.take, folds.split(level, number))
    ceiling, scale = ceilings(test.frame), Scale.suited_to(train.frame)
    estimate = folds.estimates({number: folds.omissions(spec, level)[number]})
    half_width = folds.conformal_scores(spec, level, number).half_width(estimate, ceiling, scale, CONFIDENCE)
    low, high = bounds(estimate.q, half_width, ceiling, scale)
    return pd.DataFrame(
        {"q_pred": estimate.q, "q_low": low, "q_high": high, "mean": train.q.mean(), "fold": number}, test.frame.index
    )


def nested_predictions(
    folds: OutOfFold, levels: list[str], settings: Settings, runner: Runner
) -> dict[str, pd.DataFrame]:
    """For each level, the table's rows as they were predicted when held out, beside two baselines; all in mg/g.

    Whatever is chosen from the data is chosen again within each fold, since a choice that has seen the held-out rows
    flatters the score; Varma and Simon (2006), BMC Bioinformatics 7, 91. The baselines are the training rows' `mean`,
    and the same method given the solute and the `conditions_only`.
    """
    table = folds.table
    splits = {(level, number): folds.split(level, number) for level in levels for number in folds.numbers(level)}
    if protocol := protocol_for(settings):
        choices = [partial(quick_choice, table.take(kept), protocol, settings.seed) for kept, _ in splits.values()]
        specs = dict(zip(splits, runner.run("Choosing a regressor in each fold", choices), strict=True))
    else:
        specs = dict.fromkeys(splits, ModelSpec(seed=settings.seed))
    outer = [folds.omissions(spec, level)[number] for (level, number), spec in specs.items()]
    inner = [
        omission
        for (level, number), spec in specs.items()
        for omission in folds.omissions(spec, level, number).values()
    ]
    undescribed = Experiments(table.frame, {name: table.inputs[name] for name in table.named("condition", "solute")})
    tasks = [partial(held_out, undescribed, specs[fold], split) for fold, split in splits.items() if undescribed.inputs]
    baselines = dict(zip(splits, folds.fit("Scoring on held-out groups", runner, outer + inner, tasks), strict=False))

    predictions = {}
    for level in levels:
        numbers = folds.numbers(level)
        rows = pd.concat(_outer_fold(folds, level, number, specs[level, number]) for number in numbers)
        by_conditions = [baselines[level, number].q for number in numbers] if baselines else [rows["mean"]]
        rows = rows.assign(conditions_only=np.concatenate(by_conditions)).loc[table.frame.index]
        covered = inside(table.q, rows["q_low"].to_numpy(), rows["q_high"].to_numpy(), ceilings(table.frame))
        predictions[level] = rows.assign(
            q=table.q, inside=covered, group=table.groups[level], solute=column_or_gaps(table.frame, "solute")
        )
    return predictions
