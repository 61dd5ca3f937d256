import json

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.planning.validate import Validation, confront
from sorbkit.report.plans import plan_tables
from sorbkit.tables.simulated import LAB_RANGES, lab_truth

Q, FIXED = "q (mg/g)", {"c0": 100, "dose": 1, "time": "24 h"}


def test_the_first_recipe_beats_the_best_measured_run(lab_model):
    plan = lab_model.optimize(fix=FIXED)
    tables = plan_tables(plan, lab_model.predictor.train)
    recipes = tables["Recipes"]
    assert lab_truth(recipes)[0] > lab_truth(tables["Best measured run"])[0]
    assert len(recipes.drop_duplicates(list(LAB_RANGES))) == 5 and (recipes["Contact time (min)"] == 1440).all()
    assert all(recipes[name].between(*ends).all() for name, ends in LAB_RANGES.items())
    assert lab_model.predict(recipes.iloc[:, :9])["q_low"].to_numpy() == pytest.approx(recipes["q_low"])
    assert (plan.window["from"] <= plan.window["best"]).all() and (plan.window["best"] <= plan.window["to"]).all()


def test_steps_and_levels_are_kept(lab_model):
    recipes = lab_model.optimize(fix=FIXED, vary={"red mud": "1:3:0.5", "pH": [5, 7]}).recipes
    assert recipes["Red mud (g)"].isin([1, 1.5, 2, 2.5, 3]).all() and recipes["ph"].isin([5, 7]).all()


def test_the_least_dose_meets_the_limit_and_less_does_not(lab_model):
    first = plan_tables(lab_model.optimize("dose", limit=40, fix={"c0": 100}), lab_model.predictor.train)[
        "Recipes"
    ].iloc[:1, :9]
    less = first.assign(**{"Dose (g/L)": 0.9 * first["Dose (g/L)"]})
    enough, short = (100 - (lab_model.predict(rows)["q_low"] * rows["Dose (g/L)"]).item() for rows in (first, less))
    assert enough <= 40 < short


def test_an_unreachable_limit_is_said_to_be_so(lab_model):
    plan = lab_model.optimize("dose", limit=0.01, fix={"c0": 250})
    assert not plan.reachable and "unreachable" in plan.remarks[0] and not plan.recipes["meets_limit"].any()


@pytest.fixture(scope="module")
def against_time(lab_model):
    return lab_model.optimize("dose", limit=20, fix={"c0": 100}, cost={"time": 1})


def test_each_row_of_a_trade_off_is_judged_by_its_own_ce(against_time):
    front = against_time.front
    assert set(front["meets_limit"]) == {True, False}
    assert front["meets_limit"].equals(100 - front["q_low"] * front["dose"] <= 20)
    assert (np.diff(front["dose"][front["meets_limit"]]) < 0).all()


def test_the_least_dose_is_one_number_however_it_is_asked_for(lab_model, against_time):
    plain = lab_model.optimize("dose", limit=20, fix={"c0": 100})
    assert plain.recipes.equals(against_time.recipes)
    assert against_time.front["dose"].min() == plain.recipes["dose"][0]


def test_no_other_recipe_meets_the_limit_with_less(lab_model, against_time):
    """Against plain enumeration: 3,000 random recipes and the five found, at 98% of the least dose."""
    less, (low, high) = 0.98 * against_time.recipes["dose"][0], np.array(list(LAB_RANGES.values())).T
    drawn = pd.DataFrame(np.random.default_rng(0).uniform(low, high, (3000, 5)), columns=list(LAB_RANGES))
    found = plan_tables(against_time, lab_model.predictor.train)["Recipes"][list(LAB_RANGES)]
    rows = pd.concat([drawn, found]).assign(**{"C0 (mg/L)": 100, "Dose (g/L)": less, "Contact time (min)": 1440})
    assert (100 - lab_model.predict(rows)["q_low"] * less > 20).all()


