"""From a slider's move to the redrawn charts, in Chromium: python benchmarks/slider.py CHROMIUM"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import path_of
from playwright.sync_api import sync_playwright

import sorbkit

# A condition, and a property: that changes which biochar it is, which takes longer to settle.
SLIDERS = ("pH", "Surface area (m²/g)")

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        sorbkit.fit(path_of("metals")).save(Path(folder, "metals"))
        command = [sys.executable, "-m", "sorbkit", "app", "--port", "0", "--no-browser", "--folder", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            page = playwright.chromium.launch(executable_path=sys.argv[1]).new_page()
            address, moves = re.search(r"http://\S+", server.stdout.readline())[0] + "runs/metals/explore", {}
            for name in SLIDERS:
                page.goto("about:blank")
                page.goto(address)
                for move in range(1, 32):
                    page.wait_for_function("n => performance.getEntriesByName('move').length >= n", arg=move)
                    page.get_by_label(f"{name}, slider", exact=True).press("ArrowRight")
                moves[name] = page.evaluate(
                    "performance.getEntriesByName('move').slice(1, 31).map(own => own.duration)"
                )
            server.kill()
    print(pd.DataFrame(moves).describe().round().rename_axis("ms"))
