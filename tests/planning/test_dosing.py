import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.report.plans.tables import plan_tables
from sorbkit.tables.simulated import LAB_RANGES

Q = "q (mg/g)"


@pytest.mark.slow
def test_the_least_dose_meets_the_limit_and_less_does_not(lab_model):
    first = plan_tables(lab_model.optimize("dose", limit=40, fix={"c0": 100}))["Recipes"].iloc[:1, :9]
    less = first.assign(**{"Dose (g/L)": 0.9 * first["Dose (g/L)"]})
    enough, short = (100 - (lab_model.predict(rows)["q_low"] * rows["Dose (g/L)"]).item() for rows in (first, less))
    assert enough <= 40 < short


def test_the_curve_of_ce_passes_through_the_first_recipe(small):
    plan = sorbkit.fit(small).optimize("dose", limit=20, fix={"c0": 80})
    first, curve = plan.recipes.iloc[0], plan.dose_curve.set_index("dose")
    assert curve.at[first["dose"], "ce_high"] == pytest.approx(first["ce_high"])
    assert curve["ce_pred"].iloc[0] > 80 / 2 and curve["ce_pred"].is_monotonic_decreasing


@pytest.mark.slow
def test_an_unreachable_limit_is_said_to_be_so(lab_model):
    plan = lab_model.optimize("dose", limit=0.01, fix={"c0": 250})
    assert not plan.reachable and "unreachable" in plan.remarks[0] and not plan.recipes["meets_limit"].any()


@pytest.fixture(scope="module")
def against_time(lab_model):
    return lab_model.optimize("dose", limit=20, fix={"c0": 100}, cost={"time": 1})


@pytest.mark.slow
def test_each_row_of_a_trade_off_is_judged_by_its_own_ce(lab_model):
    front = lab_model.optimize("dose", limit=20, fix={"c0": 100}, vary={"dose": "0.5:4"}, cost={"time": 1}).front
    assert set(front["meets_limit"]) == {True, False}
    assert front["meets_limit"].equals(100 - front["q_low"] * front["dose"] <= 20)
    assert (np.diff(front["dose"][front["meets_limit"]]) < 0).all()


@pytest.mark.slow
def test_the_least_dose_is_one_number_however_it_is_asked_for(lab_model, against_time):
    plain = lab_model.optimize("dose", limit=20, fix={"c0": 100})
    assert plain.recipes.equals(against_time.recipes)
    assert against_time.front["dose"].min() == plain.recipes["dose"][0]


@pytest.mark.slow
def test_no_other_recipe_meets_the_limit_with_less(lab_model, against_time):
    """Against plain enumeration: 3,000 random recipes and the five found, at 98% of the least dose."""
    less, (low, high) = 0.98 * against_time.recipes["dose"][0], np.array(list(LAB_RANGES.values())).T
    drawn = pd.DataFrame(np.random.default_rng(0).uniform(low, high, (3000, 5)), columns=list(LAB_RANGES))
    found = plan_tables(against_time)["Recipes"][list(LAB_RANGES)]
    rows = pd.concat([drawn, found]).assign(**{"C0 (mg/L)": 100, "Dose (g/L)": less, "Contact time (min)": 1440})
    assert (100 - lab_model.predict(rows)["q_low"] * less > 20).all()


@pytest.mark.slow
def test_a_row_of_the_trade_off_has_its_own_least_dose(lab_model, against_time):
    meeting = against_time.front[against_time.front["meets_limit"]]
    row = meeting.iloc[len(meeting) // 2]
    alone = lab_model.optimize("dose", limit=20, fix={"c0": 100, "time": row["time"]})
    assert row["dose"] == pytest.approx(alone.recipes["dose"][0], rel=0.03)


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize(("doses", "allowed"), [("1,3,4", [1, 3, 4]), ("3.3:4", [3.3])])
def test_the_users_own_doses_are_kept(lab_model, doses, allowed):
    plan = lab_model.optimize("dose", limit=40, fix={"c0": 100}, vary={"dose": doses})
    assert plan.reachable and plan.recipes["dose"][0] in allowed
