"""SHAP values in mg/g, one per column of the user's, for whichever model is in use."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.input_groups import (
    BLANKS,
    IDENTITY,
    NAMED_ELEMENTS,
    SOLUTE_ITSELF,
    input_groups,
    moving_with,
    spelled_out,
    varying_descriptors,
)
from sorbkit.analysis.explanations.sampling import Groups, Players, Sampled, shapley_values
from sorbkit.chemistry.glossary import DESCRIPTORS
from sorbkit.experiments.grouping import end_to_end, first_of_each
from sorbkit.experiments.ranges import tested_range
from sorbkit.models.identity import MATERIAL, STUDY
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.predictor import Predictor

# Of the table's distinct flasks. Each takes thousands of predictions; more would make the importances steadier.
SAMPLE_ROWS = 96
# The background is the whole table, or of a larger one this many rows, which stand for it well enough.
_MOST_BACKGROUND = 4000
# Rows of one task. Each task solves the model anew, so they are few.
_BATCH_ROWS = 24
_ROLES = {IDENTITY: "identity", BLANKS: "identity", NAMED_ELEMENTS: "preparation"}
# Values under this share of the largest are rounding errors.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Attributions:
    """SHAP `values` and the standard `errors` of their sampling, in mg/g. The most important column comes first."""

    values: pd.DataFrame
    errors: pd.DataFrame

    @classmethod
    def ranked(cls, values: pd.DataFrame, errors: pd.DataFrame) -> "Attributions":
        names = values.abs().mean().sort_values(ascending=False, kind="stable").index
        return cls(values[names], errors[names])

    def with_index(self, index: pd.Index) -> "Attributions":
        return Attributions(self.values.set_axis(index), self.errors.set_axis(index))

    @property
    def importance(self) -> pd.Series:
        """Each column's mean |SHAP value|."""
        return self.values.abs().mean()

    @property
    def importance_error(self) -> pd.Series:
        """Its standard error, for these rows."""
        return ((self.errors**2).mean() / len(self.errors)) ** 0.5


@dataclass(frozen=True, eq=False)
class Shapley:
    """For each explained row, `base` plus its values by `columns` is its `predicted` q, all in mg/g.

    The values of the `descriptors` add up to that of the solute. `tested` has the two ends of each numeric input's
    range in the table, and `walks` counts those that were sampled for each row.
    """

    rows: pd.DataFrame
    columns: Attributions
    descriptors: Attributions | None
    base: float
    predicted: np.ndarray
    roles: dict[str, str]
    tested: pd.DataFrame
    walks: np.ndarray

    def with_index(self, index: pd.Index) -> "Shapley":
        descriptors = self.descriptors and self.descriptors.with_index(index)
        return replace(
            self, rows=self.rows.set_axis(index), columns=self.columns.with_index(index), descriptors=descriptors
        )

    @property
    def typical_error(self) -> float:
        """The median, over the rows, of the largest standard error as a share of the largest value."""
        largest = self.columns.values.abs().max(axis=1)
        return float((self.columns.errors.max(axis=1) / largest.where(largest > 0)).fillna(0).median())

    @property
    def by_role(self) -> pd.Series:
        return self.columns.importance.groupby(self.roles).sum().sort_values(ascending=False)

    @property
    def of_descriptors(self) -> Attributions | None:
        """The split of the solute; or, in a table that gives descriptors in place of a solute, their own columns."""
        typed = self.columns.values.filter(DESCRIPTORS)
        return self.descriptors or (Attributions.ranked(typed, self.columns.errors) if typed.size else None)

    @property
    def with_descriptors(self) -> Attributions:
        """The descriptors in place of the solute."""
        if self.descriptors is None:
            return self.columns
        return Attributions.ranked(
            self.columns.values.drop(columns="solute").join(self.descriptors.values),
            self.columns.errors.drop(columns="solute").join(self.descriptors.errors),
        )


