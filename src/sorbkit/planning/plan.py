"""What `optimize` is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from sorbkit.experiments.notes import Notes
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.uncertainty.conformal import CONFIDENCE

GOALS = ("uptake", "removal", "dose")
# Enough recipes to leave a choice, and few enough to confirm at the bench.
_RECIPES = 5


@dataclass(frozen=True)
class Request:
    """`limit` is the highest Ce allowed (mg/L); `cost` gives the price per unit of each input to trade off against."""

    goal: str = "uptake"
    limit: float | None = None
    vary: Mapping[str, object] = field(default_factory=dict)
    fix: Mapping[str, object] = field(default_factory=dict)
    cost: Mapping[str, float] = field(default_factory=dict)
    confidence: float = CONFIDENCE
    count: int = _RECIPES

    def __post_init__(self) -> None:
        if self.goal not in GOALS:
            raise InputError(
                "unknown_goal", "there is no goal '{goal}'. Choose from: {goals}.", goal=self.goal, goals=GOALS
            )
        if (self.goal == "dose") != (self.limit is not None) or not (self.limit is None or self.limit > 0):
            raise InputError(
                "goal_and_limit",
                "the goal 'dose' and a positive limit, the highest Ce allowed in mg/L, go together.",
                Remedy.GIVE_LIMIT,
            )
        if self.count < 1:
            raise InputError("no_recipes", "ask for at least one recipe.")


@dataclass(frozen=True, eq=False)
class Plan:
    """The answer of `Model.optimize`, in the glossary's names and units.

    Attributes
    ----------
    recipes : pandas.DataFrame
        Distinct recipes, the best first, with their predictions and whether they are `untested`.
    window : pandas.DataFrame
        For each input that was varied, the range that is about as good as the first recipe.
    best_measured : pandas.DataFrame
        The best run of the table, to compare with.
    front : pandas.DataFrame or None
        The trade-off against a cost, the cheapest row first.
    dose_curve : pandas.DataFrame or None
        For the least dose: Ce with its interval, at doses about that of the first recipe.
    reachable : bool
        Whether the limit can be met.
    remarks : list of str
        The first recipe in a sentence, and what is needed to judge it. `messages` has the same as codes and values.
    """

    recipes: pd.DataFrame
    window: pd.DataFrame
    best_measured: pd.DataFrame
    front: pd.DataFrame | None
    dose_curve: pd.DataFrame | None = field(repr=False)
    reachable: bool
    warnings: list[Message]
    answer: Message
    caveats: list[Message]
    request: Request
    train: Experiments = field(repr=False)
    # What a report needs: the inputs that were searched, those with a price, and the tables' notes before wording.
    varied: list[str] = field(repr=False)
    prices: dict[str, float] = field(repr=False)
    recipe_notes: Notes = field(repr=False)
    front_notes: Notes | None = field(repr=False)

    @property
    def messages(self) -> list[Message]:
        return [*self.warnings, self.answer, *self.caveats]

    @property
    def remarks(self) -> list[str]:
        return [str(message) for message in self.messages]
