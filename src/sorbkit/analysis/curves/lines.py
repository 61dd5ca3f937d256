"""Straight lines with their errors, on which every derived constant rests."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

# That of the intervals of `curves`, which is what papers report.
LEVEL = 0.95
# As a share of the largest q: a scatter below this is rounding, and no reason to prefer one fit to another.
LEAST_SCATTER = 1e-6
# A constant from an exact fit has no error, and would get an infinite weight.
_LEAST_ERROR = 1e-9


def student_t(freedom: float) -> float:
    """How many standard errors a two-sided 95% interval reaches each way; NaN with no degree of freedom."""
    return float(stdtrit(freedom, (1 + LEVEL) / 2))


@dataclass(frozen=True)
class Estimated:
    """`low` and `high` bound the 95% confidence interval."""

    value: float
    stderr: float
    low: float
    high: float
    unit: str = ""

    @classmethod
    def of(cls, value: float, stderr: float, freedom: float, unit: str = "") -> "Estimated":
        reach = student_t(freedom) * stderr
        return cls(float(value), float(stderr), float(value - reach), float(value + reach), unit)

    def times(self, factor: float, unit: str) -> "Estimated":
        low, high = sorted((factor * self.low, factor * self.high))
        return Estimated(factor * self.value, abs(factor) * self.stderr, low, high, unit)

    @property
    def sign(self) -> int:
        """1 or −1 where the whole interval lies on that side of zero, and otherwise 0."""
        return (self.low > 0) - (self.high < 0)


@dataclass(frozen=True, eq=False)
class Line:
    """y = intercept + slope·x through these points, which may have `errors` in y."""

    x: np.ndarray
    y: np.ndarray
    slope: Estimated
    intercept: Estimated
    r2: float
    errors: np.ndarray | None = None

    def at(self, x: np.ndarray) -> np.ndarray:
        return self.intercept.value + self.slope.value * x

    @property
    def sse(self) -> float:
        return float(((self.y - self.at(self.x)) ** 2).sum())


def fit_line(x: np.ndarray, y: np.ndarray, errors: np.ndarray | None = None, freedom: float = 0) -> Line:
    """A straight line by least squares, through three points or more.

    Without `errors`, those of the line come from the scatter about it, with n − 2 degrees of freedom. With them each
    point has the weight 1/error², and their own degrees of `freedom` count too. Where the points scatter more than
    those errors allow, the line's grow by √(χ²/(n − 2)), the ratio of Birge (1932); they never shrink.

    Examples
    --------
    >>> line = fit_line(np.array([0.0, 1, 2]), np.array([0.0, 2, 1]))
    >>> print(f"{line.slope.value:.2f} {line.slope.stderr:.3f} {line.intercept.value:.2f} {line.r2:.2f}")
    0.50 0.866 0.50 0.25
    """
    weights = np.ones(len(x)) if errors is None else np.maximum(errors, _LEAST_ERROR) ** -2
    x_mean, y_mean = np.average(x, weights=weights), np.average(y, weights=weights)
    x_spread, y_spread = weights @ (x - x_mean) ** 2, weights @ (y - y_mean) ** 2
    slope = weights @ ((x - x_mean) * (y - y_mean)) / x_spread
    unexplained = weights @ (y - y_mean - slope * (x - x_mean)) ** 2
    variance, freedom = unexplained / (len(x) - 2), freedom + len(x) - 2
    variance = variance if errors is None else max(variance, 1)
    intercept_error = np.sqrt(variance * (1 / weights.sum() + x_mean**2 / x_spread))
    return Line(
        x,
        y,
        slope=Estimated.of(slope, np.sqrt(variance / x_spread), freedom),
        intercept=Estimated.of(y_mean - slope * x_mean, intercept_error, freedom),
        r2=float(1 - unexplained / y_spread) if y_spread else float("nan"),
        errors=errors,
    )
