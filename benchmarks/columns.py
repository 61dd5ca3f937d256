"""Calibrate the simulated bed on measured runs of a dye, and predict the others.

The runs are `raw/columns_dye` under SORBKIT_DATA. It is done twice: with the tubing that the authors state and the
default dispersion, and with both fitted to the blank, which has no carbon. A predicted run lends only its mass, its
flow and its sampling times.
"""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from scipy.optimize import least_squares

from sorbkit.analysis.columns.calibration import CalibratedBed, bed_of, calibrate_bed
from sorbkit.analysis.columns.performance import BREAKTHROUGH, crossing
from sorbkit.analysis.columns.sampling import thinned
from sorbkit.chemistry.process.bed import USUAL_DISPERSIVITY, Bed
from sorbkit.chemistry.process.breakthrough import breakthrough
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.experiments.column_runs import ColumnRun
from sorbkit.tables.column_runs.options import RunOptions
from sorbkit.tables.column_runs.reading import read_column_runs

FOLDER = Path(os.environ["SORBKIT_DATA"], "raw", "columns_dye")
BED = {"c0": 50, "height": 15.2, "diameter": 2.54, "porosity": 0.4}
# The one file that the authors' list leaves out has these in its name.
UNLISTED = {"file name": "13_8gac0_6mLpers.xls", "carbon (g)": 13.8, "flow (mL/s)": 0.6}
TUBING = 60
LEVELS = {"breakthrough": BREAKTHROUGH, "half": 0.5}


def read() -> list[ColumnRun]:
    """On the logger's clock, with the tubing still in."""
    beds = pd.concat([pd.read_csv(FOLDER / "metadata.txt", sep="\t", encoding="utf-8"), pd.DataFrame([UNLISTED])])
    return read_column_runs(sorted(FOLDER.glob("*.xls")), RunOptions(BED, beds)).runs


def of_the_blank(blank: ColumnRun) -> tuple[float, float]:
    """The dead volume (mL) and the dispersivity (cm) with which a bed that holds nothing follows the blank."""
    inert, setup = {"dye": Isotherm(1e-9, 1e-3)}, blank.setup

    def residuals(values: np.ndarray) -> np.ndarray:
        bed = Bed(setup.height, setup.diameter, 1, setup.porosity, setup.flow)
        bed = replace(bed, dispersion=values[1] * bed.velocity)
        minutes = np.maximum(blank.x - values[0] / setup.flow, 0)
        return breakthrough(inert, {"dye": setup.c0}, bed, 1, minutes, cells=100)["dye"].to_numpy() - blank.share

    return tuple(least_squares(residuals, [TUBING, 1], bounds=([0, 0.01], [200, 100]), diff_step=0.01).x)


def corrected(run: ColumnRun, dead_volume: float) -> ColumnRun:
    x = run.x - dead_volume / run.setup.flow
    return replace(run, x=x[x > 0], share=run.share[x > 0], outlet=None)


def label(run: ColumnRun) -> str:
    return f"{run.setup.mass:.3g} g, {run.setup.flow:.0f} mL/min"


def simulated(found: CalibratedBed, run: ColumnRun, minutes: np.ndarray) -> np.ndarray:
    return found.outlet(bed_of(run, dispersivity=found.dispersivity), run.setup.c0, minutes)


def scaled(known: list[ColumnRun], run: ColumnRun, minutes: np.ndarray) -> np.ndarray:
    """The naive baseline: the same C/C0 at the same volume per gram, held level beyond a known run's end."""
    per_gram = minutes * run.setup.flow / run.setup.mass
    return np.mean([np.interp(per_gram, own.x * own.setup.flow / own.setup.mass, own.share) for own in known], axis=0)


def errors(run: ColumnRun, dead_volume: float, predict: Callable[[np.ndarray], np.ndarray]) -> dict[str, float]:
    """On the logger's clock. A factor is NaN if the run did not get there, and infinite if the prediction does not."""
    delay, (minutes, share) = dead_volume / run.setup.flow, thinned(run.x, run.share)
    scores = {"rmse": float(np.sqrt(np.mean((predict(np.maximum(minutes - delay, 0)) - share) ** 2)))}
    far = np.geomspace(run.x[-1] / 1e4, 100 * run.x[-1], 1000)
    curve = predict(far)
    for name, level in LEVELS.items():
        measured, predicted = crossing(run.x, run.share, level), crossing(far, curve, level)
        ratio = np.nan if measured is None else np.inf if predicted is None else (predicted + delay) / measured
        scores[name] = max(ratio, 1 / ratio)
    return scores


def compare(runs: list[ColumnRun], dead_volume: float, dispersivity: float) -> None:
    print(f"Dead volume {dead_volume:.0f} mL, dispersivity {dispersivity:.2f} cm\n")
    known = {run: corrected(run, dead_volume) for run in runs}
    alone, fits = {}, []
    for run in runs:
        start = time.perf_counter()
        alone[run] = found = calibrate_bed(known[run], dispersivity=dispersivity)
        seconds = time.perf_counter() - start
        fits.append({"run": label(run), "mg/g": found.capacity, "1/min": found.rate, "rmse": found.rmse, "s": seconds})
    show(fits)
    scores = []
    for run in runs:
        others = [other for other in runs if other is not run]
        cases = [("one run", [other], alone[other]) for other in others]
        cases.append(("all others", others, calibrate_bed([known[own] for own in others], dispersivity=dispersivity)))
        for kind, given, found in cases:
            ways = {
                "simulated": partial(simulated, found, run),
                "naive": partial(scaled, [known[own] for own in given], run),
            }
            for way, predict in ways.items():
                scores.append({"from": kind, "by": way, "run": label(run)} | errors(run, dead_volume, predict))
    table = pd.DataFrame(scores)
    for keys in (["from", "run", "by"], ["from", "by"]):
        print("Medians")
        show(table.groupby(keys, sort=False)[["rmse", *LEVELS]].median().reset_index().to_dict("records"))
    print("Worst")
    show(table.groupby(["from", "by"], sort=False)[["rmse", *LEVELS]].max().reset_index().to_dict("records"))


def main() -> None:
    runs = sorted(read(), key=lambda run: (run.setup.mass, run.setup.flow))
    blank, *with_carbon = runs
    compare(with_carbon, TUBING, USUAL_DISPERSIVITY)
    compare(with_carbon, *of_the_blank(blank))


if __name__ == "__main__":
    main()
