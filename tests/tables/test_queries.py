import pandas as pd
import pytest

import sorbkit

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
