import json
from pathlib import Path

import mixtures
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

import sorbkit
from sorbkit.planning.treatment.question import BedTerms
from sorbkit.planning.treatment.sizing import sized
from sorbkit.planning.treatment.typed import typed_question

K = 0.1
BED = {"contact_time": 10}


def flasks(qmax=50.0, levels=(5, 10, 20, 40, 80, 160), doses=(0.5, 1, 2, 4), half_time=None, times=(None,)):
    """Simulated Langmuir flasks of Pb."""
    rows = []
    for c0, dose, time in ((c0, dose, time) for c0 in levels for dose in doses for time in times):
        held = dose * qmax * (time / (time + half_time) if time else 1)
        ce = brentq(lambda c, held=held, c0=c0: c + held * K * c / (1 + K * c) - c0, 0, c0)
        rows.append({"Solute": "Pb", "C0 (mg/L)": c0, "Dose (g/L)": dose, "Time (min)": time, "Ce (mg/L)": ce})
    return pd.DataFrame(rows).dropna(axis=1)


@pytest.fixture(scope="module")
def lead():
    return sorbkit.fit(flasks())


@pytest.fixture(scope="module")
def plant(lead):
    # At 2.5 mg/L q is 10 mg/g, so one tank needs 3 g/L. With 1 g/L, C1 is 12.5 and q 27.8: two need a little more.
    prices = {"biochar": 1, "regeneration": 0.25, "disposal": "100/t"}
    return lead.treat({"Pb": 32.5}, 2.5, flow="2 m3/h", price=prices, cycles=3, loss=20, bed=BED)


@pytest.mark.slow
def test_the_schemes_by_hand(plant):
    once, reused = (own.set_index("scheme") for _, own in plant.schemes.groupby("cycles"))
    two = brentq(lambda dose: 2.5 + dose * 50 * (c := K * (2.5 + 10 * dose)) / (1 + c) - 32.5, 0, 3)
    assert once["dose"][["tank", "two_tanks"]].tolist() == pytest.approx([3, two], rel=0.03)
    assert (once["dose_low"] < once["dose"]).all() and (once["dose"] < once["dose_high"]).all()
    assert once["kg_per_day"].tolist() == pytest.approx(48 * once["dose"]) and once["cost"].tolist() == pytest.approx(
        1.1 * once["dose"]
    )
    assert reused["dose"].tolist() == pytest.approx(once["dose"] / (1 + 0.8 + 0.64), rel=0.01)
    assert reused["cost"].tolist() == pytest.approx(1.6 * reused["dose"])


@pytest.mark.slow
def test_a_bed_lasts_nearly_until_it_is_full(plant):
    bed, full = plant.summary()["schemes"]["bed"], 300 * 50 * 3.25 / 4.25 / 32.5
    assert (
        0.85 * full < bed["bed_volumes"]["value"] < full
        and bed["first_estimate"]
        and "first estimate" in plant.sentence
    )
    assert np.pi * bed["diameter"] ** 2 / 4 * bed["height"] == pytest.approx(2 / 6) and bed["mass"] == pytest.approx(
        100
    )
    assert bed["days"]["value"] == pytest.approx(bed["bed_volumes"]["value"] * 10 / 1440)


@pytest.mark.slow
def test_predict_agrees_with_the_dose(lead, plant):
    flask = pd.DataFrame({"C0 (mg/L)": [32.5], "Dose (g/L)": plant.schemes["dose"][0]})
    assert lead.predict(flask)["ce_pred"][0] == pytest.approx(2.5, rel=1e-4)


@pytest.mark.slow
def test_a_bed_takes_the_largest_dose_and_the_half_time_of_the_flasks():
    table = pd.concat(
        flasks(50 * dose**-0.3, doses=[dose], half_time=30, times=(10, 30, 120, 1440)) for dose in (0.5, 1, 2, 4)
    )
    bed = sorbkit.fit(table).treat({"Pb": 40}, 2, bed=BED).summary()["schemes"]["bed"]
    held = sorbkit.Isotherm(**bed["isotherms"]["Pb(II)"]).uptake(40)
    assert held == pytest.approx(50 * 4**-0.3 * 0.8 * 1440 / 1470, rel=0.05)
    assert bed["rates"]["Pb(II)"] == pytest.approx(np.log(2) / 30, rel=0.15)


