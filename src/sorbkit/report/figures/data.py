"""Figures of the table itself."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sorbkit.analysis.exploration import Exploration
from sorbkit.experiments.ranges import is_wide
from sorbkit.report.figures.style import BLUE, COLUMN_AND_A_HALF, TWO_COLUMNS, from_zero, log_axis, named, panels, short
from sorbkit.system.display import two_decimals


def _possible_values(ax: Axes, values: pd.Series) -> None:
    """An x axis with few ticks, which does not reach below zero unless the values do."""
    if not is_wide(values):
        ax.locator_params(axis="x", nbins=4)
        if values.min() >= 0:
            from_zero(ax, "x")


def histograms(data: Exploration) -> Figure:
    figure, axes = panels(data.values.shape[1], 4, 1.45)
    for index, (ax, name) in enumerate(zip(axes, data.values, strict=True)):
        values = data.values[name].dropna()
        if is_wide(values):
            log_axis(ax, "x")
        ax.stairs(
            *np.histogram(values, np.geomspace(values.min(), values.max(), 17) if is_wide(values) else 16),
            fill=True,
            color=BLUE,
        )
        ax.locator_params(axis="y", nbins=3)
        ax.set(xlabel=named(name, 25), ylabel="" if index % 4 else "Rows")
        _possible_values(ax, values)
    return figure


def box_plots(data: Exploration) -> Figure:
    solutes = data.solute.value_counts().index[:10].tolist() or ["All rows"]
    names = [*data.values.columns[:-1].to_series().loc[lambda n: data.values[n].count().nlargest(15).index], "q"]
    figure, axes = panels(len(names), 4, 0.85 + 0.14 * len(solutes))
    for index, (ax, name) in enumerate(zip(axes, names, strict=True)):
        values = data.values[name].dropna()
        parts = [values[data.solute[values.index].astype(object).fillna("All rows") == solute] for solute in solutes]
        ax.boxplot(
            parts,
            orientation="horizontal",
            widths=0.6,
            patch_artist=True,
            boxprops={"facecolor": "#BBD9EC", "linewidth": 0.6},
            medianprops={"color": "black"},
            whiskerprops={"linewidth": 0.6},
            showcaps=False,
            flierprops={"markersize": 1.2, "rasterized": True},
        )
        if is_wide(values):
            log_axis(ax, "x")
        _possible_values(ax, values)
        ax.set(xlabel=named(name, 24), yticks=[] if index % 4 else range(1, len(solutes) + 1))
        ax.set_yticklabels([] if index % 4 else [short(solute, 12, 1) for solute in solutes])
    return figure


def missingness(data: Exploration) -> Figure:
    gaps = 100 * data.missing[data.missing > 0].sort_values()[-30:]
    figure, [ax] = panels(1, 1, 0.7 + 0.17 * len(gaps), COLUMN_AND_A_HALF)
    ax.barh([named(name, 40, 1) for name in gaps.index], gaps, color=BLUE)
    ax.set(xlabel="Rows with a gap (%)", xlim=(0, 100))
    return figure


def correlations(data: Exploration) -> Figure:
    matrix, count = data.correlation.to_numpy(), len(data.correlation)
    size = COLUMN_AND_A_HALF if count <= 10 else TWO_COLUMNS
    figure, [ax] = panels(1, 1, min(size - 0.9, 1.6 + 0.5 * count), size)
    image = ax.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
    names = [named(name, 36, 1) for name in data.correlation]
    ax.set_xticks(range(count), names, rotation=55, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(count), names)
    for (row, column), value in np.ndenumerate(matrix):
        if column < row and np.isfinite(value):  # the other half repeats these
            ax.text(
                column,
                row,
                two_decimals(value),
                ha="center",
                va="center",
                size=5.5 if count <= 18 else 4.5,
                color="white" if abs(value) > 0.6 else "black",
                in_layout=False,
            )
    figure.colorbar(image, shrink=0.6, label="Pearson's r")
    return figure
