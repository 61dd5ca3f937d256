import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.least_squares import fit_equation
from sorbkit.analysis.curves.thermodynamics import at_several_temperatures, vant_hoff
from sorbkit.chemistry.catalogue import EQUATIONS
from sorbkit.chemistry.equations import langmuir, pseudo_second_order
from sorbkit.experiments.series.finding import find_series
from sorbkit.experiments.series.series import fitted_points
from sorbkit.system.strict_json import as_object

X = np.geomspace(1, 300, 10)
LANGMUIR = EQUATIONS["isotherm"]["langmuir"]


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
    [result] = sorbkit.curves(sorbkit.read(reaction(grams_per_mole), constants=constants), jobs=1).thermodynamics
    assert (result.delta_h.value, result.delta_s.value, result.delta_g[1].value) == pytest.approx(
        (20, 150, -24.7225), rel=1e-5
    )
    assert result.standard_state == "1 mol/L" and result.molar_mass == grams_per_mole


def test_each_solute_has_its_own_basis():
    table = pd.concat([reaction(14.007).assign(Solute="NH4-N"), reaction(94.971).assign(Solute="phosphate as PO4")])
    results = sorbkit.curves(sorbkit.read(table), jobs=1).thermodynamics
    assert [result.delta_s.value for result in results] == pytest.approx([150, 150], rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("solute", "asked", "in_words"),
    [
        ("Dye X", "molar_mass=", "You can state the molar mass"),
        ("CR", "Congo red", "Congo red"),
        ("phosphate", "basis=P", "You can state the basis"),
        ("", "solute=", "You can state the solute"),
    ],
)
def test_without_a_molar_mass_the_enthalpy_stands_alone(cli, tmp_path, solute, asked, in_words):
    reaction(300).assign(Solute=solute).to_csv("t.csv", index=False)
    [result] = json.loads(cli("curves", "t.csv", "--json", "-o", "out").out)["thermodynamics"]
    assert result["delta_h"]["value"] == pytest.approx(20, rel=1e-5) and asked in result["note"]
    assert result["delta_g"] is None and result["delta_s"] is None
    assert pd.read_excel("out/tables.xlsx", "Thermodynamics", engine="calamine").filter(like="Δ").columns.tolist() == [
        "ΔH° (kJ/mol)"
    ]
    assert in_words in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert asked in " ".join(cli("curves", "t.csv").out.split())


def test_ciprofloxacin_adsorbs_spontaneously(data):
    table = sorbkit.read(data / "raw" / "FeIPSHC_bCD_ML_Dataset.csv", constants={"solute": "CIP", "molar_mass": 331.3})
    [result] = sorbkit.curves(table, jobs=1).thermodynamics
    assert result.delta_g[0].value == pytest.approx(-24, abs=0.5)


def test_the_activation_energy_of_a_known_rate():
    time = np.array([5.0, 10, 20, 40, 80, 160])
    table = pd.concat(
        pd.DataFrame({"T (K)": kelvin, "t (min)": time, "q (mg/g)": pseudo_second_order(time, 30, k2)})
        for kelvin in (288.15, 298.15, 318.15)
        for k2 in [300 * np.exp(-30_000 / (8.314462618 * kelvin))]
    )
    [result] = sorbkit.curves(table).activation
    assert (result.equation, result.energy.value) == ("pseudo_second_order", pytest.approx(30, rel=1e-5))


def test_two_temperatures_say_why_there_is_no_enthalpy():
    results = sorbkit.curves(reaction(207.2).head(20))
    assert not results.thermodynamics and "there are only two" in " ".join(results.text().split())


def test_one_c0_on_a_straight_isotherm_has_the_true_enthalpy():
    kelvin = np.array([288.15, 298.15, 308.15, 318.15])
    kd = 1e-4 * np.exp(25_000 / (8.314462618 * kelvin))
    [result] = sorbkit.curves(pd.DataFrame({"T (K)": kelvin, "Removal (%)": 100 * kd / (1 + kd)})).warmth
    assert result.apparent_enthalpy.value == pytest.approx(-25)


def test_the_interval_of_the_enthalpy_covers():
    rng, exact, covered = np.random.default_rng(0), find_series(sorbkit.read(reaction(207.2))), []
    for _ in range(60):
        noisy = [replace(one, rows=one.rows.assign(q=one.rows["q"] + rng.normal(0, 0.7, 10))) for one in exact]
        fits = [
            FittedSeries(**as_object(one), fits={"langmuir": fit_equation(LANGMUIR, *fitted_points(one))})
            for one in noisy
        ]
        enthalpy = vant_hoff(at_several_temperatures(fits, "isotherm")[0]).delta_h
        covered.append(enthalpy.low < 20 < enthalpy.high)
    assert np.mean(covered) >= 0.9 and enthalpy.high - enthalpy.low < 12


def test_a_capacity_that_changes_with_temperature_is_said_to():
    steady = reaction(207.2)
    rising = steady.assign(**{"q (mg/g)": steady["q (mg/g)"] * np.repeat([1, 1.2, 1.5], 10)})
    changes = [sorbkit.curves(table).thermodynamics[0].capacity_change for table in (steady, rising)]
    assert changes == [None, pytest.approx(50)]
