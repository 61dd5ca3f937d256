"""Results under the headers and in the units of the user's own table."""

from collections import Counter

import pandas as pd

from sorbkit.chemistry.glossary import label
from sorbkit.experiments.columns import Column
from sorbkit.experiments.table import Experiments
from sorbkit.system.text import tidy


def own_columns(train: Experiments) -> dict[str, Column]:
    """By name, the user's columns whose headers say which they are. One that two columns share would not read back."""
    used = [column for column in train.columns if column.is_used]
    sharing = Counter(tidy(column.header) for column in used)
    return {column.name: column for column in used if sharing[tidy(column.header)] == 1}


def as_typed(frame: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    """The columns under the user's headers and in their units, so that the result reads back."""
    columns, result = own_columns(train), {}
    for name in frame:
        column, unit = columns.get(name), columns[name].parsed_unit if name in columns else None
        if column is None or (unit and (unit.molar or unit.basis not in (None, train.basis))):
            result[label(name, train.basis)] = frame[name]
        else:
            values = (frame[name] - unit.offset) / unit.factor if unit else frame[name]
            in_hours = unit and unit.symbol in ("h", "d")  # 1,220 min is no round number of them
            result[column.header.strip()] = values.map(lambda value: float(f"{value:.4g}")) if in_hours else values
    return pd.DataFrame(result)


def kept_as(header: str) -> str:
    """What an output calls a column of the user's that bears a result's name."""
    return f"{header} (input)"


def beside(own: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, then results. None of theirs is lost to a result of the same name."""
    return pd.concat([own.rename(columns={name: kept_as(name) for name in results}), results], axis=1)
