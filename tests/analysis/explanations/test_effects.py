import numpy as np
import pandas as pd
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
    assert 1.5 < result.grids[0][result.mean.argmax()] < 3.3 and 1.5 <= result.local.factor.idxmax() <= 3.5


def test_an_input_that_most_rows_hold_still_is_ranked_by_its_range(cases):
    """The simulation's capacity is 90/(1 + 10^(0.8·(3 − pH))) mg/g, and nine rows in ten are at pH 5."""
    explanation = sorbkit.fit(cases / "simulated/one_biochar.csv").explain()
    ph, [effect] = explanation.ranking.loc["ph"], [each for each in explanation.effects if each.names == ("ph",)]
    assert 5 < ph["most"] / ph["least"] < 7.5 and explanation.ranking["swing"].rank(ascending=False)["ph"] <= 3
    assert effect.local.factor.index.tolist() == [2, 3, 4, 5, 6]
    assert effect.local.factor[6] / effect.local.factor[2] == pytest.approx(ph["most"] / ph["least"], rel=0.15)
    assert "solute" not in explanation.ranking.index


def test_local_effects_of_unlike_bins_stay_possible():
    """q = capacity·t/(t + 20). The strong material was run only at short times, where added steps would pass zero."""
    runs = [("Strong", 300, time) for time in (0, 2, 5, 10, 20)] + [("Weak", 3, time) for time in (20, 60, 240, 1440)]
    table = pd.DataFrame(runs, columns=["Material", "q (mg/g)", "Time (min)"])
    table["q (mg/g)"] *= table["Time (min)"] / (table["Time (min)"] + 20)
    effect = Tracer(sorbkit.fit(table).predictor).effect(("time",))
    assert effect.local.factor[1440] / effect.local.factor[5] == pytest.approx((1440 / 1460) / (5 / 25), rel=0.2)
    assert (effect.local.mean_q + effect.local.change >= 0).all() and effect.grids[0][:2].tolist() == [0, 2]
