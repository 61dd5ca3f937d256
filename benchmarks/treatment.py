"""`treat`'s dose for one tank, against flasks that its model has not seen: python benchmarks/treatment.py [SEED]

Each held-out flask poses a question: from its C0 down to its Ce, in its time. The answer should be its own dose.
Without a seed the fixed folds are used.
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


def scores(name: str, level: str, seed: int | None) -> dict:
    table, fixed = load(name)
    folds = fixed[level].copy()
    if seed is not None:
        for number, (_, held_out) in enumerate(group_folds(sorbkit.read(table).groups[level], seed)):
            folds.iloc[held_out] = number
    found = pd.concat([answers(*split) for split in splits(table, folds)])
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
    show([scores(name, level, seed) for name in LITERATURE for level in ("row", "study")])
