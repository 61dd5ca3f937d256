"""The user's columns as units of explanation: what is derived from a column moves with it."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS, INORGANIC, INPUT_ROLES
from sorbkit.experiments.derived import RATIOS, with_derived
from sorbkit.experiments.table import Experiments

# Element flags that come from no column but the material's name.
NAMED_ELEMENTS = "Elements in the name"
# Which study and which material a row is: what the model knows of them beyond their description.
IDENTITY = "The material itself"
# Each derived input belongs to the first of these columns that the table has.
_OWNERS = {
    "ceiling": ["c0"],
    "feedstock_family": ["feedstock"],
    "modification_kind": ["modification", NAMED_ELEMENTS],
    **{name: ["carbon"] for name in RATIOS},
    **{name: ["solute", name] for name in DESCRIPTORS},
    **{FLAGS[symbol]: [name, "modification", "feedstock", NAMED_ELEMENTS] for symbol, (name, _) in INORGANIC.items()},
}


def input_groups(train: Experiments) -> dict[str, list[str]]:
    """Each column that varies, with the inputs that belong to it."""
    groups = {name: [name] for name in train.given(*INPUT_ROLES)}
    for name in [name for name in train.inputs if name not in groups]:
        owner = next(owner for owner in _OWNERS[name] if owner in groups or owner in (name, NAMED_ELEMENTS))
        groups.setdefault(owner, []).append(name)
    return {name: own for name, own in groups.items() if (train.frame[own].nunique(dropna=False) > 1).any()}


def mixed(
    rows: pd.DataFrame, donors: pd.DataFrame, taken: dict[str, np.ndarray], groups: dict[str, list[str]]
) -> pd.DataFrame:
    """`rows`, with each group's inputs from `donors` (of the same length) where `taken` says so."""
    rows, donors = rows.reset_index(drop=True), donors.reset_index(drop=True)
    return with_derived(
        rows.assign(**{name: rows[name].mask(taken[group], donors[name]) for group in taken for name in groups[group]})
    )


def with_values(rows: pd.DataFrame, name: str, values: np.ndarray, train: Experiments) -> pd.DataFrame:
    """The rows with one input set, a value per row; a category brings along what is derived from it."""
    rows = rows.reset_index(drop=True)
    if not train.is_text(name):
        return with_derived(rows.assign(**{name: values}))
    donors = (
        train.frame.dropna(subset=name)
        .drop_duplicates(name)
        .set_index(name, drop=False)
        .loc[values]
        .reset_index(drop=True)
    )
    return rows.assign(**{own: donors[own] for own in input_groups(train).get(name, [name])})
