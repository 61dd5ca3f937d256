"""Read and check tables."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from sorbkit.api.output_files import output_file
from sorbkit.errors import InputError
from sorbkit.tables.columns import ColumnError, ColumnMap, column_map_text
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.layout import Sheet
from sorbkit.tables.marking import write_marked
from sorbkit.tables.outputs import real
from sorbkit.tables.reading import audited, read_experiments
from sorbkit.tables.recognition import EXPORT_SIGNS
from sorbkit.tables.translation import Options, Table, cells_to_write, naming, open_sheet, table_name, translate
from sorbkit.tables.writing import TABLE_TYPES, write_table


def read(
    table: Table,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    constants: dict[str, object] | None = None,
    columns: str | Path | ColumnMap | None = None,
) -> Experiments:
    """Read, translate and audit a file or DataFrame. `constants` is `--set`; `columns` a column map or its file."""
    return read_experiments(table, Options(sheet, encoding, constants or {}, columns))


def as_experiments(table: Table | Experiments) -> Experiments:
    return table if isinstance(table, Experiments) else read(table)


@dataclass(frozen=True, eq=False)
class Checked:
    """The validated table, and the sheet that it was read from."""

    experiments: Experiments
    sheet: Sheet

    def write_marked(self, path: Path) -> None:
        write_marked(self.experiments, cells_to_write(self.sheet, self.experiments.columns), path)


def _read_or_asked(table: Table, options: Options) -> Checked | ColumnError:
    try:
        with naming(table):
            sheet = open_sheet(table, options)
            return Checked(audited(translate(sheet, options), table_name(table), options), sheet)
    except ColumnError as error:
        return error


def _exported(frame: pd.DataFrame) -> pd.DataFrame:
    """Without a derived column to mark it as an export, a bare `time` would be asked about when it is read back."""
    marked = any(name in frame for name in EXPORT_SIGNS)
    return frame if marked else frame.rename(columns={name: f"{name} (min)" for name in ("time", "pyrolysis_time")})


def check(
    table: Table,
    options: Options,
    *,
    export: Path | None = None,
    marked: Path | None = None,
    column_map: Path | None = None,
    overwrite: bool = False,
) -> Checked:
    """Audit a table and write the copies asked for. The column map is written even if the table is refused."""
    if export and marked and real(export) == real(marked):
        raise InputError(f"{export} is named for both the export and the marked copy. Give each its own name.")
    claimed = partial(output_file, inputs=[table, options.columns], overwrite=overwrite)
    export_file = claimed(export, TABLE_TYPES) if export else None
    marked_file = claimed(marked, (".xlsx",)) if marked else None
    map_file = claimed(column_map, (".toml",)) if column_map else None
    read = _read_or_asked(table, options)
    if map_file:
        columns = read.columns if isinstance(read, ColumnError) else read.experiments.columns
        with map_file.draft() as draft:
            draft.write_text(column_map_text(columns), encoding="utf-8")
    if isinstance(read, ColumnError):
        raise read
    if export_file:
        with export_file.draft() as draft:
            write_table(_exported(read.experiments.frame), draft)
    if marked_file:
        with marked_file.draft() as draft:
            read.write_marked(draft)
    return read
