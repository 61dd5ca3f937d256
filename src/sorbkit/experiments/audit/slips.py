"""Common slips that make q too large by one factor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.experiments.derived import column_or_gaps, stated_ce

# A q that was divided by its true factor should not leave the flask nearly full; a lower share would fit more factors
# by chance. The factor 1000 has no near rival, so there far less will do.
_LEAST_REMOVAL, _LEAST_REMOVAL_FOR_UNITS = 0.5, 0.05


@dataclass(frozen=True)
class _Slip:
    """A common reason for a q that is `factor` times too large, for one `solute` or for any.

    Any large enough factor brings q under the ceiling, so a row fits only if it then removes `least_removal` or more.
    """

    factor: float
    cause: str
    solute: str | None = None
    least_removal: float = _LEAST_REMOVAL


# The first three are ratios of molar masses: NH4/N = 18.04/14.007, PO4/P = 94.97/30.974 and NO3/N = 62.00/14.007.
_SLIPS = (
    _Slip(1.288, "q as NH4 with C0 as N", "ammonium"),
    _Slip(3.066, "q as PO4 with C0 as P", "phosphate"),
    _Slip(4.427, "q as NO3 with C0 as N", "nitrate"),
    _Slip(10, "a slipped decimal point"),
    _Slip(1000, "µg taken for mg, or mg for g", least_removal=_LEAST_REMOVAL_FOR_UNITS),
)
# A factor is named only if it fits this share of the rows, and at least this many: one or two may fit by chance.
_MOST_ROWS, _FEWEST_ROWS = 2 / 3, 3
# How closely a corrected q must agree with a stated Ce, given the rounding of both.
_AGREEMENT = 0.05
# A factor holds throughout if it does in this share of the rows.
_THROUGHOUT = 0.8


def _explains(slip: _Slip, frame: pd.DataFrame) -> bool:
    """Whether most rows are right once corrected, by their Ce or else by their removal, and none stays impossible.

    With q divided by the factor, q·dose / (C0 − Ce) should be 1, and q/ceiling at most 1. The rule is sorbkit's own.
    """
    q = frame["q"] / slip.factor
    agreement = q * column_or_gaps(frame, "dose") / (column_or_gaps(frame, "c0") - stated_ce(frame))
    removal = q / column_or_gaps(frame, "ceiling")
    if (np.isfinite(removal) & agreement.isna() & (removal > TOLERANCE)).any():
        return False
    fits = removal.between(slip.least_removal, TOLERANCE).where(agreement.isna(), (agreement - 1).abs() < _AGREEMENT)
    return bool(fits.sum() >= max(_FEWEST_ROWS, _MOST_ROWS * len(frame)))


def balance_factor(frame: pd.DataFrame) -> float | None:
    """q·dose / (C0 − Ce), if that is one number throughout the rows that give all of them. It should be 1."""
    taken = column_or_gaps(frame, "c0") - stated_ce(frame)
    ratios = (column_or_gaps(frame, "q") * column_or_gaps(frame, "dose") / taken.where(taken > 0)).dropna()
    ratios = ratios[ratios > 0]
    if len(ratios) < _FEWEST_ROWS:
        return None
    factor = float(ratios.median())
    return factor if ((ratios / factor - 1).abs() < _AGREEMENT).mean() >= _THROUGHOUT else None


def explaining_factor(frame: pd.DataFrame) -> str:
    """The factor by which these rows' q seems too large, where one fits most of them."""
    # Where no solute is named it is most often phosphate, whose two bases are mixed up most.
    solutes = set(column_or_gaps(frame, "solute").dropna()) or {"phosphate"}
    slip = next((slip for slip in _SLIPS if slip.solute in (None, *solutes) and _explains(slip, frame)), None)
    return f"A factor of {slip.factor:g} would explain it ({slip.cause})." if slip else ""
