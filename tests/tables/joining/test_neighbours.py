"""What stands around the flasks, and must not become part of them."""

import pandas as pd
import pytest
from workbooks import saved

import sorbkit

C0, CE, Q, DOSE = "C0 (mg/L)", "Ce (mg/L)", "qe (mg/g)", "Dose (g/L)"
FLASKS = [[C0, DOSE, CE], [10, 2, 2.173], [25, 2, 6.164], [50, 2, 15.312], [100, 2, 44.721]]
OTHERS = [[C0, DOSE, CE], [10, 2, 4.1], [25, 2, 11.3], [50, 2, 27.2], [100, 2, 68.5]]
PAPERS = [["Reference", C0, DOSE, Q], ["Li 2019", 10, 2, 4.2], ["Li 2019", 50, 2, 17.8]]
LATER = [["Kim 2020", 10, 2, 4.5], ["Kim 2020", 50, 2, 21.3]]


@pytest.fixture
def book(tmp_path):
    return lambda **sheets: saved(tmp_path / "t.xlsx", {name: (rows, {}) for name, rows in sheets.items()})


def kinds(table):
    return [block.kind for block in table.source.blocks]


def test_a_citation_is_a_study_and_no_aluminium(book):
    frame = sorbkit.read(book(Data=[["Li et al. 2019"], *FLASKS, [], ["Kim et al. (2020)"], *OTHERS])).frame
    assert frame["study"].unique().tolist() == ["Li et al. 2019", "Kim et al. 2020"] and "solute" not in frame


def test_constants_of_another_material_are_not_used(book):
    table = sorbkit.read(book(BC300=FLASKS, BC600=OTHERS, Next=[["Biochar", "BC900"], ["Temperature (°C)", 45]]))
    assert table.frame["material"].unique().tolist() == ["BC300", "BC600"] and "temperature" not in table.frame


def test_a_sheet_that_names_the_material_keeps_two_days_one_material(book):
    table = sorbkit.read(book(Monday=FLASKS, Friday=OTHERS, Conditions=[["Biochar", "Husk"], ["pH", 5]]))
    assert set(table.frame["material"]) == {"Husk"} and set(table.frame["ph"]) == {5}


def test_a_characterisation_gives_no_conditions(book):
    sheets = {"Char": [["BET (m2/g)", 210], ["pH", 9.8]], "XRD": [["Temperature (°C)", 90], ["Time (h)", 12]]}
    frame = sorbkit.read(book(Data=FLASKS, **sheets)).frame
    assert set(frame["material_ph"]) == {9.8} and {"ph", "temperature", "time"}.isdisjoint(frame)


@pytest.mark.parametrize(
    "rows",
    [
        [*PAPERS, ["Note: this paper used 45 °C"], [], *LATER],
        [*PAPERS[:2], [*PAPERS[2], None, "T = 35 °C"], *LATER],
    ],
)
def test_a_note_on_one_paper_is_no_constant_of_the_others(book, rows):
    frame = sorbkit.read(book(Data=rows)).frame
    assert len(frame) == 4 and {"temperature", "series"}.isdisjoint(frame)


def test_the_operator_is_no_material(book):
    def headed(name, rows):
        return [["Operator", name], ["Instrument", f"AAS of {name}"], ["pH", 5], [], *rows]

    assert "material" not in sorbkit.read(book(Sheet1=headed("one", FLASKS), Sheet2=headed("two", OTHERS))).frame


def test_a_name_in_the_corner_is_the_blocks(book):
    def cornered(name, rows):
        return [[name, *rows[0]], *([None, *row] for row in rows[1:]), []]

    frame = sorbkit.read(book(Data=cornered("Husk", FLASKS) + cornered("Straw", OTHERS))).frame
    assert frame["material"].tolist() == ["Husk"] * 4 + ["Straw"] * 4


