"""Where values lie in the range that was measured."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import is_log

# Where the largest value is over this many times the least, a linear scale crowds the small ones into one corner.
_WIDE_RATIO = 20
# A tested range leaves out this share of the distinct values at each end, so that a stray one does not stretch it.
_STRAY_SHARE = 0.01
# Zero has no logarithm.
_TINY = 1e-9


def is_wide(values: pd.Series) -> bool:
    """Whether these values are best drawn and swept on a log scale."""
    return bool(is_log(str(values.name)) and values.min() > 0 and values.max() > _WIDE_RATIO * values.min())


def tested_range(values: pd.Series) -> tuple[float, float]:
    """The ends of what was tested. A level counts once, since one factor at a time leaves few rows at the ends.

    Examples
    --------
    >>> tested_range(pd.Series([2.0, *[5.0] * 200, 7.0]))
    (2.0, 7.0)
    """
    levels = np.unique(values.dropna())
    strays = int(_STRAY_SHARE * len(levels))
    return float(levels[strays]), float(levels[-1 - strays])


def position(values: pd.Series, measured: pd.Series) -> np.ndarray:
    """Values as a share of the measured range, (x − least) / (most − least); beyond it, below 0 or above 1.

    A quantity that the glossary puts on a log scale has ln x for x. If zero was measured too, all are first raised by
    half the least positive measurement.

    Examples
    --------
    >>> position(pd.Series([10.0]), pd.Series([1.0, 100.0], name="c0")).round(3).tolist()
    [0.5]
    """
    if is_log(str(measured.name)) and (measured > 0).any():
        shift = 0.0 if (measured.dropna() > 0).all() else measured[measured > 0].min() / 2
        values, measured = np.log(values.clip(lower=_TINY) + shift), np.log(measured + shift)
    return ((values - measured.min()) / ((measured.max() - measured.min()) or 1.0)).to_numpy(float)
