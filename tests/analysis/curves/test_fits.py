import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sorbkit
from sorbkit.analysis.curves.least_squares import fit_equation, fit_series
from sorbkit.chemistry.catalogue import EQUATIONS
from sorbkit.chemistry.equations import langmuir
from sorbkit.system.typeset import formula, plain
from sorbkit.tables.simulated import flask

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
        assert equation.limits is None or equation.limits[0] in equation.constants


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
    series = sorbkit.curves(sorbkit.read(data / "tables" / "phosphate.csv"), jobs=1).series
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
    [series] = sorbkit.curves(
        sorbkit.read(pd.DataFrame({"Ce": [0, 1, 5, 20, 60], "q": [1, 4, 16, 33, 43]})), jobs=1
    ).series
    assert set(series.fits) == {"langmuir", "freundlich", "temkin", "dubinin_radushkevich"} and {
        fit.points for fit in series.fits.values()
    } == {4}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in EQUATIONS for name in EQUATIONS[kind]])
def test_the_printed_equation_is_the_one_that_is_fitted(kind, name):
    equation = EQUATIONS[kind][name]
    symbols = dict(zip((own.symbol for own in equation.constants.values()), TRUE[name], strict=True))
    code = equation.notation.partition(" = ")[2].replace("ln²(1 + 1/C_{e})", "ln(1 + 1/C_{e})^{2}")
    code = re.sub(r"\^\{(.*?)\}", r"**(\1)", code.replace("²", "^{2}")).replace("−", "-").replace("·", "*")
    symbols |= {"C_{e}": 7.0, "t": 7.0}
    code = re.sub(
        r"exp|ln|[^\W\d_](_\{\w+\})?", lambda own: f"({symbols[own[0]]})" if own[0] in symbols else own[0], code
    )
    code = re.sub(r"\) ?(?=[(el])", ")*", code)
    assert eval(code, {"exp": np.exp, "ln": np.log}) == pytest.approx(equation.function(7.0, *TRUE[name]))
    assert "_" not in plain(formula(equation.notation))


def test_statistics_by_hand():
    """A line through (1, 3), (2, 4), (3, 7) and (4, 8) is 1 + 1.8x, and misses by 0.2, −0.6, 0.6 and −0.2."""
    fit = fit_series("kinetics", np.array([1.0, 4, 9, 16]), np.array([3.0, 4, 7, 8]))["weber_morris"]
    assert (fit.rmse, fit.r2) == pytest.approx((0.2**0.5, 1 - 0.8 / 17))
    assert fit.chi_square == pytest.approx(0.04 / 2.8 + 0.36 / 4.6 + 0.36 / 6.4 + 0.04 / 8.2)
    assert fit.status.value == "ok" and fit.parameters["c"].low == 0


def test_a_power_law_does_not_determine_redlich_peterson():
    fits = fit_series("isotherm", X, 4 * X**0.4 * (1 + 0.01 * (-1) ** np.arange(10)))
    assert {name: fits[name].status.value for name in ("freundlich", "redlich_peterson", "sips")} == {
        "freundlich": "ok",
        "redlich_peterson": "not identified",
        "sips": "not identified",
    }


def test_a_plateau_gives_the_capacity_but_not_the_affinity():
    [series] = sorbkit.curves(
        pd.DataFrame({"Ce (mg/L)": [50, 90, 150, 220, 300], "q (mg/g)": [40, 41, 39.5, 41, 40.4]})
    ).series
    assert [own.determined for own in series.fits["langmuir"].parameters.values()] == [True, False]


@settings(max_examples=settings().max_examples // 4)
@given(st.integers(0, 999), st.floats(0.001, 5), st.integers(4, 10), st.sampled_from(list(EQUATIONS)))
def test_no_fit_is_ok_with_an_error_beyond_its_value(seed, kl, points, kind):
    q = langmuir(X[:points], 50, kl) * np.random.default_rng(seed).lognormal(0, 0.05, points)
    for fit in fit_series(kind, X[:points], q).values():
        errors = [own.stderr / own.value for name, own in fit.parameters.items() if name != "c"]
        assert fit.status.value == "not identified" or max(errors) < 0.5


def test_replicates_are_no_further_points():
    c0 = np.array([10.0, 40, 100, 300])
    ce = (c0 - flask(np.array(50.0), 0.1, 1e6, c0, 1, 1e6)) * [1.03, 0.97, 1.02, 0.99]
    once = pd.DataFrame({"C0 (mg/L)": c0, "Dose (g/L)": 1, "Ce (mg/L)": ce})
    thrice = pd.concat(once.assign(**{"Ce (mg/L)": ce * factor}) for factor in (0.9999, 1, 1.0001))
    [single], [triplicate] = (sorbkit.curves(table).series for table in (once, thrice))
    assert "sips" not in triplicate.fits and triplicate.means("q").sd == pytest.approx(1e-4 * ce)
    assert triplicate.fits["langmuir"].stderr == pytest.approx(single.fits["langmuir"].stderr, rel=1e-4)


@pytest.mark.parametrize(
    ("q", "said"),
    [([29.3, 30.8, 29.5, 30.6, 29.6, 30.4], "better than a constant"), ([15, 28, 36, 32, 26, 20], "falls by 44%")],
)
def test_kinetics_that_do_not_rise_get_no_rate_and_no_mechanism(q, said):
    results = sorbkit.curves(pd.DataFrame({"t (min)": [5, 10, 20, 40, 80, 160], "q (mg/g)": q}))
    assert said in " ".join(results.text().split()) and "diffusion" not in results.text()
    assert {fit.status.value for fit in results.series[0].fits.values()} == {"not identified"}


def test_replicates_keep_the_capacitys_interval_honest_where_the_plateau_scatters_most():
    rng, ce, covered = np.random.default_rng(0), np.geomspace(1.5, 250, 8), []
    for _ in range(150):
        flasks = langmuir(ce, 50, 0.1) + rng.normal(0, 0.02 * ce, (3, 8))
        errors = flasks.std(axis=0, ddof=1) / 3**0.5
        fits = (fit_equation(EQUATIONS["isotherm"]["langmuir"], ce, flasks.mean(axis=0), own) for own in (None, errors))
        covered.append([fit.parameters["qmax"].low < 50 < fit.parameters["qmax"].high for fit in fits])
    without, with_replicates = np.mean(covered, axis=0)
    assert without < 0.85 and with_replicates > 0.9
