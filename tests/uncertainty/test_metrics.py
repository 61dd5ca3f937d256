import numpy as np
import pytest

from sorbkit.uncertainty.metrics import accuracy, inside, published_metrics, residual_error, residual_log_errors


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


def test_residual_errors_by_hand():
    # Left, of 200: 10% against 20%; 50% against 10%; under the floor against 4%; 3% against under the floor.
    measured, predicted = np.array([180.0, 100, 205, 194]), np.array([160.0, 180, 192, 199.9])
    ceiling = np.full(4, 200.0)
    assert np.exp(residual_log_errors(measured, predicted, ceiling)) == pytest.approx([2, 5, 4, 3])
    assert residual_error(measured, predicted, ceiling) == pytest.approx(12**0.5)


def test_rows_that_cannot_tell_do_not_flatter_the_residual_error():
    measured, predicted = np.array([90.0, 100, 99, 50, 0]), np.array([80.0, 100, 99.5, 50, 0])
    ceiling = np.array([100, 100, 100, np.nan, 0])
    assert residual_error(measured, predicted, ceiling) == pytest.approx(2)
    assert np.isnan(residual_error(measured[1:], predicted[1:], ceiling[1:]))
