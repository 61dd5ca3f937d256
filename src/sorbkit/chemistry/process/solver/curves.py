"""The outlet of a bed as a curve, and the search for a grid that is fine enough."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import isotonic_regression

from sorbkit.chemistry.process.solver.allowance import Allowance, OutOfWork
from sorbkit.chemistry.process.solver.grid import Grid
from sorbkit.chemistry.process.solver.problem import Problem
from sorbkit.chemistry.process.solver.stepping import Stepper
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message, log

# About half a minute.
_ALLOWED_WORK = 8e7
# The first grid has this many cells, or so many for each factor of e by which the front is narrower than the bed.
_FEWEST_CELLS, _CELLS_PER_E_FOLD = 20, 5
# Two grids can agree at a few times by luck, so between those they must agree within this many tolerances.
_BETWEEN_TIMES = 10
# The mass balance must close to this share of the tolerance: by default, to 0.08%.
_OF_BALANCE = 0.16
# A curve that misses the tolerance is still of use if it is this near in C/C0, when moved by up to this share in time.
_USABLE_ERROR, _USABLE_SHIFT = 0.05, 0.005


@dataclass(frozen=True)
class Curve:
    """C/C0 at the outlet, on one grid. `times` are the ends of its steps (min)."""

    cells: int
    times: np.ndarray
    outlet: PchipInterpolator
    # Each solute's highest C/C0, and no less than 1.
    peak: np.ndarray
    # The most by which what the curve says has stayed differs from what the bed holds, as a share of that.
    imbalance: float

    @classmethod
    def of(
        cls, problem: Problem, cells: int, wanted: np.ndarray, allowance: Allowance, smooth: bool = False
    ) -> "Curve":
        stepper = Stepper(problem, Grid.of(problem, cells), allowance)
        # When the fronts of rivals will arrive is not known beforehand, so their steps cannot be planned.
        course = stepper.planned_course if smooth and len(problem.solutes) == 1 else stepper.adaptive_course
        moments, end = [], wanted.max()
        for moment in course(wanted.min()):
            moments.append(moment)
            # A spline's last piece has another form than the rest, so it is kept beyond the times wanted.
            if len(moments) > 2 and moments[-2].time >= end:
                break
        times = np.array([moment.time for moment in moments])
        ratios = np.maximum([moment.outlet for moment in moments], 0)
        if len(problem.solutes) == 1:
            # A lone solute can only rise, and only to its feed. Ripples are levelled so that its mass is kept.
            ratios = np.minimum(isotonic_regression(ratios[:, 0], weights=np.gradient(times)).x, 1)[:, None]
        # Slopes far ahead of a front are so small that the spline's mean of their inverses overflows, harmlessly.
        with np.errstate(over="ignore"):
            outlet = PchipInterpolator(times, ratios)
        first, last = moments[0], moments[-1]
        stayed = last.time - first.time - outlet.integrate(first.time, last.time)
        imbalance = (np.abs(first.held + stayed - last.held) / last.at_stake).max()
        return cls(cells, times, outlet, np.maximum(ratios.max(axis=0), 1), imbalance)

    def at(self, times: np.ndarray) -> np.ndarray:
        """C/C0, of shape (times, solutes)."""
        return np.maximum(self.outlet(np.clip(times, self.times[0], self.times[-1])), 0)

    def distance(self, other: "Curve", times: np.ndarray, shift: float = 0.0) -> float:
        """The most by which the curves differ at these times, if the other may be early or late by a share `shift`."""
        own, near = self.at(times), [other.at(times * (1 + late)) for late in {-shift, 0.0, shift}]
        outside = np.maximum(own - np.max(near, axis=0), np.min(near, axis=0) - own)
        return (outside / self.peak).max(initial=0)


def fixed_curve(problem: Problem, wanted: np.ndarray, cells: int) -> Curve:
    """The curve on so many cells, whatever its error."""
    try:
        return Curve.of(problem, cells, wanted, Allowance(_ALLOWED_WORK), smooth=True)
    except OutOfWork:
        raise InputError("bed_too_slow", "this bed takes too long to solve on {cells} cells.", cells=cells) from None


def refined_curve(problem: Problem, wanted: np.ndarray, tolerance: float) -> Curve:
    """The first curve that is within the tolerance of the one on half as many cells.

    If twice the cells at least halve the error, that distance is no less than the error of the finer curve.
    """
    allowance, curves = Allowance(_ALLOWED_WORK), []
    with suppress(OutOfWork):
        for cells in allowance.grids(max(_FEWEST_CELLS, round(-_CELLS_PER_E_FOLD * math.log(problem.front_width)))):
            curves.append(Curve.of(problem, cells, wanted, allowance))
            if len(curves) > 1 and _error(curves[-1], curves[-2], wanted) <= tolerance:
                return curves[-1]
    error = curves[-1].distance(curves[-2], wanted, _USABLE_SHIFT) if len(curves) > 1 else math.inf
    if not error <= max(_USABLE_ERROR, tolerance):
        raise InputError(
            "front_too_sharp",
            "the fronts of {solutes} are too sharp to follow: the curves would be off by over {usable:g} in C/C0. "
            "Are the rate (1/min) and the isotherms (mg/g and L/mg) in the right units?",
            solutes=problem.solutes,
            usable=_USABLE_ERROR,
        )
    log.warning(
        Message(
            "breakthrough_unsettled",
            "The curves of {solutes} did not reach the tolerance of {tolerance:g} in the time allowed. They are good "
            "to about {error:.2g} in C/C0, and steep fronts to {shift:.1%} in time.",
            solutes=problem.solutes,
            tolerance=tolerance,
            error=max(error, tolerance),
            shift=_USABLE_SHIFT,
        )
    )
    return curves[-1]


def _error(finer: Curve, coarser: Curve, wanted: np.ndarray) -> float:
    between = finer.times[(finer.times > wanted.min()) & (finer.times < wanted.max())]
    return max(
        finer.distance(coarser, wanted),
        finer.distance(coarser, between) / _BETWEEN_TIMES,
        finer.imbalance / _OF_BALANCE,
    )
