"""The page of `calibrate`."""

from collections.abc import Iterable

import pandas as pd

from sorbkit.report.page import Page, Section, Table
from sorbkit.tables.experiments import Experiments, Source
from sorbkit.tables.findings import Finding
from sorbkit.tables.presenting import as_typed

_PREDICTED = ["q_pred", "q_low", "q_high"]


def assay_table(assays: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    """The assays under the user's headers, beside their predictions."""
    shown = assays.filter(["material", "solute", *train.named("condition"), "q"]).dropna(axis=1, how="all")
    predicted = [before[_PREDICTED].add_suffix(" before"), after[_PREDICTED].add_suffix(" after")]
    return pd.concat([as_typed(shown, train), *predicted], axis=1)


def calibration_page(table: pd.DataFrame, findings: Iterable[Finding], source: Source) -> Page:
    lead = [
        "This run follows the assays below. Its report.html describes the model before calibration.",
        *(finding.message for finding in findings),
    ]
    return Page("Calibration", source.name, lead, [Section("Assays", [Table("Assays", table)])], source.simulated)
