"""What a run shows without any equation: its times, its capacity, and its transfer zone."""

from dataclasses import dataclass

import numpy as np

from sorbkit.chemistry.process.bed import ML_PER_L
from sorbkit.experiments.column_runs import Axis, ColumnRun
from sorbkit.system.errors import InputError

# The usual thresholds of C/C0.
BREAKTHROUGH, EXHAUSTION = 0.05, 0.95


@dataclass(frozen=True)
class Thresholds:
    """C/C0 at breakthrough and at exhaustion. A `limit` (mg/L) takes the place of the first."""

    breakthrough: float = BREAKTHROUGH
    exhaustion: float = EXHAUSTION
    limit: float | None = None

    def __post_init__(self) -> None:
        if not 0 < self.breakthrough < self.exhaustion < 1:
            raise InputError(
                "bad_threshold",
                "breakthrough ({breakthrough:g}) must be above 0, and below exhaustion ({exhaustion:g}), which must be "
                "below 1.",
                breakthrough=self.breakthrough,
                exhaustion=self.exhaustion,
            )
        if self.limit is not None and not self.limit > 0:
            raise InputError("bad_threshold", "the limit must be above zero, not {limit:g}.", limit=self.limit)

    def breakthrough_share(self, run: ColumnRun) -> float | None:
        if self.limit is None:
            return self.breakthrough
        return self.limit / run.setup.c0 if run.setup.c0 else None


@dataclass(frozen=True)
class Point:
    """A place on a curve: `x`, `time` (min), `volume` (L) and `bed_volumes`, and the `uptake` so far (mg/g)."""

    x: float
    time: float | None
    volume: float | None
    bed_volumes: float | None
    uptake: float | None


@dataclass(frozen=True)
class Performance:
    """A point is None if it was not reached, or cannot be told.

    `adsorbed` is in mg, and `capacity` in mg/g, both over the whole run. They are `is_lower_bound` if the bed was not
    spent at its end, where C/C0 was `last_share`. `removal` (%) is up to exhaustion, or else to the end.
    `transfer_zone` is in cm, and `transfer_share` is that over the bed's height.
    """

    breakthrough: Point | None
    half: Point | None
    exhaustion: Point | None
    end: Point
    adsorbed: float | None = None
    capacity: float | None = None
    is_lower_bound: bool | None = None
    last_share: float | None = None
    removal: float | None = None
    transfer_zone: float | None = None
    transfer_share: float | None = None


def crossing(x: np.ndarray, y: np.ndarray, level: float) -> float | None:
    """Where a noisy curve passes a level for good; None if it does not.

    That is the place which leaves fewest points on the wrong side: above the level before it, or below it after. Of
    several such, it is the last. So a spike is no breakthrough, and a dip does not undo one. Between the two points on
    either side the curve is a line, and before its first point it starts from zero.

    Examples
    --------
    >>> crossing(np.arange(7.0), np.array([0, 0.9, 0, 0, 0.25, 0.75, 1]), 0.5)
    4.5
    """
    wrong = np.append(0, np.cumsum(np.where(y >= level, 1, -1)))
    first = len(wrong) - 1 - int(np.argmin(wrong[::-1]))
    if first == len(y):
        return None
    before = (x[first - 1], y[first - 1]) if first else (0.0, 0.0)
    return float(np.interp(level, [before[1], y[first]], [before[0], x[first]]))


def retained(x: np.ndarray, share: np.ndarray, end: float) -> float:
    """∫(1 − C/C0) dx from zero to `end`, by trapezoids. Before its first point the curve starts from zero."""
    if x[0] > 0:
        x, share = np.append(0, x), np.append(0, share)
    grid = np.append(x[x < end], end)
    return float(np.trapezoid(1 - np.interp(grid, x, share), grid))


def _times(value: float, factor: float | None) -> float | None:
    return value * factor if factor else None


def _adsorbed(run: ColumnRun, end: float) -> float | None:
    """In mg: what went in and did not come out, less what the water between the grains holds."""
    litres, setup = run.per_x(Axis.VOLUME), run.setup
    if run.share is None or not litres or not setup.c0:
        return None
    in_pores = (setup.porosity or 0) * (setup.bed_volume or 0) / ML_PER_L
    return setup.c0 * max(retained(run.x, run.share, end) * litres - in_pores, 0)


def _point(run: ColumnRun, x: float) -> Point:
    adsorbed = _adsorbed(run, x)
    uptake = adsorbed / run.setup.mass if adsorbed is not None and run.setup.mass else None
    time, volume, bed_volumes = (_times(x, run.per_x(own)) for own in (Axis.TIME, Axis.VOLUME, Axis.BED_VOLUMES))
    return Point(x, time, volume, bed_volumes, uptake)


def _reached(run: ColumnRun, values: np.ndarray | None, level: float) -> Point | None:
    x = None if values is None else crossing(run.x, values, level)
    return None if x is None else _point(run, x)


def last_share(share: np.ndarray) -> float:
    """C/C0 at the end: the last point, or the median of a logger's last fiftieth."""
    return float(np.median(share[-max(len(share) // 50, 1) :]))


def performance(run: ColumnRun, thresholds: Thresholds) -> Performance:
    """A run's times, and its capacity by integration.

        q = C0·Q·∫(1 − C/C0) dt / m,   transfer zone = H·(1 − tb/te)

    Parameters
    ----------
    run : ColumnRun
    thresholds : Thresholds
        They set the times of breakthrough, tb, and of exhaustion, te.

    Returns
    -------
    Performance
        With None for whatever needs a dimension that the run lacks.

    Examples
    --------
    A straight rise from 100 to 300 min holds back 200 min of the feed, or 200 min × 5 mL/min × 50 mg/L = 50 mg:

    >>> from sorbkit.experiments.column_runs import Setup
    >>> minutes, share = np.array([0.0, 100, 300, 400]), np.array([0.0, 0, 1, 1])
    >>> run = ColumnRun("", "", Axis.TIME, minutes, share, 50 * share, Setup(c0=50, flow=5, mass=2))
    >>> found = performance(run, Thresholds())
    >>> found.capacity, found.breakthrough.time, found.half.time
    (25.0, 110.0, 200.0)
    """
    end, share = _point(run, float(run.x[-1])), run.share
    if thresholds.limit is None:
        breakthrough = _reached(run, share, thresholds.breakthrough)
    else:
        breakthrough = _reached(run, run.outlet, thresholds.limit)
    if share is None:
        return Performance(breakthrough, None, None, end)
    exhaustion = _reached(run, share, thresholds.exhaustion)
    served = (exhaustion or end).x
    has_zone = breakthrough and exhaustion and breakthrough.x < exhaustion.x
    zone = 1 - breakthrough.x / exhaustion.x if has_zone and breakthrough and exhaustion else None
    return Performance(
        breakthrough,
        _reached(run, share, 1 / 2),
        exhaustion,
        end,
        adsorbed=_adsorbed(run, end.x),
        capacity=end.uptake,
        is_lower_bound=crossing(run.x, share, EXHAUSTION) is None,
        last_share=last_share(share),
        removal=100 * retained(run.x, share, served) / served if served else None,
        transfer_zone=_times(zone, run.setup.height) if zone else None,
        transfer_share=zone,
    )
