"""Every job, from its form to its report."""

import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.cli.main import app as command_line
from sorbkit.web.questions.catalogue import _PAGES

pytestmark = pytest.mark.slow
PROGRAM_WORDS = re.compile(r"\b[a-z0-9]+_[a-z0-9_]+\b(?!\.\w)|\s--[a-z]|sorbkit\.read|Model\.|=VALUE")
COLUMN = "Time (min),Effluent (mg/L)\n0,0\n50,0\n100,0\n150,5\n200,25\n250,45\n300,50\n400,50\n"


def answer(app, page):
    """The words of a result, which must open with a sentence and a chart, and be in a chemist's words."""
    words = app.words(page)
    assert "<iframe" in page.text, words
    report = app.get(f"{page.url.path}/files/report.html").text.partition("<body")[2]
    assert report.index('class="lead"') < report.index("<figure") < report.index("<table")
    assert not PROGRAM_WORDS.findall(words)
    return words


def summary(app, page):
    return json.loads(app.get(f"{page.url.path}/files/summary.json").content)


def sheet(app, page, file, name=0):
    return pd.read_excel(io.BytesIO(app.get(f"{page.url.path}/files/{file}").content), name, engine="calamine")


def test_every_command_has_a_page():
    elsewhere = {"app", "demo", "template"}  # the start page has the last two
    called = {"optimize": "recipes", "suggest": "next", "calibrate": "assays", "validate": "confirm"}
    commands = {own.callback.__name__ for own in command_line.registered_commands} - elsewhere
    pages = {name for of_a_kind in _PAGES.values() for name in of_a_kind}
    assert {(called | {"datasets": "public"}).get(name, name) for name in commands} <= pages


def test_every_form_opens_in_a_chemists_words(app, model, tmp_path):
    model.save(tmp_path / "literature")
    table = app.post("/demos/lab").url.path.rpartition("/")[0]
    bases = {"run": ["/runs/lab", "/runs/literature"], "table": [table], "new": ["/new"]}
    for address in (f"{base}/{tab}" for kind, own in bases.items() for base in own for tab in _PAGES[kind]):
        page = app.get(address)
        assert page.status_code == 200 and not PROGRAM_WORDS.findall(app.words(page)), address


def test_the_download_has_the_predictions_of_the_screen_and_of_python(app, lab, lab_model):
    rows = lab[:4].drop(columns="q (mg/g)").assign(Colour="red")
    address = app.upload("/runs/lab/predict", rows)
    assert "no input called 'Colour'" in app.words(app.get(address))
    page = app.ask(address, confidence="80")
    expected, saved = lab_model.predict(rows, 0.8), sheet(app, page, "tables.xlsx", "Predictions")
    assert saved.columns[1:4].tolist() == ["Predicted q (mg/g)", "q, low (mg/g)", "q, high (mg/g)"]
    assert np.allclose(saved.iloc[:, 1:4], expected[["q_pred", "q_low", "q_high"]])
    assert f" {expected['q_low'].iloc[0]:.3g} " in answer(app, page)


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"goal": "uptake", "limit": "20"}, "Choose that goal, or clear the limit"),
        ({"goal": "dose", "limit": ""}, "Type the discharge limit"),
        ({"goal": "dose", "limit": "1,000"}, "may mark decimals or thousands"),
        ({"in__ph": "9 to 3"}, "low below high"),
        ({"in__ph": "20"}, "runs from 0 to 14"),
    ],
)
def test_a_refusal_is_shown_on_the_form_which_keeps_its_answers(app, fields, said):
    page = app.ask("/runs/lab/recipes", **fields)
    assert said in app.words(page) and not PROGRAM_WORDS.findall(app.words(page))
    assert f'value="{list(fields.values())[-1]}"' in page.text


def test_the_least_dose_is_that_of_python(app, lab_model):
    page = app.ask("/runs/lab/recipes", goal="dose", limit="40000 µg/L", in__c0="100", in__ph="5,5-7")
    dose = lab_model.optimize("dose", limit=40, fix={"c0": 100}, vary={"ph": "5.5:7"}).recipes["dose"][0]
    assert f"under 40 mg/L with 90% confidence is {dose:g} g/L" in answer(app, page)


def test_suggested_runs_are_confirmed_or_not(app, lab_model):
    page = app.ask("/runs/lab/next", runs="2", in__c0="100")
    answer(app, page)
    runs = sheet(app, page, "bench_sheet.xlsx")
    filled = runs.assign(**{"Ce (mg/L)": lab_model.predict(runs)["ce_pred"].round(1)})
    assert "Confirmed: 2 of 2" in answer(app, app.ask(app.upload("/runs/lab/confirm", filled)))


def test_an_explanation_has_the_effects_that_were_chosen(app, lab):
    address = app.upload("/runs/lab/explain", lab[:2])
    page = app.ask(address, effect__ph="on", pair__first="c0", pair__second="dose")
    answer(app, page)
    assert len(summary(app, page)["effects"]) == 2 and "2 rows of mine.csv" in app.words(page)


