"""A page of sections, written as one HTML file, a workbook, a JSON summary and a folder of figures."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.system.display import templates
from sorbkit.system.messages import Message, log
from sorbkit.system.tasks import Runner
from sorbkit.tables.writing.spreadsheets import write_workbook

# What a page shows of a table and of the figures, so that it stays light enough to mail. The files have them all.
_MOST_ROWS, _MOST_CHARTS = 60, 32
# Nothing that a laboratory measures is this small in the glossary's units, but a sum that should be zero often is.
_ROUNDING_ERROR = 1e-10
_NO_FONT = (
    "No installed font has some characters of your labels ({characters}), so the PNG figures show boxes in their "
    "place. The report and the SVG figures keep them as text. Install a font that has them (for Chinese, Noto Sans "
    "CJK), and repeat the command."
)
# Of the characters that no font has, a message shows this many.
_MOST_CHARACTERS = 8


def _without_rounding_error(cell: object) -> object:
    return 0.0 if isinstance(cell, float) and abs(cell) < _ROUNDING_ERROR else cell


@dataclass(frozen=True)
class Chart:
    """`name` is the file's stem, and never contains users' text."""

    name: str
    caption: str
    draw: Callable[[], Any]


@dataclass(frozen=True, eq=False)
class Table:
    """`name` is the workbook's sheet. One that is not `shown` is in the workbook only.

    Rounding errors such as −5e-15 are written as zero, unless the table `has_tiny` numbers, as fitted constants can be.
    """

    name: str
    frame: pd.DataFrame
    shown: bool = True
    has_tiny: bool = False

    @cached_property
    def cells(self) -> pd.DataFrame:
        return self.frame if self.has_tiny else self.frame.map(_without_rounding_error)


Part = str | Table | Chart


@dataclass(frozen=True)
class Section:
    """Paragraphs, tables and charts in order. A `folded` section opens on a click."""

    title: str
    parts: list[Part]
    folded: bool = False


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    lead: list[str]
    sections: list[Section] = field(default_factory=list)
    simulated: bool = False

    def all(self, kind: type) -> list[Any]:
        return [part for section in self.sections for part in section.parts if isinstance(part, kind)]


def write_page(page: Page, folder: Path, runner: Runner, name: str = "report") -> None:
    """Write the page, its tables and its figures into a folder that is being built."""
    from sorbkit.report.figures.rendering import render

    charts = page.all(Chart)
    with runner.ahead("Drawing figures", [partial(render, chart.draw, page.simulated) for chart in charts]) as drawn:
        about = pd.DataFrame({page.title: [page.subtitle, *page.lead]})
        write_workbook(
            {"About": about} | {t.name: t.cells for t in page.all(Table)},
            folder / ("tables.xlsx" if name == "report" else f"{name}.xlsx"),
        )
        pictures = drawn()
    (folder / "figures").mkdir(exist_ok=True)
    for chart, picture in zip(charts, pictures, strict=True):
        (folder / "figures" / f"{chart.name}.png").write_bytes(picture.png)
        (folder / "figures" / f"{chart.name}.svg").write_bytes(picture.svg)
    embedded = {
        chart.name: base64.b64encode(picture.svg).decode()
        for chart, picture in zip(charts[:_MOST_CHARTS], pictures, strict=False)
    }
    no_font = None
    if undrawn := sorted(set[str]().union(*(picture.undrawn for picture in pictures))):
        no_font = Message("no_font", _NO_FONT, characters=undrawn[:_MOST_CHARACTERS])
        log.warning(no_font)
    template = templates(__package__).get_template("page.html")
    html = template.render(page=page, pictures=embedded, no_font=no_font, most_rows=_MOST_ROWS)
    (folder / f"{name}.html").write_text(html, encoding="utf-8")
