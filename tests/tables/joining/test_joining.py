import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from workbooks import saved

import sorbkit

C0, CE, Q, DOSE = "C0 (mg/L)", "Ce (mg/L)", "qe (mg/g)", "Dose (g/L)"
FLASKS = [[C0, DOSE, CE], [10, 2, 2.173], [25, 2, 6.164], [50, 2, 15.312], [100, 2, 44.721]]
OTHERS = [[C0, DOSE, CE], [10, 2, 4.1], [25, 2, 11.3], [50, 2, 27.2], [100, 2, 68.5]]
STANDARDS = [["Concentration (mg/L)", "Absorbance"], [0, 0.02], [5, 0.52], [10, 1.02]]


@pytest.fixture
def book(tmp_path):
    def read(**sheets):
        return sorbkit.read(
            saved(tmp_path / "t.xlsx", {name.replace("_", " "): (rows, {}) for name, rows in sheets.items()})
        )

    return read


def kinds(table):
    return [block.kind for block in table.source.blocks]


@pytest.mark.parametrize(
    ("names", "quantity", "values"),
    [
        (["Husk", "Pine"], "material", ["Husk", "Pine"]),
        (["CS", "MB"], "material", ["CS", "MB"]),
        (["Pb", "Cd"], "solute", ["Pb(II)", "Cd(II)"]),
        (["298K", "308K"], "temperature", [pytest.approx(24.85), pytest.approx(34.85)]),
        (["Li 2020", "Kim 2019"], "study", ["Li 2020", "Kim 2019"]),
        (["Sheet1", "Sheet2"], "series", ["Sheet1", "Sheet2"]),
    ],
)
def test_what_the_names_of_like_sheets_are(book, names, quantity, values):
    frame = book(**dict(zip(names, [FLASKS, OTHERS], strict=True))).frame
    assert frame[quantity].iloc[[0, -1]].tolist() == values and ("material" in frame) == (quantity == "material")


def test_unlike_experiments_under_unknown_names_are_one_material(book):
    table = book(Gleichgewicht=FLASKS, Verlauf=[["t (min)", Q], [5, 1], [10, 2], [20, 3]])
    assert table.count("material") == 1 and table.origins["cell"].tolist() == ["C2", "C3", "C4", "C5", "B2", "B3", "B4"]


def test_a_copy_counts_once_even_if_it_is_rounded_or_averaged(book):
    plot = [[CE, Q], *([round(ce, 2), round((c0 - ce) / dose, 2)] for c0, dose, ce in FLASKS[1:])]
    table = book(Auswertung=plot, Messung=FLASKS, Kopie=FLASKS)
    assert kinds(table) == ["copy", "flasks", "copy"] and len(table) == 4 and table.count("material") == 1
    replicates = [[C0, DOSE, CE], *([c0, dose, ce + step] for c0, dose, ce in OTHERS[1:] for step in (-0.2, 0.2))]
    assert kinds(book(Flasks=replicates, Summary=OTHERS)) == ["flasks", "copy"]


def test_a_shared_control_is_no_copy(book):
    table = book(Isotherm=FLASKS, Dose=[[C0, DOSE, CE], [50, 1, 27.0], FLASKS[3], [50, 4, 6.3]])
    assert len(table) == 7 and "duplicate" in {finding.code for finding in table.findings}


def test_properties_are_looked_up_also_on_their_side(book):
    flasks = [["Biochar", C0, "pH", Q], ["BC-300", 10, 5, 2], ["BC600", 10, 5, 3], ["New", 10, 5, 4]]
    properties = [["Property", "BC300", "BC600"], ["BET (m2/g)", 60, 210], ["pH", 7.5, 10.1]]
    table = book(Data=flasks, Characterisation=properties)
    assert table.frame[["surface_area", "material_ph", "ph"]][:2].to_numpy().tolist() == [[60, 7.5, 5], [210, 10.1, 5]]
    assert [finding.rows for finding in table.findings if finding.code == "not_looked_up"] == [(4,)]


def test_a_sheet_of_conditions_serves_the_others_but_gives_an_isotherm_no_c0(book):
    conditions = [["Parameter", "Value", "Unit"], ["Mass", 100, "mg"], ["Volume", 50, "mL"], ["C0", 50, "mg/L"]]
    table = book(
        Info=conditions, Kinetics=[["t (min)", CE], [5, 40], [10, 30]], Isotherm=[[CE, Q], [1, 4], [9, 12], [60, 19]]
    )
    assert table.q.tolist() == [5, 10, 4, 12, 19] and table.frame["c0"].count() == 2


def test_several_files_are_studies_and_one_of_properties_serves_them(cli, tmp_path):
    for name, rows in {"a": FLASKS, "b": OTHERS}.items():
        pd.DataFrame(rows[1:], columns=rows[0]).assign(Biochar=name.upper()).to_csv(f"{name}.csv", index=False)
    (tmp_path / "bet.csv").write_text("Biochar;BET (m2/g)\nA;60,5\nB;120,5\n", encoding="utf-8")
    frame = sorbkit.read(["a.csv", "b.csv", "bet.csv"]).frame
    assert frame.groupby("study")["surface_area"].max().to_dict() == {"a.csv": 60.5, "b.csv": 120.5}
    assert len(json.loads(cli("curves", "a.csv", "b.csv", "--json").out)["series"]) == 2
    assert cli("check", "a.csv", "b.csv", "--export", "b.csv", "--overwrite").status == 2


