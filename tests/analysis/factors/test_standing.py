import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.tables.simulated import flask

C0 = np.array([10.0, 25, 50, 100, 200])


def isotherm(material, qmax, **more):
    q = flask(np.array(float(qmax)), 0.1, 1e6, C0, 1, 1e6)
    return pd.DataFrame(
        {"Biochar": material, "Solute": "PO4-P", "C0 (mg/L)": C0, "Dose (g/L)": 1, "pH": 6, "q (mg/g)": q} | more
    )


@pytest.fixture(scope="module")
def run():
    tables = [isotherm(f"BC{qmax}", qmax, Study=f"Paper {qmax}") for qmax in (10, 20, 40, 60)]
    return sorbkit.fit(pd.concat([*tables, isotherm("Acid", 90, Study="Paper 90", pH=2)]))


def test_a_biochar_is_ranked_among_those_tested_near_its_flask(run):
    [standing] = sorbkit.curves(isotherm("Mine", 30), run=run).standings
    assert standing.peers["material"].tolist() == ["BC60", "BC40", "BC20", "BC10"] and standing.places[0].rank == 3
    true = flask(np.array([60.0, 40, 20, 10]), 0.1, 1e6, standing.series.held["c0"], 1, 1e6)
    assert standing.peers["q"].to_numpy() == pytest.approx(true, rel=0.05)


def test_another_basis_is_converted(run):
    mine = isotherm("Mine", 30, Solute="phosphate as PO4")
    mine[["C0 (mg/L)", "q (mg/g)"]] *= 94.971 / 30.9738
    [as_po4], [as_p] = (sorbkit.curves(table, run=run).standings for table in (mine, isotherm("Mine", 30)))
    assert as_po4.places[0].rank == 3 and as_po4.peers["q"].to_numpy() == pytest.approx(
        3.0662 * as_p.peers["q"], rel=1e-3
    )


@pytest.mark.parametrize(
    ("changed", "code"),
    [
        ({"Solute": "phosphate"}, "other_basis"),
        ({"Solute": "Pb"}, "too_few_peers"),
        ({"pH": 10}, "too_few_peers"),
        ({"Solute": None}, "no_solute_to_compare"),
    ],
)
def test_unlike_conditions_are_not_compared(run, changed, code):
    results = sorbkit.curves(isotherm("Mine", 30, **changed), run=run)
    assert not results.standings and [message.code for message in results.not_compared] == [code]


def test_a_material_of_the_run_is_not_its_own_peer(run):
    results = sorbkit.curves(isotherm("BC40", 40, Study="Paper 40"), run=run)
    assert "BC40" not in set(results.standings[0].peers["material"]) and results.series[0].predicted is not None
