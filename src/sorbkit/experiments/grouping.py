"""Which rows are alike."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")
# Group numbers are packed into one integer, and renumbered before it would overflow.
_MOST_COMBINATIONS = 2**62


def group_numbers(frame: pd.DataFrame, names: Iterable[str], within: np.ndarray | None = None) -> np.ndarray:
    """One integer per distinct combination of the columns, `within` any groups given; gaps equal each other."""
    combined = np.zeros(len(frame), dtype=np.int64) if within is None else pd.factorize(within)[0]
    combinations = len(frame)
    for name in names:
        column = frame[name]
        own, distinct = pd.factorize(column.to_numpy() if column.dtype == float else column.array)
        if combinations * (len(distinct) + 1) > _MOST_COMBINATIONS:
            combined, combinations = pd.factorize(combined)[0], len(frame)
        combined, combinations = combined * (len(distinct) + 1) + own + 1, combinations * (len(distinct) + 1)
    return pd.factorize(combined)[0]


def first_of_each(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position of each group's first row, and which of those each row goes with. So work is done once a group."""
    _, first, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    return first, group_of_row


def distinct_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows, and which of them each row is. Comparing bytes is much faster than `np.unique(axis=0)`."""
    first, group_of_row = first_of_each(pd.factorize(np.array([row.tobytes() for row in matrix], object))[0])
    return matrix[first], group_of_row


def positions_by(groups: np.ndarray) -> list[np.ndarray]:
    """The positions of each group's rows; groups are numbered from zero."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def end_to_end(parts: Sequence[T]) -> T:
    """One dataclass of arrays from several of a kind, with their rows one after another."""
    return type(parts[0])(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})


def label_key(text: str) -> str:
    """What two spellings of one label share."""
    return re.sub(r"^(https?://(dx\.)?doi\.org/|doi:? ?)", "", text.casefold()).rstrip(".")


def label_keys(frame: pd.DataFrame, name: str) -> pd.Series:
    """Labels as they are compared, with an empty one for a gap."""
    if name not in frame:
        return pd.Series("", frame.index, dtype="str")
    own, distinct = pd.factorize(frame[name].array)
    return pd.Series(pd.array([*map(label_key, distinct), ""], dtype="str").take(own), frame.index)
