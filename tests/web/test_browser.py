import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import sorbkit
from sorbkit.api.interactive.menus import biochars

pytestmark = pytest.mark.slow


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def upload(page, file):
    """To the first place for a file, as a user does it."""
    with page.expect_file_chooser() as chosen:
        page.locator(".drop input").first.click()
    with page.expect_navigation():
        chosen.value.set_files(file)


def width(page):
    expect(page.locator("#sentence")).to_contain_text("takes up")
    low, high = map(float, re.search(r"interval (\S+) to ([\d.]+)", page.inner_text("#sentence")).groups())
    return high / low


def test_from_upload_to_a_calibrated_prediction(page, literature, tmp_path):
    table = literature[literature["Solute"] == "Cd(II)"].rename(columns={"Contact time (min)": "Time"})
    table.assign(Time=table["Time"] / 60).to_excel(tmp_path / "mine.xlsx", index=False)
    upload(page, tmp_path / "mine.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("needs describing")
    page.get_by_label("Unit of Time").select_option("h")
    press(page, "Model")
    page.get_by_role("button", name="Fit a model").dblclick()
    expect(page.locator("progress").first).to_be_visible()
    page.reload()
    page.wait_for_url("**/runs/mine", timeout=400_000)
    expect(page.frame_locator("iframe").get_by_role("heading", name="Scorecard")).to_be_visible()
    page.go_back()
    press(page, "Fit a model")
    assert page.url.endswith("/runs/mine") and len(list(tmp_path.glob(".sorbkit-app/results/*"))) == 1

    page.get_by_role("link", name="Explore").click()
    known = width(page)
    page.get_by_label("Surface area (m²/g), slider").press("Home")
    expect(page.locator("#doubts")).to_contain_text("With another surface area this is no longer")
    blind = width(page)
    page.get_by_role("link", name="Plan these assays").click()
    expect(page.get_by_label("Surface area")).not_to_be_empty()
    page.get_by_label("Name of your biochar").fill("Mine")
    press(page, "Suggest assays")

    first, second, third = page.locator(".result").all()
    first.fill("12,5")
    first.press("Enter")
    expect(second).to_be_focused()
    second.fill("18O")
    third.fill("12,5")
    with page.expect_navigation():
        third.press("Enter")
    expect(second).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("button", name="Calibrate")).to_have_count(0)
    second.fill("12,5")
    with page.expect_response("**/edit"):
        second.blur()
    page.reload()
    expect(second).to_have_value("12,5")
    expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile(r"\(\S+ to \S+\)\s*[\d.]+%, [\d.]+% expected"))
    assert not (tmp_path / "mine-calibrated").exists()
    page.get_by_role("button", name="Calibrate on 3 results").dblclick()
    expect(page.frame_locator("iframe").first.locator(".lead")).to_contain_text("Calibrated on 3 assays of Mine")
    page.get_by_role("link", name="Explore your biochar").click()
    expect(page.locator("#notes")).to_contain_text("Calibrated on 3 assays")
    assert max(known, width(page)) < blind
    assert [path.name for path in tmp_path.glob("mine-*")] == ["mine-calibrated"]


def test_the_explorer_never_shows_other_numbers_than_its_controls(page, model, known, tmp_path):
    model.save(tmp_path / "run")
    page.goto("/runs/run/explore")
    sentence, c0 = page.locator("#sentence"), page.get_by_label("Initial concentration (mg/L)", exact=True)
    own = next(own for own in biochars(model)[1:] if own.values["modification"] != "None")
    page.get_by_label("Start from").select_option(str(own.index))
    expect(sentence).to_contain_text(own.title)
    untouched = sentence.inner_text()

    page.get_by_label("Modification").first.select_option("None")
    page.get_by_label("Feedstock").first.select_option(label="Another…")
    page.get_by_label("Your own feedstock").fill("Walnut shell")
    row = pd.DataFrame([own.values | {"modification": "None", "feedstock": "Walnut shell"}])
    q = model.predict(row.rename(columns={"time": "Time (min)", "pyrolysis_time": "Pyrolysis time (min)"}))["q_pred"][0]
    expect(sentence).to_contain_text(f"takes up {q:.3g} mg/g")
    page.wait_for_url(re.compile("Walnut"))
    for leave in (page.reload, lambda: (page.goto("/"), page.go_back())):
        leave()
        expect(sentence).to_contain_text(f"takes up {q:.3g} mg/g")
        expect(page.get_by_label("Start from")).to_have_value(str(own.index))
        expect(page.get_by_label("Your own feedstock")).to_have_value("Walnut shell")

    impossible = {
        c0: "",
        page.get_by_label("pH", exact=True): "20",
        page.get_by_label("C content (%)", exact=True): "150",
    }
    for box, text in impossible.items():
        page.get_by_role("button", name="Undo my changes").click()
        expect(sentence).to_have_text(untouched)
        box.fill(text)
        expect(sentence).to_contain_text("No prediction")
        expect(page.locator(".chart svg")).to_have_count(0)


def first_order_rate(page, folder):
    """Press the button, and give the k1 (1/min) that the job found."""
    press(page, "Make the report")
    expect(page.locator("iframe")).to_be_visible()
    summary = folder / ".sorbkit-app" / "results" / page.url.rpartition("/")[2] / "results" / "summary.json"
    [series] = json.loads(summary.read_bytes())["series"]
    return series["fits"]["pseudo_first_order"]["parameters"]["k1"]["value"]


