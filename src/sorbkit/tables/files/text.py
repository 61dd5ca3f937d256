"""Delimited text."""

import csv
import io
import re

from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.tables.files.grid import HEADER_ROWS, Grid, check_size
from sorbkit.tables.meaning.headers import recognised

# With every encoding allowed, a short table with one degree sign is taken for Cyrillic or Thai.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
_ACCENTED_WORD = re.compile(rb"[A-Za-z]{0,3}(?:[\x80-\xff][0-9@-~]{0,2})+")


def _prose(data: bytes) -> bytes:
    """Each word that is not ASCII, once. chardet expects prose, and a table's numbers and repeats mislead it."""
    if b"\0" in data:  # UTF-16
        return data
    lines = (line for line in data.splitlines() if not line.isascii())
    return b" ".join(dict.fromkeys(word for line in lines for word in _ACCENTED_WORD.findall(line)))


def text_grid(data: bytes, encoding: str | None) -> Grid:
    import chardet

    encoding = encoding or chardet.detect(_prose(data), max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("not_text", "its content is binary, not text. Save it as xlsx or csv.", Remedy.NAME_ENCODING)
    try:
        text = data.decode(encoding).lstrip("\ufeff").replace("\0", "")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            "wrong_encoding", "it cannot be read as {encoding}.", Remedy.NAME_ENCODING, encoding=encoding
        ) from error
    start = text[:100_000].splitlines()[:HEADER_ROWS]
    delimiter = max(",;\t|", key=lambda mark: _delimiter_merit(start, mark))
    return Grid(_rows(text, delimiter), encoding=encoding.lower(), delimiter=delimiter)


def _delimiter_merit(lines: list[str], mark: str) -> tuple[int, int]:
    """The right delimiter is the one that reveals most known headers; counting marks is misled by decimal commas."""
    rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for line in lines]
    return max((recognised(row) for row in rows if len(row) > 1), default=0), sum(len(row) > 1 for row in rows)


def _rows(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    width = lines_read = 0
    try:
        for row in reader:
            rows.append(row)
            width, lines_read = max(width, len(row)), reader.line_num
            check_size(len(rows) - 1, width)
    except csv.Error as error:
        if reader.line_num > lines_read + 1:  # only a quoted cell runs on over several lines
            raise _unclosed_quote(len(rows) + 1) from error
        raise InputError(
            "cell_too_long",
            "row {row} has a cell that is too long, over the limit of {limit:,} characters. Shorten it.",
            row=len(rows) + 1,
            limit=csv.field_size_limit(),
        ) from error
    # An unclosed quotation mark swallows the rest of the file into one last cell.
    if rows and rows[-1] and "\n" in rows[-1][-1].strip() and not text.rstrip().endswith('"'):
        raise _unclosed_quote(len(rows))
    return rows


def _unclosed_quote(row: int) -> InputError:
    return InputError("unclosed_quote", "row {row} has a quotation mark that is never closed. Remove it.", row=row)
