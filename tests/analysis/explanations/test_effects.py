import numpy as np
import pytest

import sorbkit
from sorbkit.analysis.explanations.effects import Tracer
from sorbkit.analysis.explanations.input_groups import input_groups


def test_each_input_belongs_to_one_column(model):
    members = [name for own in input_groups(model.predictor.train).values() for name in own]
    assert len(members) == len(set(members)) and "ceiling" in members


def test_the_ceiling_follows_the_varied_input(model):
    tracer = Tracer(model.predictor)
    rows = tracer.with_values(tracer.table[:3], "c0", np.full(3, 8.0))
    assert rows["ceiling"].tolist() == (8 / rows["dose"]).tolist()


def test_effects_find_the_simulated_optimum(lab_model):
    result = Tracer(lab_model.predictor).effect(("Red mud (g)",))
    assert 1.5 < result.grids[0][result.mean.argmax()] < 3.3 and 1.5 <= result.local.idxmax() <= 3.5


def test_an_input_that_most_rows_hold_still_is_ranked_by_its_range(cases):
    """The simulation's capacity is 90/(1 + 10^(0.8·(3 − pH))) mg/g, and nine rows in ten are at pH 5."""
    explanation = sorbkit.fit(cases / "simulated/one_biochar.csv").explain()
    ph, [effect] = explanation.ranking.loc["ph"], [each for each in explanation.effects if each.names == ("ph",)]
    assert 5 < ph["most"] / ph["least"] < 7.5 and explanation.ranking["swing"].rank(ascending=False)["ph"] <= 3
    assert effect.local.index.tolist() == [2, 3, 4, 5, 6]
    assert effect.local[6] - effect.local[2] == pytest.approx(ph["swing"], rel=0.2)
    assert "solute" not in explanation.ranking.index
