"""Sections that explain the model, for the report and for `explain`."""

from functools import partial

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.explanation import Explanation
from sorbkit.report.figures import explanations as figures
from sorbkit.report.page import Chart, Part, Section, Table


def importance_section(explanation: Explanation) -> Section:
    shap = explanation.shapley
    table = pd.DataFrame({"role": shap.roles, "mean |SHAP| (mg/g)": shap.importance}).loc[shap.importance.index]
    caption = "How far each column moves the prediction, on average. This describes the model; it is no proof of cause."
    return Section(
        "What matters most",
        [
            Chart("importance", caption, partial(figures.importance, shap)),
            Table("Importance", table.reset_index(names="input"), shown=False),
        ],
    )


def detail_section(explanation: Explanation, *, folded: bool, waterfalls: int = 0) -> Section:
    """With `waterfalls`, the first rows each get one; otherwise a row with a high prediction does."""
    shap = explanation.shapley
    positions = range(min(waterfalls, len(shap.rows))) or [int(np.argsort(shap.predicted)[len(shap.rows) * 3 // 4])]
    values = shap.table().reset_index(names="spreadsheet row")
    parts: list[Part] = [
        "SHAP values are in mg/g: the base value plus a row's values is its prediction. Derived inputs, "
        "such as the ceiling, follow their source.",
        Chart("shap_beeswarm", "Each dot is one row.", partial(figures.beeswarm, shap)),
        Chart("shap_dependence", "SHAP values against the main inputs.", partial(figures.dependence, shap)),
        *(
            Chart(
                f"shap_waterfall_row_{shap.rows.index[i]}",
                f"The prediction for row {shap.rows.index[i]}, step by step.",
                partial(figures.waterfall, shap, i),
            )
            for i in positions
        ),
        Table("SHAP values", values, shown=False),
    ]
    one_input, pairs = ([effect for effect in explanation.effects if len(effect.names) == count] for count in (1, 2))
    if one_input:
        caption = (
            "Mean predicted uptake as one input changes. Where the curves part, "
            "correlated inputs mislead partial dependence: trust the local effect."
        )
        parts.append(Chart("effects", caption, partial(figures.one_way, one_input)))
    if pairs:
        parts.append(
            Chart(
                "effects_contours",
                "Two inputs at once. Dots are measured combinations; away from them the model is guessing.",
                partial(figures.contours, pairs),
            )
        )
        parts.append(Chart("effects_surfaces", "The same as surfaces.", partial(figures.surfaces, pairs)))
    parts += [Table(f"Effect {i}", effect.table(), shown=False) for i, effect in enumerate(explanation.effects, 1)]
    return Section("How the inputs act", parts, folded)
