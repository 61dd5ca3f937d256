import math
import re
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement

from sorbkit import InputError
from sorbkit.chemistry.speciation import engine
from sorbkit.chemistry.speciation.components import COMPONENTS
from sorbkit.chemistry.speciation.saturation import LEAST_SHARE, SLIGHT_SHARE, Status, saturation
from sorbkit.chemistry.speciation.screening import screen
from sorbkit.chemistry.speciation.solids import SOLIDS
from sorbkit.chemistry.speciation.water import Water

phreeqc = pytest.importorskip("phreeqc")
HERE = Path(__file__).parent
NAMES = {solid.phase: solid.name for solid in SOLIDS}


def one(solute, concentration, ph, **water):
    return saturation(Water.of({solute: concentration}, ph, **water))[solute]


def test_indices_match_the_reference():
    """speciation.csv is from PHREEQC 3.8.6 with minteq.v4.dat as it is shipped, in 10 mmol/L of NaNO3."""
    reference = pd.read_csv(HERE / "speciation.csv").query("status == 'ok' and not (system == 'open' and pH >= 9)")
    differences = []
    for row in reference.itertuples():
        background = {"NaNO3": 849.95} | ({"CO3": 60.008} if row.system == "closed" else {})
        found = one(row.metal, row.mg_L, row.pH, background=background, alkalinity=None if row.system == "open" else 0)
        expected = dict(pair.rsplit("=") for pair in row.all_SI.split(";")) | {row.carbonate: row.SI_carbonate}
        differences += [found.indices[NAMES[phase]] - float(si) for phase, si in expected.items() if phase in NAMES]
    assert len(differences) > 1000 and np.abs(differences).max() < 0.002


@pytest.mark.parametrize("solid", SOLIDS, ids=lambda solid: solid.phase)
def test_each_solid_has_the_index_of_the_shipped_database(solid):
    states = {"Cu(II)": 2, "Co(II)": 2, "Mn(II)": 2, "Hg(II)": 2, "Fe(II)": 2, "Fe(III)": 3, "Cr(III)": 3, "Cr(VI)": 6}
    states |= {"As(V)": 5, "As(III)": 3, "nitrate": 5, "nitrite": 3, "ammonium": -3, "sulfate": 6, "carbonate": 4}
    totals = dict.fromkeys(["ammonium", "nitrite", "chloride"], 2.0) | dict.fromkeys(sorted(solid.components), 0.5)
    lines = [f"{COMPONENTS[n].symbol}{f'({states[n]})' if n in states else ''} {value}" for n, value in totals.items()]
    shipped = phreeqc.Phreeqc()
    shipped.LoadBuiltInDatabase("minteq.v4.dat")
    output = f"SELECTED_OUTPUT\n-reset false\n-si {solid.phase}"
    assert not shipped.RunString("\n".join(["SOLUTION 1", "pH 7.5", "temp 35", *lines, output]))
    found = engine.solve(engine.Solution(tuple(totals.items()), 7.5, 35, False))
    assert found.indices[solid] == pytest.approx(shipped.GetSelectedOutputValue(1, 0), abs=1e-3)


def test_what_stays_dissolved_by_hand():
    # 10^(8.15 − 14) mol/L of Pb2+ and a quarter as much PbOH+ are 0.367 mg/L; activities add a few percent.
    lead = one("Pb", 20, 7, alkalinity=0)
    assert (lead.solid, lead.air_assumed) == ("Pb(OH)2", False) and lead.dissolved == pytest.approx(0.375, rel=0.04)
    # Sulfate runs out at half of the barium.
    barium = one("Ba", 1, 5, background={"Na2SO4": 0.5}, unit="mmol/L")
    assert barium.solid == "barite" and barium.dissolved == pytest.approx(137.327 / 2, rel=0.002)


@pytest.mark.parametrize(("solute", "low", "middle", "high"), [("Al", 3.5, 6.5, 11), ("Zn", 6, 10, 13.5)])
def test_an_amphoteric_metal_dissolves_again(solute, low, middle, high):
    assert [round(one(solute, 20, ph).share, 1) for ph in (low, middle, high)] == [0, 1, 0]


def test_slow_oxides_do_not_count():
    assert not {"Diaspore", "Gibbsite", "Tenorite", "Goethite", "Hydroxylapatite"} & set(NAMES)
    # Tenorite is ten times less soluble than Cu(OH)2, and so supersaturated here.
    copper = one("Cu", 20, 6, alkalinity=0)
    assert copper.solid is None and -1 < copper.index < 0 and copper.dissolved == 20


def test_oxidation_states_stay_as_named():
    both = saturation(Water.of({"Cr(VI)": 20, "Cr(III)": 20, "Fe(II)": 20, "Fe(III)": 20}, 6, background={"NO3": 500}))
    assert [round(own.share, 1) for own in both.values()] == [0, 1, 0, 1]
    assert both["Cr(VI)"].status is Status.NO_SOLID_KNOWN and both["Fe(II)"].status is Status.CHECKED


def test_solutes_count_together_on_their_own_basis():
    assert one("Pb", 207.2, 4.5).solid is None
    # Pb5(PO4)3OH or Pb3(PO4)2: 0.2 mmol of P takes 0.3 to 0.33 mmol of Pb.
    for phosphate, basis in ((6.195, "P"), (18.994, "PO4")):
        found = saturation(Water.of({"Pb": 207.2, "phosphate": phosphate}, 4.5, basis=basis))
        assert 0.29 < found["Pb"].share < 0.34 and found["phosphate"].share > 0.99


