"""What a user gives as a table, and how it is to be read."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias, get_args

import pandas as pd

from sorbkit.system.errors import InputError

TableLike: TypeAlias = str | os.PathLike[str] | pd.DataFrame
# By header: "ignore", a quantity, or a mapping of quantity, role and unit.
ColumnMap = Mapping[str, str | Mapping[str, str]]
# Whose materials the labels without a study are: those of the model's table, or the user's own.
Whose = Literal["table", "own"]


@dataclass(frozen=True)
class Options:
    """How to read a table, for the methods of `Model`.

    Parameters
    ----------
    sheet : str, optional
        A sheet's name or number. By default the first that holds experiments.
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


def table_name(table: TableLike) -> str:
    return Path(table).name if isinstance(table, str | os.PathLike) else "table"
