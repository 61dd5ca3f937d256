import json
import re

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.analysis.least_squares import fit_series
from sorbkit.api.curves import fit_curves
from sorbkit.chemistry.equations import EQUATIONS, langmuir
from sorbkit.learning.parallel import Runner

X = np.geomspace(1, 300, 10)
TRUE = {
    "langmuir": (50, 0.1),
    "freundlich": (4, 2.5),
    "sips": (80, 0.03, 0.7),
    "temkin": (9, 2),
    "redlich_peterson": (6, 0.3, 0.8),
    "dubinin_radushkevich": (40, 30),
    "pseudo_first_order": (20, 0.05),
    "pseudo_second_order": (20, 0.004),
    "elovich": (5, 0.3),
    "weber_morris": (1.2, 3),
}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in EQUATIONS for name in EQUATIONS[kind]])
def test_each_equation_recovers_its_own_parameters(kind, name):
    assert fit_series(kind, X, EQUATIONS[kind][name].function(X, *TRUE[name]))[name].values == pytest.approx(
        TRUE[name], rel=1e-5
    )


@pytest.mark.parametrize(
    ("name", "header", "model"),
    [
        ("Misra1d", "Ce", "langmuir"),
        ("Misra1a", "t (min)", "pseudo_first_order"),
        ("BoxBOD", "t", "pseudo_first_order"),
    ],
)
def test_nist_certified_values(cli, data, name, header, model):
    source = (data / "raw" / f"{name}.dat").read_text(encoding="ascii")
    certified = [line.split()[-2:] for line in re.findall(r"b[12] = .*", source)]
    pd.DataFrame(
        np.array(source.rpartition("Data:")[2].split()[2:], float).reshape(-1, 2), columns=["q", header]
    ).to_csv("t.csv", index=False)
    [series] = json.loads(cli("curves", "t.csv", "--json").out)["series"]
    found = [(parameter["value"], parameter["stderr"]) for parameter in series["fits"][model]["parameters"].values()]
    assert np.array(found) == pytest.approx(np.array(certified, float), rel=2e-6)


def test_the_authors_kinetic_fit(cli, data):
    [series] = json.loads(cli("curves", data / "raw" / "01_RH_contact_time.csv", "--json").out)["series"]
    parameters = series["fits"]["pseudo_second_order"]["parameters"]
    assert (parameters["qe"]["value"], parameters["k2"]["value"]) == pytest.approx((12.303, 0.007466), rel=1e-4)


def test_every_series_of_phosphate(data):
    series = fit_curves(sorbkit.read(data / "tables" / "phosphate.csv"), None, Runner()).series
    assert len(series) > 100 and all((fit.values > 0).all() for one in series for fit in one.fits.values())


def test_confidence_intervals_cover():
    rng = np.random.default_rng(0)
    fits = [
        fit_series("kinetics", X, 20 * -np.expm1(-0.05 * X) + rng.normal(0, 0.5, len(X)))["pseudo_first_order"]
        for _ in range(100)
    ]
    assert 0.89 <= np.mean([abs(fit.values[0] - 20) <= fit.t * fit.stderr[0] for fit in fits]) < 1


@pytest.mark.parametrize(
    ("q", "status"),
    [
        (2 * X, "not identified"),
        (X**1.3, "not identified"),
        (langmuir(X, 50, 0.001), "extrapolated"),
        (langmuir(X, 50, 0.1), "ok"),
    ],
)
def test_capacities_are_marked(q, status):
    fit = fit_series("isotherm", X, q + 0.01 * (-1) ** np.arange(10))["langmuir"]
    assert fit.status == status and (fit.to_dict()["parameters"]["qmax"]["high"] is None) == (
        status == "not identified"
    )


def test_zero_and_too_few_points():
    [series] = fit_curves(
        sorbkit.read(pd.DataFrame({"Ce": [0, 1, 5, 20, 60], "q": [1, 4, 16, 33, 43]})), None, Runner()
    ).series
    assert set(series.fits) == {"langmuir", "freundlich", "temkin", "dubinin_radushkevich"} and {
        fit.points for fit in series.fits.values()
    } == {4}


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
    assert (result["delta_h"]["value"], result["delta_s"]["value"], result["delta_g"][1]["value"]) == pytest.approx(
        (20, 150, -24.7225), rel=1e-5
    )
    assert result["standard_state"] == "1 mol/L" and result["molar_mass"] == grams_per_mole


def test_each_solute_has_its_own_basis():
    table = pd.concat([reaction(14.007).assign(Solute="NH4-N"), reaction(94.971).assign(Solute="phosphate as PO4")])
    results = fit_curves(sorbkit.read(table), None, Runner()).thermodynamics
    assert [result["delta_s"]["value"] for result in results] == pytest.approx([150, 150], rel=1e-5)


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
    assert result["delta_g"][0]["value"] == pytest.approx(-24, abs=0.5)
