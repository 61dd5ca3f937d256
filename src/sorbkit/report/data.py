"""The report's sections on the table: its audit and its statistics."""

from functools import partial

from sorbkit.analysis.exploration import Exploration
from sorbkit.chemistry.glossary import label
from sorbkit.experiments.table import Experiments
from sorbkit.report.figures import data as figures
from sorbkit.report.page import Chart, Part, Section, Table
from sorbkit.tables.writing.marking import blocks_table, columns_table, findings_table


def audit_section(table: Experiments) -> Section:
    parts: list[Part] = [f"{len(table)} of {table.source.rows} rows are used."]
    if table.findings:
        parts += [
            Table("Audit", findings_table(table.findings, spans=6)),
            Table("Audit, all rows", findings_table(table.findings), shown=False),
        ]
    if len(table.source.blocks) > 1:
        parts += ["What became of each block:", Table("Blocks", blocks_table(table.source))]
    return Section(
        f"Audit of the table (findings: {len(table.findings)})",
        [*parts, "How each column was read:", Table("Columns", columns_table(table))],
        folded=True,
    )


def exploration_section(data: Exploration) -> Section:
    statistics = (
        data.statistics.assign(**{"missing (%)": 100 * data.missing}).rename(index=label).reset_index(names="Quantity")
    )
    parts: list[Part] = [
        Table("Statistics", statistics),
        Chart("histograms", "Distribution of each numeric input, and of q.", partial(figures.histograms, data)),
        Chart("box_plots", "Median, quartiles and outliers by solute.", partial(figures.box_plots, data)),
        Chart(
            "correlations",
            "Pearson correlations, over the rows that have both values.",
            partial(figures.correlations, data),
        ),
        Table(
            "Correlations",
            data.correlation.rename(index=label, columns=label).reset_index(names="Quantity"),
            shown=False,
        ),
    ]
    if data.missing.any():
        parts.append(Chart("missingness", "Gaps by column.", partial(figures.missingness, data)))
    return Section("What the table holds", parts, folded=True)
