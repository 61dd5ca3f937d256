"""The report's section on how a table was read."""

from sorbkit.experiments.table import Experiments
from sorbkit.report.page import Part, Section, Table
from sorbkit.report.reading import ALL_SPANS, columns_in_words, findings_in_words
from sorbkit.tables.writing.marking import blocks_table


def audit_section(table: Experiments) -> Section:
    parts: list[Part] = [f"{len(table)} of {table.source.rows} rows are used."]
    if table.findings:
        parts += [
            Table("Audit", findings_in_words(table.findings), "What the audit found."),
            Table("Audit, all rows", findings_in_words(table.findings, ALL_SPANS), shown=False),
        ]
    if len(table.source.blocks) > 1:
        parts += [Table("Blocks", blocks_table(table.source), "What became of each block.")]
    return Section(
        f"Audit of the table (findings: {len(table.findings)})",
        [*parts, Table("Columns", columns_in_words(table), "How each column was read.")],
        folded=True,
    )
