"""A page as a Word document."""

import io
from pathlib import Path

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Length, Mm, Pt
from docx.text.paragraph import Paragraph

from sorbkit.report.page import SIMULATED, Chart, Page, Table
from sorbkit.report.writers.word_styles import (
    NOTE_STYLE,
    TEXT_HEIGHT,
    TEXT_WIDTH,
    add_field,
    add_text,
    blank_document,
    writable,
)
from sorbkit.report.writers.word_tables import add_table, identified, pieces
from sorbkit.system.typeset import plain

# In mm: what a page keeps free for a figure's caption and the heading over it.
_AROUND_A_FIGURE = 45


def _paragraph(document: Document, text: str, style: str = "Body Text", *, bold: bool = False) -> Paragraph:
    return add_text(document.add_paragraph(style=style), text, bold=bold)


def _caption(document: Document, kind: str, number: int, text: str) -> Paragraph:
    caption = _paragraph(document, f"{kind} ", "Caption", bold=True)
    add_field(caption, f"SEQ {kind} \\* ARABIC", number, bold=True)
    caption.paragraph_format.keep_together = True
    return add_text(add_text(caption, ". ", bold=True), text)


def _add_chart(document: Document, chart: Chart, number: int, png: bytes) -> None:
    holder = document.add_paragraph()
    holder.alignment = WD_ALIGN_PARAGRAPH.CENTER
    holder.paragraph_format.keep_with_next, holder.paragraph_format.space_after = True, Pt(0)
    picture = holder.add_run().add_picture(io.BytesIO(png))
    scale = min(1, Mm(TEXT_WIDTH) / picture.width, Mm(TEXT_HEIGHT - _AROUND_A_FIGURE) / picture.height)
    picture.width, picture.height = Length(int(picture.width * scale)), Length(int(picture.height * scale))
    picture._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
    picture._inline.docPr.set("descr", writable(plain(chart.caption)))
    _caption(document, "Figure", number, chart.caption)


def _add_table(document: Document, table: Table, number: int) -> None:
    table = identified(table)
    for at, piece in enumerate(pieces(table)):
        if at:
            caption = _paragraph(document, f"Table {number}, continued.", "Caption", bold=True)
        else:
            caption = _caption(document, "Table", number, table.caption or f"{table.name}.")
        caption.paragraph_format.keep_with_next = True
        add_table(document, table, piece)
    _paragraph(document, table.footnote, NOTE_STYLE)


def write_document(page: Page, png: dict[Chart, bytes], path: Path) -> None:
    """Paper has nothing to click, so the folded sections are open too."""
    document = blank_document(page.title)
    _paragraph(document, page.title, "Title")
    _paragraph(document, page.subtitle, "Subtitle")
    if page.simulated:
        _paragraph(document, SIMULATED, bold=True)
    for line in page.lead:
        _paragraph(document, line)
    for section in page.in_order:
        _paragraph(document, section.title, "Heading 1")
        for part in section.shown():
            if isinstance(part, Chart):
                _add_chart(document, part, page.numbers[part], png[part])
            elif isinstance(part, Table):
                _add_table(document, part, page.numbers[part])
            else:
                _paragraph(document, part)
    document.save(str(path))
