"""Simulations with known truth. They test the fit, and are no evidence of accuracy."""

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.tables import simulated

Q, C0, DOSE, TIME = "q (mg/g)", "C0 (mg/L)", "Dose (g/L)", "Contact time (min)"


def langmuir(table, qmax, noise=0.0, seed=0):
    q = simulated.flask(np.asarray(qmax, float), 0.1, 1e9, table[C0], table[DOSE], 1.0)
    return table.assign(**{Q: q * np.random.default_rng(seed).lognormal(0, noise, len(table))})


def test_the_residual_near_complete_removal(cases):
    model = sorbkit.fit(cases / "simulated" / "one_biochar.csv")
    usual = pd.read_csv(cases / "simulated" / "one_biochar.csv", encoding="utf-8", keep_default_na=False).iloc[[9] * 4]
    result = model.predict(usual.assign(**{C0: 20, DOSE: [0.5, 1, 2, 4]}))
    truth = np.array([6.10, 3.23, 1.73, 0.99])
    assert np.abs(np.log(result["ce_pred"] / truth)).max() < np.log(1.3)
    assert ((result["ce_low"] < truth) & (truth < result["ce_high"])).all()


def test_an_input_that_never_varied_widens_the_interval(cases):
    folder = cases / "predicting"
    for regressor in (None, "knn"):
        model = sorbkit.fit(folder / "isotherm_24h_only.csv", model=regressor, trials=regressor and 2, jobs=1)
        result = model.predict(folder / "isotherm_ask_1min_ph1.csv")
        as_measured, early, early_and_acid = result["q_high"] / result["q_low"].clip(lower=1e-9)
        assert as_measured < 1.3 and early > 10 and early_and_acid > 10


def test_materials_that_differ_only_in_label_get_their_own_curves(small):
    flasks = small[[C0, DOSE]]
    table = pd.concat([langmuir(flasks, qmax).assign(Material=name) for name, qmax in (("A", 20), ("B", 80))])
    assert sorbkit.fit(table).predict(table)["q_pred"].to_numpy() == pytest.approx(table[Q], rel=0.02)


def test_a_contradicting_series_does_not_bend_the_curve(small):
    wrong = pd.DataFrame({C0: 100.0, DOSE: [0.7, 1.5, 3.0]})
    table = pd.concat([langmuir(small[[C0, DOSE]], 50, noise=0.01), langmuir(wrong, 8)], ignore_index=True)
    assert "contradiction" in [finding.code for finding in sorbkit.read(table).findings]
    assert sorbkit.fit(table).predict(small)["q_pred"].to_numpy() == pytest.approx(small[Q], rel=0.05)


def test_a_recipe_keeps_its_interior_optimum_and_interaction():
    rng, heat, mud = np.random.default_rng(0), "Pyrolysis temperature (°C)", "Red mud (g)"
    runs = pd.DataFrame({heat: rng.uniform(400, 1000, 60), mud: rng.uniform(0, 4, 60), C0: 100.0, DOSE: 1.0})
    model = sorbkit.fit(langmuir(runs, 10 + 40 * np.exp(-(((runs[heat] - 550 - 70 * runs[mud]) / 250) ** 2)), 0.02))
    for grams in (0.5, 3.5):
        along = pd.DataFrame({heat: np.arange(400.0, 1001, 10), mud: grams, C0: 100.0, DOSE: 1.0})
        assert along[heat][model.predict(along)["q_pred"].idxmax()] == pytest.approx(550 + 70 * grams, abs=40)


def test_an_isotherm_of_ce_and_q_solves_any_flask():
    ce = np.geomspace(0.5, 200, 10)
    model = sorbkit.fit(pd.DataFrame({"Ce (mg/L)": ce, Q: 60 * 0.2 * ce / (1 + 0.2 * ce)}))
    assert model.predict(pd.DataFrame({"Ce": [10.0]}))["q_pred"].item() == pytest.approx(40, rel=0.01)
    solved = model.predict(pd.DataFrame({C0: [50.0], DOSE: 1.0}))
    assert solved["ce_pred"].item() == pytest.approx(10, rel=0.03) and "imputed" not in solved["notes"].item()
    with pytest.raises(sorbkit.InputError, match="needs Ce, or else C0 and the dose"):
        model.predict(pd.DataFrame({C0: [50.0]}))


def test_ce_is_no_input_where_it_gives_q_away():
    ce = np.array([45.0, 38, 30, 21, 15, 12, 11, 10])
    for other in ({}, {"pH": np.arange(2.0, 10)}, {DOSE: 1.0}):
        assert "ce" not in sorbkit.read(pd.DataFrame({"Ce (mg/L)": ce, Q: 50 - ce, **other})).inputs


