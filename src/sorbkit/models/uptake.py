"""Estimates of uptake, from whichever kind of model a ModelSpec names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings, column_or_gaps
from sorbkit.experiments.mixtures import known_masses
from sorbkit.experiments.table import Experiments
from sorbkit.models.interface import Estimate, ModelSpec
from sorbkit.models.isotherm.model import IsothermModel
from sorbkit.models.mixtures.departure import Departure
from sorbkit.models.mixtures.mixing import Crowding, Mixing
from sorbkit.models.regressors.fitted import FittedRegressor
from sorbkit.models.scale import Scale
from sorbkit.models.stored import Arrays, nest, unnest
from sorbkit.system.tasks import one_thread

# Rows estimated at once, which bounds the memory.
_CHUNK = 10_000
# A regressor's distance from the isotherm model counts as this many SDs, so that its 90% interval reaches that far.
_SDS_APART = 1.645


def starts_empty(train: Experiments) -> bool:
    """Whether q is zero at time zero. It is, unless the table has no times or its rows at that time say otherwise."""
    return "time" in train.inputs and not train.frame["q"][column_or_gaps(train.frame, "time") == 0].median() > 0


def _not_started(frame: pd.DataFrame, empty_at_first: bool) -> np.ndarray:
    return (column_or_gaps(frame, "time") == 0).to_numpy() & empty_at_first


def informative(train: Experiments) -> np.ndarray:
    """Which rows to learn from. A flask with no solute, or one not yet started, says nothing about the material."""
    empty = (ceilings(train.frame) == 0) | _not_started(train.frame, starts_empty(train))
    return ~empty | empty.all()


def _chunks(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (frame.iloc[start : start + _CHUNK] for start in range(0, len(frame), _CHUNK))


def fit_regressor(train: Experiments, spec: ModelSpec) -> FittedRegressor:
    return FittedRegressor.fit(train.take(informative(train)), spec)


def with_regressor(physical: Estimate, unbounded: np.ndarray, ceiling: np.ndarray, scale: Scale) -> Estimate:
    """A regressor's q (mg/g) within the mass balance.

    A regressor has no uncertainty of its own. It gets the isotherm model's, and more where the two disagree.
    """
    q = scale.within(unbounded, ceiling)
    apart = (scale.forward(q, ceiling) - scale.forward(physical.q, ceiling)) / _SDS_APART
    return Estimate(q, np.hypot(physical.below, apart), np.hypot(physical.above, apart))


@dataclass(frozen=True, eq=False)
class UptakeModel:
    """q comes from the `regressor` if there is one, and else from the `isotherms`.

    It takes rows that are `numbered` and have every input, gaps allowed. It never reads their q or an outcome.
    """

    isotherms: IsothermModel
    regressor: FittedRegressor | None
    starts_empty: bool
    mixing: Mixing

    def _regressed(self, regressor: FittedRegressor, rows: pd.DataFrame) -> np.ndarray:
        """Unbounded. Of co-solutes that it has not seen, a regressor is told what the isotherm model expects."""
        q, unseen = regressor.unbounded(rows), ~self.mixing.departure.is_measured(rows)
        if unseen.any():
            located, room = self.isotherms.locate(rows[unseen]), self.mixing.by_theory(self.isotherms, rows[unseen])
            alone = self.isotherms.response(located).q
            q[unseen] *= self.isotherms.response(located, room).q / np.where(alone > 0, alone, 1)
        return q

    def _crowding(self, rows: pd.DataFrame) -> Crowding:
        return self.mixing.crowding(rows, self.mixing.by_theory(self.isotherms, rows))

    def _uptake(self, rows: pd.DataFrame) -> np.ndarray:
        if self.regressor:
            return self.isotherms.scale.within(self._regressed(self.regressor, rows), ceilings(rows))
        return self.isotherms.response(self.isotherms.locate(rows), self._crowding(rows).shift).q

    def _estimate(self, rows: pd.DataFrame) -> Estimate:
        crowding = self._crowding(rows)
        physical = self.isotherms.estimate(self.isotherms.locate(rows), crowding.shift, crowding.variance)
        if self.regressor:
            return with_regressor(physical, self._regressed(self.regressor, rows), ceilings(rows), self.isotherms.scale)
        return physical

    @one_thread()
    def uptake(self, frame: pd.DataFrame) -> np.ndarray:
        """q (mg/g) alone, which is much quicker."""
        q = np.concatenate([self._uptake(rows) for rows in _chunks(frame)])
        return np.where(_not_started(frame, self.starts_empty), 0, q)

    @one_thread()
    def estimate(self, frame: pd.DataFrame) -> Estimate:
        estimate = Estimate.joined([self._estimate(rows) for rows in _chunks(frame)])
        started = ~_not_started(frame, self.starts_empty)
        return Estimate(estimate.q * started, estimate.below, estimate.above * started)

    def arrays(self) -> Arrays:
        return {
            **nest("isotherms", self.isotherms.arrays()),
            **nest("regressor", self.regressor.arrays() if self.regressor else {}),
            **nest("departure", self.mixing.departure.arrays()),
            "starts_empty": np.array(self.starts_empty),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, spec: ModelSpec, train: Experiments) -> Self:
        regressor = FittedRegressor.from_arrays(unnest("regressor", arrays)) if spec.regressor else None
        mixing = Mixing(known_masses(train.frame), Departure.from_arrays(unnest("departure", arrays)))
        return cls(
            IsothermModel.from_arrays(unnest("isotherms", arrays)), regressor, bool(arrays["starts_empty"]), mixing
        )
