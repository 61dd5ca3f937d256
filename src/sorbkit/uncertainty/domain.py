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
# Less would flag the small gaps that every design has, and more would pass its empty corners.
_UNTESTED = 0.2
# A row's notes name no more untested pairs than this, or they would not be read.
_PAIRS_NAMED = 3
# No held-out row can tell how wrong a model is where nothing was measured, so the widening is a judgement.
# An untested pair adds half of a row's variance. Pairs that share an input overlap, so only a few are counted.
_VARIANCE_PER_PAIR, _MOST_PAIRS_COUNTED = 0.5, 4
# Half a range outside the table doubles the half-width. It grows no more after a whole range, where the note says more.
_WIDENING_PER_RANGE, _MOST_RANGES_COUNTED = 2, 1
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


@dataclass(frozen=True, eq=False)
class Survey:
    """How new rows stand to a table. `widening` is the factor on each row's interval beyond the evidence."""

    notes: list[Note]
    widening: np.ndarray


def survey(frame: pd.DataFrame, train: Experiments) -> Survey:
    """Notes on each row, and the factor on its half-width, by sorbkit's own rule:

        widening = √(1 + 0.5·pairs)·(1 + 2·beyond)

    `pairs` counts the row's untested pairs, in one laboratory's table only. `beyond` is the farthest that a condition
    lies outside its measured range, as a share of that range; in one laboratory's table, any input.
    """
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
        below = numbers < low - _RELATIVE_SLACK * abs(low) - _ABSOLUTE_SLACK
        above = numbers > high + _RELATIVE_SLACK * abs(high) + _ABSOLUTE_SLACK
        outside = below | above
        unit = f" {GLOSSARY[name].unit}" if name in GLOSSARY and GLOSSARY[name].unit else ""
        outside_range.append(Code.OUTSIDE_RANGE.on(outside, name=name, low=low, high=high, unit=unit))
        if outside.any() and (train.inputs[name] == "condition" or is_one_laboratory(train)):
            past_nearer_end = np.abs(position(values, measured) - 0.5) - 0.5
            beyond = np.fmax(beyond, np.where(outside, past_nearer_end, 0))
    if is_one_laboratory(train):
        settings = [name for name in train.given("preparation", "condition") if not train.is_text(name)]
        for (first, second), rows in untested_pairs(frame, train.frame, settings).items():
            untested.append(Code.UNTESTED_PAIR.on(rows & (pairs < _PAIRS_NAMED), first=first, second=second))
            pairs += rows
    for_pairs = np.sqrt(1 + _VARIANCE_PER_PAIR * np.minimum(pairs, _MOST_PAIRS_COUNTED))
    for_range = 1 + _WIDENING_PER_RANGE * np.minimum(beyond, _MOST_RANGES_COUNTED)
    return Survey([*outside_range, *unseen, *imputed, *untested], for_pairs * for_range)
