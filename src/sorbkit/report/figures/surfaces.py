"""Contours and surfaces of a response over two factors."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sorbkit.report.figures.style import ONE_COLUMN, RED, TWO_COLUMNS, panels, short
from sorbkit.report.surfaces.slices import Slice

_LEVELS = 10
# From this share of its range on, the colour scale is too light for white lines.
_LIGHT = 0.65


def _shape(count: int) -> tuple[int, float]:
    """The number of columns, and the figure's width in inches."""
    return (1, ONE_COLUMN) if count == 1 else (2 if count in (2, 4) else 3, TWO_COLUMNS)


def _levels(slices: list[Slice]) -> np.ndarray:
    """One scale for all panels."""
    values = np.concatenate([own.values.ravel() for own in slices])
    return np.asarray(MaxNLocator(_LEVELS).tick_values(values.min(), values.max()))


def _beyond(axes: Axes, own: Slice, limits: tuple[float, float]) -> None:
    """Hatch where the equation gives what cannot be."""
    for levels in ([limits[1], own.values.max()], [own.values.min(), limits[0]]):
        if levels[0] < levels[1]:
            hatched = axes.contourf(own.x, own.y, own.values, levels=levels, colors="none", hatches=["////"])
            hatched.set(edgecolor=RED, linewidth=0.5)


def contours(slices: list[Slice], label: str, limits: tuple[float, float]) -> Figure:
    columns, width = _shape(len(slices))
    figure, every = panels(len(slices), columns, 2.15 if columns == 3 else 2.7, width, extra=0.1)
    levels = _levels(slices)
    inks = ["white" if share < _LIGHT else "black" for share in np.linspace(0, 1, len(levels))]
    for axes, own in zip(every, slices, strict=True):
        filled = axes.contourf(own.x, own.y, own.values, levels=levels, cmap="viridis")
        if np.ptp(own.values):
            lines = axes.contour(own.x, own.y, own.values, levels=levels, colors=inks, linewidths=0.4, linestyles="-")
            axes.clabel(lines, fontsize=6, fmt="%g")
        _beyond(axes, own, limits)
        marks = {
            "linestyle": "none",
            "markeredgecolor": "black",
            "markeredgewidth": 0.5,
            "clip_on": False,
            "in_layout": False,
            "zorder": 5,
        }
        axes.plot(*own.runs.T, marker="o", markersize=3.5, color="white", **marks)
        axes.plot(*own.optimum.T, marker="*", markersize=9, color=RED, **marks)
        axes.set(xlabel=short(own.x_label, 32), ylabel=short(own.y_label, 32))
    figure.colorbar(filled, ax=every, label=short(label, 32), aspect=25)
    return figure


def surfaces(slices: list[Slice], label: str) -> Figure:
    columns, width = _shape(len(slices))
    figure, every = panels(len(slices), columns, 2.4 if columns == 3 else 3.1, width, projection="3d")
    low, *_, high = _levels(slices)
    for axes, own in zip(every, slices, strict=True):
        x, y = np.meshgrid(own.x, own.y)
        look = {"cmap": "viridis", "vmin": low, "vmax": high, "linewidth": 0.15, "edgecolor": "white"}
        axes.plot_surface(x, y, own.values, rcount=20, ccount=20, **look)
        # The highest corner goes to the back, so that it hides nothing.
        corners = own.values[[-1, -1, 0, 0], [0, -1, -1, 0]]
        axes.view_init(24, -50 - 90 * int(corners.argmax()))
        axes.set_zlim(low, high)
        axes.set_box_aspect(None, zoom=0.8)
        for axis, text in zip((axes.xaxis, axes.yaxis, axes.zaxis), (own.x_label, own.y_label, label), strict=True):
            axis.set_label_text(short(text, 24), fontsize=7)
            axis.set_major_locator(MaxNLocator(4))
            axis.labelpad = -5
        axes.zaxis.set_rotate_label(False)
        axes.zaxis.label.set_rotation(90)
        axes.tick_params(pad=-2, labelsize=6)
    return figure
