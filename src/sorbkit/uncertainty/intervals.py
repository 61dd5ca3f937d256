"""How many of its own spreads a model's interval reaches, at each level."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from sorbkit.experiments.notes import Code, Note
from sorbkit.models.isotherm.stepping import FREEDOM
from sorbkit.uncertainty.conformal import ConformalScores, groups_needed, normal_multiple
from sorbkit.uncertainty.levels import GROUP_WORDS, LEVELS

# Errors can be measured only with one group to fit to, and one to hold out.
_FEWEST_GROUPS = 2
# However well held-out rows are met, as in a table that was read off a fitted curve, a real flask is less exact.
_LEAST_SHARE_OF_NORMAL = 0.5


@dataclass(frozen=True, eq=False)
class Intervals:
    """The conformal scores of the `levels` that have any, and those of assays that were `rehearsed`.

    `no_skill` names, by level, the solutes whose held-out estimates were of no use. `mixtures` has the scores of
    held-out flasks with several solutes.
    """

    levels: dict[str, ConformalScores]
    rehearsed: ConformalScores | None
    no_skill: dict[str, list[str]]
    mixtures: ConformalScores | None = None

    def multiple(self, level: str, confidence: float) -> float:
        """Infinite where nothing supports an interval. With too few groups, it is no less than at the nearer level."""
        scores, place = self.levels.get(level), LEVELS.index(level)
        if scores is None:
            # One laboratory's materials are the best guide that it has to another's.
            return self.multiple("material", confidence) if level == "study" else np.inf
        nearer = [self.multiple(LEVELS[place - 1], confidence)] if place and not scores.guarantees(confidence) else []
        least = normal_multiple(confidence) * _LEAST_SHARE_OF_NORMAL
        return max([scores.quantile(confidence), least, *filter(np.isfinite, nearer)])

    def tested_spread(self, level: str) -> float:
        return self.levels[level].tested_spread if level in self.levels else 0.0

    def vouches_for_assays(self, confidence: float) -> bool:
        return self.rehearsed is not None and self.rehearsed.guarantees(confidence)

    def after_assays(self, confidence: float) -> float:
        """With too few rehearsals, it is at least what the model's own noise would give."""
        rehearsed = self.rehearsed.quantile(confidence) if self.rehearsed else 0.0
        if self.vouches_for_assays(confidence):
            return max(rehearsed, normal_multiple(confidence))
        return max(rehearsed, float(stdtrit(FREEDOM, (1 + confidence) / 2)))

    def in_mixtures(self, confidence: float) -> float:
        """For a kind of mixture that was measured. With too few of them, it is at least the normal multiple."""
        if self.mixtures and self.mixtures.guarantees(confidence):
            return self.mixtures.quantile(confidence)
        return max(self.mixtures.quantile(confidence) if self.mixtures else 0, normal_multiple(confidence))

    def mixture_caveats(self, measured: np.ndarray, confidence: float) -> list[Note]:
        """A note on the rows of `measured` mixtures, if the table has too few."""
        needed, count = groups_needed(confidence), self.mixtures.count if self.mixtures else 1
        return [Code.TOO_FEW_GROUPS.on(measured & (count < needed), needed=needed, groups="mixtures", count=count)]

    def caveats(self, level: np.ndarray, solute: np.ndarray, blind: np.ndarray, confidence: float) -> Iterator[Note]:
        """Notes on the `blind` rows whose level has too few groups for the confidence, or no skill on their solute."""
        needed = max(groups_needed(confidence), _FEWEST_GROUPS)
        for name in LEVELS:
            rows, count = blind & (level == name), self.levels[name].count if name in self.levels else 1
            if count < needed:
                yield Code.TOO_FEW_GROUPS.on(rows, needed=needed, groups=GROUP_WORDS[name], count=count)
            for useless in self.no_skill.get(name, []):
                yield Code.NO_SKILL.on(rows & (solute == useless), solute=useless)
