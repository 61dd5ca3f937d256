import numpy as np
import pandas as pd
import pytest

import sorbkit

Q = "q (mg/g)"


def test_three_assays_follow_a_surprising_material_and_move_nothing_else(model, unseen, known):
    measured = unseen.assign(**{Q: 0.4 * unseen[Q]})
    chosen = model.suggest(measured.drop(columns=Q), 3).index
    calibrated, rest = model.calibrate(measured.loc[chosen]), measured.drop(chosen)
    before, after = model.predict(rest), calibrated.predict(rest)
    assert (
        np.abs(np.log(after["q_pred"] / rest[Q])).median() < 0.3 * np.abs(np.log(before["q_pred"] / rest[Q])).median()
    )
    assert np.log(after["q_high"] / after["q_low"]).median() < np.log(before["q_high"] / before["q_low"]).median()
    pd.testing.assert_frame_equal(calibrated.predict(known), model.predict(known))
    assert not set(calibrated.suggest(measured, 3).index) & set(chosen) and model.predictor.assays.empty


@pytest.mark.parametrize("factor", [0.02, 100])
def test_one_absurd_assay_is_pointed_out(model, unseen, factor):
    assays = unseen[:5].reset_index(drop=True)
    assert not model.calibrate(assays).findings
    assays.loc[2, Q] *= factor
    assert [(finding.code, finding.rows) for finding in model.calibrate(assays).findings] == [("absurd_assay", (4,))]


def test_nameless_assays_do_not_reach_a_named_material(model, unseen):
    flasks = unseen[["Solute", "C0 (mg/L)", "Dose (g/L)", "pH", "Contact time (min)", Q]]
    calibrated, other = model.calibrate(flasks[:3]), flasks.assign(Material="Another")
    assert calibrated.predict(other).equals(model.predict(other)) and calibrated.findings[0].code == "nameless_assay"
    assert calibrated.predict(flasks)["notes"].str.contains("calibrated").all()


def test_a_growing_sheet_of_assays_counts_each_once(model, unseen):
    once, twice = model.calibrate(unseen[:3]), model.calibrate(unseen[:2]).calibrate(unseen[:3])
    assert twice.predict(unseen).equals(once.predict(unseen)) and twice.findings[0].code == "repeated_assay"
    assert len(once.calibrate(unseen[:3]).predictor.assays) == 3
    assert len(once.calibrate(unseen.iloc[[0, 0]]).predictor.assays) == 4


@pytest.mark.parametrize("slipped", [1, 3, 5])
def test_a_tenfold_slip_does_not_drag_the_curve(model, unseen, slipped):
    assays = unseen.iloc[[1, 3, 5, 4]].copy()
    assays.loc[unseen.index[slipped], Q] /= 10
    calibrated = model.calibrate(assays)
    assert [finding.rows for finding in calibrated.findings] == [(2 + slipped // 2,)]
    assert calibrated.predict(unseen[:6])["q_pred"].to_numpy() == pytest.approx(unseen[Q][:6], rel=0.2)


def test_a_regressors_assayed_material_gets_a_physical_curve(known, unseen):
    model = sorbkit.fit(known, model="knn", trials=1, jobs=1)
    measured = unseen[:6].assign(**{Q: 0.4 * unseen[Q]})
    result = model.calibrate(measured[::2]).predict(measured)
    assert result["q_pred"].is_monotonic_increasing and result["q_pred"].to_numpy() == pytest.approx(
        measured[Q], rel=0.25
    )


def test_assays_that_contradict_the_table_are_said_to(model, known):
    assays = known[2:6].reset_index(drop=True)
    assert [finding.code for finding in model.calibrate(assays).findings] == ["flask_of_the_table"]
    [finding] = model.calibrate(assays.assign(**{Q: 0.5 * assays[Q]})).findings
    assert finding.code == "contradicting_assays" and "below" in finding.message
