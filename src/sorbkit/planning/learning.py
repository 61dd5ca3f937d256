"""Which assays teach most about a material."""

import numpy as np
import pandas as pd

from sorbkit.system.tasks import one_thread
from sorbkit.uncertainty.predictor import Predictor

# The covariance of the candidates grows with their square, so of a longer list only a sample is weighed.
_MOST_CANDIDATES = 1500
# An early pick is made without knowing the later ones, so all are reconsidered. Each pass takes as long as picking did.
_PASSES = 2
# Real gains are never negative. A forbidden candidate is the last resort, but still comes before a second pick of one.
_GAIN_IF_FORBIDDEN, _GAIN_IF_CHOSEN = -1.0, -2
# Guards a division by zero.
_TINY = 1e-12


def choose(
    covariance: np.ndarray, noise: np.ndarray, importance: np.ndarray, count: int, allowed: np.ndarray
) -> list[int]:
    """The positions of `count` candidates whose measurement most reduces the variance of all, weighted by `importance`.

    With C the `covariance` that is left after the other picks, and in the same unit as `noise`, candidate j gains

        Σᵢ importanceᵢ·Cᵢⱼ² / (Cⱼⱼ + noiseⱼ)

    This is the criterion of Cohn, Ghahramani and Jordan (1996), with sorbkit's own weights. Picks are made one by one
    among the `allowed`; each pass then reconsiders every pick in the light of the others.
    """

    def best_given(chosen: list[int]) -> int:
        remaining = covariance - covariance[:, chosen] @ np.linalg.solve(
            covariance[np.ix_(chosen, chosen)] + np.diag(noise[chosen]), covariance[chosen]
        )
        gain = np.where(allowed, importance @ remaining**2 / (remaining.diagonal() + noise), _GAIN_IF_FORBIDDEN)
        gain[chosen] = _GAIN_IF_CHOSEN
        return int(gain.argmax())

    chosen: list[int] = []
    for _ in range(count):
        chosen.append(best_given(chosen))
    for place in list(range(count)) * _PASSES:
        chosen[place] = best_given(chosen[:place] + chosen[place + 1 :])
    return chosen


@one_thread()
def most_informative(predictor: Predictor, candidates: pd.DataFrame, count: int) -> np.ndarray:
    """Positions of the assays that leave the least doubt about the other candidates; each counts as its √q.

    The covariance is the isotherm model's own, on its scale, given the assays so far.
    """
    sample = np.sort(np.random.default_rng(0).permutation(len(candidates))[: max(_MOST_CANDIDATES, count)])
    rows, model = predictor.numbered(candidates.iloc[sample]), predictor.calibrated.isotherms
    located, q = model.locate(rows), predictor.calibrated.uptake(rows)
    of_heights = model.posterior.covariance(model.heights(located))
    estimate, noise = model.estimate(located), model.noise_of(located, q)
    # The heights say which flasks go together, and the spreads how much of that shows in each.
    doubt = np.maximum(((estimate.below + estimate.above) / 2) ** 2 - noise, 0)
    shown = np.sqrt(doubt / np.maximum(of_heights.diagonal(), _TINY))
    material = predictor.train.match(rows, among=rows).position
    covariance = of_heights * np.outer(shown, shown) * (material[:, None] == material)
    # A flask at time zero teaches nothing.
    return sample[sorted(choose(covariance, noise, np.sqrt(q), count, q > 0))]
