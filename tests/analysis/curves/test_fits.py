import json
import re

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.analysis.curves.least_squares import fit_series
from sorbkit.api.curves import fit_curves
from sorbkit.chemistry.equations import EQUATIONS, langmuir
from sorbkit.system.tasks import Runner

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


@pytest.mark.parametrize("equations", EQUATIONS.values(), ids=EQUATIONS)
def test_each_entry_refers_to_what_exists(equations):
    for equation in equations.values():
        assert equation.unbounded in (None, "line", *equations)
        assert equation.limits is None or equation.limits[0] in equation.units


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


@pytest.mark.slow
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
    assert fit.status.value == status and (fit.parameters["qmax"].high is None) == (status == "not identified")


def test_zero_and_too_few_points():
    [series] = fit_curves(
        sorbkit.read(pd.DataFrame({"Ce": [0, 1, 5, 20, 60], "q": [1, 4, 16, 33, 43]})), None, Runner()
    ).series
    assert set(series.fits) == {"langmuir", "freundlich", "temkin", "dubinin_radushkevich"} and {
        fit.points for fit in series.fits.values()
    } == {4}
