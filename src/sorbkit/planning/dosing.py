"""The least dose that keeps Ce under a limit."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry import balance
from sorbkit.learning.predictor import Predictor
from sorbkit.planning.search import SCORE, distinct, polished, search
from sorbkit.planning.space import MATERIAL, Knob, Space
from sorbkit.tables.derived import follow
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import codes

# Doses are searched this many times beyond the table's, each way. Out there the interval widens, and carries the doubt.
_BEYOND = 10.0
# A scan, not a bisection: Ce's upper bound rises again where the interval widens. The two steps find a dose to 1%.
_COARSE_STEP, _FINE_STEP = 1.15, 1.01
# The fine steps reach this factor from the best coarse dose, since the bound is not smooth.
_FINE_REACH = 2.0
# Every real material is first screened in larger steps, since they rank differently at different doses.
_SCREENING_STEP = 1.6
# In each round, this many distinct recipes have their dose found, and the best few of them are polished first.
_LEADERS, _POLISHED = 8, 4
_MOST_ROUNDS = 6


def dose_range(train: Experiments) -> Knob:
    """The doses to search where the user names none."""
    doses = train.frame["dose"][train.frame["dose"] > 0]
    return Knob(doses.min() / _BEYOND, doses.max() * _BEYOND, log=True, asked=True)


def highest_ce(frame: pd.DataFrame, q_low: pd.Series) -> np.ndarray:
    """The upper bound of Ce (mg/L), from the lower bound of q."""
    return np.asarray(balance.final_concentration(frame["c0"], q_low, frame["dose"]))


def _doses(knob: Knob, low: float, high: float, step: float) -> np.ndarray:
    """Doses from `low` to `high` that may be set, at most the factor `step` apart, in three significant digits."""
    if knob.levels:
        return np.array([level for level in knob.levels if low <= level <= high])
    doses = np.geomspace(low, high, int(np.log(high / low) / np.log(step)) + 2)
    return np.unique(np.clip([float(f"{dose:.3g}") for dose in doses], *knob.ends))


@dataclass(frozen=True)
class Limit:
    """The highest Ce allowed (mg/L), and the confidence with which a predictor must promise it."""

    predictor: Predictor
    ce: float
    confidence: float

    def promised(self, rows: pd.DataFrame) -> np.ndarray:
        """The upper bound of each row's Ce. Rounded to the bench and kept to a material's runs, many rows repeat."""
        _, first, copies = np.unique(codes(rows, list(rows)), return_index=True, return_inverse=True)
        different = rows.iloc[first].reset_index(drop=True)
        return highest_ce(different, self.predictor.predict(different, self.confidence)["q_low"])[copies]

    def cleanness(self, rows: pd.DataFrame) -> np.ndarray:
        """What ranks recipes at one dose."""
        return -self.promised(rows)

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        """Positive where the limit is met, and the higher the less dose that takes; else minus the Ce promised."""
        ce, tie_break = self.promised(rows), 1e-9
        return np.where(ce <= self.ce, (1 - tie_break * ce / self.ce) / rows["dose"], -ce)

    def scanned(self, recipes: pd.DataFrame, knob: Knob) -> pd.DataFrame:
        """Each recipe, under its own index, at every dose that was tried for it; the best rows first."""
        coarse = _doses(knob, *knob.ends, _COARSE_STEP)
        tried = self.at(recipes, [coarse] * len(recipes))
        best = best_of_each(tried)
        (least, most), fine = knob.ends, []
        for dose, score in zip(best["dose"], best[SCORE], strict=True):
            highest = dose if score > 0 else min(dose * _FINE_REACH, most)
            fine.append(_doses(knob, max(dose / _FINE_REACH, least), highest, _FINE_STEP))
        return _best_first(pd.concat([tried, self.at(best, fine)]))

    def at(self, recipes: pd.DataFrame, doses: list[np.ndarray]) -> pd.DataFrame:
        """Each recipe, under its own index, at each of its doses; the best rows first."""
        rows = recipes.iloc[np.repeat(np.arange(len(recipes)), [len(own) for own in doses])]
        rows = follow(rows.assign(dose=np.concatenate(doses)))
        return _best_first(rows.assign(**{SCORE: self.score(rows)}))


def _best_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(SCORE, ascending=False, kind="stable")


def best_of_each(scanned: pd.DataFrame) -> pd.DataFrame:
    """Each recipe of a scan at its least dose or, if none meets the limit, at the dose that comes closest."""
    return scanned[~scanned.index.duplicated()]


def _at_dose(space: Space, dose: float) -> Space:
    return replace(space.without("dose"), fixed=space.fixed | {"dose": dose})


def scan_at_cost(space: Space, limit: Limit, cheap: pd.DataFrame, priced: Collection[str]) -> pd.DataFrame:
    """The scan of candidates at one dose, after each was polished with its `priced` inputs left as they are."""
    recipes = polished(_at_dose(space, cheap["dose"].iloc[0]), cheap, limit.cleanness, priced)
    return limit.scanned(recipes, space.knobs["dose"])


def _screened(ranked: pd.DataFrame, limit: Limit, knob: Knob) -> pd.DataFrame:
    """The best-ranked recipe of each real material, in the order of the dose that it roughly needs."""
    recipes = ranked.drop_duplicates(MATERIAL)
    return best_of_each(limit.at(recipes, [_doses(knob, *knob.ends, _SCREENING_STEP)] * len(recipes)))


def least_doses(space: Space, limit: Limit, count: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Recipes, each at its own least dose, the best first; and all candidates, ranked at the best one's dose.

    Each round finds the recipes that leave the least Ce at one dose, then the least dose of each. The next round
    starts from the best of those doses, where any better recipe would leave less than the limit.
    """
    knob = space.knobs["dose"]
    dose = np.clip(space.train.frame["dose"].median(), *knob.ends)
    found: list[pd.DataFrame] = []
    for _ in range(_MOST_ROUNDS):
        at_dose = _at_dose(space, dose)
        ranked = search(at_dose, limit.cleanness, seed)
        leaders = distinct(at_dose, ranked, max(count, _LEADERS))
        rough = leaders[:_POLISHED]
        if not found and space.materials is not None:
            rough = pd.concat([rough, _screened(ranked, limit, knob)[:_LEADERS]])
        best_so_far = [best[:1] for best in found[-1:]]
        recipes = pd.concat([*best_so_far, polished(at_dose, rough, limit.cleanness), leaders], ignore_index=True)
        found.append(best_of_each(limit.scanned(recipes, knob)))
        if found[-1]["dose"].iloc[0] == dose:
            break
        dose = found[-1]["dose"].iloc[0]
    return _best_first(pd.concat(found, ignore_index=True)), ranked
