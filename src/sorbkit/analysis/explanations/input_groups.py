"""The user's columns as units of explanation: what is derived from a column moves with it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS, INORGANIC, INPUT_ROLES
from sorbkit.experiments.derived import RATIOS, derivable, with_derived
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import SCALING_MASS
from sorbkit.models.identity import own_rows
from sorbkit.uncertainty.predictor import Predictor

# Element flags that come from no column but the material's name.
NAMED_ELEMENTS = "Elements in the name"
# Which study and which material a row is: what the model knows of them beyond their description.
IDENTITY = "The material itself"
# What the model knows of a solute beyond its descriptors.
SOLUTE_ITSELF = "The solute itself"
# Inputs with one value, which rows differ only in stating or not. The default model takes a gap for an average.
BLANKS = "Blanks in constant inputs"
# The ways to say how much solute a flask holds. A row to explain may use one that the table did not.
_AMOUNTS = ("ce", "ceiling", "c0", "dose")
# Each derived input belongs to the first of these columns that the table has.
_OWNERS = {
    "ceiling": ["c0"],
    "feedstock_family": ["feedstock"],
    "modification_kind": ["modification", NAMED_ELEMENTS],
    **{name: ["carbon"] for name in RATIOS},
    **{name: ["solute", name] for name in (*DESCRIPTORS, SCALING_MASS)},
    **{FLAGS[symbol]: [name, "modification", "feedstock", NAMED_ELEMENTS] for symbol, (name, _) in INORGANIC.items()},
}


def spelled_out(predictor: Predictor, rows: pd.DataFrame | None = None) -> pd.DataFrame:
    """Other rows, or the table's, as explanations vary them: numbered, and with their solutes' descriptors."""
    numbered = own_rows(predictor.train) if rows is None else predictor.numbered(rows)
    return predictor.model.isotherms.atlas.encoder.spelled_out(numbered)


def input_groups(train: Experiments, rows: pd.DataFrame | None = None) -> dict[str, list[str]]:
    """Each column that varies among some `rows`, or the table's, with the inputs that belong to it.

    A blank in a text is a category of its own. A number that is constant but for its blanks joins `BLANKS`.
    """
    rows = train.frame if rows is None else rows
    groups = {name: [name] for name in train.given(*INPUT_ROLES)}
    of_solute = [*DESCRIPTORS, SCALING_MASS] if SCALING_MASS in rows else []
    for name in [name for name in dict.fromkeys([*train.inputs, *of_solute]) if name not in groups]:
        owner = next(owner for owner in _OWNERS[name] if owner in groups or owner in (name, NAMED_ELEMENTS))
        groups.setdefault(owner, []).append(name)
    if stated := [name for name in _AMOUNTS if name in groups]:
        # Ce is an input only of a table that has no C0. Anywhere else it is a result.
        groups[stated[0]] += [name for name in _AMOUNTS[1:] if name in rows and name not in train.inputs]
    # The ceiling and the ratios are worked out afresh, and also change with other columns.
    worked_out = list(derivable(list(train.inputs)))
    varying: dict[str, list[str]] = {}
    for name, own in groups.items():
        values = rows[own].drop(columns=worked_out, errors="ignore")
        if (values.nunique(dropna=not train.is_text(name)) > 1).any():
            varying[name] = own
        elif (values.nunique(dropna=False) > 1).any():
            varying.setdefault(BLANKS, []).extend(own)
    return varying


def varying_descriptors(predictor: Predictor, rows: pd.DataFrame) -> list[str]:
    """Those that the model is given, and that differ between the solutes of these `spelled_out` rows."""
    given = [name for name in DESCRIPTORS if SCALING_MASS in rows or name in predictor.train.inputs]
    return [name for name in given if name not in predictor.spec.left_out and rows[name].nunique() > 1]


def moving_with(name: str, rows: pd.DataFrame) -> list[str]:
    """A numeric input's own columns. Ions are compared in moles, so their atomic weight also converts mg."""
    return [name, SCALING_MASS] if name == "atomic_weight" and SCALING_MASS in rows else [name]


def mixed(pool: pd.DataFrame, own: np.ndarray, donors: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Rows put together from those of `pool`: each column from its `donors`' positions, or else from the `own` ones."""
    columns = {name: values.array.take(donors.get(str(name), own)) for name, values in pool.items()}
    return with_derived(pd.DataFrame(columns, copy=False))