@pytest.mark.slow
def test_reuse_takes_the_measured_loss_of_capacity():
    later = [flasks(50 * 0.9**lost, levels=[40], doses=[1]).assign(Cycle=lost + 1) for lost in range(1, 5)]
    reuse = sorbkit.fit(pd.concat([flasks().assign(Cycle=1), *later])).treat({"Pb": 20}, 2, bed=BED).summary()["reuse"]
    assert reuse["cycles"] == 5 and reuse["loss"]["value"] == pytest.approx(10, abs=0.1)


@pytest.mark.slow
def test_a_measured_column_sets_the_bed(lead):
    minutes, bed = np.linspace(0, 2400, 41), sorbkit.Bed(10, 1.5, 6, flow=8)
    share = sorbkit.breakthrough({"Pb": sorbkit.Isotherm(20, K)}, {"Pb": 20}, bed, 0.01, minutes)["Pb"].to_numpy()
    run = pd.DataFrame({"Time (min)": minutes, "C/C0": share})
    column = sorbkit.column(run, c0=20, flow=8, mass=6, height=10, diameter=1.5)
    found = lead.treat({"Pb": 20}, 2, column=column, bed=BED).summary()["schemes"]["bed"]
    assert sorbkit.Isotherm(**found["isotherms"]["Pb(II)"]).uptake(20) == pytest.approx(20 * 2 / 3, rel=0.02)
    assert found["rates"]["Pb(II)"] == pytest.approx(0.01, rel=0.1) and not found["first_estimate"]
    with pytest.raises(sorbkit.InputError, match="does not state"):
        lead.treat({"Pb": 20}, 2, column=run)


@pytest.mark.slow
def test_a_rival_raises_the_dose():
    model = sorbkit.fit(mixtures.long(mixtures.waters(mixtures=False)))
    treatment = model.treat({"Pb": 40, "Cd": 20}, {"Cd": 8}, bed=BED, confidence=0.5)
    true = brentq(lambda dose: mixtures.flask({"Pb": 40, "Cd": 20}, dose)["Cd"] - 8, 0.1, 10)
    assert treatment.schemes["dose"][0] == pytest.approx(true, rel=0.03)
    assert any("claim no coverage" in remark for remark in treatment.remarks)


@pytest.fixture(scope="module")
def several():
    recipes = {"A": ("oak", 400, 20), "B": ("rice straw", 600, 80), "C": ("sludge", 500, 40)}
    return sorbkit.fit(
        pd.concat(
            flasks(qmax).assign(Material=name, Feedstock=feedstock, **{"Pyrolysis temperature (°C)": degrees})
            for name, (feedstock, degrees, qmax) in recipes.items()
        )
    )


@pytest.mark.slow
def test_biochars_are_ranked_with_their_recipes(several):
    treatment = several.treat({"Pb": 32.5}, 2.5, bed=BED)
    assert treatment.ranking[["material", "feedstock"]].to_numpy().tolist() == [
        ["B", "rice straw"],
        ["C", "sludge"],
        ["A", "oak"],
    ]
    assert treatment.ranking["dose"].tolist() == pytest.approx([150 / qmax for qmax in (80, 40, 20)], rel=0.05)
    assert "rice straw" in treatment.sentence and treatment.assays.empty


@pytest.mark.slow
def test_the_assays_of_a_described_biochar_narrow_its_interval_about_the_truth(several):
    described = several.treat({"Pb": 32.5}, 2.5, biochar={"feedstock": "bamboo", "pyrolysis_temperature": 550}, bed=BED)
    sheet = described.assays
    assert "too wide to act on" in described.sentence and len(sheet) == 3
    sheet = sheet.assign(**{"Ce (mg/L)": flasks(30, levels=[32.5], doses=sheet["Dose (g/L)"])["Ce (mg/L)"]})
    assayed = several.calibrate(sheet).treat({"Pb": 32.5}, 2.5, biochar=sheet["Material"][0], bed=BED)
    before, after = described.schemes.iloc[0], assayed.schemes.iloc[0]
    assert after["dose_low"] < 5 < after["dose_high"] < 2 * after["dose_low"]
    assert before["dose_high"] > 3 * before["dose_low"] and assayed.assays.empty


