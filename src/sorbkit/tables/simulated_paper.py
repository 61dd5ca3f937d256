"""A simulated laboratory that did every usual experiment. It shows the program; it is no evidence."""

from typing import Any

import numpy as np
import pandas as pd

from sorbkit.chemistry.equations import GAS_CONSTANT, ZERO_CELSIUS
from sorbkit.tables.simulated import flask

# Every number in this file is invented. These are the truths that `curves` should find again.
CAPACITIES = {"BC500": 55.0, "Mg-BC500": 110.0}  # mg/g
AFFINITY, RATE = 0.08, 0.05  # L/mg and 1/min, at 25 °C
ENTHALPY, ACTIVATION = 20.0, 25.0  # kJ/mol
LOSS_PER_CYCLE = 0.08  # of the capacity
# How far each ion lowers the affinity, for each mM.
_COMPETITION = {"None": 0.0, "Na+": 0.0, "Ca2+": 0.1, "Mg2+": 0.05}
# The SD of ln Ce, and of the desorption (%).
_NOISE, _DESORPTION_NOISE = 0.015, 1.0
_REPLICATES = 3
# The rate (1/min) of the other series, which are at equilibrium.
_AT_ONCE = 1e6

_C0, _DOSE, _TIME, _DEGREES = "C0 (mg/L)", "Dose (g/L)", "Time (min)", "Temperature (°C)"
_ION, _AMOUNT = "Coexisting ion", "Coexisting ion concentration (mM)"
_USUAL = {_C0: 100, _DOSE: 1, "pH": 5, _DEGREES: 25, _TIME: 1440, _ION: "None", _AMOUNT: 0, "Cycle": 1}
_TEMPERATURES = (15, 25, 35)
_EXPERIMENTS: dict[str, list[dict[str, Any]]] = {
    "pH": [{"pH": ph} for ph in (2, 3, 4, 5)],
    "Dose": [{_DOSE: dose} for dose in (0.25, 0.5, 1, 2, 4)],
    "Kinetics": [{_DEGREES: t, _TIME: time} for t in _TEMPERATURES for time in (5, 10, 20, 40, 60, 120, 240, 480)],
    "Isotherm": [{_DEGREES: t, _C0: c0} for t in _TEMPERATURES for c0 in (10, 25, 50, 75, 100, 150, 200, 300)],
    "Ions": [{}, *({_ION: ion, _AMOUNT: amount} for ion in list(_COMPETITION)[1:] for amount in (1, 10))],
    "Reuse": [{"Cycle": cycle} for cycle in range(1, 6)],
}


def paper(seed: int = 0) -> pd.DataFrame:
    """Pb on two simulated biochars, in triplicate: pH, dose, kinetics, isotherms, coexisting ions and reuse.

    Parameters
    ----------
    seed : int, default 0
        The same seed gives the same table.

    Returns
    -------
    pandas.DataFrame
        A row for each flask, under headers as an experimenter would type them.

    Examples
    --------
    >>> paper()["Series"].unique().tolist()
    ['pH', 'Dose', 'Kinetics', 'Isotherm', 'Ions', 'Reuse']
    """
    table = pd.DataFrame(
        {"Study": "Simulated laboratory", "Series": series, "Biochar": material, "Solute": "Pb(II)"} | _USUAL | setting
        for series, settings in _EXPERIMENTS.items()
        for material in CAPACITIES
        for setting in settings
        for _ in range(_REPLICATES)
    )
    warming = (1 / (25 + ZERO_CELSIUS) - 1 / (table[_DEGREES] + ZERO_CELSIUS)) / GAS_CONSTANT
    protonated = (1 + 10.0 ** (3 - table["pH"])) / (1 + 10.0 ** (3 - 5))
    qmax = table["Biochar"].map(CAPACITIES) * (1 - LOSS_PER_CYCLE) ** (table["Cycle"] - 1) / protonated
    kl = AFFINITY * np.exp(ENTHALPY * warming) / (1 + table[_ION].map(_COMPETITION) * table[_AMOUNT])
    rate = (RATE * np.exp(ACTIVATION * warming)).where(table["Series"] == "Kinetics", _AT_ONCE)
    q = flask(qmax, kl, rate, table[_C0], table[_DOSE], table[_TIME])
    rng = np.random.default_rng(seed)
    ce = (table[_C0] - q * table[_DOSE]) * rng.lognormal(0, _NOISE, len(table))
    desorption = (98 - 2 * table["Cycle"] + rng.normal(0, _DESORPTION_NOISE, len(table))).round(1)
    return table.assign(**{"Ce (mg/L)": ce.round(2), "Desorption (%)": desorption.where(table["Series"] == "Reuse")})
