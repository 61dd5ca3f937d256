"""The same flasks in a second block, as typed, rounded for a plot, or averaged over their replicates."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, MEASUREMENTS, is_condition, is_label
from sorbkit.experiments.derived import column_or_gaps, with_cycles, with_derived, with_uptake
from sorbkit.experiments.grouping import group_numbers, label_keys
from sorbkit.experiments.nominal import half_digits

# Rounding moves a value by half of its last digit. A copy that is rounded more coarsely than this share is not known.
_COARSEST = 0.05
# A result that went through a logarithm or a molar mass, and a condition in another unit, may be this far off.
_CONVERTED, _SAME_CONDITION = 0.01, 0.05
# Once sorted by their result, a row and its copy lie at most this far apart.
_FARTHEST = 30
# One flask is often the control of several series. A copy is at least this many rows, or a whole block, and at least
# this share of the smaller of the two blocks.
_FEWEST_ROWS, _LEAST_SHARE = 3, 0.5


def _allowed(name: str, values: np.ndarray, is_converted: np.ndarray) -> np.ndarray:
    """How far each value may be from its copy."""
    if is_label(name):
        return np.zeros(len(values))
    if name not in MEASUREMENTS:
        return _SAME_CONDITION * np.abs(values)
    return np.where(
        is_converted, _CONVERTED * np.abs(values), np.minimum(half_digits(values), _COARSEST * np.abs(values))
    )


def _with_means(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, and then the mean of each set of replicates, with a `position` of -1."""
    inputs = [name for name in rows if name not in (*MEASUREMENTS, "position")]
    sets = rows.groupby(group_numbers(rows, inputs))
    means = sets.first().assign(**sets[[name for name in MEASUREMENTS if name in rows]].mean(), position=-1)
    return pd.concat([rows, means[sets.size() > 1]], ignore_index=True)


def _pairs(rows: pd.DataFrame, result: str, converted: np.ndarray) -> pd.DataFrame:
    """Rows of different blocks that agree in all that both state, which is this result and something more."""
    names = [result, *(name for name in rows if name not in (result, "block", "position"))]
    rows = rows[rows[result].notna()].sort_values(names)
    columns = {name: rows[name].to_numpy(float) for name in names}
    block, position, found = rows["block"].to_numpy(), rows["position"].to_numpy(), []
    halves = {name: _allowed(name, values, converted[block]) for name, values in columns.items()}
    stated = rows[[name for name in names if not is_label(name)]].count(axis=1).to_numpy()
    for step in range(1, min(_FARTHEST, len(rows))):
        first = np.flatnonzero(block[step:] != block[:-step])
        shared = np.zeros(len(first), int)
        for name, values in columns.items():
            apart = np.abs(values[first] - values[first + step])
            agree = ~(apart > np.maximum(halves[name][first], halves[name][first + step]))
            first, shared = first[agree], (shared + np.isfinite(apart))[agree]
        # A plot's own column, with nothing known beside it, agrees in all that it states.
        first = first[(shared > 1) | (np.minimum(stated[first], stated[first + step]) == 1)]
        for one, other in ((first, first + step), (first + step, first)):
            found.append(pd.DataFrame({"position": position[one], "block": block[one], "original": block[other]}))
    return pd.concat(found) if found else pd.DataFrame(columns=["position", "block", "original"])


def find_copies(
    frame: pd.DataFrame, blocks: np.ndarray, converted: np.ndarray, borrowed: list[set[str | None]]
) -> np.ndarray:
    """For each row that is a copy, the block of its original; for the others, -1. `blocks` numbers each row's block.

    `converted` marks the blocks whose results were worked out from rounded numbers. A block's `borrowed` conditions
    are the workbook's usual ones, which the flasks that it copies need not have had.
    The original is in the block that says most: by having q, then by its rows, then by its quantities. Or it is first.
    """
    originals = np.full(len(frame), -1)
    if not blocks.any():
        return originals
    typed, frame = frame, with_uptake(with_derived(with_cycles(frame, [])))[0]
    names = [
        n for n in frame if n in MEASUREMENTS or (n in GLOSSARY and GLOSSARY[n].role in (*INPUT_ROLES, "identity"))
    ]
    rows = pd.DataFrame({name: _comparable(frame, name) for name in names if name != "ceiling"})
    for name in filter(is_condition, rows.columns):
        rows[name] = rows[name].mask(np.array([name in own for own in borrowed])[blocks])
    sizes, stated = np.bincount(blocks), rows.notna().groupby(blocks).any().sum(axis=1).to_numpy()
    has_q = rows["q"].notna().groupby(blocks).any().to_numpy()
    rank = np.argsort(np.lexsort((np.arange(len(sizes)), converted, -stated, -sizes, ~has_q)))
    versions = [rows]
    if any(borrowed):  # results that follow from a borrowed condition may tell of a copy, but not against one
        is_borrowing = np.array(list(map(bool, borrowed)))[blocks]
        derived = {name: is_borrowing & column_or_gaps(typed, name).isna().to_numpy() for name in MEASUREMENTS}
        versions.append(rows.assign(**{name: rows[name].mask(derived[name]) for name in derived if name in rows}))
    versions = [_with_means(own.assign(block=blocks, position=np.arange(len(own)))) for own in versions]
    found = [_pairs(own, result, converted) for own in versions for result in MEASUREMENTS if result in own]
    pairs = pd.concat(found).drop_duplicates().astype(int)
    pairs = pairs[(pairs["position"] >= 0) & (rank[pairs["original"]] < rank[pairs["block"]])]
    copied = pairs.groupby("block")["position"].nunique()
    for (block, original), own in pairs.groupby(["block", "original"]):
        # A van 't Hoff table takes one row from each isotherm.
        is_whole = copied[block] == sizes[block] > 1
        if is_whole or len(own) >= max(_FEWEST_ROWS, _LEAST_SHARE * min(sizes[block], sizes[original])):
            originals[own["position"]] = original
    return originals


def _comparable(frame: pd.DataFrame, name: str) -> np.ndarray:
    """A column as numbers, with one for each label."""
    if pd.api.types.is_numeric_dtype(frame[name]):
        return frame[name].to_numpy(float)
    codes = pd.factorize(label_keys(frame, name).replace("", None))[0]
    return np.where(codes < 0, np.nan, codes + 1.0)
