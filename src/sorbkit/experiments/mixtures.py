"""Flasks with several solutes.

Each solute of such a flask has a row, and the rows share their `flask`. Each row also states how much there was of the
others, in a column for each *co-solute*. So a row can be predicted, left out or moved without its fellows.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from sorbkit.chemistry.ions import IONS
from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.grouping import first_of_each

# In g/mol: a solute of unknown mass competes as a middling organic molecule would.
ASSUMED_MASS = 300.0
CO_SOLUTE = "Co-solute"
_HEADER = re.compile(rf"{CO_SOLUTE} (.+) \(mg/L\)")


def co_solute_column(solute: str) -> str:
    return f"{CO_SOLUTE} {solute} (mg/L)"


def co_solute_columns(names: Iterable[str]) -> dict[str, str]:
    """Those of some columns that hold a co-solute's concentration, with the solute of each."""
    return {name: found[1] for name in names if (found := _HEADER.fullmatch(name))}


def co_solutes(frame: pd.DataFrame) -> pd.DataFrame:
    """Each row's co-solutes (mg/L), in a column for each. No solute is its own."""
    solute = column_or_gaps(frame, "solute")
    return pd.DataFrame(
        {own: frame[name].fillna(0).mask(solute == own, 0) for name, own in co_solute_columns(frame).items()},
        frame.index,
        dtype=float,
    )


def is_mixed(frame: pd.DataFrame) -> np.ndarray:
    """Which rows had a co-solute."""
    if not co_solute_columns(frame):  # as in most tables, which this keeps quick
        return np.zeros(len(frame), bool)
    return (co_solutes(frame) > 0).any(axis=1).to_numpy()


def stated_concentration(frame: pd.DataFrame) -> pd.Series:
    """In mg/L: C0; or else C0/dose, as at 1 g/L; or else Ce, where a table has nothing more."""
    return column_or_gaps(frame, "c0").fillna(column_or_gaps(frame, "ceiling")).fillna(column_or_gaps(frame, "ce"))


def with_co_solutes(frame: pd.DataFrame, flask: np.ndarray) -> pd.DataFrame:
    """`flask` numbers each row's vessel. Only rows that share one with another solute keep a label."""
    amount, solute = stated_concentration(frame).clip(lower=0).fillna(0), frame["solute"]
    columns = {}
    for name in solute.dropna().unique():
        in_the_flask = amount.where(solute == name, 0).groupby(flask).transform("max")
        if (of_others := in_the_flask.mask((solute == name) | (amount == 0), 0)).any():
            stated = column_or_gaps(frame, co_solute_column(name)).fillna(0)
            columns[co_solute_column(name)] = of_others.where(of_others > 0, stated)
    frame = frame.assign(**columns)
    mixed = is_mixed(frame)
    numbers = pd.Series(pd.factorize(flask[mixed])[0] + 1, frame.index[mixed])
    return frame.assign(flask=("M" + numbers.astype("str")).reindex(frame.index)) if mixed.any() else frame


def in_proportion(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows with each co-solute as a multiple of their own solute, which a series of dilutions holds constant."""
    columns, own = co_solute_columns(frame), stated_concentration(frame)
    ratios = {f"{CO_SOLUTE} {solute} (× C0)": frame[name] / own.where(own > 0) for name, solute in columns.items()}
    return frame.drop(columns=list(columns)).assign(**ratios)


def flask_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Each row's vessel, from zero and in the order of the rows."""
    labelled = pd.factorize(column_or_gaps(frame, "flask"))[0]
    return pd.factorize(np.where(labelled < 0, -1 - np.arange(len(frame)), labelled))[0]


def linked(replicates: np.ndarray, flasks: np.ndarray) -> np.ndarray:
    """The sets of `replicates`, joined wherever they share one of the `flasks`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first, flask_of_row = first_of_each(flasks)
    if len(first) == len(flasks):
        return replicates
    count = replicates.max() + 1
    links = coo_array((np.ones(len(flasks)), (replicates, replicates[first[flask_of_row]])), (count, count))
    return connected_components(links, directed=False)[1][replicates]


def known_masses(table: pd.DataFrame) -> dict[str, float]:
    """The molar masses (g/mol) that a table's own bases and columns settle."""
    facts = table.reindex(columns=["solute", "basis", "molar_mass"]).astype(object).groupby("solute").first()
    masses = {
        name: molar_mass(str(name), basis if pd.notna(basis) else None, stated if pd.notna(stated) else None)
        for name, basis, stated in facts.itertuples()
    }
    return {str(name): mass for name, mass in masses.items() if mass}


def competing_mass(solute: str, known: dict[str, float]) -> float | None:
    """In g/mol. With no basis stated, a solute is taken to be weighed as its element."""
    return known.get(solute) or molar_mass(solute, IONS[solute].element if solute in IONS else None)


def competing_masses(solutes: Iterable[str], known: dict[str, float]) -> np.ndarray:
    """With `ASSUMED_MASS` for those that are not known."""
    return np.array([competing_mass(name, known) or ASSUMED_MASS for name in solutes])