def spread_sample(frame: pd.DataFrame, count: int) -> pd.DataFrame:
    """Rows at evenly spaced ranks of q, so that a small sample stands for the table."""
    ranks = np.unique(((np.arange(count) + 0.5) / count * len(frame)).astype(int))
    return frame.iloc[np.sort(np.argsort(frame["q"].to_numpy(), kind="stable")[ranks])]


def _background(table: pd.DataFrame) -> pd.DataFrame:
    """Material by material, from the weakest, so that like rows follow each other."""
    rows = spread_sample(table, _MOST_BACKGROUND)
    return rows.iloc[np.lexsort((rows["q"], rows[MATERIAL], rows.groupby(MATERIAL)["q"].transform("mean")))]


def _groups(predictor: Predictor, pool: pd.DataFrame) -> Groups:
    groups = {name: {name: own} for name, own in input_groups(predictor.train, pool).items()}
    if "solute" in groups and (descriptors := varying_descriptors(predictor, pool)):
        parts = {name: moving_with(name, pool) for name in descriptors}
        rest = [name for name in groups["solute"]["solute"] if not any(name in own for own in parts.values())]
        groups["solute"] = parts | {SOLUTE_ITSELF: rest}
    # A regressor tells no material from another but by its description, unless it was assayed.
    knows_materials = not predictor.spec.regressor or not predictor.assays.empty
    if knows_materials and pool[MATERIAL].nunique() > 1:
        groups[IDENTITY] = {IDENTITY: [STUDY, MATERIAL]}
    return groups


def _attributions(
    sampled: Sampled, players: np.ndarray, names: list[str], rows: pd.DataFrame, pool: pd.DataFrame
) -> Attributions:
    """Without what did nothing and never varied, such as what a regressor is not given."""
    values, errors = (pd.DataFrame(own[:, players], rows.index, names) for own in (sampled.values, sampled.errors))
    acts = values.abs().max() > _ROUNDING * values.abs().max(axis=None)
    return Attributions.ranked(values[[n for n in names if acts[n] or (n in pool and pool[n].nunique() > 1)]], errors)


def explain_rows(predictor: Predictor, rows: pd.DataFrame | None, runner: Runner, seed: int = 0) -> Shapley:
    """Explain the given rows, or a sample of the table's distinct flasks, against the whole table."""
    train, table = predictor.train, spelled_out(predictor)
    distinct = table.iloc[np.sort(first_of_each(train.groups["row"])[0])]
    rows = spread_sample(distinct, SAMPLE_ROWS) if rows is None else spelled_out(predictor, rows)
    background = _background(table)
    pool = pd.concat([background, rows], ignore_index=True)
    groups = _groups(predictor, pool)
    moving = [name for parts in groups.values() for own in parts.values() for name in own]
    pool = pool.filter(dict.fromkeys([*moving, *train.inputs, *(name for name in table if name not in train.frame)]))
    compared, asked = pool[: len(background)], pool[len(background) :]

    tasks: list[partial] = [
        partial(shapley_values, predictor.uptake, asked[first : first + _BATCH_ROWS], compared, groups, seed)
        for first in range(0, len(rows), _BATCH_ROWS)
    ]
    # The predictions are a task too, or this process would hold a solved model on top of the workers'.
    q, *batches = runner.run("Explaining", [partial(predictor.uptake, pool), *tasks])
    sampled = end_to_end(batches)
    columns, descriptors = _attributions(sampled, np.arange(len(groups)), list(groups), rows, pool), None
    for parts in Players(groups).within.values():  # only the solute has any
        descriptors = _attributions(sampled, parts, list(groups["solute"]), rows, pool)
    roles = {name: _ROLES.get(name) or train.inputs[name] for name in columns.values}
    base, predicted = float(q[: len(background)].mean()), q[len(background) :]
    numeric = table.filter([name for parts in groups.values() for name in parts]).select_dtypes("number")
    tested = pd.DataFrame({name: tested_range(own) for name, own in numeric.dropna(axis=1, how="all").items()})
    return Shapley(rows, columns, descriptors, base, predicted, roles, tested, sampled.walks)
