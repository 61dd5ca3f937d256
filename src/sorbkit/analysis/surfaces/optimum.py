"""The settings that serve the goals best."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution

from sorbkit.analysis.surfaces.canonical import Shape, stationary_point
from sorbkit.analysis.surfaces.goals import Aim, Goal, overall
from sorbkit.analysis.surfaces.region import Region
from sorbkit.analysis.surfaces.regression import Regression
from sorbkit.experiments.designs.variables import Factor, Variable, are_beyond

# The search starts from the best few of many points, half of them on the region's faces and corners.
_SAMPLE, _POPULATION, _GENERATIONS = 4096, 60, 400
# Where several settings are fully desirable, the surplus decides; it must not count elsewhere.
_SURPLUS = 1e-6
# A condition that is missed counts this many times as much as a desirability that is below zero.
_STRICT = 100
# In coded units: an optimum this near the region's end lies on its edge.
_NEAR_EDGE = 0.01
# A widened region reaches about this far past the peak, to a round coded value.
_ROOM = 0.1
_SHAPE_WANTED = {Aim.MOST: Shape.MAXIMUM, Aim.LEAST: Shape.MINIMUM}


@dataclass(frozen=True)
class Predicted:
    """A response's `value`, the prediction interval of one new run, and the confidence interval of their mean."""

    value: float
    low: float
    high: float
    mean_low: float
    mean_high: float


@dataclass(frozen=True, eq=False)
class Optimum:
    """The `coded` point; its `settings` and `predicted` responses, by header; and its `desirability`.

    By factor, `edges` says at which end of the region it lies: −1 or +1. The `idle` ones are in no model that has a
    goal. The `unmet` goals have no desirability there. It `is_outside` if some factor is beyond all its runs.
    The region that was `searched` is wider than that asked for, if the peak lies among the axial runs.
    """

    coded: np.ndarray
    settings: dict[str, float | str]
    predicted: dict[str, Predicted]
    desirability: float
    edges: dict[Factor, int]
    idle: list[Factor]
    unmet: list[Goal]
    is_outside: bool
    searched: Region


@dataclass(frozen=True, eq=False)
class Wishes:
    """The `goals`, with the `fits` that say what a setting gives."""

    goals: list[Goal]
    fits: dict[Variable, Regression]
    factors: tuple[Factor, ...]

    def values(self, coded: np.ndarray) -> list[np.ndarray]:
        return [
            own.actual(coded[:, self.factors.index(own)]) if isinstance(own, Factor) else self.fits[own].surface(coded)
            for own in (goal.variable for goal in self.goals)
        ]

    def desirability(self, coded: np.ndarray) -> np.ndarray:
        return overall(self.goals, self.values(coded))

    def merit(self, values: list[np.ndarray]) -> np.ndarray:
        """The desirability, made to slope where it is level: towards the goals at 0, and beyond them at 1."""
        scores = np.array([goal.score(own) for goal, own in zip(self.goals, values, strict=True)])
        is_condition = np.array([goal.is_condition for goal in self.goals])
        shortfall = np.where(is_condition, _STRICT, 1) @ np.minimum(scores, 0)
        graded = scores if is_condition.all() else scores[~is_condition]
        value = graded[0] if len(graded) == 1 else overall(self.goals, values) + _SURPLUS * graded.min(axis=0)
        return np.where(shortfall < 0, shortfall, value)

    def merit_at(self, coded: np.ndarray) -> np.ndarray:
        return self.merit(self.values(coded))

    @property
    def active(self) -> set[int]:
        """The positions of the factors that matter to a goal."""
        variables = [goal.variable for goal in self.goals]
        of_responses = {at for own in variables if own in self.fits for at in self.fits[own].polynomial.used_factors}
        return of_responses | {self.factors.index(own) for own in variables if isinstance(own, Factor)}


def sample_of(region: Region) -> np.ndarray:
    """Points all over it, always the same."""
    from scipy.stats import qmc

    shares = qmc.Sobol(len(region.factors), rng=0).random(_SAMPLE)
    shares[::2] = (3 * shares[::2] - 1).clip(0, 1)
    return region.at(shares)


