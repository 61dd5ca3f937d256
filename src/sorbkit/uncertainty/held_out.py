"""The isotherm model without some of its table's rows, from which its tilt and its conformal scores are learned.

Leaving rows out takes one linear solution and no new fit. The variances have then still seen those rows, so no score
of accuracy may come from here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.grouping import first_of_each, positions_by
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import NEW
from sorbkit.models.interface import Estimate
from sorbkit.models.isotherm.assays import follow
from sorbkit.models.isotherm.model import IsothermModel, Located
from sorbkit.models.isotherm.response import PARAMETERS
from sorbkit.models.isotherm.tilt import Tilt
from sorbkit.uncertainty.conformal import ConformalScores
from sorbkit.uncertainty.splits import level_folds

# What a held-out row must forget about itself at each level.
_FORGOTTEN = {"row": (), "material": ("material",), "study": ("study", "material"), "ion": ()}
# The variances have seen the held-out rows, and so have a study's own noise and wildness. On public tables, folds that
# were fitted afresh had scores this many times larger. A held-out study's blind estimates needed no such factor.
OPTIMISM = {"row": 1.15, "material": 1.1, "assays": 1.15}
# With fewer studies, a tilt would only join up two laboratories.
_FEWEST_FOR_A_TILT = 3
# A rehearsal takes this many of a material's flasks, and heeds the first few: from one to as many as are likely run.
_REHEARSED_FLASKS, _REHEARSED_COUNTS = 12, (1, 3, 5)
# In each fold. This bounds the time, and is far more than the nine in all that a confidence of 90% needs.
_MOST_REHEARSED = 16


def discounted(estimate: Estimate, kind: str) -> Estimate:
    """With spreads that are narrowed for what the model has seen, so that the scores come out larger."""
    optimism = OPTIMISM.get(kind, 1.0)
    return Estimate(estimate.q, estimate.below / optimism, estimate.above / optimism)


@dataclass(frozen=True, eq=False)
class Omitted:
    """The positions of a fold's `rows`, those rows as strangers, and the `model` without them."""

    rows: np.ndarray
    located: Located
    model: IsothermModel


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The `model` of the `used` rows of a table, whose rows are `located` by it."""

    train: Experiments
    used: np.ndarray
    model: IsothermModel
    located: Located
    seed: int

    def folds(self, level: str) -> Iterator[Omitted]:
        for training, rows in level_folds(self.train.groups, level, self.seed):
            replicates = np.ones(self.train.count("row"), bool)
            replicates[self.train.groups["row"][training]] = False
            strangers = self.located[rows].numbered(**dict.fromkeys(_FORGOTTEN[level], NEW))
            yield Omitted(rows, self.model.in_blocks(strangers), self.model.without(replicates))

    def estimates(self, level: str) -> Estimate:
        estimate = Estimate.assembled([(fold.rows, fold.model.estimate(fold.located)) for fold in self.folds(level)])
        return discounted(estimate, level)

    def tilted(self) -> "HeldOut":
        """With the tilt that best mends the estimates of the held-out studies."""
        train, model = self.train, self.model
        if train.count("study") < _FEWEST_FOR_A_TILT:
            return self
        theta, used = np.zeros((PARAMETERS, len(train))), self.used
        for fold in self.folds("study"):
            theta[:, fold.rows] = fold.model.parameters(fold.located)
        measured, study = model.scale.forward(train.q, ceilings(train.frame)), train.groups["study"]
        tilt = Tilt.learn(theta[:, used], self.located.flasks[used], measured[used], study[used], model.scale)
        return replace(self, model=replace(model, tilt=tilt).having(model.posterior))

    def rehearsed(self) -> ConformalScores | None:
        """The scores of a held-out material's flasks, once a few others of them are its assays.

        Conformalising on rehearsals is sorbkit's own method.
        """
        train, rng = self.train, np.random.default_rng(self.seed)
        level = next((level for level in ("study", "material") if train.count(level) > 1), None)
        # One row of each set of replicates, which would otherwise predict each other.
        usable = self.used & np.isin(np.arange(len(train)), first_of_each(train.groups["row"])[0])
        scored_rows: list[np.ndarray] = []
        estimates: list[Estimate] = []
        for fold in self.folds(level) if level else ():
            material, q = train.groups["material"][fold.rows], train.q[fold.rows]
            owned = (rng.permutation(own[usable[fold.rows][own]]) for own in positions_by(material))
            enough = [own for own in owned if len(own) > max(_REHEARSED_COUNTS)]
            chosen = [enough[number] for number in rng.permutation(len(enough))[:_MOST_REHEARSED]]
            if not chosen:
                continue
            # A material with too few flasks to fill its set repeats them, and the repeats are not scored.
            sets = np.repeat([np.resize(own, _REHEARSED_FLASKS) for own in chosen], len(_REHEARSED_COUNTS), axis=0)
            position = np.arange(_REHEARSED_FLASKS)
            heeded = position < np.tile(_REHEARSED_COUNTS, len(chosen))[:, None]
            scored = ~heeded & (position < np.repeat([len(own) for own in chosen], len(_REHEARSED_COUNTS))[:, None])
            estimates.append(follow(fold.model, fold.located, q, sets, heeded).estimate[scored.ravel()])
            scored_rows.append(fold.rows[sets[scored]])
        if not estimates:
            return None
        rows, ceiling = np.concatenate(scored_rows), self.located.flasks.ceiling
        material, estimate = train.groups["material"][rows], discounted(Estimate.joined(estimates), "assays")
        return ConformalScores.of(train.q[rows], estimate, ceiling[rows], material, self.model.scale)
