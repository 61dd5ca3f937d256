"""Which settings of a series differ by more than their replicates do."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from string import ascii_lowercase

import numpy as np
from scipy.special import fdtrc

from sorbkit.analysis.curves.lines import LEVEL, Estimated
from sorbkit.experiments.series.series import Series

# As a share of the largest mean: replicates that agree more closely than this are copies of one number.
_COPIES = 1e-9


@dataclass(frozen=True, eq=False)
class Replicates:
    """The `samples` at each setting. Some may be `assumed`: duplicates that stand for a mean and a typed SD.

    Where no `n` says how many flasks lie behind it, two are the fewest, so no test is bolder than the truth.
    """

    samples: list[np.ndarray]
    assumed: bool

    @classmethod
    def of(cls, series: Series) -> "Replicates":
        """The tests need only each setting's mean, SD and count, so any flasks that have those will do."""
        means = series.means(series.response)
        is_assumed, samples = (means.count == 1) & (means.sd > 0), []
        for mean, sd, count in zip(means.mean, means.sd, means.count + is_assumed, strict=True):
            steps = np.arange(count) - (count - 1) / 2
            samples.append(mean + sd * steps / steps.std(ddof=1) if count > 1 else np.array([mean]))
        return cls(samples, bool(is_assumed.any()))

    @property
    def means(self) -> np.ndarray:
        return np.array([sample.mean() for sample in self.samples])

    @property
    def counts(self) -> np.ndarray:
        return np.array([len(sample) for sample in self.samples])

    @property
    def freedom(self) -> int:
        return int((self.counts - 1).sum())

    @property
    def sd(self) -> float:
        """Of one flask, pooled over the settings; NaN without replicates."""
        squares = sum(((sample - sample.mean()) ** 2).sum() for sample in self.samples)
        sd = np.sqrt(squares / self.freedom) if self.freedom else 0
        return float(sd) if sd > _COPIES * np.abs(self.means).max() else np.nan

    @property
    def p(self) -> float:
        """Of the one-way analysis of variance: that all settings have one mean. NaN without replicates."""
        between = self.counts @ (self.means - np.average(self.means, weights=self.counts)) ** 2
        freedom = len(self.samples) - 1
        return float(fdtrc(freedom, self.freedom, between / freedom / self.sd**2))

    def ratio(self, one: int, other: int) -> Estimated:
        """One setting's mean in % of another's, with the first-order error that the pooled SD gives it."""
        share = self.means[one] / self.means[other]
        error = self.sd / self.means[other] * np.sqrt(1 / self.counts[one] + share**2 / self.counts[other])
        return Estimated.of(100 * share, 100 * error, self.freedom, "%")

    def estimates(self, unit: str) -> list[Estimated]:
        """Each setting's mean, with the interval that the pooled SD gives it."""
        return [Estimated.of(own.mean(), self.sd / np.sqrt(len(own)), self.freedom, unit) for own in self.samples]


def letters(values: np.ndarray, differing: list[tuple[int, int]]) -> list[str]:
    """Letters for each value, from `a` for the highest, so that two share one unless they are a `differing` pair.

    The insert-and-absorb method of Piepho (2004), Journal of Computational and Graphical Statistics 13, 456.

    Examples
    --------
    >>> letters(np.array([1.0, 2, 3]), [(0, 2)])
    ['b', 'ab', 'a']
    """
    groups = {frozenset(range(len(values)))}
    for one, other in differing:
        split = {group for group in groups if {one, other} <= group}
        groups = groups - split | {group - {left_out} for group in split for left_out in (one, other)}
        groups = {group for group in groups if not any(group < larger for larger in groups)}
    in_order = sorted(groups, key=lambda group: sorted(-values[at] for at in group))
    names = [
        ascii_lowercase[at % len(ascii_lowercase)] + "′" * (at // len(ascii_lowercase)) for at in range(len(groups))
    ]
    return [
        "".join(name for name, group in zip(names, in_order, strict=True) if at in group) for at in range(len(values))
    ]


@cache
def _studentised_range(groups: int, freedom: float) -> float:
    from scipy.stats import studentized_range  # it takes half a second to load

    return float(studentized_range.ppf(LEVEL, groups, freedom))


def tukey_letters(estimates: list[Estimated], freedom: float) -> list[str] | None:
    """Letters by the Tukey–Kramer test at 5% for all pairs together; None if the errors are not known.

    Two values differ if they are further apart than Q·√((SE₁² + SE₂²)/2), where Q is the studentised range of so many.
    """
    values, errors = np.array([(own.value, own.stderr) for own in estimates]).T
    if np.isnan(errors).any() or len(values) < 2:
        return None
    reach = _studentised_range(len(values), freedom) / np.sqrt(2)
    pairs = combinations(range(len(values)), 2)
    return letters(values, [(a, b) for a, b in pairs if abs(values[a] - values[b]) > reach * np.hypot(*errors[[a, b]])])
