import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sorbkit


def adds_up(model, rows):
    explanation = model.explain(rows, effects=[next(iter(model.predictor.train.given("condition")))])
    assert explanation.base + explanation.values.sum(axis=1).to_numpy() == pytest.approx(model.predict(rows)["q_pred"])
    return explanation


def test_each_column_has_one_value_under_the_users_index(model, known, unseen):
    rows = unseen[:3].set_axis(["c", "a", "b"])
    explanation = adds_up(model, rows)
    typed = {column.name for column in model.predictor.train.columns}
    assert set(explanation.values) == typed - {"study", "material", "q"} | {"The material itself"}
    assert explanation.values.index.equals(rows.index) and explanation.predicted.index.equals(rows.index)
    assert explanation.base == pytest.approx(model.predict(known)["q_pred"].mean())


def test_an_assayed_material_is_explained_by_its_assays(model, unseen):
    adds_up(model.calibrate(unseen[:3]), unseen[5:7])


def test_a_constant_gets_a_value_only_where_a_row_departs_from_it(small):
    table = small[small["Dose (g/L)"] == 1].assign(pH=[5, 5, np.nan, 5, 5, 5])
    model = sorbkit.fit(table)
    assert list(model.explain().values) == ["c0", "Blanks in constant inputs"]
    assert list(sorbkit.fit(table.dropna(axis=1)).explain().values) == ["c0"]
    other_dose = adds_up(model, table[:1].assign(**{"Dose (g/L)": 3}))
    assert other_dose.values["dose"].iloc[0] < 0 and "ph" not in other_dose.values


@pytest.mark.parametrize("stated", ["C0/dose (mg/g)", "Ce (mg/L)"])
def test_a_row_may_state_its_amounts_otherwise_than_the_table(small, stated):
    c0, dose, q = small.to_numpy().T
    model = sorbkit.fit(pd.DataFrame({stated: c0 / dose if "dose" in stated else c0 - q * dose, "q (mg/g)": q}))
    assert adds_up(model, small.drop(columns="q (mg/g)")[::9]).values.shape == (3, 1)


@pytest.mark.parametrize(
    ("effect", "code"),
    [
        ("ceiling", "no_effect"),
        ("charge", "no_effect"),
        ("material", "no_effect"),
        (("c0", "c0"), "bad_effect"),
        (("c0", "solute"), "bad_effect"),
        ((), "bad_effect"),
        ("luck", "unknown_input"),
    ],
)
def test_an_effect_that_the_model_cannot_have_is_refused(model, effect, code):
    with pytest.raises(sorbkit.InputError) as refused:
        model.explain(effects=[effect])
    assert refused.value.code == code


def test_too_many_rows_are_refused(lab_model, lab):
    with pytest.raises(sorbkit.InputError, match="over the limit"):
        lab_model.explain(pd.concat([lab] * 11))


@pytest.mark.slow
def test_the_command_gives_the_same_numbers_and_a_descriptors_effect(cli, model, unseen):
    model.save("run")
    unseen[:2].to_csv("rows.csv", index=False)
    done = cli("explain", "run", "--rows", "rows.csv", "--effect", "electronegativity", "--seed", 3, "-o", "why")
    summary = json.loads(Path("why/summary.json").read_bytes())
    assert done.status == 0 and summary["effects"][0]["inputs"] == ["electronegativity"]
    same, other = (model.explain("rows.csv", ["c0"], seed=seed).values["c0"].tolist() for seed in (3, 4))
    assert summary["shap"]["c0"] == pytest.approx(same) and same != other
    assert pd.read_csv("why/shap_descriptors.csv").sum(axis=1).tolist() == pytest.approx(summary["shap"]["solute"])
    assert (pd.read_csv("why/shap_errors.csv")["c0"] > 0).all()


def test_a_row_outside_the_table_is_said_to_be(lab_model, lab):
    assert "outside the training range: ph" in lab_model.explain(lab[:1].assign(pH=13.5), "ph").notes.iloc[0]