def test_a_job_uses_what_the_page_shows_even_after_back(page, tmp_path):
    times = np.array([5.0, 10, 20, 40, 80, 160])
    table = pd.DataFrame({"Contact time\n(min) ": times, "pH": 5, "q (mg/g)": 20 * -np.expm1(-0.05 * times)})
    table.to_excel(tmp_path / "mine.xlsx", index=False)
    upload(page, tmp_path / "mine.xlsx")
    press(page, "Laboratory report")
    unit = page.get_by_label("Unit of Contact time")
    unit.select_option("h")
    assert first_order_rate(page, tmp_path) == pytest.approx(0.05 / 60)
    page.go_back()
    expect(unit).to_have_value("h")
    unit.select_option("min")
    assert first_order_rate(page, tmp_path) == pytest.approx(0.05)


def menus(page):
    return page.eval_on_selector_all(
        "#reading select", "all => Object.fromEntries(all.map(own => [own.ariaLabel, own.value]))"
    )


def test_choices_stay_with_their_columns(page, data):
    upload(page, data / "raw" / "HM2.xlsx")
    for header, meaning in {"C0": "ceiling", "Eta": "q"}.items():
        page.get_by_label(f"Meaning of {header}", exact=True).select_option(meaning)
        unit = page.get_by_label(f"Unit of {header}", exact=True)
        expect(unit).to_have_value("")
        unit.select_option("mmol/g")
    press(page, "Read the table again")
    chosen = menus(page)
    assert (chosen["Meaning of Eta"], chosen["Unit of Eta"], chosen["Unit of C0"]) == ("q", "mmol/g", "mmol/g")
    page.go_back()
    assert menus(page) == chosen
    page.go_forward()
    for box, text in [("Sheet", "none such"), ("Encoding", "gbk"), ("Sheet", "1")]:
        page.get_by_label(box, exact=True).fill(text)
        with page.expect_navigation():
            page.get_by_label(box, exact=True).press("Enter")
    assert menus(page) == chosen


def test_a_fit_uses_typed_constants_and_meanings(page, small, tmp_path):
    rows = small[small["Dose (g/L)"] == 2].drop(columns="Dose (g/L)").assign(Reading=[3.0, 1, 4, 1, 5, 9])
    rows.to_csv(tmp_path / "mine.csv", index=False)
    upload(page, tmp_path / "mine.csv")
    press(page, "Model")
    page.get_by_label("Dose (g/L)", exact=True).fill("2")
    page.get_by_label("Meaning of Reading").select_option("ignore")
    press(page, "Fit a model")
    page.wait_for_url("**/runs/mine", timeout=400_000)
    train = sorbkit.load(tmp_path / "mine").predictor.train
    assert set(train.inputs) == {"c0", "dose", "ceiling"} and set(train.frame["dose"]) == {2}


def test_a_change_that_alters_another_column_is_shown_before_any_fit(page, tmp_path):
    table = "Red mud (g),Biochar dosage (g),C0 (mg/L),q (mg/g)\n1,0.2,50,10\n3,0.1,50,20\n"
    (tmp_path / "mine.csv").write_text(table, encoding="utf-8")
    upload(page, tmp_path / "mine.csv")
    press(page, "Model")
    expect(page.get_by_label("Meaning of Biochar dosage")).to_have_value("preparation")
    page.get_by_label("Name of the model").fill("first try")
    page.get_by_label("Volume (L)").fill("0.1")
    press(page, "Fit a model")
    expect(page.get_by_role("alert")).to_contain_text("reads differently")
    expect(page.get_by_label("Meaning of Biochar dosage")).to_have_value("mass")
    expect(page.get_by_label("Name of the model")).to_have_value("first try")


def test_a_failed_fit_is_listed_and_its_file_can_be_corrected(page, tmp_path):
    file, rows = tmp_path / "mine.csv", "C0 (mg/L),Dose (g/L),q (mg/g)\n50,1,10\n"
    file.write_text(rows, encoding="utf-8")
    upload(page, file)
    page.go_back()
    file.write_text(rows + "60,1,11\n", encoding="utf-8")
    upload(page, file)
    expect(page.locator("#verdict")).to_contain_text("2 of 2 rows")
    press(page, "Model")
    press(page, "Fit a model")
    expect(page.get_by_role("alert")).to_contain_text("6")
    page.goto("/")
    expect(page.locator(".listing").first).to_contain_text(re.compile(r"Did not work\s*Model: mine"))


def test_the_rows_that_were_left_out_by_reason(page, data):
    upload(page, data / "raw" / "phosphate_master_sheet.xlsx")
    counts = [int(text.replace(",", "")) for text in page.locator(".bars [role=row] > :nth-child(2)").all_inner_texts()]
    assert len(counts) == 5 and sum(counts) == 5014
    page.get_by_role("cell", name="q is negative").click()
    expect(page.locator("#rows tbody tr")).to_have_count(counts[-1])
    red = page.locator("#rows tbody td:nth-child(2).bad")
    assert len(texts := red.all_inner_texts()) == counts[-1] and all(float(text) < 0 for text in texts)
    expect(red.first).to_be_in_viewport()


def test_the_least_dose_is_on_the_first_screen(page, master_model, tmp_path):
    master_model.save(tmp_path / "master")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/runs/master/recipes")
    goal, limit = page.get_by_label("Goal"), page.get_by_label("Discharge limit")
    limit.fill("40")
    goal.select_option("uptake")
    expect(limit).to_have_value("")
    limit.fill("5")
    expect(goal).to_have_value("dose")
    press(page, "Find recipes")
    report = page.frame_locator("iframe")
    expect(report.locator(".lead")).to_contain_text(re.compile(r"The least dose .* is [\d.]+ g/L"))
    expect(report.locator(".lead")).to_be_in_viewport()
    expect(report.locator("figure").first).to_be_in_viewport()
    expect(report.locator("th").first).to_have_text("Dose (g/L)")
