"""A block's column of times, volumes or bed volumes, as numbers."""

import datetime
import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.chemistry.process.bed import ML_PER_L
from sorbkit.chemistry.units import Unit
from sorbkit.experiments.column_runs import Axis
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.tables.column_runs.blocks import Block
from sorbkit.tables.column_runs.facts import unit_of
from sorbkit.tables.column_runs.headers import Role
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.meaning.durations import is_clock, typed_durations

# No curve can be made out from fewer points.
FEWEST_POINTS = 4
_DAY = 1440
_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?.*|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?")


@dataclass(frozen=True, eq=False)
class Positions:
    """`values` are in the unit of `axis`, by row. A clock's zero is not the start of the run."""

    axis: Axis
    values: pd.Series
    is_clock: bool = False


def in_units(block: Block, at: int, dimension: str, unit: Unit | None) -> pd.Series:
    """A column's numbers, each by the unit that is typed beside it or else by `unit`; NaN where it has none."""
    numbers = block.numbers(at)
    typed = {own: unit_of(own, dimension) if own else unit for own in numbers.units.unique()}
    return numbers.values * numbers.units.map({own: found.factor if found else np.nan for own, found in typed.items()})


def _dates(cells: pd.Series, header: str) -> pd.Series | None:
    """Dates in minutes. Of day and month, the order is the one in which they never go back."""
    texts = cells.map(text_of)
    is_date = cells.map(lambda cell: isinstance(cell, datetime.date)) | texts.str.fullmatch(_DATE)
    if is_date.mean() < 1 / 2:
        return None
    readings = []
    for is_day_first in (False,) if re.match(r"\d{4}", texts[is_date].iloc[0]) else (False, True):
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(texts[is_date], errors="coerce", dayfirst=is_day_first, format="mixed", utc=True)
        readings.append((dates - dates.min()).dt.total_seconds() / 60)
    possible = [own for own in readings if own.is_monotonic_increasing] if len(readings) > 1 else readings
    if not possible or not possible[0].equals(possible[-1]):
        template = (
            "the dates under '{header}' do not show which is the day and which the month. Type them as 2024-03-01."
        )
        raise InputError("ambiguous_date", template, header=header)
    return possible[0].reindex(cells.index)


def _past_midnight(minutes: pd.Series) -> pd.Series:
    """A clock that falls back by over half a day has passed midnight."""
    return minutes + _DAY * (minutes.ffill().diff() < -_DAY / 2).cumsum()


def _clock_minutes(cells: pd.Series) -> pd.Series:
    return cells.map(typed_durations(cells.rename("Time (h)"))).astype(float)


def _time(block: Block, at: int, dates: pd.Series | None, given: Unit | None) -> Positions:
    header, cells = block.headers[at], block.cells[at]
    if (own_dates := _dates(cells, header.text)) is not None:
        return Positions(Axis.TIME, own_dates, is_clock=True)
    if cells.head(FEWEST_POINTS).map(is_clock).all() and not header.unit:
        minutes = _clock_minutes(cells)
        if dates is not None:
            return Positions(Axis.TIME, dates.ffill() + minutes, is_clock=True)
        is_duration = header.role is Role.TIME and (minutes.iloc[0] < 60 or minutes.max() >= _DAY)
        return Positions(Axis.TIME, minutes if is_duration else _past_midnight(minutes), is_clock=not is_duration)
    minutes = in_units(block, at, "time", header.unit or given)
    if header.role is Role.CLOCK:
        return Positions(Axis.TIME, _past_midnight(minutes), is_clock=True)
    return Positions(Axis.TIME, minutes)


def _positions(block: Block, at: int, dates: pd.Series | None, time_unit: Unit | None) -> Positions:
    header = block.headers[at]
    if header.role is Role.BED_VOLUMES:
        return Positions(Axis.BED_VOLUMES, block.numbers(at).values)
    if header.role is Role.VOLUME:
        return Positions(Axis.VOLUME, in_units(block, at, "volume", header.unit) / ML_PER_L)
    return _time(block, at, dates, time_unit)


def _mostly_rises(values: pd.Series) -> bool:
    return values.nunique() >= FEWEST_POINTS and bool((values.dropna().diff() > 0).mean() > 1 / 2)


def _refuse_without_unit(block: Block, at: int) -> None:
    header = block.headers[at]
    if header.role is Role.VOLUME:
        raise InputError("no_unit", "'{header}' has no unit. Put one in it, as in 'Volume (mL)'.", header=header.text)
    template = "'{header}' has no unit."
    raise InputError("no_unit", template, Remedy.STATE_BED, header=header.text, constants={"time_unit": "min"})


def axes_of(block: Block, columns: list[int], time_unit: Unit | None) -> list[Positions]:
    """Those of these columns along which a run can go, the best first: elapsed time, a clock, volume, bed volumes."""
    clocks = [at for at in columns if block.headers[at].role is Role.CLOCK and not block.headers[at].unit]
    dates = _dates(block.cells[clocks[0]], block.headers[clocks[0]].text) if clocks and len(columns) > 1 else None
    read = [_positions(block, at, dates, time_unit) for at in columns]
    usable = [own for own in read if own.values.nunique() >= FEWEST_POINTS and not _is_of_samples(own)]
    for at in columns:
        lacks_unit = block.headers[at].role in (Role.TIME, Role.VOLUME) and not block.headers[at].unit
        if not usable and lacks_unit and _mostly_rises(block.numbers(at).values):
            _refuse_without_unit(block, at)
    return sorted(usable, key=lambda own: (list(Axis).index(own.axis), own.is_clock, -own.values.nunique()))


def _is_of_samples(positions: Positions) -> bool:
    """Whether these are the volumes of the samples, which go up and down, and not all that has passed."""
    steps = positions.values.dropna().diff().dropna()
    values = positions.values
    return positions.axis is Axis.VOLUME and bool((steps < 0).any() and values.min() > values.max() / 2)
