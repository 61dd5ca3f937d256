"""Draw the panels of `report.plots`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from rich.cells import cell_len

from sorbkit.report.figures.style import (
    COLOURS,
    COLUMN_AND_A_HALF,
    GREY,
    MARKERS,
    ONE_COLUMN,
    TWO_COLUMNS,
    axis_label,
    legend_of,
    panels,
    short,
)
from sorbkit.report.plots import Mark, Panel, Trace
from sorbkit.system.numbers import rounded
from sorbkit.system.typeset import approximated

_DASHES = ("-", "--", "-.", (0, (1, 1.5)), (0, (5, 1, 1, 1, 1, 1)), (0, (7, 3)), (0, (1, 0.8)))
_WHISKERS: dict[str, Any] = {"fmt": "none", "elinewidth": 0.7, "capsize": 1.8, "capthick": 0.7}
_BLANK_BOX = {"facecolor": "white", "linewidth": 0, "pad": 0.3}
# The share of the room between two categories that their bars take.
_BARS_WIDTH = 0.8
# In inches: a panel's height, the room that a bar needs, and a letter of a tick's label.
_HEIGHT, _BAR, _LETTER = 2.5, 0.27, 0.062
# A slanted label takes this share of its length in height. In letters: one that needs no more room, and a line of one.
_SLANTED, _SHORT_TICK, _LONGEST_TICK = 0.75, 8, 24
# Where a factor's lowest point is above this share of its highest, an axis from zero would hide its effect.
_FAR_FROM_ZERO = 0.8
# Above this many points, they are drawn smaller.
_MANY_POINTS = 40
# A factor whose levels span this ratio is drawn on a logarithmic axis, with a tick at each of at most so many.
_DECADES, _MOST_TICKS = 100, 9
# A logarithmic axis that spans less than this ratio would have too few ticks at the powers of ten alone.
_FEW_DECADES = 500


def _colour(trace: Trace) -> str:
    return GREY if trace.colour is None else COLOURS[trace.colour % len(COLOURS)]


def _look(trace: Trace) -> dict[str, Any]:
    look: dict[str, Any] = {"color": _colour(trace), "linewidth": 1, "linestyle": "none"}
    if trace.mark in (Mark.LINE, Mark.LEVEL, Mark.JOINED_POINTS):
        look["linestyle"] = _DASHES[trace.dashes % len(_DASHES)]
    if trace.mark not in (Mark.LINE, Mark.LEVEL):
        look |= {"marker": MARKERS[(trace.colour or 0) % len(MARKERS)], "markersize": 4, "zorder": 3}
        look |= {"markersize": 2} if len(trace.x) > _MANY_POINTS else {}
    return look | ({"markerfacecolor": "white"} if trace.mark is Mark.HOLLOW_POINTS else {})


def _reach(trace: Trace) -> np.ndarray:
    """How far the whiskers go below and above each point."""
    if trace.low is not None and trace.high is not None:
        return np.abs([trace.y - trace.low, trace.high - trace.y])
    return np.full((2, len(trace.y)), np.nan if trace.error is None else trace.error)


def _draw_trace(ax: Axes, trace: Trace) -> None:
    if trace.mark is Mark.LEVEL:
        ax.axhline(trace.y[0], **_look(trace))
        if trace.low is not None and trace.high is not None and np.isfinite(trace.low[0]):
            ax.axhspan(trace.low[0], trace.high[0], color=_colour(trace), alpha=0.15, linewidth=0)
        return
    ax.plot(trace.x, trace.y, **_look(trace))
    if trace.mark is Mark.LINE and trace.low is not None and trace.high is not None:
        ax.fill_between(trace.x, trace.low, trace.high, color=_colour(trace), alpha=0.15, linewidth=0)
    elif np.isfinite(_reach(trace)).any():
        ax.errorbar(trace.x, trace.y, _reach(trace), trace.x_error, ecolor=_colour(trace), **_WHISKERS)


def _by_category(trace: Trace) -> bool:
    return trace.mark is Mark.BARS or (trace.mark is Mark.POINTS and trace.x.dtype == object)


def _categories(panel: Panel) -> list[Any]:
    """Numbers in order, and texts as they come."""
    found = list(dict.fromkeys(x for trace in filter(_by_category, panel.traces) for x in trace.x.tolist()))
    return found if any(isinstance(x, str) for x in found) else sorted(found)


def _draw_categories(ax: Axes, panel: Panel, inches: float) -> None:
    traces, categories = list(filter(_by_category, panel.traces)), _categories(panel)
    sharing = {category: [trace for trace in traces if category in trace.x.tolist()] for category in categories}
    width = _BARS_WIDTH / max(map(len, sharing.values()))
    for trace in traces:
        beside = [(categories.index(x), sharing[x].index(trace), len(sharing[x])) for x in trace.x.tolist()]
        x = np.array([centre + (place - (count - 1) / 2) * width for centre, place, count in beside])
        if trace.mark is not Mark.BARS:
            _draw_trace(ax, replace(trace, x=x))
            continue
        ax.bar(x, trace.y, 0.92 * width, color=_colour(trace), linewidth=0)
        if np.isfinite(reach := _reach(trace)).any():
            ax.errorbar(x, trace.y, reach, ecolor="black", **_WHISKERS)
        tops = np.maximum(trace.y + np.nan_to_num(reach[1]), 0)
        for at, top, note in zip(x, tops, trace.notes or (), strict=False):
            ax.annotate(note, (at, top), (0, 3), textcoords="offset points", ha="center", size=7, bbox=_BLANK_BOX)
    names = [approximated(own) if isinstance(own, str) else f"{own:g}" for own in categories]
    room = int(inches / len(names) / _LETTER)
    if max(cell_len(word) for name in names for word in name.split() or [""]) <= room:
        ax.set_xticks(range(len(names)), [short(name, room, 3) for name in names])
    else:
        ax.set_xticks(
            range(len(names)),
            [short(name, _LONGEST_TICK) for name in names],
            rotation=45,
            ha="right",
            rotation_mode="anchor",
        )
    ax.set_xlim(-0.6, len(names) - 0.4)
    ax.margins(y=0.1)


def _limits(ax: Axes, panel: Panel) -> None:
    """The measurements set the scale: a band or a curve may run out of the panel."""
    measured = [trace for trace in panel.traces if trace.mark is not Mark.LINE]
    if not panel.from_zero or panel.log_y or any(trace.mark is Mark.BARS for trace in measured):
        return
    bottom = np.nanmin(np.concatenate([trace.y - np.nan_to_num(_reach(trace)[0]) for trace in measured]))
    top = np.nanmax(np.concatenate([trace.y + np.nan_to_num(_reach(trace)[1]) for trace in measured]))
    if panel.is_factor and bottom > _FAR_FROM_ZERO * top:
        ax.margins(y=0.15)
        return
    is_negative = any((trace.y < 0).any() for trace in measured)
    bottom, top = 1.1 * bottom if is_negative else 0, max(top, 0)
    if top > bottom:
        ax.set_ylim(bottom, top + 0.1 * (top - bottom))


def _logarithmic(ax: Axes, panel: Panel) -> None:
    """With plain numbers at the ticks, and at 2 and 5 too where there are few decades."""
    for is_log, axis, set_scale in ((panel.log_x, ax.xaxis, ax.set_xscale), (panel.log_y, ax.yaxis, ax.set_yscale)):
        if is_log and axis.get_data_interval()[1] > 0:
            set_scale("log")
            low, high = axis.get_view_interval()
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < _FEW_DECADES * low else (1,)))
            axis.set_major_formatter(lambda value, _: f"{value:g}")
            axis.set_minor_formatter(NullFormatter())


def _factor_axis(ax: Axes, panel: Panel) -> None:
    """Levels a decade apart, such as 0, 1, 10 and 100 mM, get a logarithmic axis that has room for the zero."""
    levels = np.unique(np.concatenate([trace.x for trace in panel.traces if trace.mark is not Mark.LEVEL]))
    above_zero = levels[levels > 0]
    if len(above_zero) > 2 and len(levels) <= _MOST_TICKS and above_zero[-1] >= _DECADES * above_zero[0]:
        ax.set_xscale("symlog", linthresh=above_zero[0], linscale=0.7)
        ax.set_xticks(levels, [rounded(level) for level in levels])
        ax.minorticks_off()
        ax.autoscale(axis="x")
    elif (levels % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _handle(traces: list[Trace]) -> Artist:
    """An entry that stands for several colours, as an equation does, is black."""
    first = traces[0]
    if first.mark is Mark.BARS:
        return Patch(color=_colour(first), linewidth=0)
    is_of_several = len({trace.colour for trace in traces}) > 1
    look = _look(first)
    look["color"] = "black" if is_of_several else look["color"]
    return Line2D([], [], **look)


def _shape(several: list[Panel]) -> tuple[int, float]:
    """The number of columns, and the figure's width in inches."""
    bars = max(sum(len(trace.x) for trace in filter(_by_category, panel.traces)) for panel in several)
    if bars * _BAR > ONE_COLUMN and (len(several) == 1 or bars * _BAR > COLUMN_AND_A_HALF):
        return 1, COLUMN_AND_A_HALF if bars * _BAR <= COLUMN_AND_A_HALF else TWO_COLUMNS
    if len(several) == 1:
        return 1, ONE_COLUMN
    return (2 if len(several) in (2, 4) or bars * _BAR > ONE_COLUMN / 2 else 3), TWO_COLUMNS


