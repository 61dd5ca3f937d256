from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import cumulative_trapezoid
from scipy.stats import ncx2

from sorbkit.chemistry.process.bed import Bed
from sorbkit.chemistry.process.breakthrough import breakthrough
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.mixtures import compete
from sorbkit.chemistry.process.service import service_time
from sorbkit.chemistry.process.solver import curves, equilibria
from sorbkit.chemistry.process.solver.problem import problems
from sorbkit.system.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")
BED = Bed(height=10, diameter=1.5, mass=6, porosity=0.45, flow=8, dispersion=0.3)
PLUG = replace(BED, dispersion=0)
LEAD = {"Pb": Isotherm(60, 0.2)}
PAIR = {"Pb": Isotherm(0.3 * 207.2, 40 / 207.2), "Cd": Isotherm(0.3 * 112.414, 6 / 112.414)}
FEED, BOTH = {"Pb": 20}, {"Pb": 20, "Cd": 20}


def reference(name):
    return pd.read_csv(Path(__file__).parent / "reference" / name, encoding="utf-8", index_col=0)


def filling_time(uptake, c0, bed=BED):
    return uptake * bed.mass / (c0 * bed.flow / 1000)


def constant_pattern(isotherm, c0, rate, bed):
    """The front that a long bed settles to in plug flow: C/C0 = q/q0 throughout, centred on the mass balance."""
    ratio = 1 / (1 + np.exp(-np.linspace(-25, 14, 40_001)))
    minutes = cumulative_trapezoid(1 / (isotherm.uptake(c0 * ratio) / isotherm.uptake(c0) - ratio), ratio, initial=0)
    minutes = (minutes - np.trapezoid(minutes, ratio)) / rate
    return minutes + bed.residence_time + filling_time(isotherm.uptake(c0), c0, bed), ratio


@pytest.mark.parametrize(
    ("file", "isotherms", "rate"),
    [
        ("column_a.csv", LEAD, 0.004),
        ("column_b.csv", PAIR, 0.004),
        ("column_a_sharp.csv", LEAD, 0.4),
        pytest.param("column_b_sharp.csv", PAIR, 0.4, marks=pytest.mark.slow),
    ],
)
def test_curves_match_cadet(file, isotherms, rate):
    cadet = reference(file).filter(like="cadet")
    curve = breakthrough(isotherms, dict.fromkeys(isotherms, 20), BED, rate, cadet.index)
    np.testing.assert_allclose(curve, cadet, atol=0.002)


def test_a_finer_tolerance_is_met():
    cadet = reference("column_a.csv")["cadet"]
    np.testing.assert_allclose(
        breakthrough(LEAD, FEED, BED, 0.004, cadet.index, tolerance=1e-4)["Pb"], cadet, atol=1e-4
    )


@pytest.mark.parametrize("units", [0.3, 5, 300])
def test_a_trace_feed_follows_anzelius_solution(units):
    """Under a straight isotherm, plug flow gives the J function, which is a noncentral chi-squared tail."""
    filling = filling_time(60 * 0.2 * 1e-7, 1e-7)
    since = filling * np.append(1e-9, np.linspace(0.01, 4, 200))
    curve = breakthrough(LEAD, {"Pb": 1e-7}, PLUG, units / filling, PLUG.residence_time + np.append(-0.01, since))
    np.testing.assert_allclose(curve["Pb"], [0, *ncx2.sf(2 * units, 2, 2 * units * since / filling)], atol=0.005)


@pytest.mark.parametrize(
    ("isotherm", "c0", "rate"),
    [
        (Isotherm(60, 0.2, 0.2), 20, 0.05),
        (Isotherm(60, 0.2, 0.7), 20, 0.1),
        (Isotherm(60, 5000), 20, 0.01),
        (Isotherm(60, 0.2, 0.5), 0.01, 0.01),
    ],
    ids=["n 0.2", "n 0.7", "rectangular", "100,000 bed volumes"],
)
def test_steep_isotherms_settle_to_their_constant_pattern(isotherm, c0, rate):
    minutes, ratio = constant_pattern(isotherm, c0, rate, PLUG)
    curve = breakthrough({"A": isotherm}, {"A": c0}, PLUG, rate, minutes[::200])
    np.testing.assert_allclose(curve["A"], ratio[::200], atol=0.005)
    for limit in (1e-4, 0.1):
        found = service_time({"A": isotherm}, {"A": c0}, {"A": limit * c0}, PLUG, rate)
        assert found == pytest.approx(np.interp(limit, ratio, minutes), rel=0.02)


def test_a_bed_that_takes_up_nothing_spreads_as_a_closed_vessel():
    bed, minutes = replace(BED, dispersion=20), np.linspace(0, 10, 5001)
    above = 1 - breakthrough({"A": Isotherm(1e-9, 1)}, {"A": 1}, bed, 1, minutes, tolerance=1e-3)["A"]
    mean = np.trapezoid(above, minutes)
    variance = np.trapezoid(2 * minutes * above, minutes) - mean**2
    assert mean == pytest.approx(bed.residence_time, rel=1e-3)
    assert variance / mean**2 == pytest.approx(2 / bed.peclet + 2 * np.expm1(-bed.peclet) / bed.peclet**2, rel=0.01)


