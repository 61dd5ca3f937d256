"""The job that gives the results of measured columns: `column`."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sorbkit.analysis.columns.performance import BREAKTHROUGH, EXHAUSTION, Thresholds
from sorbkit.analysis.columns.study import ColumnStudy, analyse_columns
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.experiments.column_runs import ColumnRuns
from sorbkit.report.columns.page import column_page, column_text
from sorbkit.report.columns.summary import column_summary, parameter_table, run_table
from sorbkit.report.page import Page
from sorbkit.report.writers.folder import notebook_html
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Wording, in_python, plainly
from sorbkit.system.strict_json import JsonObject, as_object, as_plain
from sorbkit.system.tasks import Progress, open_runner, silent
from sorbkit.tables.column_runs.options import Given, RunOptions, given_amount
from sorbkit.tables.column_runs.reading import read_column_runs
from sorbkit.tables.options import TableLike, Tables, each_table


@dataclass(frozen=True, eq=False, repr=False)
class Columns(ColumnStudy):
    """The results of measured columns, as `sorbkit.column` gives them. A notebook shows the whole report.

    Attributes
    ----------
    runs : list
        Each has a `name`; a `capacity` (mg/g); a `breakthrough_time`, `half_time` and `exhaustion_time` (min); `fits`
        by equation, each with its `parameters`; a `calibration` of the simulated bed; and `remarks`. What is not
        known, or was not reached, is None.
    service_times : list
        For each set of runs that differ in height alone: the `line` of time on height, `n0`, `k` and `critical_height`.

    Examples
    --------
    >>> table = pd.DataFrame({"Time (h)": [0, 1, 2, 3, 4], "C/C0": [0, 0, 0.5, 1, 1]})
    >>> [run] = sorbkit.column(table).runs
    >>> run.half_time, run.capacity
    (120.0, None)
    """

    def summary(self, wording: Wording = in_python) -> JsonObject:
        """Every number, as `sorbkit column --json` prints them.

        Parameters
        ----------
        wording : callable, optional
            The front whose words any remedies are in; by default Python's.

        Returns
        -------
        dict
            Of numbers, texts and lists alone.

        Examples
        --------
        >>> table = pd.DataFrame({"Time (h)": [0, 1, 2, 3, 4], "C/C0": [0, 0, 0.5, 1, 1]})
        >>> sorbkit.column(table).summary()["runs"][0]["breakthrough_time"]
        66.0
        """
        return as_plain(column_summary(self, wording))

    def table(self) -> pd.DataFrame:
        """The runs, as in `runs.csv`.

        Returns
        -------
        pandas.DataFrame
            A row for each, with its bed and its results.

        Examples
        --------
        >>> table = pd.DataFrame({"Time (h)": range(5), "5 cm": [0, 0.5, 1, 1, 1], "10 cm": [0, 0, 0.5, 1, 1]})
        >>> sorbkit.column(table).table()[["height", "half_time"]].to_numpy().tolist()
        [[5.0, 60.0], [10.0, 120.0]]
        """
        return run_table(self)

    def parameters(self) -> pd.DataFrame:
        """Every fitted parameter, as in `parameters.csv`.

        Returns
        -------
        pandas.DataFrame
            A row for each run, equation (`model`) and `parameter`; `low` and `high` bound the 95% interval.

        Examples
        --------
        >>> table = pd.DataFrame({"Time (h)": [0, 1, 2, 3, 4], "C/C0": [0, 0.1, 0.5, 0.9, 1]})
        >>> sorbkit.column(table).parameters().loc[1, ["model", "parameter", "unit"]].tolist()
        ['yoon_nelson', 'tau', 'min']
        """
        return parameter_table(self)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report as HTML and Word, with its workbook and figures. Earlier results there are replaced.

        Parameters
        ----------
        path : path
            A folder.

        Returns
        -------
        pathlib.Path
            The folder.

        Examples
        --------
        >>> table = pd.DataFrame({"Time (h)": [0, 1, 2, 3, 4], "C/C0": [0, 0.1, 0.5, 0.9, 1]})
        >>> (sorbkit.column(table).save("results") / "report.docx").exists()
        True
        """
        with results_folder(Path(path), []) as target:
            self._write(target, silent)
        return Path(path)

    @cached_property
    def _page(self) -> Page:
        return column_page(self)

    def _write(self, target: Path, progress: Progress) -> None:
        tables = {"runs": self.table(), "parameters": self.parameters()}
        with open_runner(1, None, progress) as runner:
            write_results(
                self._page,
                self.summary(plainly),
                target,
                runner,
                {name: own for name, own in tables.items() if len(own)},
            )

    def text(self, wording: Wording = in_python) -> str:
        """What the runs show, for a terminal."""
        return column_text(self._page, wording)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return notebook_html(self._page)


