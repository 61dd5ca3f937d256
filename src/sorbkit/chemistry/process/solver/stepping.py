"""A bed's course in time, by the backward differentiation formula of third order.

SciPy's integrators would take C itself as the unknown, which fails on steep isotherms (see `equilibria`). They would
also follow a front through every coarse cell, to an accuracy that the outlet never sees. Here the number of cells sets
the accuracy in time as well, so that one refinement tests both.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sorbkit.chemistry.process.solver.allowance import Allowance, OutOfWork
from sorbkit.chemistry.process.solver.cells import Cells
from sorbkit.chemistry.process.solver.grid import Grid
from sorbkit.chemistry.process.solver.problem import Problem

_ORDER = 3
# A step may err by this over the cube of the number of cells, and always by the least error, which is above the noise.
_ERROR_ON_ONE_CELL, _LEAST_ERROR = 30.0, 3e-7
# Inside the bed it may also err by this share of the profile's fourth difference: no less than the cells do.
_SHARE_OF_ROUGHNESS = 0.05
# Over a long step, a small error at the outlet is much solute. Its share of what the bed holds counts this many times.
_WEIGHT_OF_MASS = 50.0
# A solute that hardly stays in the bed is balanced against this share of all that was fed.
_LEAST_HELD = 0.01
# Newton's method stops after a correction of this many allowed errors, since what is left is far smaller.
# On a coarse grid that could leave noise which the steps would shrink to follow, so there is a cap.
_LAST_CORRECTION, _LARGEST_LAST_CORRECTION = 3.0, 0.004
# Steps this many times shorter than the longest so far may be following such noise. They are solved more strictly, by
# up to the second factor; and so are all planned steps.
_SUSPECT_SHORTENING, _STRICTEST = 10.0, 100.0
_MOST_ITERATIONS = 15
# Steps that grow faster than this make the formula unstable.
_MOST_GROWTH = 1.5
# The next step goes as the error to minus one over this. Theory's 4 makes the steps swing at a steep front.
_GENTLENESS = 6
# A step that errs by this many times the allowed, or that fails, is cut by the second factor and taken again.
_REJECTED, _CUT = 6.0, 3.0
# In this share of the residence time, nothing reaches the outlet.
_SHORTEST_FIRST_STEP = 1e-4
# A lone solute's level at the feed. From there the first step reaches every cell at once; from zero, one at a time.
_SATURATED = 2.0
# A correction may about double the highest level. One that goes this far below zero, or this high, has lost its way.
_DEEPEST_DIP, _HIGHEST_LEVEL = 0.3, 1e30
# A state is an array of (c, q, level) by solutes by cells.
_C, _Q, _LEVEL = range(3)


@dataclass(frozen=True)
class Moment:
    """The bed at one time (min). For each solute: C/C0 at the outlet, and the minutes of feed that the bed holds."""

    time: float
    outlet: np.ndarray
    held: np.ndarray

    @property
    def at_stake(self) -> np.ndarray:
        """The minutes of feed against which an error in the mass balance is measured."""
        return np.maximum(self.held, _LEAST_HELD * self.time)


@dataclass(frozen=True)
class _History:
    """The last few states, the newest last."""

    times: list[float]
    states: np.ndarray

    def after(self, step: float, state: np.ndarray) -> "_History":
        times = [*self.times[-_ORDER:], self.times[-1] + step]
        return _History(times, np.concatenate([self.states[-_ORDER:], state[None]]))


@dataclass(frozen=True)
class _Step:
    """A step's length and the state after it; and the error of each c and q, as the formula estimates it."""

    length: float
    state: np.ndarray
    errors: np.ndarray


