"""Refusals of numbers that no isotherm, water or bed can have."""

import math
from numbers import Real
from typing import Any

import numpy as np

from sorbkit.system.errors import InputError


def number(value: Any, what: str) -> float:
    """The value, if it is one finite number. `what` names it in the refusal, with its unit."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        shown = f"the text '{value}'" if isinstance(value, str) else str(value)
        raise InputError("not_a_number", "{what} must be a number, not {value}.", what=what, value=shown)
    return float(value)


def positive(value: Any, what: str) -> float:
    """The value, if it is a number above zero."""
    if number(value, what) <= 0:
        raise InputError("not_positive", "{what} must be above zero, not {value:g}.", what=what, value=float(value))
    return float(value)


def not_negative(value: Any, what: str) -> float:
    """The value, if it is zero or a number above it."""
    if number(value, what) < 0:
        raise InputError("negative", "{what} must be zero or more, not {value:g}.", what=what, value=float(value))
    return float(value)


def amounts(values: Any, what: str, gaps: bool = False) -> np.ndarray:
    """An array of numbers, none of them negative or infinite. With `gaps`, some may be NaN."""
    try:
        # Dates and durations would pass as numbers, in whichever unit they happen to be stored.
        if np.asarray(values).dtype.kind in "mM":
            raise TypeError
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError("not_numbers", "{what} must be plain numbers.", what=what) from None
    wrong = (array < 0) | np.isinf(array) | (np.isnan(array) & (not gaps))
    if wrong.any():
        not_negative(float(array[wrong][0]), what)
    return array
