"""Figures of trade-offs."""

import pandas as pd
from matplotlib.figure import Figure

from sorbkit.report.figures.style import BLUE, COLUMN_AND_A_HALF, legend_below, panels, short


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
