import re

import pandas as pd
import pytest
from workbooks import saved

import sorbkit
from sorbkit.api.suggesting import bench_sheet
from sorbkit.tables.meaning import headers
from sorbkit.tables.queries import read_query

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


def test_assays_with_their_label_on_the_first_row_are_one_material(model, cases):
    calibrated = model.calibrate(cases / "predicting/assays_label_on_first_row.csv")
    predicted = calibrated.predict(cases / "predicting/assays_ask.csv").iloc[0]
    assert "calibrated on 3 assays" in predicted["notes"] and predicted["q_pred"] == pytest.approx(24, rel=0.3)
    assert ("filled_down", (3, 4)) in [(finding.code, finding.rows) for finding in calibrated.findings]


def test_assays_are_mended_and_checked_like_any_table(model):
    rows = pd.DataFrame(
        {
            "Material": ["Mine 1", "Mine 2", "Mine 3", "Control"],
            "Solute": ["Pb", None, None, None],
            "C0 (mg/L)": [20, 100, 400, 400],
            "Dose (g/L)": [2, 2, 2, 0],
            "Ce (mg/L)": ["<0.1", 60, 350, 400],
            Q: [10, 20, 50, None],
        }
    )
    query = model.query(rows, measured=True)
    assert query.frame["material"].tolist() == ["Mine 1"] * 3 and set(query.frame["solute"]) == {"Pb(II)"}
    codes = {finding.code for finding in query.findings}
    assert codes == {"filled_down", "detection_limit", "dragged_label", "no_adsorbent", "q_ce_mismatch"}


def test_labels_that_the_model_knows_were_not_dragged(small):
    model = sorbkit.fit(pd.concat([small.assign(Material=f"BC{number}") for number in (1, 2, 3)]), jobs=1)
    rows = small[:3].assign(Material=["BC1", "BC2", "BC3"])
    assert model.query(rows, measured=True).frame["material"].tolist() == ["BC1", "BC2", "BC3"]


def test_a_study_of_the_table_does_not_take_in_the_assays_below_it(model, known):
    rows = known[:3].assign(Study=[known["Study"].iloc[0], None, None], Material=["New", "New", "Mine"])
    rows = rows[["Study", "Material", "Solute", "C0 (mg/L)", "Dose (g/L)", Q]]
    assert model.query(rows, measured=True).frame["study"].notna().tolist() == [True, True, False]


def test_a_solute_is_refused_until_the_models_own_is_named(small):
    rows = small[:2].assign(Solute=["Pb", "phosphate"])
    with pytest.raises(sorbkit.InputError, match=r"Pb\(II\), phosphate.*Fit again.*'solute'"):
        sorbkit.fit(small).predict(rows)
    named = sorbkit.fit(sorbkit.read(small, constants={"solute": "phosphate"}))
    assert named.predict(rows)["level"].tolist() == ["ion", "row"]


def test_a_basis_is_refused_until_the_models_own_is_stated(lab, lab_model, cases):
    rows = cases / "predicting/basis_p.csv"
    with pytest.raises(sorbkit.InputError, match=r"P or PO4\? Fit again.*'basis'"):
        lab_model.predict(rows)
    stated = sorbkit.fit(sorbkit.read(lab, constants={"basis": "PO4"}))
    assert stated.query(rows).frame["c0"].item() == pytest.approx(100, rel=1e-3)


def test_own_columns_may_be_respelled(lab_model, cases):
    query = lab_model.query(cases / "predicting/own_columns_respelled.csv")
    assert query.frame[["Red mud (g)", "Biomass (g)"]].to_numpy().tolist() == [[2, 3], [1.5, 2]] and not query.findings


@pytest.mark.parametrize(
    ("trained", "asked", "value"),
    [
        ("Binder/g", "binder (mg)", 0.002),
        ("Binder (g)", "Binder, mg", 0.002),
        ("Binder (g/L)", "Binder/g L-1", 2),
        ("Binder, g/L", "Binder mg/L", 0.002),
        ("Binder (phr)", "Binder/phr", 2),
        ("Binder (g)", "Binder age", None),
        ("Fe/Mg", "Fe (%)", None),
    ],
)
def test_an_own_columns_unit_may_be_joined_in_any_way(small, trained, asked, value):
    train = sorbkit.read(small.assign(**{trained: [1.5, 3] * 12}))
    read = read_query(small[:1].assign(**{asked: 2}), train, sorbkit.Options()).frame[trained].item()
    assert pd.isna(read) if value is None else read == pytest.approx(value)


def test_every_sheet_is_answered_and_only_measured_ones_are_assays(model, cases):
    workbook = cases / "predicting/two_sheets.xlsx"
    predicted = model.predict(workbook)
    assert predicted["Sheet"].tolist() == ["To predict", "Done", "Done"] and predicted["q_pred"].notna().all()
    assays = model.query(workbook, measured=True)
    assert assays.frame["q"].tolist() == [20, 20]
    assert ("block_unknown", "To predict") in [(finding.code, finding.sheet) for finding in assays.findings]


def test_a_total_is_no_question(lab_model, tmp_path):
    (tmp_path / "rows.csv").write_text("Material,C0 (mg/L),Dose (g/L)\nA,20,1\nB,50,2\nTotal,70,3\n", encoding="utf-8")
    assert lab_model.predict(tmp_path / "rows.csv")["Material"].tolist() == ["A", "B"]


