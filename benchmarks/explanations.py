"""Do SHAP values hold still? python benchmarks/explanations.py

Each table's sample of rows is explained with four seeds. The reference is the mean of eight other seeds.
"""

import time
from itertools import combinations

import numpy as np
from common import LITERATURE, path_of, show

import sorbkit
from sorbkit.analysis.explanations.sampling import LEADING, TIED_WITHIN
from sorbkit.analysis.explanations.shapley import explain_rows
from sorbkit.system.tasks import Runner, open_runner

SEEDS, REFERENCE_SEEDS = range(4), range(100, 108)
CASES = [
    *((name, None) for name in (*LITERATURE, "lab_calcium")),
    ("metals", "catboost"),
    ("trace_ions", "random_forest"),
    ("lab_sludge", "svr"),
]


def leaders(values: np.ndarray) -> np.ndarray:
    return np.argsort(-np.abs(values))[:, :LEADING]


def measure(name: str, regressor: str | None, runner: Runner) -> dict:
    predictor = sorbkit.fit(path_of(name), model=regressor, trials=3 if regressor else None).predictor
    start = time.perf_counter()
    samples = [explain_rows(predictor, None, runner, seed) for seed in SEEDS]
    seconds = (time.perf_counter() - start) / len(SEEDS)
    reference = sum(explain_rows(predictor, None, runner, seed).columns.values for seed in REFERENCE_SEEDS)
    sizes = -np.sort(-reference.abs().to_numpy())
    differ = sizes[:, 1 : LEADING + 1] < (1 - TIED_WITHIN) * sizes[:, :LEADING]

    values = [sample.columns.values[reference.columns].to_numpy() for sample in samples]
    errors = [sample.columns.errors[reference.columns].to_numpy() for sample in samples]
    pairs = list(combinations(range(len(SEEDS)), 2))
    same_three = np.mean([(np.sort(leaders(values[a])) == np.sort(leaders(values[b]))).all(1) for a, b in pairs], 0)
    same_order = np.mean([(leaders(values[a]) == leaders(values[b])).all(1) for a, b in pairs], 0)
    within = [np.abs(values[a] - values[b]) <= 2 * np.hypot(errors[a], errors[b]) + 1e-9 for a, b in pairs]
    importance = (reference / len(REFERENCE_SEEDS)).abs().mean().nlargest(8)
    return {
        "table": name,
        "model": regressor or "default",
        "rows": len(reference),
        "third differs": differ[:, -1].sum(),
        "same three there": same_three[differ[:, -1]].mean(),
        "all differ": differ.all(1).sum(),
        "same order there": same_order[differ.all(1)].mean(),
        "same three, all rows": same_three.mean(),
        "typical error": np.mean([sample.typical_error for sample in samples]),
        "within 2 errors": np.mean(within),
        "importance off": max((sample.columns.importance / importance - 1).abs().max() for sample in samples),
        "seconds": seconds,
    }


if __name__ == "__main__":
    with open_runner(None, None) as runner:
        show([measure(name, regressor, runner) for name, regressor in CASES])
