"""The job that gives a laboratory's results: `curves`."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from sorbkit.analysis.laboratory import Laboratory, analyse
from sorbkit.api.fitting import FEW_ROWS
from sorbkit.api.model import Model, load
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.api.reading import as_experiments
from sorbkit.api.running import write_demo_table
from sorbkit.chemistry.catalogue import chosen_equations
from sorbkit.experiments.audit.rules import NEGATIVE_Q, PRECIPITATION, Q_CE_MISMATCH, REMOVAL_ONLY
from sorbkit.experiments.audit.typed_values import IMPOSSIBLE_VALUE, OTHER_MOLAR_MASS
from sorbkit.experiments.findings import Finding, FindingKind, on_their_sheets
from sorbkit.experiments.series.outliers import stray_replicates
from sorbkit.experiments.series.series import FEWEST_POINTS
from sorbkit.experiments.table import Experiments
from sorbkit.report.laboratory.listings import parameter_table, series_table
from sorbkit.report.laboratory.page import laboratory_page
from sorbkit.report.laboratory.summary import laboratory_summary
from sorbkit.report.laboratory.text import laboratory_text
from sorbkit.report.page import Page
from sorbkit.report.writers.folder import notebook_html, without_marks
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message, log
from sorbkit.system.remedies import Wording, in_python, plainly
from sorbkit.system.strict_json import JsonObject, as_object, as_plain
from sorbkit.system.tasks import Progress, Runner, open_runner, silent
from sorbkit.tables.joining.mixtures import KEPT_APART, MIXTURES
from sorbkit.tables.meaning.conversion import DETECTION_LIMIT, UNREADABLE_CELL
from sorbkit.tables.meaning.solutes import SOLUTE_SETTLED
from sorbkit.tables.options import Options, Tables, each_table
from sorbkit.tables.reading import LEFT_OUT, read_experiments

# Findings on the reading that change what a curve means, beside those that cost rows.
_ANNOUNCED = (
    *LEFT_OUT,
    SOLUTE_SETTLED,
    OTHER_MOLAR_MASS,
    UNREADABLE_CELL,
    DETECTION_LIMIT,
    IMPOSSIBLE_VALUE,
    Q_CE_MISMATCH,
    PRECIPITATION,
    MIXTURES,
    KEPT_APART,
)
# Rows that teach no model, but are in these results.
_DRAWN = (NEGATIVE_Q, REMOVAL_ONLY)
_IN_NO_SERIES = FindingKind(
    "in_no_series", "These flasks are in no series, since too few others differ in just one thing."
)


@dataclass(frozen=True, eq=False, repr=False)
class Curves(Laboratory):
    """A laboratory's results, as `sorbkit.curves` gives them. A notebook shows the whole report.

    Attributes
    ----------
    series : list
        The isotherms and kinetics. Each has a `name`, its `rows`, its `fits` by equation, and the `best` of those.
    factors : list
        The series of pH, of cycles, of coexisting ions or of any other single factor.
    thermodynamics, activation, warmth : list
        `delta_h`, `delta_s` and `delta_g` of isotherms at several temperatures; the activation `energy` of kinetics;
        and the `apparent_enthalpy` of one C0. Each such number has a `value`, a `stderr`, `low`, `high` and a `unit`.
    ions, reuse : list
        The `effects` of coexisting ions; the `loss` and `capacity_loss` per cycle.
    materials, capacities, categories : list
        The `names`, `estimates` and `letters` of materials in one flask, of their qmax, and of a factor that is text.
    mixtures : list
        For flasks of several solutes: the `selectivities`, the fitted `extended` Langmuir isotherm, and how the
        `theories` do from the isotherms of single solutes.
    standings : list
        With a run: the `places` of these materials among its `peers`.
    remarks : list of Finding
        Which flasks are in no result, and why.

    Examples
    --------
    >>> [series] = sorbkit.curves(isotherms[isotherms["Dose (g/L)"] == 1]).series
    >>> series.name, round(series.fits["langmuir"].parameters["qmax"].value, 1)
    ('isotherm', 50.0)
    """

    equations: list[str]
    linear: bool
    remarks: list[Finding]

    def summary(self, wording: Wording = in_python) -> JsonObject:
        """Every number, as `sorbkit curves --json` prints them.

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
        >>> sorbkit.curves(isotherms).summary()["series"][0]["best"]
        'langmuir'
        """
        return as_plain(laboratory_summary(self, wording, linear=self.linear))

    def table(self) -> pd.DataFrame:
        """The series, with their conditions and their best fits.

        Returns
        -------
        pandas.DataFrame
            A row of text for each.

        Examples
        --------
        >>> sorbkit.curves(isotherms).table().columns.tolist()
        ['Series', 'Varied', 'Conditions', 'Flasks', 'Where', 'Best fit']
        """
        return without_marks(series_table(self))

    def parameters(self) -> pd.DataFrame:
        """Every fitted parameter, as in `parameters.csv`.

        Returns
        -------
        pandas.DataFrame
            A row for each series, equation (`model`) and `parameter`; `low` and `high` bound the 95% interval.

        Examples
        --------
        >>> sorbkit.curves(isotherms).parameters().loc[0, ["model", "parameter", "unit"]].tolist()
        ['langmuir', 'qmax', 'mg/g']
        """
        return parameter_table(self.series)

    def save(self, path: str | os.PathLike[str], *, jobs: int | None = None) -> Path:
        """Write the report as HTML and Word, with its workbook and figures. Earlier results there are replaced.

        Parameters
        ----------
        path : path
            A folder.
        jobs : int, optional
            Processes to draw with; -1 takes every core.

        Returns
        -------
        pathlib.Path
            The folder.

        Examples
        --------
        >>> (sorbkit.curves(isotherms.head(4)).save("results") / "report.docx").exists()
        True
        """
        with results_folder(Path(path), []) as target, _runner(self.experiments, jobs) as runner:
            self._write(target, runner)
        return Path(path)

    @cached_property
    def _page(self) -> Page:
        return laboratory_page(self, self.equations, self.remarks, linear=self.linear)

    def _write(self, target: Path, runner: Runner, extras: Iterable[Path] = ()) -> None:
        write_results(self._page, self.summary(plainly), target, runner, {"parameters": self.parameters()}, extras)

    def text(self, wording: Wording = in_python) -> str:
        """The series and what they show, for a terminal."""
        return laboratory_text(self, self._page, wording)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return notebook_html(self._page)


def _runner(table: Experiments, jobs: int | None, progress: Progress = silent) -> AbstractContextManager[Runner]:
    return open_runner(jobs or (1 if len(table) < FEW_ROWS else None), None, progress)


def _analysed(table: Experiments, model: Model | None, equations: list[str], runner: Runner, *, linear: bool) -> Curves:
    lab = analyse(table.with_releases, model.predictor if model else None, runner)
    for column in {column.label: column for column in table.columns}.values():
        if column.quantity in ("time", "ce", "q") and column.reason:
            log.info(Message(column.reason.code, "'{header}': {reason}.", header=column.label, reason=column.reason))
    remarks = [own for own in table.findings if own.kind in _ANNOUNCED or (own.excludes and own.kind not in _DRAWN)]
    remarks += on_their_sheets(stray_replicates([*lab.series, *lab.factors]), table.source)
    if len(lab.in_no_series) and not lab.is_empty:
        remarks += on_their_sheets([_IN_NO_SERIES.at(lab.in_no_series)], table.source)
    for finding in remarks:
        log.info(finding.with_rows())
    if lab.is_empty:
        raise InputError(
            "no_series",
            "{table}: no series was found. One needs flasks of a material and solute in which only one condition "
            "varies: {fewest} settings for kinetics or an isotherm, which also needs Ce, or C0 and the dose.",
            table=table.source.name,
            fewest=FEWEST_POINTS,
        )
    return Curves(**as_object(lab), equations=equations, linear=linear, remarks=remarks)


def curves(
    table: Tables | Experiments,
    *,
    run: Model | str | os.PathLike[str] | None = None,
    equations: str | Iterable[str] = (),
    linear: bool = False,
    jobs: int | None = None,
) -> Curves:
    """Find a table's experiments, and give the figures and tables of a paper from the measurements alone.

    Parameters
    ----------
    table : path, pandas.DataFrame, a list of those, or Experiments
        Batch experiments under your own headers, or the result of `read`.
    run : Model or path, optional
        A model to draw over the materials that it knows, and to set the others among its own.
    equations : str or list of str, optional
        Those to draw, such as ``["Langmuir", "Freundlich", "PSO"]`` or "all"; by default the two best. All are fitted.
    linear : bool, default False
        Also fit the linear forms, and set them beside the nonlinear fits.
    jobs : int, optional
        Processes to use; -1 takes every core.

    Returns
    -------
    Curves

    Raises
    ------
    InputError
        If the table has no series, or an equation is not known.

    Examples
    --------
    >>> table = pd.DataFrame({"Ce (mg/L)": [1, 5, 10, 25, 45], "q (mg/g)": [10, 30, 40, 50, 54]})
    >>> [series] = sorbkit.curves(table).series
    >>> series.best, series.fits[series.best].values.round(2).tolist()
    ('langmuir', [60.0, 0.2])
    """
    chosen, experiments = chosen_equations(equations), as_experiments(table)
    model = run if run is None or isinstance(run, Model) else load(run)
    with _runner(experiments, jobs) as runner:
        return _analysed(experiments, model, chosen, runner, linear=linear)


def curves_of(
    table: Tables | None,
    options: Options,
    *,
    run: Path | None = None,
    equations: Iterable[str] = (),
    linear: bool = False,
    out: Path | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    extras: Iterable[Path] = (),
) -> Curves:
    """`curves` for a front: of a table, or of the `run`'s own. `out` is a folder for the report, and any `extras`."""
    chosen, model = chosen_equations(equations), load(run) if run else None
    if table is not None:
        experiments = read_experiments(table, options)
    elif model:
        experiments = model.predictor.train
    else:
        raise TypeError("curves_of needs a table or a run")
    inputs = [*([] if table is None else each_table(table)), run, options.columns]
    with (
        results_folder(out, inputs) if out else nullcontext() as target,
        _runner(experiments, jobs, progress) as runner,
    ):
        results = _analysed(experiments, model, chosen, runner, linear=linear)
        if target:
            results._write(target, runner, extras)
    return results


def demo_paper(out: Path, *, jobs: int | None = None, progress: Progress = silent) -> Curves:
    """The report of a simulated laboratory, whose table is kept beside it."""
    with tempfile.TemporaryDirectory() as folder:
        table = write_demo_table("paper", Path(folder))
        return curves_of(table, Options(), out=out, jobs=jobs, progress=progress, extras=[table])
