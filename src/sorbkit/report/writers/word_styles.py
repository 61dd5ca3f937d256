"""A blank Word document in a manuscript's look, and the pieces that python-docx has no call for."""

import datetime
import re

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from sorbkit.system.typeset import Face, spans

# A4, in mm.
_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN = 210, 297, 20
TEXT_WIDTH, TEXT_HEIGHT = _PAGE_WIDTH - 2 * _MARGIN, _PAGE_HEIGHT - 2 * _MARGIN
TABLE_STYLE, NOTE_STYLE = "Three-line table", "Table note"
_FONT = "Times New Roman"
# In points: the size of the type, and the space before and after a paragraph.
_STYLES = {
    "Title": (18, 0, 4),
    "Subtitle": (11, 0, 12),
    "Heading 1": (13, 16, 6),
    "Body Text": (11, 0, 6),
    "Caption": (9.5, 6, 6),
    NOTE_STYLE: (8.5, 3, 8),
}
_TABLE_POINTS, _TABLE_SPACING = 9, 1.5
# What XML cannot hold.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def element(xml: str) -> BaseOxmlElement:
    """From sorbkit's own markup. Users' text only ever goes through `add_text`."""
    return parse_xml(re.sub(r"^<[\w:]+", rf"\g<0> {nsdecls('w')}", xml))


def writable(text: str) -> str:
    return _UNWRITABLE.sub(" ", text)


def add_text(paragraph: Paragraph, text: str, *, bold: bool = False) -> Paragraph:
    """With real subscripts, superscripts and italics where it has their marks."""
    for span in spans(writable(text)):
        font = paragraph.add_run(span.text).font
        if bold:
            font.bold = True
        if span.face is not Face.PLAIN:
            setattr(font, span.face.name.lower(), True)
    return paragraph


def add_field(paragraph: Paragraph, instruction: str, value: int, *, bold: bool = False) -> None:
    """A number that Word keeps up to date, as when a figure is moved or deleted."""
    look = "<w:rPr><w:b/></w:rPr>" * bold
    paragraph._p.append(
        element(f'<w:fldSimple w:instr="{instruction}"><w:r>{look}<w:t>{value}</w:t></w:r></w:fldSimple>')
    )


def _set_styles(document: Document) -> None:
    styles = document.styles
    # The template takes its fonts from a theme, and rules a line under the title.
    for own in styles.element.xpath("//w:style//w:rFonts | //w:pBdr | //w:rPr/w:spacing"):
        own.getparent().remove(own)
    [fonts] = styles.element.xpath("//w:docDefaults//w:rFonts")
    fonts.attrib.clear()
    fonts.attrib.update({qn(f"w:{script}"): _FONT for script in ("ascii", "hAnsi", "cs")})
    styles.add_style(NOTE_STYLE, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    for name, (size, before, after) in _STYLES.items():
        font, spacing = styles[name].font, styles[name].paragraph_format
        font.size, font.color.rgb, font.italic = Pt(size), RGBColor(0, 0, 0), False
        font.bold = name in ("Title", "Heading 1")
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.1
    table = styles.add_style(TABLE_STYLE, WD_STYLE_TYPE.TABLE)
    table.base_style, table.font.size = styles["Normal Table"], Pt(_TABLE_POINTS)
    spacing = table.paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(_TABLE_SPACING), Pt(_TABLE_SPACING), 1


def blank_document(title: str) -> Document:
    """A4, with page numbers."""
    document = docx.Document()
    _set_styles(document)
    [section] = document.sections
    section.page_width, section.page_height = Mm(_PAGE_WIDTH), Mm(_PAGE_HEIGHT)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(_MARGIN)
    section.footer_distance = Mm(_MARGIN / 2)
    [footer] = section.footer.paragraphs
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", 1)
    about = document.core_properties
    about.title, about.author, about.comments = writable(title)[:255], "sorbkit", ""  # the most that Word takes
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    # The template would have Chinese set in a Japanese font.
    for own in document.settings.element.xpath("w:themeFontLang | w:zoom"):
        own.getparent().remove(own)
    # Or Word would open it as a document of 2007.
    [compatibility] = document.settings.element.xpath("w:compat")
    compatibility.clear()
    name = 'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word"'
    compatibility.append(element(f'<w:compatSetting {name} w:val="15"/>'))
    return document
