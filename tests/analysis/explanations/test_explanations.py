import numpy as np
import pandas as pd
import pytest
import shap

from sorbkit.analysis.explanations.effects import effect
from sorbkit.analysis.explanations.input_groups import input_groups, with_values
from sorbkit.analysis.explanations.shapley import explain_rows, shapley_values
from sorbkit.system.tasks import Runner


@pytest.mark.slow
def test_sampled_values_agree_with_shaps_exact_ones():
    def function(frame):
        a, b, c = np.asarray(frame).T
        return a * b + np.sin(c) + a * b * c

    names, rows = list("abc"), np.random.default_rng(0).normal(size=(4, 3))
    exact = shap.ExactExplainer(function, np.ones((1, 3)))(rows).values
    ours = shapley_values(
        function,
        pd.DataFrame(rows, columns=names),
        pd.DataFrame(np.ones((2000, 3)), columns=names),
        {n: [n] for n in names},
        0,
    )
    assert ours[:, :-1] == pytest.approx(exact, abs=0.05)


def test_values_add_up_to_the_prediction_with_one_per_column(model, unseen):
    result = explain_rows(model.predictor, model.query(unseen[:4]).frame, Runner())
    assert result.base + result.values.sum(axis=1).to_numpy() == pytest.approx(model.predict(unseen[:4])["q_pred"])
    typed = {column.name for column in model.predictor.train.columns}
    assert set(result.values) == typed - {"study", "material", "q"} | {"The material itself"}
    members = [name for own in input_groups(model.predictor.train).values() for name in own]
    assert len(members) == len(set(members))


def test_the_ceiling_follows_the_varied_input(model):
    train = model.predictor.train
    rows = with_values(train.frame[:3], "c0", np.full(3, 8.0), train)
    assert rows["ceiling"].tolist() == (8 / rows["dose"]).tolist()


def test_effects_find_the_simulated_optimum(lab_model):
    result = effect(lab_model.predictor, ("Red mud (g)",))
    assert 1.5 < result.grids[0][result.mean.argmax()] < 3.3 and 1.5 <= result.local.idxmax() <= 3.5
