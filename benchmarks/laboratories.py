"""Single studies of `phosphate` as laboratories, against tuned SVR: python benchmarks/laboratories.py

Scored is every study with 50 to 100 distinct rows, on five folds of its rows.
"""

import logging
from functools import partial

import numpy as np
import pandas as pd
from common import Q, load, show

import sorbkit
from sorbkit.system.tasks import open_runner
from sorbkit.uncertainty.metrics import accuracy
from sorbkit.uncertainty.splits import group_folds


def score(table: pd.DataFrame, model: str | None) -> dict:
    logging.disable(logging.WARNING)
    predicted, covered = np.zeros(len(table)), np.zeros(len(table), bool)
    for train, test in group_folds(sorbkit.read(table).groups["row"], seed=0):
        result = sorbkit.fit(table.iloc[train], model=model, jobs=1).predict(table.iloc[test])
        predicted[test], covered[test] = result["q_pred"], result[Q].between(result["q_low"], result["q_high"])
    return {**vars(accuracy(table[Q].to_numpy(), predicted)), "coverage": covered.mean()}


if __name__ == "__main__":
    studies = [rows.dropna(axis=1, how="all") for _, rows in load("phosphate")[0].groupby("Study")]
    studies = [rows for rows in studies if 50 <= sorbkit.read(rows).count("row") <= 100]
    with open_runner(None, None) as runner:
        own, svr = (pd.DataFrame(runner.run("", [partial(score, rows, m) for rows in studies])) for m in (None, "svr"))
    show([{"model": name, "studies": len(studies), **each.median()} for name, each in (("default", own), ("svr", svr))])
    ratio = own["mae"] / svr["mae"]
    show([{"mae_against_svr": np.exp(np.log(ratio).mean()), "better_in": (ratio < 1).mean()}])