@pytest.mark.parametrize("dropped", [[DOSE], [C0], [TIME], [C0, DOSE], [C0, DOSE, TIME]])
def test_tables_that_lack_part_of_the_flask(lab, dropped):
    table = lab[(lab[dropped] == lab[dropped].iloc[0]).all(axis=1)].drop(columns=dropped)
    result = sorbkit.fit(table).predict(table)
    assert np.abs(np.log(result["q_pred"] / table[Q])).median() < 0.05
    assert (result["q_low"] > 0).all() and (result["q_high"] < 3 * result["q_pred"]).all()


def test_the_tilt_is_learned_and_stays_out_of_isotherms():
    rng, parts = np.random.default_rng(0), []
    for study, qmax in enumerate(rng.lognormal(3, 1.2, 14)):
        flasks = pd.DataFrame({C0: qmax * np.geomspace(0.5, 6, 6), DOSE: 1.0, "Study": f"S{study}", "Material": "M"})
        parts.append(langmuir(flasks, qmax, 0.02, study))
    asked = pd.DataFrame({C0: [30.0, 300], DOSE: 1.0, "Study": "Other", "Material": "M"})
    follows = sorbkit.fit(pd.concat(parts), jobs=1)
    low, high = follows.predict(asked)["q_pred"]
    assert follows.predictor.model.isotherms.tilt.capacity > 0.4 and high > 2.5 * low
    assert follows.isotherm(asked)["capacity"].nunique() == 1

    same_loads = [langmuir(parts[0].assign(Study=part["Study"]), part[Q].max()) for part in parts]
    assert sorbkit.fit(pd.concat(same_loads), jobs=1).predictor.model.isotherms.tilt.capacity < 0.15


def measured_by_ce(table, qmax, affinity, seed=0):
    """Langmuir flasks with 2% noise on the smaller of Ce and what was taken up."""
    q = simulated.flask(np.asarray(qmax, float), affinity, 1e12, table[C0], table[DOSE], 1.0)
    ce, noise = table[C0] - q * table[DOSE], np.random.default_rng(seed).lognormal(0, 0.02, len(table))
    return table.assign(**{Q: np.where(ce < table[C0] / 2, (table[C0] - ce * noise) / table[DOSE], q * noise)})


def test_a_strong_adsorbent_keeps_its_affinity_and_its_least_dose():
    flasks = pd.DataFrame([(c0, dose) for c0 in (10.0, 20, 50, 80, 100, 150, 200, 300, 400) for dose in (1.0, 2.0)])
    model = sorbkit.fit(measured_by_ce(flasks.set_axis([C0, DOSE], axis=1), 100, 10.0))
    asked = pd.DataFrame({C0: 20.0, DOSE: [0.22, 0.5, 1, 2, 10]})
    assert model.isotherm(asked)["affinity"][0] == pytest.approx(10, rel=0.1)
    result = model.predict(asked)
    assert result["ce_high"].is_monotonic_decreasing and result["ce_pred"][2] == pytest.approx(0.02496, rel=0.1)
    # Ce = 1 mg/L needs (20 − 1) / (100·10/11) g/L.
    assert 0.209 < model.optimize("dose", limit=1, fix={"c0": 20}).recipes["dose"][0] < 0.23


def test_very_unlike_materials_keep_their_constants_and_the_best_is_proposed():
    flasks, truths = pd.DataFrame({C0: [5.0, 10, 20, 50, 100, 200, 400], DOSE: 1.0}), {50: 0.1, 200: 0.01, 10: 1.0}
    table = pd.concat(measured_by_ce(flasks, qmax, k, qmax).assign(Material=f"Q{qmax}x") for qmax, k in truths.items())
    model = sorbkit.fit(table)
    found = model.isotherm(table[["Material"]].drop_duplicates())
    assert found["capacity"].tolist() == pytest.approx(list(truths), rel=0.15)
    assert found["affinity"].tolist() == pytest.approx(list(truths.values()), rel=0.3)
    assert model.optimize(fix={"c0": 400}).recipes["material"][0] == "Q200x"


def test_time_zero_is_certain_where_there_are_times_and_means_nothing_elsewhere(small, lab_model, lab):
    assert sorbkit.fit(small).predict(small[:1].assign(**{TIME: 0}))["q_pred"].item() > 10
    assert lab_model.predict(lab[:1].assign(**{TIME: 0}))["q_high"].item() == pytest.approx(0, abs=1e-6)
