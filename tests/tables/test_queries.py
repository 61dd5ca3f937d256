import pandas as pd
import pytest

import sorbkit
from sorbkit.api.suggesting import bench_sheet

Q, BOUNDS = "q (mg/g)", ["q_low", "q_pred", "q_high"]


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


def test_a_bare_header_is_asked_about_where_the_table_had_another_unit(small):
    fitted = sorbkit.fit(small.assign(**{"Time (h)": [2, 24] * 12}))
    with pytest.raises(sorbkit.InputError, match="in min, or in h"):
        fitted.predict(small.assign(time=2))


def test_a_table_that_was_read_can_be_predicted_whatever_its_units_were(small):
    table = small.drop(columns="Dose (g/L)").assign(**{"Time (h)": [1, 2, 6, 24] * 6})
    fitted = sorbkit.fit(table)
    assert fitted.predict(sorbkit.read(table))["q_pred"].tolist() == fitted.predict(table)["q_pred"].tolist()


def test_a_stated_condition_that_the_model_lacks_is_noted(small, caplog):
    rows = small[:2].assign(**{"Temperature (°C)": [None, 60], "Notes": "mine"})
    notes = sorbkit.fit(small).predict(rows)["notes"]
    assert notes.str.contains("not an input of this model: temperature").tolist() == [False, True]
    assert "'Temperature (°C)'" in caplog.text and "Notes" not in caplog.text


@pytest.fixture(scope="module")
def two_times(small):
    """A model of a table with `Time` over both the pyrolysis time and the contact time."""
    times = pd.DataFrame(zip([30, 120] * 12, [60, 240, 1440] * 8, strict=True), columns=["Time", "Time"])
    return sorbkit.fit(
        sorbkit.read(pd.concat([times, small], axis=1), columns={"Time": "pyrolysis_time", "Time #2": "time"})
    )


def test_a_bench_sheet_keeps_both_columns_of_a_repeated_header(two_times):
    sheet = bench_sheet(two_times, None, 2, "learn", {}, {}, sorbkit.Options(constants={"pyrolysis_time": 45}))
    assert sheet["Pyrolysis time (min)"].tolist() == [45, 45]
    assert two_times.query(sheet).frame["time"].tolist() == sheet["Contact time (min)"].tolist()


def test_one_of_two_namesakes_is_asked_about(two_times, small):
    with pytest.raises(sorbkit.InputError, match="pyrolysis_time, time; which is this"):
        two_times.predict(small.assign(Time=240))
    assert set(two_times.query(small.assign(Time=240), sorbkit.Options(columns={"Time": "time"})).frame["time"]) == {
        240
    }


def test_a_header_is_the_one_copy_that_the_model_used(small):
    twice = pd.DataFrame(zip([1.5] * 24, [1.5, 2, 7] * 8, strict=True), columns=["Zed", "Zed"])
    model = sorbkit.fit(
        sorbkit.read(pd.concat([twice, small], axis=1), columns={"Zed": "ignore", "Zed #2": "condition"})
    )
    assert set(model.query(small.assign(Zed=7)).frame["Zed"]) == {7}
