"""What a Predictor says of some rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry import balance
from sorbkit.experiments.derived import ceilings, column_or_gaps
from sorbkit.experiments.notes import Naming, Notes


@dataclass(frozen=True, eq=False)
class Prediction:
    """For each of the `rows`: q and its interval (mg/g), the level that the interval belongs to, and notes."""

    rows: pd.DataFrame
    q: np.ndarray
    low: np.ndarray
    high: np.ndarray
    level: np.ndarray
    notes: Notes

    @property
    def removal(self) -> np.ndarray:
        """In %; NaN for a row with no ceiling."""
        return balance.removal(self.q, ceilings(self.rows))

    @property
    def ce(self) -> np.ndarray:
        """In mg/L; NaN for a row that lacks C0 or the dose."""
        return self._ce_at(self.q)

    @property
    def ce_low(self) -> np.ndarray:
        """The lower bound of Ce (mg/L), from the upper bound of q."""
        return self._ce_at(self.high)

    @property
    def ce_high(self) -> np.ndarray:
        """The upper bound of Ce (mg/L), from the lower bound of q."""
        return self._ce_at(self.low)

    def _ce_at(self, q: np.ndarray) -> np.ndarray:
        c0, dose = (column_or_gaps(self.rows, name).to_numpy(float) for name in ("c0", "dose"))
        return balance.final_concentration(c0, q, dose)

    def table(self, naming: Naming = str) -> pd.DataFrame:
        """The columns that users see. Removal and Ce are there if they follow for any row.

        `naming` gives what the notes call an input.
        """
        columns = {
            "q_pred": self.q,
            "q_low": self.low,
            "q_high": self.high,
            "level": self.level,
            "notes": self.notes.texts(naming),
        }
        if np.isfinite(ceilings(self.rows)).any():
            columns["removal_pred"] = self.removal
        if np.isfinite(self.ce).any():
            columns |= {"ce_pred": self.ce, "ce_low": self.ce_low, "ce_high": self.ce_high}
        return pd.DataFrame(columns, self.rows.index)
