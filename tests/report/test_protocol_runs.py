"""Whole runs of both published protocols, on simulated tables: their figures, tables and paragraphs."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import pytest
from journals import faults_by_figure

import sorbkit
from sorbkit.api import running
from sorbkit.report.figures.fonts import usual_families
from sorbkit.report.figures.rendering import styled
from sorbkit.report.page import Chart, Page
from sorbkit.report.writers.folder import write_page
from sorbkit.tables import simulated

pytestmark = pytest.mark.slow
PAPERS = Path(__file__).parents[2] / "docs/papers.md"


@dataclass
class Run:
    protocol: str
    folder: Path
    page: Page
    summary: dict


def table_for(protocol):
    if protocol == "classic":
        return simulated.lab().assign(**{"Stirring speed (rpm)": 180.1})
    table = simulated.literature(studies=5)
    table = table[table["Solute"].isin(["Pb(II)", "Cd(II)"])].drop(columns=["Pore volume (cm3/g)", "N (%)"])
    table = table.assign(**{"Removal (%)": 100 * table["q (mg/g)"] * table["Dose (g/L)"] / table["C0 (mg/L)"]})
    table["Modification"] = table["Modification"].mask(table["Material"] == table["Material"].iloc[0], "FeCl3")
    table.loc[table.index[[3, 40]], "q (mg/g)"] = 5000
    return table


@pytest.fixture(scope="module", params=["classic", "boosted"])
def run(request, tmp_path_factory):
    folder, pages = tmp_path_factory.mktemp(request.param) / "run", []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SORBKIT_CACHE", str(folder.parent / "cache"))
        patch.setattr(running, "write_page", lambda page, *rest: pages.append(page) or write_page(page, *rest))
        model = "xgboost" if request.param == "boosted" else None
        table = table_for(request.param)
        running.fit_run(table, folder, sorbkit.Options(), protocol=request.param, model=model, trials=2, jobs=1)
    return Run(request.param, folder, pages[0], json.loads((folder / "summary.json").read_bytes()))


def test_every_figure_is_fit_for_a_journal(run):
    faults = faults_by_figure(run.page)
    assert len(faults) > 18 and not [own for own in faults if own[1]]


def test_a_run_has_all_that_the_map_of_its_paper_names(run):
    [section] = [
        part
        for part in PAPERS.read_text(encoding="utf-8").split("\n## ")
        if f"--protocol {run.protocol}" in part.split("\n|")[0] and "| Figure 1 " in part
    ]
    figures, sheets = re.findall(r"`(\w+\.png)`", section), re.findall(r'sheets? "([^"]+)"', section)
    assert len(figures) > 6 and set(figures) <= {path.name for path in (run.folder / "figures").iterdir()}
    assert sheets and set(sheets) <= set(openpyxl.load_workbook(run.folder / "tables.xlsx", read_only=True).sheetnames)
    assert (run.folder / "report.html").read_text(encoding="utf-8").count("<figure>") == len(run.page.all(Chart))


def test_no_table_shows_a_rounding_error(run):
    text = re.sub(r'src="[^"]*"', "", (run.folder / "report.html").read_text(encoding="utf-8"))
    assert not re.search(r"\de-1\d|not shown", text)
    workbook = openpyxl.load_workbook(run.folder / "tables.xlsx", read_only=True)
    cells = [cell for sheet in workbook for row in sheet.iter_rows(values_only=True) for cell in row]
    assert not [cell for cell in cells if isinstance(cell, float) and 0 < abs(cell) < 1e-12]


def test_the_methods_say_what_was_run_and_where_it_departs(run):
    methods, pairs = run.summary["methods"], [e for e in run.summary["explanation"]["effects"] if len(e["inputs"]) == 2]
    assert "2 trials of a random search" in methods and "standard error is typically" in methods
    assert "ceiling" not in run.summary["protocol"]["inputs"] and "C0/dose was an input" not in methods
    if run.protocol == "classic":
        [shuffled] = [chart for chart in run.page.all(Chart) if chart.name == "permutation_importance"]
        with styled(usual_families()):
            assert shuffled.draw().axes[0].get_title("left") == "Random forest"
        assert len(pairs) == 9 and "imputer" not in methods and "60 trees" in methods
        assert "Random split: 76 training and 19 test rows" in run.summary["workflow"]["Inputs"]
    else:
        assert all(words in methods for words in ("not run: CatBoost and LightGBM", "128 bins", "400 distinct rows"))
        assert "element flags" in methods and "plain rather than ordered" not in methods and len(pairs) == 3
        assert "Gaps filled by chained random forests" in run.summary["workflow"]["Inputs"]


def test_the_reviewers_paragraph_has_the_scores_the_impossible_rows_and_the_leak(run):
    review, scores = run.summary["review"], run.summary["scores"]
    assert review.startswith("The simulated table") and review in run.page.all(str)
    for level, words in (("row", "random rows"), ("material", "new materials"), ("study", "new studies")):
        r2 = f"{scores[level]['r2']:.2f}".replace("-", "−") if level in scores else None
        assert re.search(rf"{r2} \([^)]*\) on {words}" if r2 else f"R² on {words} could not be measured", review)
    if run.protocol == "boosted":
        assert "In 2 of the" in review and "“Removal (%)” gives q away" in review
    else:
        assert "In no row is q over" in review and "No column was found to give q away" in review
