"""The optimum, and what is said about it."""

import json
import re

import designs
import numpy as np
import pandas as pd
import pytest
from designs import REMOVAL, box_behnken, composite, cube, hill, table, with_centre
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

import sorbkit
from sorbkit.chemistry.speciation import engine


def said(rows, **options):
    return {own["code"]: own["message"] for own in sorbkit.surface(rows, **options).summary()["remarks"]}


def coded(rows, **options):
    return sorbkit.surface(rows, **options).optimum.coded


def test_a_peak_is_found_and_nothing_is_said():
    rows = table(box_behnken(), hill, noise=0.01)
    peak = np.linalg.solve([[16, -2, 0], [-2, 12, 0], [0, 0, 8]], [4, 3, -2])
    assert coded(rows) == pytest.approx(peak, abs=0.01) and said(rows) == {}


def test_a_peak_among_the_axial_runs():
    result = sorbkit.surface(table(composite(), lambda a, b, c: 90 - 5 * (a - 1.3) ** 2 - 4 * b**2 - 3 * c**2, 0.01))
    assert result.optimum.coded == pytest.approx([1.3, 0, 0], abs=0.01)
    [searched_to] = re.findall(r"pH +7\.6 +1\.30 +3 to ([\d.]+)", str(result))
    assert 7.6 < float(searched_to) < 5 + 2 * 1.682


@pytest.mark.parametrize(
    ("truth", "code", "words"),
    [
        (lambda a, b, c: 60 + 5 * a**2 - 5 * b**2 - 3 * c**2 + a, "saddle", "saddle"),
        (lambda a, b, c: 60 + 9 * a - 2 * a**2 - 5 * b**2 - 3 * c**2, "edge", "highest pH"),
        (lambda a, b, c: 99 + 6 * a + 6 * b - 7 * a**2 - 7 * b**2 - 3 * c**2, "over_100", "over 100%"),
        (lambda a, b, c: 60 + 5 * a + 9 * a * b**2, "lack_of_fit", "significant"),
        (lambda a, b, c: 60 + 0 * a, "not_significant", "Do not rely"),
    ],
)
def test_what_must_be_said(truth, code, words):
    assert words in said(table(box_behnken(), truth, noise=0.3))[code]


def test_a_slip_is_pointed_at():
    rows = table(composite(), hill)
    rows.loc[16, REMOVAL] -= 20
    assert "row 18" in said(rows)["outlier"]


def test_a_half_fraction_has_its_alias_chains():
    points = cube(3)
    rows = table(
        with_centre(np.column_stack([points, points.prod(axis=1)])),
        lambda a, b, c, d: 50 + 5 * a + 3 * c * d + 6 * a**2,
        0.2,
    )
    found, remarks = sorbkit.surface(rows).responses[REMOVAL], said(rows)
    assert "AB = CD; AC = BD; AD = BC" in remarks["aliased"] and "A², B², C² and D²" in remarks["aliased_squares"]
    assert [found.coefficients[name] for name in ("A", "AB", "Curvature")] == pytest.approx([5, 3, -6], abs=0.6)
    assert "lower than the corners" in remarks["curvature"]
    with pytest.raises(sorbkit.InputError, match=r"CD .* is aliased"):
        sorbkit.surface(rows, model="AB,CD")


def test_one_factor_at_a_time_shows_no_interaction():
    rows = table(with_centre(np.vstack([np.eye(3), -np.eye(3)])), hill)
    assert sorbkit.surface(rows).summary()["responses"][REMOVAL]["left_out"] == ["AB", "AC", "BC"]


def test_a_saturated_design_has_no_tests():
    points = cube(2)
    rows = table(np.column_stack([points, points.prod(axis=1)]), hill)
    assert "saturated" in said(rows) and np.isnan(sorbkit.surface(rows).optimum.predicted[REMOVAL].low)


TWO = table(composite(2, 3, alpha=1), lambda a, b: 70 + 10 * a - 5 * b**2, noise=0).assign(
    **{"Yield (%)": lambda rows: 30 - 5 * (rows["pH"] - 5) / 2}
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # The desirabilities are (15 + 10a)/25 and (1 − a)/2, whose product peaks at a = −1/4.
        ({}, [-0.25, 0]),
        ({"importance": {"removal": 3}}, [0.375, 0]),
        ({"goals": {"yield": "none"}}, [1, 0]),
        ({"goals": {"removal": "above:75"}}, [0.5, 0]),
        ({"goals": {"removal": "above:75", "yield": "none", "dose": "min"}}, [1, -1]),
        ({"goals": {"yield": "31.5:32:32.5"}}, [-0.4, 0]),
        ({"fix": {"dose": "1250 mg/L"}, "vary": {"A": "5:6"}}, [0, -0.5]),
    ],
)
def test_goals_by_hand(options, expected):
    assert coded(TWO, **options) == pytest.approx(expected, abs=0.011)


def test_a_goal_out_of_reach():
    assert "removal above 99%" in said(TWO, goals={"removal": "above:99"})["unreachable"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"goals": {"colour": "max"}}, "unknown_variable"),
        ({"goals": {"removal": "plenty"}}, "unknown_goal"),
        ({"goals": {"removal": "max:9:1"}}, "bad_range"),
        ({"importance": {"removal": 0}}, "bad_importance"),
        ({"fix": {"pH": 20}}, "impossible_setting"),
        ({"fix": {"dose": "2 h"}}, "unreadable_value"),
        ({"model": "cubic"}, "unknown_term"),
    ],
)
def test_refusals(options, code):
    with pytest.raises(sorbkit.InputError) as refusal:
        sorbkit.surface(TWO, **options)
    assert refusal.value.code == code


