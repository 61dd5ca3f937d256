"""Simulated tables, from isotherm, kinetics and mass balance. They show the program; they are no evidence."""

import numpy as np
import pandas as pd

# Every number in this file is invented to look plausible. They are the simulation's data, and come from no measurement.
LAB_RANGES = {
    "Red mud (g)": (0.0, 4.0),
    "Biomass (g)": (0.0, 4.0),
    "Pyrolysis temperature (°C)": (400.0, 1100.0),
    "pH": (3.0, 10.0),
    "Temperature (°C)": (15.0, 45.0),
}
# What a feedstock or a modification adds to ln qmax.
_FEEDSTOCKS = {
    "Rice straw": 0.25,
    "Pine sawdust": -0.35,
    "Peanut shell": -0.1,
    "Dairy manure": 0.4,
    "Sewage sludge": 0.1,
}
_MODIFICATIONS = {"None": 0.0, "KOH": 0.35, "HNO3": 0.1, "MgCl2": 0.7, "Fe3O4": 0.25}
# qmax (mg/g) before those effects.
_CAPACITIES = {"Pb(II)": 75.0, "Cd(II)": 28.0, "Cu(II)": 24.0, "Ni(II)": 15.0}


def flask(qmax: np.ndarray, kl: float, k: float, c0: np.ndarray, dose: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The uptake in a batch flask, from Langmuir's isotherm, the mass balance and a second-order rate.

    At equilibrium qe = qmax·KL·Ce / (1 + KL·Ce) = (C0 − Ce) / dose. So Ce is the positive root of
    KL·Ce² + b·Ce − C0 = 0, with b = 1 + KL·(qmax·dose − C0). On the way there, q = qe·k·t / (1 + k·t).

    Parameters
    ----------
    qmax : numpy.ndarray
        Langmuir's capacity (mg/g).
    kl : float
        Langmuir's affinity (L/mg).
    k : float
        The rate (1/min): the inverse of the half time, or k2·qe of the pseudo-second-order law.
    c0 : numpy.ndarray
        The initial concentration (mg/L).
    dose : numpy.ndarray
        Biochar per volume (g/L).
    time : numpy.ndarray
        The contact time (min).

    Returns
    -------
    numpy.ndarray
        q (mg/g).

    References
    ----------
    Langmuir (1918), Journal of the American Chemical Society 40, 1361.
    Ho and McKay (1999), Process Biochemistry 34, 451.

    Examples
    --------
    At Ce = 10 mg/L both the isotherm and the balance give 40 mg/g. After one half time there is half of that:

    >>> print(f"{flask(qmax=60, kl=0.2, k=0.1, c0=50, dose=1, time=10):.1f}")
    20.0
    """
    b = 1 + kl * (qmax * dose - c0)
    ce = (np.sqrt(b**2 + 4 * kl * c0) - b) / (2 * kl)
    qe = (c0 - ce) / dose
    return qe * k * time / (1 + k * time)


def _measured(q: np.ndarray, table: pd.DataFrame, noise: float, rng: np.random.Generator) -> np.ndarray:
    """q (mg/g) with log-normal noise, whose SD in ln q is `noise`, and kept under the ceiling."""
    ceiling = (table["C0 (mg/L)"] / table["Dose (g/L)"]).to_numpy()
    return np.minimum(q * rng.lognormal(0, noise, len(q)), ceiling).round(3)


def literature(seed: int = 0, studies: int = 25) -> pd.DataFrame:
    """A simulated compilation on Pb, Cd, Cu and Ni, with study effects, noise and gaps.

    Parameters
    ----------
    seed : int, default 0
        The same seed gives the same table.
    studies : int, default 25
        Each has one to three materials, of 16 rows each.

    Returns
    -------
    pandas.DataFrame
        Under headers as a compiler would type them.

    Examples
    --------
    >>> literature(studies=2)["Study"].unique().tolist()
    ['Simulated study 01', 'Simulated study 02']
    """
    rng = np.random.default_rng(seed)
    tables = []
    for study in range(1, studies + 1):
        feedstock, bias = rng.choice(list(_FEEDSTOCKS)), rng.normal(0, 0.3)
        base = {
            "C0 (mg/L)": rng.choice([50.0, 100, 200]),
            "Dose (g/L)": rng.choice([0.5, 1, 2, 4]),
            "pH": rng.choice([5.0, 5.5, 6]),
            "Contact time (min)": rng.choice([720.0, 1440]),
            "Temperature (°C)": rng.choice([20.0, 25, 30]),
        }
        series = {
            "C0 (mg/L)": [10, 25, 50, 100, 200, 400],
            "Contact time (min)": [5, 15, 30, 60, 180, 480],
            "pH": [2, 3, 4, 5],
        }
        runs = pd.DataFrame([base | {name: value} for name, values in series.items() for value in values])
        unreported = [
            name for name in ("Pore volume (cm3/g)", "Ash (%)", "N (%)", "Pyrolysis time (min)") if rng.random() < 0.2
        ]
        for index in range(rng.integers(1, 4)):
            heat = rng.choice([300, 400, 500, 600, 700])
            modification = rng.choice(list(_MODIFICATIONS)) if index else "None"
            solute = rng.choice(list(_CAPACITIES), p=[0.35, 0.35, 0.15, 0.15])
            area = np.exp(1.2 + heat / 200 + rng.normal(0, 0.6))
            ash = np.clip(22 + 35 * _FEEDSTOCKS[feedstock] + heat / 100 + rng.normal(0, 4), 2, 70)
            oxygen = (100 - ash) * (0.36 - heat / 2600) * rng.lognormal(0, 0.12)
            described = {
                "Study": f"Simulated study {study:02}",
                "Material": f"S{study:02}-{heat}{'abc'[index]}",
                "Solute": solute,
                "Feedstock": feedstock,
                "Modification": modification,
                "Pyrolysis temperature (°C)": heat,
                "Pyrolysis time (min)": rng.choice([60, 120, 240]),
                "Surface area (m2/g)": round(area, 1),
                "Pore volume (cm3/g)": round(area / 1200 * rng.lognormal(0, 0.3), 4),
                "C (%)": round(94 - ash - oxygen, 1),
                "H (%)": round(5.6 - heat / 170 + rng.normal(0, 0.2), 2),
                "O (%)": round(oxygen, 1),
                "N (%)": round(rng.uniform(0.4, 2.5), 2),
                "Ash (%)": round(ash, 1),
            }
            table = pd.DataFrame(described, index=runs.index).join(runs)
            strength = (
                bias
                + _FEEDSTOCKS[feedstock]
                + _MODIFICATIONS[modification]
                + 0.2 * np.log(area / 50)
                + rng.normal(0, 0.15)
            )
            qmax = _CAPACITIES[solute] * np.exp(strength) / (1 + np.exp(1.4 * (3.2 - runs["pH"])))
            kl, rate = rng.lognormal(-2.3, 0.4), rng.lognormal(-3, 0.4)
            q = flask(qmax, kl, rate, *(runs[name] for name in ("C0 (mg/L)", "Dose (g/L)", "Contact time (min)")))
            tables.append(
                table.assign(**dict.fromkeys(unreported, np.nan), **{"q (mg/g)": _measured(q, table, 0.04, rng)})
            )
    return pd.concat(tables, ignore_index=True)


def lab_truth(table: pd.DataFrame) -> np.ndarray:
    """The noise-free q (mg/g) of the simulated laboratory. More red mud moves the best pyrolysis temperature up."""
    mud, biomass, heat, ph, warmth = (table[name].to_numpy(float) for name in LAB_RANGES)
    off_best = ((mud - 2.6) / 2) ** 2 + ((biomass - 2.4) / 2.6) ** 2 + ((heat - 700 - 60 * mud) / 330) ** 2
    qmax = (8 + 52 * np.exp(-off_best)) * np.exp(-(((ph - 5.5) / 5) ** 2)) * (1 + 0.006 * (warmth - 25))
    conditions = (table[name].to_numpy(float) for name in ("C0 (mg/L)", "Dose (g/L)", "Contact time (min)"))
    return flask(qmax, 0.08, 0.015, *conditions)


def lab_measure(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The runs with a noisy q."""
    return table.assign(**{"q (mg/g)": _measured(lab_truth(table), table, 0.03, rng)})


def lab(seed: int = 0) -> pd.DataFrame:
    """A simulated laboratory's phosphate runs on red-mud biochar: one factor at a time, and 12 mixed runs.

    Parameters
    ----------
    seed : int, default 0
        The same seed gives the same table.

    Returns
    -------
    pandas.DataFrame
        95 runs around two recipes, under headers as an experimenter would type them.

    Examples
    --------
    >>> len(lab()), lab().columns[-1]
    (95, 'q (mg/g)')
    """
    rng = np.random.default_rng(seed)
    base = {
        "Red mud (g)": 2.0,
        "Biomass (g)": 3.0,
        "Pyrolysis temperature (°C)": 700.0,
        "pH": 7.0,
        "Temperature (°C)": 25.0,
        "Contact time (min)": 1440.0,
        "C0 (mg/L)": 100.0,
        "Dose (g/L)": 1.0,
    }
    series: dict[str, list[float]] = {
        "Red mud (g)": [0, 0.5, 1, 1.5, 2.5, 3.5, 4],
        "Biomass (g)": [0, 1, 2, 4],
        "Pyrolysis temperature (°C)": [400, 500, 600, 800, 900, 1100],
        "pH": [3, 4, 5, 6, 8, 10],
        "Temperature (°C)": [15, 35, 45],
        "Contact time (min)": [10, 30, 60, 120, 360, 720],
        "C0 (mg/L)": [10, 25, 50, 150, 250],
        "Dose (g/L)": [0.5, 2, 4],
    }
    second = base | {"Red mud (g)": 3.0, "Pyrolysis temperature (°C)": 1000.0}
    runs = [base, base, second] + [
        centre | {name: v} for centre in (base, second) for name, values in series.items() for v in values
    ]
    runs += [base | {name: rng.choice(series[name]) for name in list(LAB_RANGES)[:4]} for _ in range(95 - len(runs))]
    table = pd.DataFrame(runs).astype(float)
    return lab_measure(
        pd.DataFrame({"Study": "Simulated laboratory", "Solute": "phosphate"}, index=table.index).join(table), rng
    )
