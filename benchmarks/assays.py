"""Calibration on assays of a material from an unseen study: python benchmarks/assays.py [TABLE...]

Scored are materials with ten or more distinct conditions, first replicate only, without the assays themselves.
"""

import logging
import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from common import LITERATURE, Q, load, show, splits
from scipy.spatial.distance import cdist

import sorbkit
from sorbkit.experiments.derived import ceilings
from sorbkit.models.features import Encoder
from sorbkit.uncertainty.metrics import accuracy, group_mean, inside

# A solute's seven descriptors together weigh like one condition.
SOLUTE_WEIGHT = 0.4


def alone(model: sorbkit.Model, assays: pd.DataFrame, rest: pd.DataFrame) -> np.ndarray:
    """The control: interpolate the same assays' ln q over the conditions, with no literature model."""
    known, new = (model.query(rows).frame for rows in (assays, rest))
    encoder = Encoder(model.predictor.train)
    weights = np.where(encoder.with_role("solute"), SOLUTE_WEIGHT, 1.0)
    a, b = ((encoder.standard(encoder.matrix(frame)) * weights)[:, ~encoder.of_material] for frame in (known, new))
    logs = np.log(assays[Q].to_numpy())
    weights = np.linalg.solve(0.5 + 0.7 * np.exp(-cdist(a, a) / 2) + 0.02 * np.eye(len(a)), logs - logs.mean())
    return np.minimum(np.exp(logs.mean() + (0.5 + 0.7 * np.exp(-cdist(b, a) / 2)) @ weights), ceilings(new))


def score(name: str) -> list[dict]:
    table, folds = load(name)
    ceiling, results, rng = pd.Series(ceilings(sorbkit.read(table).frame)), defaultdict(list), np.random.default_rng(0)
    for train, test in splits(table, folds["study"]):
        model = sorbkit.fit(train)
        for key, rows in test[~test.drop(columns=Q).duplicated()].groupby(["Study", "Material"]):
            if len(rows) < 10:
                continue
            asked, label = rows.drop(columns=Q), {"material": "/".join(key)}
            results[0, "blind"].append(model.predict(asked).assign(**label))
            for count in (1, 3, 5):
                chosen = model.suggest(asked, count).index
                for how, picks in (("chosen", chosen), ("random", rng.choice(rows.index, count, replace=False))):
                    results[count, how].append(
                        model.calibrate(rows.loc[picks]).predict(asked.drop(picks)).assign(**label)
                    )
                rest = asked.drop(chosen)
                results[count, "alone"].append(
                    rest.assign(q_pred=alone(model, rows.loc[chosen], rest), q_low=np.nan, q_high=np.nan, **label)
                )
    scores = []
    for (count, how), parts in results.items():
        rows = pd.concat(parts)
        q, low, high = table[Q][rows.index].to_numpy(), rows["q_low"].to_numpy(), rows["q_high"].to_numpy()
        coverage = group_mean(inside(q, low, high, ceiling[rows.index].to_numpy()), rows["material"].to_numpy())
        scores.append(
            {
                "table": name,
                "materials": len(parts),
                "assays": count,
                "how": how,
                **vars(accuracy(q, rows["q_pred"].to_numpy())),
                "coverage": np.nan if how == "alone" else coverage,
                "log_width": np.median(np.log(high / np.maximum(low, 1e-12))),
            }
        )
    return scores


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name in sys.argv[1:] or LITERATURE:
        show(score(name))
