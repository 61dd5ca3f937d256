import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit, log_expit

from sorbkit.chemistry.flask import removal_logit
from sorbkit.tables import simulated


def test_langmuir_agrees_with_the_quadratic():
    c0, dose = np.geomspace(0.1, 1000, 30), np.geomspace(10, 0.1, 30)
    exact = simulated.flask(np.array(60.0), 0.2, 1e12, c0, dose, np.ones(30))
    logit = removal_logit(np.log(60 * dose / c0), np.log(0.2 * c0), np.ones(30))
    assert expit(logit) * c0 / dose == pytest.approx(exact, rel=1e-9)


@given(st.floats(-12, 12), st.floats(-12, 12), st.floats(0.1, 2), st.floats(-50, 50))
def test_the_root_is_found_from_any_start(ln_sites, ln_strength, n, start):
    def excess(x):
        return log_expit(x) - ln_sites - log_expit(n * (ln_strength + log_expit(-x)))

    [logit] = removal_logit(*np.array([[ln_sites], [ln_strength], [n], [start]]))
    assert logit == pytest.approx(brentq(excess, -60, 200, xtol=1e-12), abs=1e-5)
