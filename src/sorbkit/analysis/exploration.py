"""What the table holds, before any model."""

from dataclasses import dataclass

import pandas as pd

from sorbkit.chemistry.glossary import INPUT_ROLES
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.table import Experiments

# Columns in the figures, q among them. With more, the correlation matrix cannot be read on a page.
_MOST_DRAWN = 24


@dataclass(frozen=True, eq=False)
class Exploration:
    """`values` holds the numeric inputs that vary and q, as far as figures can show them."""

    statistics: pd.DataFrame
    missing: pd.Series
    correlation: pd.DataFrame
    values: pd.DataFrame
    solute: pd.Series


def explore(table: Experiments) -> Exploration:
    """Each column's statistics in its own unit, its share of gaps, and Pearson's r over the rows that have both."""
    given = table.frame[[*table.given(*INPUT_ROLES), "q"]]
    numeric = given.select_dtypes("number")
    varying = [name for name in numeric if name != "q" and numeric[name].nunique() > 1]
    values = numeric[[*varying[: _MOST_DRAWN - 1], "q"]]
    return Exploration(
        numeric.describe().T, given.isna().mean(), values.corr(), values, column_or_gaps(table.frame, "solute")
    )