@pytest.mark.parametrize(
    ("rows", "kind"),
    [
        (
            [[None, C0, DOSE, Q], ["mean", 46, 2, 14], ["std", 39, 0, 10], ["min", 10, 2, 4], ["max", 100, 2, 28]],
            "summary",
        ),
        ([["Row Labels", f"Average of {Q}"], ["A", 17], ["B", 12], ["Grand Total", 15]], "summary"),
        ([[CE, Q], [2.2, 3.9], [6.2, 9.4], [15.3, 17.3], [44.7, 27.6]], "copy"),
    ],
)
def test_summaries_and_rounded_copies_are_no_flasks(book, rows, kind):
    table = sorbkit.read(book(Raw=FLASKS, Second=rows))
    assert kinds(table) == ["flasks", kind] and len(table) == 4


@pytest.mark.parametrize(("ce", "materials"), [(49.6, ["BC500"]), (30, ["Blank", "BC500"])])
def test_a_blank_is_one_that_lost_nothing(book, ce, materials):
    rows = [["Sample", *FLASKS[0]], ["Blank", 50, 2, ce], *(["BC500", *row] for row in FLASKS[1:])]
    assert sorbkit.read(book(Data=rows)).frame["material"].unique().tolist() == materials


@pytest.mark.parametrize(
    "block",
    [
        [["Coexisting ions (10 mM)"], ["Ion", CE], ["Na+", 13], ["Ca2+", 22]],
        [["Coexisting ions"], ["Concentration (mM)", CE], [None, "Na+", "Ca2+"], [10, 13, 22]],
    ],
)
def test_coexisting_ions_are_no_solutes(book, block):
    frame = sorbkit.read(book(Data=[["Adsorbate", "Pb"], [C0, 100], [DOSE, 2], [], *block])).frame
    names = ["solute", "competing_ion", "competing_concentration", "q"]
    assert frame[names].to_numpy().tolist() == [["Pb(II)", "Na+", 10, 43.5], ["Pb(II)", "Ca2+", 10, 39]]


@pytest.mark.parametrize(
    ("rows", "ce", "q"),
    [
        ([[DOSE, 2], [], [C0, "Ce1", "Ce2", Q], [10, 1, 3, 4], [50, 18, 22, 15]], [1, 3, 18, 22], [4.5, 3.5, 16, 14]),
        ([[C0, "Ce1", "Ce2", Q], [10, 1, 3, 4], [50, 18, 22, 15]], [2, 20], [4, 15]),
        (
            [
                ["V (mL)", 50],
                [],
                [C0, "m1 (g)", "m2 (g)", "Ce1", "Ce2"],
                [10, 0.1, 0.125, 2, 1],
                [50, 0.1, 0.125, 20, 15],
            ],
            [2, 1, 20, 15],
            [4, 3.6, 15, 14],
        ),
        (
            [["A = 0.01 C"], [DOSE, 2], [], [C0, "Abs 1", "Abs 2"], [10, 0.01, 0.03], [50, 0.18, 0.22]],
            [1, 3, 18, 22],
            [4.5, 3.5, 16, 14],
        ),
    ],
)
def test_each_replicate_has_its_own_q(book, rows, ce, q):
    frame = sorbkit.read(book(Data=rows)).frame
    assert frame["ce"].tolist() == pytest.approx(ce) and frame["q"].tolist() == pytest.approx(q)


def test_small_replicates_beside_large_ones_are_no_errors(book):
    header = [[C0, DOSE, CE], [None, None, "WS450", None, "PW600"], [None, None, *["Rep 1", "Rep 2"] * 2]]
    rows = [[50, 2, 20.4, 19.4, 2.2, 2.3], [150, 2, 104, 106, 10.2, 10]]
    assert sorbkit.read(book(Data=header + rows)).frame["material"].value_counts().tolist() == [4, 4]


def test_two_headers_for_different_rows_are_one_column():
    table = pd.DataFrame({"Time (h)": [2, None], "Time (min)": [None, 30], Q: [9, None], "qt (mg/g)": [None, 4]})
    assert sorbkit.read(table).frame[["time", "q"]].to_numpy().tolist() == [[120, 9], [30, 4]]


