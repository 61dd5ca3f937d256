"""Locally adaptive conformal intervals in which each group counts once."""

import bisect
import math
from dataclasses import dataclass

import numpy as np

from sorbkit.models.interface import Estimate
from sorbkit.models.scale import Scale
from sorbkit.system.errors import InputError

# The confidence of scorecards and reports, and the default everywhere else. Nine groups can guarantee it.
CONFIDENCE = 0.9


def groups_needed(confidence: float) -> int:
    """The fewest groups that can guarantee a confidence: nine for 90%."""
    return max(1, math.ceil(confidence / (1 - confidence) - 1e-9))


def conformal_quantile(scores: np.ndarray, groups: np.ndarray, confidence: float) -> float:
    """The score that a new group's rows stay under with this confidence.

    It is the least score at which the G groups, and one more as badly covered as the worst of them, miss at most
    1 − confidence of their rows on average. With one row a group this is the usual finite-sample rank. Counting the
    extra group as wholly missed would be exact for any sizes, but covers 98% at the group counts of real tables.
    With too few groups for the rank, the worst group's own quantile is the best estimate.
    """
    _, index, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < groups_needed(confidence):
        return max(
            float(np.quantile(scores[index == group], confidence, method="higher")) for group in range(len(sizes))
        )

    def enough(score: float) -> bool:
        missed = np.bincount(index, scores > score) / sizes
        return bool(missed.sum() + missed.max() <= (1 - confidence) * (len(sizes) + 1) + 1e-9)

    ordered = np.sort(scores)
    return float(ordered[bisect.bisect_left(ordered, True, key=enough)])


def _signs(estimate: Estimate, ceiling: np.ndarray, scale: Scale) -> np.ndarray:
    """What tells a hard row from an easy one: the model's spread, and how much of the solute is taken up."""
    q, spread = estimate.q, estimate.spread
    share = np.nan_to_num(q / np.maximum(ceiling, 1e-12), nan=0.5)
    return np.column_stack([np.log(spread + 0.03), share, np.log(share + 0.02) / 3, np.log(q + scale.floor) / 4])


@dataclass(frozen=True)
class ConformalScores:
    """One level's held-out errors, each divided by σ = exp(`weights` · (signs − `centre`)), within ×4 of 1."""

    centre: np.ndarray
    weights: np.ndarray
    scores: np.ndarray
    groups: np.ndarray

    @classmethod
    def learn(
        cls, measured: np.ndarray, estimate: Estimate, ceiling: np.ndarray, groups: np.ndarray, scale: Scale
    ) -> "ConformalScores":
        """From out-of-fold estimates. σ has four weights, held near a prior where groups are few."""
        errors = np.abs(scale.forward(measured, ceiling) - scale.forward(estimate.q, ceiling))
        signs, share = _signs(estimate, ceiling, scale), 1 / np.bincount(groups)[groups]
        centre = np.average(signs, axis=0, weights=share)
        # Tiny errors would dominate a logarithm, and it is the large ones that an interval must reach.
        size = np.log(errors + 0.5 * np.average(errors, weights=share) + 1e-9)
        x, prior = signs - centre, np.array([0.5, 0, 0, 0])
        weights = prior + np.linalg.solve(x.T * share @ x + 2 * np.eye(4), x.T * share @ (1.4 * size - x @ prior))
        return cls(centre, weights, errors / np.exp(np.clip(x @ weights, -np.log(4), np.log(4))), groups)

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    def half_width(self, estimate: Estimate, ceiling: np.ndarray, scale: Scale, confidence: float) -> np.ndarray:
        """Half the interval's width on the scale."""
        sigma = np.exp(np.clip((_signs(estimate, ceiling, scale) - self.centre) @ self.weights, -np.log(4), np.log(4)))
        return conformal_quantile(self.scores, self.groups, confidence) * sigma


def bounds(q: np.ndarray, half_width: np.ndarray, ceiling: np.ndarray, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """The interval in mg/g: never below zero, never above the ceiling."""
    u = scale.forward(q, ceiling)
    return np.minimum(scale.inverse(u - half_width, ceiling), q), np.maximum(scale.inverse(u + half_width, ceiling), q)


def check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise InputError(
            "bad_confidence",
            "the confidence must be between 0 and 1, such as 0.9; {confidence:g} is not.",
            confidence=confidence,
        )
