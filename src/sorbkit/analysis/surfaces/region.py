"""Where an optimum is looked for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import Factor, Variable
from sorbkit.system.errors import InputError, at_place
from sorbkit.tables.designed.naming import category_for, named, number_for, range_for


@dataclass(frozen=True, eq=False)
class Region:
    """A box in coded units. Where `low` equals `high`, a factor is fixed. It `is_asked` if the user gave a range."""

    factors: tuple[Factor, ...]
    low: np.ndarray
    high: np.ndarray
    is_asked: bool = False

    @property
    def is_category(self) -> np.ndarray:
        return np.array([bool(factor.categories) for factor in self.factors])

    @property
    def moving(self) -> list[int]:
        """The positions of the numeric factors that are not fixed."""
        return np.flatnonzero((self.low < self.high) & ~self.is_category).tolist()

    def at(self, shares: np.ndarray) -> np.ndarray:
        """Points, from a share of each factor's range."""
        categories = np.minimum(np.floor(self.low + shares * (self.high - self.low + 1)), self.high)
        return np.where(self.is_category, categories, self.low + shares * (self.high - self.low))


def is_possible(variable: Variable, value: float) -> bool:
    """As far as the glossary knows the quantity. A temperature may be a furnace's, and so has no upper limit."""
    if not ((unit := variable.known_unit) and variable.quantity):
        return True
    quantity, in_unit = GLOSSARY[variable.quantity], unit.converted(value)
    return quantity.low <= in_unit and (in_unit <= quantity.high or variable.quantity == "temperature")


def region_of(runs: DesignedRuns, vary: Mapping[str, object], fix: Mapping[str, object]) -> Region:
    """From −1 to +1 of each factor, and every category; but for those that are given a range or a value."""
    factors = runs.factors
    low = np.array([0.0 if own.categories else -1.0 for own in factors])
    high = np.array([len(own.categories) - 1.0 if own.categories else 1.0 for own in factors])
    for name, typed, is_range in [*((*own, True) for own in vary.items()), *((*own, False) for own in fix.items())]:
        with at_place(f"{name}={typed}"):
            factor = named(name, factors, "factor")
            if factor.categories:
                ends = pd.Series([category_for(factor, typed)] * 2)
            else:
                ends = pd.Series(range_for(factor, typed) if is_range else [number_for(factor, typed)] * 2)
                if not all(is_possible(factor, end) for end in ends):
                    raise InputError(
                        "impossible_setting", "that is not a possible value of {header}.", header=factor.header
                    )
            low[factors.index(factor)], high[factors.index(factor)] = factor.coded(ends)
    return Region(factors, low, high, bool(vary))
