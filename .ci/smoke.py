"""A short fit and predict with an installed sorbkit, through the libraries whose versions matter most.

It needs none of the test tools, so it also shows that a plain install is enough.
"""

import json
import os
import platform
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from sorbkit import read
from sorbkit.models.regressors.boosters import LIBRARIES
from sorbkit.runs.format import versions
from sorbkit.tables import simulated
from sorbkit.web.server import create_app


def sorbkit(command: str, folder: Path) -> str:
    """Run a command that must succeed, and return its remarks."""
    result = subprocess.run(
        [sys.executable, "-m", "sorbkit", *command.split()],
        cwd=folder,
        env=os.environ | {"SORBKIT_CACHE": str(folder / "cache"), "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, f"sorbkit {command}\n{result.stderr}"
    return result.stderr


def check_predicting(run: str, table: str, measured: pd.Series, folder: Path) -> None:
    sorbkit(f"predict {run} {table} -o {run}.xlsx", folder)
    predicted = pd.read_excel(folder / f"{run}.xlsx", engine="calamine")["q_pred"]
    assert np.corrcoef(predicted, measured)[0, 1] > 0.9, f"{run} does not predict its own table"


def check_boosters(remarks: str, run: Path) -> None:
    """Every booster that is installed ran, and any other was named."""
    installed = {library for library in LIBRARIES if find_spec(library)}
    assert set(json.loads((run / "summary.json").read_bytes())["protocol"]["models"]) == installed, remarks
    for library in set(LIBRARIES) - installed:
        assert f"{library} is not installed, as it had no build" in remarks, remarks


def check_precipitation(folder: Path) -> None:
    """The solid is named; or, where phreeqc has no wheel, the check is said to be missing."""
    table = "Solute,pH,C0 (mg/L),Dose (g/L),Ce (mg/L)\nCd,8,20,1,2\n"
    (folder / "cadmium.csv").write_text(table, encoding="utf-8")
    said = " ".join(finding.message for finding in read(folder / "cadmium.csv").findings)
    assert ("otavite" if find_spec("phreeqc") else "phreeqc is not installed") in said, said


def main(folder: Path) -> None:
    # Several studies and solutes, so that the report draws most kinds of figure.
    literature = simulated.literature(studies=5)
    literature["Material"] = "稻壳生物炭 " + literature["Material"]
    literature.to_csv(folder / "literature.csv", index=False, encoding="gb18030")
    sorbkit("fit literature.csv -o default --jobs 2", folder)
    saved = (folder / "default/model/data.json").read_bytes()
    assert "稻壳生物炭" in json.loads(saved)["table"]["columns"]["material"][0], "the encoding was misread"
    check_predicting("default", "literature.csv", literature["q (mg/g)"], folder)

    lab = simulated.lab()
    lab.to_excel(folder / "lab.xlsx", index=False, engine="xlsxwriter")
    remarks = sorbkit("fit lab.xlsx -o boosted --protocol boosted --trials 1 --jobs 2", folder)
    check_boosters(remarks, folder / "boosted")
    check_predicting("boosted", "lab.xlsx", lab["q (mg/g)"], folder)

    check_precipitation(folder)
    create_app(folder)


if __name__ == "__main__":
    print(f"Python {platform.python_version()}: {versions()}", flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
    print("The short fit and predict passed.")
