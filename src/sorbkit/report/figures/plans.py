"""Figures of recipes and of their trade-offs."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from sorbkit.chemistry.glossary import label
from sorbkit.chemistry.symbols import CE
from sorbkit.report.figures.style import (
    BLUE,
    COLUMN_AND_A_HALF,
    GREY,
    RED,
    axis_label,
    legend_below,
    log_axis,
    panels,
    short,
)
from sorbkit.system.numbers import rounded

# The axis of Ce reaches these factors below the limit, and above all that it shows.
_UNDER_THE_LIMIT, _HEADROOM = 20, 1.5
# An axis that spans this ratio is logarithmic, and needs no ticks between the powers of ten.
_DECADES = 500
# Room for the last marker, as a factor.
_MARGIN = 1.03
# In inches: an axis with its label, and one recipe.
_AXIS_HEIGHT, _ROW_HEIGHT = 0.7, 0.24


def trade_off(front: pd.DataFrame, cost: str, result: str) -> Figure:
    """`front` has `cost`, and the result as `middle`, `low` and `high`."""
    figure, [ax] = panels(1, 1, 2.8, COLUMN_AND_A_HALF)
    ax.fill_between(front["cost"], front["low"], front["high"], color=BLUE, alpha=0.2, linewidth=0, label="Interval")
    ax.plot(front["cost"], front["middle"], "o-", color=BLUE, markersize=3, label="Best recipe at this cost")
    if 0 < _DECADES * front["cost"].min() < front["cost"].max():
        log_axis(ax, "x")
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


def ce_against_dose(curve: pd.DataFrame, dose: float, limit: float, confidence: float, basis: str | None) -> Figure:
    """`curve` has `dose`, `ce_pred`, `ce_low` and `ce_high`; `dose` is the recipe's own."""
    figure, [ax] = panels(1, 1, 2.8, COLUMN_AND_A_HALF, extra=0.3)
    highest = max(curve["ce_high"].max(), limit)
    # Ce reaches zero, which a logarithmic axis cannot show.
    floor = min(curve["ce_high"].max() or limit, limit) / _UNDER_THE_LIMIT
    middle, low, high = (curve[name].clip(lower=floor / 2) for name in ("ce_pred", "ce_low", "ce_high"))
    ax.plot(curve["dose"], middle, color=BLUE, label="Predicted")
    ax.fill_between(curve["dose"], low, high, color=BLUE, alpha=0.2, linewidth=0, label=f"{confidence:.0%} interval")
    ax.axhline(limit, color=RED, linestyle="--", linewidth=1, label=f"Limit, {limit:g} mg/L")
    ax.axvline(dose, color="black", linestyle=":", linewidth=1, label=f"Recipe, {rounded(dose)} g/L")
    log_axis(ax, "xy")
    ax.margins(x=0)
    ax.set(xlabel=label("dose"), ylim=(floor, _HEADROOM * highest))
    for axis in (ax.xaxis, ax.yaxis):
        least, most = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if most < _DECADES * least else (1,)))
    axis_label(ax.yaxis, f"{CE} (mg/L{f' as {basis}' if basis else ''})")
    legend_below(figure, [ax])
    return figure


def recipes(predicted: pd.DataFrame, measured: float, result: str) -> Figure:
    """`predicted` has the result as `middle`, `low` and `high`, by each recipe's name."""
    count = len(predicted)
    figure, [ax] = panels(1, 1, _AXIS_HEIGHT + _ROW_HEIGHT * (count + 1), COLUMN_AND_A_HALF)
    ax.hlines(range(count), predicted["low"], predicted["high"], color=BLUE, linewidth=1.2)
    ax.plot(predicted["middle"], range(count), "o", color=BLUE, markersize=4, label="Predicted, with its interval")
    ax.plot(measured, count, "s", color="black", markersize=4, label="Measured")
    ax.axvline(measured, color=GREY, linestyle=":", linewidth=0.8, zorder=0)
    ax.set_yticks(range(count + 1), [*(short(name, 28, 1) for name in predicted.index), "Best measured run"])
    ax.set(xlabel=result, xlim=(0, _MARGIN * ax.get_xlim()[1]), ylim=(count + 0.6, -0.6))
    legend_below(figure, [ax])
    return figure
