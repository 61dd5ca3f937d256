"""Response surfaces: python benchmarks/surfaces.py

The published chromium design; the isotherm model beside the surface; and simulated tests of the optimum's interval.
"""

import os
from pathlib import Path

import numpy as np
from common import show

import sorbkit

CHROMIUM = Path(os.environ["SORBKIT_DATA"], "raw", "chromium_ccd.csv")
# NovaMdev's reanalysis of Bayuo et al., doi:10.1007/s13201-020-01213-3: the coded coefficients, and R².
PUBLISHED = [1.3467155, -0.0611862, 0.4161340, 0.6251593, 0.0014996, -0.0052487, 0.2346922]
PUBLISHED += [-0.1345196, -0.1698662, -0.0072717, 0.9764317]
DRAWS, NOISE = 500, 2.0


def chromium() -> dict:
    summary = sorbkit.surface(CHROMIUM).summary()
    [found], beside = summary["responses"].values(), summary["comparison"]
    differences = np.array([*found["coefficients"].values(), found["r2"]]) / PUBLISHED - 1
    rmse = {f"{name}_rmse": beside[name]["rmse"] for name in ("surface", "isotherm")}
    return {"largest_difference_%": 100 * np.abs(differences).max(), **rmse, "believe": beside["believe"]}


def simulated(kind: str, *, reduce: bool) -> dict:
    """Random quadratics in three factors, each of whose terms is absent half the time. One new run at the optimum."""
    rng, sheet = (
        np.random.default_rng(0),
        sorbkit.design(kind, dict.fromkeys(("First", "Middle", "Last"), "-1:1")).sheet,
    )
    settings, inside, promised = sheet.iloc[:, 2:5], [], []
    for _ in range(DRAWS):
        slopes = rng.normal(0, 4, 3) * rng.integers(2, size=3)
        bends = np.triu(rng.normal(0, 2, (3, 3)) - 3 * np.eye(3)) * rng.integers(2, size=(3, 3))

        def truth(x: np.ndarray, slopes: np.ndarray = slopes, bends: np.ndarray = bends) -> np.ndarray:
            return 50 + x @ slopes + ((x @ bends) * x).sum(axis=-1)

        measured = truth(settings.to_numpy()) + rng.normal(0, NOISE, len(settings))
        optimum = sorbkit.surface(settings.assign(Yield=measured), reduce=reduce).optimum
        predicted, true = optimum.predicted["Yield"], truth(np.array(list(optimum.settings.values())))
        inside.append(predicted.low <= true + rng.normal(0, NOISE) <= predicted.high)
        promised.append((predicted.value - true) / NOISE)
    return {"design": kind, "reduced": reduce, "coverage": np.mean(inside), "too_high_by_sd": np.mean(promised)}


if __name__ == "__main__":
    show([chromium()])
    show([simulated(kind, reduce=reduce) for kind in ("box-behnken", "central-composite") for reduce in (False, True)])
