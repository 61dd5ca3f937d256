from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from sorbkit.chemistry.flask import removal_logit
from sorbkit.chemistry.process.iast import MolarIsotherms, loadings, mixed_flask

pytestmark = pytest.mark.filterwarnings("error")
REFERENCE = pd.read_csv(Path(__file__).parent / "reference" / "iast.csv", encoding="utf-8")


def extremes(solutes, rows=3000, seed=0):
    """Isotherms, concentrations and doses far beyond any laboratory's, a tenth of the solutes absent."""
    rng = np.random.default_rng(seed)

    def spread(low, high):
        return np.exp(rng.uniform(np.log(low), np.log(high), (rows, solutes)))

    isotherms = MolarIsotherms(spread(1e-3, 1e3), spread(1e-4, 1e6), spread(0.05, 10))
    return isotherms, spread(1e-15, 1e5) * (rng.random((rows, solutes)) > 0.1), spread(1e-6, 1e4)[:, 0]


def rows_of(isotherms, rows):
    return MolarIsotherms(isotherms.capacity[rows], isotherms.affinity[rows], isotherms.n[rows])


@pytest.mark.parametrize("case", REFERENCE["case"].unique())
def test_loadings_match_pyiast(case):
    wide = REFERENCE[REFERENCE["case"] == case].pivot(index="point", columns="solute")
    isotherms = MolarIsotherms(wide["qmax_mmol_g"], wide["K_L_mmol"], wide["n"])
    np.testing.assert_allclose(loadings(isotherms, wide["c_mmol_L"]), wide["q_pyiast"].astype(float), rtol=1e-8)


def test_equal_capacities_and_exponents_have_a_closed_form():
    isotherms, ce, _ = extremes(4)
    capacity, n = isotherms.capacity[:, :1], isotherms.n[:, :1]
    strength = (isotherms.affinity * ce).sum(axis=1, keepdims=True) + 1e-300
    expected = capacity * expit(n * np.log(strength)) * isotherms.affinity * ce / strength
    np.testing.assert_allclose(loadings(MolarIsotherms(capacity, isotherms.affinity, n), ce), expected, rtol=1e-10)


@pytest.mark.parametrize("solutes", [2, 3, 6])
def test_extreme_flasks_obey_both_the_mass_balance_and_the_theory(solutes):
    isotherms, c0, dose = extremes(solutes)
    flask = mixed_flask(isotherms, c0, dose)
    np.testing.assert_allclose(flask.ce + dose[:, None] * flask.q, c0, rtol=1e-11)
    # With n near 0.05, what is left can be below the least float.
    held = ((flask.ce > 1e-290) | (c0 == 0)).all(axis=1)
    assert held.mean() > 0.9
    np.testing.assert_allclose(loadings(isotherms, flask.ce)[held], flask.q[held], rtol=1e-7, atol=1e-280)


def test_one_solute_is_the_plain_flask():
    isotherms, c0, dose = extremes(1)
    c0 += 1e-12
    ln_sites, ln_strength = np.log(isotherms.capacity[:, 0] * dose / c0[:, 0]), np.log(isotherms.affinity * c0)[:, 0]
    logit = removal_logit(ln_sites, ln_strength, isotherms.n[:, 0])
    inside = (logit > -55) & (logit < 190)
    flask = mixed_flask(isotherms, c0, dose)
    np.testing.assert_allclose(flask.ce[inside, 0], (c0[:, 0] * expit(-logit))[inside], rtol=1e-8)
    np.testing.assert_allclose(flask.q[inside, 0], (c0[:, 0] / dose * expit(logit))[inside], rtol=1e-8)


def test_a_row_does_not_depend_on_the_others():
    isotherms, c0, dose = extremes(3, rows=40)
    q, flasks = loadings(isotherms, c0), mixed_flask(isotherms, c0, dose)
    for row in np.arange(40)[:, None]:
        np.testing.assert_array_equal(loadings(rows_of(isotherms, row), c0[row]), q[row])
        np.testing.assert_array_equal(mixed_flask(rows_of(isotherms, row), c0[row], dose[row]).ce, flasks.ce[row])


def test_absent_solutes_gaps_and_blanks():
    isotherms = MolarIsotherms([0.3, np.nan], [40, np.nan], 1)
    c0 = [[0.1, 0], [0, 0], [np.nan, 0], [0.1, 0]]
    np.testing.assert_allclose(loadings(isotherms, c0), [[0.24, 0], [0, 0], [np.nan, np.nan], [0.24, 0]])
    flask = mixed_flask(isotherms, c0, dose=[0, 1, 1, np.nan])
    np.testing.assert_allclose(flask.ce, [[0.1, 0], [0, 0], [np.nan, np.nan], [np.nan, np.nan]])
    np.testing.assert_allclose(flask.q[0], [0.24, 0])
    assert mixed_flask(isotherms, np.empty((0, 2)), 1).q.shape == (0, 2)
