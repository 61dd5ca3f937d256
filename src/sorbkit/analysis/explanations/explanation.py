"""Why the model predicts what it does."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.descriptors import DescriptorStudy, study_descriptors
from sorbkit.analysis.explanations.effects import Effect, Tracer
from sorbkit.analysis.explanations.input_groups import input_groups
from sorbkit.analysis.explanations.shapley import Shapley, explain_rows
from sorbkit.experiments.notes import Notes
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.predictor import Predictor

# An input's effect is traced if it is among the first six by either ranking, as far as a figure has panels.
_MAIN_RANK, _MOST_PANELS = 6, 9
# Pairs of inputs whose joint effect is traced, unless a protocol has its own number.
_PAIRS = 3


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why a model predicts what it does, as `Model.explain` gives it. It describes the model, and proves no cause.

    Inputs have the glossary's names, and all numbers are in mg/g.

    Attributes
    ----------
    values : pandas.DataFrame
        SHAP values: a row for each explained row, and a column for each input, the most important first.
    errors : pandas.DataFrame
        Their standard errors from sampling.
    base : float
        The table's mean predicted q. With a row's values it adds up to that row's prediction.
    predicted : pandas.Series
        Each explained row's q.
    notes : pandas.Series
        What `predict` says of each row, such as that it lies outside the table's range.
    descriptor_values : pandas.DataFrame or None
        The column `solute` of `values`, split among the descriptors of the ions.
    ranking : pandas.DataFrame
        For each input its `importance`, which is the mean |SHAP value|, with its `error`; and the `least` and `most`
        mean q over its tested range, whose difference is its `swing`.
    effects : list of Effect
        Each has its `names`, and a `table()` of the mean q over a grid of them.
    descriptors : DescriptorStudy or None
        With several ions: the `collinear` descriptors, and the `smoothness` of uptake with each.

    Examples
    --------
    >>> explanation = model.explain()
    >>> explanation.ranking.index.tolist()
    ['c0', 'dose']
    """

    shapley: Shapley
    predictions: pd.DataFrame
    ranking: pd.DataFrame
    effects: list[Effect]
    descriptors: DescriptorStudy | None
    row_notes: Notes  # before they are worded

    @property
    def values(self) -> pd.DataFrame:
        return self.shapley.columns.values

    @property
    def errors(self) -> pd.DataFrame:
        return self.shapley.columns.errors

    @property
    def base(self) -> float:
        return self.shapley.base

    @property
    def predicted(self) -> pd.Series:
        return self.predictions["q_pred"]

    @property
    def notes(self) -> pd.Series:
        return self.predictions["notes"]

    @property
    def descriptor_values(self) -> pd.DataFrame | None:
        return self.shapley.descriptors.values if self.shapley.descriptors else None

    def with_index(self, index: pd.Index) -> "Explanation":
        """With other labels for the explained rows."""
        return replace(self, shapley=self.shapley.with_index(index), predictions=self.predictions.set_axis(index))

    def __repr__(self) -> str:
        return f"Explanation of {len(self.values)} rows, in mg/g\n{self.ranking.round(3).to_string()}"


def _ends(tracer: Tracer) -> pd.DataFrame:
    """The least and the most mean q (mg/g) over each input's tested range."""
    train = tracer.predictor.train
    given = set(train.inputs) - set(tracer.predictor.spec.left_out)
    names = [name for name in input_groups(train) if name in given and train.frame[name].nunique() > 1]
    means = [tracer.partial_dependence((name,)).mean for name in names]
    return pd.DataFrame([(own.min(), own.max()) for own in means], names, ["least", "most"], float)


def _ranking(shapley: Shapley, ends: pd.DataFrame) -> pd.DataFrame:
    """SHAP values say what moves the table's rows. What most rows hold at one level shows only in its swing."""
    shap = shapley.columns
    ranking = pd.DataFrame({"importance": shap.importance, "error": shap.importance_error}).join(ends)
    return ranking.assign(swing=ranking["most"] - ranking["least"]).rename_axis("input")


def main_inputs(ranking: pd.DataFrame) -> pd.Series:
    """Each input's better rank of the two, the best first."""
    ranks = ranking.dropna()[["importance", "swing"]].rank(ascending=False, method="first")
    return ranks.min(axis=1).iloc[np.lexsort((ranks.max(axis=1), ranks.min(axis=1)))]


def _usual_effects(ranking: pd.DataFrame, predictor: Predictor, pairs: int) -> list[tuple[str, ...]]:
    rank = main_inputs(ranking)
    numeric = [name for name in rank.index if not predictor.train.is_text(name)]
    # Every pair of the first three, then those with the fourth, and so on.
    paired = sorted(combinations(numeric, 2), key=lambda pair: numeric.index(pair[1]))
    return [*((name,) for name in rank.index[rank <= _MAIN_RANK][:_MOST_PANELS]), *paired[:pairs]]


def _traced(tracer: Tracer, wanted: list[tuple[str, ...]]) -> list[Effect]:
    return [tracer.effect(names) for names in wanted]


def explain(
    predictor: Predictor,
    settings: Settings,
    runner: Runner,
    rows: pd.DataFrame | None = None,
    wanted: list[tuple[str, ...]] | None = None,
) -> Explanation:
    """SHAP values, and the effects that are `wanted`: by default those of the main inputs, and of pairs of them."""
    shapley, tracer = explain_rows(predictor, rows, runner, settings.seed), Tracer(predictor)
    rows = predictor.train.frame.loc[shapley.rows.index] if rows is None else rows
    tasks: list[partial] = [
        partial(_ends, tracer),
        partial(study_descriptors, tracer, settings.seed),
        partial(predictor.predict, rows),
    ]
    ends, descriptors, predicted = runner.run("Ranking the inputs", tasks)
    ranking, protocol = _ranking(shapley, ends), protocol_for(settings)
    wanted = wanted or _usual_effects(ranking, predictor, protocol.pairs if protocol else _PAIRS)
    # Two tasks and no more, since each has to solve the model again.
    halves = [wanted[: len(wanted) * 2 // 3], wanted[len(wanted) * 2 // 3 :]]
    first, second = runner.run("Tracing effects", [partial(_traced, tracer, half) for half in halves])
    return Explanation(shapley, predicted.table(), ranking, first + second, descriptors, predicted.notes)
