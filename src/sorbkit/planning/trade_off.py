"""About the best recipe at each cost."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import first_of_each, group_numbers
from sorbkit.planning.candidates import Candidates
from sorbkit.planning.search import Score, polished
from sorbkit.planning.solids import clearest, extents
from sorbkit.planning.space import Space

Prices = Mapping[str, float]
# Of the recipes on a trade-off, at most this many are polished: each costs a few hundred predictions.
_MOST_ON_FRONT = 24
# A priced input is tried at every 5% of its range, as in polishing.
_SETTINGS = 21
# Materials rank differently at different costs, so the best recipe of this many is tried at each.
_MOST_MATERIALS = 60


def costs(rows: pd.DataFrame, prices: Prices) -> np.ndarray:
    """Σ price × setting for each row, in whatever currency the prices are."""
    return np.sum([price * rows[name].to_numpy(float) for name, price in prices.items()], axis=0)


def pareto_front(ranked: Candidates, prices: Prices) -> Candidates:
    """Those that score higher than any which costs no more, the cheapest first."""
    priced = ranked[~np.isnan(costs(ranked.rows, prices))]
    priced = priced[np.lexsort((-priced.score, costs(priced.rows, prices)))]
    best_cheaper = np.maximum.accumulate(np.concatenate([[-np.inf], priced.score]))[:-1]
    return priced[priced.score > best_cheaper]


def polished_at_cost(space: Space, candidates: Candidates, score: Score, prices: Prices) -> Candidates:
    """Candidates spread along their Pareto front, each polished with its priced inputs left as they are.

    A search aims at the best of all, so its cheap candidates are only as good as chance made them.
    """
    front = pareto_front(candidates, prices)
    if not len(front):
        return front
    spread = np.unique(np.linspace(0, len(front) - 1, _MOST_ON_FRONT).round().astype(int))
    return polished(space, front[spread], score, kept=prices)


def _with_other_costs(space: Space, recipes: Candidates, score: Score, prices: Prices) -> Candidates:
    """The recipes, and each again with one priced input at a time moved over its range; but none with more solid."""
    shares = space.shares(recipes.rows)
    trials = [shares]
    for j in (j for j, name in enumerate(space.knobs) if name in prices):
        for share in np.linspace(0, 1, _SETTINGS):
            trials.append(shares.copy())
            trials[-1][:, j] = share
    material = np.tile(recipes.material, len(trials))
    rows = space.rows(np.vstack(trials), material)
    # Rounded to the bench and kept to a material's runs, many rows repeat.
    different = first_of_each(group_numbers(rows, list(rows), within=material))[0]
    rows, material = rows.iloc[different].reset_index(drop=True), material[different]
    return Candidates.of(rows, material, score(rows))[clearest(extents(rows))]


def trade_off(space: Space, ranked: Candidates, score: Score, prices: Prices) -> Candidates:
    """The Pareto front of polished recipes, the cheapest first. `ranked` is what a search found, the best first.

    What is best at one cost is a good start at the next, so the polished recipes are tried at other costs, and the
    best of those polished again. The method is sorbkit's own; that no better recipe has the same cost is not proved.
    """
    rough = polished_at_cost(space, ranked, score, prices)
    if not len(rough):
        return rough
    starts = Candidates.joined(rough, ranked.first_of(ranked.material)[:_MOST_MATERIALS])
    moved = _with_other_costs(space, starts, score, prices)
    return pareto_front(polished_at_cost(space, moved, score, prices), prices)
