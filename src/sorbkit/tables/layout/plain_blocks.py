"""From files or DataFrames to blocks of cells with their texts, for tables that are not read as flasks."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import pandas as pd

from sorbkit.system.errors import InputError, at_place
from sorbkit.system.files import resolved
from sorbkit.tables.files import read_grids
from sorbkit.tables.files.grid import Grid, check_size
from sorbkit.tables.layout.annexes import is_annex
from sorbkit.tables.layout.canvas import Area, Canvas, text_of
from sorbkit.tables.layout.captions import Caption
from sorbkit.tables.layout.cutting import Cutter, Purpose
from sorbkit.tables.layout.piece import Site
from sorbkit.tables.layout.regions import find_regions
from sorbkit.tables.layout.scanning import Part, lay_out
from sorbkit.tables.meaning.cells import Numbers, decimal_marks, parse_numbers
from sorbkit.tables.options import TableLike

# Not `simulated wastewater`, which is real enough.
SAYS_SIMULATED = re.compile(r"simulated (run|column|data|study|laboratory)", re.IGNORECASE)


class _HasText(Protocol):
    @property
    def text(self) -> str: ...


Header = TypeVar("Header", bound=_HasText)


@dataclass(frozen=True, eq=False)
class PlainBlock(Generic[Header]):
    """`cells` are indexed by their row's number, and so are the `notes` between them.

    `titles` stand over it, the nearest first. `texts` are those and its constants, and `general` are the sheet's.
    """

    site: Site
    headers: list[Header]
    cells: pd.DataFrame
    notes: dict[int, str] = field(default_factory=dict)
    titles: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    general: list[str] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)

    @cached_property
    def _marks(self) -> Counter[str]:
        return sum((decimal_marks(cells) for _, cells in self.cells.items()), Counter[str]())

    def numbers(self, at: int) -> Numbers:
        return parse_numbers(self.cells[at].rename(self.headers[at].text), self._marks)

    def labels(self, at: int) -> pd.Series:
        """A column's texts, each of which holds until the next."""
        texts = self.cells[at].map(text_of)
        return texts.mask(texts == "").ffill().fillna("")

    @property
    def place(self) -> str:
        return ", ".join(filter(None, (self.site.file, str(self.site))))


@dataclass(frozen=True)
class Dialect(Generic[Header]):
    """How one kind of table is written. `header_of` reads the texts over a column, from the top.

    A header that `is_telling` shows that kind of table. A section `goes_on` from the one above it, or is a new block.
    """

    header_of: Callable[[list[str]], Header]
    is_telling: Callable[[Header], bool]
    goes_on: Callable[[PlainBlock[Header], PlainBlock[Header]], bool]


@dataclass(frozen=True)
class Contents(Generic[Header]):
    """A table's blocks, and the `texts` of those sheets that have none, such as a sheet of conditions."""

    blocks: list[PlainBlock[Header]]
    texts: list[str]


def _texts(captions: list[Caption]) -> list[str]:
    """Names that each have several numbers beside them state no constants."""
    lists = [own for own in captions if own.loose < max(len(own.pairs), 1)]
    pairs = [f"{name} = {value}" for own in lists for name, value in (*own.pairs, *own.words)]
    return pairs + [text for own in captions for text in own.texts]


def _block(part: Part, file: str, general: list[Caption], dialect: Dialect[Header]) -> PlainBlock[Header]:
    cutter, section = part.cutter, part.section
    cells = pd.DataFrame([cutter.line(row) for row in section.rows], [row + 1 for row in section.rows], dtype=object)
    between = [*section.skipped, *([] if section.label is None else [section.label])]
    titles = [text for _, text in reversed(part.titles)]
    own = sorted(part.captions, key=lambda caption: not part.is_label(caption))
    return PlainBlock(
        Site(file, cutter.canvas.grid.sheet, part.area),
        list(map(dialect.header_of, cutter.header_lines)),
        cells,
        {row + 1: " ".join(filter(None, map(text_of, cutter.line(row)))) for row in between},
        titles,
        [*titles[:1], *_texts(own), *titles[1:]],
        _texts(general),
        [row + 1 for row in section.hidden],
    )


