"""Write tables that open correctly in Excel, and keep text as text.

The path is a draft, or lies in a folder that is being built: the caller makes it appear whole or not at all.
"""

import datetime
import io
import itertools
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.chemistry.glossary import is_label
from sorbkit.system.text import tidy
from sorbkit.tables.files.grid import Place
from sorbkit.tables.meaning.durations import clock_text
from sorbkit.tables.meaning.headers import quantity_of

TABLE_TYPES = (".csv", ".xlsx")
# Rows that go to disk as they come hold a file open for each sheet, and macOS allows a program only 256.
_MOST_STREAMED_SHEETS = 100
_LONGEST_SHEET_NAME = 31
# To a spreadsheet these are all numbers of days, and only the format tells them apart. A datetime is a date too.
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "h:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
# A column's width is judged by its first rows.
_ROWS_MEASURED = 100
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?", re.ASCII)
_LIKE_A_FORMULA = re.compile(r"\s*([=@]|[-+](?![\d.,\s±]*([eE][-+]?\d+)?$))")


def _inert(cell: Any) -> Any:
    """Excel runs text that starts like a formula; an apostrophe stops that, and our reader removes it."""
    if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell):
        return f"'{cell}"
    return cell


def _csv_cell(cell: Any) -> Any:
    return _inert(clock_text(cell) if isinstance(cell, datetime.time | datetime.timedelta) else cell)


def write_table(table: pd.DataFrame, path: Path, sheet: str = "Sheet1") -> None:
    """A table as CSV or as a workbook, by the name's ending."""
    if path.suffix.lower() == ".xlsx":
        write_workbook({sheet: table}, path)
        return
    safe = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_csv_cell))
    # Without the byte-order mark Excel reads UTF-8 as the local code page.
    safe.rename(columns=_inert).to_csv(path, index=False, encoding="utf-8-sig", float_format="%.12g")


@contextmanager
def workbook(path: Path, *, streamed: bool = True) -> Iterator[Any]:
    """An XlsxWriter workbook that is saved on leaving the block. If `streamed`, its rows must come in order."""
    import xlsxwriter

    memory = io.BytesIO()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(memory, {"constant_memory": streamed, "remove_timezone": True, "tmpdir": scratch})
        yield book
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
    path.write_bytes(memory.getvalue())


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, unless it comes in pieces
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any, as_text: bool) -> None:
    """Numbers as numbers, also those read from a text file; all else as text that is never a formula."""
    if isinstance(cell, str) and not as_text and _PLAIN_NUMBER.fullmatch(cell):
        cell = float(cell)
    if cell is None or cell is pd.NA or cell != cell or (isinstance(cell, str) and not cell):
        sheet.write_blank(row, column, None, style)
    elif isinstance(cell, str | list | tuple | dict) or cell in (float("inf"), float("-inf")):
        _write_text(sheet, row, column, str(cell), style)
    else:
        sheet.write(row, column, cell, style)


def _number_format(cell: Any) -> str | None:
    if isinstance(cell, float | str):
        return None
    return next((text for kind, text in _TIME_FORMATS.items() if isinstance(cell, kind)), None)


def add_sheet(
    book: Any,
    name: str,
    table: pd.DataFrame,
    colours: Mapping[Place, str] | None = None,
    comments: Mapping[Place, str] | None = None,
) -> Any:
    sheet, bold = book.add_worksheet(name[:_LONGEST_SHEET_NAME]), book.add_format({"bold": True, "bottom": 1})
    for place, comment in (comments or {}).items():
        sheet.write_comment(*place, comment, {"x_scale": 2.5, "y_scale": 1.5})
    for column, header in enumerate(table.columns):
        _write_text(sheet, 0, column, str(header), bold)
        # A date that does not fit is shown as ####.
        widest = [str(header), *(_number_format(cell) or "" for cell in table.iloc[:_ROWS_MEASURED, column])]
        sheet.set_column(column, column, min(max(max(map(len, widest)) + 2, 11), 40))

    @cache
    def style(colour: str | None, number_format: str | None) -> Any:
        properties = {name: value for name, value in (("bg_color", colour), ("num_format", number_format)) if value}
        return book.add_format(properties) if properties else None

    labels = [is_label(quantity_of(header)) for header in table]  # the materials 1.1 and 1.10 would be one number
    for row, cells in enumerate(table.itertuples(index=False, name=None), start=1):
        for column, cell in enumerate(cells):
            colour = colours.get((row, column)) if colours else None
            _write_cell(sheet, row, column, cell, style(colour, _number_format(cell)), labels[column])
    sheet.freeze_panes(1, 0)
    return sheet


def sheet_names(titles: Iterable[str]) -> list[str]:
    """Names that Excel allows: short, different in more than their case, and without its special characters."""
    names: dict[str, str] = {}
    for title in titles:
        allowed = tidy(re.sub(r"[\[\]:*?/\\']", " ", title))
        endings = (f" ({number})" if number > 1 else "" for number in itertools.count(1))
        numbered = (allowed[: _LONGEST_SHEET_NAME - len(ending)].rstrip() + ending for ending in endings)
        name = next(name for name in numbered if name.casefold() not in names)
        names[name.casefold()] = name
    return list(names.values())


def write_workbook(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    with workbook(path, streamed=len(tables) <= _MOST_STREAMED_SHEETS) as book:
        for name, table in tables.items():
            add_sheet(book, name, table)
