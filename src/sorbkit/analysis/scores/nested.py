"""Nested cross-validation: each row's prediction and interval, chosen, fitted and conformalised without its group."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd

from sorbkit.analysis.scores.mixtures import without_measured_mixtures
from sorbkit.experiments.derived import ceilings, column_or_gaps
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import ModelSpec
from sorbkit.protocols.selection import quick_choice
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.fitting import fit_predictor, refitted_uptake
from sorbkit.uncertainty.metrics import inside
from sorbkit.uncertainty.splits import Fold, level_folds


def _by_conditions_only(train: Experiments, spec: ModelSpec, asked: pd.DataFrame) -> np.ndarray | float:
    """q (mg/g) by the same method, if it knew the study but nothing of the material, not even its label."""
    inputs = {name: train.inputs[name] for name in train.named("condition", "solute")}
    if not inputs:
        return float(train.q.mean())
    undescribed = Experiments(train.frame.filter(["study", "flask", *inputs, "q"]), inputs)
    return refitted_uptake(undescribed, spec, asked.filter(["study", *inputs]))


def _outer_fold(table: Experiments, settings: Settings, fold: Fold, number: int) -> pd.DataFrame:
    """A fold's rows as `predict` gives them, from a Predictor that never saw them; beside two baselines."""
    train, asked = table.take(fold[0]), table.frame.iloc[fold[1]].filter(["study", "material", *table.inputs])
    protocol = protocol_for(settings)
    spec = quick_choice(train, protocol, settings.seed) if protocol else ModelSpec(seed=settings.seed)
    predictor = fit_predictor(train, spec, Runner(), only_for=asked)
    predicted = predictor.predict(asked, noted=0)
    own = {"q_pred": predicted.q, "q_low": predicted.low, "q_high": predicted.high}
    baselines = {"mean": train.q.mean(), "conditions_only": _by_conditions_only(train, spec, asked)}
    if co_solute_columns(asked):
        baselines |= without_measured_mixtures(predictor, asked)
    return pd.DataFrame({**own, **baselines, "fold": number}, asked.index)


def _by_level(table: Experiments, folds: dict[str, list[Fold]], results: list[pd.DataFrame]) -> dict[str, pd.DataFrame]:
    of_folds, predictions = iter(results), {}
    for level, own in folds.items():
        rows = pd.concat([next(of_folds) for _ in own]).loc[table.frame.index]
        covered = inside(table.q, rows["q_low"].to_numpy(), rows["q_high"].to_numpy(), ceilings(table.frame))
        predictions[level] = rows.assign(
            q=table.q,
            inside=covered,
            group=table.groups["mixture" if level == "row" else level],
            solute=column_or_gaps(table.frame, "solute"),
        )
    return predictions


@contextmanager
def nested_predictions(
    table: Experiments, levels: list[str], settings: Settings, runner: Runner
) -> Iterator[Callable[[], dict[str, pd.DataFrame]]]:
    """Starts the folds, and gives a function that waits for each level's rows as predicted when held out, in mg/g.

    Whatever is chosen from the data is chosen again within each fold, since a choice that has seen the held-out rows
    flatters the score; Varma and Simon (2006), BMC Bioinformatics 7, 91. The baselines are the training rows' `mean`,
    and the same method given the solute and the `conditions_only`.
    """
    folds = {level: level_folds(table.groups, level, settings.seed) for level in levels}
    tasks = [
        partial(_outer_fold, table, settings, fold, number)
        for level in levels
        for number, fold in enumerate(folds[level])
    ]
    with runner.ahead("Scoring on held-out groups", tasks) as results:
        yield lambda: _by_level(table, folds, results())
