"""Why the model predicts what it does."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations

import pandas as pd

from sorbkit.analysis.explanations.effects import Effect, effect
from sorbkit.analysis.explanations.shapley import Shapley, explain_rows
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.predictor import Predictor

# Each effect is a figure to compute and to read, and pairs multiply: three inputs make three, and six make fifteen.
_MAIN_INPUTS, _PAIRED_INPUTS = 6, 3


@dataclass(frozen=True, eq=False)
class Explanation:
    shapley: Shapley
    effects: list[Effect]


def explain(
    predictor: Predictor, runner: Runner, rows: pd.DataFrame | None = None, wanted: list[tuple[str, ...]] | None = None
) -> Explanation:
    """SHAP values, and the effects asked for: by default of the six main inputs, and of pairs of the first three."""
    shapley, train = explain_rows(predictor, rows, runner), predictor.train
    if not wanted:
        varying = [name for name in shapley.values if name in train.inputs and train.frame[name].nunique() > 1]
        main = varying[:_MAIN_INPUTS]
        paired = [name for name in main if not train.is_text(name)][:_PAIRED_INPUTS]
        wanted = [(name,) for name in main] + list(combinations(paired, 2))
    return Explanation(shapley, runner.run("Tracing effects", [partial(effect, predictor, names) for names in wanted]))
