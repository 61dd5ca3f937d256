"""What a journal asks of a figure."""

import re
from itertools import combinations

from matplotlib.colorbar import Colorbar

from sorbkit.report.figures.fonts import usual_families
from sorbkit.report.figures.rendering import laid_out, styled
from sorbkit.report.page import Chart


def faults_of(figure):
    """What an editor would send a figure back for."""
    panels = [axes for axes in figure.axes if not isinstance(getattr(axes, "_colorbar", None), Colorbar)]
    if round(figure.get_figwidth() * 25.4) not in (90, 140, 190) or figure.get_figheight() * 25.4 > 240.1:
        yield "not a journal's size"
    letters = [axes.get_title("left")[:3] for axes in panels]
    if len(panels) > 1 and letters != [f"({chr(ord('a') + number)})" for number in range(len(panels))]:
        yield "no letters"
    boxes = [each.get_tightbbox().padded(-2) for each in (*figure.axes, *figure.legends)]
    if not all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners()):
        yield "cut off"
    if any(a.overlaps(b) for a, b in combinations(boxes, 2)):
        yield "collision"
    for axes in panels:
        for name in "xyz" if axes.name == "3d" else "xy":
            text, (low, _) = getattr(axes, f"get_{name}label")(), getattr(axes, f"get_{name}lim")()
            if re.search(r"\bq\b|RMSE|Width", text) and not text.startswith("Change") and low < 0:
                yield f"{text} below zero"
            if "Stirring" in text or any("Stirring" in tick.get_text() for tick in axes.get_yticklabels()):
                yield "a constant is drawn"


def faults_by_figure(page):
    with styled(usual_families()):
        return [(chart.name, list(faults_of(laid_out(chart.draw, True)))) for chart in page.all(Chart)]
