"""What in a new row is out of the training table's range, missing or untested."""

from itertools import combinations

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.notes import Code, Note
from sorbkit.experiments.ranges import position
from sorbkit.experiments.table import Experiments

# As a share of each input's range: how much farther a pair of values may be from the runs than each value alone.
# Less would flag the small gaps that every design has, and more would pass its empty corners.
_UNTESTED = 0.2
# A row's notes name no more untested pairs than this, or they would not be read.
_PAIRS_NAMED = 3
# One study with more distinct rows than this is a compilation that does not name its sources.
_MOST_OF_A_LABORATORY = 400
# A value at the end of the range must not fall outside it by rounding, as after a change of unit.
_RELATIVE_SLACK, _ABSOLUTE_SLACK = 1e-6, 1e-12


def untested_pairs(frame: pd.DataFrame, tried: pd.DataFrame, names: list[str]) -> dict[tuple[str, str], np.ndarray]:
    """For pairs of numeric inputs, the rows whose two values were never `tried` together.

    Distances are shares of each input's range, and a pair's distance from a run is the larger of its two. A pair is
    untested if its nearest run is clearly farther than each value's own nearest run. The rule is sorbkit's own.
    """
    from scipy.spatial import KDTree

    names = [name for name in names if tried[name].nunique() > 1]
    new, old = ({name: position(rows[name], tried[name]) for name in names} for rows in (frame, tried))

    def distance(*pair: str) -> np.ndarray:
        runs, asked = (np.column_stack([side[name] for name in pair]) for side in (old, new))
        runs = runs[~np.isnan(runs).any(1)]
        nearest = KDTree(runs).query(np.nan_to_num(asked), p=np.inf)[0] if len(runs) else np.zeros(len(asked))
        return np.where(np.isnan(asked).any(1), np.nan, nearest)

    alone = {name: distance(name) for name in names}
    return {
        (first, second): distance(first, second) - np.maximum(alone[first], alone[second]) > _UNTESTED
        for first, second in combinations(names, 2)
    }


def survey(frame: pd.DataFrame, train: Experiments) -> list[Note]:
    """Notes on each row. Untested pairs are named in one laboratory's table only: a compilation is full of them."""
    outside_range, unseen, imputed, untested = [], [], [], []
    pairs = np.zeros(len(frame))
    names = train.given(*INPUT_ROLES) + (["ceiling"] if {"c0", "dose"} <= set(train.inputs) else [])
    for name in names:
        values, measured = frame[name], train.frame[name]
        if name != "ceiling":
            solved = name == "ce" and column_or_gaps(frame, "ceiling").notna()
            imputed.append(Code.IMPUTED.on(values.isna() & np.logical_not(solved), name=name))
        if train.is_text(name):
            is_new = ~label_keys(frame, name).isin(set(label_keys(train.frame, name)))
            unseen.append(Code.UNSEEN.on(values.notna() & is_new, name=name))
            continue
        numbers, low, high = values.to_numpy(float), measured.min(), measured.max()
        below = numbers < low - _RELATIVE_SLACK * abs(low) - _ABSOLUTE_SLACK
        above = numbers > high + _RELATIVE_SLACK * abs(high) + _ABSOLUTE_SLACK
        outside = below | above
        unit = f" {GLOSSARY[name].unit}" if name in GLOSSARY and GLOSSARY[name].unit else ""
        outside_range.append(Code.OUTSIDE_RANGE.on(outside, name=name, low=low, high=high, unit=unit))
    if train.count("study") == 1 and train.count("row") <= _MOST_OF_A_LABORATORY:
        settings = [name for name in train.given("preparation", "condition") if not train.is_text(name)]
        settings = [name for name in settings if name not in co_solute_columns(settings)]
        for (first, second), rows in untested_pairs(frame, train.frame, settings).items():
            untested.append(Code.UNTESTED_PAIR.on(rows & (pairs < _PAIRS_NAMED), first=first, second=second))
            pairs += rows
    has_ratio_alone = "ceiling" in train.inputs and "dose" not in train.inputs
    ratio = Code.RATIO_ALONE.on(column_or_gaps(frame, "dose").notna() & has_ratio_alone)
    return [*outside_range, *unseen, *imputed, *untested, ratio]