def draw(several: list[Panel]) -> Figure:
    entries: dict[str, list[Trace]] = {}
    for trace in (trace for panel in several for trace in panel.traces if trace.legend):
        entries.setdefault(trace.legend, []).append(trace)
    columns, width = _shape(several)
    longest = max((cell_len(str(name)) for panel in several for name in _categories(panel)), default=0)
    height = _HEIGHT + _SLANTED * _LETTER * max(min(longest, _LONGEST_TICK) - _SHORT_TICK, 0)
    figure, axes = panels(len(several), columns, height, width, extra=0.15 + 0.06 * len(entries))
    for ax, panel in zip(axes, several, strict=True):
        if _categories(panel):
            _draw_categories(ax, panel, 0.8 * width / columns)
        for trace in panel.traces:
            if not _by_category(trace) and pd.notna(trace.y).any():
                _draw_trace(ax, trace)
        _logarithmic(ax, panel)
        _limits(ax, panel)
        if panel.is_factor:
            _factor_axis(ax, panel)
        axis_label(ax.xaxis, panel.x_label)
        axis_label(ax.yaxis, panel.y_label)
        ax.set_title(short(approximated(panel.title), int(0.7 * width / columns / _LETTER)))
    sharing = [ax for ax, panel in zip(axes, several, strict=True) if panel.shares_y]
    ends = [end for ax in sharing for end in ax.get_ylim()]
    for ax in sharing:
        ax.set_ylim(min(ends), max(ends))
    if entries:
        legend_of(figure, [short(approximated(name), 48) for name in entries], list(map(_handle, entries.values())))
    return figure
