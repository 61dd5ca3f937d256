"""How a table was read, for a page: in words, and without the codes that `check` prints."""

from collections.abc import Iterable

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES
from sorbkit.experiments.columns import Column
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.table import Experiments
from sorbkit.report.remedies import on_a_page

# Runs of row numbers that a cell shows, and that a workbook's cell can hold.
_SPANS_SHOWN, ALL_SPANS = 6, 2000


def findings_in_words(findings: Iterable[Finding], spans: int = _SPANS_SHOWN) -> pd.DataFrame:
    rows = [(own.worded(on_a_page), len(own.keys) or None, own.where(spans)) for own in findings]
    table = pd.DataFrame(rows, columns=["Cause, and what was done", "Rows", "Where"])
    return table.astype({"Rows": "Int64"}).replace({"Where": {"": None}}).dropna(axis=1, how="all")


def _read_as(column: Column) -> str:
    if column.quantity:
        return GLOSSARY[column.quantity].label
    return "A factor of your own" if column.role in INPUT_ROLES else "Not used"


def columns_in_words(table: Experiments) -> pd.DataFrame:
    return pd.DataFrame(
        {"Header": own.label, "Read as": _read_as(own), "Role": own.role, "Unit": own.unit or "", "Note": own.note}
        for own in table.columns
    )
