"""Shapley values by sampling walks, until their error is small."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.analysis.explanations.walks import Uptake, Walker, Walks
from sorbkit.experiments.grouping import end_to_end

# For each of the user's columns its parts, and for each part the inputs that change with it. Most have one part.
Groups = dict[str, dict[str, list[str]]]

# The first round has about this many steps each way, so few inputs get more walks. With fewer walks than the second
# number, the error itself would be unsure.
_FIRST_STEPS, _FEWEST_PAIRS = 1400, 64
# Each further round doubles the walks, and watches only the values that are still in doubt.
_MOST_ROUNDS = 4
# Each of a row's leading values must be ahead of the later ones by this many standard errors...
LEADING, _STANDARD_ERRORS = 3, 1.5
# ...or be known to tie with them: to be within this share of its own size, or that share of the row's largest value.
TIED_WITHIN, NEGLIGIBLE = 0.1, 0.01
# And no standard error may be over this share of the row's largest value.
_LARGEST_ERROR = 0.1
# Added to q in drawing background rows, as a share of their mean, so that a flask with no uptake is drawn too.
_LEAST_WEIGHT = 0.1


@dataclass(frozen=True, eq=False)
class Sampled:
    """For each row and player, the `values` and their standard `errors` (mg/g); and each row's number of `walks`."""

    values: np.ndarray
    errors: np.ndarray
    walks: np.ndarray


