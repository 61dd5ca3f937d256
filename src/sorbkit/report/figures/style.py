"""One look for every figure: journal widths, colour-blind safe colours, and users' text as plain text."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from rich.cells import cell_len

from sorbkit.chemistry.glossary import label
from sorbkit.system.typeset import Face, plain, spans

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
BLUE, RED, GREY = COLOURS[0], COLOURS[1], "#8A9099"
MARKERS = "os^Dv<>PX"
# In inches: the 90, 140 and 190 mm that journals allow for one column, one and a half, and two; and a page's 240 mm.
ONE_COLUMN, COLUMN_AND_A_HALF, TWO_COLUMNS, _PAGE_HEIGHT = (mm / 25.4 for mm in (90, 140, 190, 240))
# In inches: a legend's symbol with the space around it, and one of its letters.
_LEGEND_HANDLE, _LEGEND_LETTER = 0.45, 0.055
# A power of ten with more zeros than this is written with its exponent.
_MOST_ZEROS, _SUPERSCRIPTS = 4, str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MATHEMATICS = {
    Face.PLAIN: "{}",
    Face.ITALIC: "${}$",
    Face.SUBSCRIPT: r"$_\mathrm{{{}}}$",
    Face.SUPERSCRIPT: r"$^\mathrm{{{}}}$",
}


def panels(
    count: int, columns: int, height: float = 2.3, width: float = TWO_COLUMNS, *, extra: float = 0.15, **options: Any
) -> tuple[Figure, list[Any]]:
    """A figure with `count` axes in rows of `columns`, each `height` inches high, and `extra` inches for a legend.

    Fewer panels make it narrower. Its width is always the next of a journal's.
    """
    used = min(count, columns)
    rows, needed = math.ceil(count / used), min(width * used / columns, TWO_COLUMNS)
    allowed = next(each for each in (ONE_COLUMN, COLUMN_AND_A_HALF, TWO_COLUMNS) if each >= needed - 0.3)
    figure = Figure((allowed, min(height * rows + extra, _PAGE_HEIGHT)), layout="constrained")
    grid = figure.add_gridspec(rows, used)
    return figure, [figure.add_subplot(grid[number], **options) for number in range(count)]


def legend_below(figure: Figure, axes: list[Axes], **options: Any) -> None:
    """One legend for all panels, in as many columns as the figure has room for."""
    entries = {text: handle for ax in axes for handle, text in zip(*ax.get_legend_handles_labels(), strict=True)}
    legend_of(figure, list(entries), list(entries.values()), **options)


def legend_of(figure: Figure, texts: list[str], handles: list[Any], **options: Any) -> None:
    inches_each = _LEGEND_HANDLE + _LEGEND_LETTER * max(cell_len(line) for text in texts for line in text.split("\n"))
    columns = max(min(int(figure.get_figwidth() / inches_each), len(texts)), 1)
    figure.legend(handles, texts, loc="outside lower center", ncols=columns, **options)


def axis_label(axis: Axis, text: str) -> None:
    """Only sorbkit's own labels have marks, so a user's header is never taken for mathematics."""
    if plain(text) == text:
        axis.set_label_text(short(text, 44))
    else:
        pieces = (_MATHEMATICS[span.face].format(span.text) for span in spans(text))
        axis.set_label_text("".join(pieces).replace("$$", ""), parse_math=True)


def short(text: object, width: int = 30, lines: int = 2) -> str:
    """At most so many `lines` of about `width` Latin letters. The middle gives way: the end holds a number or unit."""
    whole = " ".join(str(text).split())
    width = max(width * len(whole) // (cell_len(whole) or 1), 1)  # a Chinese character is as wide as two letters
    wrapped, kept = textwrap.wrap(whole, width), min(len(whole), width * lines)
    while len(wrapped) > lines:
        kept -= 1
        end = kept // 3
        wrapped = textwrap.wrap(f"{whole[: kept - end].rstrip()}…{whole[len(whole) - end :].lstrip()}", width)
    return "\n".join(wrapped)


def named(name: str, width: int = 30, lines: int = 2, basis: str | None = None) -> str:
    return short(label(name, basis), width, lines)


def _power_of_ten(value: float, _: object) -> str:
    power = round(math.log10(value))
    is_long = abs(power) > _MOST_ZEROS and math.isclose(value, 10.0**power)
    return "10" + str(power).translate(_SUPERSCRIPTS) if is_long else f"{value:g}"


def log_axis(axes: Axes, which: str) -> None:
    """A logarithmic axis labelled in plain numbers."""
    for name in which:
        getattr(axes, f"set_{name}scale")("log")
        axis = getattr(axes, f"{name}axis")
        axis.set_major_locator(ticker.LogLocator(numticks=5))
        axis.set_major_formatter(ticker.FuncFormatter(_power_of_ten))
        axis.set_minor_locator(ticker.NullLocator())


def from_zero(axes: Axes, which: str = "y") -> None:
    """Keep the margin of an axis of q from reaching below zero."""
    low, high = getattr(axes, f"get_{which}lim")()
    getattr(axes, f"set_{which}lim")(max(low, 0), high)


def parity(axes: Axes, *values: Any, log: bool = False) -> float:
    """Axes with the 1:1 line, spanning the values but not below zero. Returns the lower limit."""
    every = np.concatenate([np.ravel(v) for v in values])
    low, high = (np.quantile(every[every > 0], 0.002) / 1.5, every.max() * 1.5) if log else (0, every.max() * 1.05 or 1)
    if log:
        log_axis(axes, "xy")
    else:
        axes.locator_params(nbins=5)
    axes.plot([low, high], [low, high], color=GREY, linewidth=0.7, zorder=0)
    axes.set(xlim=(low, high), ylim=(low, high), xlabel="Measured q (mg/g)", ylabel="Predicted q (mg/g)")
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
