import html
import io
import re
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import sorbkit

pytestmark = pytest.mark.slow
ASSAYS = "/runs/lab/assays"
SHEET = pd.DataFrame({"Material": "Mine", "C0 (mg/L)": [50, 100, 400], "Dose (g/L)": 2, "Ce (mg/L)": [12, 45, 320]})
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="no LibreOffice on PATH")


def fields(page):
    found = re.findall(
        r"""<input [^>]*?name="((?:result|condition|biochar:|s[eh]|new_)[^"]*)" value=(["'])(.*?)\2""", page.text
    )
    return {name: html.unescape(value) for name, _, value in found}


def first_key(page):
    return next(iter(results(page))).split(":")[1]


def results(page):
    return {name: own for name, own in fields(page).items() if name.startswith("result")}


def press(app, page, step, **typed):
    return app.post(f"{page.url.path}/edit", data=fields(page) | typed | {"step": step})


def add(app, table, address=ASSAYS):
    return app.ask(app.upload(address, table))


def followed(folder):
    return sorbkit.load(folder / "lab-calibrated").predictor.assays["q"].tolist()


def test_the_list_calibrates_as_python_does(app, lab_model, tmp_path):
    press(app, add(app, SHEET), "calibrate")
    asked = SHEET.drop(columns="Ce (mg/L)").assign(**{"C0 (mg/L)": [20, 150, 300]})
    assert 'href="/runs/lab-calibrated/treat"' in app.get("/runs/lab/treat").text
    expected = lab_model.calibrate(SHEET).predict(asked)
    pd.testing.assert_frame_equal(sorbkit.load(tmp_path / "lab-calibrated").predict(asked), expected, atol=1e-4)


def test_a_corrected_upload_replaces_its_value_in_one_calibrated_run(app, tmp_path):
    page = add(app, SHEET.replace(320, 32))
    assert "92%" in app.words(page) and "Check it for a slip" in app.words(page)
    press(app, page, "calibrate")
    assert followed(tmp_path) == [19, 27.5, 184]

    page = add(app, SHEET, "/runs/lab-calibrated/assays")
    assert list(results(page).values()) == ["12", "45", "320"] and "replaces your earlier 32" in page.text
    for _ in range(2):
        press(app, page, "calibrate")
    assert followed(tmp_path) == [19, 27.5, 40]

    page = press(app, app.get(ASSAYS), "delete:" + first_key(page))
    press(app, page, "calibrate")
    assert followed(tmp_path) == [27.5, 40]
    assert sorted(path.name for path in tmp_path.glob("lab*")) == ["lab", "lab-calibrated"]


def test_replicates_stay_replicates(app):
    twice = pd.concat([SHEET[:1], SHEET[:1].replace(12, 13)])
    add(app, twice)
    assert list(results(add(app, twice[::-1].replace(12, 14))).values()) == ["14", "13"]
    assert list(results(add(app, twice.replace(12, 15))).values()) == ["15", "13"]
    assert list(results(add(app, pd.concat([twice.replace(12, 11), twice[:1].replace(12, 15)]))).values()) == [
        "15",
        "13",
        "11",
    ]


def test_nothing_is_calibrated_on_before_it_was_shown(app, tmp_path):
    page = add(app, SHEET)
    last = list(results(page))[-1]
    for typed in ("32", "18O"):
        answered = press(app, page, "calibrate", **{last: typed})
        assert answered.url.path == ASSAYS and results(answered)[last] == typed
    assert not (tmp_path / "lab-calibrated").exists()


def test_an_old_page_and_a_second_click_lose_nothing(app):
    old = add(app, SHEET[:1])
    add(app, SHEET[1:])
    for _ in range(2):
        page = press(app, old, "repeat:" + first_key(old))
        app.ask(f"{ASSAYS}/suggest", biochar="Other", assays="2")
    assert list(results(page).values()) == ["12", "45", "320", "", "", ""]


