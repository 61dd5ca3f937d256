"""Precipitation as users meet it: in findings, in notes and in plans."""

import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.api.suggesting import bench_sheet
from sorbkit.chemistry.speciation import engine
from sorbkit.chemistry.speciation.saturation import saturation
from sorbkit.chemistry.speciation.water import Water
from sorbkit.tables import simulated

needs_phreeqc = pytest.mark.skipif(not engine.is_installed(), reason="phreeqc has no wheel here")
HEAD = "Solute,pH,C0 (mg/L),Dose (g/L),Ce (mg/L)"


@pytest.fixture(scope="module")
def table():
    """Simulated cadmium, whose capacity rises with pH to the end of the range."""
    rows = pd.DataFrame(
        product([3.0, 5, 6, 7, 8, 9], [10.0, 50, 100], [1.0, 2]), columns=["pH", "C0 (mg/L)", "Dose (g/L)"]
    )
    ph, c0, dose = rows.to_numpy().T
    return rows.assign(
        Solute="Cd", **{"q (mg/g)": simulated.flask(5 * ph, np.array(0.1), np.array(1e6), c0, dose, np.array(1e6))}
    )


@pytest.fixture(scope="module")
def cadmium(table):
    return sorbkit.fit(table, jobs=1)


@pytest.fixture
def without_phreeqc(monkeypatch):
    monkeypatch.setitem(sys.modules, "phreeqc", None)
    engine.is_installed.cache_clear()
    yield
    engine.is_installed.cache_clear()


def said(table):
    found = [own for own in table.findings if "precipitation" in own.code or own.code == "barely_saturated"]
    return {row: f"[{own.code}] {own.message}" for own in found for row in own.rows}


def solids(rows, ph="ph", c0="c0", **water):
    return {saturation(Water.of({"Cd": c}, p, **water))["Cd"].solid for p, c in zip(rows[ph], rows[c0], strict=True)}


@needs_phreeqc
def test_findings_tell_how_much_a_solid_explains(text):
    # Over Pb(OH)2 at pH 6, 30 mg/L stay dissolved by hand, and about 32 with activities.
    rows = ["Pb,6,25,1,1,0", "Pb,6,34,1,1,0", "Pb,6,64,1,1,0", "Pb,6,64,1,40,0", "Cd,8,20,1,1,", "Cd,,20,1,1,"]
    found = said(text("\n".join([HEAD + ",Alkalinity (meq/L)", *rows])))
    assert sorted(found) == [3, 4, 5, 6] and found[3].startswith("[barely_saturated]")
    assert "about 50% of the Pb(II) can precipitate as Pb(OH)2, so q may include more" in found[4]
    assert "alone could explain" in found[5] and "otavite (assuming equilibrium with air)" in found[6]


@needs_phreeqc
@pytest.mark.parametrize(
    ("headers", "cells", "precipitates"),
    [
        ("Competing ion,Competing ion concentration (mM)", "SO4 2-,1", True),
        ("Competing ion,Competing ion concentration (M)", "Na2SO4,0.001", True),
        ("Competing ion,Ion concentration (mg/L)", "sulfate,96", True),
        ("SO4 (mg/L)", "96", True),
        ("Competing ion,Competing ion concentration (mM)", "SO4 2-,0", False),
        ("Competing ion,Competing ion concentration (mM)", "NaCl,1", False),
        ("Na2SO4 (M)", "1", False),
    ],
)
def test_background_ions(text, headers, cells, precipitates):
    found = said(text(f"{HEAD},{headers}\nBa,5,50,1,1,{cells}\n"))
    assert ("barite" in found.get(2, "")) == precipitates


@needs_phreeqc
def test_the_basis_counts_and_an_open_one_is_named(text):
    # 1.5 mmol/L of calcium takes at most 1 mmol/L of phosphate, which is half of 62 mg/L as P.
    def phosphate(name, c0):
        return said(text(f"{HEAD},Competing ion,Ion concentration (mM)\n{name},8,{c0},1,1,Ca2+,1.5\n"))[2]

    assert phosphate("PO4-P", 62) == phosphate("phosphate as PO4", 190.1) != phosphate("phosphate as PO4", 62)
    assert "mg are of the element" in phosphate("phosphate", 62) and "element" not in phosphate("PO4-P", 62)


@needs_phreeqc
def test_a_table_with_the_ratio_alone(text):
    assert "a dose of 1 g/L" in said(text("Solute,pH,C0/dose (mg/g),q (mg/g)\nCd,8,20,10\n"))[2]


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Alkalinity (mg/L as CaCO3)", 100),
        ("Total alkalinity (mg CaCO₃/L)", 100),
        ("Alkalinity (mg/L)", 100),
        ("Alkalinity, meq/L", 2),
        ("Alkalinity (mg/L HCO3)", 122),
        ("碱度(mmol/L)", 2),
    ],
)
def test_alkalinity_in_its_units(small, header, value):
    assert sorbkit.read(small.assign(**{header: value})).frame["water_alkalinity"].iloc[0] == pytest.approx(100, 0.002)


