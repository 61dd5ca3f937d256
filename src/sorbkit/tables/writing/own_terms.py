"""Results under the headers and in the units of the user's own table."""

import pandas as pd

from sorbkit.chemistry.glossary import label
from sorbkit.experiments.table import Experiments


def as_typed(frame: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    """The columns under the user's headers and in their units, so that the result reads back."""
    columns, result = {column.name: column for column in train.columns if column.role != "ignored"}, {}
    for name in frame:
        column, unit = columns.get(name), columns[name].parsed_unit if name in columns else None
        if column is None or (unit and (unit.molar or unit.basis not in (None, train.basis))):
            result[label(name, train.basis)] = frame[name]
        else:
            values = (frame[name] - unit.offset) / unit.factor if unit else frame[name]
            in_hours = unit and unit.symbol in ("h", "d")  # 1,220 min is no round number of them
            result[column.header.strip()] = values.map(lambda value: float(f"{value:.4g}")) if in_hours else values
    return pd.DataFrame(result)


def beside(own: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, then results. One of theirs that bears a result's name is kept, under another."""
    return pd.concat([own.rename(columns={name: f"{name} (input)" for name in results}), results], axis=1)
