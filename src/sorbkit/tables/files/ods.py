"""The markup of an OpenDocument spreadsheet."""

import itertools
from xml.etree import ElementTree
from zipfile import ZipFile

from sorbkit.tables.files.grid import Markup, check_size

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


class Ods:
    """calamine loads every sheet as it opens the file, so one that would exhaust the memory is refused here."""

    def __init__(self, archive: ZipFile) -> None:
        self._sheets: dict[str, Markup] = {}
        name, next_row = "", 0
        with archive.open("content.xml") as content:
            for event, element in ElementTree.iterparse(content, ("start", "end")):
                if event == "start" and element.tag == f"{_TABLE}table":
                    name, next_row = element.get(f"{_TABLE}name", ""), 0
                    self._sheets[name] = Markup(merges=[])
                elif event == "end" and element.tag == f"{_TABLE}table-row":
                    rows = range(next_row, next_row + _count(element, "rows-repeated"))
                    self._add_row(name, rows, element)
                    next_row = rows.stop
                    element.clear()

    def _add_row(self, sheet: str, rows: range, row: ElementTree.Element) -> None:
        markup, left = self._sheets[sheet], 0
        for cell in row:
            columns = range(left, left + _count(cell, "columns-repeated"))
            left = columns.stop
            kind, is_formula = cell.get(f"{_OFFICE}value-type"), f"{_TABLE}formula" in cell.attrib
            if not (kind or is_formula or len(cell)):
                continue  # empty cells fill every sheet to its far corner
            markup.rows, markup.columns = rows.stop, max(markup.columns, columns.stop)
            if not markup.fits_in_memory:
                check_size(markup.rows - 1, markup.columns, sheet)
            if kind == "percentage":
                markup.percentages += itertools.product(rows, columns)
            if kind == "time":
                markup.durations += itertools.product(rows, columns)
            if is_formula and not (kind or len(cell)):
                markup.uncalculated += itertools.product(rows, columns)
            down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
            if (down or across) and markup.merges is not None:
                markup.merges.append(((rows[0], columns[0]), (rows[0] + down, columns[0] + across)))
        if markup.rows == rows.stop and row.get(f"{_TABLE}visibility", "visible") != "visible":
            markup.hidden_rows += rows

    def markup(self, sheet: str) -> Markup:
        return self._sheets[sheet]
