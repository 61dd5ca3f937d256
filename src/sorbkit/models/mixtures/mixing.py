"""What a row's co-solutes do to its isotherm, and how unsure that is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.mixtures import is_mixed
from sorbkit.models.isotherm.model import IsothermModel
from sorbkit.models.mixtures.departure import Departure
from sorbkit.models.mixtures.theory import ln_room

# The SD of a shift, as a share of its size: where such mixtures were measured, and where it is theory alone. The
# first only shapes intervals that are then conformalised. The second is a judgement, and promises nothing.
_DOUBT_IF_MEASURED, _DOUBT_IN_THEORY = 0.15, 0.5


@dataclass(frozen=True, eq=False)
class Crowding:
    """For each row: the `shift` of ln(its isotherm's height), and the `variance` of that."""

    shift: np.ndarray
    variance: np.ndarray


@dataclass(frozen=True, eq=False)
class Mixing:
    """`masses` are the molar masses (g/mol) that the model's table settles."""

    masses: dict[str, float]
    departure: Departure

    def by_theory(self, model: IsothermModel, rows: pd.DataFrame) -> np.ndarray:
        """The shift of `numbered` rows without any departure."""
        return ln_room(model, rows, self.masses) if is_mixed(rows).any() else np.zeros(len(rows))

    def crowding(self, rows: pd.DataFrame, room: np.ndarray) -> Crowding:
        """From the shift `by_theory`."""
        if not is_mixed(rows).any():
            return Crowding(room, room)
        doubt = np.where(self.departure.is_measured(rows), _DOUBT_IF_MEASURED, _DOUBT_IN_THEORY)
        shift = self.departure.applied(rows, room)
        return Crowding(shift, (doubt * np.maximum(np.abs(room), np.abs(shift))) ** 2)
