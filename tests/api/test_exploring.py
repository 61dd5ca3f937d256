"""The explorer gives what `predict` gives for the row that its controls show."""

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.api.interactive.exploring import curves_through
from sorbkit.api.interactive.menus import biochars
from sorbkit.chemistry.glossary import label


def predicted(model, rows):
    """Through the whole reader, as a user's file would go. Whose a label is must be said, unless its study does."""
    table = pd.DataFrame(rows).rename(columns=label)
    return model.predict(table)[["q_pred", "q_low", "q_high", "level"]]


def explored(model, settings):
    found = (curves_through(model, own.index, edits, []) for own, edits in settings)
    return pd.DataFrame(
        ((own.q, own.low, own.high, own.level) for own in found), columns=["q_pred", "q_low", "q_high", "level"]
    )


def edited(own):
    """Another modification, a new feedstock, another surface area, or a cleared pyrolysis temperature, in turn."""
    other = "KOH" if own.values["modification"] == "None" else "None"
    edits = [
        {"modification": other},
        {"feedstock": "Walnut shell with Fe"},
        {"surface_area": f"{own.values['surface_area'] * 1.5 + 1:.6f}"},
        {"pyrolysis_temperature": ""},
    ]
    return next(one for one in edits[own.index % 4 :] + edits if pd.notna(own.values[next(iter(one))]))


@pytest.mark.slow
def test_every_material_of_a_real_table_before_and_after_edits(master_model):
    every = biochars(master_model)
    assert len(every) == master_model.predictor.train.count("material")
    untouched = explored(master_model, [(own, {}) for own in every])
    assert (untouched["level"] == "row").all()
    pd.testing.assert_frame_equal(untouched, predicted(master_model, [own.identity | own.values for own in every]))

    water = {"ph": 6.5, "c0": 33.0}
    expected = predicted(master_model, [own.identity | own.values | water for own in every[::5]])
    pd.testing.assert_frame_equal(explored(master_model, [(own, water) for own in every[::5]]), expected)

    changed = explored(master_model, [(own, edited(own)) for own in every])
    pd.testing.assert_frame_equal(changed, predicted(master_model, [own.values | edited(own) for own in every]))
    assert not np.isclose(changed["q_low"], untouched["q_low"]).all()


def test_nothing_hidden_stays_of_the_starting_material(model):
    for own in (own for own in biochars(model) if own.values["modification"] != "None"):
        found = curves_through(model, own.index, {"modification": "None"}, [])
        assert found.q == pytest.approx(predicted(model, [own.values | {"modification": "None"}])["q_pred"][0])
        assert "With another modification" in found.doubts[0] and "Three assays" in found.doubts[0]


def test_a_setting_that_a_biochar_never_had_is_the_reason_for_a_wide_interval(model, unseen):
    at_one_ph = unseen[unseen["pH"] == unseen["pH"].mode()[0]]
    calibrated = model.calibrate(at_one_ph[::3][:5])
    own = biochars(calibrated)[0]
    assert not curves_through(calibrated, own.index, {}, []).doubts
    assert "never measured at this pH" in curves_through(calibrated, own.index, {"ph": "3"}, []).doubts[0]


def test_it_does_not_start_from_the_first_moment_of_a_kinetic_series(small):
    kinetics = pd.DataFrame({"C0 (mg/L)": 40, "Dose (g/L)": 1, "Time (min)": [0, 10, 60], "q (mg/g)": [0, 12, 26]})
    for table, time in (
        (pd.concat([kinetics, small]), np.nan),
        (pd.concat([kinetics, small.assign(**{"Time (min)": 60})]), 60),
    ):
        [own] = biochars(model := sorbkit.fit(table))
        assert own.values["time"] == pytest.approx(time, nan_ok=True) and curves_through(model, 0, {}, ["time"]).q > 1


@pytest.mark.parametrize("axis", ["c0", "time", "surface_area"])
def test_a_curve_passes_through_what_its_slider_gives(model, unseen, axis):
    calibrated = model.calibrate(unseen[:3])
    for own in biochars(calibrated)[:2]:
        [curve] = curves_through(calibrated, own.index, {}, [axis]).charts
        moved = curves_through(calibrated, own.index, {axis: f"{curve.x[7]:.9f}"}, [])
        assert (curve.q[7], curve.low[7], curve.high[7]) == pytest.approx((moved.q, moved.low, moved.high))


@pytest.mark.parametrize(
    "edits", [{"ph": "20"}, {"carbon": "150"}, {"c0": ""}, {"dose": "0"}, {"time": "-1"}, {"c0": "18O"}, {"x": "1"}]
)
def test_an_impossible_setting_is_refused(model, edits):
    with pytest.raises(sorbkit.InputError):
        curves_through(model, 0, edits, ["c0"])
