"""Write a page in all its forms."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from sorbkit.report.page import SIMULATED, Chart, Page, Table
from sorbkit.report.writers.html import page_html
from sorbkit.system.display import cell_text
from sorbkit.system.messages import Message, log
from sorbkit.system.tasks import Runner
from sorbkit.system.typeset import plain
from sorbkit.tables.layout.annexes import ABOUT, CONTENTS, CONTENTS_FIRST, CONTENTS_LAST
from sorbkit.tables.writing.spreadsheets import sheet_names, write_workbook

if TYPE_CHECKING:
    from sorbkit.report.figures.rendering import Picture

_NO_FONT = (
    "No installed font has some characters of your labels ({characters}), so the PNG figures and those of the Word "
    "document show boxes in their place. The page and the SVG figures keep them as text. Install a font that has them "
    "(for Chinese, Noto Sans CJK), and repeat the command."
)
# Of the characters that no font has, a message shows this many.
_MOST_CHARACTERS = 8


def _file_stems(page: Page) -> dict[Chart, str]:
    """Charts of one name are told apart by a number."""
    seen: Counter[str] = Counter()
    stems = {}
    for chart in page.all(Chart):
        seen[chart.name] += 1
        stems[chart] = chart.name + (f"_{seen[chart.name]}" if seen[chart.name] > 1 else "")
    return stems


def without_marks(frame: pd.DataFrame) -> pd.DataFrame:
    """For a workbook, a terminal or a program."""

    def unmarked(cell: object) -> object:
        return plain(cell) if isinstance(cell, str) else cell

    cells = frame.copy()
    for at in (at for at, kind in enumerate(frame.dtypes) if not pd.api.types.is_numeric_dtype(kind)):
        cells.isetitem(at, frame.iloc[:, at].map(unmarked))
    return cells.rename(columns=unmarked)


def _as_on_the_page(cell: object) -> object:
    """Numbers keep all their digits, and gaps stay empty."""
    return cell_text(cell) if isinstance(cell, list) or pd.api.types.is_bool(cell) else cell


def _sheets(page: Page) -> dict[str, pd.DataFrame]:
    """An index of the sheets, the tables, and each figure's numbers."""
    stems, tables, charts = _file_stems(page), page.all(Table), [own for own in page.all(Chart) if own.numbers]
    titles = [table.name for table in tables]
    titles += [f"Fig {page.numbers.get(chart, '')} {chart.numbers.name}" for chart in charts]
    about, contents, *names = sheet_names([ABOUT, CONTENTS, *map(plain, titles)])
    index = pd.DataFrame(
        {
            CONTENTS_FIRST: name,
            "In the report": f"{'Table' if part in tables else 'Figure'} {number}" if number else None,
            "File": f"figures/{stems[part]}.png" if part in stems else None,
            CONTENTS_LAST: part.caption or part.name,
        }
        for name, part in zip(names, [*tables, *charts], strict=True)
        for number in [page.numbers.get(part)]
    )
    sheets = {
        about: pd.DataFrame({page.title: [page.subtitle, *[SIMULATED] * page.simulated, *page.lead]}),
        contents: index.dropna(axis=1, how="all"),
        **{name: table.cells for name, table in zip(names, [*tables, *(own.numbers for own in charts)], strict=True)},
    }
    return {name: without_marks(frame.map(_as_on_the_page)) for name, frame in sheets.items()}


def _drawings(page: Page, charts: list[Chart]) -> list[partial["Picture"]]:
    from sorbkit.report.figures.rendering import render

    return [partial(render, chart.draw, page.simulated or chart.simulated) for chart in charts]


def notebook_html(page: Page) -> str:
    """The page with its figures, for a notebook's cell."""
    charts = [part for part in page.numbers if isinstance(part, Chart)]
    svg = {chart: draw().svg for chart, draw in zip(charts, _drawings(page, charts), strict=True)}
    return page_html(page, svg, template="notebook.html")


def write_page(page: Page, folder: Path, runner: Runner, name: str = "report") -> None:
    """Write the page, its document, its tables and its figures into a folder that is being built."""
    from sorbkit.report.writers.word import write_document

    stems = _file_stems(page)
    with runner.ahead("Drawing figures", _drawings(page, list(stems))) as drawn:
        write_workbook(_sheets(page), folder / ("tables.xlsx" if name == "report" else f"{name}.xlsx"))
        pictures = dict(zip(stems, drawn(), strict=True))
    (folder / "figures").mkdir(exist_ok=True)
    for chart, picture in pictures.items():
        (folder / "figures" / f"{stems[chart]}.png").write_bytes(picture.png)
        (folder / "figures" / f"{stems[chart]}.svg").write_bytes(picture.svg)
    no_font = None
    if undrawn := sorted(set[str]().union(*(picture.undrawn for picture in pictures.values()))):
        no_font = Message("no_font", _NO_FONT, characters=undrawn[:_MOST_CHARACTERS])
        log.warning(no_font)
    html = page_html(page, {chart: picture.svg for chart, picture in pictures.items()}, no_font)
    (folder / f"{name}.html").write_text(html, encoding="utf-8")
    write_document(page, {chart: picture.png for chart, picture in pictures.items()}, folder / f"{name}.docx")
