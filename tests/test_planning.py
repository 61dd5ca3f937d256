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