def test_rows_to_predict_take_their_sheets_constants_and_a_refusal_names_the_sheet(lab_model, tmp_path):
    def asked(dose):
        return [["Dose (g/L):", dose], ["Red mud/mg:", 2000], [], ["C0 (mg/L)", "pH"], [50, 7], [100, 7]], {}

    query = lab_model.query(saved(tmp_path / "rows.xlsx", {"Low": asked(1), "High": asked(4)}))
    assert query.frame["dose"].tolist() == [1, 1, 4, 4] and query.frame["Red mud (g)"].tolist() == [2] * 4
    with pytest.raises(sorbkit.InputError, match="sheet 'High': the table lacks the dose"):
        lab_model.predict(saved(tmp_path / "rows.xlsx", {"Low": asked(1), "High": asked(None)}))


def test_assays_may_be_replicates_across_under_a_title(model, tmp_path):
    rows = [["Pb on BC450 (2 g/L, pH 5)"], ["C0 (mg/L)", "Ce 1", "Ce 2"], [20, 7, 7.4], [100, 62, 63], [400, 352, 350]]
    assays = model.query(saved(tmp_path / "assays.xlsx", {"Sheet1": (rows, {})}), measured=True).frame
    assert assays["q"].tolist() == pytest.approx([6.5, 6.3, 19, 18.5, 24, 25])
    assert set(assays["material"]) == {"BC450"} and set(assays["solute"]) == {"Pb(II)"}


def test_average_is_a_name_where_there_is_nothing_to_average(model, cases):
    rows = cases / "predicting/material_named_average.csv"
    predicted = model.predict(rows, options=sorbkit.Options(materials="table"))
    assert predicted["Material"].tolist() == ["S01-500a", "My new char", "Average", "Blank 2", "S01-500a"]


def test_an_own_input_stays_one_when_its_header_is_known_later(monkeypatch):
    rows = [(c0, 2, ph, c0 * ph / (20 + c0 / 5)) for c0 in (10, 30, 60, 100) for ph in (2, 4, 7)]
    table = pd.DataFrame(rows, columns=["C0 (mg/L)", "Dose (g/L)", "pH initial", "q (mg/g)"])
    with monkeypatch.context() as earlier:
        earlier.setattr(headers, "_SET_PH", re.compile("no such header"))
        headers.meaning.cache_clear()
        model = sorbkit.fit(table, jobs=1)
    headers.meaning.cache_clear()
    assert "ph" in sorbkit.read(table).inputs and "pH initial" in model.predictor.train.inputs
    assert model.query(table.head(3)).frame["pH initial"].tolist() == [2, 4, 7]


def with_results(small, dose):
    """The rows of one block with C0, Ce and q, but not their dose."""
    own = small[small["Dose (g/L)"] == dose]
    rows = zip(own["C0 (mg/L)"], own["C0 (mg/L)"] - dose * own[Q], own[Q], strict=True)
    return [["C0 (mg/L)", "Ce (mg/L)", Q], *map(list, rows)], {}


def test_rows_to_predict_take_the_dose_that_their_results_imply(small, tmp_path):
    removals = [["C0 (mg/L)", "Removal (%)"], [10, 90], [20, 80], [40, 70]], {}
    sheets = {"One": with_results(small, 1), "Four": with_results(small, 4), "No dose": removals}
    workbook = saved(tmp_path / "blocks.xlsx", sheets)
    model = sorbkit.fit(workbook)
    query = model.query(workbook)
    assert query.frame["dose"].tolist() == [1] * 6 + [4] * 6
    assert [finding.code for finding in query.findings].count("derived_dose") == 2
    assert ("block_unknown", "No dose") in [(finding.code, finding.sheet) for finding in query.findings]
    assert model.predict(workbook)["q_pred"].to_numpy() == pytest.approx(model.predictor.train.frame["q"], rel=0.1)
    with pytest.raises(sorbkit.InputError, match="lacks the dose"):
        model.predict(saved(tmp_path / "removals.xlsx", {"No dose": removals}))


def test_an_implied_dose_comes_before_the_only_one_of_the_models_table(small, tmp_path):
    model = sorbkit.fit(small[small["Dose (g/L)"] == 1])
    asked = {"Four": with_results(small, 4), "Asked": ([["C0 (mg/L)", "pH"], [10, 7], [20, 7]], {})}
    assert model.query(saved(tmp_path / "rows.xlsx", asked)).frame["dose"].tolist() == [4] * 6 + [1] * 2


@pytest.mark.parametrize(
    "names",
    [
        ["q_low before", "q_high before", "q_low after", "q_high after"],
        ["Ce_low after", "Ce_high after"],
        ["Baseline: the mean (mg/g)"],
    ],
)
def test_estimates_are_no_measurements(small, tmp_path, names):
    flasks = small.drop(columns=Q).assign(**{name: small[Q] * (1 + at / 10) for at, name in enumerate(names)})
    flasks.to_csv(tmp_path / "flasks.csv", index=False)
    with pytest.raises(sorbkit.InputError, match="no column was recognised as the uptake"):
        sorbkit.read(tmp_path / "flasks.csv")
    flasks.assign(**{"Measured q (mg/g)": small[Q]}).to_csv(tmp_path / "flasks.csv", index=False)
    table = sorbkit.read(tmp_path / "flasks.csv")
    assert table.frame["q"].tolist() == pytest.approx(small[Q].tolist()) and set(table.inputs).isdisjoint(names)
