"""One look for every figure: journal widths, colour-blind safe colours, and users' text as plain text."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sorbkit.chemistry.glossary import label

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
BLUE, RED, GREY = COLOURS[0], COLOURS[1], "#8A9099"
MARKERS = "os^Dv<>PX"
LEVEL_TITLES = {"row": "Known material", "material": "New material", "study": "New study", "ion": "New solute"}
WIDTH = 7.2  # inches: two journal columns
_CJK = ("Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC", "Noto Sans CJK JP")
_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "text.parse_math": False,
    "svg.hashsalt": "sorbkit",
    "axes.formatter.useoffset": False,
}
# Matplotlib's settings are global, and a Dask worker may have several threads.
_DRAWING = threading.Lock()


def render(draw: Callable[[], Figure], simulated: bool) -> tuple[bytes, bytes]:
    """The figure as a 300 dpi PNG and as SVG."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    settings: Any = _SETTINGS | {"font.family": ["DejaVu Sans", *(name for name in _CJK if name in installed)]}
    with _DRAWING, mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, png, svg = draw(), io.BytesIO(), io.BytesIO()
        if simulated:
            figure.suptitle("Simulated data", x=0.995, ha="right", fontsize=7, color=RED)
        figure.savefig(png, format="png", dpi=300, pil_kwargs={"compress_level": 3})
        figure.set_layout_engine("none")  # the layout is the slow part, and is the same for both
        figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    return png.getvalue(), svg.getvalue()


def panels(
    count: int, columns: int, height: float = 2.3, width: float = WIDTH, **options: Any
) -> tuple[Figure, list[Any]]:
    """A figure with `count` axes in rows of `columns`; fewer panels make it narrower."""
    used = min(count, columns)
    rows = math.ceil(count / used)
    figure = Figure((max(width * used / columns, 3.4), height * rows + 0.15), layout="constrained")
    return figure, [figure.add_subplot(rows, used, i + 1, **options) for i in range(count)]


def short(text: object, width: int = 30, lines: int = 2) -> str:
    return textwrap.fill(str(text), width, max_lines=lines, placeholder="…")


def named(name: str, width: int = 30, lines: int = 2, basis: str | None = None) -> str:
    return short(label(name, basis), width, lines)


def log_axis(axes: Axes, which: str) -> None:
    """A logarithmic axis labelled in plain numbers."""
    for name in which:
        getattr(axes, f"set_{name}scale")("log")
        axis = getattr(axes, f"{name}axis")
        axis.set_major_locator(ticker.LogLocator(numticks=5))
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_locator(ticker.NullLocator())


def parity(axes: Axes, *values: Any, log: bool = False) -> float:
    """Square axes with the 1:1 line, spanning the values. Returns the lower limit."""
    every = np.concatenate([np.ravel(v) for v in values])
    low, high = (
        (np.quantile(every[every > 0], 0.002) / 1.5, every.max() * 1.5)
        if log
        else (min(every.min(), 0) * 1.05, every.max() * 1.05 or 1)
    )
    if log:
        log_axis(axes, "xy")
    axes.plot([low, high], [low, high], color=GREY, linewidth=0.7, zorder=0)
    axes.set(xlim=(low, high), ylim=(low, high), xlabel="Measured q (mg/g)", ylabel="Predicted q (mg/g)", box_aspect=1)
    return low


def dots(axes: Axes, x: Any, y: Any, index: int = 0, **options: Any) -> None:
    """Points that stay legible and light whether there are ten or ten thousand."""
    many = len(x) > 300
    look: dict[str, Any] = {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "s": 6 if many else 13,
        "alpha": 0.5 if many else 0.8,
    }
    axes.scatter(x, y, linewidths=0, rasterized=many, **look | options)
