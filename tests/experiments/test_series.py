import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workbooks import fitted

import sorbkit
from sorbkit.experiments.series.families import Relatives
from sorbkit.experiments.series.finding import find_series
from sorbkit.system.typeset import plain

TIMES = [5, 10, 20, 40, 80]


@pytest.mark.parametrize(
    ("file", "curves"),
    [
        ("weighed_masses", {"isotherm": (40, 0.1)}),
        ("masses_within_half_a_percent", {"isotherm": (40, 0.1)}),
        ("kinetics_measured_c0", {"kinetics": (20, 0.004)}),
        ("point_number", {"isotherm, P450": (25, 0.1), "isotherm, P650": (60, 0.1)}),
        ("series_without_names", {"isotherm, atrazine": (25, 0.1), "isotherm, diuron": (60, 0.1)}),
    ],
)
def test_series_are_what_was_meant(cases, file, curves):
    assert fitted(cases / f"series/{file}.csv") == {name: pytest.approx(own, rel=1e-3) for name, own in curves.items()}


def kinetics(c0, dose, **more):
    time = np.resize(TIMES, len(c0))
    return sorbkit.read(
        pd.DataFrame({"t (min)": time, "C0 (mg/L)": c0, "Dose (g/L)": dose, "q (mg/g)": time**0.5, **more})
    )


