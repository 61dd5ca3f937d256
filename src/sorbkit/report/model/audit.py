"""The report's section on how a table was read."""

from sorbkit.experiments.table import Experiments
from sorbkit.report.page import Part, Section, Table
from sorbkit.tables.writing.marking import blocks_table, columns_table, findings_table


def audit_section(table: Experiments) -> Section:
    parts: list[Part] = [f"{len(table)} of {table.source.rows} rows are used."]
    if table.findings:
        parts += [
            Table("Audit", findings_table(table.findings, spans=6), "What the audit found."),
            Table("Audit, all rows", findings_table(table.findings), shown=False),
        ]
    if len(table.source.blocks) > 1:
        parts += [Table("Blocks", blocks_table(table.source), "What became of each block.")]
    return Section(
        f"Audit of the table (findings: {len(table.findings)})",
        [*parts, Table("Columns", columns_table(table), "How each column was read.")],
        folded=True,
    )
