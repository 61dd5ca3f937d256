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

# What is added to the spread, and to q/ceiling, before their logarithms. Without it, values near zero, which differ
# only by chance, would lie far apart.
_SPREAD_OFFSET, _SHARE_OFFSET = 0.03, 0.02
# ln(q/ceiling) and ln q span several units. They are divided by these, so that one penalty suits all the weights.
_LOG_SHARE_DIVISOR, _LOG_Q_DIVISOR = 3, 4
# A row with no ceiling is taken to be half way to one, which claims neither low nor complete removal.
_UNKNOWN_SHARE = 0.5
# σ's weights before any evidence, one for each sign. It grows as the root of the spread, half way between
# ignoring the spread and believing it.
_PRIOR_WEIGHTS = (0.5, 0, 0, 0)
# The ridge penalty towards that prior, against rows that weigh 1 a group. Few groups then move the weights little.
_RIDGE_PENALTY = 2
# Tiny errors would dominate a logarithm, and it is the large ones that an interval must reach. So this share of the
# mean error is added to each.
_ERROR_OFFSET = 0.5
# That offset flattens the logarithm, by a third at the mean error. This factor about makes up for it.
_ERROR_STRETCH = 1.4
# σ stays within this factor of 1, so that an odd row gets neither a vanishing interval nor a useless one.
_SIGMA_LIMIT = 4
# Allows for rounding error in a comparison, and keeps the logarithm of a perfect fit finite.
_ROUNDING = 1e-9
# Guards a division by zero.
_TINY = 1e-12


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


def _difficulty_signs(estimate: Estimate, ceiling: np.ndarray, scale: Scale) -> np.ndarray:
    """What tells a hard row from an easy one: the model's spread, and how much of the solute is taken up."""
    q, spread = estimate.q, estimate.spread
    share = np.nan_to_num(q / np.maximum(ceiling, _TINY), nan=_UNKNOWN_SHARE)
    return np.column_stack(
        [
            np.log(spread + _SPREAD_OFFSET),
            share,
            np.log(share + _SHARE_OFFSET) / _LOG_SHARE_DIVISOR,
            np.log(q + scale.floor) / _LOG_Q_DIVISOR,
        ]
    )


def _sigma(centred_signs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How large each row's error is expected to be, as a multiple of a typical row's."""
    return np.exp(np.clip(centred_signs @ weights, -np.log(_SIGMA_LIMIT), np.log(_SIGMA_LIMIT)))


@dataclass(frozen=True)
class ConformalScores:
    """One level's held-out errors on the scale u, each divided by how large it was expected to be.

        score = |u(measured) − u(estimate)| / σ,   where σ = exp(`weights` · (signs − `centre`)), within ×4 of 1

    None of these has a unit. It is the locally weighted score of Lei et al. (2018), cited at `conformal_quantile`; the
    model of σ is sorbkit's own.
    """

    centre: np.ndarray
    weights: np.ndarray
    scores: np.ndarray
    groups: np.ndarray

    @classmethod
    def learn(
        cls, measured: np.ndarray, estimate: Estimate, ceiling: np.ndarray, groups: np.ndarray, scale: Scale
    ) -> "ConformalScores":
        """From `measured` q, its out-of-fold estimate and the ceiling, all in mg/g.

        σ's weights come from a ridge regression of the log errors, which holds them near a prior where groups are few.
        """
        errors = np.abs(scale.forward(measured, ceiling) - scale.forward(estimate.q, ceiling))
        signs, row_weights = _difficulty_signs(estimate, ceiling, scale), 1 / np.bincount(groups)[groups]
        centre = np.average(signs, axis=0, weights=row_weights)
        centred, prior = signs - centre, np.array(_PRIOR_WEIGHTS)
        log_errors = np.log(errors + _ERROR_OFFSET * np.average(errors, weights=row_weights) + _ROUNDING)
        unexplained = _ERROR_STRETCH * log_errors - centred @ prior
        weighted, penalty = centred.T * row_weights, _RIDGE_PENALTY * np.eye(len(prior))
        weights = prior + np.linalg.solve(weighted @ centred + penalty, weighted @ unexplained)
        return cls(centre, weights, errors / _sigma(centred, weights), groups)

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    def half_width(self, estimate: Estimate, ceiling: np.ndarray, scale: Scale, confidence: float) -> np.ndarray:
        """Half the interval's width on the scale: the scores' conformal quantile times each row's σ."""
        sigma = _sigma(_difficulty_signs(estimate, ceiling, scale) - self.centre, self.weights)
        return conformal_quantile(self.scores, self.groups, confidence) * sigma


def bounds(q: np.ndarray, half_width: np.ndarray, ceiling: np.ndarray, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """The interval u(q) ± `half_width`, turned back into mg/g: never below zero, never above the ceiling."""
    u = scale.forward(q, ceiling)
    return np.minimum(scale.inverse(u - half_width, ceiling), q), np.maximum(scale.inverse(u + half_width, ceiling), q)


def check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise InputError(
            "bad_confidence",
            "the confidence must be between 0 and 1, such as 0.9; {confidence:g} is not.",
            confidence=confidence,
        )
