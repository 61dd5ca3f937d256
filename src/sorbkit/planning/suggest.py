"""Which experiments to run next: those that teach most about a new material, or those that may beat the best."""

from itertools import product

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import column_or_gaps, with_derived
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.ranges import position
from sorbkit.experiments.table import Experiments
from sorbkit.planning.learning import most_informative
from sorbkit.planning.search import distinct, offered, search
from sorbkit.planning.solids import clearest, extents, on_the_chosen, on_the_left_out
from sorbkit.planning.space import Space
from sorbkit.system.errors import InputError
from sorbkit.system.messages import log
from sorbkit.uncertainty.predictor import Predictor

GOALS = ("learn", "maximize")
# The conditions on offer, as quantiles of the table's distinct values. C0 has most, since it traces the isotherm;
# times lean short, where q still changes; and pH avoids the extremes. Any other condition has its commonest value.
_GRID = {
    "c0": (0.1, 0.3, 0.5, 0.7, 0.9),
    "ceiling": (0.1, 0.3, 0.5, 0.7, 0.9),
    "dose": (0.25, 0.5, 0.75),
    "time": (0.1, 0.3, 0.7),
    "ph": (0.3, 0.5, 0.7),
}
# Two significant digits make a quantile a number that one would set at the bench.
_GRID_DIGITS = 2
# The upper end of this interval is what a run may hope for. A wider one would explore more, and refine less.
_HOPE = 0.8
# A pick takes up to this share off its neighbours' hope: enough to spread a batch, but not to drive it off a peak.
_CROWDING = 0.3
# That loss falls to 1/e at this squared distance, which is a fifth of one input's range.
_NEIGHBOURHOOD = 0.04
# The hope of a candidate that is taken: below any other, with room to be lowered again without overflow.
_TAKEN = np.finfo(float).min / 4
# A batch is picked from this many of the search's best rows for each run, which differ by this share of some range.
# So the pool holds more than the one peak, and still has close neighbours of it.
_POOL_PER_RUN, _POOL_SPACING = 20, 0.05


def _different(candidates: pd.DataFrame, train: Experiments, count: int, done: pd.DataFrame) -> np.ndarray:
    """Positions of the candidates that repeat neither each other nor a row of `done`."""
    names = [name for name in ("material", *train.inputs) if name in candidates and (name in done or done.empty)]
    both = group_numbers(
        pd.concat([done.reindex(columns=names).astype(candidates[names].dtypes), candidates[names]]), names
    )
    fresh = np.flatnonzero(~pd.Series(both).duplicated().to_numpy()[len(done) :])
    if not 1 <= count <= len(fresh):
        raise InputError(
            "too_few_candidates",
            "{count} runs were asked for, but there are {available} different candidates not yet measured. "
            "Ask for 1 or more, up to that.",
            count=count,
            available=len(fresh),
        )
    return fresh


def _say_of_solids(on_offer: pd.DataFrame, chosen: pd.DataFrame) -> None:
    """A bench sheet has no place for remarks, so they are logged."""
    for message in (*on_the_chosen(chosen), *on_the_left_out(on_offer)):
        log.warning(message)


def _for_the_bench(quantile: float, measured: pd.Series) -> float:
    """A value that was measured has been set before, as 1440 min has; only one in between is rounded."""
    same = measured[np.isclose(measured, quantile, atol=0)]
    return float(same.iloc[0]) if len(same) else float(f"{quantile:.{_GRID_DIGITS}g}")


