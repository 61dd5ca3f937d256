"""Replicates that lie far from their fellows."""

import numpy as np
import pandas as pd

from sorbkit.experiments.findings import Finding, FindingKind
from sorbkit.experiments.series.series import Series

STRAY_REPLICATE = FindingKind(
    "stray_replicate", "One replicate lies far from the others, which agree. It counts in their mean, so check it."
)
# It is this many times as far from them as the series' replicates usually are, and this share of the highest mean.
_TIMES_THE_USUAL, _SHARE_OF_HIGHEST = 15, 0.15
# Of two that differ, either may be right.
_FEWEST = 3


def _strays(series: Series) -> pd.Index:
    values, means = series.values(series.response), series.means(series.response)
    by_setting = values.groupby(series.setting)
    apart = (values - by_setting.transform("median")).abs()[by_setting.transform("size") >= _FEWEST]
    usual = apart[apart > 0].median()
    return apart.index[apart > max(_TIMES_THE_USUAL * usual, _SHARE_OF_HIGHEST * np.abs(means.mean).max())]


def stray_replicates(found: list[Series]) -> list[Finding]:
    """They are pointed out and kept: only the user can tell a slip from a result."""
    keys = dict.fromkeys(key for one in found if len(one.rows) > len(one.levels) for key in _strays(one))
    return [STRAY_REPLICATE.at(keys)] if keys else []
