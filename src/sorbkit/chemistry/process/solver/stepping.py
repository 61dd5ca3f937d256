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
_MOST_ITERATIONS = 15
# Steps that grow faster than this make the formula unstable.
_MOST_GROWTH = 1.5
# A step is taken again only if it errs by this many times the allowed. Each repeat is a small jump in the result as a
# function of the parameters, which a fit would feel.
_REJECTED = 6.0
# A step that fails or is rejected is cut by this factor.
_CUT = 3.0
# In this share of the residence time, nothing reaches the outlet.
_SHORTEST_FIRST_STEP = 1e-4
# A lone solute's level at the feed. The first step starts from there, so that it reaches every cell at once.
_SATURATED = 2.0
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


class Stepper:
    """A clean bed on a fixed grid, and its feed. A front narrower than `finest` of the height need not be drawn."""

    def __init__(self, problem: Problem, cells: int, allowance: Allowance, finest: float = 0.0) -> None:
        self._problem, self._cells, self._allowance = problem, Cells(problem, cells, finest), allowance
        self._shape = (3, len(problem.solutes), cells)
        # The minutes of feed that each cell's water, and its grains, hold when c and q are 1.
        self._water = (problem.residence_time - problem.delay) * self._cells.widths
        self._grains = problem.filling_time[:, None] * self._cells.widths
        self._allowed_error = _ERROR_ON_ONE_CELL / cells**3 + _LEAST_ERROR

    def moments(self, first_wanted: float) -> Iterator[Moment]:
        """The bed after each step, without end. What happens well before `first_wanted` (min) is stepped over."""
        problem, cells = self._problem, self._shape[-1]
        soonest = min(first_wanted - problem.delay, problem.residence_time + problem.filling_time.min())
        step = max(soonest / cells**1.5, _SHORTEST_FIRST_STEP * problem.residence_time)
        clean, saturated = np.zeros(self._shape), np.full(self._shape[1:], _SATURATED)
        while (state := self._solve(clean, 1 / step, saturated, cells + _MOST_ITERATIONS)) is None:
            step /= _CUT
        # The clean bed is left out of the history, since the feed's arrival is a jump.
        times, states = [step], state[None]
        while True:
            held = state[_C] @ self._water + (state[_Q] * self._grains).sum(axis=1)
            moment = Moment(times[-1] + problem.delay, state[_C, :, -1], held)
            yield moment
            while (taken := self._step(times, states, step, moment.at_stake)) is None:
                step /= _CUT
            state, error = taken
            times, states = [*times[-_ORDER:], times[-1] + step], np.concatenate([states[-_ORDER:], state[None]])
            # A gentle power, and a smooth cap, keep the steps smooth in the parameters.
            power = _ORDER + 3
            step *= (error + _MOST_GROWTH**-power) ** (-1 / power)

    def _step(
        self, times: list[float], states: np.ndarray, step: float, at_stake: np.ndarray
    ) -> tuple[np.ndarray, float] | None:
        """The state after a step, and its error over the allowed; None if the step is too long."""
        time = times[-1] + step
        if time == times[-1]:
            raise OutOfWork
        history, recent = states.reshape(len(times), -1), times[-_ORDER:]
        guess = (_lagrange_weights(times, time) @ history).reshape(self._shape)
        # The formula makes the time derivative pace·(state − past).
        pace = sum(1 / (time - own) for own in recent)
        weights = _lagrange_weights(recent, time) / (pace * (time - np.array(recent)))
        past = (weights @ history[-_ORDER:]).reshape(self._shape)
        state = self._solve(past, pace, np.maximum(guess[_LEVEL], 0), _MOST_ITERATIONS)
        if state is None:
            return None
        if len(times) <= _ORDER:
            return state, 0.0

        profiles = state[:_LEVEL]
        # A displaced solute can rise far above its feed.
        allowed = self._allowed_error * np.maximum(profiles.max(axis=2), 1)
        errors = np.abs(profiles - guess[:_LEVEL]) / (pace * (time - times[0]))
        roughness = np.abs(np.diff(profiles, 4)).max(axis=2)
        inside = errors.max(axis=2) / (allowed + _SHARE_OF_ROUGHNESS * roughness)
        at_outlet = errors[_C, :, -1] / allowed[_C] * (1 + _WEIGHT_OF_MASS * step / at_stake)
        error = max(inside.max(), at_outlet.max())
        return (state, error) if error < _REJECTED else None

    def _solve(self, past: np.ndarray, pace: float, level: np.ndarray, iterations: int) -> np.ndarray | None:
        """The state that balances every cell, by Newton's method from `level`; None if it is not found."""
        # The rate law is linear in q, which so goes this share of the way from its past to equilibrium.
        approach = (self._problem.rate / (self._problem.rate + pace))[:, None]
        per_c, per_q = pace * self._water, pace * approach * self._grains
        highest = 2 * (_SATURATED + past[_LEVEL].max())
        last_change = np.zeros(level.shape)
        for iteration in range(iterations):
            self._allowance.spend(cells=level.shape[1], solutes=len(level))
            partition = self._problem.equilibrium.partition(level)
            storage = per_c * (partition.c - past[_C]) + per_q * (partition.q - past[_Q])
            change = self._cells.correction(partition, storage, per_c, per_q)
            if change is None or not math.isfinite(size := np.abs(change).max()):
                return None
            if size < min(_LAST_CORRECTION * self._allowed_error, _LARGEST_LAST_CORRECTION):
                # Along the tangents, the balances hold to rounding: no solute is lost, however loose the tolerance.
                c = partition.c + (partition.c_slopes * change).sum(axis=1)
                q = partition.q + (partition.q_slopes * change).sum(axis=1)
                return np.array([c, past[_Q] + approach * (q - past[_Q]), level + change])
            if iteration > 1:
                # A cell that swings back goes at most half of the way, so that it cannot swing for ever.
                change = np.where(2 * change * last_change < -(last_change**2), -last_change / 2, change)
            last_change = np.minimum(change, highest - level)
            level = level + last_change
        return None


def _lagrange_weights(times: list[float], time: float) -> np.ndarray:
    """The weights that carry values at `times` on to `time`, along the polynomial through them."""
    return np.array([math.prod([(time - other) / (own - other) for other in times if other != own]) for own in times])
