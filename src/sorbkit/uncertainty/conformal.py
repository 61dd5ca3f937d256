"""Locally adaptive conformal intervals in which each group counts once."""

import bisect
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri

from sorbkit.models.interface import Estimate
from sorbkit.models.scale import Scale
from sorbkit.system.errors import InputError

# The confidence of scorecards and reports, and the default everywhere else. Nine groups can guarantee it.
CONFIDENCE = 0.9

# Spreads that are larger than this share of the held-out ones were seen too seldom to count as tested.
_TESTED_SHARE = 0.9
# Allows for rounding error in a comparison.
_ROUNDING = 1e-9


def groups_needed(confidence: float) -> int:
    """The fewest groups that can guarantee a confidence: nine for 90%.

    The largest of G scores covers a new one with probability G / (G + 1), so G ≥ confidence / (1 − confidence).
    """
    return max(1, math.ceil(confidence / (1 - confidence) - _ROUNDING))


def conformal_quantile(scores: np.ndarray, groups: np.ndarray, confidence: float) -> float:
    """The score that a new group's rows stay under with this confidence.

    It is the least score s at which the G groups, and one more as badly covered as the worst of them, miss at most
    1 − confidence of their rows on average. With missed(g) the share of group g's scores that are above s,

        Σ missed(g) + max missed(g) ≤ (1 − confidence)·(G + 1)

    With one row a group this is the usual finite-sample rank, ⌈confidence·(G + 1)⌉ [1]. Each group counts once, as in
    [2]. The extra group is sorbkit's own rule, and is not a theorem: counting it as wholly missed would be exact for
    any sizes, but covers 98% at the group counts of real tables. With too few groups for the rank, the worst group's
    own quantile is the best estimate.

    Parameters
    ----------
    scores : array
        Each held-out row's error, in any one unit; larger is worse.
    groups : array
        Each row's group, such as its study.
    confidence : float
        Between 0 and 1.

    Returns
    -------
    float
        One of the scores.

    References
    ----------
    [1] Lei, J., G'Sell, M., Rinaldo, A., Tibshirani, R. J. and Wasserman, L. (2018). J. Am. Stat. Assoc. 113,
        1094–1111. doi:10.1080/01621459.2017.1307116
    [2] Dunn, R., Wasserman, L. and Ramdas, A. (2023). J. Am. Stat. Assoc. 118, 2491–2502.
        doi:10.1080/01621459.2022.2060112

    Examples
    --------
    With the scores 1 to 19 in a group each, the rank is 0.9 × 20:

    >>> conformal_quantile(np.arange(1.0, 20.0), groups=np.arange(19), confidence=0.9)
    18.0
    """
    _, index, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < groups_needed(confidence):
        return max(
            float(np.quantile(scores[index == group], confidence, method="higher")) for group in range(len(sizes))
        )

    def enough(score: float) -> bool:
        missed = np.bincount(index, scores > score) / sizes
        return bool(missed.sum() + missed.max() <= (1 - confidence) * (len(sizes) + 1) + _ROUNDING)

    ordered = np.sort(scores)
    return float(ordered[bisect.bisect_left(ordered, True, key=enough)])


def _scores(measured: np.ndarray, estimate: Estimate, ceiling: np.ndarray, scale: Scale) -> np.ndarray:
    """Each error on the scale u, over the spread that the model expected on that side. q and the ceiling are in mg/g.

        score = |u(measured) − u(estimate)| / spread

    It is the locally weighted score of Lei et al. (2018), cited at `conformal_quantile`.
    """
    error = scale.forward(measured, ceiling) - scale.forward(estimate.q, ceiling)
    return np.abs(error) / np.where(error < 0, estimate.below, estimate.above)


@dataclass(frozen=True, eq=False)
class ConformalScores:
    """The scores of held-out rows, and the group of each. They speak for spreads up to the `tested_spread`."""

    scores: np.ndarray
    groups: np.ndarray
    tested_spread: float

    @classmethod
    def of(
        cls, measured: np.ndarray, estimate: Estimate, ceiling: np.ndarray, groups: np.ndarray, scale: Scale
    ) -> Self:
        tested = np.quantile(np.maximum(estimate.below, estimate.above), _TESTED_SHARE)
        return cls(_scores(measured, estimate, ceiling, scale), groups, float(tested))

    @cached_property
    def count(self) -> int:
        return len(np.unique(self.groups))

    def guarantees(self, confidence: float) -> bool:
        return self.count >= groups_needed(confidence)

    def quantile(self, confidence: float) -> float:
        return conformal_quantile(self.scores, self.groups, confidence)


def normal_multiple(confidence: float) -> float:
    """The SDs that a normal distribution's central interval reaches: 1.645 for 90%."""
    return float(ndtri((1 + confidence) / 2))


def bounds(
    estimate: Estimate, multiple: np.ndarray, tested: np.ndarray, confidence: float, ceiling: np.ndarray, scale: Scale
) -> tuple[np.ndarray, np.ndarray]:
    """A `multiple` of its spreads below and above each estimate, in mg/g: never below zero, never above the ceiling.

    Held-out rows lie among the others, so their being met closely says nothing against the model's doubt about a
    flask that does not. Whatever a spread has beyond the `tested` one gets at least the normal multiple.
    """
    u, lacking = scale.forward(estimate.q, ceiling), np.maximum(normal_multiple(confidence) - multiple, 0)
    below, above = (
        np.where(own > 0, multiple, 0) * own + lacking * np.maximum(own - tested, 0)
        for own in (estimate.below, estimate.above)
    )
    low, high = scale.inverse(u - below, ceiling), scale.inverse(u + above, ceiling)
    return np.minimum(low, estimate.q), np.maximum(high, estimate.q)


def check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise InputError(
            "bad_confidence",
            "the confidence must be between 0 and 1, such as 0.9; {confidence:g} is not.",
            confidence=confidence,
        )
