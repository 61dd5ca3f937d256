"""Run sheets: each is the design that it is called, can be run, and reads back."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.power import ttest_power

import sorbkit
from sorbkit.chemistry.speciation import engine
from sorbkit.planning.designs.kinds import KINDS


def points_of(kind, count, **options):
    design = sorbkit.design(kind, {f"Knob {number}x": "-1:1" for number in range(count)}, **options)
    return design.sheet.iloc[:, 2:-1].to_numpy()


def products(points, size):
    return np.column_stack([points[:, own].prod(axis=1) for own in combinations(range(points.shape[1]), size)])


@pytest.mark.parametrize(
    ("kind", "runs"),
    [
        ("box-behnken", {3: 17, 4: 29, 5: 45, 6: 53, 7: 61}),
        ("central-composite", {2: 14, 3: 20, 4: 30, 5: 32, 6: 50, 7: 84, 8: 86}),
        ("face-centred", {3: 20}),
        ("full-factorial", {2: 7, 4: 19}),
        ("fractional-factorial", {4: 11, 5: 19, 8: 19}),
        ("plackett-burman", {5: 15, 11: 15, 19: 23}),
        ("definitive-screening", {3: 15, 6: 15, 8: 19}),
    ],
)
def test_sizes_and_orthogonality(kind, runs):
    for count, expected in runs.items():
        points = points_of(kind, count)
        assert len(points) == expected and (points == 0).all(axis=1).sum() >= 3
        assert not points.sum(axis=0).round(9).any() and not products(points, 2).sum(axis=0).round(9).any()


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_composite_is_rotatable(count):
    points = points_of("CCD", count)
    assert (points[:, 0] ** 4).sum() == pytest.approx(3 * (points[:, 0] ** 2 @ points[:, 1] ** 2), rel=0.01)


@pytest.mark.parametrize(("count", "resolution"), [(7, 3), (6, 4), (8, 4), (5, 5)])
def test_a_fraction_has_its_resolution(count, resolution):
    points = points_of("fractional", count, resolution=resolution)
    assert [bool(products(points, size).sum(axis=0).any()) for size in range(2, resolution + 1)][::-1].index(True) == 0
    assert not any(products(points, size).sum(axis=0).any() for size in range(2, resolution))


def test_definitive_screening_keeps_main_effects_clear():
    points = points_of("dsd", 6)
    assert not (points.T @ np.hstack([products(points, 2), points**2])).any()


def test_the_order_is_random_and_repeatable():
    first, again, other = (
        sorbkit.design("bbd", dict.fromkeys(("pH", "dose", "c0"), "1:3"), seed=seed).sheet for seed in (1, 1, 2)
    )
    assert first.equals(again) and not first.equals(other) and not first["Std order"].is_monotonic_increasing
    assert (
        first.sort_values("Std order").iloc[:, 1:5].to_numpy().tolist()
        == other.sort_values("Std order").iloc[:, 1:5].to_numpy().tolist()
    )


@settings(max_examples=40)
@given(st.floats(0.01, 5), st.floats(1.1, 100), st.floats(0.5, 6), st.floats(7, 13.9), st.integers(0, 3))
def test_no_setting_is_impossible(dose, ratio, acid, alkaline, more):
    vary = {"dose": (dose, dose * ratio), "pH": (acid, alkaline), "Iron salt (%)": "0:100"}
    vary |= list({"time": "5:240", "temperature": "20:95", "Additive": "0:3"}.items())[:more]
    sheet = sorbkit.design("ccd", vary).sheet.iloc[:, 2:-1]
    assert (sheet >= 0).all(axis=None) and sheet["Dose (g/L)"].min() > 0.09 * dose
    assert sheet["pH"].max() <= 14 and sheet["Iron salt (%)"].max() <= 100
    levels = np.array([sorted(set(own)) for _, own in sheet.items()])
    alpha = (levels[:, 4] - levels[:, 0]) / (levels[:, 3] - levels[:, 1])
    assert alpha == pytest.approx(np.full(len(vary), min(2 ** len(vary), 2 ** max(len(vary) - 1, 4)) ** 0.25), rel=0.01)


def test_own_factors_keep_to_what_their_names_allow():
    vary = {"pH of activation": "6:13", "Bath temperature (°C)": "30:90", "Char fraction": "0.3:0.9", "Soak": "1:3"}
    sheet = sorbkit.design("ccd", vary).sheet[list(vary)]
    assert sheet.agg(["min", "max"]).to_numpy().T.tolist() == [[6, 13], [30, 90], [0.3, 0.9], [1, 3]]


@pytest.mark.skipif(not engine.is_installed(), reason="phreeqc has no wheel here")
@pytest.mark.parametrize(
    "named", [{"fix": {"c0": 100, "solute": "Pb"}}, {"fix": {"c0": 100}, "responses": ["Pb removal (%)"]}]
)
def test_runs_that_would_precipitate_are_pointed_out(named):
    for ph, warns in (("4:9", True), ("2:4", False)):
        assert ("precipitate" in " ".join(sorbkit.design("ccf", {"pH": ph, "dose": "1:2"}, **named).remarks)) == warns


def test_what_a_design_cannot_do_is_said():
    vary = dict.fromkeys(("pH", "dose", "c0", "time"), "1,2,3")
    assert "Without a run at the centre" in " ".join(sorbkit.design("bbd", vary, centre=0).remarks)
    assert "main effects are clear" in " ".join(sorbkit.design("dsd", vary).remarks)
    assert "main effects are clear" not in " ".join(sorbkit.design("pb", vary | {"Acid": "1:2"}).remarks)


def test_what_it_says_it_can_estimate():
    design = sorbkit.design("fractional", dict.fromkeys(("pH", "dose", "c0", "time"), "1:3"), centre=6)
    said = " ".join(design.remarks)
    assert "AB = CD; AC = BD; AD = BC" in said and "Lack of fit cannot be tested" in said
    # An effect's estimate has the SD 2/√8, and five degrees of freedom are left.
    size = design.planned.detectable_effect / (2 / 8**0.5) / 6**0.5
    assert ttest_power(size, 6, 0.05) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    ("name", "typed", "header", "levels"),
    [
        ("time", "30min:2h", "Contact time (min)", [30, 75, 120]),
        ("time", "1h-3h", "Contact time (h)", [1, 2, 3]),
        ("dose", "20mg:60mg", "Adsorbent mass (mg)", [20, 40, 60]),
        ("temperature", "400:800", "Pyrolysis temperature (°C)", [400, 600, 800]),
        ("T (K)", (298, 318), "Temperature (K)", [298, 308, 318]),
        ("KOH ratio", "1:4", "KOH ratio", [1, 2.5, 4]),
        ("dose", "0.5,1,2", "Dose (g/L)", [0.5, 1, 2]),
        ("feedstock", "straw, wood", "Feedstock", ["straw", "wood"]),
    ],
)
def test_factors_as_they_are_typed(name, typed, header, levels):
    assert sorted(set(sorbkit.design("factorial", {name: typed, "pH": "3:7"}).sheet[header])) == levels


@pytest.mark.parametrize(
    ("kind", "vary", "code"),
    [
        ("bbd", {}, "factor_count"),
        ("latin", {"c0": "1:2"}, "unknown_design"),
        ("bbd", {"dose": "-1:2"}, "impossible_setting"),
        ("bbd", {"dose": "0:2"}, "impossible_setting"),
        ("bbd", {"dose": "2:1"}, "bad_range"),
        ("bbd", {"dose": "0,5:2"}, "comma_in_range"),
        ("bbd", {"dose": "1,2,4"}, "too_many_levels"),
        ("bbd", {"temperature": "298:318"}, "unit_needed"),
        ("bbd", {"volume": "25:100"}, "unit_needed"),
        ("bbd", {"cycle": "1:4"}, "impossible_setting"),
        ("bbd", {"Contact time": "1:2"}, "repeated_name"),
        ("factorial", {f"Knob {number}x": "1:7:1" for number in range(6)}, "too_large"),
    ],
)
def test_refusals(kind, vary, code):
    with pytest.raises(sorbkit.InputError) as refusal:
        sorbkit.design(kind, {"pH": "3:7", "time": "10:60"} | vary)
    assert refusal.value.code == code


@pytest.mark.parametrize("kind", KINDS)
def test_a_filled_sheet_reads_back_with_the_promised_terms(kind, tmp_path):
    vary = {"pH": "3:7", "dose": "0.5:2", "Acid (M)": "0.1:0.5", "time": "1h:3h", "feedstock": "oak,straw"}
    design = sorbkit.design(kind, vary, fix={"c0": 50})
    sheet = design.sheet
    sheet["Ce (mg/L)"] = 40 - 3 * sheet["pH"] + np.random.default_rng(0).normal(0, 0.01, len(sheet))
    sheet.to_excel(tmp_path / "runs.xlsx", index=False)
    result = sorbkit.surface(tmp_path / "runs.xlsx")
    found = result.responses["Removal (%)"]
    assert found.fit.polynomial.terms == design.planned.polynomial.terms
    assert [(own.low, own.high) for own in result.study.runs.factors] == [
        (own.low, own.high) for own in design.planned.factors
    ]
    assert found.coefficients["A"] == pytest.approx(6 * design.planned.factors[0].half_range, rel=0.01)
