import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.learning.point import PointModel
from sorbkit.learning.settings import Recipe

Q, BOUNDS = "q (mg/g)", ["q_low", "q_pred", "q_high"]


def test_predictions_keep_rows_order_and_physics(model, literature):
    rng = np.random.default_rng(0)
    rows = literature.sample(300, random_state=0).drop(columns=Q)
    for header in ("C0 (mg/L)", "Dose (g/L)", "Contact time (min)"):
        rows[header] *= 10 ** rng.uniform(-2, 2, len(rows))
    result = model.predict(rows)
    pd.testing.assert_frame_equal(result[rows.columns], rows)
    ordered = np.column_stack([np.zeros(len(rows)), result[BOUNDS], rows["C0 (mg/L)"] / rows["Dose (g/L)"]])
    assert (np.diff(ordered) >= 0).all()
    assert result["ce_pred"].to_numpy() == pytest.approx(rows["C0 (mg/L)"] * (1 - result["removal_pred"] / 100))


def test_a_row_gets_the_same_answer_alone_and_among_others(model, literature):
    rows = literature[::37]
    alone = pd.concat([model.predict(rows[i : i + 1]) for i in range(len(rows))])
    assert alone[BOUNDS].to_numpy() == pytest.approx(model.predict(rows)[BOUNDS].to_numpy())


def test_levels_fit_the_row_and_widen(model, known):
    row = known[4:5]
    rows = pd.concat(
        [row, row.assign(Material="New"), row.assign(Material="New", Study="Other"), row.assign(Solute="Zn")]
    )
    result = model.predict(rows)
    assert result["level"].tolist() == ["row", "material", "study", "ion"]
    assert result["q_pred"][:3].nunique() == 1 and (np.diff(result["q_low"][:3]) <= 0).all()
    assert "9 solutes would do" in result["notes"].iloc[3]
    assert model.predict(row.drop(columns=["Study", "Material"]).assign(**{"C (%)": 33.3}))["level"].item() == "study"


def test_a_known_label_brings_its_description(model, known):
    bare = known[
        ["Study", "Material", "Solute", "C0 (mg/L)", "Dose (g/L)", "pH", "Contact time (min)", "Temperature (°C)"]
    ]
    assert model.predict(bare)[BOUNDS].to_numpy() == pytest.approx(model.predict(known)[BOUNDS].to_numpy())


def test_other_units_spellings_and_outcomes_change_nothing(model, unseen):
    other = unseen.drop(columns=["Contact time (min)", "C0 (mg/L)"]).assign(
        **{"t (h)": unseen["Contact time (min)"] / 60, "Ci [µg/L]": unseen["C0 (mg/L)"] * 1e3, Q: 0, "Ce (mg/L)": 1},
        Solute=unseen["Solute"].str[:2] + "2+",
    )
    assert model.predict(other)[BOUNDS].to_numpy() == pytest.approx(model.predict(unseen)[BOUNDS].to_numpy())


def test_rows_on_another_basis_are_converted(small):
    fitted = sorbkit.fit(small.set_axis(["C0 (mg P/L)", "Dose (g/L)", "q (mg P/g)"], axis=1))
    as_p, as_po4 = (
        fitted.predict(pd.DataFrame({f"C0 (mg {basis}/L)": [c0], "Dose (g/L)": 1}))
        for basis, c0 in (("P", 50), ("PO4", 153.3))
    )
    assert (
        as_po4["q_pred"].item() == pytest.approx(as_p["q_pred"].item(), rel=1e-3) and "as P" in as_po4["notes"].item()
    )


def test_notes_and_refusals(model, unseen):
    notes = model.predict(unseen[:1].assign(pH=12, Feedstock="Seaweed", **{"C (%)": np.nan}))["notes"].item()
    assert (
        "outside the training range" in notes
        and "ph (2 to 6)" in notes
        and "unseen: feedstock" in notes
        and "imputed: carbon" in notes
    )
    for header, name in (("C0 (mg/L)", "c0"), ("Dose (g/L)", "dose"), ("Solute", "solute")):
        with pytest.raises(sorbkit.InputError, match=name):
            model.predict(unseen.drop(columns=header))


def test_a_new_material_never_falls_with_time(model, unseen):
    rows = unseen.iloc[[0] * 50].assign(**{"Contact time (min)": np.linspace(0, 3000, 50)})
    q = model.predict(rows)["q_pred"].to_numpy()
    assert q[0] == 0 and (np.diff(q) > -1e-3 * q.max()).all()


@pytest.mark.parametrize("dropped", [[], ["Dose (g/L)"], ["Solute"], ["Study", "Material"]])
def test_zeros_gaps_and_missing_columns_fit(literature, dropped):
    table = literature[:160].drop(columns=dropped)
    table.loc[::9, ["Contact time (min)", Q]] = 0.0
    table.loc[1::13, Q], table.loc[2::7, "pH"] = 0.0, np.nan
    result = sorbkit.fit(table, jobs=1).predict(table)
    assert np.isfinite(result[BOUNDS]).all(axis=None) and result["q_pred"].corr(table[Q]) > 0.9
    assert ("removal_pred" in result) == ("Dose (g/L)" in table)


