"""Where a Sips isotherm meets the mass balance of a batch flask."""

import numpy as np
from scipy.special import expit, log_expit

# The root is sought between these logits: from a removal of 10⁻²⁶ to a residual of 10⁻⁸⁷ of C0.
_LEAST_LOGIT, _MOST_LOGIT = -60.0, 200.0
# Where the capacity just about equals the load, the slope is next to nothing and a full step would overshoot.
_LONGEST_STEP = 8.0
# Newton's method doubles its digits at each step, so after a step this small the root is exact to about 10⁻¹².
_SETTLED, _MOST_STEPS = 1e-6, 80
# Guards a division by zero.
_TINY = 1e-300


def removal_logit(
    ln_sites: np.ndarray, ln_strength: np.ndarray, n: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray:
    """The share r of the solute that a flask takes up, as ln(r / (1 − r)).

    By the mass balance q = r·ceiling and Ce = (1 − r)·C0. Put into q = qmax·(K·Ce)ⁿ / (1 + (K·Ce)ⁿ), they give

        r = sites·x / (1 + x),   where x = (strength·(1 − r))ⁿ

    The left side rises with r and the right side falls, so there is one root. It is found by Newton's method on the
    logarithm of both sides, kept inside a bracket. The logit keeps its digits at both ends, where r or Ce is tiny.

    Parameters
    ----------
    ln_sites : array
        ln(qmax / ceiling): how many times over the adsorbent could hold the flask's solute.
    ln_strength : array
        ln(K·C0), with K in L/mg and C0 in mg/L.
    n : array
        Sips' exponent, above zero; 1 is Langmuir's isotherm.
    start : array, optional
        A guess at the result, which saves steps.

    Returns
    -------
    array
        No unit.

    References
    ----------
    Sips, R. (1948). J. Chem. Phys. 16, 490–495. doi:10.1063/1.1746922

    Examples
    --------
    With qmax 60 mg/g and K 0.2 L/mg, 1 g/L takes 50 mg/L down to 10:

    >>> logit = removal_logit(np.log([60 / 50]), np.log([0.2 * 50]), n=np.ones(1))
    >>> (50 * expit(-logit)).round(6).tolist()
    [10.0]
    """
    logit = np.zeros(len(ln_sites)) if start is None else start.copy()
    low, high = np.full(len(logit), _LEAST_LOGIT), np.full(len(logit), _MOST_LOGIT)
    # Each flask stops by itself, so that its result does not depend on which others are solved with it.
    unsettled, x = np.arange(len(logit)), logit
    for _ in range(_MOST_STEPS):
        ln_taken = log_expit(x)
        ln_left = ln_taken - x
        loading = n * (ln_strength + ln_left)
        excess = ln_taken - ln_sites - log_expit(loading)
        slope = np.exp(ln_left) + n * np.exp(ln_taken) * expit(-loading)
        low, high = np.where(excess < 0, x, low), np.where(excess < 0, high, x)
        newton = x - np.clip(excess / (slope + _TINY), -_LONGEST_STEP, _LONGEST_STEP)
        moved = np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
        going = np.abs(moved - x) > _SETTLED
        logit[unsettled] = moved
        if not going.any():
            break
        unsettled, x, low, high, ln_sites, ln_strength, n = (
            values[going] for values in (unsettled, moved, low, high, ln_sites, ln_strength, n)
        )
    return logit
