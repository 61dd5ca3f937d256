"""Times typed as on a clock, such as 1:30 for an hour and a half."""

import datetime
import math
import re
from typing import Any

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.system.text import tidy
from sorbkit.tables.meaning.headers import key, meaning

_CLOCK = re.compile(r"(?P<hours>\d{1,5}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?")
# These headers may as well stand over the time of day at which a sample was taken.
_VAGUE = ("time", "t", "时间")
# From 1:00 until midnight, in minutes. Few samples are taken at 0:30, so a column with such a cell holds durations.
_FIRST_TIME_OF_DAY, _MIDNIGHT = 60, 1440
# A longer text is no clock, and is not worth tidying to find that out.
_LONGEST_CLOCK = 20


def clock_text(cell: datetime.time | datetime.timedelta) -> str:
    """A time or a duration as a spreadsheet shows it. A duration's hours go on past 24."""
    if isinstance(cell, datetime.time):
        return cell.isoformat("auto" if cell.second or cell.microsecond else "minutes")
    minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
    sign = "-" if cell.total_seconds() < 0 else ""
    return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")


def _clock(cell: Any) -> re.Match[str] | None:
    if isinstance(cell, datetime.time | datetime.timedelta):
        return _CLOCK.fullmatch(clock_text(cell))
    return _CLOCK.fullmatch(tidy(cell)) if isinstance(cell, str) and len(cell) < _LONGEST_CLOCK else None


def _minutes(clock: re.Match[str]) -> float:
    return 60 * int(clock["hours"]) + int(clock["minutes"]) + float(clock["seconds"] or 0) / 60


def is_clock(cell: Any) -> bool:
    return _clock(cell) is not None


def _counts_seconds(cell: Any, clock: re.Match[str]) -> bool:
    """Whether a cell shows that it is not minutes and seconds, which a spreadsheet takes for hours and minutes.

    Typed, 5:00 becomes a time of day and 30:00 a duration; a shorter duration was formatted as one on purpose.
    """
    is_short_duration = isinstance(cell, datetime.timedelta) and cell.days == 0
    return is_short_duration or float(clock["seconds"] or 0) > 0


def typed_durations(column: pd.Series) -> dict[Any, float]:
    """The minutes in each of a time column's cells that is typed as on a clock; NaN for all, if that is in doubt."""
    header = str(column.name)
    found = meaning(header)
    if not (found and GLOSSARY[found.quantity].dimension == "time"):
        return {}
    clocks = {cell: clock for cell in column.unique() if (clock := _clock(cell))}
    minutes = {cell: _minutes(clock) for cell, clock in clocks.items()}
    in_hours = any(_counts_seconds(cell, clock) for cell, clock in clocks.items()) or all(
        isinstance(cell, str) and clock["seconds"] for cell, clock in clocks.items()
    )
    may_be_minutes = found.unit and found.unit.factor <= 1 and not in_hours
    has_duration = any(isinstance(cell, datetime.timedelta) for cell in clocks)
    within_a_day = all(_FIRST_TIME_OF_DAY <= value < _MIDNIGHT for value in minutes.values())
    may_be_time_of_day = key(header) in _VAGUE and not has_duration and within_a_day
    return dict.fromkeys(minutes, math.nan) if may_be_minutes or may_be_time_of_day else minutes
