"""Everything is found again, renamed and deleted."""

import re

import pytest

import sorbkit

TOO_SMALL = "C0 (mg/L),Dose (g/L),q (mg/g)\n50,1,10\n"


def handles(app):
    return re.findall(r'action="/delete/([^"]+)"', app.get("/").text)


def restore_all(app):
    for address in re.findall(r'action="(/bin/\w+/restore)"', app.get("/").text):
        app.ask(address)


def test_the_same_file_is_one_table_and_a_corrected_one_another(app):
    first = app.upload("/new/check", TOO_SMALL)
    assert app.upload("/new/check", TOO_SMALL) == first != app.upload("/new/check", TOO_SMALL + "60,1,11\n")
    assert app.post("/demos/lab").url == app.post("/demos/lab").url
    assert re.findall(r'aria-label="Delete ([^"]+)"', app.get("/").text)[2:] == ["mine (2).csv", "mine.csv"]


def test_a_corrected_file_is_offered_the_choices_and_its_usable_rows_read_back(app, tmp_path):
    table = "Start,t (h),Gone,q (mg/g)\n50,0.5,a,10\n"
    menus = {
        "was__Start": "?",
        "meaning__Start": "c0",
        "unit__Start": "µg/L",
        "was__Gone": "?",
        "meaning__Gone": "ignore",
    }
    app.ask(app.upload("/new/check", table), step="read", **menus)
    corrected = app.upload("/new/check", table.replace("Gone,", "").replace("a,10", "11"))
    assert "Use the same choices" in app.get(corrected).text
    assert "Use the same choices" not in app.ask(corrected, step="inherit").text
    (tmp_path / "rows.xlsx").write_bytes(app.ask(corrected, step="download:usable").content)
    read = sorbkit.read(tmp_path / "rows.xlsx")
    assert [own.header for own in read.columns] == [
        "Initial concentration (mg/L)",
        "Contact time (min)",
        "Uptake q (mg/g)",
    ]
    assert read.frame.iloc[0].tolist() == pytest.approx([0.05, 30, 11])


def test_a_failure_is_listed_until_the_question_is_asked_again(app):
    address = app.upload("/new/fit", TOO_SMALL)
    app.ask(address)
    app.ask(address, seed="x")
    words = app.words(app.get("/"))
    assert words.count("Model: mine") == 1 and "Did not work Model: mine Seed: 'x' is not one plain number" in words


def test_a_deleted_run_keeps_the_users_files_until_it_is_erased(app, lab_run, lab_model):
    (lab_run / "notes.txt").write_text("mine", encoding="utf-8")
    for _ in range(2):
        app.ask("/delete/runs/lab")
    assert not lab_run.exists() and app.get("/runs/lab").status_code == 404
    lab_model.save(lab_run)
    restore_all(app)
    assert (lab_run.with_name("lab-2") / "notes.txt").read_text(encoding="utf-8") == "mine"

    app.ask("/delete/runs/lab-2")
    shown = re.findall(r'name="(binned:\w+)"', app.get("/").text)
    app.ask("/delete/runs/lab")  # on another page, after the first was drawn
    app.post("/bin/empty", data=dict.fromkeys(shown, "yes"))
    restore_all(app)
    assert handles(app) == ["runs/lab"] and not list(lab_run.parent.rglob("notes.txt"))


@pytest.mark.slow
def test_what_refers_to_a_run_follows_its_name_and_outlives_it(app, lab):
    result = app.ask(app.upload("/runs/lab/predict", lab[:2])).url.path
    app.ask("/runs/lab/assays/suggest", biochar="Mine")
    for _ in range(2):
        app.ask("/rename/runs/lab", name="红泥 1")
    app.ask(f"/rename{result}", name="<b>First</b> try")
    assert "<b>First</b> try" in app.words(app.get("/")) and "Mine" in app.get("/runs/红泥 1/assays").text
    assert "Change the question" in app.get(result).text

    app.ask("/delete/runs/红泥 1")
    assert "the predicted uptake is" in app.words(app.get(result)) and app.get("/").status_code == 200
    for handle in (before := handles(app)):
        app.ask(f"/delete/{handle}")
    assert not handles(app)
    restore_all(app)
    assert set(before) < set(handles(app))
