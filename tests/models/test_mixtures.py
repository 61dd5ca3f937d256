import mixtures
import numpy as np
import pandas as pd
import pytest

import sorbkit

WATERS = [{"Pb": 30, "Cd": 30}, {"Pb": 60, "Cd": 15}, {"Pb": 15, "Cd": 60}]
ASKED = mixtures.long(WATERS).drop(columns="Ce (mg/L)")
HALF_SHARED = 0.5


def truth(shared=1.0):
    return mixtures.long(WATERS, shared=shared)["Ce (mg/L)"].to_numpy()


@pytest.fixture(scope="module")
def of_singles():
    return sorbkit.fit(mixtures.long(mixtures.waters(mixtures=False)))


@pytest.fixture(scope="module")
def measured():
    return mixtures.long(mixtures.waters(), shared=HALF_SHARED, noise=0.01)


def test_theory_gives_the_true_mixture_and_says_that_it_is_theory(of_singles):
    predicted = of_singles.predict(ASKED)
    assert predicted["ce_pred"].to_numpy() == pytest.approx(truth(), rel=0.02)
    assert predicted["notes"].str.contains("theory alone.*no coverage").all()


def test_a_wide_question_gets_a_row_for_each_solute_under_its_own_index(of_singles):
    wide = mixtures.wide(WATERS).filter(regex="C0|Dose").set_axis(list("abc"))
    predicted = of_singles.predict(wide).sort_index(kind="stable")
    assert predicted.index.tolist() == list("aabbcc")
    assert predicted["ce_pred"].to_numpy() == pytest.approx(of_singles.predict(ASKED)["ce_pred"].to_numpy())


def test_rows_without_a_label_do_not_compete(of_singles):
    alone = [mixtures.flask({name: c0}, 1)[name] for water in WATERS for name, c0 in water.items()]
    assert of_singles.predict(ASKED.drop(columns="Flask"))["ce_pred"].to_numpy() == pytest.approx(alone, rel=0.02)


def test_an_anion_does_not_compete_with_a_cation():
    model = sorbkit.fit(mixtures.long(mixtures.waters(mixtures=False)).replace({"Solute": {"Cd": "Cr(VI)"}}))
    asked = ASKED.replace({"Solute": {"Cd": "Cr(VI)"}})
    together, apart = (model.predict(rows)["q_pred"].to_numpy() for rows in (asked, asked.drop(columns="Flask")))
    assert together == pytest.approx(apart)


def test_a_measured_departure_is_learned_and_saved(measured, tmp_path):
    model = sorbkit.fit(measured)
    predicted = model.predict(ASKED)
    assert predicted["ce_pred"].to_numpy() == pytest.approx(truth(HALF_SHARED), rel=0.04)
    assert np.abs(truth() / truth(HALF_SHARED) - 1).min() > 0.05
    assert not predicted["notes"].str.contains("theory alone").any()
    model.save(tmp_path / "run")
    assert sorbkit.load(tmp_path / "run").predict(ASKED).equals(predicted)


@pytest.mark.slow
def test_held_out_mixtures_are_scored(measured):
    scores = sorbkit.evaluate(measured).mixtures
    assert (scores.mixtures, scores.rows) == (16, 32) and scores.coverage > 0.8
    assert scores.model.mae < min(scores.theory.mae, scores.alone.mae) / 2


def test_mixtures_alone_give_each_solute_its_own_isotherm():
    model = sorbkit.fit(mixtures.long(mixtures.waters(singles=False)))
    alone = mixtures.long([{"Pb": 40}, {"Cd": 40}])
    assert model.predict(alone)["ce_pred"].to_numpy() == pytest.approx(alone["Ce (mg/L)"].to_numpy(), rel=0.03)


def test_assays_may_be_mixtures(of_singles):
    # Half the capacity is the same as half the dose.
    weaker = {"Material": "Mine", "Dose (g/L)": 1.0}
    assays = mixtures.long([{"Pb": 10, "Cd": 10}, {"Pb": 40, "Cd": 20}, {"Pb": 40, "Cd": 80}], dose=0.5).assign(
        **weaker
    )
    predicted = of_singles.calibrate(assays.assign(Feedstock="other")).predict(ASKED.assign(**weaker))
    assert predicted["ce_pred"].to_numpy() == pytest.approx(
        mixtures.long(WATERS, dose=0.5)["Ce (mg/L)"].to_numpy(), rel=0.15
    )


def test_a_recipe_is_for_the_solute_alone(measured):
    recipe = sorbkit.fit(measured).optimize(fix={"solute": "Pb", "c0": 40}, n=1).recipes.iloc[0]
    assert recipe["ce_pred"] == pytest.approx(mixtures.flask({"Pb": 40}, 1)["Pb"], rel=0.05)


def test_solutes_of_one_flask_precipitate_together():
    lead = pd.DataFrame(
        {"Flask": "M1", "Solute": ["Pb", "phosphate"], "C0 (mg/L)": 20, "Dose (g/L)": 1, "pH": 5, "q (mg/g)": 9}
    )
    codes = ({own.code for own in sorbkit.read(rows).findings} for rows in (lead, lead.drop(columns="Flask")))
    assert ["precipitation" in own for own in codes] == [True, False]


def test_curves_gives_the_true_selectivity_and_constants():
    [result] = sorbkit.curves(mixtures.wide(mixtures.waters())).summary()["mixtures"]
    [selectivity], constants = result["selectivities"], result["extended_langmuir"]["parameters"]
    # Kd = qmax·K/(1 + ΣKC), so the denominator cancels.
    assert selectivity["coefficient"]["value"] == pytest.approx(207.2 * 0.2 / (112.414 * 0.05))
    assert (selectivity["solute"], selectivity["over"], selectivity["mixtures"]) == ("Pb(II)", "Cd(II)", 16)
    for name in ("Pb", "Cd"):
        found = [constants[f"{name}(II)"][own]["value"] for own in ("qmax", "kl")]
        assert found == pytest.approx([mixtures.QMAX[name], mixtures.K[name]], rel=1e-5)
    errors = {theory: scores["Cd(II)"]["rmse"] for theory, scores in result["theories"].items()}
    assert errors["iast"] < 1e-3 and errors["extended_langmuir"] < 1e-3 and errors["alone"] > 5


def test_a_diluted_mixture_is_an_isotherm():
    table = mixtures.wide([{"Pb": c, "Cd": c / 2} for c in mixtures.LEVELS])
    assert sorted(one.labels["solute"] for one in sorbkit.curves(table).series) == ["Cd(II)", "Pb(II)"]