def _searched(wishes: Wishes, region: Region) -> np.ndarray:
    sample = np.unique(sample_of(region), axis=0)
    best_first = sample[np.argsort(-wishes.merit_at(sample), kind="stable")]
    if not region.moving:
        return best_first[0]
    # Half of the start is taken from further down, or all of it might lie on one face of the region.
    start = np.vstack([best_first[: _POPULATION // 2], best_first[:: 2 * len(sample) // _POPULATION]])
    found = differential_evolution(
        lambda points: -wishes.merit_at(points.T),
        list(zip(region.low, region.high, strict=True)),
        strategy="rand1bin",  # the default soon settles on a face, or on a kink of the desirability
        recombination=0.9,
        init=start,
        integrality=region.is_category,
        maxiter=_GENERATIONS,
        tol=1e-10,
        polish=False,
        vectorized=True,
        updating="deferred",
        rng=0,
    )
    return found.x


def _settable(wishes: Wishes, region: Region, point: np.ndarray) -> np.ndarray:
    """Each factor in turn goes to the better of the two settings beside it, so that rounding breaks no condition."""
    for at in region.moving:
        factor = region.factors[at]
        steps = factor.actual(point[at]) / factor.step
        beside = np.tile(point, (2, 1))
        beside[:, at] = factor.coded(pd.Series([np.floor(steps), np.ceil(steps)]) * factor.step)
        beside[:, at] = beside[:, at].clip(region.low[at], region.high[at])
        point = beside[wishes.merit_at(beside).argmax()]
    return point


def _with_tested_peak(wishes: Wishes, region: Region, point: np.ndarray) -> Region:
    """A composite's axial runs reach beyond ±1. If a lone response peaks out there, that is its optimum."""
    goal, *others = wishes.goals
    if others or region.is_asked or goal.variable not in wishes.fits:
        return region
    peak = stationary_point(wishes.fits[goal.variable], point, region.moving)
    if peak and peak.point is not None and peak.is_tested and peak.shape is _SHAPE_WANTED.get(goal.aim):
        is_moving = np.isin(np.arange(len(point)), region.moving)
        below, above = np.where(is_moving, np.round([peak.point - _ROOM, peak.point + _ROOM], 1), point)
        return replace(region, low=np.minimum(region.low, below), high=np.maximum(region.high, above))
    return region


def _edges(wishes: Wishes, region: Region, point: np.ndarray) -> dict[Factor, int]:
    """A factor with a goal of its own is meant to be at its end."""
    edges, with_goals = {}, [goal.variable for goal in wishes.goals]
    for at in region.moving:
        for side, end in ((-1, region.low[at]), (1, region.high[at])):
            if abs(point[at] - end) < _NEAR_EDGE and region.factors[at] not in with_goals:
                edges[region.factors[at]] = side
    return edges


def predicted_at(fit: Regression, point: np.ndarray, confidence: float) -> Predicted:
    rows = fit.rows(point[None], smooth=True)
    value = float(rows[0] @ fit.coefficients)
    of_one, of_mean = (float(fit.half_width(rows, confidence, runs)[0]) for runs in (1, np.inf))
    return Predicted(value, value - of_one, value + of_one, value - of_mean, value + of_mean)


def optimum_of(wishes: Wishes, region: Region, runs: np.ndarray, confidence: float) -> Optimum:
    """Within the `region`. `runs` are the design's coded settings."""
    factors = region.factors
    is_idle = np.array([at not in wishes.active for at in range(len(factors))]) & (region.low < region.high)
    middle = np.where(region.is_category, region.low, (region.low + region.high) / 2)
    narrow = replace(region, low=np.where(is_idle, middle, region.low), high=np.where(is_idle, middle, region.high))
    point = _searched(wishes, narrow)
    wider = _with_tested_peak(wishes, narrow, point)
    is_widened = (wider.low < narrow.low).any() or (wider.high > narrow.high).any()
    point = _settable(wishes, wider, _searched(wishes, wider) if is_widened else point)
    values = wishes.values(point[None])
    return Optimum(
        coded=point,
        settings={own.header: own.actual(point[[at]]).tolist()[0] for at, own in enumerate(factors)},
        predicted={own.header: predicted_at(fit, point, confidence) for own, fit in wishes.fits.items()},
        desirability=float(overall(wishes.goals, values)[0]),
        edges=_edges(wishes, wider, point),
        idle=[own for own, idle in zip(factors, is_idle, strict=True) if idle],
        unmet=[goal for goal, own in zip(wishes.goals, values, strict=True) if goal.score(own)[0] < 0],
        is_outside=bool(are_beyond(point, runs)),
        searched=replace(region, low=np.minimum(region.low, wider.low), high=np.maximum(region.high, wider.high)),
    )
