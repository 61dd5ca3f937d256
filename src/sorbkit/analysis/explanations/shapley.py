"""SHAP values in mg/g, one per column of the user's, for whichever model is in use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.input_groups import input_groups, mixed
from sorbkit.system.tasks import Runner
from sorbkit.tables.writing.own_terms import beside
from sorbkit.uncertainty.predictor import Predictor

SAMPLE_ROWS = 96
_BACKGROUND = 16


@dataclass(frozen=True, eq=False)
class Shapley:
    """For each explained row, `base` plus its `values` is its `predicted` q. Columns are in order of importance."""

    rows: pd.DataFrame
    values: pd.DataFrame
    base: np.ndarray
    predicted: np.ndarray
    roles: dict[str, str]

    @property
    def importance(self) -> pd.Series:
        return self.values.abs().mean()

    def table(self) -> pd.DataFrame:
        return beside(self.values, pd.DataFrame({"base": self.base, "q_pred": self.predicted}, self.values.index))

    @property
    def by_role(self) -> pd.Series:
        return self.importance.groupby(self.roles).sum().sort_values(ascending=False)


def shapley_values(
    uptake: Callable[[pd.DataFrame], np.ndarray],
    rows: pd.DataFrame,
    background: pd.DataFrame,
    groups: dict[str, list[str]],
    seed: int,
) -> np.ndarray:
    """A column per group of inputs, then the base value: the mean over one walk from each background row to the row.

    A walk changes one group at a time, so its steps add up exactly; every second order is the one before reversed.
    The shap package samples the same way, but row by row and without recomputing the ceiling along the walk.
    """
    count, walks, rng = len(groups), len(background), np.random.default_rng(seed)
    forward = rng.permuted(np.tile(np.arange(count), (len(rows), (walks + 1) // 2, 1)), axis=2)
    turn = np.stack([forward, count - 1 - forward], axis=2).reshape(len(rows), -1, count)[:, :walks]
    row, walk, step = (axis.ravel() for axis in np.indices((len(rows), walks, count + 1)))
    waiting = {name: turn[row, walk, j] >= step for j, name in enumerate(groups)}
    path = uptake(mixed(rows.iloc[row], background.iloc[walk], waiting, groups)).reshape(len(rows), walks, count + 1)
    return np.column_stack([np.take_along_axis(np.diff(path), turn, axis=2).mean(1), path[:, :, 0].mean(1)])


def spread_sample(frame: pd.DataFrame, count: int) -> pd.DataFrame:
    """Rows at evenly spaced ranks of q, so that a small sample stands for the table."""
    ranks = np.unique(((np.arange(count) + 0.5) / count * len(frame)).astype(int))
    return frame.iloc[np.sort(np.argsort(frame["q"].to_numpy(), kind="stable")[ranks])]


def explain_rows(predictor: Predictor, rows: pd.DataFrame | None, runner: Runner) -> Shapley:
    """Explain the given rows, or a sample of the table's."""
    train = predictor.train
    rows = spread_sample(train.frame, SAMPLE_ROWS) if rows is None else rows
    groups, background = input_groups(train), spread_sample(train.frame, _BACKGROUND)
    tasks = [
        partial(shapley_values, predictor.uptake, rows[at : at + 48], background, groups, at)
        for at in range(0, len(rows), 48)
    ]
    result = np.vstack(runner.run("Explaining", tasks))
    values = pd.DataFrame(result[:, :-1], rows.index, list(groups))
    values = values[values.abs().mean().sort_values(ascending=False, kind="stable").index]
    return Shapley(
        rows, values, result[:, -1], result.sum(1), {name: train.inputs.get(name, "preparation") for name in groups}
    )
