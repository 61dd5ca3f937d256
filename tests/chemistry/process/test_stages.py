import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorbkit.chemistry.process.shared_isotherms import SharedIsotherms
from sorbkit.chemistry.process.stages import one_tank, two_tanks

MASSES = {"Pb": 207.2, "Cd": 112.414, "phosphate": 30.974}


def doses(constants, feed, limits, dose_effect=0.0):
    """`constants` has qmax, K and n by solute."""
    qmax, k, n = np.array(list(constants.values()), float).T[:, None]

    def at(cases, dose):
        return SharedIsotherms(
            qmax * dose[:, None] ** -dose_effect, k, n, tuple(constants), np.array([MASSES[name] for name in constants])
        )

    water = at, np.array([feed], float), np.array([limits], float)
    single = one_tank(*water)
    return single, two_tanks(*water, single)


def test_a_linear_isotherm_follows_kremser():
    # With q = 2·C, one tank leaves 1/(1 + A) and two leave 1/(1 + A + A²), where A = 2·dose.
    single, double = doses({"Pb": (2e9, 1e-9, 1)}, [111], [1])
    assert single.dose[0] == pytest.approx(55, rel=1e-5) and double.dose[0] == pytest.approx(5, rel=1e-5)


def test_freundlich_by_hand():
    # q = 10·√C. From 1 mg/L, 0.8 g/L makes C1 = 9, where q is 30: so the feed is 1 + 24.
    single, double = doses({"Pb": (1e7, 1e-12, 0.5)}, [25], [1])
    assert single.dose[0] == pytest.approx(2.4, rel=1e-4) and double.dose[0] == pytest.approx(0.8, rel=1e-4)


def test_a_dose_effect_raises_the_dose():
    # 2 g/L would do without it, and dose^0.5 must now be 2.
    assert doses({"Pb": (60, 0.2, 1)}, [21], [1], dose_effect=0.5)[0].dose[0] == pytest.approx(4, rel=1e-5)


def test_a_rival_by_hand():
    # At 1 mg/L of Cd and 0.25 of Pb, 1 + ΣKC is 1.1. With 2 g/L the feeds follow from the extended Langmuir isotherm.
    lead, cadmium = 0.3 * 207.2, 0.3 * 112.414
    feed = [0.25 + 2 * lead * 0.05 / 1.1, 1 + 2 * cadmium * 0.05 / 1.1]
    single, _ = doses({"Pb": (lead, 0.2, 1), "Cd": (cadmium, 0.05, 1)}, feed, [np.inf, 1])
    assert single.dose[0] == pytest.approx(2, rel=1e-5) and single.outlet[0] == pytest.approx([0.25, 1], rel=1e-5)


def test_an_anion_takes_nothing_from_a_cation():
    single, double = doses({"Pb": (60, 0.2, 1), "phosphate": (30, 1, 1)}, [42.25, 100], [1, np.inf])
    assert single.dose[0] == pytest.approx(4.125, rel=1e-5) and double.dose[0] == pytest.approx(1, rel=1e-5)


def test_what_no_dose_reaches_is_infinite():
    assert np.isinf([own.dose[0] for own in doses({"Pb": (1e-9, 1e-9, 1)}, [10], [1])]).all()


isotherm = st.tuples(st.floats(5, 200), st.floats(0.01, 5), st.floats(0.4, 1.2))


@settings(max_examples=25)
@given(isotherm, isotherm, st.floats(2, 100), st.floats(2, 100))
def test_two_tanks_close_their_balances_and_just_meet_the_limit(lead, cadmium, of_lead, of_cadmium):
    feed, limits = np.array([of_lead, of_cadmium]), np.array([0.5, 1])
    _, double = doses({"Pb": lead, "Cd": cadmium}, feed, limits)
    isotherms = SharedIsotherms(*np.array([lead, cadmium]).T[:, None], ("Pb", "Cd"), np.array([207.2, 112.414]))
    between = double.outlet + double.dose * isotherms.uptake(double.outlet)
    assert (double.outlet + double.dose * isotherms.uptake(between))[0] == pytest.approx(feed, rel=1e-5)
    assert (double.outlet[0] / limits).max() == pytest.approx(1, rel=1e-5)
