"""The markup of Excel's sheets, in xlsx and xls.

An xlsx file is read as XML, by local names: openpyxl fails on valid workbooks, such as those in Strict Open XML,
and visits every cell of the size that a sheet declares.
"""

import io
import posixpath
import re
from functools import cached_property
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from sorbkit.tables.files.grid import Markup, Place

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
# The start of a cell that is not empty. Formatting alone may reach a sheet's far corner, and costs nothing.
_FILLED = rb' r="%s"[^>/]*>(?!</)'
_FAR_COLUMN = re.compile(_FILLED % rb"([A-Z]{2,3})\d+")
_FAR_ROW = re.compile(_FILLED % rb"[A-Z]+(\d{4,})")
_ISO_DURATION = re.compile(rb' r="([A-Z]+\d+)"[^>/]*>\s*<(?:\w+:)?v>PT\d')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row\b(?=[^>]* hidden="(?:1|true)")[^>]* r="(\d+)"')
_FORMULA = re.compile(
    rb' r="(?P<cell>[A-Z]+\d+)"(?P<attributes>[^>/]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)'
    rb"\s*(?:<(?:\w+:)?v\b[^>/]*>(?P<result>[^<]*))?"
)


def _shows_percent(number_format: str) -> bool:
    """A quoted or escaped percent sign is only a suffix, and one after _ or * only padding."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _column_count(letters: str) -> int:
    """A is 1, and AA 27."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def place_of(reference: str) -> Place:
    """A1 is (0, 0)."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column_count(letters.upper()) - 1


class Xlsx:
    """The parts of an xlsx package."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {name.replace("\\", "/").casefold(): name for name in archive.namelist()}
        workbook = dict(self._links("").values())["officeDocument"]
        self._workbook, self._parts = ElementTree.fromstring(self._read(workbook)), self._links(workbook)

    def _read(self, part: str) -> bytes:
        return self._archive.read(self._members[part.casefold()])

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """By their ids, the kind and the name of each part that a part refers to."""
        folder, name = posixpath.split(part)
        links = ElementTree.fromstring(self._read(posixpath.join(folder, "_rels", f"{name}.rels")))
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in links
        }

    @cached_property
    def _percent_styles(self) -> set[str]:
        part = dict(self._parts.values()).get("styles", "xl/styles.xml")
        if part.casefold() not in self._members:
            return set()
        styles = ElementTree.fromstring(self._read(part))
        formats = _BUILT_IN_FORMATS | {
            own.get("numFmtId", ""): own.get("formatCode", "") for own in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        return {
            str(number)
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if _shows_percent(formats.get(style.get("numFmtId", ""), ""))
        }

    def markup(self, sheet: str) -> Markup:
        entry = {entry.get("name"): entry for entry in self._workbook.iterfind("{*}sheets/{*}sheet")}[sheet]
        link = {name.rpartition("}")[2]: value for name, value in entry.items()}["id"]
        xml = self._read(self._parts[link][1])
        markup = Markup(
            rows=max(map(int, _FAR_ROW.findall(xml)), default=1),
            columns=max((_column_count(letters.decode()) for letters in set(_FAR_COLUMN.findall(xml))), default=1),
        )
        if markup.fits_in_memory:
            markup.uncalculated = self._uncalculated(xml)
            markup.hidden_rows = [int(row) - 1 for row in _HIDDEN_ROW.findall(xml)] if b" hidden=" in xml else []
            markup.durations = [place_of(cell.decode()) for cell in _ISO_DURATION.findall(xml)] if b">PT" in xml else []
            markup.percentages = _cells_in_styles(xml, self._percent_styles) if self._percent_styles else []
        return markup

    def _uncalculated(self, xml: bytes) -> list[Place]:
        """A program that writes formulas leaves their results out, or writes zeros and asks for a recalculation."""
        formulas = list(_FORMULA.finditer(xml)) if re.search(rb"f>", xml) else []
        asks = self._workbook.find("{*}calcPr[@fullCalcOnLoad]") is not None
        if not (asks and all(formula["result"] == b"0" for formula in formulas)):
            # An empty text, as of =IF(A1="", "", A1), is a result.
            formulas = [formula for formula in formulas if not (formula["result"] or b'"str"' in formula["attributes"])]
        return [place_of(formula["cell"].decode()) for formula in formulas]


def _cells_in_styles(xml: bytes, styles: set[str]) -> list[Place]:
    """A row or a cell that does not state its place follows the one before."""
    found: list[Place] = []
    row, stated, since = -1, "", 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, stated, since
        tag = tag.rpartition(":")[2]
        if tag == "row":
            row = int(attributes.get("r", row + 2)) - 1
            stated, since = f"A{row + 1}", -1
        elif tag == "c":
            stated, since = (attributes["r"], 0) if "r" in attributes else (stated, since + 1)
            if attributes.get("s", "0") in styles:
                own_row, column = place_of(stated)
                found.append((own_row, column + since))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(xml, True)
    return found


class Xls:
    """An Excel 97 workbook. Its sheets cannot pass the limits, and xlrd does not tell formulas from values."""

    def __init__(self, data: bytes) -> None:
        import xlrd

        self._book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
        formats = {key: number_format.format_str or "" for key, number_format in self._book.format_map.items()}
        self._percent_styles = {
            style.xf_index for style in self._book.xf_list if _shows_percent(formats.get(style.format_key, ""))
        }

    def markup(self, sheet: str) -> Markup:
        cells = self._book.sheet_by_name(sheet)
        places = ((row, column) for row in range(cells.nrows) for column in range(cells.row_len(row)))
        return Markup(
            percentages=[place for place in places if cells.cell_xf_index(*place) in self._percent_styles],
            hidden_rows=[row for row, look in cells.rowinfo_map.items() if look.hidden],
        )
