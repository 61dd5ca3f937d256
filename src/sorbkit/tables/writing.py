"""Write tables that open correctly in Excel, and keep text as text."""

import io
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.tables.headers import quantity_of
from sorbkit.tables.outputs import replacing

# A cell's row and column in its sheet, from zero.
Place = tuple[int, int]
TABLE_TYPES = (".csv", ".xlsx")
_WORKBOOK = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "remove_timezone": True}
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?", re.ASCII)


def _inert(cell: Any) -> Any:
    """Excel runs text that starts like a formula; an apostrophe stops that, and our reader removes it."""
    if isinstance(cell, str) and re.match(r"\s*([=@]|[-+](?![\d.,\s±]*([eE][-+]?\d+)?$))", cell):
        return f"'{cell}"
    return cell


def write_table(table: pd.DataFrame, path: Path, sheet: str = "Sheet1") -> None:
    """A table as CSV or as a workbook, by the name's ending."""
    if path.suffix.lower() == ".xlsx":
        write_workbook({sheet: table}, path)
        return
    safe = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_inert))
    with replacing(path) as temporary:
        # Without the byte-order mark Excel reads UTF-8 as the local code page.
        safe.rename(columns=_inert).to_csv(temporary, index=False, encoding="utf-8-sig", float_format="%.12g")


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """An XlsxWriter workbook that is saved on leaving the block. Its rows go to disk as they come, in order."""
    import xlsxwriter

    memory = io.BytesIO()
    with replacing(path) as temporary, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(memory, _WORKBOOK | {"tmpdir": scratch})
        yield book
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
        temporary.write_bytes(memory.getvalue())


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, unless it comes in pieces
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any, is_label: bool) -> None:
    """Numbers as numbers, also those read from a text file; all else as text that is never a formula."""
    if isinstance(cell, str) and not is_label and _PLAIN_NUMBER.fullmatch(cell):
        cell = float(cell)
    if cell is None or cell is pd.NA or cell != cell or (isinstance(cell, str) and not cell):
        sheet.write_blank(row, column, None, style)
    elif isinstance(cell, str | list | tuple | dict) or cell in (float("inf"), float("-inf")):
        _write_text(sheet, row, column, str(cell), style)
    else:
        sheet.write(row, column, cell, style)


def _is_label(header: object) -> bool:
    """The materials `1.1` and `1.10` are one number."""
    return (quantity := quantity_of(header)) is not None and GLOSSARY[quantity].dimension is None


def add_sheet(
    book: Any,
    name: str,
    table: pd.DataFrame,
    styles: Mapping[Place, Any] | None = None,
    comments: Mapping[Place, str] | None = None,
) -> Any:
    sheet, bold = book.add_worksheet(name[:31]), book.add_format({"bold": True, "bottom": 1})
    for place, comment in (comments or {}).items():
        sheet.write_comment(*place, comment, {"x_scale": 2.5, "y_scale": 1.5})
    for column, header in enumerate(table.columns):
        _write_text(sheet, 0, column, str(header), bold)
        sheet.set_column(column, column, min(max(len(str(header)) + 2, 11), 40))
    labels = [_is_label(header) for header in table]
    for row, cells in enumerate(table.itertuples(index=False, name=None), start=1):
        for column, cell in enumerate(cells):
            _write_cell(sheet, row, column, cell, styles.get((row, column)) if styles else None, labels[column])
    sheet.freeze_panes(1, 0)
    return sheet


def write_workbook(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    with workbook(path) as book:
        for name, table in tables.items():
            add_sheet(book, name, table)