def test_two_pages_keep_both_their_edits_and_a_change_can_be_undone(app):
    page = add(app, SHEET)
    first, _, last = results(page)
    press(app, page, "check", **{first: "13"})
    both = press(app, page, "check", **{last: "310"})
    assert list(results(both).values()) == ["13", "45", "310"]
    emptied = press(app, both, "discard:" + first_key(both))
    assert not results(emptied)
    for _ in range(2):
        undone = app.ask(f"{ASSAYS}/edit", step=re.search(r'value="(undo:\d+)"', emptied.text)[1])
    assert results(undone) == results(both)


def test_a_sheet_corrects_its_own_flasks_whatever_was_changed(app):
    page = add(app, SHEET.assign(**{"Pyrolysis temperature (°C)": 55}))
    page = press(app, page, "repeat:" + first_key(page))
    sheet = pd.read_excel(io.BytesIO(press(app, page, "download:" + first_key(page)).content), engine="calamine")
    press(app, page, "check", **{f"biochar:{first_key(page)}:material": "Renamed"})
    sheet.loc[1, "Initial concentration (mg/L)"], sheet.loc[3, "Final concentration (mg/L)"] = 90, 14
    address = app.upload(ASSAYS, sheet.assign(**{"Pyrolysis temperature (°C)": 550}).loc[[1, 3]])
    assert "to know" not in app.words(app.get(address)).lower()
    back = fields(app.ask(address))
    assert [own for name, own in back.items() if name.startswith("result")] == ["12", "45", "320", "14"]
    assert [own for name, own in back.items() if name.endswith(":c0")] == ["50", "90", "400", "50"]
    assert [own for name, own in back.items() if name.startswith("biochar")] == ["Renamed", "550"]


def test_a_sheet_that_is_used_again_takes_nothing_from_the_list(app):
    page = add(app, SHEET)
    sheet = pd.read_excel(io.BytesIO(press(app, page, "download:" + first_key(page)).content), engine="calamine")
    other = sheet.assign(**{"Material": "Other", "Final concentration (mg/L)": [13, 46, 321]})
    copied = sheet[:1].assign(**{"Initial concentration (mg/L)": 80, "Final concentration (mg/L)": 20})
    add(app, other)
    page = add(app, copied)
    assert list(results(page).values()) == ["12", "45", "320", "20", "13", "46", "321"]
    clash = press(app, page, "check", **{f"biochar:{first_key(page)}:material": "other"})
    assert "has a biochar called other already" in clash.text and fields(clash)["shown"] == fields(page)["shown"]


def test_a_restored_list_is_the_one_that_opens(app):
    press(app, add(app, SHEET), "calibrate")
    app.ask(re.search(r'action="(/delete/assays/\w+)"', app.get("/").text)[1])
    own = app.get("/runs/lab-calibrated/assays")
    assert list(results(own).values()) == ["12", "45", "320"] and "follows 3 assays" in app.words(own)
    assert not results(app.get(ASSAYS))
    app.ask(re.search(r'action="(/bin/\w+/restore)"', app.get("/").text)[1])
    assert results(app.get(ASSAYS)) == results(app.get("/runs/lab-calibrated/assays")) != results(own)


def test_the_rows_of_a_mixture_stay_in_step(app, model, tmp_path):
    model.save(tmp_path / "metals")
    mixture = SHEET[:2].assign(Solute=["Pb", "Cd"], Flask="a")
    page = add(app, mixture, "/runs/metals/assays")
    edited = fields(press(app, page, "check", **{f"condition:{first_key(page)}:c0": "80"}))
    assert [own for name, own in edited.items() if "Co-solute Pb" in name] == ["0", "80"]


