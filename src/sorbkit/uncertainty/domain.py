"""What in a new row is out of the training table's range, missing or untested."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.notes import Code, Note
from sorbkit.experiments.ranges import position
from sorbkit.experiments.table import Experiments
from sorbkit.models.blends.laboratory import is_one_laboratory

# As a share of each input's range: how much farther a pair of values may be from the runs than each value alone.
_UNTESTED = 0.2
# A row's notes name no more untested pairs than this, or they would not be read.
_PAIRS_NAMED = 3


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


@dataclass(frozen=True, eq=False)
class Survey:
    """How new rows stand to a table. `widening` is the factor on each row's interval beyond the evidence."""

    notes: list[Note]
    widening: np.ndarray


def survey(frame: pd.DataFrame, train: Experiments) -> Survey:
    outside_range, unseen, imputed, untested = [], [], [], []
    beyond, pairs = np.zeros(len(frame)), np.zeros(len(frame))
    names = train.given(*INPUT_ROLES) + (["ceiling"] if {"c0", "dose"} <= set(train.inputs) else [])
    for name in names:
        values, measured = frame[name], train.frame[name]
        if name != "ceiling":
            imputed.append(Code.IMPUTED.on(values.isna(), name=name))
        if train.is_text(name):
            is_new = ~label_keys(frame, name).isin(set(label_keys(train.frame, name)))
            unseen.append(Code.UNSEEN.on(values.notna() & is_new, name=name))
            continue
        numbers, low, high = values.to_numpy(float), measured.min(), measured.max()
        outside = (numbers < low - 1e-6 * abs(low) - 1e-12) | (numbers > high + 1e-6 * abs(high) + 1e-12)
        unit = f" {GLOSSARY[name].unit}" if name in GLOSSARY and GLOSSARY[name].unit else ""
        outside_range.append(Code.OUTSIDE_RANGE.on(outside, name=name, low=low, high=high, unit=unit))
        if outside.any() and (train.inputs[name] == "condition" or is_one_laboratory(train)):
            beyond = np.fmax(beyond, np.where(outside, np.abs(position(values, measured) - 0.5) - 0.5, 0))
    if is_one_laboratory(train):
        settings = [name for name in train.given("preparation", "condition") if not train.is_text(name)]
        for (first, second), rows in untested_pairs(frame, train.frame, settings).items():
            untested.append(Code.UNTESTED_PAIR.on(rows & (pairs < _PAIRS_NAMED), first=first, second=second))
            pairs += rows
    widening = np.sqrt(1 + 0.5 * np.minimum(pairs, 4)) * (1 + 2 * np.minimum(beyond, 1))
    return Survey([*outside_range, *unseen, *imputed, *untested], widening)
