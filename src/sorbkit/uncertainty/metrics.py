"""Errors of predictions: of the uptake q, and of the share that is left in solution."""

from dataclasses import dataclass

import numpy as np

from sorbkit.chemistry.balance import TOLERANCE

# Values whose SD (mg/g), or variance, is below this differ only by rounding, so a ratio to it would mean nothing.
_LEAST_SD, _LEAST_VARIANCE = 1e-12, 1e-24
# A measurement on its bound must not fall outside by rounding. This is a share of the bound.
_ROUNDING = 1e-9
# Ce/C0 is 1 − q/ceiling, and q is seldom reported to better than 1%. A smaller residual is mostly rounding.
RESIDUAL_FLOOR = 0.01


@dataclass(frozen=True)
class Accuracy:
    """R², RMSE and MAE (mg/g), and the factor within which half the predictions lie."""

    r2: float
    rmse: float
    mae: float
    typical_error: float


@dataclass(frozen=True)
class PublishedMetrics:
    """The "R²", "RMSE" and "PBIAS" of doi:10.3390/w17192795 under their true names, and the signed bias."""

    squared_correlation: float
    normalised_rmse: float
    absolute_error_percent: float
    bias_percent: float


def log_errors(measured: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Each prediction's error as a log ratio, so that double and half are equally wrong.

        |ln(predicted / measured)|

    Parameters
    ----------
    measured, predicted : array
        Uptake q (mg/g), one for each row.

    Returns
    -------
    array
        No unit. NaN where the measured q is not positive, and infinite where only the prediction is not.

    References
    ----------
    The size of the log accuracy ratio of Morley et al. (2018), cited at `typical_error`.

    Examples
    --------
    >>> log_errors(np.array([10.0, 10.0, 0.0]), np.array([20.0, 5.0, 1.0])).round(3).tolist()
    [0.693, 0.693, nan]
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(measured > 0, np.abs(np.log(np.maximum(predicted, 0) / measured)), np.nan)


def typical_error(measured: np.ndarray, predicted: np.ndarray) -> float:
    """The factor within which half the predictions lie.

        exp(median |ln(predicted / measured)|),  over the rows whose measured q is above zero

    Parameters
    ----------
    measured, predicted : array
        Uptake q (mg/g), one for each row.

    Returns
    -------
    float
        A factor of 1 or more; NaN if no measured q is positive.

    References
    ----------
    Morley, S. K., Brito, T. V. and Welling, D. T. (2018). Space Weather 16, 69–88. doi:10.1002/2017SW001669
    Their median symmetric accuracy is 100·(this − 1)%.

    Examples
    --------
    >>> round(typical_error(np.array([10.0, 10.0, 10.0]), np.array([10.0, 5.0, 40.0])), 3)  # of ×1, ×2 and ×4
    2.0
    """
    errors = log_errors(measured, predicted)[measured > 0]
    return float(np.exp(np.median(errors))) if len(errors) else float("nan")


def residual_log_errors(measured: np.ndarray, predicted: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """Each prediction's error in the residual, the share of the solute that is left, as a log ratio.

        |ln(predicted residual / measured residual)|,  residual = Ce/C0 = 1 − q/ceiling, and at least 0.01

    Where both are at that floor, their ratio is unknown. Counting it as 1 would flatter the model as q does.

    Parameters
    ----------
    measured, predicted : array
        Uptake q (mg/g), one for each row.
    ceiling : array
        C0/dose (mg/g); NaN where it is not known.

    Returns
    -------
    array
        No unit. NaN without a positive ceiling, and where both residuals are at the floor.

    References
    ----------
    The flask's mass balance, in the log ratio of `log_errors`. The floor is sorbkit's own.

    Examples
    --------
    >>> residual_log_errors(np.array([90.0, 100.0]), np.array([80.0, 99.5]), np.full(2, 100.0)).round(3).tolist()
    [0.693, nan]
    """
    ceiling = np.where(ceiling > 0, ceiling, np.nan)
    left, predicted_left = (np.maximum(1 - q / ceiling, RESIDUAL_FLOOR) for q in (measured, predicted))
    above_floor = np.maximum(left, predicted_left) > RESIDUAL_FLOOR * (1 + _ROUNDING)
    return np.where(above_floor, log_errors(left, predicted_left), np.nan)


def residual_error(measured: np.ndarray, predicted: np.ndarray, ceiling: np.ndarray) -> float:
    """The typical error of Ce/C0: the factor within which half the predicted residuals lie.

        exp(median of the `residual_log_errors`),  over the rows that have one

    Near complete removal q is close to the ceiling whatever the model knows, and only this error is telling. Where
    little is removed, Ce is close to C0 whatever the model knows, and only the `typical_error` of q is.

    Parameters
    ----------
    measured, predicted : array
        Uptake q (mg/g), one for each row.
    ceiling : array
        C0/dose (mg/g); NaN where it is not known.

    Returns
    -------
    float
        A factor of 1 or more; NaN if no row has a ceiling and a residual, measured or predicted, above 1% of C0.

    References
    ----------
    The measure of Morley et al. (2018), cited at `typical_error`, applied to the residual.

    Examples
    --------
    >>> round(residual_error(np.array([98.0]), np.array([94.0]), np.array([100.0])), 3)  # q is off by only 4%
    3.0
    """
    errors = residual_log_errors(measured, predicted, ceiling)
    errors = errors[~np.isnan(errors)]
    return float(np.exp(np.median(errors))) if len(errors) else float("nan")


def accuracy(measured: np.ndarray, predicted: np.ndarray) -> Accuracy:
    """The usual measures of error. With e = predicted − measured,

        R² = 1 − mean(e²) / variance(measured),   RMSE = √mean(e²),   MAE = mean |e|

    Parameters
    ----------
    measured, predicted : array
        Uptake q (mg/g), one for each row.

    Returns
    -------
    Accuracy
        RMSE and MAE in mg/g, and the `typical_error`. R² has no unit; it is negative for predictions that are worse
        than the mean, and NaN if the measured q does not vary.

    References
    ----------
    Equations 2 to 4 of doi:10.3390/w18121416.

    Examples
    --------
    >>> scores = accuracy(np.array([10.0, 30.0]), np.array([15.0, 25.0]))
    >>> scores.r2, scores.rmse, scores.mae
    (0.75, 5.0, 5.0)
    """
    errors, variance = predicted - measured, measured.var()
    return Accuracy(
        r2=float(1 - np.mean(errors**2) / variance) if variance > _LEAST_VARIANCE else float("nan"),
        rmse=float(np.sqrt(np.mean(errors**2))),
        mae=float(np.abs(errors).mean()),
        typical_error=typical_error(measured, predicted),
    )


def published_metrics(measured: np.ndarray, predicted: np.ndarray) -> PublishedMetrics:
    """The measures that the classic protocol's study reports. With e = predicted − measured,

        squared correlation = (Pearson's r)²,         normalised RMSE = √mean(e²) / mean(measured),
        absolute error = 100·Σ|e| / Σ measured,       bias = 100·Σe / Σ measured

    Unlike R², the squared correlation does not see predictions that are all off by one factor or one amount.

    Parameters
    ----------
    measured, predicted : array
        Uptake q (mg/g), one for each row.

    Returns
    -------
    PublishedMetrics
        The first two have no unit, and the last two are in %. A positive bias means that predictions are too high.

    References
    ----------
    Equations 3 to 5 of doi:10.3390/w17192795. It prints the plain RMSE, but calls its results normalised. The signed
    bias is not among its equations.

    Examples
    --------
    >>> scores = published_metrics(np.array([10.0, 30.0]), np.array([15.0, 25.0]))
    >>> round(scores.squared_correlation, 3), scores.normalised_rmse, scores.absolute_error_percent, scores.bias_percent
    (1.0, 0.25, 25.0, 0.0)
    """
    errors, total = predicted - measured, measured.sum() or float("nan")
    varies = measured.std() > _LEAST_SD and predicted.std() > _LEAST_SD
    return PublishedMetrics(
        squared_correlation=float(np.corrcoef(measured, predicted)[0, 1] ** 2) if varies else float("nan"),
        normalised_rmse=float(np.sqrt(np.mean(errors**2)) * len(errors) / total),
        absolute_error_percent=float(100 * np.abs(errors).sum() / total),
        bias_percent=float(100 * errors.sum() / total),
    )


def group_mean(values: np.ndarray, groups: np.ndarray) -> float:
    """The mean of the groups' means, so that a large study counts no more than a small one.

    Parameters
    ----------
    values : array
        One for each row, in any unit.
    groups : array
        Each row's group.

    Returns
    -------
    float
        In the unit of `values`.

    Examples
    --------
    >>> group_mean(np.array([1.0, 3.0, 8.0]), groups=np.array([0, 0, 1]))
    5.0
    """
    _, index, counts = np.unique(groups, return_inverse=True, return_counts=True)
    return float(np.average(values, weights=1 / counts[index]))


def inside(measured: np.ndarray, low: np.ndarray, high: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """Whether each measurement is in its interval.

        low ≤ min(measured, ceiling) ≤ high

    No interval passes the ceiling, so by sorbkit's own rule a measurement up to 5% above it counts as being at it.
    One that is higher still is in no interval.

    Parameters
    ----------
    measured : array
        Uptake q (mg/g).
    low, high : array
        The interval's bounds (mg/g).
    ceiling : array
        C0/dose (mg/g); NaN where it is not known.

    Returns
    -------
    array of bool
        One for each row. Their `group_mean` is the coverage.

    Examples
    --------
    >>> low, high, ceiling = np.full(2, 40.0), np.full(2, 50.0), np.full(2, 50.0)
    >>> inside(np.array([39.0, 51.0]), low, high, ceiling).tolist()
    [False, True]
    """
    measured = np.where(measured <= TOLERANCE * ceiling, np.fmin(measured, ceiling), measured)
    return (measured >= low * (1 - _ROUNDING)) & (measured <= high * (1 + _ROUNDING))