@pytest.mark.parametrize(
    "file", ["layouts/three_stacked_tables.xlsx", "leaks/flask_ids.csv", "series/series_without_names.csv"]
)
def test_the_marked_copy_and_the_written_map_give_the_same_table(cli, cases, tmp_path, file):
    marked, written = tmp_path / "m.xlsx", tmp_path / "c.toml"
    cli("check", cases / file, "-o", marked, "--write-columns", written)
    table = sorbkit.read(cases / file)
    for again in (sorbkit.read(marked), sorbkit.read(cases / file, columns=written)):
        assert again.frame["q"].tolist() == pytest.approx(table.frame["q"].tolist())
        assert (again.inputs, again.count("material")) == (table.inputs, table.count("material"))


def test_the_written_map_keeps_the_ph_of_the_flasks_and_of_the_biochar(cli, book, tmp_path):
    flasks = [["pH", 5], [], ["Biochar", *FLASKS[0]], *(["A", *row] for row in FLASKS[1:])]
    file = book(Data=flasks, Props=[["Biochar", "BET (m2/g)", "pH"], ["A", 20, 8.1], ["B", 200, 9.9]])
    cli("check", file, "--write-columns", tmp_path / "c.toml")
    assert sorbkit.read(file, columns=tmp_path / "c.toml").frame[["ph", "material_ph"]].iloc[0].tolist() == [5, 8.1]


@pytest.mark.parametrize(
    ("file", "count"),
    [
        ("layouts/absorbance_and_standards.csv", 6),
        ("meanings/kinetics_concentration.csv", 7),
        ("layouts/three_stacked_tables.xlsx", 10),
    ],
)
def test_the_workbook_that_was_fitted_can_be_asked_about(cases, file, count):
    assert len(sorbkit.fit(cases / file, jobs=1).predict(cases / file)) == count


def test_questions_in_a_grid_or_under_constants(book):
    model = sorbkit.fit(book(BC300=FLASKS, BC600=OTHERS), jobs=1)
    tidy = pd.DataFrame({"Biochar": ["BC300"] * 2 + ["BC600"] * 2, C0: [40, 80] * 2, DOSE: 2})
    expected = model.predict(tidy)["q_pred"].tolist()
    grid = [[DOSE, 2], [], [C0, Q], [None, "BC300", "BC600"], [40], [80]]
    assert model.predict(book(Data=grid))["q_pred"].tolist() == pytest.approx(expected)
    column = [["Biochar", "BC600"], [DOSE, 2], [], [C0], [40], [80]]
    assert model.predict(book(Data=column))["q_pred"].tolist() == pytest.approx(expected[2:])


def test_confirmation_runs_across_columns_are_told_by_their_cells(book):
    model = sorbkit.fit(book(BC300=FLASKS, BC600=OTHERS), jobs=1)
    runs = model.validate(book(Data=[[DOSE, 2], [], [C0, CE], [None, "BC300", "BC600"], [40, 11, 20]])).runs
    assert runs["cells"].tolist() == ["B5", "C5"]


INFO = [["Volume (mL)", 50], ["Mass (g)", 0.05], [C0, 50], ["pH", 6], ["Temperature (°C)", 25], ["Time (h)", 24]]


@pytest.mark.parametrize(
    ("header", "cells", "quantity", "values"),
    [
        ("Adsorbent (g)", [0.025, 0.1, 0.2], "dose", [0.5, 2, 4]),
        ("BC (mg)", [25, 100, 200], "dose", [0.5, 2, 4]),
        ("pHi", [2, 3, 4], "ph", [2, 3, 4]),
        ("pH (initial)", [2, 3, 4], "ph", [2, 3, 4]),
        ("Sample", ["pH 2", "pH 3", "pH 4"], "ph", [2, 3, 4]),
        ("Sample", ["5 min", "30 min", "2 h"], "time", [5, 30, 120]),
    ],
)
def test_what_a_block_varies_is_not_taken_from_the_constants(book, header, cells, quantity, values):
    rows = [[header, CE], *zip(cells, [28.3, 14.9, 6.5], strict=True)]
    assert sorbkit.read(book(Info=INFO, Data=rows)).frame[quantity].tolist() == pytest.approx(values)


