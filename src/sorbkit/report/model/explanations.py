"""Sections that explain the model, for the report and for `explain`."""

from functools import partial

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.effects import MOST_CATEGORIES, Effect
from sorbkit.analysis.explanations.explanation import Explanation, main_inputs
from sorbkit.analysis.explanations.input_groups import BLANKS, IDENTITY, NAMED_ELEMENTS, SOLUTE_ITSELF
from sorbkit.analysis.explanations.shapley import Shapley
from sorbkit.chemistry import references as works
from sorbkit.chemistry.glossary import in_words, label
from sorbkit.experiments.source import row_numbers
from sorbkit.report.figures import effects as effect_figures
from sorbkit.report.figures import shapley as figures
from sorbkit.report.headers import leading
from sorbkit.report.page import Chart, Methods, Part, Section, Table
from sorbkit.system.display import cell_text, counted, listed
from sorbkit.tables.writing.own_terms import beside

# One of the first few by swing is pointed out if two inputs with larger SHAP values have under this share of it.
_FIRST_PLACES, _FAR_LESS = 3, 0.5
# Further effects go into a further figure.
_MOST_PANELS = 9


def _in_a_sentence(name: str) -> str:
    return name.lower() if name in (NAMED_ELEMENTS, IDENTITY, SOLUTE_ITSELF, BLANKS) else in_words(name)


def _ranks(explanation: Explanation) -> pd.DataFrame:
    return explanation.ranking[["importance", "swing"]].rank(ascending=False, method="first").astype("Int64")


def ranking_table(explanation: Explanation) -> pd.DataFrame:
    ranking, ranks = explanation.ranking, _ranks(explanation)
    columns = {
        "Input": ranking.index.map(label),
        "Role": ranking.index.map(explanation.shapley.roles),
        "Mean |SHAP| (mg/g)": ranking["importance"],
        "Standard error": ranking["error"],
        "Rank by SHAP": ranks["importance"],
        "Least mean q (mg/g)": ranking["least"],
        "Most mean q (mg/g)": ranking["most"],
        "Swing (mg/g)": ranking["swing"],
        "Rank by swing": ranks["swing"],
    }
    return pd.DataFrame(columns).reset_index(drop=True)


def shap_tables(explanation: Explanation) -> dict[str, pd.DataFrame]:
    """By the names of their files. All have the explained rows, in one order."""
    shap = explanation.shapley
    sums = pd.DataFrame({"base": shap.base, "q_pred": shap.predicted}, shap.rows.index)
    values = beside(shap.columns.values, sums)
    tables = {
        "shap": values,
        "shap_errors": shap.columns.errors.set_axis(values.columns[: -len(sums.columns)], axis=1),
        "rows": explanation.predictions.assign(row=row_numbers(shap.rows.index))[
            ["row", "q_pred", "q_low", "q_high", "level", "notes"]
        ],
    }
    return tables | ({"shap_descriptors": shap.descriptors.values} if shap.descriptors else {})


def shap_sheet(values: pd.DataFrame) -> pd.DataFrame:
    """For a workbook. An input's own label would give the wrong unit."""
    return values.rename(columns=lambda name: f"SHAP of {_in_a_sentence(name)} (mg/g)").reset_index(names="row")


def effect_table(effect: Effect) -> pd.DataFrame:
    return effect.table().set_axis([*map(label, effect.names), "Mean predicted q (mg/g)"], axis=1)


def rows_section(explanation: Explanation) -> Section:
    about = "An explanation is no better than its prediction: mind each row's level and notes."
    rows = shap_tables(explanation)["rows"].assign(notes=explanation.row_notes.texts(in_words))
    rows = leading(rows if rows["notes"].any() else rows.drop(columns="notes"), ["q_pred", "q_low", "q_high"])
    return Section("The rows", [about, Table("Rows", rows, "The predictions that are explained.")])


def what_matters(explanation: Explanation) -> str:
    """The first few inputs by their SHAP values, as a sentence."""
    importance = explanation.ranking["importance"]
    if (first := importance[importance > 0].nlargest(_FIRST_PLACES)).empty:
        return "No input moves these predictions from the table's mean."
    others = [f"{_in_a_sentence(str(name))} ({cell_text(mean)} mg/g)" for name, mean in first.iloc[1:].items()]
    ahead = f", ahead of {listed(others)}" if others else ""
    return (
        f"Of the inputs, {_in_a_sentence(first.index[0])} moves the predicted uptake most: by "
        f"{cell_text(first.iloc[0])} mg/g on average{ahead}. That describes the model, and is no proof of cause."
    )


def _underrated(explanation: Explanation) -> list[Part]:
    ranking = explanation.ranking.dropna()
    first = ranking["swing"].nlargest(_FIRST_PLACES)
    found = [name for name, swing in first.items() if (ranking["swing"].loc[:name] < _FAR_LESS * swing).sum() >= 2]
    return [
        f"{label(name)} matters more than its SHAP values suggest: over its tested range, mean q goes from "
        f"{cell_text(ranking.at[name, 'least'])} to {cell_text(ranking.at[name, 'most'])} mg/g."
        for name in found
    ]


