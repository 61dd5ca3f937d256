"""Move the variances towards those that make the flasks most probable.

A variance is multiplied by what its source was seen to explain, over what it was expected to: the fixed point of
MacKay (1992), Neural Computation 4, 415. Each is drawn towards a usual value, as if that had been seen a few times.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import blas

from sorbkit.models.isotherm.noise import Noise
from sorbkit.models.isotherm.posterior import Posterior
from sorbkit.models.isotherm.prior import USUAL_VARIANCES, Prior
from sorbkit.models.isotherm.response import PARAMETERS

# How many observations the usual value is worth: that of the table of sources, for a source; its source's, for one
# input's curve; 1, for a study's wildness and a material's oddness; and the pooled noise, for a study's.
_FOR_SOURCE, _FOR_CURVE, _FOR_WILDNESS, _FOR_ODDNESS, _FOR_NOISE = 30.0, 8.0, 3.0, 2.0, 6.0
# In the pooled noise, a study with this many free flasks counts half as much as a very large one.
_HALF_SAY = 10.0
# Guards a division by zero.
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Tally:
    """For each of some variances, the sum of squares that its source has `explained`, and over how many `freedoms`."""

    explained: np.ndarray
    freedoms: np.ndarray

    def summed(self, groups: np.ndarray) -> "Tally":
        sums = np.zeros((2, groups.max() + 1, *self.explained.shape[1:]))
        np.add.at(sums[0], groups, self.explained)
        np.add.at(sums[1], groups, self.freedoms)
        return Tally(*sums)

    def variance(self, usual: np.ndarray | float, worth: float) -> np.ndarray:
        return (self.explained + worth * usual) / (self.freedoms + worth)


@dataclass(frozen=True, eq=False)
class Review:
    """A posterior's tallies by row of variances, study and material; and each flask's `residual` and `leverage`."""

    sources: Tally
    studies: Tally
    materials: Tally
    residual: np.ndarray
    leverage: np.ndarray


def review(posterior: Posterior, between_places: dict[int, np.ndarray]) -> Review:
    """`between_places` is each block's local covariance. The flasks are in the order of the blocks."""
    prior, root = posterior.prior, posterior.trend_whitener
    traces, of_studies = np.zeros((2 * PARAMETERS, len(prior.variances))), np.zeros((2, len(prior.wildness)))
    of_materials, residuals, leverages = np.zeros((len(prior.oddness), 2 * PARAMETERS)), [], []
    for number, block in posterior.blocks.items():
        probes, noise = block.evidence.probes, block.evidence.noise
        through_trend = block.whitener.T @ blas.dtrmm(1.0, root, block.design.T, lower=True).T
        precision = block.whitener.T @ block.whitener - through_trend @ through_trend.T
        residuals.append(block.misfits(posterior.weights) * noise)
        leverages.append(1 - precision.diagonal() * noise)

        to_places = probes.directions[:, :, None] * (probes.place[:, None] == np.arange(len(probes.places)))
        pulls = block.pulls(posterior.weights)
        seen_and_expected = np.vstack([pulls[:, :, None] * pulls[:, None], to_places.mT @ precision @ to_places])
        traces += prior.local_traces(probes.places, seen_and_expected)
        by_place = (seen_and_expected.reshape(2, *between_places[number].shape) * between_places[number]).sum((1, 2))
        np.add.at(of_studies.T, probes.places.study, by_place.T)
        places = probes.places
        within_material = (seen_and_expected * (places.material[:, None] == places.material)).sum(1)
        np.add.at(of_materials, places.material, (within_material * prior.wildness[places.study]).T)

    explained, freedoms = traces[:PARAMETERS].T * prior.variances**2, traces[PARAMETERS:].T * prior.variances
    explained[prior.trend], freedoms[prior.trend] = (posterior.weights * prior.trend_sd) ** 2, 1 - (root**2).sum(0)
    own = prior.material_variances
    materials = Tally(of_materials[:, :PARAMETERS] * own * prior.oddness, of_materials[:, PARAMETERS:] * own)
    constant = prior.sources.rows["material constant"]
    explained[constant] = (materials.explained / prior.oddness).sum(0) * prior.variances[constant]
    freedoms[constant] = materials.freedoms.sum(0)
    studies = Tally(of_studies[0] * prior.wildness, of_studies[1])
    return Review(Tally(explained, freedoms), studies, materials, np.concatenate(residuals), np.concatenate(leverages))


def revised_prior(prior: Prior, seen: Review) -> Prior:
    source, curve = prior.sources.source, prior.sources.curve
    of_source = seen.sources.summed(source).variance(np.array(list(USUAL_VARIANCES.values())), _FOR_SOURCE)[source]
    of_curves = seen.sources.summed(curve)
    of_curve = Tally(of_curves.explained[curve], of_curves.freedoms[curve]).variance(of_source, _FOR_CURVE)
    has_one_curve = np.bincount(source)[source] == np.bincount(curve)[curve]
    variances = np.where(has_one_curve[:, None], of_source, of_curve)
    wildness = seen.studies.variance(1.0, _FOR_WILDNESS)
    # Among several studies it only tells them apart, or it would trade off against the variances. One laboratory has
    # too few flasks to move each variance far, but enough to show that they are all too large.
    common = np.exp(np.log(wildness).mean()) if len(wildness) > 1 else max(wildness[0], 1.0)
    oddness = seen.materials.variance(1.0, _FOR_ODDNESS)
    return replace(prior, variances=variances, wildness=wildness / common, oddness=oddness)


def revised_noise(noise: Noise, study: np.ndarray, squares: np.ndarray, leverage: np.ndarray) -> Noise:
    """`squares` are the flasks' squared residuals, each weighted by its trust and divided by its noise factor."""
    count = len(noise.variance)
    seen = Tally(np.bincount(study, squares, count), np.bincount(study, 1 - leverage, count))
    say = seen.freedoms / (seen.freedoms + _HALF_SAY) + _TINY
    pooled = float(np.exp(np.average(np.log(seen.variance(noise.pooled, 1.0)), weights=say)))
    return replace(noise, variance=seen.variance(pooled, _FOR_NOISE), pooled=pooled)
