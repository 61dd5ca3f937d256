"""The solutes on which a model has no skill. The limits are sorbkit's own judgement, and no standard of the field."""

import numpy as np
import pandas as pd

from sorbkit.uncertainty.metrics import accuracy, log_errors, residual_log_errors

# A typical error of q up to this factor leaves a dose about right.
GOOD_ERROR = 1.25
# An estimate of q or of Ce that is typically off by this factor is of no use, even where a guess is worse.
USELESS_ERROR = 3
# With fewer rows than this, one slip can set the median error.
_FEWEST_ROWS = 3
# The median of fewer rows than this lies so close to them that no honest prediction could be expected to beat it.
_FEWEST_FOR_A_GUESS = 10


def _is_useless(errors: np.ndarray) -> bool:
    known = errors[~np.isnan(errors)]
    return len(known) >= _FEWEST_ROWS and bool(np.median(known) >= np.log(USELESS_ERROR))


def _loses_to_a_guess(measured: np.ndarray, predicted: np.ndarray) -> bool:
    if len(measured) < _FEWEST_FOR_A_GUESS:
        return False
    model, guess = accuracy(measured, predicted), accuracy(measured, np.full(len(measured), np.median(measured)))
    return model.typical_error > GOOD_ERROR and model.typical_error >= guess.typical_error and model.mae >= guess.mae


def solutes_without_skill(
    measured: np.ndarray, predicted: np.ndarray, ceiling: np.ndarray, solutes: np.ndarray
) -> list[str]:
    """The solutes whose held-out predictions are of no use, although those of the whole table may look good.

    A solute is named if either holds:

    - its q or its Ce/C0 is typically off by ×3 or more, over at least 3 rows;
    - its q is typically off by over ×1.25, over at least 10 rows, and guessing its median q for every row does as
      well, both in typical error and in MAE.

    R² is not used: over a narrow range of q it is negative even for close predictions. A solute with too few rows to
    tell is not named.

    Parameters
    ----------
    measured, predicted : array
        Uptake q (mg/g), each row predicted by a model that had not seen it.
    ceiling : array
        C0/dose (mg/g); NaN where it is not known.
    solutes : array
        Each row's solute. Rows with a gap are passed over.

    Returns
    -------
    list of str
        In alphabetical order.

    Examples
    --------
    >>> solutes = np.repeat(["As(III)", "Pb(II)"], 3)
    >>> measured, predicted = np.array([1.0, 2, 3, 40, 50, 60]), np.array([5.0, 9, 12, 44, 48, 57])
    >>> solutes_without_skill(measured, predicted, np.full(6, 100.0), solutes)
    ['As(III)']
    """
    of_q, of_residual = log_errors(measured, predicted), residual_log_errors(measured, predicted, ceiling)
    return sorted(
        str(solute)
        for solute, rows in pd.Series(measured).groupby(np.asarray(solutes)).indices.items()
        if _is_useless(of_q[rows])
        or _is_useless(of_residual[rows])
        or _loses_to_a_guess(measured[rows], predicted[rows])
    )
