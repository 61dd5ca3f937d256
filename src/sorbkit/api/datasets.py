"""The job that lists and downloads the public tables: `datasets`."""

from pathlib import Path

from sorbkit.api.outputs.files import output_file
from sorbkit.tables import public
from sorbkit.tables.writing.spreadsheets import TABLE_TYPES, write_table


def datasets() -> dict[str, public.Dataset]:
    return public.DATASETS


def save_dataset(name: str, out: Path, *, overwrite: bool = False) -> None:
    """Download a public table to a csv or xlsx file."""
    file = output_file(out, TABLE_TYPES, overwrite=overwrite)
    table = public.download(name)
    with file.draft() as draft:
        write_table(table, draft)
