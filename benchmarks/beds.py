"""Simulated beds: error and CPU time beside CADET, service times, and how near a linear driving force gets to PSDM.

python benchmarks/beds.py [PYTHON_WITH_CADET]

That Python needs `cadet-core`, `cadet-python` and `packaging`; CADET has no wheel for 3.11.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import show
from scipy.optimize import minimize_scalar

from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.chemistry.process.bed import Bed
from sorbkit.chemistry.process.breakthrough import breakthrough
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.mixtures import compete
from sorbkit.chemistry.process.service import service_time

HERE = Path(__file__).parent
REFERENCE = HERE.parent / "tests" / "chemistry" / "process" / "reference"
BED = Bed(height=10, diameter=1.5, mass=6, porosity=0.45, flow=8, dispersion=0.3)
LEAD = {"Pb": Isotherm(60, 0.2)}
PAIR = {"Pb": Isotherm(0.3 * 207.2, 40 / 207.2), "Cd": Isotherm(0.3 * 112.414, 6 / 112.414)}
FEED = 20.0
# Isotherms, rate (1/min), and the minutes between samples: enough of them to fall within the front.
CASES = {"a": (LEAD, 0.004, 60), "b": (PAIR, 0.004, 60), "a, sharp": (LEAD, 0.4, 2), "b, sharp": (PAIR, 0.4, 2)}
TARGET = 0.005
CADET_CELLS = [round(25 * 2 ** (step / 3)) for step in range(21)]
CADET_TOLERANCES = (1e-3, 1e-4, 1e-5, 1e-6)
CONVERGED = {"cells": 3200, "tolerance": 1e-8, "repeats": 1}


def timed(call: Callable[[], Any], repeats: int = 5) -> tuple[float, Any]:
    """The least CPU time (ms) of some repeats, and the result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = call()
        seconds.append(time.process_time() - start)
    return 1e3 * min(seconds), result


def cadet(python: str, isotherms: dict, rate: float, times: np.ndarray, settings: list[dict]) -> list[dict]:
    masses = {name: molar_mass(name) for name in isotherms}
    case = {
        "feed": [FEED / mass for mass in masses.values()],
        "capacity": [isotherms[name].qmax / mass for name, mass in masses.items()],
        "affinity": [isotherms[name].k * mass for name, mass in masses.items()],
        "rate": rate,
        "times": times.tolist(),
        **{name: getattr(BED, name) for name in ("height", "area", "porosity", "dispersion", "flow", "bulk_density")},
    }
    request = json.dumps({"case": case, "settings": settings})
    done = subprocess.run(
        [python, HERE / "peer_cadet.py"], input=request, stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout)


def beside_cadet(python: str, name: str) -> dict:
    """CADET is timed at its quickest setting that is good enough, found with the answer in hand and free of charge."""
    isotherms, rate, spacing = CASES[name]
    times = np.arange(0.0, 3601, spacing)
    converged = np.array(cadet(python, isotherms, rate, times, [CONVERGED])[0]["outlet"])
    own_ms, curve = timed(lambda: breakthrough(isotherms, dict.fromkeys(isotherms, FEED), BED, rate, times))
    own_error, runs = np.abs(curve.to_numpy() - converged).max(), []
    for cells in CADET_CELLS:
        settings = [{"cells": cells, "tolerance": tolerance, "repeats": 3} for tolerance in CADET_TOLERANCES]
        for run in cadet(python, isotherms, rate, times, settings):
            runs.append({"cells": cells, "ms": 1e3 * run["seconds"], "error": np.abs(run["outlet"] - converged).max()})
        if min(run["error"] for run in runs) <= own_error:
            break
    row = {"case": name, "cells": curve.attrs["cells"], "error_1e-3": 1e3 * own_error, "ms": own_ms}
    for label, error in {"equal": own_error, "target": TARGET}.items():
        best = min((run for run in runs if run["error"] <= error), key=lambda run: run["ms"])
        row |= {f"{label}_cells": best["cells"], f"{label}_ms": best["ms"], f"{label}_ratio": own_ms / best["ms"]}
    return row


