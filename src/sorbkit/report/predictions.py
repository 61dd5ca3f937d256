"""The page of predictions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import in_words, label
from sorbkit.chemistry.symbols import CE, Q
from sorbkit.experiments.notes import Code
from sorbkit.report.headers import for_a_page
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import MOST_ROWS, Chart, Page, Section, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.report.remedies import on_a_page
from sorbkit.system.display import capitalised, counted, listed
from sorbkit.system.numbers import rounded
from sorbkit.tables.queries import Query
from sorbkit.uncertainty.levels import LEVEL_TITLES
from sorbkit.uncertainty.prediction import Prediction
from sorbkit.uncertainty.predictor import Predictor

_ABOUT = {
    "row": "a biochar that was measured",
    "material": "a new biochar from a known laboratory",
    "study": "a biochar from another laboratory",
    "ion": "a solute that was never measured",
}
# Notes that decide whether a prediction may be used, and so belong in the first lines.
_CAUTIONS = (Code.OUTSIDE_RANGE, Code.NO_SKILL, Code.PRECIPITATES, Code.UNREADABLE_CELL, Code.IMPOSSIBLE_VALUE)
_FIRST = ["q_pred", "q_low", "q_high", "removal_pred", "ce_pred", "ce_low", "ce_high"]
# More intervals than this would merge into one block of ink.
_MOST_DRAWN = 2 * MOST_ROWS


def one_flask(predicted: Prediction, confidence: float) -> str:
    """Of the first row: `32.9 mg/g (90% interval 25 to 41), which removes 66% and leaves 17 mg/L`."""
    q, low, high = (rounded(own[0]) for own in (predicted.q, predicted.low, predicted.high))
    words = f"{q} mg/g ({confidence:.0%} interval {low} to {high})"
    if np.isfinite(removal := predicted.removal[0]):
        words += f", which removes {rounded(removal)}%"
    if np.isfinite(ce := predicted.ce[0]):
        words += f" and leaves {rounded(ce)} mg/L ({rounded(predicted.ce_low[0])} to {rounded(predicted.ce_high[0])})"
    return words


def _span(values: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(rounded(end) for end in (np.nanmin(values), np.nanmax(values))))


def _lead(predicted: Prediction, confidence: float) -> Iterator[str]:
    count, levels = len(predicted.q), pd.Series(predicted.level).value_counts()
    if count == 1:
        yield f"The predicted uptake is {one_flask(predicted, confidence)}."
    else:
        removal = f", and the removal {_span(predicted.removal)}%" if np.isfinite(predicted.removal).any() else ""
        yield f"Over the {count:,} rows, the predicted uptake is {_span(predicted.q)} mg/g{removal}."
    if len(levels) == 1:
        yield f"The intervals are those for {_ABOUT[levels.index[0]]}."
    else:
        shares = (f"{_ABOUT[level]} in {counted(rows, 'row')}" for level, rows in levels.items())
        yield f"The intervals are those for {listed(shares)}."
    for code in _CAUTIONS:
        if rows := int(predicted.notes.rows_with(code).sum()):
            yield f"Caution, in {counted(rows, 'row')}: {'; '.join(predicted.notes.only(code).phrases())}."


def expected_chart(predicted: Prediction, names: list[str], called: str, basis: str | None, caption: str) -> Chart:
    """Each row's q with its interval, in the colour of its level. `names` are the rows' numbers, or their cells."""
    is_numbered = all(map(str.isdecimal, names)) and len(names) > 10
    x = np.array(names, float) if is_numbered else np.array(names, object)
    traces = []
    for colour, (level, title) in enumerate(LEVEL_TITLES.items()):
        if (own := np.flatnonzero(predicted.level[: len(names)] == level)).size:
            low, high = predicted.low[own], predicted.high[own]
            traces.append(Trace(title, Mark.POINTS, x[own], predicted.q[own], colour, title, low=low, high=high))
    return plot("predictions", "Predictions", caption, [Panel(called, label("q", basis), traces)])


def prediction_page(query: Query, predicted: Prediction, confidence: float, predictor: Predictor) -> Page:
    results, source = predicted.table(in_words), predictor.train.source
    names = query.source.row_names(query.frame.index)
    remarks = results[["level"]].assign(**{"Notes on the prediction": results["notes"].map(capitalised)})
    parts = [for_a_page(results.filter(_FIRST)), query.cells, for_a_page(remarks)]
    table = pd.concat([pd.Series(names, results.index, name="Row"), *parts], axis=1)
    caption = f"The predicted {Q} of each row, with its {confidence:.0%} interval."
    caption += f" These are the first {_MOST_DRAWN}." * (len(names) > _MOST_DRAWN)
    chart = expected_chart(predicted, names[:_MOST_DRAWN], "Row of your table", predictor.train.basis, caption)
    about = f"Each prediction, beside your own columns. Low and high bound the {confidence:.0%} intervals"
    about += f" of {Q} and {CE}." if "ce_pred" in results else "."
    return Page(
        f"Predictions for {query.source.name}",
        f"By the model of {source.name}",
        [*_lead(predicted, confidence), *(own.with_rows().worded(on_a_page) for own in query.findings)],
        [Section("Predictions", [chart, Table("Predictions", table, about)])],
        source.simulated,
        model_methods(predictor),
    )
