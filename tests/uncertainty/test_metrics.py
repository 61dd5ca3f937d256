import numpy as np
import pytest

from sorbkit.uncertainty.metrics import accuracy, inside, published_metrics


def test_metrics_by_hand():
    measured, predicted = np.array([1.0, 2, 3]), np.array([2.0, 4, 6])
    assert vars(accuracy(measured, predicted)) == pytest.approx(
        {"r2": -6, "rmse": (14 / 3) ** 0.5, "mae": 2, "typical_error": 2}
    )
    assert vars(published_metrics(measured, measured / 2)) == pytest.approx(
        {
            "squared_correlation": 1,
            "normalised_rmse": (3.5 / 3) ** 0.5 / 2,
            "absolute_error_percent": 50,
            "bias_percent": -50,
        }
    )
    assert accuracy(measured, -predicted).typical_error == np.inf


def test_only_a_q_just_above_the_ceiling_counts_as_being_at_it():
    measured, ceiling = np.array([52.0, 53, 500, 45]), np.array([50, 50, 50, np.nan])
    assert inside(measured, np.full(4, 40), np.full(4, 50), ceiling).tolist() == [True, False, False, True]
