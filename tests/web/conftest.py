import html
import os
import re
import shutil
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from sorbkit.web import worker
from sorbkit.web.server import create_app

CHROMIUM = os.environ.get("SORBKIT_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)


class App(TestClient):
    def upload(self, address, table, name="mine.csv"):
        """A text, a DataFrame or a file. Gives the address of the page that follows."""
        data = table.read_bytes() if hasattr(table, "read_bytes") else table
        data = data.to_csv(index=False) if hasattr(data, "to_csv") else data
        page = self.post(f"{address}/upload", files={"file": (getattr(table, "name", name), data)})
        assert page.status_code == 200
        return str(page.url)

    def ask(self, address, **fields):
        """Field names have __ for their colon."""
        page = self.post(address, data={name.replace("__", ":"): own for name, own in fields.items()})
        assert page.status_code == 200
        return page

    def words(self, page):
        """What a reader sees of a page, and of any report in it."""
        frames = [self.get(html.unescape(own)).text for own in re.findall(r'<iframe src="(\S+)"', page.text)]
        bodies = " ".join(text.partition("<body")[2] for text in (page.text, *frames))
        inline = re.sub(r"</?(i|b|sub|sup)>", "", bodies)
        return " ".join(html.unescape(re.sub(r"""<("[^"]*"|'[^']*'|[^'">])*>""", " ", inline)).split())


@pytest.fixture
def app(lab_run, monkeypatch):
    """Its jobs are done at once, in this process."""
    monkeypatch.setattr("sorbkit.web.jobs._launch", lambda workspace, entry: worker.main(workspace, entry.token))
    return App(create_app(lab_run.parent), base_url="http://127.0.0.1:8642")


@pytest.fixture
def address(tmp_path):
    command = [sys.executable, "-m", "sorbkit", "app", "--port", "0", "--no-browser", "--folder", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stdout.readline())[0]
        server.kill()


@pytest.fixture
def page(address):
    """Chromium, at the start page. No page may have an error in its scripts, or ask another host for anything."""
    from playwright.sync_api import expect, sync_playwright

    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH; name one in SORBKIT_BROWSER")
    errors, requests = [], []
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(base_url=address)
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto("/")
        yield page
    assert not errors
    assert all(url.startswith((address, "data:", "blob:")) for url in requests)