def test_absorbances_go_through_the_line_and_the_dilution(book):
    samples = [[C0, DOSE, "Abs (664 nm)", "Dilution factor"], [20, 2, 0.42, 1], [100, 2, 0.62, 10], [30, 1, 1.52, None]]
    table = book(Calibration=STANDARDS, Samples=samples)
    assert table.frame["ce"].tolist() == pytest.approx([4, 60, 15]) and kinds(table) == ["standards", "flasks"]
    assert [finding.rows for finding in table.findings if finding.code == "above_standards"] == [(4,)]
    typed = book(Samples=[["Calibration: y = 0.1x + 0.02"], [], *samples])
    assert typed.frame["ce"].tolist() == pytest.approx([4, 60, 15])


@pytest.mark.parametrize(
    ("others", "cause"),
    [
        ({}, "no standards"),
        ({"Standards": [STANDARDS[0], [0, 0.5], [5, 0.1], [10, 0.9]]}, "do not lie on a rising line"),
        ({"Standards_1": STANDARDS, "Standards_2": [STANDARDS[0], [0, 0], [5, 0.3], [10, 0.6]]}, "several sets"),
    ],
)
def test_absorbances_without_one_good_line_are_refused(book, others, cause):
    with pytest.raises(sorbkit.InputError, match=cause):
        book(Samples=[[C0, DOSE, "Absorbance"], [20, 2, 0.42], [40, 2, 0.9]], **others)


@pytest.mark.parametrize(("header", "factor"), [("Dilution", "1:10"), ("Fator de diluição", "10x"), ("DF", 0.1)])
def test_a_dilution_however_it_is_typed(book, header, factor):
    table = book(Standards=STANDARDS, Samples=[[C0, DOSE, "Abs", header], [20, 2, 0.42, 1], [100, 2, 0.62, factor]])
    assert table.frame["ce"].tolist() == pytest.approx([4, 60])


def test_each_day_has_the_standards_above_it(book):
    samples, weaker = [[C0, DOSE, "Abs"], [20, 2, 0.42]], [STANDARDS[0], [0, 0.02], [5, 0.27], [10, 0.52]]
    rows = [["Standards"], *STANDARDS, [], [], [], *samples, [], ["Standards"], *weaker, [], [], [], *samples]
    assert book(Data=rows).frame["ce"].tolist() == pytest.approx([4, 8])


def test_a_linearised_block_is_undone_and_is_a_copy_beside_its_source(book):
    plot = [
        ["ln Ce", "Ce/qe"],
        *([round(np.log(ce), 3), round(ce * dose / (c0 - ce), 4)] for c0, dose, ce in FLASKS[1:]),
    ]
    assert book(Plot=plot).q == pytest.approx(book(Data=FLASKS).q, rel=0.002)
    assert kinds(book(Plot=plot, Data=FLASKS)) == ["copy", "flasks"]


def test_the_mass_that_was_made_is_not_the_flasks(book):
    table = book(
        Yield=[["Biochar", "Mass (g)", "Yield (%)"], ["A", 9.1, 45], ["B", 6.6, 33]],
        Data=[["Biochar", C0, Q], ["A", 10, 2], ["B", 10, 3]],
    )
    assert "mass" not in table.frame and table.frame["Yield (%)"].tolist() == [45, 33]


def test_a_drawn_curve_and_a_table_of_fits_are_no_flasks(book):
    curve = [[CE, Q], *([ce, 40 * ce / (20 + ce)] for ce in np.linspace(1, 50, 30))]
    fits = [[C0, "qe,exp (mg/g)", "k2", "R2"], [10, 3.9, 0.01, 0.99], [25, 9.4, 0.004, 0.98]]
    assert kinds(book(Data=FLASKS, Plot=curve, Table=fits)) == ["flasks", "model_curves", "fitted_parameters"]
    assert len(book(Plot=curve)) == 30


@pytest.mark.parametrize(("file", "half"), [("meanings/breakthrough.csv", 150), ("simulated/column.csv", 300)])
def test_a_column_run_is_never_batch_kinetics(cli, cases, file, half):
    refusal = cli("curves", cases / file)
    assert refusal.status == 2 and "column run" in refusal.err and f"at {half} min" in refusal.err


def test_the_blank_workbook_reads_back_once_it_is_filled_in(cli):
    assert cli("template").status == 0
    assert "no rows of data" in cli("check", "experiments.xlsx").err
    book = openpyxl.load_workbook("experiments.xlsx")
    book["Biochars"]["A2"], book["Biochars"]["F2"] = "Mine", 120
    sheet = book["Kinetics"]
    for row, value in enumerate(["Pb", 50, 0.1, 50, 5, 25], 1):
        sheet.cell(row, 2, value)
    for row, cells in enumerate([["Mine", 5, 40, 41], [None, 30, 30, 29]], 9):
        for column, value in enumerate(cells, 1):
            sheet.cell(row, column, value)
    book.save("filled.xlsx")
    table = sorbkit.read("filled.xlsx")
    assert table.frame[["material", "solute", "surface_area", "dose", "ph"]].drop_duplicates().to_numpy().tolist() == [
        ["Mine", "Pb(II)", 120, 2, 5]
    ]
    assert table.q.tolist() == [5, 4.5, 10, 10.5] and all(block.used for block in table.source.blocks)
    assert cli("template", "-o", "filled.xlsx").status == 2


def test_a_run_remembers_where_its_rows_came_from(cases, tmp_path):
    table = sorbkit.read(cases / "layouts/sheet_per_material.xlsx")
    sorbkit.fit(table).save(tmp_path / "run")
    train = sorbkit.load(tmp_path / "run").predictor.train
    assert train.origins.equals(table.origins) and train.source == table.source
    assert [finding.where() for finding in train.findings] == [finding.where() for finding in table.findings]
