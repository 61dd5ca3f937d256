"""From a file to grids of cells, within the stated limits."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sorbkit.errors import InputError
from sorbkit.tables.formats import ods_merges, percent_cells
from sorbkit.tables.headers import recognised

MAX_ROWS = 250_000
MAX_COLUMNS = 500
MAX_CELLS = 25_000_000
MAX_BYTES = 250 * 2**20
TEXT_TYPES = (".csv", ".tsv", ".txt")
WORKBOOK_TYPES = (".xlsx", ".xlsm", ".xls", ".ods")
# With every encoding allowed, a short table with one degree sign is taken for Cyrillic or Thai.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Grid:
    """One sheet's cells; `cells[0]` is the spreadsheet's row 1. Rows of a text file may differ in length."""

    cells: list[list[Any]]
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None


def read_grids(path: Path, sheet: str | None, encoding: str | None) -> list[Grid]:
    """The file's visible sheets, or the one asked for."""
    try:
        if path.is_dir():
            raise InputError("this is a folder. Give the spreadsheet itself.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"the file is over the limit of {MAX_BYTES // 2**20} MB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be opened ({error.strerror}). Check the name and the folder.") from error
    suffix = path.suffix.lower()
    if not data.strip():
        raise InputError("the file is empty. Save the table again.")
    if suffix not in TEXT_TYPES + WORKBOOK_TYPES:
        raise InputError(
            f"'{suffix}' is not a type of table that sorbkit reads. Save it as xlsx, xls, ods, csv or tsv."
        )
    if (suffix in WORKBOOK_TYPES) != data.startswith((_ZIP, _OLE)) or data.startswith((b"%PDF", b"\x89PNG")):
        raise InputError(f"its content is not of type {suffix}. Open it, and use Save As to make an xlsx or csv file.")
    return [_text_grid(data, encoding)] if suffix in TEXT_TYPES else list(_workbook_grids(data, sheet))


def check_size(rows: int, columns: int) -> None:
    """Refuse a table beyond the limits."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"the table has {count:,} {what}, over the limit of {limit:,}. Split it, or delete stray cells."
            )


def _text_grid(data: bytes, encoding: str | None) -> Grid:
    import chardet

    encoding = encoding or chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("its content is binary, not text. Save it as xlsx or csv, or name its --encoding.")
    try:
        text = data.decode(encoding).lstrip("\ufeff").replace("\0", "")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"it cannot be read as {encoding}. Name the right one with --encoding.") from error
    start = text[:100_000].splitlines()[:60]
    delimiter = max(",;\t|", key=lambda mark: _delimiter_merit(start, mark))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    cells, width = [], 0
    try:
        for row in reader:
            cells.append(row)
            width = max(width, len(row))
            check_size(len(cells) - 1, width)
    except csv.Error as error:
        raise InputError(f"row {len(cells) + 1} has a quotation mark that is never closed. Remove it.") from error
    # An unclosed quotation mark swallows the rest of the file into one last cell.
    if cells and cells[-1] and "\n" in cells[-1][-1].strip() and not text.rstrip().endswith('"'):
        raise InputError(f"row {len(cells)} has a quotation mark that is never closed. Remove it.")
    return Grid(cells, encoding=encoding.lower(), delimiter=delimiter)


def _delimiter_merit(lines: list[str], mark: str) -> tuple[int, int]:
    """The right delimiter is the one that reveals most known headers; counting marks is misled by decimal commas."""
    rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for line in lines]
    return max((recognised(row) for row in rows if len(row) > 1), default=0), sum(len(row) > 1 for row in rows)


def _check_archive(data: bytes) -> None:
    """Refuse before parsing: one stray cell in a far corner makes the reader allocate the whole rectangle."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"it unpacks to over the limit of {MAX_BYTES // 2**20} MB. Split it, or save it as csv.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                xml = archive.read(name)
                columns = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
                rows = re.findall(rb'<c r="[A-Z]+(\d{6,})"[^>/]*>', xml)
                widths = [sum((letter - 64) * 26**i for i, letter in enumerate(reversed(c))) for c in columns]
                check_size(max(map(int, rows), default=1) - 1, max(widths, default=1))
            elif name == "META-INF/manifest.xml" and b"encryption-data" in archive.read(name):
                raise InputError("it is protected by a password. Save a copy without one.")


def _workbook_grids(data: bytes, wanted: str | None) -> Iterator[Grid]:
    import python_calamine as calamine

    if data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise InputError("it is protected by a password. Save a copy without one.")
    try:
        if data.startswith(_ZIP):
            _check_archive(data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [meta.name for meta in book.sheets_metadata if meta.visible == calamine.SheetVisibleEnum.Visible]
        if wanted is not None:
            names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
            if not names and wanted.isdecimal():
                names = book.sheet_names[int(wanted) - 1 :][:1]
            if not names:
                raise InputError(f"it has no sheet '{wanted}'. Give --sheet one of: {', '.join(book.sheet_names)}.")
        is_ods = b"opendocument" in data[:200]
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            check_size(sheet.total_height, sheet.total_width + 1)
            cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
            for row, column in percent_cells(data, name):
                if row < len(cells) and column < len(cells[row]) and type(cells[row][column]) in (int, float):
                    cells[row][column] = f"{cells[row][column] * 100:.12g}%"
            _spread_merged(cells, list(ods_merges(data, name)) if is_ods else sheet.merged_cell_ranges or [])
            yield Grid(cells, sheet=name)
    except calamine.PasswordError as error:
        raise InputError("it is protected by a password. Save a copy without one.") from error
    except (calamine.CalamineError, zipfile.BadZipFile, EOFError, zlib.error) as error:
        raise InputError("the workbook is truncated or damaged. Download or save it again.") from error


def _spread_merged(cells: list[list[Any]], ranges: list[Any]) -> None:
    for (top, left), (bottom, right) in ranges:
        if top < len(cells) and left < len(cells[top]):
            for row in cells[top : bottom + 1]:
                row[left : right + 1] = [cells[top][left]] * len(row[left : right + 1])
