import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workbooks import fitted

import sorbkit

C0 = np.array([8.0, 15, 30, 55, 90, 140])
CE = np.array([1.83, 3.86, 10.0, 26.09, 56.06, 103.52])


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("m_g_is_mass", (40, 0.1)),
        ("m_bracket_g_is_mass", (40, 0.1)),
        ("m_g_with_q_given", (40, 0.1)),
        ("bare_concentration_is_ce", (40, 0.1)),
        ("cw_cs", (0.04, 100)),
        ("symbol_and_unit_in_brackets", (40, 0.1)),
    ],
)
def test_misleading_headers_give_the_true_isotherm(cases, file, expected):
    assert list(fitted(cases / f"meanings/{file}.csv").values()) == [pytest.approx(expected, rel=1e-3)]


@pytest.mark.parametrize(
    ("file", "name", "values"),
    [
        ("c0_mmol_ce_bare", "q", [41.44, 62.16, 82.88]),
        ("kinetics_concentration", "q", [0, 5, 9.5, 13, 15.5, 16.5, 16.8]),
        ("kinetics_c_ppm", "ce", [50, 40, 31, 24, 19, 17, 16.4]),
        ("removal_fraction_106", "q", [20, 35, 50]),
        ("unit_column_uom", "c0", [50, 0.5, 100]),
        ("time_bare_minutes_then_hours", "time", [5, 30, 60, 120, 1440]),
        ("pyrolysis_time_as_contact_time", "pyrolysis_time", [120, 60, 240]),
        ("ionic_strength_molar", "competing_concentration", [1, 5, 10, 50, 100, 500]),
        ("ce_below_detection", "ce", [0, 0, 0.005, 30]),
        ("SLR", "c0", [8, 30, 55, 90, 140]),
    ],
)
def test_meanings_and_units(cases, file, name, values):
    assert sorbkit.read(cases / f"meanings/{file}.csv").frame[name].tolist() == pytest.approx(values)


def test_three_decimals_between_semicolons_are_asked_about(cases):
    with pytest.raises(sorbkit.InputError, match="decimals or thousands"):
        sorbkit.read(cases / "meanings/semicolon_three_decimals.csv")


def test_a_removal_alone_is_the_response_and_fit_says_what_q_needs(cli, cases):
    path = cases / "meanings/removal_only_design.csv"
    summary = sorbkit.read(path).summary()
    assert (summary["usable_rows"], summary["response"]) == (9, "removal")
    assert "--set c0=50 --set volume=0.05" in cli("fit", path, "-o", "run").err
    assert len(sorbkit.read(path, constants={"c0": 50, "volume": 0.05})) == 9


