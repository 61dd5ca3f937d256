"""The share that would precipitate, for many waters at once.

A water costs PHREEQC up to a millisecond, and a search or a large file holds many thousands. Where waters with the
same components far outnumber the points of a grid that spans them, the grid is solved and they are interpolated. Those
that come out near saturation are still solved one by one, so the grid does not decide whether a solid forms.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from sorbkit.chemistry.speciation.engine import Solution
from sorbkit.chemistry.speciation.saturation import Status, can_be_checked, component_of, fate
from sorbkit.chemistry.speciation.water import Water

# The grid's steps: in pH, in °C, and in log10 of each concentration.
_PH_STEP, _TEMPERATURE_STEP, _DECADE_STEP = 0.25, 10.0, 0.5
# An interpolated excess within this of zero (log10) is not trusted. It is more than the error of such steps.
_NEAR_SATURATION = 0.15
# Shares that differ by more than this would be worded differently.
_SAME_SHARE = 0.1
# The grid is used if the waters outnumber its points this many times.
_WORTH_A_GRID = 2


@dataclass(frozen=True, eq=False)
class Screened:
    """For each of some solutes in their waters: its `Status`, the share that would precipitate (0 to 1), the name of
    the solid that would take it, and whether the water was taken to be in equilibrium with air."""

    status: np.ndarray
    share: np.ndarray
    solid: np.ndarray
    air_assumed: np.ndarray


def _share(excess: np.ndarray) -> np.ndarray:
    return 1 - 10 ** -np.fmax(excess, 0)


def _solved(solutions: Sequence[Solution], component: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Each one's excess, NaN if it has none, and its solid."""
    fates = [fate(solution, component) for solution in solutions]
    excess = np.array([own.excess if own.status is Status.CHECKED else np.nan for own in fates])
    return excess, np.array([own.solid for own in fates], object)


def _axis(values: np.ndarray, step: float) -> np.ndarray:
    """The multiples of the step that span the values; or the values themselves, if they are no more."""
    multiples = np.arange(math.floor(values.min() / step), math.ceil(values.max() / step) + 1) * step
    return min(np.unique(values), multiples, key=len)


def _interpolated(points: np.ndarray, axes: list[np.ndarray], on_grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's value, linear between those of the grid; and the number of the grid's nearest point."""
    from scipy.ndimage import map_coordinates

    shape = [len(axis) for axis in axes]
    places = np.array([np.interp(values, axis, range(len(axis))) for values, axis in zip(points.T, axes, strict=True)])
    nearest = np.ravel_multi_index(tuple(places.round().astype(int)), shape)
    return map_coordinates(on_grid.reshape(shape), places, order=1, mode="nearest"), nearest


def _of_one_kind(solutions: list[Solution], component: str | None) -> tuple[np.ndarray, np.ndarray]:
    """As `_solved`, for solutions that differ only in their numbers."""
    names, meets_air = [name for name, _ in solutions[0].totals], solutions[0].meets_air
    amounts = np.log10([[amount for _, amount in own.totals] for own in solutions])
    points = np.column_stack([[own.ph for own in solutions], [own.temperature for own in solutions], amounts])
    steps = [_PH_STEP, _TEMPERATURE_STEP, *[_DECADE_STEP] * len(names)]
    axes = [_axis(values, step) for values, step in zip(points.T, steps, strict=True)]
    if len(solutions) < _WORTH_A_GRID * math.prod(map(len, axes)):
        return _solved(solutions, component)
    grid = [
        Solution(tuple((name, 10**log) for name, log in zip(names, logs, strict=True)), ph, temperature, meets_air)
        for ph, temperature, *logs in product(*(axis.tolist() for axis in axes))
    ]
    grid_excess, grid_solid = _solved(grid, component)
    excess, nearest = _interpolated(points, axes, grid_excess)
    solid = grid_solid[nearest]
    # Where an anion runs out, the excess bends sharply. There it disagrees with the share, interpolated by itself.
    share = _interpolated(points, axes, _share(grid_excess))[0]
    is_bent = (excess > 0) & (np.abs(_share(excess) - share) > _SAME_SHARE)
    doubtful = np.flatnonzero(np.isnan(excess) | (np.abs(excess) < _NEAR_SATURATION) | is_bent)
    excess[doubtful], solid[doubtful] = _solved([solutions[at] for at in doubtful], component)
    return excess, solid


def screen(waters: Sequence[Water], solutes: Sequence[int]) -> Screened:
    """What `saturation` says of one solute of each water, given by its position among the water's `solutes`."""
    solutions = [water.solution() for water in waters]
    kinds = defaultdict(list)
    for at, (water, solute, solution) in enumerate(zip(waters, solutes, solutions, strict=True)):
        kinds[component_of(water.solutes[solute]), solution.meets_air, tuple(dict(solution.totals))].append(at)
    status, share, solid = np.zeros(len(waters), int), np.zeros(len(waters)), np.full(len(waters), None, object)
    for (component, _, _), positions in kinds.items():
        status[positions] = can_be_checked(solutions[positions[0]], component)
        if status[positions[0]] == Status.CHECKED:
            excess, solid[positions] = _of_one_kind([solutions[at] for at in positions], component)
            status[positions] = np.where(np.isnan(excess), Status.UNSOLVED, Status.CHECKED)
            share[positions] = _share(excess)
    return Screened(status, share, solid, np.array([solution.meets_air for solution in solutions], bool))