@pytest.mark.skipif(not engine.is_installed(), reason="phreeqc has no wheel here")
@pytest.mark.parametrize("dose", [True, False])
def test_an_optimum_that_is_a_precipitate(dose):
    rows = table(composite(3, alpha=1), lambda a, b, c: 70 + 9 * a + b - b**2 - c**2)
    rows, constants = rows if dose else rows.drop(columns="Dose (g/L)"), {"c0": 100, "solute": "Pb"}
    assert "Pb(II) can precipitate" in said(rows, constants=constants)["precipitation"]
    assert "precipitation" not in said(rows, constants=constants, fix={"pH": 4})


@pytest.mark.slow
def test_which_model_to_believe():
    def removal(a, b):
        c0, dose = 100 + 60 * a, 2 + 1.2 * b
        ce = np.array(
            [
                brentq(lambda c, *own: c + own[1] * 50 * c / (1 + c) - own[0], 0, 999, own)
                for own in zip(c0, dose, strict=True)
            ]
        )
        return 100 - 100 * ce / c0

    points = np.vstack([composite(2, 3), cube(2) / 2])
    settings = pd.DataFrame({"C0 (mg/L)": 100 + 60 * points[:, 0], "Dose (g/L)": 2 + 1.2 * points[:, 1]})
    for truth, winner in ((removal, "isotherm"), (designs.hill, "surface")):
        found = sorbkit.surface(settings.assign(**{REMOVAL: table(points, truth, 0.1)[REMOVAL]})).summary()[
            "comparison"
        ]
        assert found["believe"] == winner and len(found["rows"]) == 12


@pytest.mark.slow
def test_neither_model_sees_the_run_that_it_predicts():
    rows = table(np.vstack([box_behnken()[:1], box_behnken()]), hill).assign(**{"C0 (mg/L)": 50})
    changed = rows.assign(**{REMOVAL: rows[REMOVAL] - 20 * (rows.index < 2)})
    before, after = (sorbkit.surface(own, reduce=True).summary()["comparison"] for own in (rows, changed))
    for model in ("surface", "isotherm"):
        assert before[model]["predicted"][:2] == pytest.approx(after[model]["predicted"][:2], rel=1e-9)
        assert before[model]["predicted"][2:] != pytest.approx(after[model]["predicted"][2:], rel=1e-3)


@pytest.mark.slow
@given(
    st.lists(st.sampled_from([2, 3, 5, "ab", "abc"]), min_size=1, max_size=4),
    st.integers(2, 24),
    st.sampled_from([0, 1, 30]),
    st.sampled_from([{}, {"reduce": True}, {"model": "linear"}, {"goals": {"removal": "above:55", "A": "min"}}]),
    st.integers(0, 1000),
)
def test_any_table_gets_a_whole_answer_or_a_refusal(levels, runs, noise, options, seed):
    rng = np.random.default_rng(seed)
    columns = [
        rng.choice(list(own), runs) if isinstance(own, str) else 1 + rng.integers(own, size=runs) for own in levels
    ]
    rows = pd.DataFrame(dict(zip(["Acid", "Washing", "Milling", "Ageing"], columns, strict=False)))
    rows["Block"] = rng.integers(1 + seed % 3, size=runs)
    rows[REMOVAL] = (50 + 3 * pd.factorize(columns[0])[0] + rng.normal(0, noise, runs)).clip(0, 100)
    rows["Yield"] = np.where(rng.random(runs) < 0.1, np.nan, rng.normal(30, 3, runs))
    try:
        result = sorbkit.surface(rows, **options)
    except sorbkit.InputError:
        return
    assert not re.search(r"\b(nan|inf)\b", result.text()) and json.dumps(result.summary(), allow_nan=False)


def test_the_page_tells_removals_near_100_apart():
    rows = table(box_behnken(), lambda a, b, c: 99.5 - 0.2 * a**2 + 0.1 * b, noise=0.02).round(2)
    page = sorbkit.surface(rows)._repr_html_()
    assert all(f">{removal:g}</td>" in page for removal in rows[REMOVAL])


@pytest.mark.slow
@pytest.mark.parametrize(("share", "is_significant"), [(0.1, False), (0.95, True)])
def test_a_slip_at_the_centre_leads_and_the_surface_is_not_to_be_believed(share, is_significant):
    rows = table(box_behnken(), hill, noise=0.1).assign(**{"C0 (mg/L)": 50})
    assert "Believe the surface" in sorbkit.surface(rows).sentence
    rows.loc[rows.index[-1], REMOVAL] *= share
    found = sorbkit.surface(rows).summary()
    before_the_optimum = found["sentence"].partition("For the highest")[0]
    assert f"row {len(rows) + 1}" in before_the_optimum
    assert ("is not significant" in before_the_optimum) != is_significant
    assert "believe" not in found["sentence"].casefold() and found["comparison"]["believe"] == "neither"


@pytest.mark.parametrize("header", ["Std order", "Std. Order", "StdOrder", "Std no"])
def test_the_standard_order_is_no_standard_deviation(header):
    rows = table(box_behnken(), hill)
    rows.insert(0, header, np.arange(len(rows)) + 1)
    assert "a run's number" in sorbkit.surface(rows).summary()["unused"][header]
