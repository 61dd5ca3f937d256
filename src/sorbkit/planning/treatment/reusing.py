"""How often each batch of biochar is used, and what it loses each time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.fitted_series import fitted
from sorbkit.analysis.curves.lines import LEVEL, Estimated
from sorbkit.analysis.factors.reuse import Reuse, reuse
from sorbkit.analysis.laboratory import proper_isotherms
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.series.finding import find_factor_series, find_series
from sorbkit.models.identity import MATERIAL, numbered
from sorbkit.planning.treatment.question import Question
from sorbkit.planning.treatment.sorbent import independent_draws
from sorbkit.system.errors import InputError
from sorbkit.uncertainty.conformal import normal_multiple
from sorbkit.uncertainty.predictor import Predictor


@dataclass(frozen=True)
class Reusing:
    """Each batch serves so many `cycles`, and each costs it `loss` % of its capacity.

    `measured_cycles` is None for a loss that the user gave. One that is `of_uptake` is that of a flask's q, since no
    isotherm tells that of the capacity.
    """

    cycles: int
    loss: Estimated
    measured_cycles: int | None = None
    of_uptake: bool = False

    def first_uses(self, draws: int, power: np.ndarray | float) -> np.ndarray:
        """For each draw, the water that a batch treats in its life, over that of its first use.

            Σ (1 − loss)^(power·j),   for j from 0 to cycles − 1

        The first draw has the best estimate of the loss. A gain counts as no loss.
        """
        sd = (self.loss.high - self.loss.value) / normal_multiple(LEVEL)
        normal = independent_draws(draws, 1, seed=3)[:, 0]
        kept = (1 - np.clip(self.loss.value + sd * normal, 0, 100) / 100) ** power
        return (kept[:, None] ** np.arange(self.cycles)).sum(axis=1)


def _measured(predictor: Predictor, rows: pd.DataFrame) -> list[Reuse]:
    """The table's series of cycles with this biochar and any of these solutes."""
    train = predictor.train
    if "cycle" not in train.inputs:
        return []
    is_own = train.groups["material"] == numbered(rows, train)[MATERIAL].iloc[0]
    is_own &= label_keys(train.frame, "solute").isin(label_keys(rows, "solute")).to_numpy()
    if not is_own.any():
        return []
    own = train.take(is_own)
    curves = find_series(own)
    of_cycles = [one for one in find_factor_series(own, curves) if one.varied == "cycle"]
    isotherms = proper_isotherms([fitted(one) for one in curves if of_cycles and one.kind == "isotherm"])
    return [result for one in of_cycles if (result := reuse(one, isotherms)).loss]


def reusing(predictor: Predictor, rows: pd.DataFrame, question: Question) -> Reusing | None:
    """As the question says, or else as far as this biochar was measured. Of several series, the worst counts."""
    if question.cycles == 1:
        return None
    if question.cycles and question.loss is not None:
        return Reusing(question.cycles, Estimated(question.loss, 0, question.loss, question.loss, "%"))
    found = []
    for result in _measured(predictor, rows):
        if loss := result.capacity_loss or result.loss:
            measured = int(np.ptp(result.series.levels)) + 1
            found.append(Reusing(question.cycles or measured, loss, measured, of_uptake=not result.capacity_loss))
    if question.cycles and not found:
        raise InputError(
            "no_measured_loss",
            "the model's table has no three cycles of reuse with this biochar, so {cycles} cycles need the loss for "
            "each, in %.",
            cycles=question.cycles,
        )
    return max(found, key=lambda own: own.loss.value, default=None)
