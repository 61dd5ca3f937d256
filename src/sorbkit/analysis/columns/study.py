"""All that a set of column runs shows."""

from contextlib import suppress
from dataclasses import dataclass, replace

from sorbkit.analysis.columns.calibration import CalibratedBed, calibrate_bed
from sorbkit.analysis.columns.cautions import cautions
from sorbkit.analysis.columns.constants import ColumnFit, named_fits
from sorbkit.analysis.columns.fits import FittedCurve, fit_curves
from sorbkit.analysis.columns.performance import Performance, Point, Thresholds, performance
from sorbkit.analysis.columns.service_time import ServiceTime, height_series, service_time
from sorbkit.experiments.column_runs import ColumnRun, ColumnRuns
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message

# A calibration takes about a second, so only the first runs get one.
MOST_CALIBRATED = 12


def _time(point: Point | None) -> float | None:
    return point.time if point else None


@dataclass(frozen=True, eq=False)
class RunResult:
    """One run's results. `curves` are the three that differ, and `fits` the five equations that they are known as."""

    run: ColumnRun
    performance: Performance
    curves: dict[str, FittedCurve]
    fits: dict[str, ColumnFit]
    calibration: CalibratedBed | None
    remarks: list[Message]

    @property
    def name(self) -> str:
        return self.run.name

    @property
    def capacity(self) -> float | None:
        """By integration, in mg/g."""
        return self.performance.capacity

    @property
    def breakthrough_time(self) -> float | None:
        return _time(self.performance.breakthrough)

    @property
    def half_time(self) -> float | None:
        return _time(self.performance.half)

    @property
    def exhaustion_time(self) -> float | None:
        return _time(self.performance.exhaustion)

    @property
    def best_curve(self) -> str | None:
        """That with the least AICc; or the least error, where there are too few points for any to have one."""
        scored = {name: own.aicc for name, own in self.curves.items() if own.aicc is not None}
        scores = scored or {name: own.fit.sse for name, own in self.curves.items()}
        return min(scores, key=scores.__getitem__, default=None)


@dataclass(frozen=True, eq=False)
class ColumnStudy:
    """`freundlich_n` is Clark's n, if it was given."""

    source: ColumnRuns
    thresholds: Thresholds
    freundlich_n: float | None
    runs: list[RunResult]
    service_times: list[ServiceTime]


def _competes(run: ColumnRun, runs: list[ColumnRun]) -> bool:
    """Whether another solute was measured in the same run, which a simulation of this one alone would leave out."""
    return any(
        other.solute != run.solute and other.place == run.place and replace(other.setup, c0=run.setup.c0) == run.setup
        for other in runs
    )


def _calibrations(runs: list[ColumnRun]) -> dict[ColumnRun, CalibratedBed]:
    """Of the runs that allow one. A run that does not has its other results all the same."""
    calibrations: dict[ColumnRun, CalibratedBed] = {}
    for run in runs:
        with suppress(InputError):
            if len(calibrations) < MOST_CALIBRATED and not _competes(run, runs):
                calibrations[run] = calibrate_bed(run)
    return calibrations


def _result(
    run: ColumnRun,
    runs: list[ColumnRun],
    thresholds: Thresholds,
    freundlich_n: float | None,
    calibration: CalibratedBed | None,
) -> RunResult:
    found = performance(run, thresholds)
    curves = {} if run.share is None else fit_curves(run.x, run.share, freundlich_n)
    fits = named_fits(run, curves, freundlich_n)
    return RunResult(run, found, curves, fits, calibration, [*run.remarks, *cautions(run, found, thresholds, runs)])


def analyse_columns(source: ColumnRuns, thresholds: Thresholds, freundlich_n: float | None = None) -> ColumnStudy:
    if freundlich_n is not None and not 1 < freundlich_n < 100:
        template = "Clark's equation needs a Freundlich n above 1 and below 100, as in q = KF·C^(1/n); not {n:g}."
        raise InputError("bad_option", template, n=freundlich_n)
    calibrations = _calibrations(source.runs)
    results = {run: _result(run, source.runs, thresholds, freundlich_n, calibrations.get(run)) for run in source.runs}
    lines = [
        service_time(runs, [results[run].breakthrough_time for run in runs], thresholds.breakthrough_share(runs[0]))
        for runs in height_series(source.runs)
    ]
    return ColumnStudy(source, thresholds, freundlich_n, list(results.values()), list(filter(None, lines)))
