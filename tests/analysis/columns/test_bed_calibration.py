"""Calibration gives back the constants of a simulated bed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.analysis.columns.calibration import bed_of, calibrate_bed
from sorbkit.chemistry.process.bed import Bed
from sorbkit.chemistry.process.breakthrough import breakthrough
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.experiments.column_runs import Axis, ColumnRun, Setup

LEAD = Isotherm(qmax=60, k=0.5, n=0.8)


def simulated(rate=0.004, end=4000, points=41, height=10, flow=8):
    minutes, bed = np.linspace(0, end, points), Bed(height, 1.5, 0.6 * height, flow=flow)
    share = breakthrough({"Pb": LEAD}, {"Pb": 20}, bed, rate, minutes, tolerance=0.001)["Pb"].to_numpy()
    return ColumnRun("run", "", Axis.TIME, minutes, share, None, Setup(20, flow, bed.mass, height, 1.5))


@pytest.mark.slow
@pytest.mark.parametrize(("rate", "end"), [(0.0003, 4000), (0.004, 4000), (0.004, 1900), (0.02, 2600)])
def test_the_constants_come_back(rate, end):
    found = calibrate_bed(simulated(rate, end), Isotherm(qmax=1, k=0.5, n=0.8))
    assert found.isotherm.qmax == pytest.approx(60, rel=0.01) and found.rate == pytest.approx(rate, rel=0.05)
    assert (found.isotherm.k, found.isotherm.n) == (0.5, 0.8) and found.rmse < 0.005


@pytest.mark.slow
def test_without_an_isotherm_the_capacity_holds_and_a_taller_bed_is_predicted():
    found, taller = calibrate_bed(simulated()), simulated(height=20, flow=12, end=5000)
    assert found.capacity == pytest.approx(LEAD.uptake(20), rel=0.02)
    assert found.outlet(bed_of(taller), 20, taller.x) == pytest.approx(taller.share, abs=0.06)


@pytest.mark.slow
def test_a_drift_that_is_read_more_often_is_no_better_known():
    errors = []
    for points in (40, 4000):
        run = simulated(points=points)
        run = replace(run, share=run.share + 0.02 * np.sin(run.x / 150))
        errors.append(calibrate_bed(run, LEAD).parameters["capacity"].stderr)
    assert errors[1] > 0.8 * errors[0]


def test_what_cannot_be_calibrated_is_refused():
    minutes = np.arange(5.0)
    for setup, code in ((Setup(20, 8, 6), "missing_dimensions"), (Setup(20, 8, 6, 10, 1.5), "no_breakthrough")):
        with pytest.raises(sorbkit.InputError) as refusal:
            calibrate_bed(ColumnRun("run", "", Axis.TIME, minutes, 0 * minutes, None, setup))
        assert refusal.value.code == code


def test_competing_solutes_are_not_calibrated_one_by_one():
    table = pd.DataFrame({"t (min)": range(5), "C/C0 Pb": [0, 0, 0.2, 0.8, 1], "C/C0 Cd": [0, 0.5, 1.3, 1.1, 1]})
    runs = sorbkit.column(table, c0={"Pb": 20, "Cd": 10}, flow=8, mass=6, height=10, diameter=1.5).runs
    assert [run.calibration for run in runs] == [None, None]
