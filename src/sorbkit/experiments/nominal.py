"""The value that was meant, behind masses that were weighed and concentrations that were measured."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Scatter:
    """Values are one setting while each lies within `step` of the next, and all within `span`."""

    step: float
    span: float
    is_share: bool = True


# Nobody would choose two settings this close.
_AMOUNT = Scatter(0.03, 0.06)
SLIGHT = {
    **dict.fromkeys(("c0", "dose", "mass", "volume", "ceiling"), _AMOUNT),
    "time": Scatter(0.015, 0.03),
    "ph": Scatter(0.09, 0.19, is_share=False),
    "temperature": Scatter(0.6, 1.1, is_share=False),
}
# A spatula, a fresh dilution or an unbuffered pH may scatter this much, but so may settings that were meant to differ.
_LOOSE_AMOUNT = Scatter(0.09, 0.22)
WIDE = SLIGHT | {
    **dict.fromkeys(("c0", "dose", "mass", "ceiling"), _LOOSE_AMOUNT),
    "ph": Scatter(0.25, 0.45, is_share=False),
    "temperature": Scatter(1.5, 3, is_share=False),
}
# Most values must be round, but not all: a design's star points are not.
_SHARE_ROUND = 0.75
# Beyond this many decimals a number was not typed, and this share is what floating point loses.
_MOST_DECIMALS, _FLOATING = 9, 1e-12


def nominal(values: pd.Series, scatter: Scatter | None, within: np.ndarray | None = None) -> pd.Series:
    """Each value as the median of those that stand for the same setting, `within` its group of rows.

    Examples
    --------
    >>> nominal(pd.Series([0.0998, 0.1002, 0.1001, 0.2]), SLIGHT["mass"]).tolist()
    [0.1001, 0.1001, 0.1001, 0.2]
    """
    if scatter is None or values.empty:
        return values
    numbers = values.to_numpy(float)
    scale = np.log(np.where(numbers > 0, numbers, np.nan)) if scatter.is_share else numbers
    groups = np.zeros(len(numbers)) if within is None else within
    order = np.lexsort((scale, groups))
    goes_on = (np.diff(scale[order]) <= scatter.step) & (np.diff(groups[order]) == 0)
    cluster = np.empty(len(numbers), int)
    cluster[order] = np.concatenate([[0], np.cumsum(~goes_on)])
    by_cluster = pd.DataFrame({"scale": scale, "value": numbers}).groupby(cluster)
    spans = by_cluster["scale"].transform("max") - by_cluster["scale"].transform("min")
    return values.mask((spans <= scatter.span).to_numpy(), by_cluster["value"].transform("median").to_numpy())


def with_nominal(frame: pd.DataFrame, scatter: dict[str, Scatter], within: np.ndarray | None = None) -> pd.DataFrame:
    """The frame with its conditions at their nominal values."""
    return frame.assign(**{name: nominal(frame[name], own, within) for name, own in scatter.items() if name in frame})


def half_digits(values: np.ndarray) -> np.ndarray:
    """How far each value may be from the one that it was rounded from: half of its last digit."""
    half = np.zeros(len(values))
    for decimals in range(_MOST_DECIMALS, -1, -1):
        half[np.abs(np.round(values, decimals) - values) <= _FLOATING * np.abs(values)] = 10.0**-decimals / 2
    return half + 1e3 * _FLOATING * np.abs(values)


def are_round(values: pd.Series) -> bool:
    """Whether the values look chosen rather than measured: 0.25, 7.5, 125 or 1440, but not 46.1 or 0.37."""
    distinct = np.abs(values.dropna().unique().astype(float))
    distinct = distinct[distinct > 0]
    digits = np.round(distinct / 10 ** np.floor(np.log10(distinct) - 2), 6)  # from 100 to 999
    is_round = (digits % 25 == 0) | ((digits % 10 == 0) & (digits <= 200)) | (digits % 60 == 0) | (distinct % 60 == 0)
    steps = np.diff(np.sort(distinct))
    is_even = len(steps) > 1 and np.allclose(steps, steps[0], rtol=1e-3)
    return bool(is_even or not len(distinct) or is_round.mean() >= _SHARE_ROUND)
