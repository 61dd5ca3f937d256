"""`optimize` and `suggest --goal maximize` on the simulated laboratory: python benchmarks/planning.py [SEEDS]

The truth is simulated, so this tests the search; it is no evidence of accuracy on real biochar.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from common import Q, show
from scipy.optimize import differential_evolution

import sorbkit
from sorbkit.api.suggesting import bench_sheet
from sorbkit.report.plans import plan_tables
from sorbkit.system.tasks import open_runner
from sorbkit.tables.simulated import LAB_RANGES, lab, lab_measure, lab_truth

FIXED = {"C0 (mg/L)": 100.0, "Dose (g/L)": 1.0, "Contact time (min)": 1440.0}
MOST_RUNS = 90


def runs(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(np.atleast_2d(values), columns=list(LAB_RANGES)).assign(**FIXED)


def first_recipe(seed: int, optimum: float) -> dict:
    table = lab(seed)
    model = sorbkit.fit(table, seed=seed, jobs=1)
    recipe = plan_tables(model.optimize(fix=FIXED))["Recipes"][:1]
    truth, comparable = lab_truth(recipe)[0], table[(table[list(FIXED)] == pd.Series(FIXED)).all(axis=1)]
    measured = lab_truth(comparable.nlargest(1, Q))[0]
    return {
        "share_of_optimum": truth / optimum,
        "best_measured": measured / optimum,
        "no_worse": truth >= measured,
        "inside": recipe["q_low"][0] <= truth <= recipe["q_high"][0],
    }


def campaign(seed: int, optimum: float) -> dict:
    """Further runs, after 15 random ones, until one truly reaches 95% of the optimum; in batches of three."""
    rng, (low, high) = np.random.default_rng(seed), np.array(list(LAB_RANGES.values())).T
    drawn = runs(rng.uniform(low, high, (20000, len(low))))
    table, vary = lab_measure(drawn[:15], rng), {name: f"{a}:{b}" for name, (a, b) in LAB_RANGES.items()}
    while lab_truth(table).max() < 0.95 * optimum and len(table) < 15 + MOST_RUNS:
        sheet = bench_sheet(sorbkit.fit(table, seed=seed, jobs=1), None, 3, "maximize", vary, {}, sorbkit.Options())
        table = pd.concat([table, lab_measure(sheet[list(drawn)], rng)], ignore_index=True)
    return {"suggested": len(table) - 15, "random": max(int(np.argmax(lab_truth(drawn) >= 0.95 * optimum)) - 14, 0)}


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
    best = -differential_evolution(lambda x: -lab_truth(runs(x))[0], list(LAB_RANGES.values()), rng=0).fun
    with open_runner(None, None) as runner:
        for job in (first_recipe, campaign):
            results = pd.DataFrame(runner.run("", [partial(job, seed, best) for seed in seeds])).astype(float)
            show([{"over seeds": how, **results.agg(how)} for how in ("median", "mean", "min", "max")])
