"""The least dose that keeps Ce under a limit."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import with_derived
from sorbkit.experiments.grouping import first_of_each, group_numbers
from sorbkit.experiments.table import Experiments
from sorbkit.experiments.waters import USUAL_DOSE
from sorbkit.planning.candidates import Candidates
from sorbkit.planning.knobs import Knob
from sorbkit.planning.search import distinct, polished, search
from sorbkit.planning.space import Space
from sorbkit.planning.trade_off import Prices, polished_at_cost
from sorbkit.uncertainty.predictor import Predictor

# Doses are searched this many times beyond the table's, each way. Out there the interval widens, and carries the risk.
_BEYOND = 10.0
# A scan, not a bisection: Ce's upper bound rises again where the interval widens. The two steps find a dose to 1%.
_COARSE_STEP, _FINE_STEP = 1.15, 1.01
# The fine steps reach this factor from the best coarse dose, since the bound is not smooth.
_FINE_REACH = 2.0
# Every real material is first screened in larger steps, since they rank differently at different doses.
_SCREENING_STEP = 1.6
# In each round, this many distinct recipes have their dose found, and the best few of them are polished first.
# More would miss a better recipe less often, but each costs a whole scan.
_LEADERS, _POLISHED = 8, 4
# The rounds end once the dose stays the same. This bounds the time where it keeps creeping.
_MOST_ROUNDS = 6
# Three significant digits can be weighed out, and are no coarser than the fine step.
_DOSE_DIGITS = 3
# Between recipes with one dose, the lower Ce wins. Its weight is too small to outweigh any difference in dose.
_TIE_BREAK = 1e-9
# A recipe's curve reaches this factor each way from its dose, and further down until it removes under half.
_CURVE_REACH, _CURVE_FARTHEST, _CURVE_POINTS = 5.0, 1e5, 400


def has_ratio_alone(train: Experiments) -> bool:
    """Whether a table gives C0/dose, and neither of the two."""
    return "ceiling" in train.inputs and {"c0", "dose"}.isdisjoint(train.inputs)


def as_flasks(train: Experiments) -> Experiments:
    """A table of C0/dose alone, with a C0 and a dose that have that ratio. Its model heeds nothing but the ratio."""
    frame = train.frame.assign(c0=train.frame["ceiling"] * USUAL_DOSE, dose=USUAL_DOSE)
    return replace(train, frame=frame, inputs=train.inputs | {"c0": "condition", "dose": "condition"})


def dose_range(train: Experiments, c0: float) -> Knob:
    """The doses to search where the user names none. Without doses, a table's are those of its ratios at this C0."""
    doses = c0 / train.frame["ceiling"] if has_ratio_alone(train) else train.frame["dose"]
    doses = doses[(doses > 0) & np.isfinite(doses)]
    return Knob(doses.min() / _BEYOND, doses.max() * _BEYOND, log=True, asked=True)


def _doses(knob: Knob, low: float, high: float, step: float) -> np.ndarray:
    """Doses (g/L) from `low` to `high` that may be set, at most the factor `step` apart before they are rounded."""
    if knob.levels:
        return np.array([level for level in knob.levels if low <= level <= high])
    doses = np.geomspace(low, high, int(np.log(high / low) / np.log(step)) + 2)
    return np.unique(np.clip([float(f"{dose:.{_DOSE_DIGITS}g}") for dose in doses], *knob.ends))


