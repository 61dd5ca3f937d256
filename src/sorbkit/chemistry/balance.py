"""The mass balance of a batch flask: what leaves the solution is on the adsorbent.

    q·m = (C0 − Ce)·V,   or   q = (C0 − Ce) / dose,   where dose = m/V

This is conservation of mass, as in equation 1 of doi:10.3390/w17192795. It assumes that the volume stays the same,
that the adsorbent starts clean, and that no solute is lost otherwise, as by precipitation.
"""

from typing import TypeVar

import numpy as np
import pandas as pd

# One value for each flask, as an array or a table's column. The result is of the same kind.
Values = TypeVar("Values", np.ndarray, pd.Series)

# A measured q up to this factor above the ceiling is measurement error: C0, mass and volume are each a little off.
# A tighter limit would reject honest flasks near complete removal, and a looser one would let slips through.
TOLERANCE = 1.05


def ceiling(c0: Values, dose: Values) -> Values:
    """The most that can be taken up: the mass balance at Ce = 0.

        ceiling = C0 / dose

    Parameters
    ----------
    c0 : array
        Initial concentration (mg/L).
    dose : array
        Mass of adsorbent per volume of solution (g/L).

    Returns
    -------
    array
        The ceiling (mg/g); NaN without adsorbent.

    Examples
    --------
    >>> ceiling(np.array([100.0, 100.0]), dose=np.array([2.0, 0.0])).tolist()
    [50.0, nan]
    """
    return c0 / np.where(dose > 0, dose, np.nan)


def uptake(c0: Values, ce: Values, dose: Values) -> Values:
    """Uptake, from the fall in concentration.

        q = (C0 − Ce) / dose

    Parameters
    ----------
    c0 : array
        Initial concentration (mg/L).
    ce : array
        Final concentration (mg/L).
    dose : array
        Mass of adsorbent per volume of solution (g/L).

    Returns
    -------
    array
        q (mg/g); negative if Ce is above C0, and NaN without adsorbent.

    Examples
    --------
    >>> uptake(np.array([100.0]), ce=np.array([20.0]), dose=np.array([2.0])).tolist()
    [40.0]
    """
    return ceiling(c0 - ce, dose)


def final_concentration(c0: Values, q: Values, dose: Values) -> Values:
    """What is left in solution: the mass balance solved for Ce.

        Ce = max(C0 − q·dose, 0)

    Parameters
    ----------
    c0 : array
        Initial concentration (mg/L).
    q : array
        Uptake (mg/g).
    dose : array
        Mass of adsorbent per volume of solution (g/L).

    Returns
    -------
    array
        Ce (mg/L); zero where q is above the ceiling.

    Examples
    --------
    >>> final_concentration(np.array([100.0]), q=np.array([40.0]), dose=np.array([2.0])).tolist()
    [20.0]
    """
    return np.maximum(c0 - q * dose, 0.0)


def removal(q: Values, ceiling: Values) -> Values:
    """The share of the solute that was taken up.

        removal = 100·(C0 − Ce) / C0 = 100·q / ceiling

    Parameters
    ----------
    q : array
        Uptake (mg/g).
    ceiling : array
        C0/dose (mg/g).

    Returns
    -------
    array
        Removal (%); NaN for a flask that held no solute.

    Examples
    --------
    >>> removal(np.array([40.0]), ceiling=np.array([50.0])).tolist()
    [80.0]
    """
    return 100 * q / np.where(ceiling > 0, ceiling, np.nan)
