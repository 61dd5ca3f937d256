"""What every page promises its reader: a sentence, a chart, and then tables in a chemist's words."""

import re
from html import unescape
from pathlib import Path

import designs
import numpy as np
import openpyxl
import pandas as pd
import pytest

import sorbkit
from sorbkit.api.planning import Validations
from sorbkit.api.predicting import report_predictions
from sorbkit.api.suggesting import bench_sheet, report_bench_sheet
from sorbkit.report.columns.page import column_page
from sorbkit.report.laboratory.lead import findings_in_brief
from sorbkit.report.model.review import _leaks
from sorbkit.report.page import Chart
from sorbkit.tables.options import Options

PROGRAM_NAME = re.compile(r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b|\b(?:c0|ph|ce)\b|--[a-z]+")
JOBS = {
    "fit": ["fit", "flasks.csv", "--jobs", 1],
    "curves": ["curves", "flasks.csv"],
    "explain": ["explain", "run", "--rows", "assays.csv", "--jobs", 1],
    "uptake": ["optimize", "run"],
    "removal": ["optimize", "run", "--goal", "removal", "--against", "dose=2", "--against", "c0"],
    "dose": ["optimize", "run", "--limit", 20, "--fix", "c0=500"],
    "validate": ["validate", "run", "assays.csv"],
    "calibrate": ["calibrate", "run", "assays.csv"],
    "surface": ["surface", "design.csv"],
    "column": ["column", "column.csv"],
    "treat": ["treat", "run", "--water", "Pb=20", "--limit", 2],
}


@pytest.fixture(scope="module")
def flasks(small):
    return small.assign(Material="RS500", Solute="Pb")


@pytest.fixture(scope="module")
def fitted(flasks):
    return sorbkit.fit(flasks)


@pytest.fixture
def job(cli, flasks, fitted):
    """Do one of the jobs, into the folder `out`."""
    fitted.save("run")
    flasks.to_csv("flasks.csv", index=False)
    flasks[-3:].assign(**{"C0 (mg/L)": 900, "q (mg/g)": [44, 45, 46]}).to_csv("assays.csv", index=False)
    designs.table(designs.box_behnken(), designs.hill).round(2).to_csv("design.csv", index=False)
    times = np.arange(0, 400, 20)
    outlet = pd.DataFrame({"Time (min)": times, "Ct (mg/L)": 50 / (1 + np.exp((200 - times) / 25))})
    outlet.round(2).to_csv("column.csv", index=False)

    def do(name):
        done = cli(*JOBS[name], "-o", "out")
        assert done.status == 0, done.err
        return done

    return do


def text_of(html):
    return unescape(re.sub(r"<[^>]+>", " ", re.sub(r"</?(i|sub|sup)>", "", html)))


def sheets_of(name):
    return pd.read_excel(Path("out", name), None, engine="calamine")


@pytest.mark.slow
@pytest.mark.parametrize("name", JOBS)
def test_a_page_opens_with_a_sentence_and_a_chart_and_speaks_in_words(job, name):
    job(name)
    page, book = ("calibration.html", "calibration.xlsx") if name == "calibrate" else ("report.html", "tables.xlsx")
    html = Path("out", page).read_text(encoding="utf-8").partition("<main>")[2]
    assert 0 <= html.find('<div class="lead"><p>') < html.index("<figure>") < (html + "<table>").index("<table>")
    assert not PROGRAM_NAME.findall(text_of(re.sub(r"<p>sorbkit fit .*?</p>", "", html)))
    in_the_workbook = {str(header) for sheet in sheets_of(book).values() for header in sheet}
    assert not PROGRAM_NAME.findall(" ".join(in_the_workbook))
    on_the_page = {text_of(header) for header in re.findall(r'<th scope="col">(.*?)</th>', html)}
    assert on_the_page <= in_the_workbook


def test_the_least_dose_comes_first_but_files_keep_their_names(job):
    answer = job("dose").out.splitlines()[0]
    recipes, sheets = pd.read_csv("out/recipes.csv"), sheets_of("tables.xlsx")
    assert answer.startswith("The least dose") and f"is {recipes['Dose (g/L)'][0]:g} g/L of" in answer
    assert answer in sheets["About"].iloc[:, 0].tolist() and "C0 500 mg/L" in answer
    shown = sheets["Recipes"]
    assert shown.columns[0] == "Dose (g/L)" and shown["Meets the limit"][0] == "yes" and shown.notna().any().all()
    assert "range: initial concentration" in shown["Notes"][0] and shown["Level"][0] == "Known material"
    assert "range: c0" in recipes["notes"][0] and recipes["level"][0] == "row"


@pytest.mark.parametrize(
    ("name", "book", "sheet"), [("dose", "tables", "Recipes"), ("calibrate", "calibration", "Assays")]
)
def test_predictions_in_a_workbook_are_not_read_back_as_measurements(job, name, book, sheet):
    job(name)
    table = sheets_of(f"{book}.xlsx")[sheet]
    table.drop(columns="Measured q (mg/g)", errors="ignore").to_excel("predicted.xlsx", index=False)
    with pytest.raises(sorbkit.InputError, match="no column was recognised as the uptake"):
        sorbkit.read("predicted.xlsx")


def test_runs_are_called_by_their_folders_unless_those_are_alike():
    results = {str(Path(*parts)): None for parts in (("a", "mine"), ("a", "run"), ("b", "run"))}
    assert list(Validations(results, simulated=False).named) == ["mine", *list(results)[1:]]


@pytest.mark.parametrize(
    ("table", "says"),
    [
        (
            {"Time (min)": [5, 10, 20, 40, 80, 160], "q (mg/g)": [2.5, 4, 5.7, 7.3, 8.4, 9.1]},
            "1 kinetic series. The highest uptake in any flask is 9.10 mg/g. "
            "Half of the uptake was reached within 20 min.",
        ),
        (
            {"Ce (mg/L)": [1, 2, 4, 8, 16, 32], "q (mg/g)": [1.1, 1.9, 4.1, 7.9, 16.2, 32]},
            "1 isotherm. The highest uptake in any flask is 32.0 mg/g.",
        ),
        (
            {"pH": [2, 3, 4, 5, 6], "Removal (%)": [10, 35, 60, 81, 80]},
            "1 series on the effect of pH. The highest removal in any flask is 81.0%.",
        ),
    ],
)
def test_a_laboratorys_lead_claims_only_what_was_measured(table, says):
    assert findings_in_brief(sorbkit.curves(pd.DataFrame(table))) == f"The table holds {says}"


def assert_holds_no_measurements(model, workbook):
    for use in (model.calibrate, model.validate):
        with pytest.raises(sorbkit.InputError) as refusal:
            use(workbook)
        assert refusal.value.code in ("own_report", "no_uptake_column", "no_measurement")


def filled(workbook, name, values):
    """With a column of Ce added to one sheet, as a user would."""
    book = openpyxl.load_workbook(workbook)
    column = book[name].max_column + 1
    for row, value in enumerate(["Ce (mg/L)", *values], 1):
        book[name].cell(row, column, value)
    book.save("filled.xlsx")
    return "filled.xlsx"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fit", "explain", "uptake", "removal", "dose", "validate", "calibrate", "treat"])
def test_a_reports_workbook_holds_no_measurements(job, fitted, name):
    job(name)
    assert_holds_no_measurements(fitted, Path("out", "calibration.xlsx" if name == "calibrate" else "tables.xlsx"))


@pytest.mark.slow
def test_recipes_with_a_ce_added_are_confirmation_runs(job, fitted):
    job("removal")
    first = sheets_of("tables.xlsx")["Recipes"].iloc[0]
    workbook = filled("out/tables.xlsx", "Recipes", [0.5])
    runs, query = fitted.validate(workbook).runs, fitted.query(workbook, measured=True)
    assert {block.kind for block in query.source.blocks} == {"flasks", "ignored"}
    assert {finding.code for finding in query.findings}.isdisjoint(["unused", "unreadable_cell"])
    expected = (first["Initial concentration (mg/L)"] - 0.5) / first["Dose (g/L)"]
    assert runs["q_measured"].tolist() == pytest.approx([expected])


@pytest.mark.slow
@pytest.mark.parametrize("sheet", ["Predictions", "Runs"])
def test_the_apps_workbooks_hold_measurements_only_once_filled(job, fitted, flasks, sheet):
    if sheet == "Predictions":
        report_predictions(Path("run"), flasks.drop(columns="q (mg/g)"), Path("out"), 0.9, Options())
    else:
        runs = bench_sheet(fitted, None, 3, "maximize", {"dose": "0.6:3"}, {}, Options())
        report_bench_sheet(fitted, runs, "maximize", Options(), Path("out"))
    assert_holds_no_measurements(fitted, "out/tables.xlsx")
    assert len(fitted.validate(filled("out/tables.xlsx", sheet, [1.5, 2.5])).runs) == 2


def test_a_fitted_constant_is_not_said_to_give_q_away(small):
    table = small.assign(
        **{"KL (L/mg)": 0.1, "Ce (mg/L)": small["C0 (mg/L)"] - small["Dose (g/L)"] * small["q (mg/g)"]}
    )
    given_away, result = _leaks(sorbkit.read(table))
    assert given_away.startswith("“Ce (mg/L)” gives q away") and result.startswith("“KL (L/mg)” is a result")


def test_a_treatments_cost_is_called_one(fitted):
    page = fitted.treat({"Pb": 20}, 2, flow=10, price=1)._page(drawn=False)
    assert re.search(r"kg a day.* and a cost of .* for each m³", " ".join(page.lead))


def test_each_group_of_column_runs_opens_with_its_chart():
    times = np.arange(0, 400, 20)
    runs = pd.concat(
        pd.DataFrame({"Run": name, "Time (min)": times, "C/C0": 1 / (1 + np.exp((half - times) / 25))})
        for name, half in (("A", 150), ("B", 250))
    )
    curves = column_page(sorbkit.column(runs)).sections[0]
    assert [isinstance(part, Chart) for part in curves.parts[:3]] == [True, False, False]
