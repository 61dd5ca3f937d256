"""What an outlet's own numbers show: when the feed began, an instrument's offset, an elution, a plateau."""

import re

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from sorbkit.tables.column_runs.axes import FEWEST_POINTS

# On a logger's clock, a note with such a word marks the start. Among elapsed times, it must say no more.
_MAY_START = re.compile(r"\b(start|beg[ia]n|feed|pump|inject|switch|in[ií]ci|début)|开始|进水|进样", re.IGNORECASE)
_STARTS = re.compile(r"((feed|run|pump) )?(start(ed)?|begin|on)( (of )?(feed|run))?\W*|开始(进水)?", re.IGNORECASE)
_INTERRUPTS = re.compile(r"stop|\boff\b|restart|refill|chang|log|flush|rins|wash|停", re.IGNORECASE)
_ELUTION = re.compile(r"desor|elut|解吸|洗脱|脱附", re.IGNORECASE)
# An outlet that has not risen is below this share of its range.
_CLEAN = 0.25
# The baseline is the median of this many readings before the start.
_BASELINE_READINGS = 10
# An offset is more than this many standard deviations of the noise, and this share of the highest reading.
_CLEAR_OF_NOISE, _LEAST_OFFSET = 3, 0.005
# A run has levelled off if, over this last share of it, it moves by less than the next share of its height. Its
# scatter may add up to the third.
_TAIL, _LEVEL_WITHIN, _MOST_FOR_SCATTER = 0.2, 0.03, 0.02
_FEWEST_IN_TAIL = 3
# An eluate is this much stronger than the feed, or more.
_LEAP = 1.1
# Readings that go up and down by this many times their whole fall are only scatter.
_MOST_TO_AND_FRO = 3


def is_elution(text: str) -> bool:
    return bool(_ELUTION.search(text)) and "adsor" not in text.casefold()


def smoothed(outlet: np.ndarray) -> np.ndarray:
    """A running median, over three points or a fiftieth of the run."""
    return median_filter(outlet, size=max(3, len(outlet) // 50 | 1), mode="nearest")


def start_note(outlet: pd.Series, notes: dict[int, str], *, is_clock: bool) -> int | None:
    """The row of the note that marks the start of the feed. The outlet is still clean there."""
    for row, note in sorted(notes.items()):
        says_so = _STARTS.fullmatch(note) or (is_clock and _MAY_START.search(note) and not _INTERRUPTS.search(note))
        before, after = outlet[outlet.index < row], outlet[outlet.index > row]
        is_clean = before.empty or before.iloc[-1] <= outlet.min() + _CLEAN * np.ptp(outlet)
        if says_so and is_clean and len(after) >= FEWEST_POINTS and (is_clock or len(before)):
            return row
    return None


def offset(before: np.ndarray, outlet: np.ndarray) -> float:
    """What the instrument reads for clean water: as `before` the feed began, or else any level clearly below zero.

    A level above zero after the start may be a leak through the bed, and so is kept.
    """
    if len(before) >= _FEWEST_IN_TAIL:
        level = float(np.median(before[-_BASELINE_READINGS:]))
        return level if abs(level) > _LEAST_OFFSET * outlet.max() else 0.0
    lowest = float(median_filter(outlet, size=5, mode="mirror").min())
    noise = np.median(np.abs(np.diff(outlet, 2))) / 1.65  # as a standard deviation, from second differences
    return lowest if -lowest > max(_CLEAR_OF_NOISE * noise, _LEAST_OFFSET * outlet.max()) else 0.0


def end_of_loading(outlet: np.ndarray, full: float) -> int:
    """How many points come before an elution, in which the outlet falls for good to a quarter of its peak.

    It may first leap above `full`, the feed's level, which is zero if unknown. A trace that comes and goes is none.
    """
    smooth = smoothed(outlet)
    if smooth[-1] >= _CLEAN * (full or smooth.max()) or smooth.max() <= full / 2:
        return len(outlet)
    if full and smooth.max() > _LEAP * full:
        return int(np.flatnonzero(outlet[: smooth.argmax()] <= _LEAP * full).max(initial=0)) + 1
    return int(np.flatnonzero(smooth >= (1 - _LEVEL_WITHIN) * smooth.max())[-1]) + 1


def plateau(x: np.ndarray, outlet: np.ndarray) -> float | None:
    """Where an outlet that started clean has levelled off, if it has: the end of a line through its last fifth."""
    count = max(int((x >= x[-1] - _TAIL * np.ptp(x)).sum()), _FEWEST_IN_TAIL)
    if len(x) < 2 * count and len(x) < 2 * FEWEST_POINTS:
        return None
    along, tail = (x[-count:] - x[-1]) / np.ptp(x[-count:]), smoothed(outlet)[-count:]
    rise, level = np.polyfit(along, tail, 1)
    scatter = np.std(outlet[-count:] - level - rise * along, ddof=2) / np.sqrt(count * along.var())
    allowed = _LEVEL_WITHIN * level + min(scatter, _MOST_FOR_SCATTER * level)
    is_level = level > 0 and abs(rise) <= allowed and smoothed(outlet)[0] <= _CLEAN * level
    return float(level) if is_level else None


def only_falls(outlet: np.ndarray) -> bool:
    """Whether it is at its highest from the start, and then keeps falling: as in a flask, or in an elution."""
    smooth, half = smoothed(outlet), len(outlet) // 2
    starts_high = smooth[:FEWEST_POINTS].max() >= smooth.max()
    is_scatter = np.abs(np.diff(outlet)).sum() > _MOST_TO_AND_FRO * (outlet.max() - outlet[-1])
    ends_lower = np.median(outlet[half:]) < outlet[:half].max() and smooth[-1] < (1 - _LEVEL_WITHIN) * smooth.max()
    return bool(starts_high and ends_lower and not is_scatter)
