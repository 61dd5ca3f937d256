"""Straight lines: alone, as Weber–Morris stages, and as linearised equations."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import sorbkit
from sorbkit.analysis.curves.linearised import linearised
from sorbkit.analysis.curves.lines import fit_line
from sorbkit.analysis.curves.stages import weber_morris_stages
from sorbkit.chemistry.catalogue import EQUATIONS

ROOTS = np.arange(1.0, 13)


def series_of(x, q, header="t (min)"):
    [series] = sorbkit.curves(pd.DataFrame({header: x, "q (mg/g)": q})).series
    return series


@pytest.mark.parametrize("errors", [None, np.linspace(0.01, 0.05, 12)])
def test_lines_agree_with_statsmodels(errors):
    y = 3 - 0.5 * ROOTS + np.random.default_rng(1).normal(0, 0.3, 12)
    ours, theirs = (
        fit_line(ROOTS, y, errors),
        sm.WLS(y, sm.add_constant(ROOTS), 1 if errors is None else errors**-2).fit(),
    )
    found = [(own.value, own.stderr, own.low, own.high) for own in (ours.intercept, ours.slope)]
    assert np.array(found) == pytest.approx(np.column_stack([theirs.params, theirs.bse, theirs.conf_int()]))
    assert ours.r2 == pytest.approx(theirs.rsquared)


def test_points_that_happen_to_line_up_keep_their_errors():
    assert fit_line(np.array([0.0, 1, 2]), np.array([0.0, 1, 2]), np.full(3, 0.2)).slope.stderr == pytest.approx(
        0.2 / 2**0.5
    )


def test_three_known_stages_are_found():
    q = np.minimum(np.minimum(5 * ROOTS, 13.5 + 2 * ROOTS), 29.65 + 0.1 * ROOTS)
    stages = weber_morris_stages(series_of(ROOTS**2, q))
    found = [(own.start, own.end, own.line.slope.value, own.line.intercept.value) for own in stages]
    assert np.array(found) == pytest.approx(
        np.array([(1, 16, 5, 0), (25, 64, 2, 13.5), (81, 144, 0.1, 29.65)]), abs=1e-9
    )


def test_the_scatter_of_one_line_is_seldom_cut_into_stages():
    rng, line = np.random.default_rng(0), series_of(ROOTS**2, 4 + 2 * ROOTS)
    noisy = (replace(line, rows=line.rows.assign(q=line.rows["q"] + rng.normal(0, 0.5, 12))) for _ in range(150))
    assert len(weber_morris_stages(line)) == 1 and np.mean([len(weber_morris_stages(one)) > 1 for one in noisy]) < 0.1


@pytest.mark.parametrize(
    ("name", "true"),
    [
        ("langmuir", (50, 0.1)),
        ("freundlich", (4, 2.5)),
        ("temkin", (9, 2)),
        ("dubinin_radushkevich", (40, 3)),
        ("pseudo_first_order", (20, 0.1)),
        ("pseudo_second_order", (20, 0.004)),
        ("elovich", (5e5, 0.3)),
    ],
)
def test_a_linear_form_gives_the_parameters_of_exact_points(name, true):
    kind, x = "isotherm" if name in EQUATIONS["isotherm"] else "kinetics", np.array([1.0, 3, 8, 20, 45, 400])
    series = series_of(x, EQUATIONS[kind][name].function(x, *true), "Ce (mg/L)" if kind == "isotherm" else "t (min)")
    assert list(linearised(series)[name].parameters.values()) == pytest.approx(true, rel=1e-3)


def test_linearising_noisy_points_moves_the_parameters_and_raises_the_error():
    ce, q = np.array([2.0, 5, 12, 30, 80, 200]), np.array([9.5, 15.0, 29.0, 36.0, 46.0, 46.5])
    series = series_of(ce, q, "Ce (mg/L)")
    linear, fit, (slope, _) = linearised(series)["langmuir"], series.fits["langmuir"], np.polyfit(ce, ce / q, 1)
    assert linear.differences["qmax"] == pytest.approx(100 * (1 / slope / fit.values[0] - 1)) and linear.rmse > fit.rmse
