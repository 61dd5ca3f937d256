"""What may be set, and to what: ranges and levels as users type them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, in_words
from sorbkit.chemistry.ions import parse_solute
from sorbkit.experiments.grouping import label_key
from sorbkit.experiments.ranges import is_wide
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError
from sorbkit.tables.typed_inputs import read_value

# A number in the glossary's unit, or one of the table's categories.
Setting = Any

# A setting is rounded to the largest power of ten that fits this many times into its range or, on a log scale, into
# its own value. That gives numbers which can be set at the bench, such as pH 5.3, and still enough of them to search.
_STEPS_IN_RANGE, _STEPS_IN_VALUE = 30, 20
# Rounding to this many decimals turns 0.30000000000000004 into 0.3.
_DECIMALS = 10
# A step that gives more levels is surely a slip. The refusal's words name this number.
_MOST_LEVELS = 1e4
# `low:high:step` ends this fraction of a step beyond `high`, so that rounding cannot drop the last level.
_PARTS_OF_STEP = 1e6
# As many as a refusal can list and still be read.
_MOST_CATEGORIES_NAMED = 20


@dataclass(frozen=True)
class Knob:
    """A range or a list of levels. `asked` ones were set by the user, and may go beyond the evidence."""

    low: float = 0.0
    high: float = 0.0
    levels: tuple[Setting, ...] = ()
    log: bool = False
    asked: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest setting of a numeric knob."""
        return (min(self.levels), max(self.levels)) if self.levels else (self.low, self.high)

    def at(self, share: np.ndarray) -> np.ndarray:
        """The setting at a share of the range, rounded to what can be set at the bench.

        It is low + share·(high − low) or, on a log scale, low·(high/low)^share, in the input's own unit.
        """
        if self.levels:
            return np.array(self.levels)[np.minimum((share * len(self.levels)).astype(int), len(self.levels) - 1)]
        values = self.low * (self.high / self.low) ** share if self.log else self.low + share * (self.high - self.low)
        largest_step = values / _STEPS_IN_VALUE if self.log else (self.high - self.low) / _STEPS_IN_RANGE
        step = 10.0 ** np.floor(np.log10(largest_step))
        return np.clip((np.round(values / step) * step).round(_DECIMALS), self.low, self.high)

    def share(self, values: pd.Series) -> np.ndarray:
        """The inverse of `at`. Levels have equal parts of the range, and each lies in the middle of its own."""
        if self.levels:
            return (pd.Index(self.levels).get_indexer(values) + 0.5) / len(self.levels)
        ends = np.log([self.low, self.high]) if self.log else [self.low, self.high]
        return np.interp(np.log(values.clip(lower=self.low)) if self.log else values, ends, [0, 1])


def typed_setting(spelled: str, name: str, text: object, train: Experiments) -> Setting:
    """A value for the input `name`, which the user `spelled` in their own way."""
    if not train.is_text(name):
        if (value := read_value(spelled, name, text, train)) < 0 <= train.frame[name].min() and name not in GLOSSARY:
            raise InputError(
                "impossible_setting",
                "{spelled}={text}: it is never negative in the table, so that is not a possible value.",
                spelled=spelled,
                text=text,
            )
        return value
    ion = parse_solute(str(text))[0] if name == "solute" else None
    known = {label_key(value): value for value in train.frame[name].dropna()}
    if level := known.get(label_key(str(text).strip())) or (ion and known.get(label_key(ion.name))):
        return level
    raise InputError(
        "unknown_category",
        "the table has no {name} '{text}'. It has: {categories}.",
        name=in_words(name),
        text=text,
        categories=list(known.values())[:_MOST_CATEGORIES_NAMED],
    )


def typed_knob(spelled: str, name: str, setting: object, train: Experiments) -> Knob:
    """From `low:high`, `low:high:step`, `a,b,c`, a list, or nothing for the data's own range."""
    measured = train.frame[name].dropna()
    if setting is None or setting == "":
        if train.is_text(name) or measured.nunique() == 1 or measured.isin([0, 1]).all():
            return Knob(levels=tuple(sorted(measured.unique())))
        if name in ("time", "dose", "c0") and measured[measured > 0].nunique() > 1:
            measured = measured[measured > 0]  # zero is a blank, not a setting
        return Knob(measured.min(), measured.max(), log=is_wide(measured))
    if isinstance(setting, str) and re.search(r":|\.\.", setting) and not train.is_text(name):
        parts = re.split(r":|\.\.", setting)
        low, high = (typed_setting(spelled, name, part, train) for part in parts[:2])
        if not low < high or len(parts) > 3:
            raise InputError(
                "bad_range",
                "{spelled}={setting}: write low:high or low:high:step, with low below high.",
                spelled=spelled,
                setting=setting,
            )
        if len(parts) == 2:
            return Knob(low, high, log=is_wide(pd.Series([low, high], name=name)), asked=True)
        step = read_value(spelled, name, parts[2], train, difference=True)
        if not step > (high - low) / _MOST_LEVELS:
            raise InputError(
                "bad_step",
                "{spelled}={setting}: the step must be positive, and give at most 10,000 levels.",
                spelled=spelled,
                setting=setting,
            )
        return Knob(levels=tuple(np.arange(low, high + step / _PARTS_OF_STEP, step).round(_DECIMALS)), asked=True)
    if isinstance(setting, str) and re.search(r"\d,0\d", setting) and not train.is_text(name):
        raise InputError(
            "comma_in_level",
            "{spelled}={setting}: a comma separates levels. Type each number without one.",
            spelled=spelled,
            setting=setting,
        )
    listed = setting if isinstance(setting, Iterable) and not isinstance(setting, str) else str(setting).split(",")
    return Knob(levels=tuple(sorted({typed_setting(spelled, name, part, train) for part in listed})), asked=True)
