"""Newton's method for many equations at once, each kept inside its bracket."""

from collections.abc import Callable

import numpy as np

# Newton's method doubles its digits at each step, so after a step this small the root is exact to rounding.
_SETTLED = 1e-9
# A bracket this narrow cannot be halved to any purpose.
_NARROWEST = 1e-13
# Steps halve at least at every second turn, so this many settle any bracket that logarithms of floats can span.
_MOST_STEPS = 200
# Guards a division by zero.
_TINY = 1e-200

# From trial values and the numbers of their rows, to each row's excess and its slope.
Equations = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def falling_root(equations: Equations, low: np.ndarray, high: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Where each row's falling function passes zero, between `low` and `high`.

    A step that would leave the bracket, or that is not half as long as the last but one, halves the bracket instead.
    Each row stops by itself, so its result does not depend on the others.

    >>> squares = np.array([4.0, 9.0])
    >>> ones = np.ones(2)
    >>> falling_root(lambda x, rows: (squares[rows] - x**2, -2 * x), ones, 5 * ones, start=ones).round(9).tolist()
    [2.0, 3.0]
    """
    root = np.clip(start, low, high)
    rows, x = np.arange(len(root)), root.copy()
    last_step = earlier_step = np.full(len(root), np.inf)
    for _ in range(_MOST_STEPS):
        excess, slope = equations(x, rows)
        low, high = np.where(excess > 0, x, low), np.where(excess > 0, high, x)
        step = excess / np.maximum(-slope, _TINY)
        settled = np.abs(step) < _SETTLED
        trusted = settled | ((x + step >= low) & (x + step <= high) & (2 * np.abs(step) <= earlier_step))
        moved = np.where(trusted, x + step, (low + high) / 2)
        root[rows] = moved
        going = ~settled & (high - low > _NARROWEST)
        if not going.any():
            break
        rows, x, low, high, earlier_step, last_step = (
            values[going] for values in (rows, moved, low, high, last_step, np.abs(moved - x))
        )
    return root
