import numpy as np
import pytest
from crepes import ConformalRegressor
from scipy.stats import norm

from sorbkit.uncertainty.conformal import conformal_quantile, groups_needed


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
