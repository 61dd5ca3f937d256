"""How a few measurements of a new material correct its predictions, and which measurements teach most."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import column_or_gaps
from sorbkit.models.features import Encoder
from sorbkit.models.kernel import Kernel, learn_kernel, sample_blocks
from sorbkit.uncertainty.conformal import conformal_quantile, groups_needed

MOST_ASSAYS = 20
_FREEDOM = 4.0


def coordinates(encoder: Encoder, frame: pd.DataFrame, u: np.ndarray) -> np.ndarray:
    """Where a flask lies among a material's flasks: its conditions, how early it is, and the blind estimate."""
    early = 2 / (1 + column_or_gaps(frame, "time").fillna(1440).to_numpy(float) / 30)
    return np.column_stack([encoder.flask(encoder.matrix(frame)), early, u])


def choose(
    covariance: np.ndarray, noise: float, importance: np.ndarray, count: int, allowed: np.ndarray, passes: int = 2
) -> list[int]:
    """The candidates whose measurement most reduces the variance of all, weighted by `importance`.

    Picks are made one by one; each pass then reconsiders every pick in the light of the others.
    """

    def best_given(chosen: list[int]) -> int:
        left = covariance - covariance[:, chosen] @ np.linalg.solve(
            covariance[np.ix_(chosen, chosen)] + noise * np.eye(len(chosen)), covariance[chosen]
        )
        gain = np.where(allowed, importance @ left**2 / (left.diagonal() + noise), -1.0)
        gain[chosen] = -2
        return int(gain.argmax())

    chosen: list[int] = []
    for _ in range(count):
        chosen.append(best_given(chosen))
    for place in list(range(count)) * passes:
        chosen[place] = best_given(chosen[:place] + chosen[place + 1 :])
    return chosen


def _posterior(kernel: Kernel, known: np.ndarray, errors: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correction and its SD, which grows where the assays themselves were surprising."""
    known, new = known - known.mean(0), new - known.mean(0)
    mean, variance = kernel.posterior(known, errors, new)
    surprise = (_FREEDOM + errors @ kernel.precision(known) @ errors) / (_FREEDOM + len(errors))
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
        """From held-out errors on distinct conditions."""
        rng = np.random.default_rng(seed)
        blocks = sample_blocks(material, rng, 160) if len(material) else []
        kernel = learn_kernel([(points[i] - points[i].mean(0), errors[i]) for i in blocks], points.shape[1])
        scores, groups = [np.zeros(0)], [np.zeros(0, int)]
        for group, rows in enumerate(rows for rows in blocks if len(rows) > 5):
            centred = points[rows] - points[rows].mean(0)
            chosen = choose(
                kernel(centred, centred), kernel.noise, importance[rows], 5, np.ones(len(rows), bool), passes=0
            )
            # Users choose their own assays too, so a random set is rehearsed beside the suggested ones.
            for picks in (chosen[:1], chosen[:3], chosen, [0, 1, 2]):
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
        """The correction at `new` and the half-width of its interval, on the scale."""
        from scipy.special import stdtrit

        mean, sd = _posterior(self.kernel, known, errors, new)
        rehearsed = conformal_quantile(self.scores, self.groups, confidence) if len(self.scores) else 0.0
        return mean, sd * (
            rehearsed if self.guarantees(confidence) else max(rehearsed, stdtrit(_FREEDOM, (1 + confidence) / 2))
        )

    def surprises(self, known: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each assay is from what the others and the model expect: on the scale, and in SDs."""
        precision = self.kernel.precision(known - known.mean(0))
        misses = precision @ errors / precision.diagonal()
        return misses, misses * np.sqrt(precision.diagonal())
