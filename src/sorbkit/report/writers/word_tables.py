"""Three-line tables that fit the page."""

from dataclasses import dataclass, replace

import numpy as np
from docx.document import Document
from docx.shared import Mm
from docx.table import _Row
from rich.cells import cell_len

from sorbkit.report.page import Table
from sorbkit.report.writers.word_styles import TABLE_STYLE, TEXT_WIDTH, add_text, element
from sorbkit.system.display import cell_text
from sorbkit.system.typeset import plain

# In mm: a letter or digit of a table's type, and a cell's two margins.
_LETTER, _PADDING = 1.6, 4.6
# A header is bold, and often has capitals.
_BOLDER = 1.25
# In letters: a column up to this long has no cell on two lines; a longer one may shrink to this; and a word beyond this
# may be broken.
_UNBROKEN, _NARROWEST_TEXT, _LONGEST_WORD = 22, 14, 24
# A column of sentences is wide enough for one of this many letters to take no more lines than this.
_LONG_TEXT, _MOST_LINES = 160, 4
# A table of up to so many rows stays on one page. A longer one may break, but not within a short band.
_KEPT_TOGETHER = 18
# In eighths of a point.
_OUTER_RULES = '<w:tblBorders><w:top w:val="single" w:sz="10"/><w:bottom w:val="single" w:sz="10"/></w:tblBorders>'
_HEADER_RULE = '<w:tcBorders><w:bottom w:val="single" w:sz="5"/></w:tcBorders>'


@dataclass(frozen=True)
class Piece:
    """Some `columns` of a table, by position, with their `widths` in mm."""

    columns: list[int]
    widths: list[float]


def _longest_word(text: str) -> int:
    return min(max(map(cell_len, plain(text).split(" "))), _LONGEST_WORD)


def identified(table: Table) -> Table:
    """A table that must be continued gets row numbers, unless its first column tells the rows apart."""
    if table.banded or len(pieces(table)) == 1 or table.cells.iloc[:, 0].astype(str).is_unique:
        return table
    frame = table.frame.copy()
    frame.insert(0, "No.", range(1, len(frame) + 1), allow_duplicates=True)
    return replace(table, frame=frame)


def pieces(table: Table) -> list[Piece]:
    """A table that is too wide for the page is continued below, under its first column again."""
    rows = [[cell_text(cell) for cell in row] for _, own in table.bands for row in own]
    least, wanted = np.zeros((2, len(table.headers)))
    for at, header in enumerate(table.headers):
        longest = max((cell_len(plain(row[at])) for row in rows), default=0)
        unbroken = longest if longest <= _UNBROKEN else max(_NARROWEST_TEXT, min(longest, _LONG_TEXT) / _MOST_LINES)
        least[at] = max(_BOLDER * _longest_word(header), unbroken, *(_longest_word(row[at]) for row in rows))
        wanted[at] = max(least[at], longest, cell_len(plain(header)))
    least, wanted = _PADDING + _LETTER * least, _PADDING + _LETTER * wanted
    parts = [[0]]
    for at in range(1, len(least)):
        if least[[*parts[-1], at]].sum() > TEXT_WIDTH:
            parts.append([0])
        parts[-1].append(at)
    found = []
    for own in parts:
        # What room is left goes to the columns that would wrap, but less than in proportion to a very long one.
        if wanted[own].sum() > TEXT_WIDTH:
            widths, shares = least[own], np.sqrt(wanted[own] - least[own])
        else:
            widths = shares = wanted[own]
        found.append(Piece(own, (widths + (TEXT_WIDTH - widths.sum()) * shares / shares.sum()).tolist()))
    return found


def _fill(row: _Row, texts: list[str], *, bold: bool, with_next: bool) -> None:
    row._tr.get_or_add_trPr().append(element("<w:cantSplit/>"))
    for cell, text in zip(row.cells, texts, strict=False):
        paragraph = add_text(cell.paragraphs[0], text, bold=bold)
        if with_next:
            paragraph.paragraph_format.keep_with_next = True


def add_table(document: Document, table: Table, piece: Piece) -> None:
    """Rules above, below and under the header, which is repeated on each page."""
    grid = document.add_table(0, len(piece.columns), TABLE_STYLE)
    grid.autofit = False
    # The order of a table's properties is fixed.
    grid._tbl.tblPr.insert_element_before(element(_OUTER_RULES), "w:tblLayout")
    for column, width in zip(grid.columns, piece.widths, strict=True):
        column.width = Mm(width)
    header = grid.add_row()
    _fill(header, [table.headers[at] for at in piece.columns], bold=True, with_next=True)
    header._tr.get_or_add_trPr().append(element("<w:tblHeader/>"))
    for cell in header.cells:
        cell._tc.get_or_add_tcPr().append(element(_HEADER_RULE))
    is_short, bands = len(table.frame) <= _KEPT_TOGETHER, table.bands
    for heading, rows in bands:
        if heading:
            band = grid.add_row()
            band.cells[0].merge(band.cells[-1])
            _fill(band, [heading], bold=True, with_next=True)
        for number, cells in enumerate(rows, 1):
            is_last = rows is bands[-1][1] and number == len(rows)
            with_next = bool(table.footnote) if is_last else is_short or number < len(rows) <= _KEPT_TOGETHER
            _fill(grid.add_row(), [cell_text(cells[at]) for at in piece.columns], bold=False, with_next=with_next)
