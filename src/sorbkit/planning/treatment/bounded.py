"""A result with its interval, from the draws of a model."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Bounded:
    """`low` and `high` are NaN where nothing supports an interval. A dose that cannot be reached is infinite."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: np.ndarray, confidence: float | None) -> Self:
        """The first draw is the best estimate. Without a `confidence`, there is no interval."""
        value = float(draws[0])
        if confidence is None:
            return cls(value, math.nan, math.nan)
        low, high = np.quantile(draws[1:], [(1 - confidence) / 2, (1 + confidence) / 2], method="inverted_cdf")
        return cls(value, min(float(low), value), max(float(high), value))

    def times(self, factor: float) -> Self:
        return type(self)(self.value * factor, self.low * factor, self.high * factor)

    def is_within(self, factor: float) -> bool:
        """Whether its upper end is known, and at most this many times its lower."""
        return math.isfinite(self.high) and self.high <= factor * self.low