def test_a_model_of_ce_and_q_alone_suggests_flasks(app, tmp_path):
    ce = pd.Series([1.0, 2, 5, 10, 20, 40, 80, 160])
    sorbkit.fit(pd.DataFrame({"Ce (mg/L)": ce, "q (mg/g)": 5 * ce / (1 + 0.1 * ce)})).save(tmp_path / "plain")
    page = app.ask("/runs/plain/assays/suggest", biochar="Mine")
    assert len(results(page)) == 3 and "Dose (g/L)" in page.text
    assert "Calibrate on 1 result" in press(app, page, "check", **{next(iter(results(page))): "3"}).text


def test_doubtful_results_are_named_before_they_are_used(app):
    words = app.words(app.get(app.upload("/runs/lab/confirm", SHEET.assign(**{"Ce (mg/L)": [12, -45, None]}))))
    assert "2 of 3 rows can be used" in words and "more than the flask held" in words


def test_a_run_that_took_the_calibrated_ones_place_is_kept(app, lab_model, tmp_path):
    page = press(app, add(app, SHEET), "calibrate")
    lab_model.save(tmp_path / "lab-calibrated", overwrite=True)
    page = press(app, app.get(ASSAYS), "calibrate")
    assert page.url.path == "/runs/lab-calibrated-2"
    assert sorbkit.load(tmp_path / "lab-calibrated").predictor.assays.empty


def test_a_wrong_sheet_is_questioned(app, cli, lab):
    assert cli("optimize", "lab", "-o", "recipes.xlsx").status == 0
    wrong = {"model knows only phosphate. Is this the right sheet": SHEET.assign(Solute="Pb")}
    for said, table in (wrong | {"no column was recognised as the uptake": Path("recipes.xlsx")}).items():
        assert said in app.words(add(app, table)).replace("No column", "no column")
    assert not results(app.get(ASSAYS))
    assert "no new evidence" in app.words(app.get(app.upload(ASSAYS, lab[:1])))


def through_libreoffice(path, *kinds):
    """Opened and saved as each of these kinds in turn."""
    for number, kind in enumerate(kinds):
        folder, profile = path.parent / f"saved{number}", path.parent.resolve() / "profile"
        command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", kind]
        subprocess.run([*command, "--outdir", folder, path], check=True, capture_output=True)
        path = folder / f"{path.stem}.{kind}"
    return path


@needs_libreoffice
@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_the_bench_sheet_comes_back_from_libreoffice(app, tmp_path, kind):
    page = app.ask(f"{ASSAYS}/suggest", biochar="=秸秆 1.10", in__time="2 h", in__pyrolysis_temperature="550")
    book = openpyxl.load_workbook(io.BytesIO(press(app, page, "download:" + first_key(page)).content))
    for row, ce in enumerate([1.5, 2.25, 3], 2):
        book.active.cell(row, book.active.max_column, ce)
    book.save(tmp_path / "bench.xlsx")
    back = add(app, through_libreoffice(tmp_path / "bench.xlsx", kind))
    assert results(back) == dict(zip(results(page), ["1.5", "2.25", "3"], strict=True))
    assert {name: own for name, own in fields(back).items() if name.startswith("condition")}.items() < fields(
        page
    ).items()


@needs_libreoffice
def test_the_marked_copy_comes_back_from_libreoffice(app, data, tmp_path):
    original = data / "raw" / "phosphate_master_sheet.xlsx"
    (tmp_path / "marked.xlsx").write_bytes(app.ask(app.upload("/new/check", original), step="download:marked").content)
    saved = through_libreoffice(tmp_path / "marked.xlsx", "xlsx")
    cells = [cell for row in openpyxl.load_workbook(saved)["Table"].iter_rows() for cell in row]
    red = [cell for cell in cells if cell.fill.fgColor.rgb == "FFF8C9C4"]
    before, after = sorbkit.read(original), sorbkit.read(saved)
    assert len({cell.row for cell in red}) == before.source.rows - len(before) and all(cell.comment for cell in red)
    assert after.frame["q"].tolist() == pytest.approx(before.frame["q"].tolist()) and after.inputs == before.inputs
