"""The page of `calibrate`."""

from collections.abc import Iterable

import pandas as pd

from sorbkit.experiments.findings import Finding
from sorbkit.experiments.table import Experiments
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import Page, Section, Table
from sorbkit.system.remedies import plainly
from sorbkit.tables.writing.own_terms import as_typed
from sorbkit.uncertainty.prediction import Prediction
from sorbkit.uncertainty.predictor import Predictor

_PREDICTED = ["q_pred", "q_low", "q_high"]


def assay_table(assays: pd.DataFrame, before: Prediction, after: Prediction, train: Experiments) -> pd.DataFrame:
    """The assays under the user's headers, beside their predictions."""
    shown = assays.filter(["material", "solute", *train.named("condition"), "q"]).dropna(axis=1, how="all")
    predicted = [before.table()[_PREDICTED].add_suffix(" before"), after.table()[_PREDICTED].add_suffix(" after")]
    return pd.concat([as_typed(shown, train), *predicted], axis=1)


def calibration_page(table: pd.DataFrame, findings: Iterable[Finding], predictor: Predictor) -> Page:
    lead = [
        "This run follows the assays below. Its report.html describes the model before calibration.",
        *(finding.worded(plainly) for finding in findings),
    ]
    assays, source = (
        Table("Assays", table, "The assays, with their predictions before and after."),
        predictor.train.source,
    )
    return Page(
        "Calibration", source.name, lead, [Section("Assays", [assays])], source.simulated, model_methods(predictor)
    )