def test_the_number_of_jobs_changes_no_number(model, known, unseen):
    pd.testing.assert_frame_equal(sorbkit.fit(known, jobs=2).predict(unseen), model.predict(unseen), check_exact=True)


def test_a_random_effect_per_study_has_no_skill_on_new_studies():
    rng = np.random.default_rng(0)
    study = np.repeat(np.arange(20), 12)
    table = pd.DataFrame(
        {
            "Study": [f"Paper {chr(65 + s)}" for s in study],
            "Ash (%)": rng.uniform(1, 60, 20)[study],
            "pH": rng.uniform(3, 8, len(study)),
        }
    )
    card = sorbkit.evaluate(
        table.assign(**{Q: rng.uniform(5, 100, 20)[study] * rng.lognormal(0, 0.02, len(study))}), jobs=1
    )
    assert card.scores["row"]["r2"] > 0.9 and card.scores["study"]["r2"] < 0.1
    assert any("another laboratory: do not use it" in line for line in card.verdict)


def test_replicates_stay_together_and_unsupported_levels_say_why(small):
    noise = small.assign(**{Q: np.random.default_rng(0).uniform(0.1, 2, len(small))})
    card = sorbkit.evaluate(pd.concat([noise] * 3))
    assert card.scores["row"]["r2"] < 0.3 and card.scores["row"]["groups"] == 24
    assert list(card.scores) == ["row"] and "no study column" in card.skipped["study"]


def test_a_held_out_q_does_not_reach_its_own_prediction(small):
    before = sorbkit.evaluate(small).predictions["row"]
    held = (before["fold"] == before["fold"].iloc[0]).to_numpy()
    after = sorbkit.evaluate(small.assign(**{Q: small[Q].mask(held, 0.5)})).predictions["row"]
    pd.testing.assert_frame_equal(after.loc[held, BOUNDS], before.loc[held, BOUNDS])
    assert not after.loc[~held, "q_pred"].equals(before.loc[~held, "q_pred"])


def test_a_bare_header_is_asked_about_where_the_table_had_another_unit(small):
    fitted = sorbkit.fit(small.assign(**{"Time (h)": [2, 24] * 12}))
    with pytest.raises(sorbkit.InputError, match="in min, or in h"):
        fitted.predict(small.assign(time=2))


def test_a_table_that_was_read_can_be_predicted_whatever_its_units_were(small):
    table = small.drop(columns="Dose (g/L)").assign(**{"Time (h)": [1, 2, 6, 24] * 6})
    fitted = sorbkit.fit(table)
    assert fitted.predict(sorbkit.read(table))["q_pred"].tolist() == fitted.predict(table)["q_pred"].tolist()


def test_a_held_out_q_does_not_reach_its_own_interval_through_shared_fits(literature):
    table = literature[literature["Study"] < "Simulated study 05"].assign(Solute="Cd")
    before = sorbkit.evaluate(table, jobs=1).predictions
    held = (before["study"]["fold"] == 1).to_numpy()
    after = sorbkit.evaluate(table.assign(**{Q: table[Q].mask(held, table[Q] / 3)}), jobs=1).predictions["study"]
    pd.testing.assert_frame_equal(after.loc[held, BOUNDS], before["study"].loc[held, BOUNDS])
    assert (after.loc[~held, "q_low"] != before["study"].loc[~held, "q_low"]).all()


def test_folds_use_the_kind_of_model_that_the_whole_table_gets(known):
    table = sorbkit.read(known[known["Study"] < "Simulated study 03"])
    one_study = table.take(table.groups["study"] == 0)
    kinds = [type(PointModel(one_study, Recipe(), whole).model).__name__ for whole in (None, table)]
    assert kinds == ["LabBlend", "LiteratureBlend"]


@pytest.mark.parametrize("sizes", [(5, 1), (1, 1, 4), (2, 2, 2), (1,) * 6])
def test_tiny_studies_fit_and_score(small, sizes):
    table = small[::4].assign(Study=np.repeat(list("ABCDEF")[: len(sizes)], sizes))
    assert np.isfinite(sorbkit.fit(table).predict(table)[BOUNDS]).all(axis=None)
    assert ("study" in sorbkit.evaluate(table).scores) == (len(sizes) > 2)


def test_a_stated_condition_that_the_model_lacks_is_noted(small, caplog):
    rows = small[:2].assign(**{"Temperature (°C)": [None, 60], "Notes": "mine"})
    notes = sorbkit.fit(small).predict(rows)["notes"]
    assert notes.str.contains("not an input of this model: temperature").tolist() == [False, True]
    assert "'Temperature (°C)'" in caplog.text and "Notes" not in caplog.text


def test_a_negative_input_at_the_end_of_its_range_is_inside_it(small):
    table = small.assign(**{"Zeta potential (mV)": [-30.0, -20, -12.5] * 8})
    assert not sorbkit.fit(table).predict(table)["notes"].str.contains("outside").any()
