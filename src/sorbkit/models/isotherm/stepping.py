"""Gauss–Newton steps, for the fit of a table and of a few assays alike.

The response is linearised where the parameters stand, the linear problem is solved exactly, and the parameters move
towards its solution. Left alone they would swing to and fro, so each material's step is limited.
"""

from dataclasses import dataclass, field

import numpy as np

from sorbkit.models.isotherm.flasks import Flasks
from sorbkit.models.isotherm.response import respond
from sorbkit.models.scale import Scale

# More steps changed no score on the public tables.
STEPS = 12
# The first steps add this much to the noise variance, and each one less, so that no flask is trusted from far away.
_FIRST_DOUBT, _DOUBT_KEPT = 0.3, 0.48
# The last steps have no such doubt and learn no variances, so that the parameters settle.
SETTLING_STEPS = 2
# A material's step is halved, up to this often, while the linearisation is off by more than this on the scale.
_HALVINGS, _MOST_OFF = 5, 0.15
# A material that turns back takes shorter steps, and one that keeps on lengthens them again.
_SHORTER, _LONGER = 0.6, 1.3
# In telling whether it turns, moves that no flask sees count this much beside those that they do.
_UNSEEN_WEIGHT = 0.05
# Noise is Student's t with these degrees of freedom, so that a stray flask or a contradicting series counts little.
FREEDOM = 3.0


def doubt(step: int) -> float:
    return _FIRST_DOUBT * _DOUBT_KEPT**step if step < STEPS - SETTLING_STEPS else 0.0


def trust(residual: np.ndarray, leverage: np.ndarray, used: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """What each flask's `expected` noise variance is divided by: the EM weight of Lange, Little and Taylor (1989).

    The `residual` and the `leverage` are those of a fit that `used` other noise variances.
    """
    squared_misses = residual**2 + np.maximum(leverage, 0) * used
    return (FREEDOM + 1) / (FREEDOM + squared_misses / expected)


def distrust_cost(trusted: np.ndarray) -> np.ndarray:
    """What a weight other than 1 adds to −2·ln(probability) under Student's t."""
    return FREEDOM * (trusted - 1 - np.log(trusted))


@dataclass(eq=False)
class Walker:
    """Each flask's parameters `theta` on their way, and its linearisation there.

    `measured` and `fitted` are q on the scale. The flasks of one `material` take steps of one length.
    """

    flasks: Flasks
    measured: np.ndarray
    material: np.ndarray
    scale: Scale
    theta: np.ndarray
    fitted: np.ndarray = field(init=False)
    slopes: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self._last_move, self._stride = np.zeros_like(self.theta), np.ones(self.material.max() + 1)
        self._linearise(None)

    def _linearise(self, start: np.ndarray | None) -> None:
        self.response = respond(self.theta, self.flasks, start)
        self.fitted = self.scale.forward(self.response.q, self.flasks.ceiling)
        self.slopes = self.response.slopes(self.scale, self.flasks)

    def targets(self, origin: np.ndarray) -> np.ndarray:
        """What slopes·(theta − origin) would have to be for each flask to be met."""
        return self.measured - self.fitted + (self.slopes * (self.theta - origin)).sum(0)

    def step_towards(self, solution: np.ndarray) -> None:
        move = solution - self.theta
        expected, last = (self.slopes * move).sum(0), (self.slopes * self._last_move).sum(0)
        keeps_on = np.bincount(self.material, expected * last + _UNSEEN_WEIGHT * (move * self._last_move).sum(0)) >= 0
        self._stride = np.where(keeps_on, np.minimum(self._stride * _LONGER, 1), self._stride * _SHORTER)

        length, logit, rows = self._stride[self.material], self.response.logit.copy(), np.arange(len(expected))
        for _ in range(_HALVINGS):
            flasks = self.flasks[rows]
            tried = respond(self.theta[:, rows] + length[rows] * move[:, rows], flasks, logit[rows])
            logit[rows] = tried.logit
            off = self.scale.forward(tried.q, flasks.ceiling) - self.fitted[rows] - length[rows] * expected[rows]
            too_far = np.bincount(self.material[rows], np.abs(off) > _MOST_OFF, len(self._stride)) > 0
            rows = np.flatnonzero(too_far[self.material])
            if not len(rows):
                break
            length[rows] /= 2
        self.theta, self._last_move = self.theta + length * move, move
        self._linearise(logit)