def condition_grid(described: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    """Each described material under the table's usual conditions; those that the user gave stay as they are.

    Conditions in which the solute would precipitate are left out, unless all of a material's are such.
    """
    parts = []
    for index, row in enumerate(described.to_dict("records")):
        same = train.frame[train.frame["solute"] == row["solute"]] if "solute" in train.inputs else train.frame
        levels = {}
        for name in (name for name in train.given("condition") if pd.isna(row[name])):
            measured = (same if same[name].notna().any() else train.frame)[name].dropna()
            if name in _GRID and (measured > 0).any():
                quantiles = measured[measured > 0].drop_duplicates().quantile(_GRID[name])
                levels[name] = sorted({_for_the_bench(value, measured) for value in quantiles})
            else:
                levels[name] = [measured.mode()[0]]
        grid = pd.DataFrame(product(*levels.values()), columns=list(levels))
        parts.append(described.iloc[[index] * len(grid)].reset_index(drop=True).assign(**grid))
    rows = with_derived(pd.concat(parts, ignore_index=True))
    of_each = np.split(extents(rows), np.cumsum([len(part) for part in parts])[:-1])
    kept = rows[np.concatenate([clearest(extent) for extent in of_each])].reset_index(drop=True)
    _say_of_solids(rows, kept)
    return kept


def _hope(predictor: Predictor, frame: pd.DataFrame) -> np.ndarray:
    """Midway between the estimate of q and its upper bound (mg/g): sorbkit's form of an upper confidence bound."""
    predicted = predictor.predict(frame, _HOPE, noted=0)
    return (predicted.high + predicted.q) / 2


def most_promising(predictor: Predictor, candidates: pd.DataFrame, count: int) -> np.ndarray:
    """Positions of new candidates with the highest hope, each pick lowering the hope of its neighbours.

    After a pick, hope (mg/g) falls by crowding·|hope|·exp(−d²/neighbourhood), where d is the distance from the pick
    in shares of each input's measured range. The idea is the local penalisation of González et al. (2016),
    arXiv:1505.08052; this simpler penalty is sorbkit's own.
    """
    train = predictor.train
    fresh = _different(candidates, train, count, predictor.known.frame)
    rows = candidates.iloc[fresh]
    hope = _hope(predictor, rows)
    names = [name for name in train.given("preparation", "property", "condition") if not train.is_text(name)]
    points = np.nan_to_num(
        np.array([position(rows[name], train.frame[name]) for name in names]).T.reshape(len(rows), -1)
    )
    chosen: list[int] = []
    for _ in range(count):
        chosen.append(int(hope.argmax()))
        squared_distance = ((points - points[chosen[-1]]) ** 2).sum(1)
        hope = hope - _CROWDING * np.abs(hope) * np.exp(-squared_distance / _NEIGHBOURHOOD)
        hope[chosen] = _TAKEN
    return fresh[chosen]


def check_goal(goal: str) -> None:
    if goal not in GOALS:
        raise InputError("unknown_goal", "there is no goal '{goal}'. Choose from: {goals}.", goal=goal, goals=GOALS)


def best_candidates(predictor: Predictor, candidates: pd.DataFrame, count: int, goal: str) -> np.ndarray:
    """Positions of the candidates that serve the goal best; fewer than `count` if the rest would precipitate.

    A mixture comes with the rows of all its solutes.
    """
    check_goal(goal)
    fresh = _different(
        candidates, predictor.train, count, predictor.assays if goal == "learn" else predictor.known.frame
    )
    clear = fresh[clearest(extents(candidates.iloc[fresh]))]
    choose = most_informative if goal == "learn" else most_promising
    chosen = clear[choose(predictor, candidates.iloc[clear], min(count, len(clear)))]
    _say_of_solids(candidates.iloc[fresh], candidates.iloc[chosen])
    flask = column_or_gaps(candidates, "flask")
    with_mates = [own for at in chosen for own in (at, *np.flatnonzero(flask == flask.iloc[at]))]
    return pd.unique(np.array(with_mates, int))


def next_runs(predictor: Predictor, space: Space, count: int) -> pd.DataFrame:
    """New runs from a design space, towards its best recipe."""
    seed = predictor.spec.seed + len(predictor.known)
    ranked = search(space, lambda frame: _hope(predictor, frame), seed)
    pool = distinct(space, ranked, _POOL_PER_RUN * count, apart=_POOL_SPACING).rows
    chosen = pool.iloc[most_promising(predictor, pool, count)]
    _say_of_solids(offered(space, seed), chosen)
    return chosen[space.shown].reset_index(drop=True)
