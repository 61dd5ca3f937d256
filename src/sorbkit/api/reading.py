"""Read and check tables."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sorbkit.tables.columns import ColumnError, ColumnMap, column_map_text
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.marking import write_marked
from sorbkit.tables.outputs import check_output, write_text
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
    """The validated table, and the cells that it was read from."""

    experiments: Experiments
    cells: pd.DataFrame


def check(
    table: Table,
    options: Options,
    *,
    export: Path | None = None,
    marked: Path | None = None,
    column_map: Path | None = None,
) -> Checked:
    """Audit a table and write the copies asked for. The column map is written even if the table is refused."""
    for path, types in ((export, TABLE_TYPES), (marked, (".xlsx",)), (column_map, (".toml",))):
        if path:
            check_output(path, types, [table, options.columns])
    try:
        with naming(table):
            sheet = open_sheet(table, options)
            experiments = audited(translate(sheet, options), table_name(table), options)
    except ColumnError as error:
        if column_map:
            write_text(column_map_text(error.columns), column_map)
        raise
    if export:
        # Without a derived column to mark it as an export, a bare `time` would be asked about when it is read back.
        unmarked = not any(name in experiments.frame for name in EXPORT_SIGNS)
        write_table(
            experiments.frame.rename(columns={n: f"{n} (min)" for n in ("time", "pyrolysis_time") if unmarked}), export
        )
    if marked:
        write_marked(experiments, cells_to_write(sheet, experiments.columns), marked)
    if column_map:
        write_text(column_map_text(experiments.columns), column_map)
    return Checked(experiments, sheet.cells)
