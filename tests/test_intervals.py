import numpy as np
import pytest
from crepes import ConformalRegressor
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from sorbkit.learning.intervals import conformal_quantile, groups_needed
from sorbkit.learning.kernel import learn_kernel
from sorbkit.learning.metrics import accuracy, published_metrics
from sorbkit.learning.scale import Scale, approach

SCALE = Scale(0.25, 1.05, 0.002, 0.01)


@pytest.mark.parametrize(("count", "confidence"), [(10, 0.9), (25, 0.9), (200, 0.95), (33, 0.8)])
def test_one_row_a_group_agrees_with_crepes(count, confidence):
    scores = np.random.default_rng(count).exponential(size=count)
    expected = ConformalRegressor().fit(scores).predict_int(np.zeros(1), confidence=confidence)[0, 1]
    assert conformal_quantile(scores, np.arange(count), confidence) == expected


@pytest.mark.parametrize("groups", [9, 16, 60])
@pytest.mark.parametrize("within", [0.3, 1.0])
def test_new_groups_are_covered_as_promised(groups, within):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        index = np.repeat(np.arange(groups), rng.integers(3, 80, groups))
        quantile = conformal_quantile(
            np.abs(rng.normal(size=groups)[index] + within * rng.normal(size=len(index))), index, 0.9
        )
        covered.append(2 * norm.cdf(quantile / np.hypot(1, within)) - 1)
    assert 0.885 < np.mean(covered) < 0.95


def test_a_large_group_counts_once():
    scores, groups = np.r_[np.zeros(1000), np.arange(1.0, 20)], np.r_[np.zeros(1000, int), np.arange(1, 20)]
    assert conformal_quantile(scores, groups, 0.9) == 18
    assert [groups_needed(confidence) for confidence in (0.8, 0.9, 0.95)] == [4, 9, 19]


@given(st.floats(0, 1), st.floats(1e-3, 1e5))
def test_the_scale_goes_there_and_back(share, top):
    q, top = np.array([share * top, share * top]), np.array([top, np.nan])
    assert SCALE.inverse(SCALE.forward(q, top), top) == pytest.approx(q, rel=1e-4, abs=1e-7 * top[0])


def test_materials_at_the_ceiling_keep_their_order():
    q = approach(np.array([99.9, 100, 101, 150]), np.full(4, 100.0))
    assert (np.diff(q) > 0).all() and q.max() < 100


def test_metrics_by_hand():
    measured, predicted = np.array([1.0, 2, 3]), np.array([2.0, 4, 6])
    assert accuracy(measured, predicted) == pytest.approx(
        {"r2": -6, "rmse": (14 / 3) ** 0.5, "mae": 2, "typical_error": 2}
    )
    assert published_metrics(measured, measured / 2) == pytest.approx(
        {
            "squared_correlation": 1,
            "normalised_rmse": (3.5 / 3) ** 0.5 / 2,
            "absolute_error_percent": 50,
            "bias_percent": -50,
        }
    )
    assert accuracy(measured, -predicted)["typical_error"] == np.inf


def test_the_kernel_finds_the_coordinate_that_matters():
    rng = np.random.default_rng(0)
    blocks = [
        (x, np.sin(1.5 * x[:, 0] + rng.uniform(0, 6)) + rng.normal(0, 0.1, len(x)))
        for x in (rng.normal(size=(n, 2)) for n in range(10, 40))
    ]
    kernel = learn_kernel(blocks, 2, freedom=1e3, steps=60)
    assert kernel.inverse_lengths[0] > 10 * kernel.inverse_lengths[1] and kernel.noise == pytest.approx(0.01, rel=0.4)