@pytest.mark.parametrize("header", ["Alkalinity", "alkalinity", "Alkalinity (cmol/kg)", "Alkalinity (meq/g)"])
def test_a_biochars_alkalinity_stays_the_users_own(small, header):
    inputs = sorbkit.read(small.assign(**{header: [30, 60] * 12})).inputs
    assert header in inputs and "water_alkalinity" not in inputs


@needs_phreeqc
def test_predictions_name_the_solid(cadmium):
    rows = pd.DataFrame({"pH": [5, 8.5, 6.3], "C0 (mg/L)": 50, "Dose (g/L)": 1})
    in_air, hard = cadmium.predict(rows), cadmium.predict(rows, options=sorbkit.Options(constants={"alkalinity": 200}))
    assert in_air["notes"].str.contains("otavite").tolist() == [False, True, False]
    assert "nearly all of the solute would precipitate as otavite (assuming equilibrium with air)" in in_air["notes"][1]
    assert "otavite" in hard["notes"][2] and "air" not in hard["notes"][2] and hard["q_pred"].equals(in_air["q_pred"])


@needs_phreeqc
@pytest.mark.parametrize("question", [{}, {"goal": "removal", "cost": {"ph": 1}}, {"goal": "dose", "limit": 10}])
def test_recipes_stop_short_of_the_solid(cadmium, question):
    plan = cadmium.optimize(fix={"c0": 50}, **question)
    for rows in (plan.recipes, plan.best_measured, plan.recipes if plan.front is None else plan.front):
        assert solids(rows) == {None}
    # Otavite begins near pH 6.7, and the model would go on to 9.
    assert 6 <= plan.recipes["ph"][0] < 6.8
    assert solids({"ph": plan.window.query("input == 'pH'")["to"], "c0": [50]}) == {None}
    assert "precipitation_avoided" in [message.code for message in plan.messages]


@needs_phreeqc
def test_a_fixed_alkalinity_narrows_the_search(cadmium):
    recipes = cadmium.optimize(fix={"c0": 50, "alkalinity": "4 meq/L"}).recipes
    assert solids(recipes, alkalinity=200.16) == {None} and 5 <= recipes["ph"][0] < 6


@needs_phreeqc
def test_where_all_precipitate_that_comes_first(cadmium, caplog):
    plan = cadmium.optimize(fix={"c0": 50, "ph": 9})
    assert plan.messages[0].code == "all_precipitate" and "otavite" in plan.remarks[0] and "otavite" in caplog.text
    assert plan.recipes["notes"].str.contains("otavite").all()


@needs_phreeqc
def test_a_terminal_warns_once(cadmium, cli):
    cadmium.save("run")
    done = cli("optimize", "run", "--fix", "c0=50", "--fix", "ph=9")
    assert (done.out + done.err).count("under all the conditions") == 1 and done.out.startswith("The best recipe")


@needs_phreeqc
def test_suggestions_stay_dissolved(cadmium, caplog):
    offered = pd.DataFrame({"pH": [4.5, 5.5, 8.5, 8.8], "C0 (mg/L)": 70, "Dose (g/L)": 1})
    for goal, candidates in product(("learn", "maximize"), (None, offered)):
        sheet = bench_sheet(cadmium, candidates, 3, goal, {}, {}, sorbkit.Options())
        assert solids(sheet, "pH", "C0 (mg/L)") == {None} and len(sheet) == (3 if candidates is None else 2)
    assert "were left out" in caplog.text and "all the conditions" not in caplog.text
    assert len(cadmium.suggest(offered[2:], n=2)) == 2 and "all the conditions" in caplog.text


@needs_phreeqc
def test_findings_are_saved_with_a_run(cadmium, tmp_path):
    cadmium.save(tmp_path / "run")
    assert said(sorbkit.load(tmp_path / "run").predictor.train) == said(cadmium.predictor.train) != {}


def test_without_phreeqc_only_what_needed_it_says_so(cadmium, without_phreeqc, text):
    found = said(text(f"{HEAD}\nCd,8,20,1,1\nCd,,20,1,1\nphosphate,8,20,1,1\nmethylene blue,8,20,1,1\n"))
    assert list(found) == [2] and "not checked, as the package phreeqc is not installed" in found[2]
    notes = cadmium.predict(pd.DataFrame({"pH": [8, None], "C0 (mg/L)": 50, "Dose (g/L)": 1}))["notes"]
    assert notes.str.contains("precipitation not checked").tolist() == [True, False]
    assert cadmium.optimize().messages[0].code == "precipitation_unchecked"


@needs_phreeqc
def test_a_label_may_state_its_own_amount(text):
    table = text(f"{HEAD},Background electrolyte\nPb,4,100,1,60,0.01 M NaNO3\nPb,4,100,1,10,0.01 M Na2SO4\n")
    (finding,) = (own for own in table.findings if own.code == "precipitation")
    assert finding.rows == (3,) and finding.values["solid"].startswith("anglesite")


@needs_phreeqc
def test_the_final_ph_is_checked_too(text):
    table = text(f"{HEAD},Final pH\nCd,5,50,1,30,5.5\nCd,5,50,2,1,8.5\n")
    (finding,) = (own for own in table.findings if own.code == "precipitation")
    assert finding.rows == (3,) and "the final pH" in finding.message
