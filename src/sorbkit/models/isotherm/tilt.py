"""What the choice of a flask says about a material from a study that the table does not have.

Authors test strong adsorbents at high loads, and weakly binding ones at high concentrations. So the best guess at an
unseen paper's material follows the flask that is asked about. That is a fact about papers and not about biochar: it
is left out wherever a material's isotherm is wanted, and as soon as the material or its study has been measured.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sorbkit.models.isotherm.flasks import Flasks
from sorbkit.models.isotherm.response import (
    AFFINITY,
    CAPACITY,
    USUAL_EXPONENT,
    dose_effect,
    exponent,
    respond,
)
from sorbkit.models.scale import Scale
from sorbkit.models.stored import Arrays

# Below 1, each tilt leaves q rising with C0, and removal rising with the dose.
_LARGEST_TILT = 0.8
# Errors beyond this on the scale count in proportion, and not squared, since some studies are far off.
_SMALL_ERROR = 0.15
# The penalty on the squared tilts, against errors that weigh 1 a study. It keeps them small where studies are few.
_PENALTY = 0.3
# Two numbers need no more iterations than this.
_ITERATIONS = 12


@dataclass(frozen=True)
class Tilt:
    """The capacity goes with (C0/dose)^(`capacity`·room), and K with C0^−`affinity`; both from their usual values.

    The room is what the dose effect leaves of 1, so together they stay under it. The capacity stops following
    around the largest load that it was learned on.
    """

    capacity: float = 0.0
    affinity: float = 0.0
    usual_ln_load: float = 0.0
    largest_ln_load: float = 0.0

    def _directions(self, theta: np.ndarray, flasks: Flasks) -> np.ndarray:
        """How the capacity's row and the affinity's move with their tilts."""
        n = exponent(theta, flasks)
        # Where only C0/dose is known, less of it may mean a larger dose, so n takes room as well.
        room = 1 - np.maximum(dose_effect(theta), n if flasks.steepest <= 1 else 0)
        ln_load = -np.logaddexp(-flasks.ln_load, -self.largest_ln_load)
        return np.array([room * (ln_load - self.usual_ln_load), -flasks.ln_c0 * n / USUAL_EXPONENT])

    def __call__(self, theta: np.ndarray, flasks: Flasks) -> np.ndarray:
        tilted = theta.copy()
        tilted[[CAPACITY, AFFINITY]] += self._directions(theta, flasks) * [[self.capacity], [self.affinity]]
        return tilted

    @classmethod
    def learn(cls, theta: np.ndarray, flasks: Flasks, measured: np.ndarray, study: np.ndarray, scale: Scale) -> Self:
        """From each flask's `theta` as it is without its study, and its `measured` q on the scale."""
        from scipy.optimize import minimize

        size = np.bincount(study)[study]
        flat = cls(0.0, 0.0, float(np.average(flasks.ln_load, weights=1 / size)), float(flasks.ln_load.max()))
        directions = flat._directions(theta, flasks)
        # A large study says more than a small one, but far less than in proportion.
        weights = size**-0.5 * len(np.unique(study)) / (size**-0.5).sum()

        def loss(tilts: np.ndarray) -> tuple[float, np.ndarray]:
            response = respond(replace(flat, capacity=tilts[0], affinity=tilts[1])(theta, flasks), flasks)
            error = scale.forward(response.q, flasks.ceiling) - measured
            size_of_error = np.hypot(error, _SMALL_ERROR)
            by_tilts = response.slopes(scale, flasks)[[CAPACITY, AFFINITY]] * directions
            gradient = by_tilts @ (weights * error / size_of_error) + 2 * _PENALTY * tilts
            return weights @ size_of_error + _PENALTY * tilts @ tilts, gradient

        bounds, options = [(0, _LARGEST_TILT)] * 2, {"maxiter": _ITERATIONS}
        capacity, affinity = minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        return replace(flat, capacity=float(capacity), affinity=float(affinity))

    def arrays(self) -> Arrays:
        return {
            "capacity": np.array(self.capacity),
            "affinity": np.array(self.affinity),
            "usual_ln_load": np.array(self.usual_ln_load),
            "largest_ln_load": np.array(self.largest_ln_load),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*(float(arrays[name]) for name in ("capacity", "affinity", "usual_ln_load", "largest_ln_load")))
