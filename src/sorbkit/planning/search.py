"""Search a design space for the rows that score highest."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import group_numbers
from sorbkit.planning.candidates import Candidates
from sorbkit.planning.space import Space

Score = Callable[[pd.DataFrame], np.ndarray]
# Polishing tries this many settings of a knob at a time, and goes round the knobs this often.
_SETTINGS, _SWEEPS = 21, 2


def search(space: Space, score: Score, seed: int) -> Candidates:
    """Scored candidates, the best first: a wide random sample, then ever closer ones around the leaders."""
    rng = np.random.default_rng(seed)
    shares, material = space.sample(2000, rng)
    scores = score(space.rows(shares, material))
    for step in (0.2, 0.1, 0.04, 0.015) if space.knobs else ():
        leaders = np.repeat(np.argsort(-scores, kind="stable")[:10], 30)
        moves = rng.normal(0, step, shares[leaders].shape) * (rng.random(shares[leaders].shape) < 0.5)
        nearby = (shares[leaders] + moves).clip(0, 1)
        scores = np.concatenate([scores, score(space.rows(nearby, material[leaders]))])
        shares, material = np.vstack([shares, nearby]), np.concatenate([material, material[leaders]])
    ranked = Candidates.of(space.rows(shares, material), material, scores).best_first()
    return ranked.first_of(group_numbers(ranked.rows, list(ranked.rows), within=ranked.material))


def polished(space: Space, rough: Candidates, score: Score, kept: Collection[str] = ()) -> Candidates:
    """Each improved one knob at a time, but for the `kept`. A random search seldom lands on the peak."""
    shares, material = space.shares(rough.rows), rough.material
    for j in [j for j, name in enumerate(space.knobs) if name not in kept] * _SWEEPS:
        # The present setting comes first, so that it stays where no other is better.
        trials = np.repeat(shares[:, None], 1 + _SETTINGS, axis=1)
        trials[:, 1:, j] = np.linspace(0, 1, _SETTINGS)
        scores = score(space.rows(np.vstack(list(trials)), np.repeat(material, 1 + _SETTINGS)))
        shares = trials[np.arange(len(rough)), scores.reshape(len(rough), -1).argmax(1)]
    rows = space.rows(shares, material)
    return Candidates.of(rows, material, score(rows))


def distinct(space: Space, ranked: Candidates, count: int, apart: float = 0.15) -> Candidates:
    """The best rows that differ from each other by more than `apart` of some knob's range."""
    chosen: list[int] = []
    left = ranked.rows
    while len(left) and len(chosen) < count:
        chosen.append(left.index[0])
        left = left[space.distances(left, left.iloc[0]) > apart]
    return ranked[np.array(chosen, int)]
