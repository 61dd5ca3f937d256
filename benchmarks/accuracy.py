"""Score `sorbkit.fit` and `predict` on the fixed folds: python benchmarks/accuracy.py [TABLE...]"""

import sys

import numpy as np
import pandas as pd
from common import LABS, LITERATURE, Q, load, show, splits

import sorbkit
from sorbkit.analysis.scores.measures import ranking
from sorbkit.experiments.derived import ceilings
from sorbkit.uncertainty.metrics import accuracy, group_mean, inside, log_errors, residual_error

POINTS, ROUNDING = 60, 1e-9


def curve_faults(model: sorbkit.Model, test: pd.DataFrame) -> pd.Series:
    """For sweeps from a tenth to ten times a held-out row's: does q fall with C0 or time, or removal with the dose?"""
    faults = []
    for header in (h for h in ("C0 (mg/L)", "C0/dose (mg/g)", "Contact time (min)", "Dose (g/L)") if h in test):
        rows = test.sample(10, random_state=0).drop(columns=Q)
        rows = rows.loc[rows.index.repeat(POINTS)].reset_index(drop=True)
        rows[header] *= np.tile(np.geomspace(0.1, 10, POINTS), 10)
        swept = (
            model.predict(rows)["removal_pred" if header.startswith("Dose") else "q_pred"].to_numpy().reshape(10, -1)
        )
        faults += list((np.diff(swept) < -ROUNDING * swept[:, 1:]).any(1))
    return pd.Series(faults)


def score(name: str, level: str, table: pd.DataFrame, folds: pd.Series) -> dict:
    parts, faults = [], []
    for train, test in splits(table, folds):
        model = sorbkit.fit(train)
        parts.append(model.predict(test.drop(columns=Q)))
        faults.append(curve_faults(model, test))
    result, known = pd.concat(parts).sort_index(), sorbkit.read(table)
    q, low, high = (result[column].to_numpy() for column in ("q_pred", "q_low", "q_high"))
    ceiling, study, swept = ceilings(known.frame), known.groups["study"], pd.concat(faults)
    return {
        "table": name,
        "level": level,
        **vars(accuracy(known.q, q)),
        "residual_error": residual_error(known.q, q, ceiling),
        "coverage": group_mean(inside(known.q, low, high, ceiling), known.groups[level]),
        "width": np.sqrt(np.median(high / np.maximum(low, 1e-12))),
        "width_mg": np.median(high - low),
        "impossible": np.mean((low < 0) | (high > ceiling)),
        "study_mae": group_mean(np.abs(q - known.q), study),
        "study_error": np.exp(pd.Series(log_errors(known.q, q)).groupby(study).median().mean()),
        "ranked": ranking(known, q, folds.to_numpy()).correct if level != "row" else None,
        "falls": swept.mean(),
    }


if __name__ == "__main__":
    for name in sys.argv[1:] or (*LITERATURE, *LABS):
        table, folds = load(name)
        show([score(name, level, table, folds[level]) for level in folds])
