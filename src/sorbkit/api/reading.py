"""Read and check tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from sorbkit.api.outputs.files import output_file
from sorbkit.chemistry.glossary import label
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.files import resolved
from sorbkit.system.remedies import Wording
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.column_map import ColumnError, column_map_text
from sorbkit.tables.meaning.labels import FLASK_LABELS
from sorbkit.tables.meaning.recognition import EXPORT_SIGNS
from sorbkit.tables.options import ColumnMap, Options, Tables, each_table, table_name
from sorbkit.tables.reading import audited, read_experiments, read_joined
from sorbkit.tables.writing.marking import blocks_table, columns_table, findings_table, write_marked
from sorbkit.tables.writing.spreadsheets import TABLE_TYPES, write_table
from sorbkit.tables.writing.template import write_template


def read(
    table: Tables,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    constants: Mapping[str, object] | None = None,
    columns: str | Path | ColumnMap | None = None,
) -> Experiments:
    """Read a table, put it into the glossary's names and units, and audit it.

    Parameters
    ----------
    table : path, pandas.DataFrame, or a list of those
        An xlsx, xls, ods, csv or tsv file, or a DataFrame with your own headers. Every block of every sheet is read.
        Several tables are read as one, each its own study unless it names its studies.
    sheet : str, optional
        A sheet's name or number. By default every visible one.
    encoding : str, optional
        A text file's encoding, such as "gbk". By default it is detected.
    constants : mapping, optional
        Values that the table leaves out, such as ``{"dose": 1, "time": "24 h"}``.
    columns : mapping or path, optional
        What some headers mean, such as ``{"Time": {"unit": "h"}}``, or a TOML file that says so. Under "blocks" it
        may describe blocks too.

    Returns
    -------
    Experiments
        The usable rows, how each column was read, and the audit's findings.

    Raises
    ------
    InputError
        If the table cannot be read, or a column's meaning or unit is in doubt.

    Examples
    --------
    >>> table = pd.DataFrame({"t (h)": [0.5, 2], "Removal (%)": [40, 80]})
    >>> sorbkit.read(table, constants={"c0": 50, "dose": 2}).frame[["time", "q"]]
        time     q
    2   30.0  10.0
    3  120.0  20.0
    """
    return read_experiments(table, Options(sheet, encoding, constants or {}, columns))


def as_experiments(table: Tables | Experiments) -> Experiments:
    return table if isinstance(table, Experiments) else read(table)


@dataclass(frozen=True, eq=False)
class Checked:
    """The validated table, and the sheet that it was read from."""

    experiments: Experiments
    sheet: Sheet

    def columns_table(self) -> pd.DataFrame:
        return columns_table(self.experiments)

    def blocks_table(self) -> pd.DataFrame:
        return blocks_table(self.experiments.source)

    def findings_table(self, spans: int, wording: Wording) -> pd.DataFrame:
        return findings_table(self.experiments.findings, spans, wording)

    def write_usable(self, path: Path) -> None:
        """For the eye: the usable rows in the glossary's units, which their headers state."""
        own, frame = self.experiments, self.experiments.responses
        typed = {column.name for column in own.columns if column.is_used}
        names = [name for name in frame if name in typed or name in ("study", "c0", "dose", "q")]
        write_table(frame[names].rename(columns=lambda name: label(name, own.basis)), path, "Usable rows")

    def write_marked(self, path: Path) -> None:
        write_marked(self.experiments, self.sheet, path)


def read_or_asked(table: Tables, options: Options) -> Checked | ColumnError:
    """The table; or the refusal that has its columns, with any questions about them."""
    try:
        with at_place(table_name(table)):
            joined = read_joined(table, options)
            return Checked(audited(joined, options), joined.sheet)
    except ColumnError as error:
        return error


def _map_text(read: Checked | ColumnError) -> str:
    if isinstance(read, ColumnError):
        return column_map_text(read.columns)
    name_flasks = any(finding.kind == FLASK_LABELS for finding in read.experiments.findings)
    return column_map_text(read.experiments.columns, labels_name_flasks=name_flasks)


def _exported(frame: pd.DataFrame) -> pd.DataFrame:
    """Without a derived column to mark it as an export, a bare `time` would be asked about when it is read back."""
    marked = any(name in frame for name in EXPORT_SIGNS)
    return frame if marked else frame.rename(columns={name: f"{name} (min)" for name in ("time", "pyrolysis_time")})


def check(
    table: Tables,
    options: Options,
    *,
    export: Path | None = None,
    marked: Path | None = None,
    column_map: Path | None = None,
    overwrite: bool = False,
) -> Checked:
    """Audit a table and write the copies asked for. The column map is written even if the table is refused."""
    if export and marked and resolved(export) == resolved(marked):
        raise InputError(
            "same_output",
            "{export} is named for both the export and the marked copy. Give each its own name.",
            export=export,
        )
    claimed = partial(output_file, inputs=[*each_table(table), options.columns], overwrite=overwrite)
    export_file = claimed(export, TABLE_TYPES) if export else None
    marked_file = claimed(marked, (".xlsx",)) if marked else None
    map_file = claimed(column_map, (".toml",)) if column_map else None
    read = read_or_asked(table, options)
    if map_file:
        with map_file.draft() as draft:
            draft.write_text(_map_text(read), encoding="utf-8")
    if isinstance(read, ColumnError):
        raise read
    if export_file:
        with export_file.draft() as draft:
            write_table(_exported(read.experiments.responses), draft)
    if marked_file:
        with marked_file.draft() as draft:
            read.write_marked(draft)
    return read


def save_template(path: Path, *, overwrite: bool = False) -> None:
    """Write a blank workbook with a sheet for each usual experiment."""
    with output_file(path, (".xlsx",), overwrite=overwrite).draft() as draft:
        write_template(draft)
