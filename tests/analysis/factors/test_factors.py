"""Ions, reuse and materials, against hand-worked values, SciPy's tests and simulations with known truth."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import sorbkit
from sorbkit.analysis.factors.differences import letters
from sorbkit.tables.simulated import flask

FLASK = {"C0 (mg/L)": 100, "Dose (g/L)": 1}


def results_of(**columns):
    return sorbkit.curves(pd.DataFrame(FLASK | {name.replace("_", " "): own for name, own in columns.items()}))


def test_one_ion_against_its_control_is_a_t_test():
    control, treated = [50.0, 52, 51], [45.0, 47.5, 46]
    [result] = results_of(Coexisting_ion=["None"] * 3 + ["Ca2+"] * 3, **{"q (mg/g)": control + treated}).ions
    [effect], test = result.effects, stats.ttest_ind(treated, control)
    assert effect.p == pytest.approx(test.pvalue, abs=5e-4) and effect.is_real
    assert (effect.low, effect.high) == pytest.approx(100 * np.array(test.confidence_interval()) / 51, rel=0.01)


def test_a_difference_that_only_a_lone_t_test_would_find_is_not_real():
    """Dunnett's table gives 2.97 for nine ions and 20 degrees of freedom; Student's 2.09. Here t is 2.45 and 3.67."""
    means = dict.fromkeys(["None", "Li+", "Na+", "K+", "Rb+", "Cs+", "NH4+", "Sr2+"], 50) | {"Mg2+": 48, "Ca2+": 47}
    q = [mean + step for mean in means.values() for step in (-1, 0, 1)]
    [result] = results_of(Coexisting_ion=np.repeat(list(means), 3), **{"q (mg/g)": q}).ions
    assert [effect.ion for effect in result.effects if effect.is_real] == ["Ca2+"]


@pytest.mark.parametrize("q", [[50, 30], [50, 50, 30, 30]], ids=["single", "copies"])
def test_without_scatter_nothing_is_tested(q):
    [result] = results_of(Coexisting_ion=np.repeat(["None", "Ca2+"], len(q) // 2), **{"q (mg/g)": q}).ions
    assert result.effects[0].change == -40 and not result.is_tested


def test_a_typed_sd_is_tested_as_duplicates():
    [result] = results_of(Coexisting_ion=["None", "Ca2+"], **{"q (mg/g)": ["50 ± 1", "45 ± 1"]}).ions
    assert result.assumed and result.effects[0].p == pytest.approx(
        stats.ttest_ind_from_stats(50, 1, 2, 45, 1, 2).pvalue, abs=1e-3
    )


def test_ions_take_their_control_from_other_series_under_the_same_conditions(cases):
    results = sorbkit.curves(cases / "simulated/one_biochar_sheets.xlsx")
    [result] = results.ions
    assert (result.series.borrowed, len(result.effects)) == (15, 12) and results.in_no_series.empty
    assert set(result.series.rows["ph"]) == {5} and set(result.series.rows["cycle"]) == {1}


def test_ions_with_no_control_say_so():
    results = results_of(Coexisting_ion=["Na+", "Ca2+"], **{"q (mg/g)": [50, 40]})
    assert not results.ions[0].effects and "there is no control" in results.text().lower()


def test_a_constant_share_lost_in_each_cycle():
    q = 60 * 0.9 ** np.arange(4)
    [result] = results_of(Cycle=[1, 2, 3, 4], **{"q (mg/g)": q, "Desorbed (mg/g)": 0.8 * q}).reuse
    assert (result.loss.value, result.retained[-1]) == pytest.approx((10, 72.9))
    assert result.desorption.mean == pytest.approx([80] * 4) and result.capacity_loss is None


def test_an_isotherm_uncovers_the_loss_that_the_flask_hides():
    c0, cycle = np.array([20.0, 50, 100, 200, 400, 50, 50, 50, 50]), np.array([1] * 5 + [1, 2, 3, 4])
    q = flask(90 * 0.9 ** (cycle - 1), 0.2, 1e6, c0, 1, 1e6)
    [result] = results_of(
        Series=["Isotherm"] * 5 + ["Reuse"] * 4, Cycle=cycle, **{"C0 (mg/L)": c0, "q (mg/g)": q}
    ).reuse
    assert result.loss.value < 4 and result.capacity_loss.value == pytest.approx(10, rel=1e-3)


def test_the_simulated_biochar_loses_a_tenth_of_its_capacity(cases):
    [result] = sorbkit.curves(cases / "simulated/one_biochar.csv").reuse
    assert result.loss.high < 10 and result.capacity_loss.low < 10 < result.capacity_loss.high


@pytest.mark.parametrize("seed", range(3))
def test_letters_agree_with_tukeys_test(seed):
    rng = np.random.default_rng(seed)
    samples = [rng.normal(mean, 1, size) for mean, size in zip((40, 42, 44, 45), (3, 3, 4, 2), strict=True)]
    names = [f"BC{300 + 100 * at}" for at, own in enumerate(samples) for _ in own]
    [result] = results_of(Biochar=names, **{"q (mg/g)": np.concatenate(samples)}).materials
    p = stats.tukey_hsd(*samples).pvalue
    assert all(
        bool(set(result.letters[a]) & set(result.letters[b])) == (p[a, b] > 0.05) for a, b in combinations(range(4), 2)
    )


@given(st.sets(st.sampled_from(list(combinations(range(5), 2)))))
def test_two_share_a_letter_unless_they_differ(differing):
    found = letters(np.arange(5.0), sorted(differing))
    assert (
        all(found) and {(a, b) for a, b in combinations(range(5), 2) if not set(found[a]) & set(found[b])} == differing
    )


def test_a_negative_uptake_counts_in_its_mean():
    results = results_of(pH=np.repeat([3, 5, 7], 2), **{"q (mg/g)": [-6, -7, -0.5, 0.7, 5, 6]})
    assert results.factors[0].means("q").mean == pytest.approx([-6.5, 0.1, 5.5]) and not results.remarks


def test_a_factor_without_effect_says_so():
    samples = [[30, 31.5, 29], [30.5, 32, 29.5], [31, 29, 30.5]]
    text = results_of(pH=np.repeat([3, 5, 7], 3), **{"q (mg/g)": np.ravel(samples)}).text()
    assert f"within the scatter of the replicates (p = {stats.f_oneway(*samples).pvalue:.3f}" in " ".join(text.split())


def test_a_loss_all_at_once_is_real_but_no_constant_share():
    q = np.repeat([45, 25, 24.5, 24.4, 24.3], 2) + np.resize([-0.2, 0.2], 10)
    results = results_of(Cycle=np.repeat([1, 2, 3, 4, 5], 2), **{"q (mg/g)": q})
    assert results.reuse[0].last.value == pytest.approx(54) and "loss is real" in " ".join(results.text().split())
