"""From a function that draws a figure to its files."""

import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sorbkit.report.figures.fonts import families_with, usual_families
from sorbkit.report.figures.style import RED

_DPI = 300
# In inches, in a tick's label.
_DIGIT_WIDTH = 0.065
_SETTINGS: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or Matplotlib would measure every axis again to place its title
    "axes.titlepad": 6,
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
    "axes.formatter.limits": (-9, 9),  # a factor above the axis would lie under the title
}
# Matplotlib's settings are global, and a Dask worker may have several threads.
_DRAWING = threading.Lock()
_MISSING_GLYPH = re.compile(r"Glyph (\d+) .* missing")


@dataclass(frozen=True)
class Picture:
    """A figure's files. The characters that no installed font has are `undrawn`: boxes in the PNG, text in the SVG."""

    png: bytes
    svg: bytes
    undrawn: frozenset[str]


@contextmanager
def styled(families: list[str]) -> Iterator[set[str]]:
    """sorbkit's look, in these fonts. On leaving, the set holds the characters that they lacked."""
    missing: set[str] = set()
    with _DRAWING, mpl.rc_context(_SETTINGS | {"font.family": [*families, "sans-serif"]}):
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", _MISSING_GLYPH.pattern)
            yield missing
        for warning in caught:
            if glyph := _MISSING_GLYPH.match(str(warning.message)):
                missing.add(chr(int(glyph[1])))
            else:
                warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)


def _thinned(axes: Axes) -> bool:
    """Gives an x axis fewer ticks if its numbers are too long to stand side by side, and says whether it did."""
    locator, formatter = axes.xaxis.get_major_locator(), axes.xaxis.get_major_formatter()
    if not isinstance(locator, MaxNLocator):
        return False
    low, high = sorted(axes.get_xlim())
    labels = formatter.format_ticks([tick for tick in locator() if low <= tick <= high])
    room = int(axes.bbox.width / _DPI / (_DIGIT_WIDTH * (max(map(len, labels), default=0) + 1)))
    if len(labels) > room + 1:
        locator.set_params(nbins=max(room - 1, 1))
    return len(labels) > room + 1


def laid_out(draw: Callable[[], Figure], simulated: bool) -> Figure:
    """The figure with a letter for each of several panels, and everything in its final place."""
    figure = draw()
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    for axes, letter in zip(panels, ascii_lowercase if len(panels) > 1 else "", strict=False):
        axes.set_title(f"({letter}) {axes.get_title('left')}".strip(), loc="left")
    if simulated:
        figure.suptitle("Simulated data", x=0.995, ha="right", fontsize=7, color=RED)
    # The layout is the slow part, so it is done once for both files.
    FigureCanvasAgg(figure).figure.set_dpi(_DPI)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        if [axes for axes in panels if _thinned(axes)]:
            engine.execute(figure)
    figure.set_layout_engine(None)
    return figure


def _picture(draw: Callable[[], Figure], simulated: bool, families: list[str], *, svg_text: bool = False) -> Picture:
    png, svg = io.BytesIO(), io.BytesIO()
    with styled(families) as missing, mpl.rc_context({"svg.fonttype": "none" if svg_text else "path"}):
        figure = laid_out(draw, simulated)
        figure.savefig(png, format="png", dpi=_DPI, pil_kwargs={"compress_level": 3})
        figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    return Picture(png.getvalue(), svg.getvalue(), frozenset(missing))


def render(draw: Callable[[], Figure], simulated: bool) -> Picture:
    """The figure as a 300 dpi PNG and as SVG.

    If the usual fonts lack a character, any installed one that has it is used. If there is none, the SVG keeps its
    labels as text, for the reader's own fonts.
    """
    families = usual_families()
    picture = _picture(draw, simulated, families)
    if picture.undrawn and (more := families_with(set(picture.undrawn))):
        families += more
        picture = _picture(draw, simulated, families)
    return _picture(draw, simulated, families, svg_text=True) if picture.undrawn else picture
