"""Calibrate the simulated bed, `chemistry.process.breakthrough`, by measured runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from sorbkit.analysis.columns.constants import from_logarithm
from sorbkit.analysis.columns.performance import BREAKTHROUGH, crossing, retained
from sorbkit.analysis.columns.sampling import independent_points, thinned
from sorbkit.analysis.curves.least_squares import Parameter, normal_inverse
from sorbkit.chemistry.process.bed import ML_PER_L, USUAL_DISPERSIVITY, USUAL_POROSITY, Bed
from sorbkit.chemistry.process.breakthrough import breakthrough
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.experiments.column_runs import ColumnRun
from sorbkit.system.display import listed
from sorbkit.system.errors import InputError, at_place
from sorbkit.system.remedies import Remedy
from sorbkit.tables.column_runs.facts import FACTS

# Without an isotherm, Langmuir's is taken with k·C0 = 4: a separation factor of 0.2, in the middle of the favourable.
USUAL_K_TIMES_C0 = 4.0
_NEEDED = ("c0", "flow", "mass", "height", "diameter")
# The grid of starts: the capacity over what the runs were seen to hold, and the rate times the time that this took.
_CAPACITIES, _RATES = (1.0, 4.0), (0.3, 3.0, 30.0)
# The fit stays within these. Beyond them a curve no longer changes, so a value that reaches one is not identified.
_CAPACITY_RANGE, _RATE_RANGE = (0.05, 200.0), (1e-3, 300.0)
# A fit starts on so many cells, and is repeated on twice as many while its curves move by over the tolerance in C/C0.
_FIRST_CELLS, _MOST_CELLS, _TOLERANCE = 24, 384, 0.005
# In the logarithms: the step of a derivative, which stands clear of the solver's own error; and when to stop.
_STEP, _CLOSE_ENOUGH, _MOST_EVALUATIONS = 0.01, 1e-4, 30
# A variance of a logarithm that leaves its value unknown.
_UNKNOWN = 100.0


@dataclass(frozen=True, eq=False)
class CalibratedBed:
    """The `isotherm` and the `rate` (1/min) with which the simulated bed follows some measured runs.

    `covariance` is that of ln qmax and ln rate, in that order, with so many degrees of `freedom`. It tells how closely
    these runs fix them, and not how well they carry over to another bed. `rmse` is in C/C0. `c0` (mg/L) is the first
    run's feed, and `dispersivity` (cm) is as it was given.
    """

    isotherm: Isotherm
    rate: float
    covariance: np.ndarray
    freedom: float
    rmse: float
    c0: float
    dispersivity: float = USUAL_DISPERSIVITY

    @property
    def capacity(self) -> float:
        """The uptake in equilibrium with the feed (mg/g). Unlike qmax, it hardly depends on the isotherm's shape."""
        return float(self.isotherm.uptake(self.c0))

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The `capacity` and the `rate`, with their 95% intervals."""
        of_capacity, of_rate = np.sqrt(self.covariance.diagonal()).tolist()
        return {
            "capacity": from_logarithm(math.log(self.capacity), of_capacity, self.freedom, "mg/g"),
            "rate": from_logarithm(math.log(self.rate), of_rate, self.freedom, "1/min"),
        }

    def outlet(self, bed: Bed, c0: float, times: np.ndarray, cells: int | None = None) -> np.ndarray:
        """C/C0 of any bed of this adsorbent, fed with `c0` (mg/L), at these times (min)."""
        return _outlet(self.isotherm, self.rate, bed, c0, times, cells)


def _outlet(isotherm: Isotherm, rate: float, bed: Bed, c0: float, times: np.ndarray, cells: int | None) -> np.ndarray:
    return breakthrough({"solute": isotherm}, {"solute": c0}, bed, rate, times, cells=cells).to_numpy()[:, 0]


def bed_of(run: ColumnRun, dispersivity: float = USUAL_DISPERSIVITY) -> Bed:
    """A run's bed, if it has all that a simulation needs."""
    setup = run.setup
    if missing := [name for name in _NEEDED if getattr(setup, name) is None]:
        raise InputError(
            "missing_dimensions",
            "a simulated bed needs the run's {words}.",
            Remedy.STATE_BED,
            words=listed(FACTS[name].words for name in missing),
            constants={name: FACTS[name].example for name in missing},
        )
    flow, mass, height, diameter = (getattr(setup, name) for name in _NEEDED[1:])
    bed = Bed(height, diameter, mass, setup.porosity or USUAL_POROSITY, flow)
    return replace(bed, dispersion=dispersivity * bed.velocity)


@dataclass(frozen=True, eq=False)
class _Measured:
    """A run, with the uptake that it was seen to reach (mg/g) and the minutes of its feed that this amounts to."""

    bed: Bed
    c0: float
    times: np.ndarray
    share: np.ndarray
    uptake: float
    minutes: float

    @classmethod
    def of(cls, run: ColumnRun, dispersivity: float) -> "_Measured":
        with at_place(run.name):
            bed, c0, times = bed_of(run, dispersivity), run.setup.c0, run.times
            assert c0 and times is not None and run.share is not None
            if crossing(times, run.share, BREAKTHROUGH) is None:
                raise InputError(
                    "no_breakthrough", "the bed never broke through, so its capacity and rate cannot be told."
                )
        minutes = max(retained(times, run.share, times[-1]), times[-1] / 100)
        return cls(bed, c0, *thinned(times, run.share), minutes * c0 * bed.flow / ML_PER_L / bed.mass, minutes)


