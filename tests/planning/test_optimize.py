import pytest

import sorbkit
from sorbkit.report.plans.tables import plan_tables
from sorbkit.tables.simulated import LAB_RANGES, lab_truth

FIXED = {"c0": 100, "dose": 1, "time": "24 h"}


def test_the_first_recipe_beats_the_best_measured_run(lab_model):
    plan = lab_model.optimize(fix=FIXED)
    tables = plan_tables(plan)
    recipes = tables["Recipes"]
    assert lab_truth(recipes)[0] > lab_truth(tables["Best measured run"])[0]
    assert len(recipes.drop_duplicates(list(LAB_RANGES))) == 5 and (recipes["Contact time (min)"] == 1440).all()
    assert all(recipes[name].between(*ends).all() for name, ends in LAB_RANGES.items())
    assert lab_model.predict(recipes.iloc[:, :9])["q_low"].to_numpy() == pytest.approx(recipes["q_low"])
    assert (plan.window["from"] <= plan.window["best"]).all() and (plan.window["best"] <= plan.window["to"]).all()


def test_steps_and_levels_are_kept(lab_model):
    recipes = lab_model.optimize(fix=FIXED, vary={"red mud": "1:3:0.5", "pH": [5, 7]}).recipes
    assert recipes["Red mud (g)"].isin([1, 1.5, 2, 2.5, 3]).all() and recipes["ph"].isin([5, 7]).all()


def test_a_material_that_never_met_the_solute_is_said_to(model, known):
    label, solute = known[["Material", "Solute"]].iloc[0]
    other = next(name for name in known["Solute"] if name != solute)
    with pytest.raises(sorbkit.InputError, match="never run with"):
        model.optimize(fix={"material": label, "solute": other})


def test_untested_is_judged_by_the_materials_own_runs(model, known):
    # The C0 series of one material, which was run at one pH, time and temperature.
    run = known.iloc[0]
    fix = {name: run[name] for name in ("Material", "Solute", *known.columns[14:-1])}
    changes = [{}, {"C0 (mg/L)": 30}, {"pH": 2}, {"Dose (g/L)": 0.7 * run["Dose (g/L)"]}, {"pH": 6.5}]
    plans = [model.optimize(fix=fix | change).recipes for change in changes]
    assert [plan["untested"].item() for plan in plans] == [False, False, True, True, True]


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_trade_off_buys_more_with_more(lab_model):
    front = lab_model.optimize("removal", cost={"dose": 1}).front
    assert front["cost"].is_monotonic_increasing and front["removal_pred"].iloc[-1] > 2 * front["removal_pred"].iloc[0]


@pytest.mark.slow
def test_only_real_materials_are_proposed_where_properties_are_measured(model, known):
    recipes = model.optimize(fix={"solute": "Cd"}).recipes
    real = known.drop_duplicates("Material").set_index("Material")
    assert recipes["surface_area"].tolist() == real["Surface area (m2/g)"][recipes["material"]].tolist()
    with pytest.raises(sorbkit.InputError, match="no knob"):
        model.optimize(fix={"solute": "Cd"}, vary={"surface_area": "10:500"})


def test_a_calibrated_material_can_be_optimised(model, unseen):
    label, solute = unseen[["Material", "Solute"]].iloc[0]
    plan = model.calibrate(unseen[:3]).optimize("removal", fix={"material": label, "solute": solute, "c0": 5000})
    assert plan.recipes["notes"].str.contains("calibrated").all() and plan.best_measured["material"].item() == label
    assert any("outside the training range" in remark for remark in plan.remarks)


def test_own_inputs_may_bear_the_names_of_results(small):
    table = small.assign(cost=[1.5, 2, 7] * 8, untested=[1.5] * 12 + [3.5] * 12)
    model = sorbkit.fit(table)
    front = model.optimize(fix={"cost": 2}, cost={"dose": 10}).front
    assert model.predict(front)["q_pred"].tolist() == pytest.approx(front["q_pred"].tolist())
    assert (front["cost (input)"] == 2).all() and front["cost"].equals(10 * front["dose"])
    assert front["untested"].dtype == bool


def test_an_assay_is_named_as_the_best_measured_run(model, unseen):
    label, solute = unseen[["Material", "Solute"]].iloc[0]
    plan = model.calibrate(unseen[:3]).optimize(fix={"material": label, "solute": solute})
    assert plan.best_measured.index.tolist() in (["assay 1"], ["assay 2"], ["assay 3"])


@pytest.mark.slow
@pytest.mark.parametrize(("goal", "priced", "fix"), [("removal", "dose", {}), ("uptake", "Red mud (g)", {"dose": 1})])
def test_the_trade_off_has_about_the_best_recipe_at_each_cost(lab_model, goal, priced, fix):
    plan = lab_model.optimize(goal, fix=fix, cost={priced: 1})
    for _, row in plan.front.iloc[[0, len(plan.front) // 5, len(plan.front) // 2]].iterrows():
        best = lab_model.optimize(goal, fix=fix | {priced: row[priced]}).recipes
        assert row["q_pred"] > 0.97 * best["q_pred"][0]
    result = "removal_pred" if goal == "removal" else "q_pred"
    assert plan.recipes[result][0] > 0.995 * plan.front[result].iloc[-1]
