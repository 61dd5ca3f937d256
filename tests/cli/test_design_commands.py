import json
from pathlib import Path

import designs
import docx
import journals
import numpy as np
import pandas as pd
import pytest
from designs import REMOVAL
from statsmodels.formula.api import ols

import sorbkit

RUNS = designs.table(designs.box_behnken(), designs.hill).round(2)


def test_a_filled_sheet_is_never_overwritten(cli):
    asked = ("design", "box-behnken", "--vary", "pH=3:6", "dose=0.5:2", "--vary", "c0=50:150", "-o", "runs.csv")
    assert "17 runs" in cli(*asked).out and "no results yet" in cli("surface", "runs.csv").err
    pd.read_csv("runs.csv").assign(**{"Ce (mg/L)": range(17)}).to_csv("runs.csv", index=False)
    assert cli(*asked).status == 2
    found = json.loads(cli("surface", "runs.csv", "--json").out)["responses"][REMOVAL]
    assert {"coefficients", "anova", "r2", "adjusted_r2", "predicted_r2"} <= set(found)


@pytest.mark.slow
def test_from_the_report_to_its_confirmation(cli):
    hostile = "<b>=Acid</b> {x} $a_1$"
    RUNS.rename(columns={"pH": hostile}).to_csv("runs.csv", index=False)
    assert cli("surface", "runs.csv", "-o", "rsm").status == 0
    assert {path.stem for path in Path("rsm/figures").iterdir()} == {
        "optimum",
        "effects",
        "contours",
        "surfaces",
        "residuals",
    }
    assert "<b>=Acid" not in Path("rsm/report.html").read_text(encoding="utf-8")
    assert any(hostile in own.text for own in docx.Document("rsm/report.docx").paragraphs)

    sheet, best = pd.read_csv("rsm/confirmation.csv"), designs.hill(0.29, 0.3, -0.25)
    assert "Fill in" in cli("validate", "rsm", "rsm/confirmation.csv").err
    for shift, verdict in ((0, "Confirmed"), (-5, "Not confirmed")):
        sheet.assign(**{REMOVAL: [best + shift + own for own in (-0.3, 0, 0.3)]}).to_csv("new.csv", index=False)
        assert f"{REMOVAL}: {verdict}" in cli("validate", "rsm", "new.csv", "-o", "checked").out
    assert Path("checked/figures/validation.png").exists()
    assert "already seen 17" in cli("validate", "rsm", "runs.csv").out
    assert "response surface" in cli("predict", "rsm", "new.csv", "-o", "out.csv").err
    Path("rsm/surface.json").write_text('{"format": 1, "factors": 3}', encoding="utf-8")
    assert "damaged" in cli("validate", "rsm", "new.csv").err


def test_the_interval_of_a_confirmation_is_that_of_a_mean():
    new = pd.DataFrame({"pH": 6, "Dose (mg/L)": 1500, "Time (h)": 1.5, "Ce (mg/L)": [9, 10, 11, 12]})
    [run] = sorbkit.surface(RUNS, model="linear", constants={"c0": 50}).validate(new)[REMOVAL].runs.to_dict("records")
    theirs = ols("y ~ a + b + c", RUNS.set_axis(list("abcy"), axis=1)).fit()
    expected = theirs.get_prediction(pd.DataFrame({"a": [6], "b": [1.5], "c": [90]}), weights=4).conf_int(obs=True)[0]
    assert [run["low"], run["high"]] == pytest.approx(expected) and run["measured"] == pytest.approx(79)


def test_confirmation_runs_must_be_of_the_same_water():
    result = sorbkit.surface(RUNS, constants={"c0": 50, "solute": "Pb", "volume": "50 mL"})
    run = pd.DataFrame({"pH": [5], "Mass (mg)": 75, "Time (min)": 90, "Solute": "Pb2+", "C0 (mg/L)": 49, "Ce": 9.8})
    assert result.validate(run)[REMOVAL].verdict.startswith("Confirmed")
    for other in ({"Solute": "Cd"}, {"C0 (mg/L)": 200}):
        with pytest.raises(sorbkit.InputError, match="holds only for"):
            result.validate(run.assign(**other))


def test_an_impossible_prediction_is_not_confirmed():
    result = sorbkit.surface(designs.table(designs.box_behnken(), lambda *x: 20 + designs.hill(*x), 1))
    run = pd.DataFrame([result.optimum.settings | {REMOVAL: 99.9}])
    assert result.validate(run)[REMOVAL].verdict.startswith("No confirmation")


def test_a_surface_of_format_1_opens(cli):
    pd.DataFrame({"pH": [5], "Dose (g/L)": 1.5, REMOVAL: 80.1}).to_csv("new.csv", index=False)
    found = json.loads(cli("validate", Path(__file__).parent / "surface-format-1", "new.csv", "--json").out)
    assert found["responses"][REMOVAL]["runs"][0]["predicted"] == pytest.approx(80)


@pytest.mark.slow
@pytest.mark.parametrize("count", [2, 3, 5])
def test_the_figures_suit_a_journal(count):
    rows = designs.table(designs.composite(count, alpha=1), lambda *x: 17 + designs.hill(*x[:3]) + x[-1])
    result = sorbkit.surface(rows.assign(Yield=50 - rows["pH"] - rows[REMOVAL] / 9), constants={"c0": 50})
    assert [own for own in journals.faults_by_figure(result._page) if own[1]] == []


@pytest.mark.slow
def test_fit_points_to_the_surface(cli, cases):
    assert "`sorbkit surface`" in cli("fit", cases / "simulated" / "box_behnken.csv", "-o", "run", "--jobs", 1).out
    assert "response surface" in Path("run/report.html").read_text(encoding="utf-8")


def test_so_do_its_refusals(cli, cases, small):
    RUNS.rename(columns={REMOVAL: "Yield"}).to_csv("yield.csv", index=False)
    for table in ("yield.csv", cases / "meanings" / "removal_only_design.csv"):
        assert "`sorbkit surface`" in cli("fit", table, "-o", "run").err
    assert "gives q away" not in sorbkit.read(RUNS.assign(**{"Std order": range(17), "C0 (mg/L)": 50})).columns[-2].note
    for isotherms in (small, small.assign(pH=[4, 5, 6] * 8)):
        assert "designed" not in [own.code for own in sorbkit.read(isotherms).findings]


def test_taguchis_nine_runs_are_an_orthogonal_array():
    points = np.array([[a, b, (a + b) % 3, (a + 2 * b) % 3] for a in range(3) for b in range(3)]) - 1
    rows = designs.table(points, lambda a, b, c, d: 60 + 5 * a + 3 * b)
    assert sorbkit.surface(rows).summary()["design"] == "orthogonal array"
