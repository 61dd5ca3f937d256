"""What in a new row is out of the training table's range, missing or untested."""

from itertools import combinations

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MATERIAL_ROLES, is_log
from sorbkit.learning.lab_blend import is_one_laboratory
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import keys

# As a share of each input's range: how much farther a pair of values may be from the runs than each value alone.
_UNTESTED = 0.2


def position(values: pd.Series, measured: pd.Series) -> np.ndarray:
    """Values as a share of the measured range, on a log scale where the quantity is wide."""
    if is_log(str(measured.name)) and (measured > 0).any():
        shift = 0.0 if (measured.dropna() > 0).all() else measured[measured > 0].min() / 2
        values, measured = np.log(values.clip(lower=1e-9) + shift), np.log(measured + shift)
    return ((values - measured.min()) / ((measured.max() - measured.min()) or 1.0)).to_numpy(float)


def untested_pairs(frame: pd.DataFrame, tried: pd.DataFrame, names: list[str]) -> dict[tuple[str, str], np.ndarray]:
    """For pairs of numeric inputs, the rows whose two values were never `tried` together."""
    from scipy.spatial import KDTree

    names = [name for name in names if tried[name].nunique() > 1]
    new, old = ({name: position(rows[name], tried[name]) for name in names} for rows in (frame, tried))

    def distance(*pair: str) -> np.ndarray:
        runs, asked = (np.column_stack([side[name] for name in pair]) for side in (old, new))
        runs = runs[~np.isnan(runs).any(1)]
        nearest = KDTree(runs).query(np.nan_to_num(asked), p=np.inf)[0] if len(runs) else np.zeros(len(asked))
        return np.where(np.isnan(asked).any(1), np.nan, nearest)

    alone = {name: distance(name) for name in names}
    return {(a, b): distance(a, b) - np.maximum(alone[a], alone[b]) > _UNTESTED for a, b in combinations(names, 2)}


def survey(frame: pd.DataFrame, train: Experiments) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: notes, the factor that widens its interval beyond the evidence, and whether it is untested."""
    lists = {
        kind: np.full(len(frame), "", dtype=object)
        for kind in ("outside the training range", "unseen", "imputed", "untested combination")
    }
    beyond, pairs = np.zeros(len(frame)), np.zeros(len(frame))
    for name in train.given("solute", *MATERIAL_ROLES, "condition") + (
        ["ceiling"] if {"c0", "dose"} <= set(train.inputs) else []
    ):
        values, measured = frame[name], train.frame[name]
        if name != "ceiling":
            lists["imputed"][values.isna().to_numpy()] += f"{name}, "
        if train.is_text(name):
            lists["unseen"][(values.notna() & ~keys(frame, name).isin(set(keys(train.frame, name)))).to_numpy()] += (
                f"{name}, "
            )
            continue
        numbers, low, high = values.to_numpy(float), measured.min(), measured.max()
        outside = (numbers < low - 1e-6 * abs(low) - 1e-12) | (numbers > high + 1e-6 * abs(high) + 1e-12)
        unit = f" {GLOSSARY[name].unit}" if name in GLOSSARY and GLOSSARY[name].unit else ""
        lists["outside the training range"][outside] += f"{name} ({low:.4g} to {high:.4g}{unit}), "
        if outside.any() and (train.inputs[name] == "condition" or is_one_laboratory(train)):
            beyond = np.fmax(beyond, np.where(outside, np.abs(position(values, measured) - 0.5) - 0.5, 0))
    settings = [name for name in train.given("preparation", "condition") if not train.is_text(name)]
    for (a, b), rows in untested_pairs(frame, train.frame, settings).items() if is_one_laboratory(train) else ():
        lists["untested combination"][rows & (pairs < 3)] += f"{a} with {b}, "
        pairs += rows
    notes = np.full(len(frame), "", dtype=object)
    for kind, names in lists.items():
        notes[names != ""] += np.array([f"{kind}: {text[:-2]}; " for text in names[names != ""]], dtype=object)
    return notes, np.sqrt(1 + 0.5 * np.minimum(pairs, 4)) * (1 + 2 * np.minimum(beyond, 1)), pairs > 0