def test_an_unknown_mass_that_varies_gets_no_constant_dose(book):
    table = sorbkit.read(book(Info=INFO, Data=[["CSB600 (g)", CE], [0.025, 28.3], [0.1, 14.9], [0.2, 6.5]]))
    assert len(table) == 0 and table.removals["removal"].tolist() == pytest.approx([43.4, 70.2, 87])


@pytest.mark.parametrize(
    ("note", "ph"),
    [
        ("Samples acidified to pH 2 before AAS", 6),
        ("Next time try pH 8", 6),
        ("All experiments were performed at pH 5", 5),
    ],
)
def test_only_a_note_of_conditions_gives_constants(book, note, ph):
    assert set(sorbkit.read(book(Info=INFO, Data=[*FLASKS, [], [note]])).frame["ph"]) == {ph}


def test_a_bare_t_in_a_sheets_name_is_its_temperature(book):
    frame = sorbkit.read(book(**{"Info": INFO, "T=15": FLASKS, "T=308": OTHERS})).frame
    assert frame["temperature"].unique().tolist() == pytest.approx([15, 34.85])


def test_isotherms_named_by_bare_numbers_are_not_given_the_usual_temperature(book):
    frame = sorbkit.read(book(**{"Info": INFO, "Iso 15": FLASKS, "Iso 35": OTHERS})).frame
    assert "temperature" not in frame and set(frame["ph"]) == {6}


def test_a_list_with_a_furnace_describes_the_material(book):
    making = [["Temperature (°C)", 600], ["Time (h)", 2], ["Mass (g)", 100]]
    first = sorbkit.read(book(Info=INFO, Data=FLASKS, Making=making)).frame.iloc[0]
    assert first[["temperature", "time", "pyrolysis_temperature", "pyrolysis_time"]].tolist() == [25, 1440, 600, 120]


def test_a_van_t_hoff_table_is_a_copy_whatever_the_usual_c0(book):
    copied = [["T (K)", CE], [288, 44.721], [308, 68.5]]
    table = sorbkit.read(book(**{"Info": INFO, "15 °C": FLASKS, "35 °C": OTHERS, "Thermo": copied}))
    assert len(table) == 8 and kinds(table)[-1] == "copy"


def test_a_material_called_max_keeps_its_rows(book):
    rows = [["Biochar", *FLASKS[0]], *(["RS", *row] for row in FLASKS[1:]), *(["Max", *row] for row in OTHERS[1:])]
    assert len(sorbkit.read(book(Data=rows))) == 8


def test_a_basis_and_own_inputs_may_stand_above_the_questions(book):
    header = ["Biochar", "Solute", "C0 (mg P/L)", DOSE, CE, "Water", "Humic acid (mg/L)"]
    rows = [
        ["A", "phosphate", *row, *own]
        for own, flasks in ((("Tap", 0), FLASKS), (("River", 20), OTHERS))
        for row in flasks[1:]
    ]
    model = sorbkit.fit(book(Data=[header, *rows]), jobs=1)
    above = [["Concentrations as PO4"], ["Water:", "River"], ["dose 2 g/L, humic acid = 20 mg/L"], []]
    first = model.query(book(Data=[*above, ["Biochar", C0], ["A", 94.971], ["A", 50]])).frame.iloc[0]
    assert first[["c0", "dose", "Water", "Humic acid (mg/L)"]].tolist() == [
        pytest.approx(30.974, rel=1e-3),
        2,
        "River",
        20,
    ]
