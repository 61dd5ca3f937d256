"""What a user gives as a table, and how it is to be read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast, get_args

import pandas as pd

from sorbkit.system.errors import InputError

TableLike: TypeAlias = str | os.PathLike[str] | pd.DataFrame
# Several tables are read as one.
Tables: TypeAlias = TableLike | Sequence[TableLike]
# By header: "ignore", a quantity, or a mapping of quantity, role and unit. Under "blocks", a list of blocks.
ColumnMap = Mapping[str, Any]
# Whose materials the labels without a study are: those of the model's table, or the user's own.
Whose = Literal["table", "own"]


@dataclass(frozen=True)
class Options:
    """How to read a table, for the methods of `Model`.

    Parameters
    ----------
    sheet : str, optional
        A sheet's name or number. By default every visible one.
    encoding : str, optional
        A text file's encoding, such as "gbk". By default it is detected.
    constants : mapping, optional
        Values that the table leaves out, such as ``{"dose": 1, "time": "24 h"}``.
    columns : mapping or path, optional
        What some headers mean, such as ``{"Time": {"unit": "h"}}``, or a TOML file that says so.
    materials : {"table", "own"}, optional
        For a model of several studies: whether labels that come without a study mean the materials of its table, or
        your own of the same name. By default such a label is asked about.

    Examples
    --------
    >>> options = sorbkit.Options(constants={"dose": 2})
    >>> predictions = model.predict(pd.DataFrame({"C0 (mg/L)": [50]}), options=options)
    >>> bool(predictions["q_high"][0] <= 50 / 2)
    True
    """

    sheet: str | None = None
    encoding: str | None = None
    constants: Mapping[str, object] = field(default_factory=dict)
    columns: str | Path | ColumnMap | None = None
    materials: Whose | None = None

    def __post_init__(self) -> None:
        if self.materials not in (None, *get_args(Whose)):
            raise InputError("unknown_answer", "materials are 'table' or 'own', not '{given}'.", given=self.materials)


def each_table(tables: Tables) -> list[TableLike]:
    return list(tables) if isinstance(tables, list | tuple) else [cast(TableLike, tables)]


def named_tables(tables: Tables) -> dict[str, TableLike]:
    """Each table under a name of its own: its file's, with the folder or a number where that is not enough."""
    every = each_table(tables)
    if not every:
        raise InputError("not_a_table", "no table was given.")
    paths = [Path(table) if isinstance(table, str | os.PathLike) else Path("table") for table in every]
    for names in ([path.name for path in paths], [f"{path.parent.name}/{path.name}" for path in paths]):
        if len(set(names)) == len(names):
            return dict(zip(names, every, strict=True))
    return {f"{path.name} {number}": table for number, (path, table) in enumerate(zip(paths, every, strict=True), 1)}


def table_name(tables: Tables) -> str:
    return ", ".join(named_tables(tables))