class Stepper:
    """A clean bed on one grid, and its feed.

    Both courses give the bed after each step, without end. They step over the time well before `first_wanted` (min).
    """

    def __init__(self, problem: Problem, grid: Grid, allowance: Allowance) -> None:
        widths = grid.widths()
        self._problem, self._grid, self._cells, self._allowance = problem, grid, Cells(problem, widths), allowance
        # The minutes of feed that each cell's water, and its grains, hold when c and q are 1.
        self._water = (problem.residence_time - problem.delay) * widths
        self._grains = problem.filling_time[:, None] * widths
        self._allowed_error = _ERROR_ON_ONE_CELL / grid.cells**3 + _LEAST_ERROR
        self._last_correction = min(_LAST_CORRECTION * self._allowed_error, _LARGEST_LAST_CORRECTION)

    def adaptive_course(self, first_wanted: float) -> Iterator[Moment]:
        """In steps as long as their errors allow."""
        history = self._start(first_wanted)
        length = longest = history.times[0]
        while True:
            yield (moment := self._moment(history))
            while True:
                strictness = min(max(longest / (_SUSPECT_SHORTENING * length), 1), _STRICTEST)
                step = self._step(history, length, strictness)
                error = self._error(step, moment) if len(history.times) > _ORDER else 0.0
                if error < _REJECTED:
                    break
                length = step.length / _CUT
            history, longest = history.after(step.length, step.state), max(longest, step.length)
            length = step.length * (error + _MOST_GROWTH**-_GENTLENESS) ** (-1 / _GENTLENESS)

    def planned_course(self, first_wanted: float) -> Iterator[Moment]:
        """In steps that are a formula of the parameters, for a lone solute.

        Adaptive steps feel each cell that a steep front crosses, which makes the result rough in the parameters.
        """
        history = self._start(first_wanted)
        length, arrival = history.times[0], float(self._water.sum() + self._grains.sum())
        while True:
            yield self._moment(history)
            planned = min(self._grid.planned_step(history.times[-1], arrival), _MOST_GROWTH * length)
            step = self._step(history, planned, _STRICTEST)
            history, length = history.after(step.length, step.state), step.length

    def _start(self, first_wanted: float) -> _History:
        """The first step. The clean bed is left out of the history, since the feed's arrival is a jump."""
        problem, cells = self._problem, self._grid.cells
        soonest = min(first_wanted - problem.delay, problem.residence_time + problem.filling_time.min())
        length = max(soonest / cells**1.5, _SHORTEST_FIRST_STEP * problem.residence_time)
        clean = np.zeros((3, *self._grains.shape))
        while length > np.finfo(float).eps * problem.residence_time:
            for level in (clean[_LEVEL] + _SATURATED, clean[_LEVEL]):
                state = self._solve(clean, 1 / length, level, cells + 2 * _MOST_ITERATIONS, _STRICTEST)
                if state is not None:
                    return _History([length], state[None])
            length /= _CUT
        raise OutOfWork

    def _moment(self, history: _History) -> Moment:
        state = history.states[-1]
        held = state[_C] @ self._water + (state[_Q] * self._grains).sum(axis=1)
        return Moment(history.times[-1] + self._problem.delay, state[_C, :, -1], held)

    def _step(self, history: _History, length: float, strictness: float) -> _Step:
        """One step of this length, or a shorter one if that cannot be solved."""
        times, shape = history.times, history.states.shape[1:]
        states, recent = history.states.reshape(len(times), -1), times[-_ORDER:]
        while (time := times[-1] + length) > times[-1]:
            guess = (_lagrange_weights(times, time) @ states).reshape(shape)
            # The formula makes the time derivative pace·(state − past).
            pace = sum(1 / (time - own) for own in recent)
            weights = _lagrange_weights(recent, time) / (pace * (time - np.array(recent)))
            past = (weights @ states[-_ORDER:]).reshape(shape)
            state = self._solve(past, pace, np.maximum(guess[_LEVEL], 0), _MOST_ITERATIONS, strictness)
            if state is not None:
                return _Step(length, state, np.abs(state[:_LEVEL] - guess[:_LEVEL]) / (pace * (time - times[0])))
            length /= _CUT
        raise OutOfWork

    def _error(self, step: _Step, before: Moment) -> float:
        """A step's greatest error, over what is allowed."""
        profiles = step.state[:_LEVEL]
        # A displaced solute can rise far above its feed.
        allowed = self._allowed_error * np.maximum(profiles.max(axis=2), 1)
        roughness = np.abs(np.diff(profiles, 4)).max(axis=2)
        inside = step.errors.max(axis=2) / (allowed + _SHARE_OF_ROUGHNESS * roughness)
        at_outlet = step.errors[_C, :, -1] / allowed[_C] * (1 + _WEIGHT_OF_MASS * step.length / before.at_stake)
        return float(max(inside.max(), at_outlet.max()))

    def _solve(
        self, past: np.ndarray, pace: float, level: np.ndarray, iterations: int, strictness: float
    ) -> np.ndarray | None:
        """The state that balances every cell, by Newton's method from `level`; None if it is not found."""
        # The rate law is linear in q, which so goes this share of the way from its past to equilibrium.
        approach = (self._problem.rate / (self._problem.rate + pace))[:, None]
        per_c, per_q = pace * self._water, pace * approach * self._grains
        lowest = 2 * past[_LEVEL].min(initial=0) - _DEEPEST_DIP
        last_change = np.zeros(level.shape)
        for iteration in range(iterations):
            self._allowance.spend(self._grid.cells, solutes=len(level))
            partition = self._problem.equilibrium.partition(level)
            storage = per_c * (partition.c - past[_C]) + per_q * (partition.q - past[_Q])
            change = self._cells.correction(partition, storage, per_c, per_q)
            if change is None or not math.isfinite(size := np.abs(change).max()):
                return None
            if size < max(self._last_correction / strictness, _LEAST_ERROR):
                # Along the tangents, the balances hold to rounding: no solute is lost, however loose the tolerance.
                c = partition.c + (partition.c_slopes * change).sum(axis=1)
                q = partition.q + (partition.q_slopes * change).sum(axis=1)
                return np.array([c, past[_Q] + approach * (q - past[_Q]), level + change])
            if iteration > 1:
                # A cell that swings back goes at most half of the way, so that it cannot swing for ever.
                change = np.where(2 * change * last_change < -(last_change**2), -last_change / 2, change)
            highest = min(_SATURATED + 2 * level.max(), _HIGHEST_LEVEL)
            last_change = np.maximum(np.minimum(change, highest - level), lowest - level)
            level = level + last_change
        return None


def _lagrange_weights(times: list[float], time: float) -> np.ndarray:
    """The weights that carry values at `times` on to `time`, along the polynomial through them."""
    return np.array([math.prod([(time - other) / (own - other) for other in times if other != own]) for own in times])
