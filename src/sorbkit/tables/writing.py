"""Write tables that open correctly in Excel, and keep text as text."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.tables.outputs import replacing

TABLE_TYPES = (".csv", ".xlsx")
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
    """An XlsxWriter workbook that is saved on leaving the block."""

    import xlsxwriter

    memory = io.BytesIO()
    with xlsxwriter.Workbook(
        memory, {"in_memory": True, "default_date_format": "yyyy-mm-dd", "remove_timezone": True}
    ) as book:
        yield book
    with replacing(path) as temporary:
        temporary.write_bytes(memory.getvalue())


def write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any = None) -> None:
    """Numbers as numbers, also those read from a text file; all else as text that is never a formula."""
    if isinstance(cell, str) and _PLAIN_NUMBER.fullmatch(cell):
        cell = float(cell)
    if cell is None or cell is pd.NA or cell != cell or (isinstance(cell, str) and not cell):
        sheet.write_blank(row, column, None, style)
    elif isinstance(cell, str | list | tuple | dict) or cell in (float("inf"), float("-inf")):
        sheet.write_string(row, column, str(cell), style)
    else:
        sheet.write(row, column, cell, style)


def add_sheet(book: Any, name: str, table: pd.DataFrame) -> Any:
    sheet, bold = book.add_worksheet(name[:31]), book.add_format({"bold": True, "bottom": 1})
    for position, header in enumerate(table.columns):
        sheet.write_string(0, position, str(header), bold)
        sheet.set_column(position, position, min(max(len(str(header)) + 2, 11), 40))
        for row, cell in enumerate(table.iloc[:, position].tolist(), start=1):
            write_cell(sheet, row, position, cell)
    sheet.freeze_panes(1, 0)
    return sheet


def write_workbook(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    with workbook(path) as book:
        for name, table in tables.items():
            add_sheet(book, name, table)
