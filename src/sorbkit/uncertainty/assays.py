"""How a few measurements of a new material correct its predictions, and which measurements teach most."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import column_or_gaps
from sorbkit.models.features import Encoder
from sorbkit.models.kernel import FREEDOM, Kernel, learn_kernel, sample_blocks
from sorbkit.uncertainty.conformal import conformal_quantile, groups_needed

# For one material. Assays only correct a model, and are rehearsed up to five; more than this belong in a new fit.
MOST_ASSAYS = 20
# Earliness is 2 / (1 + t/30 min). It changes most in the first hour, as uptake usually does, and its range of 2 makes
# it count about as much as a standardised condition.
_EARLINESS_RANGE, _EARLINESS_HALF_TIME = 2, 30
# In min. A flask with no contact time is taken to be at equilibrium, after the customary day.
_EQUILIBRIUM_TIME = 1440
# An early pick is made without knowing the later ones, so all are reconsidered. Each pass takes as long as picking did.
_PASSES = 2
# Real gains are never negative. A forbidden candidate is the last resort, but still comes before a second pick of one.
_GAIN_IF_FORBIDDEN, _GAIN_IF_CHOSEN = -1.0, -2
# Materials to learn from and rehearse on. This bounds the time on a large table, and is far more than the nine that
# a confidence of 90% needs.
_MOST_MATERIALS = 160
# The numbers of suggested assays that are rehearsed: from one to as many as a user is likely to run.
_REHEARSED_COUNTS = (1, 3, 5)
# Users choose their own assays too, so a random set of the middle size is rehearsed beside the suggested ones.
_RANDOM_ASSAYS = 3


def coordinates(encoder: Encoder, frame: pd.DataFrame, u: np.ndarray) -> np.ndarray:
    """Where a flask lies among a material's flasks: its conditions, how early it is, and the blind estimate.

    `u` is that estimate on the `Scale`. No coordinate has a unit.
    """
    minutes = column_or_gaps(frame, "time").fillna(_EQUILIBRIUM_TIME).to_numpy(float)
    early = _EARLINESS_RANGE / (1 + minutes / _EARLINESS_HALF_TIME)
    return np.column_stack([encoder.flask(encoder.matrix(frame)), early, u])


def choose(
    covariance: np.ndarray, noise: float, importance: np.ndarray, count: int, allowed: np.ndarray, passes: int = _PASSES
) -> list[int]:
    """The positions of `count` candidates whose measurement most reduces the variance of all, weighted by `importance`.

    With C the `covariance` that is left after the other picks, and in the same unit as `noise`, candidate j gains

        Σᵢ importanceᵢ·Cᵢⱼ² / (Cⱼⱼ + noise)

    This is the criterion of Cohn, Ghahramani and Jordan (1996), with sorbkit's own weights. Picks are made one by one
    among the `allowed`; each pass then reconsiders every pick in the light of the others.
    """

    def best_given(chosen: list[int]) -> int:
        remaining = covariance - covariance[:, chosen] @ np.linalg.solve(
            covariance[np.ix_(chosen, chosen)] + noise * np.eye(len(chosen)), covariance[chosen]
        )
        gain = np.where(allowed, importance @ remaining**2 / (remaining.diagonal() + noise), _GAIN_IF_FORBIDDEN)
        gain[chosen] = _GAIN_IF_CHOSEN
        return int(gain.argmax())

    chosen: list[int] = []
    for _ in range(count):
        chosen.append(best_given(chosen))
    for place in list(range(count)) * passes:
        chosen[place] = best_given(chosen[:place] + chosen[place + 1 :])
    return chosen


def _posterior(kernel: Kernel, known: np.ndarray, errors: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correction and its SD, on the scale. The SD grows where the assays themselves were surprising.

    For n errors e of covariance K, a Student-t process with ν degrees multiplies the Gaussian variance by
    (ν + eᵀK⁻¹e) / (ν + n); see Shah, Wilson and Ghahramani (2014), whose K is ν/(ν − 2) times this one. Strictly, the
    result is the scale of a t distribution, a little less than its SD.
    """
    known, new = known - known.mean(0), new - known.mean(0)
    mean, variance = kernel.posterior(known, errors, new)
    surprise = (FREEDOM + errors @ kernel.precision(known) @ errors) / (FREEDOM + len(errors))
    return mean, np.sqrt(variance * surprise)


@dataclass(frozen=True)
class AssayProcess:
    """How the errors on one unseen material go together, and the scores of assays rehearsed on held-out materials."""

    kernel: Kernel
    scores: np.ndarray
    groups: np.ndarray

    @classmethod
    def learn(
        cls, points: np.ndarray, errors: np.ndarray, material: np.ndarray, importance: np.ndarray, seed: int
    ) -> "AssayProcess":
        """From held-out errors on distinct conditions, on the scale.

        A rehearsal takes a few of a material's rows as its assays, and scores each of the rest by
        |error − correction| / SD. Conformalising on rehearsals is sorbkit's own method.
        """
        rng = np.random.default_rng(seed)
        blocks = sample_blocks(material, rng, _MOST_MATERIALS) if len(material) else []
        centred_blocks = [(points[rows] - points[rows].mean(0), errors[rows]) for rows in blocks]
        kernel = learn_kernel(centred_blocks, points.shape[1])
        scores, groups = [np.zeros(0)], [np.zeros(0, int)]
        most_picks = max(_REHEARSED_COUNTS)
        for group, rows in enumerate(rows for rows in blocks if len(rows) > most_picks):
            centred = points[rows] - points[rows].mean(0)
            chosen = choose(
                kernel(centred, centred), kernel.noise, importance[rows], most_picks, np.ones(len(rows), bool), passes=0
            )
            suggested = [chosen[:count] for count in _REHEARSED_COUNTS]
            at_random = list(range(_RANDOM_ASSAYS))  # a block's rows are already shuffled
            for picks in (*suggested, at_random):
                rest = np.delete(rows, picks)
                mean, sd = _posterior(kernel, points[rows[picks]], errors[rows[picks]], points[rest])
                scores.append(np.abs(errors[rest] - mean) / sd)
                groups.append(np.full(len(rest), group))
        return cls(kernel, np.concatenate(scores), np.concatenate(groups))

    def guarantees(self, confidence: float) -> bool:
        return len(np.unique(self.groups)) >= groups_needed(confidence)

    def correct(
        self, known: np.ndarray, errors: np.ndarray, new: np.ndarray, confidence: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The correction at `new` and the half-width of its interval, on the scale.

        The half-width is the SD times the rehearsals' conformal quantile, or with too few of them at least Student's t.
        """
        from scipy.special import stdtrit

        mean, sd = _posterior(self.kernel, known, errors, new)
        rehearsed = conformal_quantile(self.scores, self.groups, confidence) if len(self.scores) else 0.0
        return mean, sd * (
            rehearsed if self.guarantees(confidence) else max(rehearsed, stdtrit(FREEDOM, (1 + confidence) / 2))
        )

    def surprises(self, known: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each assay is from what the others and the model expect: on the scale, and in SDs.

        With P the precision, assay i misses by (P·errors)ᵢ / Pᵢᵢ, with a variance of 1/Pᵢᵢ: the leave-one-out
        formulas of Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, section 5.4.2.
        """
        precision = self.kernel.precision(known - known.mean(0))
        misses = precision @ errors / precision.diagonal()
        return misses, misses * np.sqrt(precision.diagonal())