def _thresholds(breakthrough: Given, exhaustion: Given, limit: Given | None) -> Thresholds:
    amount = None if limit is None else given_amount("limit", limit, like="c0")
    if amount and amount.unit and amount.unit.molar:
        raise InputError("bad_option", "give the limit by mass, as in 0.5 mg/L or 10 µg/L.")
    shares = {"breakthrough": breakthrough, "exhaustion": exhaustion}
    first, last = (given_amount(name, share, like="porosity").value for name, share in shares.items())
    return Thresholds(first, last, amount.value if amount else None)


def column(
    table: Tables,
    *,
    c0: Given | Mapping[str, Given] | None = None,
    flow: Given | None = None,
    mass: Given | None = None,
    height: Given | None = None,
    diameter: Given | None = None,
    porosity: Given | None = None,
    dead_volume: Given | None = None,
    beds: TableLike | None = None,
    breakthrough: Given = BREAKTHROUGH,
    exhaustion: Given = EXHAUSTION,
    limit: Given | None = None,
    freundlich_n: float | None = None,
    baseline: Given | None = None,
    until: Given | None = None,
    solute: str | None = None,
    molar_mass: Given | None = None,
    time_unit: str | None = None,
    outlet_unit: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Columns:
    """Find the breakthrough curves of some tables, and give their times, capacities and equations.

    An amount is a number in the unit below, or a text with any other, such as ``"0.5 mL/s"``. It holds for each run
    whose table leaves it out.

    Parameters
    ----------
    table : path, pandas.DataFrame, or a list of those
        The outlet's concentration or C/C0, against time, volume or bed volumes.
    c0 : amount or mapping, optional
        The feed's concentration (mg/L); for several solutes, by solute.
    flow : amount, optional
        In mL/min.
    mass : amount, optional
        Of the adsorbent (g). Zero is a blank.
    height : amount, optional
        Of the bed (cm).
    diameter : amount, optional
        Of the bed (cm).
    porosity : float, optional
        The share of the bed that is water. What that holds is then taken off the capacity.
    dead_volume : amount, optional
        Of the tubing (mL). It is taken off every time and volume.
    beds : path or pandas.DataFrame, optional
        A row for each file or run: its name, and columns such as 'Flow (mL/s)'. It goes before all else.
    breakthrough : float, default 0.05
        C/C0 at breakthrough.
    exhaustion : float, default 0.95
        C/C0 at exhaustion.
    limit : amount, optional
        The concentration at breakthrough (mg/L), in place of a share of C0.
    freundlich_n : float, optional
        Clark's n, from a batch isotherm q = KF·C^(1/n). Without it, n is fitted.
    baseline : amount, optional
        What the instrument reads for clean water (mg/L). By default it is found; 0 takes nothing off.
    until : amount, optional
        The time at which to end every run (min).
    solute : str, optional
        Its name, which may give the molar mass.
    molar_mass : float, optional
        For molar concentrations (g/mol).
    time_unit : str, optional
        For a time whose header gives none.
    outlet_unit : str, optional
        Likewise: "C/C0", "%", or a concentration's.
    sheet : str, optional
        A sheet's name or number. By default every visible one.
    encoding : str, optional
        A text file's encoding. By default it is detected.

    Returns
    -------
    Columns

    Raises
    ------
    InputError
        If there is no run, or a bed is impossible.

    Examples
    --------
    >>> table = pd.DataFrame({"Time (min)": [0, 100, 200, 300, 400], "Effluent (mg/L)": [0, 0, 25, 50, 50]})
    >>> [run] = sorbkit.column(table, c0=50, flow="0.3 L/h", mass=2).runs
    >>> run.breakthrough_time, run.half_time, round(run.capacity, 6)
    (110.0, 200.0, 25.0)
    """
    facts = {"c0": c0, "flow": flow, "mass": mass, "height": height, "diameter": diameter, "porosity": porosity}
    facts |= {"dead_volume": dead_volume, "baseline": baseline, "until": until, "molar_mass": molar_mass}
    thresholds = _thresholds(breakthrough, exhaustion, limit)
    runs = read_column_runs(table, RunOptions(facts, beds, solute, time_unit, outlet_unit, sheet, encoding))
    return Columns(**as_object(analyse_columns(runs, thresholds, freundlich_n)))


def column_runs(table: TableLike | Columns) -> ColumnRuns:
    """The runs of a table that states all about them; or those that `column` has read already."""
    return table.source if isinstance(table, Columns) else read_column_runs(table)


def column_of(table: Tables, out: Path | None = None, progress: Progress = silent, **options: Any) -> Columns:
    """`column` for a front, with its `options`. `out` is a folder for the report."""
    with results_folder(out, [*each_table(table), options.get("beds")]) if out else nullcontext() as target:
        results = column(table, **options)
        if target:
            results._write(target, progress)
    return results
