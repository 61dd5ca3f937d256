"""Which experiments to run next: those that teach most about a new material, or those that may beat the best."""

from itertools import product

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import with_derived
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.ranges import position
from sorbkit.experiments.table import Experiments
from sorbkit.planning.search import distinct, search
from sorbkit.planning.space import Space
from sorbkit.system.errors import InputError
from sorbkit.uncertainty.assays import choose
from sorbkit.uncertainty.predictor import Predictor

GOALS = ("learn", "maximize")
_MOST_CANDIDATES = 1500
_GRID = {
    "c0": (0.1, 0.3, 0.5, 0.7, 0.9),
    "ceiling": (0.1, 0.3, 0.5, 0.7, 0.9),
    "dose": (0.25, 0.5, 0.75),
    "time": (0.1, 0.3, 0.7),
    "ph": (0.3, 0.5, 0.7),
}
# The upper end of this interval is what a run may hope for.
_HOPE = 0.8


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


def most_informative(predictor: Predictor, candidates: pd.DataFrame, count: int) -> np.ndarray:
    """Positions of the assays that leave the least uncertainty about the others; a large q matters more."""
    fresh = _different(candidates, predictor.train, count, predictor.assays)
    fresh = np.sort(np.random.default_rng(0).permutation(fresh)[: max(_MOST_CANDIDATES, count)])
    rows, kernel = candidates.iloc[fresh], predictor.assay_process.kernel
    located, material = predictor.locate(rows), predictor.train.match(rows, among=rows).position
    points, q = located.points, located.q
    centres = pd.DataFrame(points).groupby(material).transform("mean").to_numpy()
    covariance = kernel(points - centres, points - centres) * (material[:, None] == material)
    for own, assays in predictor.assays_for(rows):
        known = predictor.assayed.points[assays] - centres[own][0]
        cross = kernel((points - centres)[own], known)
        covariance[np.ix_(own, own)] -= cross @ kernel.precision(known) @ cross.T
    # A flask at time zero teaches nothing.
    return fresh[sorted(choose(covariance, kernel.noise, q, count, q > 0))]


def condition_grid(described: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    """Each described material under the table's usual conditions; those that the user gave stay as they are."""
    parts = []
    for index, row in enumerate(described.to_dict("records")):
        same = train.frame[train.frame["solute"] == row["solute"]] if "solute" in train.inputs else train.frame
        levels = {}
        for name in (name for name in train.given("condition") if pd.isna(row[name])):
            measured = (same if same[name].notna().any() else train.frame)[name].dropna()
            spread = name in _GRID and (measured > 0).any()
            levels[name] = (
                sorted({float(f"{v:.2g}") for v in measured[measured > 0].drop_duplicates().quantile(_GRID[name])})
                if spread
                else [measured.mode()[0]]
            )
        grid = pd.DataFrame(product(*levels.values()), columns=list(levels))
        parts.append(described.iloc[[index] * len(grid)].reset_index(drop=True).assign(**grid))
    return with_derived(pd.concat(parts, ignore_index=True))


def _hope(predictor: Predictor, frame: pd.DataFrame) -> np.ndarray:
    predicted = predictor.predict(frame, _HOPE)
    return (predicted.high + predicted.q) / 2


def most_promising(predictor: Predictor, candidates: pd.DataFrame, count: int) -> np.ndarray:
    """Positions of new candidates with the highest hope, each pick lowering the hope of its neighbours."""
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
        hope = hope - 0.3 * np.abs(hope) * np.exp(-((points - points[chosen[-1]]) ** 2).sum(1) / 0.04)
        hope[chosen] = np.finfo(float).min / 4
    return fresh[chosen]


def check_goal(goal: str) -> None:
    if goal not in GOALS:
        raise InputError("unknown_goal", "there is no goal '{goal}'. Choose from: {goals}.", goal=goal, goals=GOALS)


def best_candidates(predictor: Predictor, candidates: pd.DataFrame, count: int, goal: str) -> np.ndarray:
    """Positions of the candidates that serve the goal best."""
    check_goal(goal)
    return (most_informative if goal == "learn" else most_promising)(predictor, candidates, count)


def next_runs(predictor: Predictor, space: Space, count: int) -> pd.DataFrame:
    """New runs from a design space, towards its best recipe."""
    ranked = search(space, lambda frame: _hope(predictor, frame), predictor.spec.seed + len(predictor.known))
    pool = distinct(space, ranked, 20 * count, apart=0.05).rows
    return pool.iloc[most_promising(predictor, pool, count)][space.shown].reset_index(drop=True)