class _Problem:
    """Residuals as a function of ln qmax and ln rate. Each run has the same weight, however many points it has."""

    def __init__(self, runs: list[_Measured], shape: Isotherm) -> None:
        self.runs, self.shape = runs, shape
        qmax = [shape.qmax * run.uptake / shape.uptake(run.c0) for run in runs]
        self.seen = np.log([qmax, [1 / run.minutes for run in runs]])

    def residuals(self, logs: np.ndarray, cells: int) -> np.ndarray:
        isotherm, rate = replace(self.shape, qmax=math.exp(logs[0])), math.exp(logs[1])
        return np.concatenate(
            [
                (_outlet(isotherm, rate, run.bed, run.c0, run.times, cells) - run.share)
                / math.sqrt(len(run.times) * len(self.runs))
                for run in self.runs
            ]
        )

    def slopes(self, logs: np.ndarray, cells: int) -> np.ndarray:
        steps = _STEP * np.eye(2)
        return np.column_stack(
            [self.residuals(logs + own, cells) - self.residuals(logs - own, cells) for own in steps]
        ) / (2 * _STEP)

    def start(self) -> np.ndarray:
        starts = [self.seen.mean(axis=1) + np.log(own) for own in product(_CAPACITIES, _RATES)]
        return min(starts, key=lambda logs: (self.residuals(logs, _FIRST_CELLS) ** 2).sum())

    @property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        low, high = np.log([_CAPACITY_RANGE, _RATE_RANGE]).T
        return self.seen.min(axis=1) + low, self.seen.max(axis=1) + high

    def moves_on_a_finer_grid(self, logs: np.ndarray, cells: int) -> bool:
        scales = np.concatenate([np.full(len(run.times), len(run.times) * len(self.runs)) for run in self.runs]) ** 0.5
        return bool((np.abs(self.residuals(logs, 2 * cells) - self.residuals(logs, cells)) * scales).max() > _TOLERANCE)


def calibrate_bed(
    runs: ColumnRun | Sequence[ColumnRun], isotherm: Isotherm | None = None, *, dispersivity: float = USUAL_DISPERSIVITY
) -> CalibratedBed:
    """Fit the simulated bed's capacity and rate to the outlet of one measured run, or of several at once.

    ln qmax and ln rate minimise the mean squared error of C/C0. With J the derivatives of the residuals r by those two,
    their covariance is (JᵀJ)⁻¹·Σr²/(n − 2). Here n counts only the independent points: see `independent_points`.

    Parameters
    ----------
    runs : ColumnRun, or a list of them
        Of one solute alone, on one adsorbent. Each needs its C0, flow, mass, height and diameter, and must have broken
        through. A porosity that is not known is taken as 0.4.
    isotherm : Isotherm, optional
        Its k and n are kept, and its qmax is fitted. By default Langmuir's, with k·C0 = 4. One run cannot tell the
        isotherm's shape from the rate, so the result holds best at the same C0.
    dispersivity : float, default 0.1
        The dispersion over the velocity (cm), so that one value serves runs at several flows.

    Returns
    -------
    CalibratedBed

    Raises
    ------
    InputError
        If a run lacks a dimension, has an impossible bed, or never broke through.

    Examples
    --------
    A simulated run gives back the values that made it:

    >>> from sorbkit.experiments.column_runs import Axis, Setup
    >>> lead, minutes = Isotherm(qmax=60, k=0.2), np.linspace(0, 3600, 31)
    >>> share = breakthrough({"Pb": lead}, {"Pb": 20}, Bed(10, 1.5, 6, flow=8), 0.004, minutes)["Pb"].to_numpy()
    >>> run = ColumnRun("", "", Axis.TIME, minutes, share, None, Setup(20, flow=8, mass=6, height=10, diameter=1.5))
    >>> found = calibrate_bed(run, Isotherm(qmax=1, k=0.2))
    >>> round(found.isotherm.qmax), round(found.rate, 4)
    (60, 0.004)
    """
    measured = [_Measured.of(run, dispersivity) for run in ([runs] if isinstance(runs, ColumnRun) else runs)]
    c0 = measured[0].c0
    problem = _Problem(measured, isotherm or Isotherm(1.0, USUAL_K_TIMES_C0 / c0))
    logs, cells = problem.start(), _FIRST_CELLS
    while True:
        solution = least_squares(
            problem.residuals,
            logs,
            problem.slopes,
            problem.bounds,
            xtol=_CLOSE_ENOUGH,
            ftol=_CLOSE_ENOUGH,
            max_nfev=_MOST_EVALUATIONS,
            args=(cells,),
        )
        logs = solution.x
        if cells >= _MOST_CELLS or not problem.moves_on_a_finer_grid(logs, cells):
            break
        cells *= 2
    freedom, squares = independent_points(solution.fun, 2) - 2, float(solution.fun @ solution.fun)
    covariance = normal_inverse(solution.jac, 1.0) * squares / freedom
    is_at_a_bound = np.isclose(logs, problem.bounds, rtol=0, atol=10 * _STEP).any(axis=0)
    covariance += np.diag(_UNKNOWN * is_at_a_bound)
    qmax, rate = np.exp(logs).tolist()
    return CalibratedBed(
        replace(problem.shape, qmax=qmax), rate, covariance, freedom, math.sqrt(squares), c0, dispersivity
    )
