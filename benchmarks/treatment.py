"""`treat`'s dose for one tank, against flasks that its model has not seen: python benchmarks/treatment.py [SEED]

Each held-out flask poses a question: from its C0 down to its Ce, in its time. The answer should be its own dose.
Without a seed the fixed folds are used. At the level `below`, half the materials at a time lose their flasks of
lowest Ce, which asks the model to extrapolate as a real limit does.
"""

import sys

import numpy as np
import pandas as pd
from common import LITERATURE, load, show, splits

import sorbkit
from sorbkit.chemistry.process.stages import one_tank
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.sorbent import believed
from sorbkit.uncertainty.splits import group_folds

# Below this removal (%) nobody is treating, and above it a table of q does not resolve Ce.
LEAST_REMOVAL, MOST_REMOVAL = 50, 98
# A Ce is low if it is under its material's highest divided by this, and so many flasks are left.
LOW_CE, FEWEST_LEFT = 8, 3
FLASKS_A_FOLD, DRAWS, CONFIDENCE = 150, 256, 0.9


def answers(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    model = sorbkit.fit(train, jobs=1)
    rows = model.query(test, sorbkit.Options(materials="table"), measured=True).frame
    if "dose" not in model.predictor.train.inputs:  # only C0/dose counts, so any dose will do
        rows = rows.assign(c0=rows["ceiling"], dose=1.0)
    rows = rows[(100 * rows["q"] / rows["ceiling"]).between(LEAST_REMOVAL, MOST_REMOVAL)]
    rows = rows.sample(min(len(rows), FLASKS_A_FOLD), random_state=0)
    if rows.empty:
        return pd.DataFrame()
    limit = (rows["c0"] - rows["q"] * rows["dose"]).to_numpy()[:, None]
    beliefs = believed(model.predictor, rows, limit, DRAWS, CONFIDENCE)
    sorbents = beliefs.sorbents
    doses = one_tank(sorbents.isotherms_at, sorbents.feed, sorbents.near).dose.reshape(len(rows), -1)
    found = pd.DataFrame(vars(Bounded.of(own, CONFIDENCE)) for own in doses)
    return found.assign(true=rows["dose"].to_numpy(), study=rows["study"].to_numpy())


def below_the_rest(table: pd.DataFrame) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    read = sorbkit.read(table)
    rows, material = read.frame.reset_index(drop=True), read.groups["material"]
    ce = (rows["ceiling"] - rows["q"]) * rows.get("dose", 1.0)
    is_low = ce < ce.groupby([material, rows["solute"]]).transform("max") / LOW_CE
    is_low &= (~is_low).groupby([material, rows["solute"]]).transform("sum") >= FEWEST_LEFT
    return [(table[~held_out], table[held_out]) for half in (0, 1) for held_out in [is_low & (material % 2 == half)]]


def level_splits(name: str, level: str, seed: int | None) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    table, fixed = load(name)
    if level == "below":
        return below_the_rest(table)
    if seed is None:
        return list(splits(table, fixed[level]))
    return [(table.iloc[a], table.iloc[b]) for a, b in group_folds(sorbkit.read(table).groups[level], seed)]


def scores(name: str, level: str, seed: int | None) -> dict:
    found = pd.concat([answers(*split) for split in level_splits(name, level, seed)])
    return {
        "table": name,
        "level": level,
        "flasks": len(found),
        "typical_error": np.exp(np.abs(np.log(found["value"] / found["true"])).median()),
        "coverage": found["true"].between(found["low"], found["high"]).mean(),
        "upper_end_enough": (found["true"] <= found["high"]).mean(),
        "high_over_low": (found["high"] / found["low"]).median(),
    }


if __name__ == "__main__":
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else None
    show([scores(name, level, seed) for name in LITERATURE for level in ("row", "below", "study")])
