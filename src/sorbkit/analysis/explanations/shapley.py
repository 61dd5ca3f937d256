"""SHAP values in mg/g, one per column of the user's, for whichever model is in use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.input_groups import IDENTITY, input_groups, mixed
from sorbkit.models.identity import MATERIAL, STUDY, own_rows
from sorbkit.system.tasks import Runner
from sorbkit.tables.writing.own_terms import beside
from sorbkit.uncertainty.predictor import Predictor

# The cost is a prediction for each explained row, background row and input. More explained rows make the importances
# steadier; more background rows, each of which starts one walk, make each row's values less noisy.
SAMPLE_ROWS = 96
_BACKGROUND = 16
# Rows are explained in batches, which bounds the memory. A batch's seed is its first position, so its size is fixed.
_BATCH_ROWS = 48


@dataclass(frozen=True, eq=False)
class Shapley:
    """For each explained row, `base` plus its `values` is its `predicted` q, all in mg/g.

    Columns are in order of importance.
    """

    rows: pd.DataFrame
    values: pd.DataFrame
    base: np.ndarray
    predicted: np.ndarray
    roles: dict[str, str]

    @property
    def importance(self) -> pd.Series:
        """Each column's mean |SHAP value| (mg/g)."""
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
    """Each group of inputs' share in each row's predicted q, by sampling orders of the groups.

    A walk leads from a background row to the explained row, changing one group at a time in a random order. The value
    of group j is φ_j = mean over the walks of [q just after j changed − q just before]. The steps of a walk add up
    exactly, so base + Σφ is the row's q. Every second order is the one before reversed, which lessens the noise.

    The shap package samples the same way, but row by row and without recomputing the ceiling along the walk.

    Parameters
    ----------
    uptake : callable
        Gives q (mg/g) for each row of a frame.
    rows : pandas.DataFrame
        The rows to explain, in the glossary's names and units.
    background : pandas.DataFrame
        The rows to compare with, in the same columns. One walk starts from each.
    groups : dict
        For each of the user's columns, the inputs that change along with it.
    seed : int
        Of the random orders.

    Returns
    -------
    numpy.ndarray
        In mg/g, for each row: a column per group, and then the base value, which is the background's mean q.

    References
    ----------
    Castro, Gómez and Tejada (2009), Computers & Operations Research 36, 1726, for sampling orders.
    Mitchell, Cooper, Frank and Holmes (2022), Journal of Machine Learning Research 23(43), for reversing them.
    Lundberg and Lee (2017), Advances in Neural Information Processing Systems 30, for SHAP values.

    Examples
    --------
    For q = pH × time, the two orders give pH the steps (6 − 4) × 10 and (6 − 4) × 30, whose mean is 40:

    >>> row, usual = pd.DataFrame({"ph": [6.0], "time": [30.0]}), pd.DataFrame({"ph": [4.0, 4.0], "time": 10.0})
    >>> groups = {"ph": ["ph"], "time": ["time"]}
    >>> shapley_values(lambda rows: (rows["ph"] * rows["time"]).to_numpy(), row, usual, groups, seed=0).tolist()
    [[40.0, 100.0, 40.0]]
    """
    group_count, walks, rng = len(groups), len(background), np.random.default_rng(seed)
    # turn[row, walk, j] is the step at which group j changes.
    forward = rng.permuted(np.tile(np.arange(group_count), (len(rows), (walks + 1) // 2, 1)), axis=2)
    backward = group_count - 1 - forward
    turn = np.stack([forward, backward], axis=2).reshape(len(rows), -1, group_count)[:, :walks]

    shape = (len(rows), walks, group_count + 1)
    row, walk, step = (axis.ravel() for axis in np.indices(shape))
    still_background = {name: turn[row, walk, j] >= step for j, name in enumerate(groups)}
    q_along_walk = uptake(mixed(rows.iloc[row], background.iloc[walk], still_background, groups)).reshape(shape)
    change_by_group = np.take_along_axis(np.diff(q_along_walk), turn, axis=2)
    return np.column_stack([change_by_group.mean(1), q_along_walk[:, :, 0].mean(1)])


def spread_sample(frame: pd.DataFrame, count: int) -> pd.DataFrame:
    """Rows at evenly spaced ranks of q, so that a small sample stands for the table."""
    ranks = np.unique(((np.arange(count) + 0.5) / count * len(frame)).astype(int))
    return frame.iloc[np.sort(np.argsort(frame["q"].to_numpy(), kind="stable")[ranks])]


def explain_rows(predictor: Predictor, rows: pd.DataFrame | None, runner: Runner) -> Shapley:
    """Explain the given rows, or a sample of the table's."""
    train = predictor.train
    rows = spread_sample(own_rows(train), SAMPLE_ROWS) if rows is None else predictor.numbered(rows)
    groups, background = input_groups(train), spread_sample(own_rows(train), _BACKGROUND)
    roles = {name: train.inputs.get(name, "preparation") for name in groups}
    # A regressor tells no material from another but by its description, unless it was assayed.
    knows_materials = not predictor.spec.regressor or not predictor.assays.empty
    if knows_materials and len({*rows[MATERIAL], *background[MATERIAL]}) > 1:
        groups[IDENTITY], roles[IDENTITY] = [STUDY, MATERIAL], "identity"
    tasks = [
        partial(shapley_values, predictor.uptake, rows[first : first + _BATCH_ROWS], background, groups, first)
        for first in range(0, len(rows), _BATCH_ROWS)
    ]
    result = np.vstack(runner.run("Explaining", tasks))
    values = pd.DataFrame(result[:, :-1], rows.index, list(groups))
    values = values[values.abs().mean().sort_values(ascending=False, kind="stable").index]
    return Shapley(rows, values, result[:, -1], result.sum(1), roles)
