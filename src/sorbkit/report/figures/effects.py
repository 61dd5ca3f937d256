"""Figures of how uptake moves with one input, with two, and with the ions' descriptors."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sorbkit.analysis.explanations.descriptors import DescriptorStudy
from sorbkit.analysis.explanations.effects import Effect
from sorbkit.experiments.ranges import is_wide
from sorbkit.report.figures.style import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    RED,
    from_zero,
    legend_below,
    log_axis,
    named,
    panels,
    short,
)
from sorbkit.system.display import p_value, two_decimals

_MEAN_Q = "Mean predicted q (mg/g)"
# Marks of measured values. More would only blacken the panel.
_MOST_MARKS, _MOST_DOTS = 400, 1500
# The share of a surface's second axis that stays clear of ticks.
_CORNER = 0.12


def _input_axis(ax: Axes, effect: Effect) -> None:
    """The x axis of one numeric input, with a mark for each measured value."""
    [name], [grid] = effect.names, effect.grids
    measured = effect.measured[name][effect.measured[name].between(grid[0], grid[-1])][:_MOST_MARKS]
    ax.plot(
        measured,
        np.full(len(measured), 0.045),
        "|",
        color=GREY,
        markersize=5,
        mew=0.7,
        transform=ax.get_xaxis_transform(),
        label="Measured values",
    )
    if is_wide(effect.measured[name]):
        log_axis(ax, "x")
    ax.set_xlabel(named(name))


def one_way(effects: list[Effect]) -> Figure:
    figure, axes = panels(len(effects), 3, 2.0)
    for ax, effect in zip(axes, effects, strict=True):
        [name], [grid] = effect.names, effect.grids
        if grid.dtype == object:
            ax.barh(range(len(grid)), effect.mean, color=BLUE, tick_label=[short(level, 14, 1) for level in grid])
            ax.set(xlabel=_MEAN_Q, title=named(name, 22, 1))
            continue
        ax.plot(grid, effect.mean, color=BLUE)
        _input_axis(ax, effect)
        # From zero, so that a small effect looks small.
        ax.set(ylabel=_MEAN_Q, ylim=(0, 1.1 * effect.mean.max() or 1))
    return figure


def local(effects: list[Effect]) -> Figure:
    """Both curves over their value at the input's middle level."""
    figure, axes = panels(len(effects), 3, 2.0, extra=0.35)
    for ax, effect in zip(axes, effects, strict=True):
        middle, dependence = effect.measured.iloc[:, 0].median(), pd.Series(effect.mean, effect.grids[0])
        for curve, colour, dashes, text in (
            (dependence, BLUE, "-", "Partial dependence"),
            (effect.local.factor if effect.local else dependence, RED, "--", "Accumulated local effect"),
        ):
            at_middle = np.interp(middle, curve.index, curve) or np.nan
            ax.plot(curve / at_middle, color=colour, linestyle=dashes, label=text)
        ax.axhline(1, color=GREY, linewidth=0.6, zorder=0)
        _input_axis(ax, effect)
        ax.set(ylabel="Relative q", ylim=(0, 1.05 * ax.get_ylim()[1]))
    legend_below(figure, axes)
    return figure


def contours(effects: list[Effect]) -> Figure:
    figure, axes = panels(len(effects), 3, 2.0)
    for ax, effect in zip(axes, effects, strict=True):
        least, most = effect.mean.min(), max(effect.mean.max(), 1.001 * effect.mean.min()) or 1
        levels = np.array(ticker.MaxNLocator(10).tick_values(least, most))
        filled = ax.contourf(*effect.grids, effect.mean.T, levels=levels[levels >= 0], cmap="viridis")
        inside = [
            effect.measured[name].between(*grid[[0, -1]]) for name, grid in zip(effect.names, effect.grids, strict=True)
        ]
        measured = effect.measured[inside[0] & inside[1]].to_numpy()[:_MOST_DOTS].T
        ax.scatter(
            *measured, s=5, color="white", edgecolors="black", linewidths=0.3, clip_on=False, in_layout=False, zorder=3
        )
        for axis, name, grid in zip("xy", effect.names, effect.grids, strict=True):
            if is_wide(effect.measured[name]):
                log_axis(ax, axis)
            ax.set(**{f"{axis}label": named(name, 24), f"{axis}lim": (grid[0], grid[-1])})
        figure.colorbar(filled, ticks=ticker.MaxNLocator(4), pad=0.03)
        ax.set_title("Mean q (mg/g)")
    return figure


def surfaces(effects: list[Effect]) -> Figure:
    figure, axes = panels(len(effects), 3, 2.4, projection="3d")
    for ax, effect in zip(axes, effects, strict=True):
        wide = [is_wide(effect.measured[name]) for name in effect.names]
        grids = [np.log10(grid) if log else grid for grid, log in zip(effect.grids, wide, strict=True)]
        ax.plot_surface(
            *np.meshgrid(*grids, indexing="ij"), effect.mean, cmap="viridis", linewidth=0.1, edgecolor="white"
        )
        for axis, name, grid, log in zip((ax.xaxis, ax.yaxis), effect.names, grids, wide, strict=True):
            axis.set_label_text(named(name, 22), size=6)
            axis.labelpad = -2
            # The two axes meet at the front corner, where the second gives way.
            first = grid[0] + _CORNER * np.ptp(grid) * (axis is ax.yaxis)
            ticks = ticker.MaxNLocator(5, integer=log, steps=[1, 2, 5, 10]).tick_values(grid[0], grid[-1])
            shown = [tick for tick in ticks if first <= tick <= grid[-1]]
            # Matplotlib draws surfaces on linear axes only.
            axis.set_ticks(shown, [f"{10**tick if log else tick:.5g}" for tick in shown])
        ax.set(xlim=grids[0][[0, -1]], ylim=grids[1][[0, -1]])
        ax.locator_params(axis="z", nbins=4)
        from_zero(ax, "z")
        ax.set_zlabel("Mean q (mg/g)", size=6, labelpad=-6)
        ax.tick_params(labelsize=6, pad=-3)
        ax.set_box_aspect(None, zoom=0.8)
    return figure


def smoothness(study: DescriptorStudy) -> Figure:
    """The ions' responses against each descriptor that could be tested."""
    tested = {name: found for name, found in study.smoothness.items() if found.coefficients}
    figure, axes = panels(len(tested), 3, 2.1, extra=0.35)
    for ax, (name, found) in zip(axes, tested.items(), strict=True):
        x = np.linspace(study.values[name].min(), study.values[name].max())
        ax.plot(x, np.polyval(found.coefficients, x), color=GREY, linewidth=0.9, linestyle="--")
        for index, (ion, value) in enumerate(study.values[name].items()):
            look = {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)], "markersize": 4.5}
            ax.plot(value, study.response[ion], linestyle="", label=short(ion, 14, 1), **look)
        ax.set(
            xlabel=named(name), ylabel=f"Mean predicted q ({study.unit})", ylim=(0, 1.15 * study.response.max() or 1)
        )
        ax.set_title(f"Q² {two_decimals(found.q2 or 0)}, {p_value(found.p)}")
    legend_below(figure, axes)
    return figure
