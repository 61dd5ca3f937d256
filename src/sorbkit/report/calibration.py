"""The page of `calibrate`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import label
from sorbkit.chemistry.symbols import Q
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.table import Experiments
from sorbkit.report.headers import leading
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import Chart, Page, Part, Section, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.report.remedies import on_a_page
from sorbkit.system.display import counted, listed
from sorbkit.system.numbers import rounded
from sorbkit.tables.writing.own_terms import as_typed
from sorbkit.uncertainty.conformal import CONFIDENCE
from sorbkit.uncertainty.prediction import Prediction
from sorbkit.uncertainty.predictor import Predictor

_PREDICTED = ["q_pred", "q_low", "q_high"]
_AFTER, _BEFORE = ([f"{name} {when}" for name in _PREDICTED] for when in ("after", "before"))
# Values that span this ratio get a logarithmic axis, or the blind intervals would flatten the rest.
_WIDE = 50
_NO_TEST = (
    "The model was made to follow these assays, so only new runs can confirm it. "
    "The run's own report describes the model before calibration."
)


def _described(assays: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    return assays.filter(["material", "solute", *train.named("condition"), "q"]).dropna(axis=1, how="all")


def assay_table(assays: pd.DataFrame, before: Prediction, after: Prediction, train: Experiments) -> pd.DataFrame:
    """The assays under the user's headers, beside their predictions."""
    predicted = [before.table()[_PREDICTED].add_suffix(" before"), after.table()[_PREDICTED].add_suffix(" after")]
    return pd.concat([as_typed(_described(assays, train), train), *predicted], axis=1)


def _gain(assays: pd.DataFrame) -> str:
    materials = column_or_gaps(assays, "material").dropna().unique()
    before, after = ((assays[f"q_pred {when}"] - assays["q_measured"]).abs().mean() for when in ("before", "after"))
    return (
        f"Calibrated on {counted(len(assays), 'assay')}{f' of {listed(materials)}' if len(materials) else ''}, the "
        f"model misses the measured {Q} by {rounded(after, 2)} mg/g on average; before, by {rounded(before, 2)} mg/g."
    )


def _chart(assays: pd.DataFrame, basis: str | None) -> Chart:
    numbers = np.array([str(number) for number in range(1, len(assays) + 1)], object)

    def predicted(name: str, columns: list[str], colour: int | None) -> Trace:
        middle, low, high = assays[columns].to_numpy(float).T
        return Trace(name, Mark.POINTS, numbers, middle, colour, name, low=low, high=high)

    traces = [
        predicted("Predicted before", _BEFORE, None),
        Trace("Measured", Mark.POINTS, numbers, assays["q_measured"].to_numpy(float), 1, "Measured"),
        predicted("Predicted after", _AFTER, 0),
    ]
    caption = f"Each assay, between its predictions before and after calibration with their {CONFIDENCE:.0%} intervals."
    every = assays[["q_measured", *_BEFORE, *_AFTER]].to_numpy(float)
    is_wide = bool(0 < _WIDE * every.min() < every.max())
    panel = Panel("Assay, in the table's order", label("q", basis), traces, log_y=is_wide)
    return plot("calibration", "Calibration", caption, [panel])


def calibration_page(table: pd.DataFrame, findings: Iterable[Finding], predictor: Predictor) -> Page:
    """`table` is the `assay_table` of the predictor's own assays."""
    train = predictor.train
    described = _described(predictor.assays, train).rename(columns={"q": "q_measured"})
    assays = described.assign(**{name: table[name].to_numpy() for name in (*_AFTER, *_BEFORE)})
    shown = leading(assays, ["q_measured", "q_pred after", "q_pred before", *described])
    shown = shown.rename(columns=lambda name: label(name, train.basis))
    parts: list[Part] = [
        _chart(assays, train.basis),
        Table("Assays", shown, "The assays, with their predictions before and after."),
    ]
    return Page(
        "Calibration",
        train.source.name,
        [_gain(assays), _NO_TEST, *(finding.worded(on_a_page) for finding in findings)],
        [Section("Assays", parts)],
        train.source.simulated,
        model_methods(predictor),
    )
