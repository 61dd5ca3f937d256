"""A workbook's sheets: calamine gives the values, and the markup says what some of them mean."""

import io
import math
import zipfile
import zlib
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
import pandas as pd

from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.tables.files.excel import Xls, Xlsx
from sorbkit.tables.files.grid import HEADER_ROWS, MAX_BYTES, Grid, Markup, Place, size_refusal
from sorbkit.tables.files.ods import Ods

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SIGNATURES = (_ZIP, _OLE)
_PROTECTED = "protected", "it is protected by a password. Save a copy without one."
# What zipfile and the XML parsers raise on a broken file; a missing part is a LookupError.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    ParseError,
    ExpatError,
    LookupError,
    ValueError,
)


def workbook_grids(data: bytes, wanted: str | None) -> list[Grid]:
    """The sheets of cells, or the one that is `wanted` by its name or number. A hidden one is read only then."""
    import python_calamine as calamine
    from xlrd import XLRDError
    from xlrd.compdoc import CompDocError

    try:
        package = _package(data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        hidden = {meta.name for meta in book.sheets_metadata if meta.visible != calamine.SheetVisibleEnum.Visible}
        return [
            Grid([], name, is_hidden=True) if name in hidden and not wanted else _grid(book, name, package.markup(name))
            for name in _sheet_names(book, wanted)
        ]
    except InputError:
        raise
    except calamine.PasswordError as error:
        raise InputError(*_PROTECTED) from error
    except (calamine.CalamineError, XLRDError, CompDocError, *_DAMAGE) as error:
        raise InputError(
            "damaged_workbook", "the workbook is truncated or damaged. Download or save it again."
        ) from error


def _package(data: bytes) -> Xls | Xlsx | Ods:
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError(*_PROTECTED)
        return Xls(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise InputError(
            "too_large",
            "it unpacks to over the limit of {megabytes} MB. Split it, or save it as csv.",
            megabytes=MAX_BYTES // 2**20,
        )
    if "content.xml" not in archive.namelist():
        return Xlsx(archive)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(*_PROTECTED)
    return Ods(archive)


def _sheet_names(book: Any, wanted: str | None) -> list[str]:
    from python_calamine import SheetTypeEnum

    of_cells = [meta.name for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return of_cells
    names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
    if not names and wanted.isdecimal():
        names = [name for number, name in enumerate(book.sheet_names, 1) if number == int(wanted)]
    if not names or names[0] not in of_cells:
        raise InputError(
            "unknown_sheet",
            "it has no sheet '{wanted}' with cells, only: {sheets}.",
            Remedy.CHOOSE_SHEET,
            wanted=wanted,
            sheets=of_cells,
        )
    return names


def _grid(book: Any, name: str, markup: Markup) -> Grid:
    if not markup.fits_in_memory:
        return Grid([], name, refusal=size_refusal(markup.rows - 1, markup.columns, name))
    sheet = book.get_sheet_by_name(name, load_merged_cells=markup.merges is None)
    if refusal := size_refusal(sheet.total_height, sheet.total_width + 1, name):
        return Grid(sheet.to_python(skip_empty_area=False, nrows=HEADER_ROWS), name, refusal=refusal)
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for row, column in markup.percentages:
        if row < len(cells) and column < len(cells[row]) and type(cells[row][column]) in (int, float):
            cells[row][column] = f"{cells[row][column] * 100:.12g}%"
    for row, column in markup.durations:
        with suppress(ValueError, IndexError):  # then it stays text, and is pointed out
            if isinstance(cells[row][column], str):
                cells[row][column] = pd.Timedelta(cells[row][column]).to_pytimedelta()
    _spread_merged(cells, sheet.merged_cell_ranges if markup.merges is None else markup.merges)
    cells = _trimmed(cells)
    for row, column in markup.uncalculated:
        cells += [[] for _ in range(len(cells), row + 1)]
        cells[row] += [""] * (column + 1 - len(cells[row]))
        cells[row][column] = math.nan
    return Grid(cells, name, uncalculated=tuple(markup.uncalculated), hidden_rows=frozenset(markup.hidden_rows))


def _spread_merged(cells: list[list[Any]], ranges: list[tuple[Place, Place]]) -> None:
    for (top, left), (bottom, right) in ranges:
        if top < len(cells) and left < len(cells[top]):
            for row in cells[top : bottom + 1]:
                row[left : right + 1] = [cells[top][left]] * len(row[left : right + 1])


def _trimmed(cells: list[list[Any]]) -> list[list[Any]]:
    """Rows without their empty ends, of which one stray cell makes millions."""
    if not cells or not cells[0]:
        return []
    filled = np.array(cells, dtype=object) != ""
    lengths = filled.any(axis=1) * (filled.shape[1] - filled[:, ::-1].argmax(axis=1))
    return [row[:length] for row, length in zip(cells, lengths, strict=True)]
