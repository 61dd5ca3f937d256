"""Bed-depth service time: how the life of a bed grows with its height."""

import math
from dataclasses import dataclass

import numpy as np

from sorbkit.analysis.curves.lines import Estimated, Line, fit_line
from sorbkit.experiments.column_runs import ColumnRun

# Feeds and flows that were meant to be the same are within this share, as measured.
_SAME_WITHIN = 0.05


@dataclass(frozen=True, eq=False)
class ServiceTime:
    """The `line` of the time (min) at which C/C0 reaches `share`, against the height (cm) of these runs.

    `n0` is the capacity per litre of bed (mg/L), and `k` the rate constant (L/(mg·min)). A bed below the
    `critical_height` (cm) breaks through at once. Each is None where the line or the dimensions do not give it.
    """

    names: list[str]
    share: float | None
    line: Line
    n0: Estimated | None
    k: float | None
    critical_height: float | None


def _same(one: float | None, other: float | None) -> bool:
    return one == other or bool(one and other and math.isclose(one, other, rel_tol=_SAME_WITHIN))


def _alike(one: ColumnRun, other: ColumnRun) -> bool:
    pairs = ((getattr(one.setup, name), getattr(other.setup, name)) for name in ("c0", "flow", "diameter"))
    return (one.solute, one.conditions) == (other.solute, other.conditions) and all(_same(*pair) for pair in pairs)


def height_series(runs: list[ColumnRun]) -> list[list[ColumnRun]]:
    """The groups of runs that differ in height, and in nothing else but the mass that goes with it."""
    groups: list[list[ColumnRun]] = []
    for run in (run for run in runs if run.setup.height and run.setup.mass != 0):
        group = next((own for own in groups if _alike(own[0], run)), [])
        groups += [] if group else [group]
        group.append(run)
    return [own for own in groups if len({run.setup.height for run in own}) > 1]


def _through_two(heights: np.ndarray, times: np.ndarray) -> Line:
    slope, intercept = (Estimated(float(own), math.nan, math.nan, math.nan) for own in np.polyfit(heights, times, 1))
    return Line(heights, times, slope, intercept, math.nan)


def service_time(runs: list[ColumnRun], times: list[float | None], share: float | None) -> ServiceTime | None:
    """Hutchins' straight line through the service times of beds of several heights.

        t = N0·H / (C0·u) − ln(C0/C − 1) / (k·C0)

    Parameters
    ----------
    runs : list of ColumnRun
        One of `height_series`. H is a bed's height (cm), and u its flow over its cross-section (cm/min).
    times : list
        When each reached C (min); None for one that did not.
    share : float or None
        C/C0.

    Returns
    -------
    ServiceTime or None
        None unless two heights have a time. Errors take three runs.

    References
    ----------
    Hutchins, R.A. (1973). Chem. Eng. 80(19), 133–138.
    """
    timed = [(run, time) for run, time in zip(runs, times, strict=True) if time]
    heights, minutes = np.array([run.setup.height for run, _ in timed], float), np.array([time for _, time in timed])
    if len(set(heights)) < 2:
        return None
    line = fit_line(heights, minutes) if len(timed) > 2 else _through_two(heights, minutes)
    slope, intercept, setup = line.slope.value, line.intercept.value, runs[0].setup
    n0 = line.slope.times(setup.c0 * setup.velocity, "mg/L") if setup.c0 and setup.velocity and slope > 0 else None
    has_delay = slope > 0 > intercept and share is not None and share < 1 / 2
    k = math.log(1 / share - 1) / (-intercept * setup.c0) if has_delay and share and setup.c0 else None
    return ServiceTime([run.name for run, _ in timed], share, line, n0, k, -intercept / slope if has_delay else None)
