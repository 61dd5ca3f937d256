"""What a designed experiment sets and measures, in the user's own words and units."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import Unit, parse_unit

# I is left out, as is the custom: it stands for the intercept in a defining relation.
LETTERS = "ABCDEFGHJKLMNOPQRSTUVWX"
# A setting is rounded to the largest power of ten that fits this many times into half its range.
_STEPS_IN_HALF = 100
# A shorter name, such as Ca or Fe, is a symbol.
_SHORTEST_WORD = 3
# Rounding to this many decimals turns 0.30000000000000004 into 0.3.
_DECIMALS = 10
# An actual setting has this many digits beyond its step. Further ones come from the rounding of the coded one.
_DIGITS = 5


@dataclass(frozen=True)
class Variable:
    """A column: its `header`, the `name` and `unit` in that, and its `quantity` if the glossary knows it."""

    header: str
    name: str
    unit: str = ""
    quantity: str | None = None

    @property
    def words(self) -> str:
        """Its name within a sentence: `contact time`, but `Pb removal` and `Congo red`."""
        first, *others = self.name.split() or [""]
        is_word = len(first) >= _SHORTEST_WORD and first.isalpha() and first.istitle()
        is_common = not others or self.quantity is not None
        return first.lower() + self.name.removeprefix(first) if is_word and is_common else self.name

    @property
    def known_unit(self) -> Unit | None:
        """What turns its values into the glossary's unit, if both the quantity and the unit are known."""
        dimension = GLOSSARY[self.quantity].dimension if self.quantity else None
        return parse_unit(self.unit or "-", dimension) if dimension else None


@dataclass(frozen=True)
class Factor(Variable):
    """Either a number that is coded −1 at `low` and +1 at `high`, or one of some `categories`, coded 0, 1, 2, …"""

    letter: str = "A"
    low: float = -1.0
    high: float = 1.0
    categories: tuple[str, ...] = ()

    @property
    def centre(self) -> float:
        return (self.low + self.high) / 2

    @property
    def half_range(self) -> float:
        return (self.high - self.low) / 2

    @property
    def step(self) -> float:
        """The finest change that is worth setting at the bench."""
        return 10.0 ** math.floor(round(math.log10(self.half_range / _STEPS_IN_HALF), _DECIMALS))

    def coded(self, settings: pd.Series) -> np.ndarray:
        if self.categories:
            return pd.Index(self.categories).get_indexer(settings).astype(float)
        return ((settings.to_numpy(float) - self.centre) / self.half_range).round(_DECIMALS)

    def actual(self, coded: np.ndarray) -> np.ndarray:
        if self.categories:
            return np.array(self.categories, object)[coded.round().astype(int)]
        return np.round(self.centre + self.half_range * coded, _DIGITS - round(math.log10(self.step))) + 0.0

    def settable(self, coded: np.ndarray) -> np.ndarray:
        """The actual settings, rounded to the `step`; but the two levels and the centre are exact."""
        actual = self.actual(coded)
        if self.categories:
            return actual
        return np.where(np.isin(coded, (-1, 0, 1)), actual, actual.round(-round(math.log10(self.step))) + 0.0)


def coded_points(factors: tuple[Factor, ...], settings: pd.DataFrame) -> np.ndarray:
    """A row for each run and a column for each factor. `settings` are under the factors' headers."""
    return np.column_stack([factor.coded(settings[factor.header]) for factor in factors])


def are_beyond(points: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Whether each point has a factor outside the range of the runs."""
    return np.any((points < runs.min(axis=0)) | (points > runs.max(axis=0)), axis=-1)


def numeric_positions(factors: tuple[Factor, ...]) -> list[int]:
    return [at for at, factor in enumerate(factors) if not factor.categories]
