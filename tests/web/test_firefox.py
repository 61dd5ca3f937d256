"""Firefox restores a form's old values after Back and after a reload, where Chromium does not."""

import shutil

import pytest

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not FIREFOX, reason="no Firefox on PATH")]
# The second column is asked about, and so comes first only until it is answered.
TABLE = "Solute,Time,C0 (mg/L),Start,q (mg/g)\nPb,12,50,1,10\nPb,24,50,1,20\n"


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def until(self, script):
        from marionette_driver import Wait, errors

        waiting = Wait(self.driver, timeout=60, ignored_exceptions=errors.MarionetteException)
        return waiting.until(lambda driver: driver.execute_script(f"return {script}"))

    def menus(self):
        return self.until(
            "Object.fromEntries([...document.querySelectorAll('select')].map(own => [own.name, own.value]))"
        )


@pytest.fixture
def firefox(tmp_path_factory):
    from marionette_driver.marionette import Marionette

    folder = tmp_path_factory.mktemp("firefox")
    driver = Marionette(bin=FIREFOX, port=0, headless=True, workspace=str(folder), gecko_log=str(folder / "log.txt"))
    driver.start_session()
    driver.timeout.implicit = 60
    yield Firefox(driver)
    driver.cleanup()


def test_back_and_reload(firefox, address, lab_run, tmp_path):
    driver = firefox.driver
    (tmp_path / "mine.csv").write_text(TABLE, encoding="utf-8")
    driver.navigate(address)
    firefox.find(".drop input").send_keys(str(tmp_path / "mine.csv"))
    firefox.find("[name='unit:Time'] option:nth-child(3)").click()
    unit = firefox.menus()["unit:Time"]
    firefox.find("[name='meaning:Start'] [value=ignore]").click()
    firefox.find("[value='go:fit']").click()
    firefox.find("#verdict")
    chosen = {name: own for name, own in firefox.menus().items() if ":" in name}
    assert (chosen["unit:Time"], chosen["meaning:Start"], chosen["meaning:Solute"]) == (unit, "ignore", "solute")
    for move in (driver.go_back, driver.refresh):
        move()
        firefox.find("#verdict")
        assert firefox.menus() == chosen

    driver.navigate(f"{address}runs/lab/explore")
    untouched = firefox.until("document.getElementById('sentence').textContent.match(/.*takes up.*/)?.[0]")
    box = firefox.find("[data-name=c0] .typed")
    box.clear()
    box.send_keys("77")
    shown = "[document.getElementById('sentence').textContent, document.querySelector('[data-name=c0] .typed').value]"
    firefox.until("decodeURIComponent(location.hash).includes('\"77\"')")
    sentences = set()
    for move in (driver.refresh, lambda: (driver.navigate(address), driver.go_back())):
        move()
        firefox.until(f"{shown}[0].includes('takes up')")
        sentence, c0 = firefox.until(shown)
        sentences.add(sentence)
        assert c0 == "77"
    assert len(sentences) == 1 and untouched not in sentences
