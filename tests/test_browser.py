import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSER = os.environ.get("SORBKIT_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="no Chromium on PATH; name one in SORBKIT_BROWSER")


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
