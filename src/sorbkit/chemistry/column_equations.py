"""Empirical breakthrough curves, each written by its half time so that its parameters are nearly independent.

Like those of `equations.py`, each must also take complex parameters. Any unit of time will do, or of volume.
"""

import numpy as np

# Above this, ln(1 + eᶻ) is z to rounding, and eᶻ would soon overflow.
_LARGE = 36.0
# In place of t = 0, whose logarithm is not finite.
_TINY = 1e-300


def logistic(time: np.ndarray, k: float, tau: float) -> np.ndarray:
    """The one curve that is known by the names of Yoon and Nelson, of Thomas, and of Bohart and Adams.

        C/C0 = 1 / (1 + exp(k·(τ − t)))

    Thomas' constants are kTh = k/C0 and q0 = C0·Q·τ/m, for a flow Q and a mass m. Bohart and Adams' are kBA = k/C0
    and N0 = C0·Q·τ/V, for a bed of volume V.

    Parameters
    ----------
    time : array
        Since the feed began (min).
    k : float
        Rate constant (1/min).
    tau : float
        Half time τ (min), at which C/C0 = 0.5.

    Returns
    -------
    array
        C/C0.

    References
    ----------
    Yoon, Y.H. and Nelson, J.H. (1984). Am. Ind. Hyg. Assoc. J. 45, 509–516. Chu, K.H. (2020). Chem. Eng. J. 380,
    122513, shows that the three are one.

    Examples
    --------
    >>> logistic(np.array([300.0, 400.0]), k=0.02, tau=300).round(4).tolist()
    [0.5, 0.8808]
    """
    return (1 + np.tanh(k * (time - tau) / 2)) / 2


def yan(time: np.ndarray, a: float, tau: float) -> np.ndarray:
    """Yan's dose–response curve: a logistic one in ln t, which starts at zero and has a long tail.

        C/C0 = 1 − 1 / (1 + (t/τ)^a),   where τ = q0·m / (C0·Q)

    Parameters
    ----------
    time : array
        Since the feed began (min).
    a : float
        Steepness; no unit.
    tau : float
        Half time τ (min).

    Returns
    -------
    array
        C/C0.

    References
    ----------
    Yan, G., Viraraghavan, T. and Chen, M. (2001). Adsorpt. Sci. Technol. 19, 25–43.

    Examples
    --------
    >>> yan(np.array([0.0, 100, 200]), a=2, tau=100).round(4).tolist()
    [0.0, 0.5, 0.8]
    """
    return (1 + np.tanh(a * (np.log(np.maximum(time, _TINY)) - np.log(tau)) / 2)) / 2


def clark_ln_a(r: float, tau: float, excess: float) -> float:
    """ln A of Clark's equation, from A = (2ⁿ⁻¹ − 1)·exp(r·τ). The arguments are those of `clark`."""
    return np.log(2**excess - 1) + r * tau


def clark(time: np.ndarray, r: float, tau: float, excess: float) -> np.ndarray:
    """Clark's curve, for a Freundlich isotherm q = KF·C^(1/n). With n = 2 it is the logistic curve.

        C/C0 = (1 + A·exp(−r·t))^(−1/(n − 1))

    Parameters
    ----------
    time : array
        Since the feed began (min).
    r : float
        Rate constant (1/min).
    tau : float
        Half time τ (min), which stands for A: see `clark_ln_a`.
    excess : float
        n − 1, which must be above zero.

    Returns
    -------
    array
        C/C0.

    References
    ----------
    Clark, R.M. (1987). Environ. Sci. Technol. 21, 573–580.

    Examples
    --------
    With n = 3, C/C0 is 1/√(1 + 3·exp(r·(τ − t))):

    >>> clark(np.array([0.0, 100]), r=np.log(5) / 100, tau=100, excess=2).round(4).tolist()
    [0.25, 0.5]
    """
    power = clark_ln_a(r, tau, excess) - r * time
    is_large = power.real > _LARGE
    return np.exp(-np.where(is_large, power, np.log1p(np.exp(np.where(is_large, 0, power)))) / excess)
