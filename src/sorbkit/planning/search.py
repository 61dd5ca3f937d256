"""Search a design space for the rows that score highest."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import group_numbers
from sorbkit.planning.candidates import Candidates
from sorbkit.planning.solids import clearest, extents
from sorbkit.planning.space import Space

Score = Callable[[pd.DataFrame], np.ndarray]
# The search's sizes trade its time, which goes into predictions, against the chance of missing a narrow peak.
# It starts from this many random points, and up to as many measured runs.
_FIRST_SAMPLE = 2000
# Each round scatters this many neighbours around each of the leaders.
_LEADERS, _NEIGHBOURS = 10, 30
# The SD of a move in each round, as a share of a knob's range. The last is about as fine as a knob can be set.
_MOVE_SIZES = (0.2, 0.1, 0.04, 0.015)
# A move changes each knob with this chance, so that some of the settings which are already right survive it.
_CHANCE_TO_MOVE = 0.5
# Polishing tries a knob at every 5% of its range. It goes round the knobs twice, since one's best depends on the rest.
_SETTINGS, _SWEEPS = 21, 2
# Recipes are alternatives if a knob differs by this share of its range; closer ones are one peak listed twice.
_DISTINCT = 0.15


def search(space: Space, score: Score, seed: int) -> Candidates:
    """Scored candidates, the best first: a wide random sample, then ever closer ones around the leaders.

    Rows in which the solute would precipitate are left out, unless all are such. This random search is sorbkit's own.
    It needs no gradients, which forests and categories do not have.
    """
    rng = np.random.default_rng(seed)
    shares, material = space.sample(_FIRST_SAMPLE, rng)
    rows = space.rows(shares, material)
    scores, extent = score(rows), extents(rows)
    for move_size in _MOVE_SIZES if space.knobs else ():
        leaders = np.repeat(np.lexsort((-scores, extent))[:_LEADERS], _NEIGHBOURS)
        shape = shares[leaders].shape
        moves = rng.normal(0, move_size, shape) * (rng.random(shape) < _CHANCE_TO_MOVE)
        nearby = (shares[leaders] + moves).clip(0, 1)
        rows = space.rows(nearby, material[leaders])
        scores, extent = np.concatenate([scores, score(rows)]), np.concatenate([extent, extents(rows)])
        shares, material = np.vstack([shares, nearby]), np.concatenate([material, material[leaders]])
    ranked = Candidates.of(space.rows(shares, material), material, scores)[clearest(extent)].best_first()
    return ranked.first_of(group_numbers(ranked.rows, list(ranked.rows), within=ranked.material))


def offered(space: Space, seed: int) -> pd.DataFrame:
    """The rows that a search starts from, which span the space."""
    return space.rows(*space.sample(_FIRST_SAMPLE, np.random.default_rng(seed)))


def polished(space: Space, rough: Candidates, score: Score, kept: Collection[str] = ()) -> Candidates:
    """Each improved one knob at a time, but for the `kept`. A random search seldom lands on the peak."""
    shares, material = space.shares(rough.rows), rough.material
    for j in [j for j, name in enumerate(space.knobs) if name not in kept] * _SWEEPS:
        # The present setting comes first, so that it stays where no other is better.
        trials = np.repeat(shares[:, None], 1 + _SETTINGS, axis=1)
        trials[:, 1:, j] = np.linspace(0, 1, _SETTINGS)
        rows = space.rows(np.vstack(list(trials)), np.repeat(material, 1 + _SETTINGS))
        scores, extent = score(rows).reshape(len(rough), -1), extents(rows).reshape(len(rough), -1)
        # A move may not bring a solid with it.
        shares = trials[np.arange(len(rough)), np.where(extent <= extent[:, :1], scores, -np.inf).argmax(1)]
    rows = space.rows(shares, material)
    return Candidates.of(rows, material, score(rows))


def distinct(space: Space, ranked: Candidates, count: int, apart: float = _DISTINCT) -> Candidates:
    """The best rows that differ from each other by more than `apart` of some knob's range."""
    chosen: list[int] = []
    left = ranked.rows
    while len(left) and len(chosen) < count:
        chosen.append(left.index[0])
        left = left[space.distances(left, left.iloc[0]) > apart]
    return ranked[np.array(chosen, int)]
