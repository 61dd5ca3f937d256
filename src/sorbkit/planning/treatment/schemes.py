"""The ways to treat a water, and what each uses and costs."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.question import Question
from sorbkit.planning.treatment.reusing import Reusing

# In g/L. A thicker slurry of biochar cannot be stirred, and a bed that uses as much lasts a few bed volumes.
MOST_DOSE = 100.0


class Kind(Enum):
    TANK = "tank"
    TWO_TANKS = "two_tanks"
    BED = "bed"


@dataclass(frozen=True)
class Use:
    """The fresh biochar that is used up: the `dose` (g/L, which is kg/m³) and the `kg_per_day`; and the `cost` of a m³.

    The last two need a flow and a price.
    """

    dose: Bounded
    kg_per_day: Bounded | None
    cost: Bounded | None


@dataclass(frozen=True)
class Scheme:
    """What a scheme uses if each batch of biochar serves `once`, and if it is `reused`."""

    kind: Kind
    once: Use
    reused: Use | None

    @property
    def is_reachable(self) -> bool:
        return bool(np.isfinite(self.once.dose.value))


def within_reach(doses: np.ndarray) -> np.ndarray:
    """Infinite for those that are beyond use."""
    return np.where(doses <= MOST_DOSE, doses, np.inf)


def scheme(
    kind: Kind,
    doses: np.ndarray,
    power: np.ndarray | float,
    question: Question,
    reusing: Reusing | None,
    confidence: float | None,
) -> Scheme:
    """From each draw's dose (g/L). The water that a kg treats goes with its capacity to this `power`."""

    def use(fresh: np.ndarray, cycles: int) -> Use:
        dose = Bounded.of(fresh, confidence)
        price = question.prices.of_a_life(cycles) if question.prices else None
        return Use(dose, dose.times(question.flow) if question.flow else None, dose.times(price) if price else None)

    doses = within_reach(doses)
    reused = use(doses / reusing.first_uses(len(doses), power), reusing.cycles) if reusing else None
    return Scheme(kind, use(doses, 1), reused)
