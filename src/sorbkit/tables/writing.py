"""Write tables so that they appear whole or not at all, open correctly in Excel, and keep text as text."""

import io
import json
import math
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.errors import InputError

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?", re.ASCII)


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} cannot be written ({error.strerror or error}). Close it in any other program, "
        "and check that the folder is writable and the disk is not full."
    )


def check_output(path: Path, suffixes: tuple[str, ...], inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work is done, an output of the wrong type or one that would replace an input."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the output's name must end in {' or '.join(suffixes)}.")
    for source in (Path(source) for source in inputs if isinstance(source, str | os.PathLike)):
        of_run = source.is_dir() and path.resolve() == (source / "tables.xlsx").resolve()
        if source.exists() and path.exists() and (path.samefile(source) or of_run):
            raise InputError(f"{path} is an input, and inputs are never overwritten. Choose another name.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file that takes the place of `path` once it is complete."""
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def write_text(text: str, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def plain(value: Any) -> Any:
    """Strict JSON's own types; NaN and infinity become null."""
    if isinstance(value, dict):
        return {str(name): plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(inner) for inner in (value.tolist() if isinstance(value, np.ndarray) else value)]
    value = value.item() if isinstance(value, np.generic) else value
    return None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value


def to_json(value: Any, indent: int | None = 1) -> str:
    return json.dumps(plain(value), indent=indent, allow_nan=False, default=str)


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
