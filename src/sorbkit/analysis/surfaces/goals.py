"""What is wanted of each response or factor, as a desirability; Derringer and Suich (1980)."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import Factor, Variable
from sorbkit.system.errors import InputError, at_place
from sorbkit.tables.designed.naming import matching, named, number_for, range_for
from sorbkit.tables.meaning.headers import key

# Of these less is better, and of those more. Any other response has no goal, unless none has one.
_UNWANTED = re.compile(
    r"cost|price|energy|consumption|residual|remaining|^final|effluent|leach|toxic|loss|burnoff|^ash|成本|能耗|剩余"
)
_WANTED = re.compile(
    r"removal|efficiency|yield|recovery|capacity|uptake|sorption|area|^s?bet|iodine|methyleneblue|response|^[yr]\d?$|"
    r"率|吸附|碘|比表面积"
)
_MOST_IMPORTANCE = 100


class Aim(Enum):
    MOST = "max"
    LEAST = "min"
    TARGET = "target"
    ABOVE = "above"
    BELOW = "below"


@dataclass(frozen=True)
class Goal:
    """The desirability runs in a line from 0 to 1 between `low` and `high`, or from both up to a `target`.

    To be above or below the `target` is a condition instead: it is met, or the setting is of no use.
    """

    variable: Variable
    aim: Aim
    low: float
    high: float
    target: float = np.nan
    importance: float = 1.0

    @property
    def is_condition(self) -> bool:
        return self.aim in (Aim.ABOVE, Aim.BELOW)

    def score(self, values: np.ndarray) -> np.ndarray:
        """The desirability before it is cut off at 0 and 1. For a condition, the margin by which it is met."""
        span = self.high - self.low
        if self.is_condition:
            return (values - self.target) / span * (1 if self.aim is Aim.ABOVE else -1)
        if self.aim is Aim.TARGET:
            reach = np.where(values < self.target, self.target - self.low, self.high - self.target)
            return 1 - np.abs(values - self.target) / np.where(reach > 0, reach, span)
        return (values - self.low) / span if self.aim is Aim.MOST else (self.high - values) / span

    def desirability(self, values: np.ndarray) -> np.ndarray:
        return (self.score(values) >= 0).astype(float) if self.is_condition else self.score(values).clip(0, 1)


def overall(goals: list[Goal], values: list[np.ndarray]) -> np.ndarray:
    """The geometric mean of the desirabilities, weighted by importance; zero where a condition is not met."""
    weights = sum(goal.importance for goal in goals if not goal.is_condition) or 1
    each = [goal.desirability(own) ** (goal.importance / weights) for goal, own in zip(goals, values, strict=True)]
    return np.prod(each, axis=0)


def _usual_aim(response: Variable) -> Aim | None:
    if response.quantity in ("q", "removal", "surface_area"):
        return Aim.MOST
    if response.quantity == "ce" or (_UNWANTED.search(key(response.name)) and response.quantity != "ph_afterwards"):
        return Aim.LEAST
    return Aim.MOST if _WANTED.search(key(response.name)) else None


def _typed(usual: Goal, typed: object) -> Goal | None:
    """`max`, `min`, either with `:low:high`; `above:90`, `below:5`; a target, or `low:target:high`; or `none`."""
    word, _, rest = (part.strip() for part in str(typed).partition(":"))
    variable, word = usual.variable, re.sub(r"(?<=m(ax|in))im(i[sz]e|um)$", "", word.casefold())
    if word == "none":
        return None
    if word in (Aim.MOST.value, Aim.LEAST.value):
        low, high = range_for(variable, rest) if rest else (usual.low, usual.high)
        return Goal(variable, Aim(word), low, high)
    if word in (Aim.ABOVE.value, Aim.BELOW.value, Aim.TARGET.value):
        return replace(usual, aim=Aim(word), target=number_for(variable, rest))
    parts = str(typed).split(":")
    if len(parts) in (1, 3) and re.match(r"[-+.\d]", word):
        numbers = [number_for(variable, part) for part in parts]
        if len(numbers) == 1:
            return replace(usual, aim=Aim.TARGET, target=numbers[0])
        if numbers[0] < numbers[1] < numbers[2]:
            return Goal(variable, Aim.TARGET, numbers[0], numbers[2], numbers[1])
    raise InputError("unknown_goal", "write max, min, above:90, below:5, a target such as 7 or 6:7:8, or none.")


def goals_of(runs: DesignedRuns, typed: Mapping[str, object], importance: Mapping[str, object]) -> list[Goal]:
    """A response's desirability spans what was measured, and a factor's its two levels, unless other ends are typed."""
    variables = [*runs.responses, *(own for own in runs.factors if not own.categories)]

    def usual(variable: Variable, aim: Aim) -> Goal:
        values = [variable.low, variable.high] if isinstance(variable, Factor) else runs.measured(variable)
        return Goal(variable, aim, float(np.nanmin(values)), float(np.nanmax(values)))

    aims = {own: _usual_aim(own) for own in runs.responses}
    if not (typed or any(aims.values())):
        aims = dict.fromkeys(aims, Aim.MOST)
    # A goal for Ce is one for the removal.
    has_limit = any(own.quantity == "ce" for name in typed for own in matching(name, runs.responses))
    goals = {
        own: usual(own, aim) if aim and not (has_limit and own.quantity == "removal") else None
        for own, aim in aims.items()
    }
    for name, text in typed.items():
        with at_place(f"{name}={text}"):
            variable = named(name, variables, "response or numeric factor")
            goals[variable] = _typed(usual(variable, Aim.MOST), text)
    wanted = {variable: goal for variable, goal in goals.items() if goal}
    for name, text in importance.items():
        with at_place(f"{name}={text}"):
            variable = named(name, list(wanted), "response or factor with a goal")
            if not 0 < (weight := number_for(Variable("an importance", ""), text)) <= _MOST_IMPORTANCE:
                template = "an importance is above 0 and at most {most}; by default it is 1."
                raise InputError("bad_importance", template, most=_MOST_IMPORTANCE)
            wanted[variable] = replace(wanted[variable], importance=weight)
    return list(wanted.values())