@pytest.mark.parametrize(
    ("isotherms", "rate"),
    [
        (LEAD, 0.004),
        (LEAD, 1e-4),
        ({"Pb": Isotherm(60, 0.05, 2.5)}, 0.02),
        (PAIR, 0.004),
        pytest.param(
            {"Pb": Isotherm(60, 0.3, 0.5), "Cd": Isotherm(40, 0.1, 0.7), "Cu": Isotherm(20, 0.1, 1.3)},
            0.003,
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_mass_balance_closes(isotherms, rate):
    feed, minutes = dict.fromkeys(isotherms, 20), np.append(0, np.geomspace(0.5, 80 / rate, 20_000))
    held = BED.residence_time + filling_time(compete(isotherms, pd.DataFrame([feed])).iloc[0], 20)
    area = np.trapezoid(1 - breakthrough(isotherms, feed, BED, rate, minutes), minutes, axis=0)
    np.testing.assert_allclose(area, held, rtol=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_any_lone_solute_rises_from_zero_to_its_feed(seed):
    rng = np.random.default_rng(seed)
    isotherm = Isotherm(60, 10 ** rng.uniform(-3, 4), 10 ** rng.uniform(-1, 0.4))
    bed, filling = replace(BED, dispersion=rng.choice([0, 0.3, 30])), filling_time(isotherm.uptake(20), 20)
    minutes = np.append(0, filling * np.geomspace(0.1, 1e6, 60))
    ratio = breakthrough({"Pb": isotherm}, FEED, bed, 10 ** rng.uniform(-1, 2.5) / filling, minutes)["Pb"].to_numpy()
    assert ratio[0] == 0 and ratio[-1] == pytest.approx(1, abs=1e-4) and (np.diff(ratio) > -1e-12).all()


def test_rivals_in_a_cell_obey_the_theory_and_know_their_slopes():
    isotherms = {"Pb": Isotherm(60, 0.3, 0.4), "Cd": Isotherm(10, 0.1), "Cu": Isotherm(20, 0.1, 1.8)}
    rivals = problems(isotherms, dict.fromkeys(isotherms, 20), BED, 0.01)[0].equilibrium
    level = 10 ** np.random.default_rng(0).uniform(-3, 0.3, (3, 50))
    found = rivals.partition(level)
    q = compete(isotherms, pd.DataFrame(20 * found.c.T, columns=list(isotherms))) / [207.2, 112.414, 63.546]
    np.testing.assert_allclose(found.q.T * rivals.loading, q, rtol=1e-5)
    for solute, nudge in enumerate(np.eye(3)[:, :, None] * level * 1e-3):
        more, less = rivals.partition(level + nudge), rivals.partition(level - nudge)
        np.testing.assert_allclose((more.c - less.c) / 2, found.c_slopes[:, solute] * nudge[solute], 0.01, 1e-7)
        np.testing.assert_allclose((more.q - less.q) / 2, found.q_slopes[:, solute] * nudge[solute], 0.01, 1e-7)


def test_the_bracketed_search_gives_the_same_curves(monkeypatch):
    plain = breakthrough(PAIR, BOTH, BED, 0.004, [500, 1500], cells=20)
    monkeypatch.setattr(equilibria, "_PLAIN_STEPS", 0)
    np.testing.assert_allclose(breakthrough(PAIR, BOTH, BED, 0.004, [500, 1500], cells=20), plain, atol=1e-5)


def test_times_in_any_order_an_unfed_solute_and_an_anion():
    isotherms, rate = LEAD | {"Cd": PAIR["Cd"], "phosphate": LEAD["Pb"]}, {"Pb": 0.004, "phosphate": 0.004}
    curve = breakthrough(isotherms, {"Cd": 0, "phosphate": 20, "Pb": 20}, BED, rate, [1800, 0, 1500, 1800])
    alone = reference("column_a.csv")["cadet"][[1800, 0, 1500, 1800]]
    assert list(curve) == ["Cd", "phosphate", "Pb"] and list(curve.index) == [1800, 0, 1500, 1800]
    np.testing.assert_allclose(curve, np.column_stack([0 * alone, alone, alone]), atol=0.002)
    assert breakthrough(LEAD, FEED, BED, 0.004, []).shape == (0, 1)


@pytest.mark.parametrize("rival", [{}, PAIR])
def test_a_solute_that_is_not_adsorbed_passes_through(rival):
    isotherms = rival | {"Cu": Isotherm(60, 1e-40, 10)}
    assert breakthrough(isotherms, dict.fromkeys(isotherms, 20), PLUG, 0.004, [10])["Cu"][10] == pytest.approx(1)


def test_a_cooperative_solute_may_be_far_better_held_on_the_way_than_at_the_feed():
    isotherms = {"Pb": Isotherm(90, 0.15, 1.95), "Cd": Isotherm(80, 30, 0.2)}
    curve = breakthrough(isotherms, {"Pb": 0.9, "Cd": 0.03}, PLUG, 5e-6, [100, 1e8])
    assert curve["Cd"][100] < 0.005 and curve.loc[1e8].tolist() == pytest.approx([1, 1], abs=0.005)


def test_each_solute_has_its_own_rate():
    """Cadmium that is too slow to be taken up leaves at once, and lead does not notice it ahead of its front."""
    curve = breakthrough(PAIR, BOTH, BED, {"Cd": 1e-9, "Pb": 0.004}, [10])
    np.testing.assert_allclose(curve, [[0, 1]], atol=1e-3)


@pytest.mark.parametrize("isotherm", [Isotherm(60, 0.2), Isotherm(60, 2, 0.3), Isotherm(60, 500)])
def test_a_fixed_grid_is_smooth_in_the_rate(isotherm):
    def curve(change):
        minutes = np.linspace(60, 3600, 60)
        return breakthrough({"Pb": isotherm}, FEED, PLUG, 0.003 * (1 + change), minutes, cells=32)["Pb"].to_numpy()

    slope = (curve(0.002) - curve(-0.002)) / 0.004
    assert np.linalg.norm((curve(1e-8) - curve(0)) / 1e-8 - slope) < 0.03 * np.linalg.norm(slope)


def test_an_unsettled_curve_is_never_silent(monkeypatch, caplog):
    monkeypatch.setattr(curves, "_ALLOWED_WORK", 4e5)
    breakthrough(LEAD, FEED, BED, 0.004, [1500], tolerance=1e-5)
    assert [record.msg.code for record in caplog.records] == ["breakthrough_unsettled"]
    with pytest.raises(InputError, match="too sharp"):
        breakthrough(LEAD, {"Pb": 1e-6}, PLUG, 100, np.linspace(8000, 10_000, 50))


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"feed": {"Zn": 1}}, "no_isotherm"),
        ({"feed": {"Pb": -1}}, "negative"),
        ({"feed": 20}, "not_by_solute"),
        ({"isotherms": LEAD["Pb"]}, "not_isotherms"),
        ({"bed": None}, "not_a_bed"),
        ({"rate": 0}, "not_positive"),
        ({"rate": {"Cd": 1}}, "no_rate"),
        ({"times": [-1]}, "negative"),
        ({"times": [np.nan]}, "not_a_number"),
        ({"times": pd.to_timedelta([1], unit="h")}, "not_numbers"),
        ({"times": [1.7e18]}, "time_too_long"),
        ({"times": [[1, 2]]}, "not_a_list"),
        ({"tolerance": 0}, "impossible_tolerance"),
        ({"cells": 0}, "impossible_cells"),
    ],
)
def test_bad_arguments_are_refused(change, code):
    with pytest.raises(InputError) as refusal:
        breakthrough(**{"isotherms": LEAD, "feed": FEED, "bed": BED, "rate": 0.004, "times": [60]} | change)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("isotherms", "limits", "minutes"),
    [
        (LEAD, {"Pb": 1}, 1372.3),
        (LEAD, {"Pb": 19}, 2485.8),
        (PAIR, {"Pb": 1}, 896.1),
        (PAIR, {"Pb": 1, "Cd": 10}, 380.3),
        (PAIR, {"Cd": 1}, 45.2),
        (PAIR, {"Pb": 20, "Cd": 21}, np.inf),
    ],
)
def test_service_times_match_cadet(isotherms, limits, minutes):
    found = service_time(isotherms, dict.fromkeys(isotherms, 20), limits, BED, 0.004)
    assert found == pytest.approx(minutes, rel=0.02)


def test_a_displaced_solute_can_end_the_run():
    cadmium = reference("column_b.csv")["cadet_Cd"].loc[:1140]
    found = service_time(PAIR, BOTH, {"Pb": 15, "Cd": 21}, BED, 0.004)
    assert found == pytest.approx(np.interp(21 / 20, cadmium, cadmium.index), rel=0.02)


@pytest.mark.parametrize("bed", [BED, PLUG])
def test_a_slow_bed_leaks_from_its_first_pore_volume(bed):
    assert service_time(LEAD, FEED, {"Pb": 1}, bed, 1e-5) == pytest.approx(bed.residence_time, rel=0.2)


@pytest.mark.parametrize(
    ("limits", "code"),
    [({"Cd": 1}, "limit_without_feed"), ({"Pb": 0}, "not_positive"), ({"Pb": 1e-12}, "limit_too_low")],
)
def test_bad_limits_are_refused(limits, code):
    with pytest.raises(InputError) as refusal:
        service_time(LEAD, FEED, limits, BED, 0.004)
    assert refusal.value.code == code
