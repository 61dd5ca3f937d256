"""Simulated flasks of two or three metals, from the extended Langmuir isotherm and nothing of sorbkit's."""

import itertools

import numpy as np
import pandas as pd
from scipy.optimize import brentq

MASS = {"Pb": 207.2, "Cd": 112.414, "Cu": 63.546}
# One capacity in moles (mmol/g), for which ideal adsorbed solution theory is the extended Langmuir isotherm.
CAPACITY = 0.3
QMAX = {name: CAPACITY * mass for name, mass in MASS.items()}
K = {"Pb": 0.2, "Cd": 0.05, "Cu": 0.15}
LEVELS = (5, 10, 20, 40, 80, 160)


def flask(c0, dose, shared=1.0):
    """Ce by solute. Only the share `shared` of the sites is open to all; each solute has the rest to itself."""

    def left(name, free):
        def balance(c):
            own = K[name] * c
            return c + dose * QMAX[name] * (shared * own * free + (1 - shared) * own / (1 + own)) - c0[name]

        return brentq(balance, 0, c0[name]) if c0[name] else 0.0

    free = brentq(lambda free: free * (1 + sum(K[name] * left(name, free) for name in c0)) - 1, 0, 1)
    return {name: left(name, free) for name in c0}


def waters(singles=True, mixtures=True):
    found = [{"Pb": c, "Cd": 0} for c in LEVELS] + [{"Pb": 0, "Cd": c} for c in LEVELS] if singles else []
    return found + [{"Pb": a, "Cd": b} for a, b in itertools.product((10, 20, 40, 80), repeat=2) if mixtures]


def wide(contents, shared=1.0, noise=0.0, dose=1.0, seed=0):
    rng, rows = np.random.default_rng(seed), []
    for c0 in contents:
        ce = {f"Ce {name} (mg/L)": c * rng.lognormal(0, noise) for name, c in flask(c0, dose, shared).items()}
        rows.append({f"C0 {name} (mg/L)": c for name, c in c0.items()} | {"Dose (g/L)": dose} | ce)
    return pd.DataFrame(rows)


def long(contents, **options):
    rows = [
        {"Flask": f"F{number + 1}", "Solute": name, "C0 (mg/L)": c0, "Dose (g/L)": row["Dose (g/L)"]}
        | {"Ce (mg/L)": row[f"Ce {name} (mg/L)"]}
        for (number, row), own in zip(wide(contents, **options).iterrows(), contents, strict=True)
        for name, c0 in own.items()
        if c0
    ]
    return pd.DataFrame(rows)