@settings(max_examples=settings().max_examples // 4)
@given(st.permutations(range(6)), st.sampled_from([0.5, 1, 2, 4]), st.booleans(), st.integers(0, 99))
def test_columns_in_any_language_and_order_are_told_by_the_balance(order, dose, by_mass, seed):
    doses = dose * np.random.default_rng(seed).choice([1, 2], 6)
    columns = {"Начальная (mg/L)": C0, "Остаточная (mg/L)": CE, "Степень (%)": (100 * (1 - CE / C0)).round(1)}
    columns |= {"Ёмкость (mg/g)": ((C0 - CE) / doses).round(2)}
    columns |= {"Навеска (mg)": doses * 50, "Объём (mL)": 50} if by_mass else {"Доза (g/L)": doses, "Опыт": "x"}
    frame = sorbkit.read(pd.DataFrame(columns).iloc[:, list(order)]).frame
    assert np.allclose(frame[["c0", "ce", "dose"]], np.column_stack([C0, CE, doses]))


def test_an_unrelated_column_takes_no_place_in_the_balance():
    rng = np.random.default_rng(0)
    for removal, scale in itertools.product([0.5, 0.995], [0.01, 1, 50]):
        own = {"C0 (mg/L)": C0, "Dose (g/L)": 2, "q (mg/g)": removal * C0 / 2, "Turbidity": scale * rng.random(6)}
        assert sorbkit.read(pd.DataFrame(own)).columns[-1].quantity is None


def test_one_factor_settles_an_assumed_unit_and_asks_about_a_stated_one():
    flasks = pd.DataFrame({"C0 (mg/L)": C0, "Ce (mg/L)": CE, "Dose (g/L)": 2})
    assert sorbkit.read(flasks.assign(q=(C0 - CE) * 500)).q == pytest.approx((C0 - CE) / 2)
    wrong = flasks.assign(**{"q (mg/g)": (C0 - CE) / 2000})
    with pytest.raises(sorbkit.InputError, match=r"0\.001 times"):
        sorbkit.read(wrong)
    assert sorbkit.read(wrong, columns={"q (mg/g)": {"unit": "g/g"}}).q == pytest.approx((C0 - CE) / 2)


def test_c0_is_the_concentration_at_time_zero(text):
    table = text("t (min),C (mg/L),Dose (g/L)\n0,50,2\n5,40,2\n15,31,2\n")
    assert table.q.tolist() == [0, 5, 9.5] and "derived_c0" in {finding.code for finding in table.findings}


@pytest.mark.parametrize(
    ("content", "asked"),
    [
        ("Concentration (mg/L),q (mg/g)\n1.83,6\n3.86,11\n26.09,29\n", "Concentration (mg/L)"),
        ("pH,Bound (mg/g),Shaker,Day,Lot\n3,4.17,1,3,2\n4,6.92,2,3,7\n", "Bound (mg/g)"),
        ("C0 (mg/L),Dose (g/L),Ce (mg/L),Removal (%)\n10,2,0.2,80\n50,2,1.5,70\n99,2,4.95,50\n", "Ce (mg/L)"),
        ("C0 (mg/L),Dose (g/L),q (mg/g),Ce (mg/L)\n10,2,2,4\n50,2,15,17.5\n90,2,50,20\n", "q (mg/g)"),
        ("C0 (mg/L),Dose (g/L),Ce (mg/L),Dilution\n10,2,2,1\n90,2,5,10\n", "Dilution"),
        ("Time,q (mg/g),pH\n30,1,5\n2 h,3,5\n5,2,5\n", "Time"),
    ],
)
def test_the_question_is_about_the_likeliest_column(text, content, asked):
    with pytest.raises(sorbkit.InputError) as refusal:
        text(content)
    assert list(refusal.value.values["questions"]) == [asked]


MOLAR = pd.DataFrame({"Solute": "Cd", "C0 (mmol/L)": C0 / 100, "Ce (mmol/L)": CE / 100})
MILLIMOLES_TAKEN, CADMIUM = (C0 - CE) / 100, 112.41


@pytest.mark.parametrize("absent", [[], ["C0 (mmol/L)"]])
def test_a_bare_q_beside_molar_concentrations_is_asked_about(absent):
    table = MOLAR.drop(columns=absent).assign(qe=MILLIMOLES_TAKEN)
    with pytest.raises(sorbkit.InputError, match="mmol/g or mg/g") as refusal:
        sorbkit.read(table)
    assert list(refusal.value.values["questions"]) == ["qe"]
    answered = sorbkit.read(table, columns={"qe": {"unit": "mmol/g"}})
    assert answered.q == pytest.approx(MILLIMOLES_TAKEN * CADMIUM, rel=1e-3)


@pytest.mark.parametrize(("per_millimole", "absent"), [(1, []), (CADMIUM, []), (CADMIUM, ["Ce (mmol/L)"])])
def test_the_mass_balance_settles_a_bare_q_beside_molar_concentrations(per_millimole, absent):
    table = MOLAR.drop(columns=absent).assign(**{"Dose (g/L)": 1, "qe": MILLIMOLES_TAKEN * per_millimole})
    assert sorbkit.read(table).q == pytest.approx(MILLIMOLES_TAKEN * CADMIUM, rel=1e-3)


def test_a_question_is_in_words_and_its_map_names_the_quantities():
    with pytest.raises(sorbkit.InputError) as refusal:
        sorbkit.read(pd.DataFrame({"Dosage": [1, 2, 3], "q (mg/g)": [9, 7, 5]}))
    values = refusal.value.values
    assert "quantity" not in values["questions"]["Dosage"]
    assert '"dose" or "mass"' in values["map_lines"] and '"dose" or "mass"' in str(refusal.value)


def test_an_impossible_constant_is_refused_in_words(small):
    with pytest.raises(sorbkit.InputError, match=r"pH = 15: .* between 0 and 14\."):
        sorbkit.read(small, constants={"ph": 15})


def test_the_ph_of_the_char_is_not_that_of_the_flask(small):
    assert sorbkit.read(small.assign(pH_char=9.5)).columns[-1].quantity == "material_ph"
