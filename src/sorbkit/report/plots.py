"""A figure as its numbers. One description is both drawn and written to the workbook, so the two cannot differ."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.report.page import Chart, Table

# More series than this cannot be told apart by colour, nor stand side by side in a table on A4.
MOST_OVERLAID = 6


class Mark(Enum):
    POINTS = auto()
    HOLLOW_POINTS = auto()
    JOINED_POINTS = auto()
    LINE = auto()
    BARS = auto()
    LEVEL = auto()  # a line across the whole panel, at one y


@dataclass(frozen=True, eq=False)
class Trace:
    """Something that a panel shows. `name` heads its columns, and traces with one `legend` share an entry.

    `colour` and `dashes` count from 0; None is grey. `x` may be text. `error` and `x_error` are what `error_name` says,
    and `low` and `high` bound an interval: a band about a line, and else bars. `notes` are written over bars.
    """

    name: str
    mark: Mark
    x: np.ndarray
    y: np.ndarray
    colour: int | None = 0
    legend: str = ""
    dashes: int = 0
    error: np.ndarray | None = None
    x_error: np.ndarray | None = None
    error_name: str = "SD"
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    notes: list[str] | None = None
    counts: np.ndarray | None = None


@dataclass(frozen=True)
class Panel:
    """The y axis starts `from_zero`, or else where the numbers do. If x `is_factor`, its axis suits its levels.

    A logarithmic axis starts where the numbers do. A panel that `shares_y` has the scale of the others that do.
    """

    x_label: str
    y_label: str
    traces: list[Trace] = field(default_factory=list)
    title: str = ""
    from_zero: bool = True
    is_factor: bool = False
    log_x: bool = False
    log_y: bool = False
    shares_y: bool = False


def _columns(trace: Trace, panel: Panel, letter: str) -> pd.DataFrame:
    """X, Y and their errors side by side, as Origin and Excel take them."""
    name = " ".join(filter(None, (letter, panel.title, trace.name)))
    beside = {
        panel.y_label: trace.y,
        trace.error_name: trace.error,
        f"{trace.error_name} of x": trace.x_error,
        "low": trace.low,
        "high": trace.high,
        "n": trace.counts,
        "mark": trace.notes,
    }
    given = {title: own for title, own in beside.items() if own is not None and pd.notna(own).any()}
    columns = {f"{name}: {title}" if name else title: own for title, own in given.items()}
    return pd.DataFrame(columns if trace.mark is Mark.LEVEL else {panel.x_label: trace.x} | columns)


def plotted_numbers(panels: list[Panel]) -> pd.DataFrame:
    letters = [f"({letter})" for letter in ascii_lowercase] if len(panels) > 1 else [""]
    return pd.concat(
        [_columns(own, panel, letter) for panel, letter in zip(panels, letters, strict=False) for own in panel.traces],
        axis=1,
    )


def _drawn(panels: list[Panel]) -> Any:
    from sorbkit.report.figures.plots import draw  # what is only printed need not wait for Matplotlib

    return draw(panels)


def plot(name: str, topic: str, caption: str, panels: list[Panel], *, simulated: bool = False) -> Chart:
    """A chart of these panels, whose numbers go to a sheet that is called after the `topic`."""
    numbers = Table(topic, plotted_numbers(panels), shown=False, has_tiny=True)
    return Chart(name, caption, partial(_drawn, panels), numbers, simulated)