@settings(max_examples=settings().max_examples // 4)
@given(st.integers(0, 999), st.floats(0.001, 0.04))
def test_scatter_of_a_few_percent_neither_splits_nor_joins_series(seed, scatter):
    rng = np.random.default_rng(seed)
    c0, dose = np.repeat([50, 50, 100], 5), np.repeat([1, 2, 1], 5)
    found = find_series(kinetics(*(own * rng.uniform(1 - scatter, 1 + scatter, 15) for own in (c0, dose))))
    assert [series.rows.index.tolist() for series in found] == [list(range(first, first + 5)) for first in (2, 7, 12)]


def test_close_settings_that_are_each_a_series_stay_apart():
    assert [one.name for one in find_series(kinetics([95] * 5 + [100] * 5, 1))] == [
        "kinetics, C0 95 mg/L",
        "kinetics, C0 100 mg/L",
    ]


def test_labelled_series_stay_apart_but_a_label_for_each_day_does_not_hide_one():
    assert [one.name for one in find_series(kinetics([50] * 10, 1, Series=["May"] * 5 + ["June"] * 5))] == [
        "May",
        "June",
    ]
    assert len(find_series(kinetics([50] * 10, 1, Series=list("abcde") * 2))) == 1


def test_a_run_number_that_covers_whole_series_names_them():
    assert [one.name for one in find_series(kinetics([50] * 10, 1, Run=[1] * 5 + [2] * 5))] == ["series 1", "series 2"]


def test_one_c0_at_five_temperatures_is_a_series_with_no_free_energy(cli, cases):
    result = json.loads(cli("curves", cases / "series/one_c0_five_temperatures.csv", "--json").out)
    [series] = result["series"]
    assert (series["kind"], series["rows"], result["thermodynamics"]) == ("temperature", [2, 3, 4, 5, 6], [])
    assert "no true ΔG°" in series["note"] and series["y"] == pytest.approx([48.8, 55.1, 60.5, 64.6, 67.9])


def test_a_source_column_keeps_its_series_apart(cli, data):
    result = json.loads(cli("curves", data / "raw/FeIPSHC_bCD_ML_Dataset.csv", "--json").out)
    assert {series["name"]: series["points"] for series in result["series"]} == {
        **{"Dosage": 6, "Kinetics": 15, "LowConc": 5, "pH": 8},
        **{f"Thermo, {degrees} °C": 10 for degrees in (25, 35, 45)},
    }
    assert len(result["thermodynamics"]) == 1


def test_kinetics_at_several_c0_are_an_isotherm_only_at_their_end():
    c0 = np.repeat([20, 50, 100, 200], 5)
    found = find_series(kinetics(c0, 1, **{"q (mg/g)": c0**0.5 * np.resize(TIMES, 20) / (10 + np.resize(TIMES, 20))}))
    assert [one.held["time"] for one in found if one.kind == "isotherm"] == [80]


def test_a_ph_series_in_several_salts_is_not_also_a_series_of_salts():
    table = pd.DataFrame(
        {"pH": ph, "Coexisting ion": salt, "q (mg/g)": 5 * ph - at}
        for at, salt in enumerate(["None", "NaCl", "CaCl2"])
        for ph in (3, 4, 5, 6)
    )
    [family] = Relatives(sorbkit.curves(table).factors).overlays("material", 6)
    assert list(map(plain, family.names)) == ["no other ion", "with NaCl", "with CaCl2"]


def test_materials_that_differ_in_one_step_are_a_series():
    table = pd.DataFrame({"Pyrolysis temperature (°C)": [300, 500, 700], "pH": 5, "q (mg/g)": [10, 30, 20]})
    assert [(one.varied, one.levels.tolist()) for one in sorbkit.curves(table).factors] == [
        ("pyrolysis_temperature", [300, 500, 700])
    ]


def test_families_go_by_temperature_first_and_hold_every_series():
    runs = [("A", 15), ("A", 25), ("A", 35), ("B", 25), ("C", 25)]
    materials, degrees = np.repeat(runs, 5, axis=0).T
    found = find_series(kinetics([50] * 25, 1, Biochar=materials, **{"Temperature (°C)": degrees.astype(float)}))
    families = Relatives(found).overlays("temperature", 6)
    assert [(str(own.subject), own.names) for own in families] == [
        ("A", ["15 °C", "25 °C", "35 °C"]),
        ("", ["A", "B", "C"]),
    ]
    assert sorted(len(own.members) for own in Relatives(found).overlays("temperature", 2)) == [1, 1, 2, 2]


def test_a_grid_of_ph_and_dose_is_a_series_of_each():
    table = pd.DataFrame(
        {"pH": ph, "Dose (g/L)": dose, "C0 (mg/L)": 100, "q (mg/g)": 3 * ph / dose**0.3}
        for ph in (3, 4, 5, 6)
        for dose in (0.5, 1, 2, 4)
    )
    results = sorbkit.curves(table)
    assert [one.varied for one in (*results.series, *results.factors)] == ["dose"] * 4 + ["ph"] * 4


def test_one_label_in_a_file_for_each_temperature_is_one_material(tmp_path):
    ce = np.array([2.0, 6, 20, 60, 150])
    for degrees in (15, 25, 35):
        columns = {"Biochar": "BC500", "Solute": "Cd", "Temperature (°C)": degrees, "Ce (mg/L)": ce}
        pd.DataFrame(columns | {"q (mg/g)": 50 * ce / (ce + 250 / degrees)}).to_csv(
            tmp_path / f"{degrees}.csv", index=False
        )
    results = sorbkit.curves(sorted(tmp_path.glob("*.csv")))
    assert len(results.thermodynamics) == 1 and not results.materials


def test_sentences_say_which_of_several_families_they_are_about():
    c0, degrees = np.repeat([50, 100], 10), np.resize(np.repeat([20.0, 30], 5), 20)
    families = Relatives(find_series(kinetics(c0, 1, Biochar="BC", **{"Temperature (°C)": degrees}))).overlays(
        "temperature", 6
    )
    assert [plain(own.called) for own in families] == ["BC, C0 50 mg/L", "BC, C0 100 mg/L"]


@pytest.mark.parametrize(("third", "rows"), [(30.4, []), (5, [(7,)])])
def test_a_stray_replicate_is_pointed_out_and_kept(third, rows):
    q = [20, 20.3, 19.8, 30, 29.7, third, 35, 35.4, 34.9]
    results = sorbkit.curves(pd.DataFrame({"pH": np.repeat([3, 4, 5], 3), "q (mg/g)": q}))
    assert [remark.rows for remark in results.remarks] == rows and len(results.factors[0].rows) == 9
