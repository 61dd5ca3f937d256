"""Figures of isotherms, kinetics and trade-offs."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.chemistry.glossary import label
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.series import Series
from sorbkit.report.figures.style import BLUE, COLOURS, COLUMN_AND_A_HALF, RED, legend_below, panels, short

_DASHES = ("--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), "-")


def _points(ax: Axes, series: Series) -> None:
    measured, spread = series.rows[series.response], column_or_gaps(series.rows, f"{series.response}_sd")
    name = "Measured ± SD" if spread.notna().any() else "Measured"
    if spread.notna().any():
        ax.errorbar(series.x, measured, spread.fillna(0), fmt="none", ecolor="black", elinewidth=0.7, capsize=2)
    ax.plot(series.x, measured, "o", color="black", markersize=3.5, label=name, zorder=3)


def _name(ax: Axes, series: Series) -> None:
    ax.set_title(f"{short(series.name, 62, 1)}\n{short(series.conditions, 62)}".strip(), size=7)


def _draw(ax: Axes, series: FittedSeries, every_fit: bool) -> None:
    x = np.unique(
        [
            *np.linspace(series.x[series.x > 0].min(), series.x.max(), 80),
            *np.geomspace(series.x[series.x > 0].min(), series.x.max(), 60),
        ]
    )
    best, highest = series.fits[series.best], series.rows["q"].max() * 1.3
    curve, half = best.band(x)
    ax.plot(x, curve, color=RED, label=f"{best.equation.label} (best)" if every_fit else "Best equation")
    if every_fit:
        ax.fill_between(x, curve - half, curve + half, color=RED, alpha=0.12, linewidth=0, label="95% band of the best")
        others = [fit for name, fit in series.fits.items() if name != series.best]
        for fit, colour, dashes in zip(others, cycle(COLOURS[2:]), cycle(_DASHES), strict=False):
            ax.plot(x, fit.band(x)[0], color=colour, linestyle=dashes, linewidth=0.8, label=fit.equation.label)
    if (model := series.predicted) is not None and series.as_points:
        errors = [model["q_pred"] - model["q_low"], model["q_high"] - model["q_pred"]]
        look: dict[str, Any] = {"color": BLUE, "markerfacecolor": "white", "markersize": 5, "linewidth": 0.8}
        ax.errorbar(model["x"], model["q_pred"], errors, fmt="s", label="Model at each flask, 90%", **look)
    elif model is not None:
        ax.fill_between(
            model["x"], model["q_low"], model["q_high"], color=BLUE, alpha=0.18, linewidth=0, label="90% interval"
        )
        ax.plot(model["x"], model["q_pred"], color=BLUE, label="Model")
    _points(ax, series)
    ax.set(
        xlabel="Ce (mg/L)" if series.kind == "isotherm" else "Contact time (min)", ylabel="q (mg/g)", ylim=(0, highest)
    )


def _title(series: FittedSeries, width: int) -> str:
    return short(", ".join(series.labels[name] for name in ("material", "solute") if name in series.labels), width, 1)


def one_series(series: FittedSeries) -> Figure:
    figure, [ax] = panels(1, 1, 2.9, COLUMN_AND_A_HALF)
    _draw(ax, series, every_fit=True)
    _name(ax, series)
    figure.legend(loc="outside right center")
    return figure


def one_factor(series: Series) -> Figure:
    figure, [ax] = panels(1, 1, 2.9, COLUMN_AND_A_HALF)
    means = series.rows[series.response].groupby(series.x).mean()
    ax.plot(means.index, means, color=BLUE)
    _points(ax, series)
    ax.set(xlabel=short(label(series.varied), 60), ylabel=label(series.response))
    ax.set_ylim(min(0, means.min()), 1.08 * ax.get_ylim()[1])
    _name(ax, series)
    return figure


def gallery(several: list[FittedSeries]) -> Figure:
    figure, axes = panels(len(several), 3, 2.3, extra=0.35)
    for ax, series in zip(axes, several, strict=True):
        _draw(ax, series, every_fit=False)
        ax.set_title(f"{_title(series, 26)}\n{series.fits[series.best].equation.label}".strip())
    legend_below(figure, axes)
    return figure


def trade_off(front: pd.DataFrame, cost: str, result: str) -> Figure:
    """`front` has `cost`, and the result as `middle`, `low` and `high`."""
    figure, [ax] = panels(1, 1, 2.8, COLUMN_AND_A_HALF)
    ax.fill_between(front["cost"], front["low"], front["high"], color=BLUE, alpha=0.2, linewidth=0, label="Interval")
    ax.plot(front["cost"], front["middle"], "o-", color=BLUE, markersize=3, label="Best recipe at this cost")
    ax.set(xlabel=short(cost, 60), ylabel=result, ylim=(0, None))
    legend_below(figure, [ax])
    return figure


def dose_trade_off(front: pd.DataFrame, cost: str) -> Figure:
    """`front` has `cost`, `dose` and `meets_limit`, the cheapest row first."""
    figure, [ax] = panels(1, 1, 2.8, COLUMN_AND_A_HALF)
    meeting = front[front["meets_limit"]]
    if len(meeting) < len(front):
        ax.axvspan(front["cost"].min(), meeting["cost"].min(), color="0.9", linewidth=0, label="No recipe found")
    ax.plot(meeting["cost"], meeting["dose"], "o-", color=BLUE, markersize=3, label="Least dose that meets the limit")
    ax.set(xlabel=short(cost, 60), ylabel="Dose (g/L)", ylim=(0, 1.15 * meeting["dose"].max()))
    legend_below(figure, [ax])
    return figure
