"""Times typed as on a clock, such as 1:30 for an hour and a half."""

import datetime
import re
from typing import Any

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.tables.headers import key, meaning, tidy

_CLOCK = re.compile(r"(?P<hours>\d{1,5}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?")
# These headers may as well stand over the time of day at which a sample was taken.
_VAGUE = ("time", "t", "时间")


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
    return _CLOCK.fullmatch(tidy(cell)) if isinstance(cell, str) and len(cell) < 20 else None


def _minutes(clock: re.Match[str]) -> float:
    return 60 * int(clock["hours"]) + int(clock["minutes"]) + float(clock["seconds"] or 0) / 60


def typed_durations(column: pd.Series) -> dict[Any, float]:
    """The minutes in each of a column's cells that is surely a duration. The others stay unreadable."""
    header = str(column.name)
    found = meaning(header)
    if not (found and GLOSSARY[found.quantity].dimension == "time"):
        return {}
    clocks = {cell: clock for cell in column.unique() if (clock := _clock(cell))}
    minutes = {cell: _minutes(clock) for cell, clock in clocks.items()}
    # Under `Time (min)`, 1:30 may be a minute and a half, whatever the spreadsheet made of it.
    may_be_minutes = found.unit and found.unit.factor <= 1 and not all(clock["seconds"] for clock in clocks.values())
    may_be_time_of_day = key(header) in _VAGUE and all(60 <= value < 1440 for value in minutes.values())
    return {} if may_be_minutes or may_be_time_of_day else minutes
