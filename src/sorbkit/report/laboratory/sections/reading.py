"""The appendix on how a laboratory's table was read."""

from sorbkit.experiments.findings import Finding
from sorbkit.experiments.table import Experiments
from sorbkit.report.page import Part, Section, Table
from sorbkit.report.reading import columns_in_words, findings_in_words
from sorbkit.tables.writing.marking import blocks_table


def reading_section(table: Experiments, remarks: list[Finding]) -> Section:
    parts: list[Part] = []
    if remarks:
        parts.append(Table("Remarks", findings_in_words(remarks), "Remarks on the table."))
    if len(table.source.blocks) > 1:
        parts.append(Table("Blocks", blocks_table(table.source), "What became of each block."))
    columns = columns_in_words(table).drop(columns="Role").drop_duplicates()
    parts.append(Table("Columns", columns, "How each column was read."))
    return Section("How the table was read", parts, folded=True)