@dataclass(frozen=True, eq=False)
class Players:
    """What gets a value: first each of the `groups`, and then the parts of those that have several."""

    groups: Groups

    @cached_property
    def parts(self) -> list[list[str]]:
        return [columns for own in self.groups.values() for columns in own.values()]

    @cached_property
    def group_of_part(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.groups)), [len(own) for own in self.groups.values()])

    @cached_property
    def _own_players(self) -> np.ndarray:
        """The parts that are players."""
        return np.flatnonzero(np.bincount(self.group_of_part)[self.group_of_part] > 1)

    @cached_property
    def parts_of(self) -> list[slice]:
        starts = np.searchsorted(self.group_of_part, np.arange(len(self.groups) + 1))
        return [*map(slice, starts, starts[1:]), *(slice(part, part + 1) for part in self._own_players)]

    @cached_property
    def within(self) -> dict[int, np.ndarray]:
        """For each group of several parts, the numbers of those as players."""
        group = self.group_of_part[self._own_players]
        return {number: len(self.groups) + np.flatnonzero(group == number) for number in np.unique(group).tolist()}

    def orders(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Random orders of the parts, in which those of one group follow each other."""
        of_group = rng.random((count, len(self.groups)))[:, self.group_of_part]
        return np.lexsort((rng.random((count, len(self.parts))), of_group))


def unsure_of_rank(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Which values might, in another sample, change places in the lead with one that really differs."""
    sizes = np.abs(values)
    lead, tie = sizes[:, None] - sizes, np.maximum(TIED_WITHIN * sizes, NEGLIGIBLE * sizes.max())
    too_close = (lead > 0) & (_STANDARD_ERRORS * np.hypot(errors[:, None], errors) > np.maximum(lead, tie[:, None]))
    too_close[np.argsort(-sizes)[LEADING:]] = False
    return too_close.any(0) | too_close.any(1)


def _adding_up_to(total: float, values: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values and their variances, given their known sum. The least sure ones take up most of the shortfall."""
    shares = variances / variances.sum() if variances.any() else np.full(len(values), 1 / len(values))
    return values + shares * (total - values.sum()), variances * (1 - shares)


class _Sample:
    """The walks so far to the pool's row at `position`, from the background that the pool begins with.

    A walk between rows of large q has large steps, so a background row is drawn in proportion to its q plus this
    row's, and counts that much less. The draws are evenly spaced along the background, at `spots` between 0 and 1.
    """

    def __init__(self, players: Players, position: int, q: float, background_q: np.ndarray, seed: list[int]) -> None:
        self.players, self.position, self.rng = players, position, np.random.default_rng(seed)
        self.total = q - background_q.mean()
        weights = np.abs(background_q) + abs(q) + (_LEAST_WEIGHT * np.abs(background_q).mean() or 1.0)
        self.chance = weights / weights.sum()
        self.spots, self.steps = np.zeros(0), np.zeros((0, len(players.parts_of)))
        self.in_doubt = np.ones(len(players.parts_of), bool)

    def more_walks(self) -> Walks:
        """From the teeth of a comb at a random offset, and in later rounds from halfway between the earlier spots."""
        count = len(self.spots) or max(_FIRST_STEPS // len(self.players.parts), _FEWEST_PAIRS)
        spots = (self.spots + 0.5 / count) % 1 if len(self.spots) else (np.arange(count) + self.rng.random()) / count
        self.spots = np.concatenate([self.spots, spots])
        return Walks(
            start=np.searchsorted(np.cumsum(self.chance)[:-1], spots),
            end=np.full(count, self.position),
            order=self.players.orders(count, self.rng),
            watched=np.tile(self.in_doubt, (count, 1)),
        )

    def take_in(self, walks: Walks, steps: np.ndarray) -> None:
        self.steps = np.vstack([self.steps, steps / (self.chance[walks.start, None] * len(self.chance))])
        result, groups = self.result(), slice(len(self.players.groups))
        values, errors = result.values[0], result.errors[0]
        self.in_doubt = errors > _LARGEST_ERROR * np.abs(values).max()
        self.in_doubt[groups] |= unsure_of_rank(values[groups], errors[groups])

    def result(self) -> Sampled:
        """Neighbours along the background are alike, so their differences measure the error of so even a sample."""
        of_players = [own[~np.isnan(own)] for own in self.steps[np.argsort(self.spots)].T]
        values = np.array([own.mean() for own in of_players])
        variances = np.array([(np.diff(own) ** 2).mean() / (2 * len(own)) for own in of_players])
        groups = slice(len(self.players.groups))
        values[groups], variances[groups] = _adding_up_to(self.total, values[groups], variances[groups])
        for group, parts in self.players.within.items():
            values[parts], variances[parts] = _adding_up_to(values[group], values[parts], variances[parts])
        return Sampled(values[None], np.sqrt(variances)[None], np.array([2 * len(self.spots)]))


def shapley_values(uptake: Uptake, rows: pd.DataFrame, background: pd.DataFrame, groups: Groups, seed: int) -> Sampled:
    """Each group of inputs' share in how far each row's q is from the background's mean.

    A walk leads from a background row to the explained row, changing one group at a time in a random order. The value
    of group j is φ_j = mean over the walks of [q just after j changed − q just before]. Each walk is also taken in the
    reverse order, which lessens the noise. A group's parts change one after another, so their values add up to its own.

    The shap package samples in a like way, but without recomputing the ceiling along the walk.

    Parameters
    ----------
    uptake : callable
        Gives q (mg/g) for each row of a frame.
    rows : pandas.DataFrame
        The rows to explain, in the glossary's names and units.
    background : pandas.DataFrame
        The rows to compare with, in the same columns. The error is least if like ones follow each other.
    groups : dict
        For each of the user's columns its parts, and for each part the inputs that change with it.
    seed : int
        With a row's own values it sets that row's draws, so the other rows do not matter.

    Returns
    -------
    Sampled
        A column for each of the `Players`. The background's mean q plus a row's values of the groups is its q.

    References
    ----------
    Castro, Gómez and Tejada (2009), Computers & Operations Research 36, 1726, for sampling orders.
    Mitchell, Cooper, Frank and Holmes (2022), Journal of Machine Learning Research 23(43), for reversing them.
    Lundberg and Lee (2017), Advances in Neural Information Processing Systems 30, for SHAP values.
    Owen (1977), in Mathematical Economics and Game Theory, 76–88, for values of parts within groups.

    Examples
    --------
    For q = pH × time, the two orders give pH the steps (6 − 4) × 10 and (6 − 4) × 30, whose mean is 40:

    >>> row, usual = pd.DataFrame({"ph": [6.0], "time": [30.0]}), pd.DataFrame({"ph": [4.0], "time": [10.0]})
    >>> groups = {"ph": {"ph": ["ph"]}, "time": {"time": ["time"]}}
    >>> shapley_values(lambda rows: (rows["ph"] * rows["time"]).to_numpy(), row, usual, groups, seed=0).values
    array([[ 40., 100.]])
    """
    players, pool = Players(groups), pd.concat([background, rows], ignore_index=True)
    walker, q = Walker(uptake, pool, players.parts, players.parts_of), uptake(pool)
    own_seeds = pd.util.hash_pandas_object(rows[[name for part in players.parts for name in part]], index=False)
    samples = [
        _Sample(players, position, q[position], q[: len(background)], [seed, own_seed])
        for position, own_seed in enumerate(own_seeds, len(background))
    ]
    for _ in range(_MOST_ROUNDS):
        if wanted := {sample: sample.more_walks() for sample in samples if sample.in_doubt.any()}:
            walks = end_to_end(list(wanted.values()))
            steps = walker.steps(walks.both_ways()).reshape(len(walks.start), 2, -1).mean(1)
            for sample, own in wanted.items():
                sample.take_in(own, steps[walks.end == sample.position])
    return end_to_end([sample.result() for sample in samples])
