"""The diagram of what a run did."""

import re
import textwrap
from itertools import pairwise

from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from sorbkit.report.figures.style import COLOURS, GREY, TWO_COLUMNS, panels

# In inches, which are also the axes' unit: a line of text, the space inside a box, and that between boxes and phases.
_LINE, _PADDING, _BETWEEN_BOXES, _BETWEEN_PHASES = 0.125, 0.06, 0.07, 0.2
_HEADING = 0.3
# In points; and the letters that fit in an inch at that size.
_FONT_SIZE, _LETTERS_PER_INCH = 6.5, 19


def _lines(text: str, letters: int) -> list[str]:
    """A number stays on one line with what it counts, and R² with its value."""
    joined = re.sub(r"(?<=\d) (?=[a-z])|(?<=R²) ", "\N{NO-BREAK SPACE}", text)
    return textwrap.wrap(joined, letters, break_on_hyphens=False)


def workflow(phases: dict[str, list[str]]) -> Figure:
    """A column for each phase, with a box for each of its steps."""
    width = (TWO_COLUMNS - 2 * _PADDING - _BETWEEN_PHASES * (len(phases) - 1)) / len(phases)
    letters = int((width - 2 * _PADDING) * _LETTERS_PER_INCH)
    wrapped = {phase: [_lines(step, letters) for step in steps] for phase, steps in phases.items()}

    def height(lines: list[str]) -> float:
        return _LINE * len(lines) + 2 * _PADDING

    tallest = _HEADING + max(sum(height(lines) + _BETWEEN_BOXES for lines in steps) for steps in wrapped.values())
    figure, [ax] = panels(1, 1, tallest, extra=0.35)
    ax.set(xlim=(-0.02, TWO_COLUMNS - 0.1), ylim=(tallest + 0.02, -0.02))
    ax.set_axis_off()

    def box(left: float, top: float, tall: float, text: str, face: object, **font: object) -> None:
        ax.add_patch(FancyBboxPatch((left, top), width, tall, "round,pad=0,rounding_size=0.04", fc=face, lw=0))
        ax.text(left + width / 2, top + tall / 2, text, ha="center", va="center", in_layout=False, **font)

    lefts = [number * (width + _BETWEEN_PHASES) for number in range(len(phases))]
    for left, colour, (phase, steps) in zip(lefts, COLOURS, wrapped.items(), strict=False):
        box(left, 0, _HEADING, phase, to_rgba(colour, 0.5), weight="bold", size=7.5)
        top = _HEADING + _BETWEEN_BOXES
        for lines in steps:
            box(left, top, height(lines), "\n".join(lines), to_rgba(colour, 0.12), size=_FONT_SIZE)
            top += height(lines) + _BETWEEN_BOXES
    for left, following in pairwise(lefts):
        arrow = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 1, "shrinkB": 1}
        ax.annotate("", (following, _HEADING / 2), (left + width, _HEADING / 2), arrowprops=arrow)
    return figure
