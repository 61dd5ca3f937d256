"""`sorbkit column`, as it is used."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest


def runs_of(result):
    assert result.status == 0, result.err
    return json.loads(result.out)["runs"]


def test_without_a_feed_the_plateau_stands_in_and_is_named(cli, cases):
    [run] = runs_of(cli("column", cases / "meanings/breakthrough.csv", "--json"))
    assert run["half_time"] == pytest.approx(150, abs=0.1) and run["c0_from_plateau"] and run["capacity"] is None
    text = " ".join(cli("column", cases / "meanings/breakthrough.csv").out.split())
    assert "plateau" in text and "--flow 5mL/min --mass 2g" in text and "one curve" in text


def test_fits_are_shaped_as_those_of_curves(cli, cases, small):
    [run] = runs_of(cli("column", cases / "simulated/column.csv", "--json"))
    fit = run["fits"]["yoon_nelson"]
    assert [own["value"] for own in fit["parameters"].values()] == pytest.approx([0.02, 300], rel=1e-3)
    small.head(24).query("`Dose (g/L)` == 1").to_csv("batch.csv", index=False)
    langmuir = json.loads(cli("curves", "batch.csv", "--json").out)["series"][0]["fits"]["langmuir"]
    assert set(langmuir) <= set(fit) and set(langmuir["parameters"]["qmax"]) == set(fit["parameters"]["k"])


def test_each_command_points_to_the_other(cli, cases, small):
    small.to_csv("batch.csv", index=False)
    Path("volumes.csv").write_text("BV,C/C0\n0,0\n10,0.1\n20,0.5\n30,0.9\n40,1\n", encoding="utf-8")
    assert "`sorbkit curves`" in cli("column", "batch.csv").err
    for file in (cases / "simulated/column.csv", "volumes.csv"):
        assert "its column analysis" in cli("curves", file).err


@pytest.mark.parametrize(
    ("options", "words"), [(("--diameter", "2mm"), "does not fit"), (("--dead-volume", "-5"), "zero or more")]
)
def test_an_impossible_bed_is_refused(cli, cases, options, words):
    refusal = cli("column", cases / "simulated/column.csv", *options, "-o", "out")
    assert refusal.status == 2 and words in refusal.err and not Path("out").exists()


@pytest.mark.slow
def test_the_report_keeps_a_users_text_as_text(cli):
    shares = {
        "=1+1 <b>": [0, 0.1, 0.5, 0.9, 1, 1],
        "10 cm": [0, 0, 0.1, 0.5, 0.9, 1],
        "15 cm": [0, 0, 0, 0.1, 0.5, 0.9],
    }
    pd.DataFrame({"Time (h)": range(6)} | shares).to_csv("runs.csv", index=False)
    assert cli("column", "runs.csv", "--c0", 50, "--flow", 5, "-o", "out").status == 0
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "=1+1 &lt;b&gt;" in page and "Bed-depth service time" in page and "not reached" in page
    assert {path.stem for path in Path("out/figures").glob("*.png")} == {"breakthrough", "column_fits", "service_time"}
    book = openpyxl.load_workbook("out/tables.xlsx")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet.iter_rows() for cell in row)
    assert Path("out/report.docx").exists() and len(pd.read_csv("out/runs.csv")) == 3


def test_the_dyes_logger_files(cli, data):
    folder = data / "raw/columns_dye"
    result = cli("column", *sorted(folder.glob("*.xls")), folder / "metadata.txt", "--c0", 50, "--json")
    runs = {run["name"]: run for run in runs_of(result)}
    blank, longest = runs["0gac0_5mLpers.xls"], runs["29.342gac0.467mLpers.xls"]
    # Once the offset is off, sand alone lets the whole feed through.
    assert len(runs) == 7 and blank["last_share"] == pytest.approx(1, abs=0.02) and blank["capacity"] is None
    assert longest["bed"]["mass"] == 29.342 and longest["capacity_is_lower_bound"]
    # A hump of dye that was left in the tubing is no breakthrough.
    assert runs["13_8gac0_6mLpers.xls"]["breakthrough_time"] > 5


def test_the_phosphate_files(cli, data):
    runs = runs_of(cli("column", *sorted((data / "raw/columns_phosphate").glob("*.csv")), "--c0", 1.6, "--json"))
    assert len(runs) == 4 and all(run["exhaustion_time"] is None and 100 < run["half_time"] / 60 < 400 for run in runs)
