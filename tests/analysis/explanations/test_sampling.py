import numpy as np
import pandas as pd
import pytest
import shap
from hypothesis import given, settings
from hypothesis import strategies as st

from sorbkit.analysis.explanations.sampling import shapley_values, unsure_of_rank

NAMES = list("abcdef")
GROUPS = {name: {name: [name]} for name in NAMES}


def saturating(frame):
    """Strong interactions and a heavy tail, as uptake has. The last input does nothing."""
    a, b, c, d, e, _ = np.asarray(frame[NAMES] if isinstance(frame, pd.DataFrame) else frame).T
    return np.minimum(np.exp(a - 0.7 * b), 2 * np.exp(0.8 * c + 0.5 * d * e))


def table(count, seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(count, len(NAMES))), columns=NAMES)


@pytest.fixture(scope="module")
def exact():
    masker = shap.maskers.Independent(table(300, 1).to_numpy(), max_samples=300)
    return shap.ExactExplainer(saturating, masker)(table(60, 0).to_numpy()).values


@pytest.mark.slow
def test_values_agree_with_shaps_exact_ones_within_their_stated_errors(exact):
    sampled = shapley_values(saturating, table(60, 0), table(300, 1), GROUPS, 0)
    misses = ((sampled.values - exact)[:, :5] / sampled.errors[:, :5]).ravel()
    assert 0.6 < misses.std() < 1.2 and abs(misses.mean()) < 0.2
    assert np.median(sampled.errors.max(1) / np.abs(exact).max(1)) < 0.1
    assert not sampled.values[:, 5].any()


@pytest.mark.slow
def test_the_top_three_hold_still_between_seeds(exact):
    sizes = -np.sort(-np.abs(exact))
    really_differ = (sizes[:, 1:4] < 0.9 * sizes[:, :3]).all(1)
    first, second = (
        np.argsort(-np.abs(shapley_values(saturating, table(60, 0), table(300, 1), GROUPS, seed).values))[:, :3]
        for seed in (1, 2)
    )
    assert really_differ.sum() > 25 and (first == second).all(1)[really_differ].mean() >= 0.9


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 40))
def test_values_add_up_and_ignore_the_other_rows(seed, size):
    rows, background = table(3, seed), table(size, seed + 1)
    together, alone = (shapley_values(saturating, own, background, GROUPS, seed) for own in (rows, rows[2:]))
    assert together.values.sum(1) + saturating(background).mean() == pytest.approx(saturating(rows))
    assert alone.values[0] == pytest.approx(together.values[2])


def test_parts_share_their_groups_value():
    """For q = a·b·c from 0 to 1, the last to change gets all: each of two groups half, and b and c a quarter each."""
    groups = {"a": {"a": ["a"]}, "bc": {"b": ["b"], "c": ["c"]}}
    row, background = (pd.DataFrame([[value] * 3], columns=list("abc")) for value in (1.0, 0.0))
    [values] = shapley_values(lambda rows: rows.prod(axis=1).to_numpy(), row, background, groups, 0).values
    assert values == pytest.approx([0.5, 0.5, 0.25, 0.25], abs=0.03) and values[2:].sum() == pytest.approx(values[1])


def test_a_row_that_is_met_twice_is_predicted_once():
    asked = []

    def uptake(rows):
        asked.append(len(rows))
        return saturating(rows)

    assert shapley_values(uptake, table(1, 0), table(1, 1), GROUPS, 0).walks[0] > 400
    assert max(asked) <= 2 ** len(NAMES)


@pytest.mark.parametrize(
    ("values", "error", "unsure"),
    [
        ([10, -6, 3, 1, 0.9], 0.2, []),  # the last two are close, but not in the lead
        ([10, -6, 3, -2.6, 0.9], 0.3, [2, 3]),
        ([10, -6, 3, 2.99, 0.9], 0.1, []),  # known to tie
    ],
)
def test_only_what_could_upset_the_lead_is_sampled_further(values, error, unsure):
    assert np.flatnonzero(unsure_of_rank(np.array(values), np.full(5, error))).tolist() == unsure
