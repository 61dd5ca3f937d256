"""From a file to grids of cells, within the stated limits."""

from codecs import BOM_UTF8
from pathlib import Path

from sorbkit.system.errors import InputError
from sorbkit.tables.files.grid import MAX_BYTES, Grid
from sorbkit.tables.files.text import text_grid
from sorbkit.tables.files.workbooks import SIGNATURES, workbook_grids

TEXT_TYPES = (".csv", ".tsv", ".txt")
WORKBOOK_TYPES = (".xlsx", ".xlsm", ".xls", ".ods")
_OTHER_TYPES = (b"%pdf", b"\x89png", b"<?xml", b"<html", b"<!doctype", b"<table")


def read_grids(path: Path, sheet: str | None, encoding: str | None) -> list[Grid]:
    """The file's sheets, or the one asked for."""
    try:
        if path.is_dir():
            raise InputError("is_a_folder", "this is a folder. Give the spreadsheet itself.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                "too_large", "the file is over the limit of {megabytes} MB. Split it.", megabytes=MAX_BYTES // 2**20
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            "cannot_open", "cannot be opened ({cause}). Check the name and the folder.", cause=error.strerror
        ) from error
    suffix = path.suffix.lower()
    if not data.strip():
        raise InputError("empty_file", "the file is empty. Save the table again.")
    if suffix not in TEXT_TYPES + WORKBOOK_TYPES:
        raise InputError(
            "unknown_file_type",
            "'{suffix}' is not a type of table that sorbkit reads. Save it as xlsx, xls, ods, csv or tsv.",
            suffix=suffix,
        )
    # Instruments and loggers write delimited text under the name .xls, so that Excel opens it.
    is_text = suffix in TEXT_TYPES or (suffix == ".xls" and not data.startswith(SIGNATURES))
    if is_text == data.startswith(SIGNATURES) or data.lstrip(BOM_UTF8).lstrip().lower().startswith(_OTHER_TYPES):
        raise InputError(
            "wrong_file_type",
            "its content is not of type {suffix}. Open it, and use Save As to make an xlsx or csv file.",
            suffix=suffix,
        )
    return [text_grid(data, encoding)] if is_text else workbook_grids(data, sheet)
