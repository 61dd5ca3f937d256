"""The report's section on the table's statistics."""

from functools import partial

from sorbkit.analysis.exploration import Exploration
from sorbkit.chemistry.glossary import label
from sorbkit.report.figures import data as figures
from sorbkit.report.page import Chart, Part, Section, Table

_HEADERS = {"count": "Rows", "mean": "Mean", "std": "SD", "min": "Lowest", "50%": "Median", "max": "Highest"}


def exploration_section(data: Exploration) -> Section:
    statistics = data.statistics.rename(columns=_HEADERS).assign(**{"Missing (%)": 100 * data.missing})
    statistics = statistics.rename(index=label).reset_index(names="Quantity")
    parts: list[Part] = [
        Table("Statistics", statistics, "Statistics of the numeric inputs, and of q."),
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
