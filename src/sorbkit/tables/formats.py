"""Formatting that changes a cell's meaning and that calamine does not report: percentages, and merges in ods.

calamine gives 85.3% as 0.853 with no sign of its format, and 0.853% is a plausible nitrogen content.
"""

import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def percent_cells(data: bytes, sheet: str) -> Iterator[tuple[int, int]]:
    """Zero-based row and column of each cell that shows its value times 100."""
    if not data.startswith(b"PK"):
        yield from _xls(data, sheet)
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "content.xml" in names:
            for rows, columns, cell in _ods_cells(data, sheet, b'value-type="percentage"'):
                if cell.get(f"{_OFFICE}value-type") == "percentage":
                    yield from itertools.product(rows, columns)
        elif "xl/styles.xml" in names and re.search(
            rb'numFmtId="(9|10)"|formatCode="[^"]*%', archive.read("xl/styles.xml")
        ):
            yield from _xlsx(data, sheet)


def _scales(number_format: str | None) -> bool:
    """A quoted or escaped percent sign is only a suffix."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format or "")


def _xlsx(data: bytes, sheet: str) -> Iterator[tuple[int, int]]:
    import openpyxl

    for row in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[sheet].iter_rows():
        yield from ((c.row - 1, c.column - 1) for c in row if c.value is not None and _scales(c.number_format))


def _xls(data: bytes, sheet: str) -> Iterator[tuple[int, int]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    styles = {i for i, style in enumerate(book.xf_list) if _scales(book.format_map[style.format_key].format_str)}
    cells = book.sheet_by_name(sheet)
    yield from ((r, c) for r in range(cells.nrows) for c in range(cells.ncols) if cells.cell_xf_index(r, c) in styles)


def ods_merges(data: bytes, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Top left and bottom right of each merged range."""
    for rows, columns, cell in _ods_cells(data, sheet, b"-spanned="):
        down, across = (int(cell.get(f"{_TABLE}number-{axis}-spanned", 1)) - 1 for axis in ("rows", "columns"))
        if down or across:
            yield (rows[0], columns[0]), (rows[0] + down, columns[0] + across)


def _ods_cells(data: bytes, sheet: str, wanted: bytes) -> Iterator[tuple[range, range, ElementTree.Element]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = archive.read("content.xml")
    if wanted not in content:
        return
    table = next(t for t in ElementTree.fromstring(content).iter(f"{_TABLE}table") if t.get(f"{_TABLE}name") == sheet)
    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        height, left = int(row.get(f"{_TABLE}number-rows-repeated", 1)), 0
        for cell in row:
            width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            yield range(top, top + height), range(left, left + width), cell
            left += width
        top += height