def test_a_column_and_the_bed_that_it_calibrates(app, lab_model):
    bed = {"c0": "50", "flow": "0,3 L/h", "mass": "2", "height": "10", "diameter": "1"}
    fields = {name if name == "c0" else f"given__{name}": own for name, own in bed.items()}
    assert "Use the tab Column runs" in app.get(app.upload("/new/check", COLUMN)).text
    column = app.ask(app.upload("/new/column", COLUMN), **fields)
    answer(app, column)
    assert summary(app, column)["runs"][0]["capacity"] == pytest.approx(200 * 0.005 * 50 / 2)

    water = {"feed__phosphate": "50", "limit__phosphate": "5000 µg/L", "flow": "10", "price__biochar": "0,5"}
    page = app.ask(
        "/runs/lab/treat", **water, in__pyrolysis_temperature="700", column=column.url.path.rpartition("/")[2]
    )
    answer(app, page)
    measured = sorbkit.column(pd.read_csv(io.StringIO(COLUMN)), **bed)
    expected = lab_model.treat(
        {"phosphate": 50}, 5, flow=10, price=0.5, biochar={"pyrolysis_temperature": 700}, column=measured
    ).summary()
    for scheme, own in summary(app, page)["schemes"].items():
        assert own["cost"] == pytest.approx(expected["schemes"][scheme]["cost"], rel=1e-6)


def test_from_a_design_to_its_confirmed_optimum(app):
    def removal(runs):
        return 90 - 2 * (runs["pH"] - 5.5) ** 2 - 8 * (runs["Dose (g/L)"] - 1.5) ** 2 + 0.1 * np.cos(runs.index * 7)

    factors = {"factor__1": "pH", "levels__1": "3 to 7", "factor__2": "Dose (g/L)", "levels__2": "0,5-2"}
    planned = app.ask("/new/design", kind="face-centred", **factors)
    answer(app, planned)
    runs = sheet(app, planned, "bench_sheet.xlsx")
    assert sorted(set(runs["Dose (g/L)"])) == [0.5, 1.25, 2]

    address = app.upload("/new/surface", runs.assign(**{"Removal (%)": removal(runs)}))
    assert "Factors: pH, Dose (g/L). Responses: Removal (%)." in app.words(app.get(address))
    surface = app.ask(address, **{"in:pH": "4"})
    answer(app, surface)
    assert summary(app, surface)["optimum"]["settings"] == pytest.approx({"pH": 4, "Dose (g/L)": 1.5}, abs=0.03)

    further = "pH,Dose (g/L),Removal (%)\n4,1.5,60\n4,1.5,61\n"
    assert "Not confirmed" in answer(app, app.ask(app.upload(f"{surface.url.path}/confirm", further)))


def test_the_laboratory_report_of_several_files(app, small):
    files = [("file", (f"{dose}.csv", own.to_csv(index=False))) for dose, own in small.groupby("Dose (g/L)")][:2]
    page = app.ask(app.post("/new/curves/upload", files=files).url, equation__freundlich="on", linear="on")
    assert "Linearised fits" in answer(app, page)
    capacities = [own["fits"]["langmuir"]["parameters"]["qmax"]["value"] for own in summary(app, page)["series"]]
    assert capacities == pytest.approx([50, 50], rel=1e-3)


def test_a_public_table_is_fetched_only_on_a_click(app, mirror, tmp_path):
    assert "doi:10.1016/j.jhazmat.2019.06.004" in app.words(app.get("/new/public"))
    assert not (tmp_path / "cache").exists()
    assert "689 of 689 rows can be used" in app.words(app.ask("/new/public", dataset="metals"))


def test_an_old_run_can_be_kept_in_the_present_format(app, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "runs/kept/format-1-classical", tmp_path / "old")
    page = app.get("/runs/old/predict")
    assert "fitted again" in page.text and 'href="/runs/old/upgrade"' in page.text
    assert app.ask("/runs/old/upgrade").url.path == "/runs/old-upgraded"
    assert not sorbkit.load(tmp_path / "old-upgraded").notices


@pytest.mark.parametrize("tab", ["/new/check", "/runs/lab/predict", "/runs/lab/assays", "/runs/lab/confirm"])
def test_every_upload_has_the_same_controls(app, tab):
    address = app.upload(tab, "Start,Dose (g/L),q (mg/g)\n0.1,1,2\n0.2,1,3\n")
    menus = {"was__Start": "?", "meaning__Start": "c0", "step": "read"}
    assert "Which unit is it in?" in app.words(app.ask(address, **menus, unit__Start=""))
    page = app.ask(address, **menus, unit__Start="g/L")
    assert "2 of 2 rows can be used" in app.words(page) and '<option value="g/L">' in page.text
    for table in ("Time,C0 (mg/L),q (mg/g)\n12,50,10\n", "a,b\n1,2\n", "pH,Removal (%)\n5,50\n", " "):
        assert not PROGRAM_WORDS.findall(app.words(app.get(app.upload(tab, table))))
