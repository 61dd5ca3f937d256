"""Replicates that lie far from their fellows."""

import numpy as np
import pandas as pd

from sorbkit.experiments.findings import Finding, FindingKind
from sorbkit.experiments.series.series import Series

STRAY_REPLICATE = FindingKind(
    "stray_replicate", "One replicate lies far from the others. It counts in their mean, so check it."
)
# It is this many times as far from them as the series' replicates usually are, and this share of the highest mean.
_TIMES_THE_USUAL, _SHARE_OF_HIGHEST = 15, 0.15
# At a high C0, q is a small difference of large numbers. So the flask's removal must be this far off (%) too.
_LEAST_REMOVAL = 10
# Of two that differ, either may be right.
_FEWEST = 3


def _from_the_median(values: pd.Series, series: Series) -> pd.Series:
    by_setting = values.groupby(series.setting)
    return (values - by_setting.transform("median")).abs()[by_setting.transform("size") >= _FEWEST]


def _strays(series: Series) -> pd.Index:
    values, means = series.values(series.response), series.means(series.response)
    apart = _from_the_median(values, series)
    usual = apart[apart > 0].median()
    is_far = apart > max(_TIMES_THE_USUAL * usual, _SHARE_OF_HIGHEST * np.abs(means.mean).max())
    return apart.index[is_far & ~(_from_the_median(series.values("removal"), series) < _LEAST_REMOVAL)]


def stray_replicates(found: list[Series]) -> list[Finding]:
    """They are pointed out and kept: only the user can tell a slip from a result."""
    keys = dict.fromkeys(key for one in found if len(one.rows) > len(one.levels) for key in _strays(one))
    return [STRAY_REPLICATE.at(keys)] if keys else []