def test_a_row_of_the_trade_off_has_its_own_least_dose(lab_model, against_time):
    meeting = against_time.front[against_time.front["meets_limit"]]
    row = meeting.iloc[len(meeting) // 2]
    alone = lab_model.optimize("dose", limit=20, fix={"c0": 100, "time": row["time"]})
    assert row["dose"] == pytest.approx(alone.recipes["dose"][0], rel=0.03)


def test_a_material_that_never_met_the_solute_is_said_to(model, known):
    label, solute = known[["Material", "Solute"]].iloc[0]
    other = next(name for name in known["Solute"] if name != solute)
    with pytest.raises(sorbkit.InputError, match="never run with"):
        model.optimize(fix={"material": label, "solute": other})


def test_a_real_material_is_not_kept_to_the_dose_it_was_tested_at(model, known):
    label, solute, tested = known[["Material", "Solute", "Dose (g/L)"]].iloc[0]
    best = known[(known["Material"] == label) & (known["C0 (mg/L)"] == 400)].iloc[0]
    limit = 400 - 1.5 * best[Q] * tested  # half as much again as was ever removed
    fix = {"material": label, "solute": solute, "c0": 400}
    plan = model.optimize("dose", limit=limit, fix=fix)
    first = plan.recipes.iloc[0]
    assert plan.reachable and first["dose"] > 1.4 * tested and first["ce_high"] <= limit
    assert first["untested"] and f"(only {tested:g})" in first["notes"]
    assert model.optimize("removal", fix=fix, cost={"dose": 1}).front["dose"].nunique() > 5


def test_the_dose_is_searched_beyond_a_table_of_one_dose(small):
    model = sorbkit.fit(small[small["Dose (g/L)"] == 2])
    # At 2 g/L, Langmuir's 50 mg/g and 0.1 L/mg leave 72 of 160 mg/L, and 2.4 of 20.
    more, less = (model.optimize("dose", limit=limit, fix={"c0": c0}) for c0, limit in ((160, 150), (20, 15)))
    assert more.reachable and less.reachable and less.recipes["dose"][0] < 2 and less.recipes["untested"][0]


@pytest.mark.parametrize(("doses", "allowed"), [("1,3,4", [1, 3, 4]), ("3.3:4", [3.3])])
def test_the_users_own_doses_are_kept(lab_model, doses, allowed):
    plan = lab_model.optimize("dose", limit=40, fix={"c0": 100}, vary={"dose": doses})
    assert plan.reachable and plan.recipes["dose"][0] in allowed


def test_untested_is_judged_by_the_materials_own_runs(model, known):
    # The C0 series of one material, which was run at one pH, time and temperature.
    run = known.iloc[0]
    fix = {name: run[name] for name in ("Material", "Solute", *known.columns[14:-1])}
    changes = [{}, {"C0 (mg/L)": 30}, {"pH": 2}, {"Dose (g/L)": 0.7 * run["Dose (g/L)"]}, {"pH": 6.5}]
    plans = [model.optimize(fix=fix | change).recipes for change in changes]
    assert [plan["untested"].item() for plan in plans] == [False, False, True, True, True]


def test_the_real_tables_plans(data):
    metals = sorbkit.fit(data / "tables" / "metals.csv", jobs=1)
    asked = ({"ph": 6, "ceiling": 20}, {"ph": 5, "ceiling": 62.5})
    plans = [metals.optimize(fix={"material": "GS600", "solute": "Pb"} | fix) for fix in asked]
    assert [plan.recipes["untested"].item() for plan in plans] == [True, False]


@pytest.mark.parametrize(
    "setting", [{"fix": {"c0": "1,000"}}, {"fix": {"c0": "1,000 mg/L"}}, {"vary": {"c0": "1,000"}}]
)
def test_a_comma_that_may_mark_thousands_is_asked_about(lab_model, setting):
    with pytest.raises(sorbkit.InputError, match="comma"):
        lab_model.optimize(**setting)


def test_the_trade_off_buys_more_with_more(lab_model):
    front = lab_model.optimize("removal", cost={"dose": 1}).front
    assert front["cost"].is_monotonic_increasing and front["removal_pred"].iloc[-1] > 2 * front["removal_pred"].iloc[0]


def test_untested_combinations_are_marked_and_wider(lab_model, lab):
    result = lab_model.predict(pd.concat([lab[:1], lab[:1].assign(**{"Red mud (g)": 0, "Temperature (°C)": 45})]))
    assert ["untested" in note for note in result["notes"]] == [False, True]
    assert (result["q_high"] / result["q_low"]).is_monotonic_increasing


def test_only_real_materials_are_proposed_where_properties_are_measured(model, known):
    recipes = model.optimize(fix={"solute": "Cd"}).recipes
    real = known.drop_duplicates("Material").set_index("Material")
    assert recipes["surface_area"].tolist() == real["Surface area (m2/g)"][recipes["material"]].tolist()
    with pytest.raises(sorbkit.InputError, match="no knob"):
        model.optimize(fix={"solute": "Cd"}, vary={"surface_area": "10:500"})


def test_three_assays_follow_a_surprising_material_and_move_nothing_else(model, unseen, known):
    measured = unseen.assign(**{Q: 0.4 * unseen[Q]})
    chosen = model.suggest(measured.drop(columns=Q), 3).index
    calibrated, rest = model.calibrate(measured.loc[chosen]), measured.drop(chosen)
    before, after = model.predict(rest), calibrated.predict(rest)
    assert (
        np.abs(np.log(after["q_pred"] / rest[Q])).median() < 0.3 * np.abs(np.log(before["q_pred"] / rest[Q])).median()
    )
    assert np.log(after["q_high"] / after["q_low"]).median() < np.log(before["q_high"] / before["q_low"]).median()
    pd.testing.assert_frame_equal(calibrated.predict(known), model.predict(known))
    assert not set(calibrated.suggest(measured, 3).index) & set(chosen) and model.predictor.assays.empty


@pytest.mark.parametrize("factor", [0.02, 100])
def test_one_absurd_assay_is_pointed_out(model, unseen, factor):
    assays = unseen[:5].reset_index(drop=True)
    assert not model.calibrate(assays).findings
    assays.loc[2, Q] *= factor
    assert [(finding.code, finding.rows) for finding in model.calibrate(assays).findings] == [("absurd_assay", (4,))]


def test_a_bench_sheet_goes_round(cli, model, tmp_path):
    model.save(tmp_path / "run")
    assert cli("suggest", "run", "--set", "solute=Pb", "--set", "surface_area=80", "-o", "bench.xlsx").status == 0
    sheet = pd.read_excel("bench.xlsx", engine="openpyxl")
    assert len(sheet) == 3 and sheet["Ce (mg/L)"].isna().all()
    assert "no row has a measurement" in cli("calibrate", "run", "bench.xlsx", "-o", "mine").err
    sheet.assign(**{"Ce (mg/L)": 0.6 * sheet["C0 (mg/L)"]}).to_excel("bench.xlsx", index=False)
    assert cli("calibrate", "run", "bench.xlsx", "-o", "mine").status == 0
    blind, mine = json.loads(cli("validate", "run", "mine", "bench.xlsx", "--json", "-o", "check").out)["models"]
    assert (
        mine["mae"] < blind["mae"]
        and mine["verdict"].startswith("No confirmation")
        and (tmp_path / "check/figures/validation.png").exists()
    )


def test_next_runs_are_new_distinct_and_repeatable(cli, lab_run, lab):
    for name in ("a.csv", "b.csv"):
        assert cli("suggest", lab_run, "--goal", "maximize", "-n", 4, "-o", name).status == 0
    runs, inputs = pd.read_csv("a.csv"), list(lab.columns[2:-1])
    assert runs.equals(pd.read_csv("b.csv")) and len(runs) == 4
    assert not pd.concat([lab[inputs], runs[inputs]]).duplicated()[-4:].any()


def test_the_arithmetic_of_the_papers_confirmation_runs():
    predicted = (
        pd.DataFrame({"q_pred": [37.64, 25.79, 13.08, 13.08], "level": "row"})
        .eval("q_low = q_pred * 0.9")
        .eval("q_high = q_pred * 1.1")
    )
    runs = confront(pd.Series([36.98, 25.60, 12.77, 14.77]), predicted, np.array([0, 1, 2, 2]), np.full(4, np.nan))
    assert runs["deviation_percent"].tolist() == pytest.approx([1.785, 0.742, -5.011], abs=1e-3)
    assert runs["replicates_inside"].tolist() == [1, 1, 1] and Validation(runs, 0.9).verdict.startswith(
        "Confirmed: 3 of 3"
    )


def test_nameless_assays_do_not_reach_a_named_material(model, unseen):
    flasks = unseen[["Solute", "C0 (mg/L)", "Dose (g/L)", "pH", "Contact time (min)", Q]]
    calibrated, other = model.calibrate(flasks[:3]), flasks.assign(Material="Another")
    assert calibrated.predict(other).equals(model.predict(other)) and calibrated.findings[0].code == "nameless_assay"
    assert calibrated.predict(flasks)["notes"].str.contains("calibrated").all()


def test_a_calibrated_material_can_be_optimised(model, unseen):
    label, solute = unseen[["Material", "Solute"]].iloc[0]
    plan = model.calibrate(unseen[:3]).optimize("removal", fix={"material": label, "solute": solute, "c0": 5000})
    assert plan.recipes["notes"].str.contains("calibrated").all() and plan.best_measured["material"].item() == label
    assert any("outside the training range" in remark for remark in plan.remarks)


def test_measurements_are_not_replaced_by_plans_or_predictions(cli, lab_run, lab):
    for name in ("rows.csv", "data.csv"):
        lab.to_csv(name, index=False)
    assert (
        cli("predict", lab_run, "rows.csv", "-o", "data.csv").status
        == cli("suggest", lab_run, "-o", "data.csv").status
        == 2
    )
    assert [cli("suggest", lab_run, "-n", 5, "-o", "new.csv").status for _ in range(2)] == [0, 0]
    assert pd.read_csv("new.csv")["C0 (mg/L)"].nunique() > 1 and len(pd.read_csv("data.csv")) == 95


def test_a_growing_sheet_of_assays_counts_each_once(model, unseen):
    once, twice = model.calibrate(unseen[:3]), model.calibrate(unseen[:2]).calibrate(unseen[:3])
    assert twice.predict(unseen).equals(once.predict(unseen)) and twice.findings[0].code == "repeated_assay"
    assert len(once.calibrate(unseen[:3]).predictor.assays) == 3
    assert len(once.calibrate(unseen.iloc[[0, 0]]).predictor.assays) == 4


def test_filled_bench_rows_can_be_added_to_the_table(cli, small):
    table = small.assign(**{"Cf (ppm)": small["C0 (mg/L)"] - small["q (mg/g)"] * small["Dose (g/L)"]})
    sorbkit.fit(table).save("run")
    assert cli("suggest", "run", "--goal", "maximize", "--vary", "c0", "-n", 2, "-o", "next.csv").status == 0
    filled = pd.read_csv("next.csv").fillna(5.0)
    assert len(sorbkit.read(pd.concat([table, filled]))) == len(table) + 2