def _joined(above: PlainBlock[Header], below: PlainBlock[Header]) -> PlainBlock[Header]:
    first, last = above.site.area, below.site.area
    assert first and last
    return replace(
        above,
        site=replace(above.site, area=Area(range(first.rows.start, last.rows.stop), first.columns)),
        cells=pd.concat([above.cells, below.cells]),
        notes=above.notes | below.notes,
        hidden=above.hidden + below.hidden,
    )


def _of_sheet(grid: Grid, file: str, dialect: Dialect[Header]) -> Contents[Header]:
    canvas = Canvas(grid)
    regions = find_regions(canvas, only_sheet=False)
    cutters = [Cutter(canvas, region, file, Purpose(lambda header: None), None) for region in regions]
    for cutter in cutters:
        cutter.check()
    layout = lay_out(canvas, cutters)
    by_table: dict[Cutter, list[PlainBlock[Header]]] = {}
    for part in layout.parts:
        block, earlier = _block(part, file, layout.general, dialect), by_table.setdefault(part.cutter, [])
        if earlier and dialect.goes_on(earlier[-1], block):
            block = _joined(earlier.pop(), block)
        earlier.append(block)
    blocks = [block for own in by_table.values() for block in own]
    return Contents(blocks, [] if blocks else _texts(layout.captions))


def _of_frame(frame: pd.DataFrame, name: str, dialect: Dialect[Header]) -> PlainBlock[Header]:
    """Its rows are numbered as in a spreadsheet with the header in row 1."""
    check_size(*frame.shape)
    if frame.empty:
        raise InputError("no_rows", "the table has no rows.")
    if frame.index.name not in frame.columns and dialect.is_telling(dialect.header_of([str(frame.index.name)])):
        frame = frame.reset_index()
    lines = [list(map(str, header)) if isinstance(header, tuple) else [str(header)] for header in frame.columns]
    cells = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(2, len(frame) + 2)).astype(object)
    return PlainBlock(Site(name, None, None), list(map(dialect.header_of, lines)), cells)


def _may_hold_the_table(grid: Grid, dialect: Dialect[Header]) -> bool:
    """Judged by the first rows of a sheet that is past the limits."""
    texts = {cell for row in grid.cells for cell in row if isinstance(cell, str) and not cell[:1].isdigit()}
    return any(dialect.is_telling(dialect.header_of([text])) for text in texts)


def _sheets(
    path: Path, name: str, sheet: str | None, encoding: str | None, dialect: Dialect[Header]
) -> Iterator[Contents[Header]]:
    path = resolved(path.parent) / path.name  # a link's own name says what type of file it is
    grids = [own for own in read_grids(path, sheet, encoding) if not own.is_hidden and not is_annex(own)]
    for grid in grids:
        if grid.refusal and (len(grids) == 1 or not grid.cells or _may_hold_the_table(grid, dialect)):
            raise grid.refusal
        if grid.refusal:
            continue
        with at_place(f"sheet '{grid.sheet}'" if len(grids) > 1 else ""):
            yield _of_sheet(grid, name, dialect)


def contents_of(
    table: TableLike, name: str, sheet: str | None, encoding: str | None, dialect: Dialect[Header]
) -> Contents[Header]:
    if isinstance(table, pd.DataFrame):
        return Contents([_of_frame(table, name, dialect)], [])
    if not isinstance(table, str | os.PathLike):
        template = "a table is a file's path or a DataFrame, not a {kind}."
        raise InputError("not_a_table", template, kind=type(table).__name__)
    sheets = list(_sheets(Path(table), name, sheet, encoding, dialect))
    return Contents([own for one in sheets for own in one.blocks], [own for one in sheets for own in one.texts])