@pytest.mark.slow
def test_a_precipitate_is_not_passed_off_as_adsorption(lead):
    assert "would precipitate" in lead.treat({"Pb": 20, "pH": 8}, 2, bed=BED).sentence
    assert "precipitate" not in lead.treat({"Pb": 20, "pH": 4}, 2, bed=BED).sentence


def test_a_clean_water_needs_nothing(lead):
    treatment = lead.treat({"Pb": 1}, 2)
    assert "needs no biochar" in treatment.sentence and treatment.schemes.empty


def test_amounts_are_read_in_any_unit_and_basis():
    known = sorbkit.read(flasks().assign(Solute="phosphate"), constants={"basis": "PO4"})
    for water, expected in (({"P": 3.09738}, 9.4971), ({"PO4": "500 µg/L"}, 0.5), ({"phosphate": "0.1 mM"}, 9.4971)):
        assert typed_question(known, water, 0.01, constants={}).feed == {"phosphate": pytest.approx(expected)}
    question = typed_question(known, {"P": 5, "Ca": "1 mM", "pH": 7}, 1, constants={}, flow="1 L/s")
    assert question.background == {"Ca": pytest.approx(40.078)} and question.constants == {"pH": 7}
    assert question.flow == pytest.approx(86.4) and question.limits["phosphate"] == pytest.approx(94.971 / 30.9738)


def test_a_limit_takes_the_basis_of_the_feed_where_the_table_has_none():
    known = sorbkit.read(flasks().assign(Solute="phosphate"))
    question = typed_question(known, {"P": 5}, {"PO4": 0.94971}, constants={})
    assert question.feed == {"phosphate": 5} and question.limits["phosphate"] == pytest.approx(0.309738)


@pytest.mark.slow
def test_a_run_that_names_no_solute():
    model = sorbkit.fit(flasks().drop(columns="Solute"))
    assert model.treat({"C0": 32.5}, 2.5, bed=BED).schemes["dose"][0] == pytest.approx(3, rel=0.03)
    with pytest.raises(sorbkit.InputError, match="write C0"):
        model.treat({"Pb": 32.5}, 2.5)


@pytest.mark.slow
def test_assays_are_not_asked_for_twice(several):
    question = {"water": {"Pb": 32.5}, "limit": 2.5, "bed": BED}
    sheet = several.treat(**question, biochar={"feedstock": "bamboo"}).assays
    # These scatter so much that the interval stays wide.
    ce = flasks(30, levels=[32.5], doses=sheet["Dose (g/L)"])["Ce (mg/L)"] * [0.4, 1.5, 0.4]
    again = several.calibrate(sheet.assign(**{"Ce (mg/L)": ce})).treat(**question, biochar=sheet["Material"][0]).assays
    assert set(again.get("Dose (g/L)", [])).isdisjoint(sheet["Dose (g/L)"])


def test_a_large_flow_is_divided_among_vessels():
    size = sized(BedTerms(), 24_000, contact_time=20)
    assert size.vessels * size.bed.volume == pytest.approx(1e9 / 3) and size.bed.diameter <= 360 and size.vessels > 1


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ({"flow": 0}, "not_positive"),
        ({"flow": "3 furlongs"}, "unknown_unit"),
        ({"flow": "much"}, "unreadable_value"),
        ({"bed": {"density": 0.3}}, "bed_too_light"),
        ({"water": {"Pb": 5, "Cd": 5}}, "other_solute"),
        ({"flow": 10, "bed": {"height": 1, "diameter": 0.1, "mass": 500}}, "overfull_bed"),
        ({"bed": {"density": 9000}}, "overfull_bed"),
        ({"bed": {"porosity": 1.2}}, "impossible_porosity"),
        ({"bed": {"height": 1}}, "bed_without_flow"),
        ({"flow": 10, "bed": {"height": 1, "diameter": 1, "ebct": 5}}, "bed_overdetermined"),
        ({"bed": {"colour": 1}}, "unknown_term"),
        ({"limit": 0}, "impossible_limit"),
        ({"limit": {"Cd": 1}}, "limit_without_feed"),
        ({"water": {"Cd": 5}}, "other_solute"),
        ({"water": {"Pb": -1}}, "impossible_setting"),
        ({"water": {"Pb": 5, "unicorn": 1}}, "unknown_in_water"),
        ({"water": {"Pb": 5, "dose": 1}}, "not_a_setting"),
        ({"price": -1}, "unreadable_price"),
        ({"cycles": 3}, "no_measured_loss"),
        ({"loss": 10}, "loss_without_cycles"),
        ({"biochar": "Z"}, "unknown_material"),
    ],
)
def test_refusals(several, question, code):
    with pytest.raises(sorbkit.InputError) as refusal:
        several.treat(**{"water": {"Pb": 20}, "limit": 2} | question)
    assert refusal.value.code == code


