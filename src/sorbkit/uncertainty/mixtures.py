"""Fit the departure of measured mixtures from theory, and conformalise it on held-out flasks."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.mixtures import co_solutes, is_mixed, known_masses
from sorbkit.experiments.notes import Code, Note
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import own_rows
from sorbkit.models.interface import Estimate
from sorbkit.models.isotherm.model import IsothermModel
from sorbkit.models.mixtures.departure import Departure
from sorbkit.models.mixtures.mixing import Mixing
from sorbkit.models.uptake import informative
from sorbkit.system.tasks import one_thread
from sorbkit.uncertainty.conformal import ConformalScores
from sorbkit.uncertainty.held_out import discounted
from sorbkit.uncertainty.splits import group_folds


@dataclass(frozen=True, eq=False)
class MeasuredMixtures:
    """The `rows` of a table that were mixtures, as the `model` of single solutes sees them.

    `used` is their mask in the table. A mixture and its replicates are one of the `groups`, and are held out together.
    """

    model: IsothermModel
    theory: Mixing
    used: np.ndarray
    rows: pd.DataFrame
    groups: np.ndarray
    room: np.ndarray

    @classmethod
    def of(cls, train: Experiments, model: IsothermModel) -> Self:
        theory, used = Mixing(known_masses(train.frame), Departure.none()), is_mixed(train.frame) & informative(train)
        rows = own_rows(train)[used]
        return cls(model, theory, used, rows, train.groups["mixture"][used], theory.by_theory(model, rows))

    @one_thread()
    def fitted(self, among: np.ndarray | slice = slice(None)) -> Mixing:
        if (rows := self.rows.iloc[among]).empty:
            return self.theory
        return replace(self.theory, departure=Departure.fit(self.model, rows, self.room[among]))

    @one_thread()
    def held_out(self, seed: int) -> Estimate:
        """Each row, by a departure that was fitted without its group."""
        parts = []
        for training, own in group_folds(self.groups, seed):
            crowding = self.fitted(training).crowding(self.rows.iloc[own], self.room[own])
            parts.append(
                (own, self.model.estimate(self.model.locate(self.rows.iloc[own]), crowding.shift, crowding.variance))
            )
        return discounted(Estimate.assembled(parts), "row")

    def scores(self, seed: int) -> ConformalScores | None:
        if len(np.unique(self.groups)) < 2:
            return None
        q, ceiling = self.rows["q"].to_numpy(float), ceilings(self.rows)
        return ConformalScores.of(q, self.held_out(seed), ceiling, self.groups, self.model.scale)


def notes_on_mixtures(frame: pd.DataFrame, is_measured: np.ndarray, *, by_regressor: bool) -> list[Note]:
    """`is_measured` says which rows' mixtures the model's table had."""
    mixed = is_mixed(frame)
    if not mixed.any():
        return []
    notes = [Code.CO_SOLUTE.on(amount > 0, solute=name) for name, amount in co_solutes(frame).items()]
    of_measured = Code.MIXTURE_REGRESSED if by_regressor else Code.MIXTURE_MEASURED
    return [*notes, of_measured.on(mixed & is_measured), Code.MIXTURE_THEORY.on(mixed & ~is_measured)]
