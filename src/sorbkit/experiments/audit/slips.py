"""Common slips that make q too large by one factor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.experiments.derived import column_or_gaps, stated_ce


@dataclass(frozen=True)
class _Slip:
    """A common reason for a q that is `factor` times too large, for one `solute` or for any.

    Any large enough factor brings q under the ceiling, so a row fits only if it then removes `least_removal` or more.
    """

    factor: float
    cause: str
    solute: str | None = None
    least_removal: float = 0.5


_SLIPS = (
    _Slip(1.288, "q as NH4 with C0 as N", "ammonium"),
    _Slip(3.066, "q as PO4 with C0 as P", "phosphate"),
    _Slip(4.427, "q as NO3 with C0 as N", "nitrate"),
    _Slip(10, "a slipped decimal point"),
    _Slip(1000, "µg taken for mg, or mg for g", least_removal=0.05),
)
# A factor is named only if it fits this share of the rows, and at least `_FEWEST_ROWS` of them.
_MOST_ROWS, _FEWEST_ROWS = 2 / 3, 3
# How closely a corrected q must agree with a stated Ce, given the rounding of both.
_AGREEMENT = 0.05


def _explains(slip: _Slip, frame: pd.DataFrame) -> bool:
    """Whether most rows are right once corrected, by their Ce or else by their removal, and none stays impossible."""
    q = frame["q"] / slip.factor
    agreement = q * column_or_gaps(frame, "dose") / (column_or_gaps(frame, "c0") - stated_ce(frame))
    removal = q / column_or_gaps(frame, "ceiling")
    if (np.isfinite(removal) & agreement.isna() & (removal > TOLERANCE)).any():
        return False
    fits = removal.between(slip.least_removal, TOLERANCE).where(agreement.isna(), (agreement - 1).abs() < _AGREEMENT)
    return bool(fits.sum() >= max(_FEWEST_ROWS, _MOST_ROWS * len(frame)))


def explaining_factor(frame: pd.DataFrame) -> str:
    """The factor by which these rows' q seems too large, where one fits most of them."""
    # Where no solute is named it is most often phosphate, whose two bases are mixed up most.
    solutes = set(column_or_gaps(frame, "solute").dropna()) or {"phosphate"}
    slip = next((slip for slip in _SLIPS if slip.solute in (None, *solutes) and _explains(slip, frame)), None)
    return f"A factor of {slip.factor:g} would explain it ({slip.cause})." if slip else ""