@pytest.mark.slow
def test_the_command(cli, several):
    several.save("run")
    asked = ("treat", "run", "--water", "Pb=32.5", "pH=4", "--limit", "2.5", "--flow", "100", "--bed", "ebct=10")
    summary = json.loads(cli(*asked, "--material", "C", "--json").out)
    assert (
        summary["schemes"]["tank"]["kg_per_day"]["value"] == pytest.approx(375, rel=0.05) and summary["ranking"] is None
    )
    assert cli(*asked, "-o", "plant").out.startswith("To bring Pb(II) from 32.5 to 2.5 mg/L, the best")
    assert {path.stem for path in Path("plant/figures").iterdir()} == {"schemes", "tanks", "bed", "ranking"}


@pytest.mark.slow
def test_a_table_of_ratios_gets_a_least_dose():
    table = flasks(doses=[1], levels=(2, 5, 10, 20, 40, 80, 160))
    ratios = pd.DataFrame(
        {"Solute": "Pb", "C0/dose (mg/g)": table["C0 (mg/L)"], "q (mg/g)": table["C0 (mg/L)"] - table["Ce (mg/L)"]}
    )
    model = sorbkit.fit(ratios)
    # A flask of 30 mg/L at 1 g/L leaves 7.9, so the same removal from 60 mg/L takes 2 g/L.
    limit = 2 * flasks(levels=[30], doses=[1])["Ce (mg/L)"][0]
    plan, treatment = model.optimize("dose", limit=limit, fix={"c0": 60}), model.treat({"Pb": 60}, limit, bed=BED)
    assert treatment.schemes["dose"][0] == pytest.approx(2, rel=0.15)
    assert plan.reachable and 2 < plan.recipes["dose"][0] < 6  # the dose that is sure, from seven flasks
    flask = pd.DataFrame({"C0 (mg/L)": [60], "Dose (g/L)": treatment.schemes["dose"][0]})
    assert model.predict(flask)["ce_pred"][0] == pytest.approx(limit, rel=1e-4)
    assert all(any("only C0/dose" in remark for remark in own.remarks) for own in (plan, treatment))


@pytest.mark.slow
def test_a_described_material_gets_a_least_dose(model):
    fix = {"solute": "Pb", "c0": 20, "ph": 5, "feedstock": "coconut husk", "surface_area": 123}
    plan = model.optimize("dose", limit=5, fix=fix, n=1)
    recipe = plan.recipes.iloc[0]
    assert recipe["level"] == "study" and recipe["surface_area"] == 123 and recipe["ce_pred"] <= 5
    assert "described" in [message.code for message in plan.messages]


@pytest.mark.parametrize(
    ("kept", "lacks", "constants"),
    [
        (["C0 (mg/L)", "Ce (mg/L)"], "the dose", ["dose"]),
        (["C0 (mg/L)", "Mass (g)"], "the volume", ["volume"]),
        (["Dose (g/L)", "pH"], "C0", ["c0"]),
    ],
)
def test_a_model_without_flasks_is_refused_for_what_its_table_lacks(kept, lacks, constants):
    table = flasks().assign(**{"Mass (g)": lambda own: own["Dose (g/L)"] / 20}, pH=[4] * 12 + [5] * 12)
    table["q (mg/g)"] = (table["C0 (mg/L)"] - table["Ce (mg/L)"]) / table["Dose (g/L)"]
    model = sorbkit.fit(table[["Solute", *kept, "q (mg/g)"]])
    for ask in (lambda: model.treat({"Pb": 20}, 2), lambda: model.optimize("removal")):
        with pytest.raises(sorbkit.InputError, match=f"its table lacks {lacks}") as refusal:
            ask()
        assert refusal.value.values["constants"] == dict.fromkeys(constants, "VALUE")
