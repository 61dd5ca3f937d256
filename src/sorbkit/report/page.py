"""A page of sections, written as one HTML file, a workbook, a JSON summary and a folder of figures."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.system.display import templates
from sorbkit.system.tasks import Runner
from sorbkit.tables.writing.spreadsheets import write_workbook

# What a page shows of a table and of the figures, so that it stays light enough to mail. The files have them all.
_MOST_ROWS, _MOST_CHARTS = 60, 24


@dataclass(frozen=True)
class Chart:
    """`name` is the file's stem, and never contains users' text."""

    name: str
    caption: str
    draw: Callable[[], Any]


@dataclass(frozen=True, eq=False)
class Table:
    """`name` is the workbook's sheet. One that is not `shown` is in the workbook only."""

    name: str
    frame: pd.DataFrame
    shown: bool = True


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
    from sorbkit.report.figures.style import render

    charts = page.all(Chart)
    pictures = runner.run("Drawing figures", [partial(render, chart.draw, page.simulated) for chart in charts])
    (folder / "figures").mkdir(exist_ok=True)
    for chart, (png, svg) in zip(charts, pictures, strict=True):
        (folder / "figures" / f"{chart.name}.png").write_bytes(png)
        (folder / "figures" / f"{chart.name}.svg").write_bytes(svg)
    embedded = {
        chart.name: base64.b64encode(svg).decode()
        for chart, (_, svg) in zip(charts[:_MOST_CHARTS], pictures, strict=False)
    }
    html = templates(__package__).get_template("page.html").render(page=page, pictures=embedded, most_rows=_MOST_ROWS)
    (folder / f"{name}.html").write_text(html, encoding="utf-8")
    about = pd.DataFrame({page.title: [page.subtitle, *page.lead]})
    write_workbook(
        {"About": about} | {t.name: t.frame for t in page.all(Table)},
        folder / ("tables.xlsx" if name == "report" else f"{name}.xlsx"),
    )