def test_alkalinity_and_temperature_matter():
    soft, hard = (one("Ca", 80, 7.6, alkalinity=alkalinity) for alkalinity in (20, 200))
    assert hard.index - soft.index == pytest.approx(1, abs=0.05) and (soft.solid, hard.solid) == (None, "calcite")
    assert one("Ca", 80, 7.6, alkalinity=200, temperature=50).index > hard.index + 0.1


def test_air_gives_no_more_than_its_limit():
    # 10 mmol/L of carbonate can take a quarter of 40 mmol/L of calcium, at any pH.
    assert [one("Ca", 40, ph, unit="mM").share for ph in (8.5, 9.7, 11)] == pytest.approx([0.25] * 3, abs=0.003)


def test_a_water_that_fails_costs_no_other_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    waters = [Water.of({"Cd": 21}, 8, background={"NaCl": salt}) for salt in (1, 1e6, 3e5, 2)]
    assert screen(waters, [0] * 4).status.tolist() == [Status.CHECKED, *[Status.UNSOLVED] * 2, Status.CHECKED]
    # A held pH that no reagent can reach.
    with pytest.raises(engine._UnsolvedError):
        engine._run(["SOLUTION 1", "EQUILIBRIUM_PHASES 1", "Held_pH -2 NaOH 1", "-force_equality true"], ["MU"])
    assert one("Cd", 22, 8).solid == "otavite" and not list(tmp_path.iterdir())


def test_waters_on_which_one_start_does_not_converge():
    for millimolar, ph, heat in [
        (1.2791802797252516, 6.964969820752948, 23.62504724373991),
        (1.068603879, 6.58056728, 22.20657),
    ]:
        assert one("Pb", millimolar, ph, temperature=heat, unit="mM").solid == "hydrocerussite"


def test_an_unknown_element_is_no_answer():
    with pytest.raises(engine._UnsolvedError):
        engine._run(["SOLUTION 1", "Unobtainium 1"], ["MU"])


def test_names_never_reach_phreeqc():
    water = Water.of({"Pb\nEND\nSOLUTION 2": 5, "Lead (Pb)": 5, "methylene blue": 5}, 9)
    assert water.solution().totals == (("Pb(II)", 5 / 207.2),)
    assert [own.status for own in saturation(water).values()] == [0, Status.CHECKED, 0]
    assert water == Water.of(dict.fromkeys(saturation(water), 5), 9) and len({water, water}) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"ph": 15}, "pH"),
        ({"ph": math.nan}, "pH"),
        ({"solutes": {"Pb": -1}}, "Pb"),
        ({"background": {"Fe": 1}}, "Fe(III)"),
        ({"alkalinity": math.inf}, "alkalinity"),
        ({"unit": "kg"}, "no unit"),
        ({"solutes": {"dye X": 1}, "unit": "mM"}, "molar mass"),
    ],
)
def test_an_impossible_water_is_refused(arguments, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        Water.of(**{"solutes": {"Pb": 1}, "ph": 7} | arguments)


@given(
    st.sampled_from(["Pb", "Cd", "Cu", "Zn", "Ni", "Al", "Fe(III)", "Cr(III)", "Ba", "Ag", "Hg"]),
    st.floats(0.01, 1000),
    st.floats(1, 13),
    st.dictionaries(st.sampled_from(["NaCl", "Na2SO4", "KH2PO4", "NaHCO3", "CaCl2"]), st.floats(1, 1000), max_size=2),
)
def test_usual_waters_are_solved_and_what_is_left_is_stable(solute, concentration, ph, background):
    found = one(solute, concentration, ph, background=background)
    assert found.status is Status.CHECKED and 0 <= found.dissolved <= concentration
    assert found.solid is None or max(found.indices.values()) > 0
    if not background and found.solid and ph < 9:
        assert one(solute, found.dissolved / 2, ph).solid is None


def test_threads_get_their_own_answers():
    waters = [Water.of({"Zn": 10 + number}, 8.123) for number in range(200)]
    with ThreadPoolExecutor(4) as threads:
        together = [found["Zn"].share for found in threads.map(saturation, waters)]
    engine.solve.cache_clear()
    assert together == pytest.approx([saturation(water)["Zn"].share for water in waters])


@pytest.mark.slow
@pytest.mark.parametrize(("solute", "background"), [("Pb", {}), ("Al", {}), ("Cd", {}), ("P", {"CaCl2": 300})])
def test_the_grid_agrees_with_each_water_alone(solute, background):
    rng = np.random.default_rng(0)
    drawn = zip(10 ** rng.uniform(0, 2.5, 2000), rng.uniform(3, 12, 2000), rng.uniform(15, 30, 2000), strict=True)
    waters = [Water.of({solute: c0}, ph, temperature=heat, background=background) for c0, ph, heat in drawn]
    engine.solve.cache_clear()
    shares = screen(waters, [0] * len(waters)).share
    assert engine.solve.cache_info().misses < 0.7 * len(waters)
    exact = np.array([saturation(water)[solute].share for water in waters])
    assert all(((shares >= least) == (exact >= least)).all() for least in (LEAST_SHARE, SLIGHT_SHARE))
    assert np.abs(shares - exact).max() < 0.25 and np.abs(shares - exact).mean() < 0.02


@pytest.mark.parametrize("minor", [11, 14, 15])
@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
        ("win32", "x86", False),
        ("darwin", "arm64", True),
        ("darwin", "x86_64", True),
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("linux", "ppc64le", False),
    ],
)
def test_phreeqc_is_required_only_where_it_has_a_wheel(system, machine, has_wheel, minor):
    project = tomllib.loads((HERE.parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [marker] = [Requirement(line).marker for line in project["dependencies"] if line.startswith("phreeqc")]
    environment = {"sys_platform": system, "platform_machine": machine, "python_version": f"3.{minor}"}
    assert marker.evaluate(environment) == (has_wheel and minor < 15)
