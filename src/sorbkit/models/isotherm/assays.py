"""A few flasks as further evidence for a fitted model, whose variances stay as they are.

The model's posterior is their prior. Many small sets of flasks are fitted side by side, since nearly all the time
goes into Python and not into arithmetic.
"""

from dataclasses import dataclass

import numpy as np

from sorbkit.models.identity import NEW
from sorbkit.models.interface import Estimate
from sorbkit.models.isotherm.model import IsothermModel, Located
from sorbkit.models.isotherm.posterior import Evidence, Probes
from sorbkit.models.isotherm.response import PARAMETERS, height_levers, spreads
from sorbkit.models.isotherm.stepping import SETTLING_STEPS, STEPS, Walker, distrust_cost, doubt, trust

# The noise variance of a flask that is not to be followed. It is finite so that it can be saved.
_DISREGARDED = 1e12


@dataclass(frozen=True, eq=False)
class Followed:
    """Sets of flasks, one after another, each fitted alone: the `estimate` of each flask, and it as `evidence`.

    `ln_probability` is, for each set, that of its heeded measurements on the scale, by Laplace's approximation.
    """

    estimate: Estimate
    evidence: Evidence
    ln_probability: np.ndarray


def _prior_covariance(model: IsothermModel, located: Located) -> np.ndarray:
    """Between the parameters of some flasks of one material, with the axes parameter, flask, parameter, flask."""
    count = len(located.places)
    each_parameter = np.repeat(np.eye(PARAMETERS), count, axis=1)
    probes = Probes(located.places, np.tile(np.arange(count), PARAMETERS), each_parameter)
    of_places = model.posterior.covariance(probes).reshape(PARAMETERS, count, PARAMETERS, count)
    return of_places[:, located.place][:, :, :, located.place]


def follow(model: IsothermModel, located: Located, q: np.ndarray, sets: np.ndarray, heeded: np.ndarray) -> Followed:
    """Fit each row of `sets`, which are positions of flasks of one material, to the measured `q` (mg/g).

    Only the flasks that are `heeded`, a mask of the same shape, count; the others are estimated from them.
    """
    (count, size), flasks = sets.shape, located[sets.ravel()]
    distinct, copies = np.unique(sets, axis=0, return_inverse=True)
    covariance = np.array([_prior_covariance(model, located[rows]) for rows in distinct])[copies.ravel()]
    start, measured = model.parameters(flasks), model.scale.forward(q[sets.ravel()], flasks.flasks.ceiling)
    walker = Walker(flasks.flasks, measured, np.repeat(np.arange(count), size), model.scale, start)

    def in_sets(values: np.ndarray) -> np.ndarray:
        return values.reshape(PARAMETERS, count, size)

    trusted = np.ones(sets.size)
    for step in range(STEPS):
        expected = model.noise_of(flasks, walker.response.q) + doubt(step)
        noise = np.where(heeded.ravel(), expected / trusted, _DISREGARDED)
        with_flasks = np.einsum("spiqj,qsj->spij", covariance, in_sets(walker.slopes))
        of_flasks = np.einsum("psi,spij->sij", in_sets(walker.slopes), with_flasks)
        precision = np.linalg.inv(of_flasks + noise.reshape(count, size, 1) * np.eye(size))
        misfits = np.vecdot(precision, walker.targets(start).reshape(count, 1, size))
        if step == STEPS - 1:
            break
        walker.step_towards(start + np.einsum("spij,sj->psi", with_flasks, misfits).reshape(PARAMETERS, -1))
        if step < STEPS - SETTLING_STEPS:
            leverage = 1 - precision.diagonal(axis1=1, axis2=2).ravel() * noise
            trusted = np.where(heeded.ravel(), trust(misfits.ravel() * noise, leverage, noise, expected), 1)

    levers = in_sets(height_levers(walker.theta, flasks.flasks, walker.response.q, model.scale))
    seen = np.einsum("psi,spij->sij", levers, with_flasks)
    of_height = np.einsum("psi,spiqi,qsi->si", levers, covariance, levers) - np.vecdot(seen @ precision, seen)
    single = model.noise_of(flasks, walker.response.q)
    estimate = spreads(walker.theta, flasks.flasks, walker.response, of_height.clip(0).ravel(), single, model.scale)
    misfit = np.vecdot(misfits, walker.targets(start).reshape(count, size))
    # A flask that is not heeded adds its huge variance to the determinant, and Student's t charges for each distrust.
    charges = np.where(heeded.ravel(), np.log(2 * np.pi) + distrust_cost(trusted), -np.log(_DISREGARDED))
    ln_probability = (np.linalg.slogdet(precision)[1] - misfit - charges.reshape(count, size).sum(1)) / 2
    targets = walker.targets(model.prior.mean[:, None])
    return Followed(
        estimate, Evidence(flasks.probes(walker.slopes), targets, noise, np.full(sets.size, NEW)), ln_probability
    )
