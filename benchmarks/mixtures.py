"""`compete` beside pyIAST on 1,000 simulated mixtures: CPU time, failures, and answers that break the theory.

python benchmarks/mixtures.py PYTHON_WITH_PYIAST

That Python needs `pyiast`, and what it imports without saying so: `six`, `pandas` and `matplotlib`.
"""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
from beds import HERE, timed
from common import show
from scipy.optimize import brentq

from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.mixtures import compete

# Capacity (mmol/g), affinity (L/mmol) and n.
CASES = {
    "binary": [(0.3, 40, 1), (0.15, 6, 1)],
    "ternary": [(0.3, 40, 1), (0.45, 8, 0.8), (0.15, 6, 1.2)],
}
MASSES = {"Pb": 207.2, "Cu": 63.546, "Cd": 112.414}
MIXTURES = 1000
# A loading that is further than this from the plain solution, as a share, is wrong.
RIGHT = 1e-4


def plain_solution(constants: list[tuple], ce: np.ndarray) -> np.ndarray:
    """One mixture by Brent's method, sharing no code with either program."""
    capacity, affinity, n = np.array(constants).T

    def shares(pressure: float) -> np.ndarray:
        return ce * affinity / np.expm1(n * pressure / capacity) ** (1 / n)

    pressure = brentq(lambda pressure: shares(pressure).sum() - 1, 1e-9, 20, xtol=1e-16)
    return shares(pressure) / (shares(pressure) / (capacity * -np.expm1(-n * pressure / capacity))).sum()


def measure(python: str, name: str) -> list[dict]:
    constants = CASES[name]
    masses = pd.Series(MASSES).iloc[: len(constants)]
    ce = 10 ** np.random.default_rng(0).uniform(-3, 0.5, (MIXTURES, len(constants)))
    isotherms = {
        solute: Isotherm(capacity * mass, affinity / mass, n)
        for (solute, mass), (capacity, affinity, n) in zip(masses.items(), constants, strict=True)
    }
    frame = pd.DataFrame(ce, columns=masses.index) * masses
    own_ms, own = timed(lambda: compete(isotherms, frame), repeats=20)
    request = json.dumps({"isotherms": constants, "ce": ce.tolist()})
    done = subprocess.run(
        [python, HERE / "peer_pyiast.py"], input=request, stdout=subprocess.PIPE, text=True, check=True
    )
    peer, exact = json.loads(done.stdout), np.array([plain_solution(constants, row) for row in ce])
    rows = []
    for program, ms, q in [("sorbkit", own_ms, own / masses), ("pyIAST", 1e3 * peer["seconds"], peer["q"])]:
        error = np.abs(np.array(q) / exact - 1).max(axis=1)
        rows.append(
            {
                "case": name,
                "program": program,
                "ms": ms,
                "times_sorbkit": ms / own_ms,
                "failed": np.isnan(error).sum(),
                "wrong": (error > RIGHT).sum(),
                "worst_error": f"{np.nanmax(error):.0e}",
            }
        )
    return rows


if __name__ == "__main__":
    show([row for name in CASES for row in measure(sys.argv[1], name)])
