"""Errors of predictions in mg/g."""

from dataclasses import dataclass

import numpy as np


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
    """|ln(predicted / measured)|: NaN where q is not positive, infinite for a prediction that is not."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(measured > 0, np.abs(np.log(np.maximum(predicted, 0) / measured)), np.nan)


def typical_error(measured: np.ndarray, predicted: np.ndarray) -> float:
    """exp(median |ln(predicted / measured)|) over the rows with q > 0."""
    errors = log_errors(measured, predicted)[measured > 0]
    return float(np.exp(np.median(errors))) if len(errors) else float("nan")


def accuracy(measured: np.ndarray, predicted: np.ndarray) -> Accuracy:
    errors, variance = predicted - measured, measured.var()
    return Accuracy(
        r2=float(1 - np.mean(errors**2) / variance) if variance > 1e-24 else float("nan"),
        rmse=float(np.sqrt(np.mean(errors**2))),
        mae=float(np.abs(errors).mean()),
        typical_error=typical_error(measured, predicted),
    )


def published_metrics(measured: np.ndarray, predicted: np.ndarray) -> PublishedMetrics:
    errors, total = predicted - measured, measured.sum() or float("nan")
    varies = measured.std() > 1e-12 and predicted.std() > 1e-12
    return PublishedMetrics(
        squared_correlation=float(np.corrcoef(measured, predicted)[0, 1] ** 2) if varies else float("nan"),
        normalised_rmse=float(np.sqrt(np.mean(errors**2)) * len(errors) / total),
        absolute_error_percent=float(100 * np.abs(errors).sum() / total),
        bias_percent=float(100 * errors.sum() / total),
    )


def group_mean(values: np.ndarray, groups: np.ndarray) -> float:
    """The mean in which each group counts once."""
    _, index, counts = np.unique(groups, return_inverse=True, return_counts=True)
    return float(np.average(values, weights=1 / counts[index]))


def inside(measured: np.ndarray, low: np.ndarray, high: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """Whether each measurement is in its interval; one just above the ceiling counts as being at it."""
    measured = np.fmin(measured, ceiling)
    return (measured >= low * (1 - 1e-9)) & (measured <= high * (1 + 1e-9))
