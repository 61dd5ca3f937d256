import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import sorbkit

BROWSER = os.environ.get("SORBKIT_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(BROWSER is None, reason="no Chromium on PATH; name one in SORBKIT_BROWSER"),
]


@pytest.fixture
def address(tmp_path):
    command = [sys.executable, "-m", "sorbkit", "app", "--port", "0", "--no-browser", "--folder", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stdout.readline())[0]
        server.kill()


def test_from_upload_to_a_calibrated_prediction(address, literature, tmp_path):
    table = literature[literature["Solute"] == "Cd(II)"].rename(columns={"Contact time (min)": "Time"})
    table.assign(Time=table["Time"] / 60).to_excel(tmp_path / "mine.xlsx", index=False)
    errors, requests = [], []
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))

        def width():
            expect(page.locator("#interval")).to_contain_text(" to ")
            low, high = map(float, page.inner_text("#interval").split(" to "))
            return high / low

        page.goto(address)
        page.set_input_files("input[type=file]", tmp_path / "mine.xlsx")
        expect(page.get_by_role("alert")).to_contain_text("needs describing")
        page.get_by_label("Unit of Time").select_option("h")
        page.get_by_role("button", name="Read the table again").click()
        page.get_by_role("button", name="Fit a model").click()
        expect(page.locator("progress").first).to_be_visible()
        page.reload()
        page.wait_for_url("**/runs/mine", timeout=400_000)
        expect(page.frame_locator("iframe").get_by_role("heading", name="Scorecard")).to_be_visible()

        page.get_by_role("link", name="Explore").click()
        width()
        page.get_by_label("pH, slider").press("End")
        expect(page.locator("#notes")).to_contain_text("You have left the data")
        page.get_by_label("Surface area (m²/g), slider").press("Home")
        expect(page.locator("#level")).to_have_text("New study")
        blind = width()

        page.get_by_role("link", name="Next assays").click()
        page.get_by_role("button", name="Suggest assays").click()
        for number in (1, 2, 3):
            page.get_by_label(f"of assay {number}").fill("12,5")
        page.get_by_role("button", name="Calibrate on these results").click()
        expect(page.locator("#notes")).to_contain_text("calibrated on 3 assays")
        assert width() < blind
    assert not errors
    assert all(url.startswith((address, "data:", "blob:")) for url in requests)


@pytest.fixture
def page():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER).new_page()


def first_order_rate(page, folder):
    """Press the button, and give the k1 (1/min) that the job found."""
    page.get_by_role("button", name="Fit isotherms and kinetics").click()
    page.wait_for_url("**/results", timeout=200_000)
    summary = folder / ".sorbkit-app" / "jobs" / page.url.split("/")[-2] / "results" / "summary.json"
    [series] = json.loads(summary.read_bytes())["series"]
    return series["fits"]["pseudo_first_order"]["parameters"]["k1"]["value"]


def test_a_job_uses_what_the_page_shows_even_after_back(address, page, tmp_path):
    times = np.array([5.0, 10, 20, 40, 80, 160])
    table = pd.DataFrame({"Contact time\n(min) ": times, "pH": 5, "q (mg/g)": 20 * -np.expm1(-0.05 * times)})
    table.to_excel(tmp_path / "mine.xlsx", index=False)
    page.goto(address)
    page.set_input_files("input[type=file]", tmp_path / "mine.xlsx")
    unit = page.get_by_label("Unit of Contact time")
    unit.select_option("h")
    assert first_order_rate(page, tmp_path) == pytest.approx(0.05 / 60)
    while "/tables/" not in page.url:
        page.go_back()
    expect(unit).to_have_value("h")
    unit.select_option("min")
    assert first_order_rate(page, tmp_path) == pytest.approx(0.05)


def test_back_keeps_a_changed_meaning_with_its_unit(address, page, tmp_path):
    (tmp_path / "mine.csv").write_text("Solute,Start,q (mg/g)\nPb,0.1,10\nPb,0.2,20\n", encoding="utf-8")
    page.goto(address)
    page.set_input_files("input[type=file]", tmp_path / "mine.csv")
    page.get_by_label("Meaning of Start").select_option("c0")
    page.get_by_label("Unit of Start").select_option("mM")
    page.get_by_role("button", name="Fit a model").click()
    page.wait_for_url("**/jobs/*")
    page.go_back()
    expect(page.get_by_label("Meaning of Start")).to_have_value("c0")
    expect(page.get_by_label("Unit of Start")).to_have_value("mM")


def test_a_fit_uses_typed_constants_and_meanings(address, page, small, tmp_path):
    rows = small[small["Dose (g/L)"] == 2].drop(columns="Dose (g/L)").assign(Reading=[3.0, 1, 4, 1, 5, 9])
    rows.to_csv(tmp_path / "mine.csv", index=False)
    page.goto(address)
    page.set_input_files("input[type=file]", tmp_path / "mine.csv")
    page.get_by_label("Dose (g/L)", exact=True).fill("2")
    page.get_by_label("Meaning of Reading").select_option("ignore")
    page.get_by_role("button", name="Fit a model").click()
    page.wait_for_url("**/runs/mine", timeout=400_000)
    train = sorbkit.load(tmp_path / "mine").predictor.train
    assert set(train.inputs) == {"c0", "dose", "ceiling"} and set(train.frame["dose"]) == {2}


def test_a_change_that_alters_another_column_is_shown_before_any_fit(address, page, tmp_path):
    table = "Red mud (g),Biochar dosage (g),C0 (mg/L),q (mg/g)\n1,0.2,50,10\n3,0.1,50,20\n"
    (tmp_path / "mine.csv").write_text(table, encoding="utf-8")
    page.goto(address)
    page.set_input_files("input[type=file]", tmp_path / "mine.csv")
    expect(page.get_by_label("Meaning of Biochar dosage")).to_have_value("preparation")
    page.get_by_label("Name of the run").fill("first try")
    page.get_by_label("Volume (L)").fill("0.1")
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_role("alert")).to_contain_text("reads differently")
    expect(page.get_by_label("Meaning of Biochar dosage")).to_have_value("mass")
    expect(page.get_by_label("Name of the run")).to_have_value("first try")


def test_the_goal_and_the_limit_follow_each_other(address, page, lab_run):
    page.goto(f"{address}runs/lab/recipes")
    goal, limit = page.locator("select[name=goal]"), page.get_by_label("Discharge limit")
    limit.fill("40")
    expect(goal).to_have_value("dose")
    goal.select_option("uptake")
    expect(limit).to_have_value("")
