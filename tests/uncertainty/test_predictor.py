import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.protocols.selection import split_for
from sorbkit.protocols.settings import protocol_for
from sorbkit.tables import simulated

Q, BOUNDS = "q (mg/g)", ["q_low", "q_pred", "q_high"]


def test_untested_combinations_are_marked_and_wider(lab_model, lab):
    result = lab_model.predict(pd.concat([lab[:1], lab[:1].assign(**{"Red mud (g)": 0, "Temperature (°C)": 45})]))
    assert ["untested" in note for note in result["notes"]] == [False, True]
    assert (result["q_high"] / result["q_low"]).is_monotonic_increasing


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
    assert (result["q_high"] / result["q_low"])[:3].is_monotonic_increasing
    assert "9 solutes would do" in result["notes"].iloc[3]
    assert model.predict(row.drop(columns=["Study", "Material"]).assign(**{"C (%)": 33.3}))["level"].item() == "study"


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


def test_a_negative_input_at_the_end_of_its_range_is_inside_it(small):
    table = small.assign(**{"Zeta potential (mV)": [-30.0, -20, -12.5] * 8})
    assert not sorbkit.fit(table).predict(table)["notes"].str.contains("outside").any()


def test_a_row_is_told_if_the_model_has_no_skill_on_its_solute(known):
    odd = known["Study"] == known["Study"].iloc[0]
    table = known.assign(Solute=known["Solute"].mask(odd, "As(III)"), **{Q: known[Q].mask(odd, known[Q] / 100)})
    rows = pd.concat([table[:1], table[:1].assign(Study="Other"), table[-1:].assign(Study="Other")])
    notes = sorbkit.fit(table, jobs=1).predict(rows)["notes"]
    assert notes.str.contains("no skill on As(III)", regex=False).tolist() == [False, True, False]


def test_a_tuned_regressors_intervals_are_set_on_its_test_rows_alone(lab):
    model = sorbkit.fit(lab, model="knn", trials=2, jobs=1)
    train = model.predictor.train
    _, test = split_for(train, protocol_for(model.settings), seed=0)
    assert model.predictor.intervals.levels["row"].groups.tolist() == train.groups["row"][test].tolist()


@pytest.mark.slow
def test_intervals_cover_refitted_folds_of_simulated_tables():
    cards = [sorbkit.evaluate(simulated.literature(seed, studies=16), jobs=1) for seed in (1, 2)]
    for level in ("row", "material", "study"):
        assert 0.85 < np.mean([card.scores[level]["coverage"] for card in cards]) < 0.97