def mass_balance(name: str) -> dict:
    """The area above each curve, against what the bed must hold in the end."""
    isotherms, rate, _ = CASES[name]
    feed, times = dict.fromkeys(isotherms, FEED), np.arange(0, 12_000, 0.25)
    held = compete(isotherms, pd.DataFrame([feed])).iloc[0] * BED.mass / (FEED * BED.flow / 1e3) + BED.residence_time
    area = np.trapezoid(1 - breakthrough(isotherms, feed, BED, rate, times), times, axis=0)
    return {"case": name, "imbalance_%": 100 * np.abs(area / held - 1).max()}


def service_times(solutes: list[str], draws: int = 100) -> dict:
    """Simulated biochars in a plant's bed, to a limit of 10⁻⁴ to 0.1 of the feed; the error is against a fine grid."""
    rng, bed = np.random.default_rng(0), Bed(height=150, diameter=100, mass=4e5, flow=8e4)
    feed, total_ms, errors = dict.fromkeys(solutes, 2.0), 0.0, []
    for draw in range(draws):
        isotherms = {
            name: Isotherm(rng.lognormal(3.5, 0.7), rng.lognormal(-2, 1.5), rng.uniform(0.2, 1)) for name in solutes
        }
        rate, ratio = rng.lognormal(-5, 1), 10 ** rng.uniform(-4, -1)
        limits = {name: ratio * c0 for name, c0 in feed.items()}
        ms, minutes = timed(lambda: service_time(isotherms, feed, limits, bed, rate), repeats=1)  # noqa: B023
        total_ms += ms
        if draw % 4 == 0 and minutes > 5 * bed.residence_time:
            times = minutes * np.linspace(0.9, 1.1, 2001)
            passed = (breakthrough(isotherms, feed, bed, rate, times, cells=400) > ratio).any(axis=1)
            errors.append(abs(minutes / passed.idxmax() - 1))
    return {"solutes": len(solutes), "seconds": total_ms / 1e3, "checked": len(errors), "worst_%": 100 * max(errors)}


def beside_psdm() -> list[dict]:
    """Trichloroethylene on activated carbon, where film, pore and surface diffusion set the rate."""
    psdm = pd.read_csv(REFERENCE / "column_c_psdm_tce.csv", encoding="utf-8", index_col="t_day")["psdm_fine"]
    bed = Bed(height=276.5, diameter=304.8, mass=9_071_847.4, porosity=0.44003, flow=2_146_199.8, dispersion=0)
    # Freundlich's 5026.04 (µg/g)(L/µg)^0.43 in mg, as a Sips isotherm that is far from full.
    c0, n, k = 50.0, 0.43, 1e-18
    isotherm = Isotherm(5026.04 * 1e3**n / 1e3 / k**n, k, n)
    # In cm, seconds and g/mL. The partition is q/C at the feed, per volume of grain.
    radius, grain_porosity, film, in_pores, on_surface = 0.0513, 0.641, 3.805767e-3, 8.527274e-6, 3.229310e-9
    partition = 0.803 * 1e3 * isotherm.uptake(c0) / c0
    in_grain = 60 * 15 * (on_surface + grain_porosity * in_pores / partition) / radius**2
    through_film = 60 * 3 * film / (radius * partition)
    days = np.arange(20, 45, 0.005)

    def curve(rate: float, at: np.ndarray) -> np.ndarray:
        return breakthrough({"TCE": isotherm}, {"TCE": c0}, bed, rate, 1440 * at)["TCE"].to_numpy()

    def error(rate: float) -> float:
        return np.abs(curve(rate, psdm.index.to_numpy()) - psdm).max()

    rates = {
        "Glueckauf's": in_grain,
        "with the film in series": 1 / (1 / in_grain + 1 / through_film),
        "fitted to this curve": minimize_scalar(error, bounds=(in_grain / 2, 2 * in_grain), options={"xatol": 1e-6}).x,
    }
    return [
        {"rate": name, "per_day": 1440 * rate, "error": error(rate)}
        | {f"days_to_{share}": days[np.argmax(curve(rate, days) > share)] for share in (0.05, 0.5, 0.95)}
        for name, rate in rates.items()
    ]


if __name__ == "__main__":
    for python in sys.argv[1:]:
        show([beside_cadet(python, name) for name in CASES])
    show([mass_balance(name) for name in CASES])
    show([service_times(["Pb"]), service_times(["Pb", "Cd"])])
    show(beside_psdm())
