"""What a run shows, against hand-worked values and curves whose truth is known."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sorbkit
from sorbkit.analysis.columns.constants import named_fits
from sorbkit.analysis.columns.fits import fit_curves
from sorbkit.analysis.columns.performance import crossing
from sorbkit.experiments.column_runs import Axis, ColumnRun, Setup

T = np.linspace(0, 900, 46)
BED = {"c0": 50, "flow": 5, "mass": 2, "height": 10}
# A straight rise from 100 to 300 min.
RAMP = pd.DataFrame({"t (min)": [0, 50, 100, 200, 300, 400], "C/C0": [0, 0, 0, 0.5, 1, 1]})


def logistic(k, tau, t=T):
    return 1 / (1 + np.exp(k * (tau - t)))


def fitted(share, t=T, n=None):
    setup = Setup(**BED, diameter=2).completed()
    return named_fits(ColumnRun("", "", Axis.TIME, t, share, None, setup), fit_curves(t, share, n), n)


def values(fit):
    return pytest.approx({name: own.value for name, own in fit.parameters.items()}, rel=1e-4)


def test_a_ramp_by_hand():
    [run] = sorbkit.column(RAMP, **BED).summary()["runs"]
    expected = {"breakthrough_time": 110, "half_time": 200, "exhaustion_time": 290, "capacity": 25, "adsorbed": 50}
    expected |= {"transfer_zone": 10 * (1 - 110 / 290), "removal": 100 * 199.75 / 290}
    assert {name: run[name] for name in expected} == pytest.approx(expected)
    assert (
        run["at"]["breakthrough"]["uptake"] == pytest.approx(109.75 * 0.25 / 2) and not run["capacity_is_lower_bound"]
    )


def test_tubing_and_pores_hold_no_adsorbed_solute():
    # 100 mL of tubing is 20 min of the flow. The bed has 10π mL, half of it water.
    [run] = sorbkit.column(RAMP, c0=50, flow=5, height=10, diameter=2, dead_volume="0.1 L", porosity=0.5).summary()[
        "runs"
    ]
    assert (run["half_time"], run["contact_time"]) == pytest.approx((180, 2 * math.pi))
    assert run["adsorbed"] == pytest.approx(50 * (0.9 - 0.005 * math.pi))
    assert run["bed_volumes"] == pytest.approx(90 / (2 * math.pi)) and run["capacity"] is None


def test_a_run_that_stopped_early_gives_a_lower_bound():
    results = sorbkit.column(RAMP.head(4), **BED)
    [run] = results.runs
    assert run.exhaustion_time is None and run.performance.is_lower_bound
    assert "at least 21.9 mg/g" in " ".join(results.text().split())


def test_thresholds():
    assert sorbkit.column(RAMP, breakthrough="10%", exhaustion=0.9).runs[0].exhaustion_time == pytest.approx(280)
    assert sorbkit.column(RAMP, c0=50, limit="500 µg/L").runs[0].breakthrough_time == pytest.approx(102)


def test_a_volume_gives_the_capacity_without_a_flow():
    [run] = sorbkit.column(RAMP.rename(columns={"t (min)": "Volume (mL)"}), c0=50, mass=2).runs
    assert run.capacity == pytest.approx(5) and run.half_time is None


@given(st.integers(0, 10_000))
def test_noise_and_spikes_hardly_move_a_crossing(seed):
    random, t = np.random.default_rng(seed), np.linspace(0, 900, 2000)
    share = logistic(0.02, 450, t) + random.normal(0, 0.02, len(t))
    share[random.integers(0, len(t), 10)] = random.uniform(-1, 3, 10)
    assert crossing(t, share, 0.05) == pytest.approx(450 - math.log(19) / 0.02, abs=20)


def test_the_three_names_are_one_curve():
    fits = fitted(logistic(0.02, 300))
    assert values(fits["yoon_nelson"]) == {"k": 0.02, "tau": 300}
    assert values(fits["thomas"]) == {"k": 0.4, "q0": 37.5}
    assert values(fits["bohart_adams"]) == {"k": 0.0004, "n0": 75 / (0.01 * math.pi)}
    assert fits["thomas"].curve is fits["yoon_nelson"].curve is fits["bohart_adams"].curve


def test_yan_and_clark_as_papers_write_them():
    assert values(fitted(1 - 1 / (1 + (50 * 0.005 * T / (30 * 2)) ** 3))["yan"]) == {"a": 3, "tau": 240, "q0": 30}
    clark = (1 + 5000 * np.exp(-0.02 * T)) ** (-1 / 2.5)
    for n in (None, 3.5):
        assert values(fitted(clark, n=n)["clark"]) == {"a": 5000, "r": 0.02, "n": 3.5}


def test_clarks_n_is_not_identified_by_a_curve_beyond_its_reach():
    clark = fitted(1 - 1 / (1 + (T / 200) ** 2))["clark"].parameters
    assert not clark["n"].determined and not clark["a"].determined


def test_a_step_between_two_samples_has_no_rate():
    assert not fitted((T > 310).astype(float))["yoon_nelson"].parameters["k"].determined


@pytest.mark.slow
@pytest.mark.parametrize(("points", "correlation"), [(25, 0), (3000, 0.99)])
def test_intervals_cover_the_truth_even_for_a_drifting_logger(points, correlation):
    from scipy.signal import lfilter

    random, t, inside = np.random.default_rng(0), np.linspace(0, 900, points), []
    for _ in range(80):
        noise = lfilter([math.sqrt(1 - correlation**2)], [1, -correlation], random.normal(0, 0.02, points + 500))[500:]
        tau = fitted(logistic(0.02, 400, t) + noise, t, n=2)["yoon_nelson"].parameters["tau"]
        inside.append(tau.low <= 400 <= tau.high)
    assert 0.87 <= np.mean(inside) < 1


def test_bed_depth_service_time_takes_runs_that_differ_in_height_alone():
    # Bohart and Adams' curves for N0 = 3000 mg/L and k = 0.0005 L/(mg·min), at u = 2 cm/min.
    t = np.arange(0, 900, 5.0)
    settings = [(5, 5, "BC300"), (10, 5, "BC300"), (15, 5, "BC300"), (20, 7, "BC300"), (25, 5, "BC700")]
    table = pd.concat(
        pd.DataFrame(
            {"H (cm)": height, "pH": ph, "Biochar": name, "t (min)": t, "C/C0": logistic(0.025, 30 * height, t)}
        )
        for height, ph, name in settings
    )
    [line] = sorbkit.column(table, c0=50, flow=2 * math.pi, diameter=2).service_times
    assert line.line.x.tolist() == [5, 10, 15]
    assert (line.n0.value, line.k) == pytest.approx((3000, 0.0005), rel=0.005)
    assert line.critical_height == pytest.approx(math.log(19) / 0.025 / 30, rel=0.005)
