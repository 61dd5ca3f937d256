import json

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.api.curves import fit_curves
from sorbkit.chemistry.equations import langmuir
from sorbkit.system.tasks import Runner

X = np.geomspace(1, 300, 10)


def reaction(grams_per_mole):
    """Isotherms at three temperatures, for ΔH° 20 kJ/mol and ΔS° 150 J/(mol·K)."""
    parts = []
    for kelvin in (288.15, 298.15, 318.15):
        kl = np.exp(-(20_000 - kelvin * 150) / (8.314462618 * kelvin)) / (1e3 * grams_per_mole)
        parts.append(pd.DataFrame({"T (K)": kelvin, "Ce (mg/L)": X, "q (mg/g)": langmuir(X, 50, kl)}))
    return pd.concat(parts)


@pytest.mark.parametrize(
    ("constants", "grams_per_mole"),
    [
        ({"solute": "Pb"}, 207.2),
        ({"solute": "Ciprofloxacin"}, 331.35),
        ({"solute": "CR", "molar_mass": 696.66}, 696.66),
        ({"solute": "methylene blue", "molar_mass": 373.9}, 373.9),
        ({"molar_mass": 250}, 250),
        ({"solute": "PO4-P"}, 30.9738),
        ({"solute": "phosphate", "molar_mass": 94.971}, 94.971),
    ],
)
def test_thermodynamics_of_a_known_reaction(constants, grams_per_mole):
    [result] = fit_curves(sorbkit.read(reaction(grams_per_mole), constants=constants), None, Runner()).thermodynamics
    assert (result.delta_h.value, result.delta_s.value, result.delta_g[1].value) == pytest.approx(
        (20, 150, -24.7225), rel=1e-5
    )
    assert result.standard_state == "1 mol/L" and result.molar_mass == grams_per_mole


def test_each_solute_has_its_own_basis():
    table = pd.concat([reaction(14.007).assign(Solute="NH4-N"), reaction(94.971).assign(Solute="phosphate as PO4")])
    results = fit_curves(sorbkit.read(table), None, Runner()).thermodynamics
    assert [result.delta_s.value for result in results] == pytest.approx([150, 150], rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("solute", "asked"), [("Dye X", "molar_mass="), ("CR", "Congo red"), ("phosphate", "basis=P"), ("", "solute=")]
)
def test_without_a_molar_mass_the_enthalpy_stands_alone(cli, tmp_path, solute, asked):
    reaction(300).assign(Solute=solute).to_csv("t.csv", index=False)
    [result] = json.loads(cli("curves", "t.csv", "--json", "-o", "out").out)["thermodynamics"]
    assert result["delta_h"]["value"] == pytest.approx(20, rel=1e-5) and asked in result["note"]
    assert result["delta_g"] is None and result["delta_s"] is None
    assert pd.read_excel("out/tables.xlsx", "Thermodynamics", engine="calamine")["quantity"].tolist() == ["ΔH°"]
    assert asked in (tmp_path / "out/report.html").read_text(encoding="utf-8") and asked in cli("curves", "t.csv").out


def test_ciprofloxacin_adsorbs_spontaneously(data):
    table = sorbkit.read(data / "raw" / "FeIPSHC_bCD_ML_Dataset.csv", constants={"solute": "CIP", "molar_mass": 331.3})
    [result] = fit_curves(table, None, Runner()).thermodynamics
    assert result.delta_g[0].value == pytest.approx(-24, abs=0.5)