def importance_section(explanation: Explanation, *, of_the_table: bool) -> Section:
    """Only SHAP values `of_the_table`, and not of other rows, can be said to underrate an input."""
    caption = (
        "(a) How far each input moves the prediction, on average. (b) How far it moves the mean prediction over its "
        "tested range: its swing. An input that most rows hold at one level shows only in (b). "
        "Both describe the model, and are no proof of cause."
    )
    chart = Chart("importance", caption, partial(figures.importance, explanation))
    table = Table("Importance", ranking_table(explanation), shown=False)
    return Section("What matters most", [*(_underrated(explanation) if of_the_table else ()), chart, table])


def _sampling_error(shap: Shapley) -> str:
    """How exact the SHAP values are, as a sentence."""
    least, most = shap.walks.min(), shap.walks.max()
    walks = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    return (
        f"SHAP values of {counted(len(shap.rows), 'row')} were sampled against the whole table, along {walks} orders "
        f"of the inputs for each; a row's largest standard error is typically {shap.typical_error:.0%} of its largest "
        "value."
    )


def explanation_methods(explanation: Explanation, methods: Methods) -> str:
    """Sentences for a methods paragraph, which then cites their sources."""
    sentences = f"Predictions were explained by SHAP values {methods.cite(works.LUNDBERG_LEE)}. "
    sentences += _sampling_error(explanation.shapley)
    if explanation.effects:
        sentences += f" The inputs' effects are partial dependences {methods.cite(works.FRIEDMAN)}"
        has_local = any(effect.local is not None for effect in explanation.effects)
        sentences += f" and accumulated local effects {methods.cite(works.APLEY_ZHU)}." if has_local else "."
    return sentences


def _effect_charts(effects: list[Effect]) -> list[Part]:
    one_input, pairs = ([effect for effect in effects if len(effect.names) == count] for count in (1, 2))
    charts = [
        (
            "effects",
            effect_figures.one_way,
            one_input,
            "Partial dependence: mean predicted uptake as one input changes. Grey marks are measured values. "
            f"Of a text, the {MOST_CATEGORIES} commonest categories are shown.",
        ),
        (
            "effects_local",
            effect_figures.local,
            [effect for effect in one_input if effect.local is not None],
            "Effects relative to the input's middle level. Where the curves part, correlated inputs mislead "
            "partial dependence: trust the local effect.",
        ),
        (
            "effects_contours",
            effect_figures.contours,
            pairs,
            "Two inputs at once. Dots are measured combinations; away from them the model is guessing.",
        ),
        (
            "effects_surfaces",
            effect_figures.surfaces,
            pairs,
            "Mean predicted uptake against two inputs at once, as surfaces.",
        ),
    ]
    return [
        Chart(
            name + (f"_{first // _MOST_PANELS + 1}" if first else ""),
            caption,
            partial(draw, own[first:][:_MOST_PANELS]),
        )
        for name, draw, own, caption in charts
        for first in range(0, len(own), _MOST_PANELS)
    ]


def detail_section(explanation: Explanation, *, folded: bool, waterfalls: int = 0) -> Section:
    """With `waterfalls`, the first rows each get one; otherwise a row with a high prediction does."""
    shap = explanation.shapley
    sums = {"The table's mean prediction (mg/g)": shap.base, "q_pred": np.asarray(shap.predicted)}
    positions = range(min(waterfalls, len(shap.rows))) or [int(np.argsort(shap.predicted)[len(shap.rows) * 3 // 4])]
    parts: list[Part] = [
        "SHAP values are in mg/g: the table's mean prediction plus a row's values is that row's prediction. Derived "
        f"inputs, such as the ceiling, follow their source. {_sampling_error(shap)}",
        Chart("shap_beeswarm", "SHAP values of each input. Each dot is one row.", partial(figures.beeswarm, shap)),
    ]
    if main := [name for name in main_inputs(explanation.ranking).index if shap.rows[name].nunique() > 1]:
        caption = "SHAP values against the main inputs."
        parts.append(Chart("shap_dependence", caption, partial(figures.dependence, shap, main)))
    parts += [
        Chart(
            f"shap_waterfall_row_{row}",
            f"The prediction for row {row}, step by step.",
            partial(figures.waterfall, shap, at),
        )
        for at, row in zip(positions, row_numbers(shap.rows.index)[positions], strict=True)
    ]
    parts += [
        Table("SHAP values", shap_sheet(shap.columns.values).assign(**sums), shown=False),
        Table("SHAP errors", shap_sheet(shap.columns.errors), shown=False),
        *_effect_charts(explanation.effects),
        *(Table(f"Effect {i}", effect_table(effect), shown=False) for i, effect in enumerate(explanation.effects, 1)),
    ]
    return Section("How the inputs act", parts, folded)
