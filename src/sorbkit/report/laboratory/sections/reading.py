"""The appendix on how a laboratory's table was read."""

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES
from sorbkit.experiments.columns import Column
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.table import Experiments
from sorbkit.report.page import Part, Section, Table
from sorbkit.tables.writing.marking import blocks_table, findings_table


def _read_as(column: Column) -> str:
    if column.quantity:
        return GLOSSARY[column.quantity].label
    return "A factor of your own" if column.role in INPUT_ROLES else "Not used"


def reading_section(table: Experiments, remarks: list[Finding]) -> Section:
    columns = pd.DataFrame(
        {"Header": own.label, "Read as": _read_as(own), "Unit": own.unit or "", "Note": own.note}
        for own in table.columns
    )
    parts: list[Part] = []
    if remarks:
        parts.append(Table("Remarks", findings_table(remarks, spans=6).iloc[:, 2:], "Remarks on the table."))
    if len(table.source.blocks) > 1:
        parts.append(Table("Blocks", blocks_table(table.source), "What became of each block."))
    parts.append(Table("Columns", columns.drop_duplicates(), "How each column was read."))
    return Section("How the table was read", parts, folded=True)