@dataclass(frozen=True)
class Limit:
    """The highest Ce allowed (mg/L), and the confidence with which a predictor must promise it.

    A limit that `is_expected` need only be met by the best estimate.
    """

    predictor: Predictor
    ce: float
    confidence: float
    is_expected: bool = False

    def promised(self, rows: pd.DataFrame) -> np.ndarray:
        """The upper bound of each row's Ce (mg/L): C0 − dose × the lower bound of q, by the mass balance."""
        # Rounded to the bench and kept to a material's runs, many rows repeat.
        first, group_of_row = first_of_each(group_numbers(rows, list(rows)))
        different = rows.iloc[first].reset_index(drop=True)
        predicted = self.predictor.predict(different, self.confidence, noted=0)
        return (predicted.ce if self.is_expected else predicted.ce_high)[group_of_row]

    def cleanness(self, rows: pd.DataFrame) -> np.ndarray:
        """What ranks recipes at one dose."""
        return -self.promised(rows)

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        """1/dose (L/g) where the limit is met; else minus the Ce promised (mg/L). Only the order means anything."""
        ce = self.promised(rows)
        return np.where(ce <= self.ce, (1 - _TIE_BREAK * ce / self.ce) / rows["dose"].to_numpy(), -ce)

    def curve(self, recipe: pd.DataFrame) -> pd.DataFrame:
        """Ce and its interval (mg/L) for a recipe of one row, at doses about its own."""
        factors = np.union1d(np.geomspace(1 / _CURVE_FARTHEST, _CURVE_REACH, _CURVE_POINTS), [1])
        doses = recipe["dose"].item() * factors
        rows = with_derived(recipe.iloc[[0] * len(doses)].reset_index(drop=True).assign(dose=doses))
        predicted = self.predictor.predict(rows, self.confidence, noted=0)
        is_far_too_little = (factors < 1 / _CURVE_REACH) & (predicted.ce > rows["c0"].to_numpy() / 2)
        curve = {"dose": doses, "ce_pred": predicted.ce, "ce_low": predicted.ce_low, "ce_high": predicted.ce_high}
        return pd.DataFrame(curve)[np.flatnonzero(is_far_too_little).max(initial=0) :].reset_index(drop=True)

    def scanned(self, recipes: Candidates, knob: Knob) -> Candidates:
        """Each recipe at every dose that was tried for it; the best rows first."""
        recipes = Candidates.of(recipes.rows, recipes.material, recipes.score)
        coarse = self.at(recipes, [_doses(knob, *knob.ends, _COARSE_STEP)] * len(recipes))
        best = best_of_each(coarse)
        (least, most), fine = knob.ends, []
        for dose, score in zip(best.rows["dose"], best.score, strict=True):
            highest = dose if score > 0 else min(dose * _FINE_REACH, most)
            fine.append(_doses(knob, max(dose / _FINE_REACH, least), highest, _FINE_STEP))
        return Candidates.joined(coarse, self.at(best, fine)).best_first()

    def at(self, recipes: Candidates, doses: list[np.ndarray]) -> Candidates:
        """Each recipe at each of its doses; the best rows first."""
        repeated = recipes[np.repeat(np.arange(len(recipes)), [len(own) for own in doses])]
        rows = with_derived(repeated.rows.assign(dose=np.concatenate(doses)))
        return replace(repeated, rows=rows, score=self.score(rows)).best_first()


def best_of_each(scanned: Candidates) -> Candidates:
    """Each recipe of a scan at its least dose or, if none meets the limit, at the dose that comes closest."""
    return scanned.first_of(scanned.recipe)


def _at_dose(space: Space, dose: float) -> Space:
    return replace(space.without("dose"), fixed=space.fixed | {"dose": dose})


def cheap_at_dose(space: Space, limit: Limit, ranked: Candidates, prices: Prices) -> Candidates:
    """About the cleanest recipe at each cost, from candidates that were ranked at one dose."""
    return polished_at_cost(_at_dose(space, ranked.rows["dose"][0]), ranked, limit.cleanness, prices)


def _screened(ranked: Candidates, limit: Limit, knob: Knob) -> Candidates:
    """The best-ranked recipe of each real material, in the order of the dose that it roughly needs."""
    recipes = ranked.first_of(ranked.material)
    return best_of_each(limit.at(recipes, [_doses(knob, *knob.ends, _SCREENING_STEP)] * len(recipes)))


def least_doses(space: Space, limit: Limit, count: int, seed: int) -> tuple[Candidates, Candidates]:
    """Recipes, each at its own least dose, the best first; and all candidates, ranked at the best one's dose.

    Each round finds the recipes that leave the least Ce at one dose, then the least dose of each. The next round
    starts from the best of those doses, where any better recipe would leave less than the limit. The method is
    sorbkit's own. A dose (g/L) is exact to 1% for its recipe; that no other recipe needs less is not proved.
    """
    knob = space.knobs["dose"]
    dose = np.clip(space.train.frame["dose"].median(), *knob.ends)
    found: list[Candidates] = []
    for _ in range(_MOST_ROUNDS):
        at_dose = _at_dose(space, dose)
        ranked = search(at_dose, limit.cleanness, seed)
        leaders = distinct(at_dose, ranked, max(count, _LEADERS))
        rough = leaders[:_POLISHED]
        if not found and space.materials is not None:
            rough = Candidates.joined(rough, _screened(ranked, limit, knob)[:_LEADERS])
        best_so_far = [best[:1] for best in found[-1:]]
        recipes = Candidates.joined(*best_so_far, polished(at_dose, rough, limit.cleanness), leaders)
        found.append(best_of_each(limit.scanned(recipes, knob)))
        if found[-1].rows["dose"][0] == dose:
            break
        dose = found[-1].rows["dose"][0]
    return Candidates.joined(*found).best_first(), ranked
