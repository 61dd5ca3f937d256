"""The job that fits isotherms and kinetics: `curves`."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries, fitted, with_prediction
from sorbkit.analysis.curves.thermodynamics import Thermodynamics, thermodynamics
from sorbkit.api.fitting import FEW_ROWS
from sorbkit.api.model import Model, load
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.experiments.audit.typed_values import OTHER_MOLAR_MASS
from sorbkit.experiments.findings import FindingKind, on_their_sheets
from sorbkit.experiments.series import FEWEST_POINTS, Series, find_factor_series, find_series
from sorbkit.experiments.table import Experiments
from sorbkit.report.curves import (
    curves_page,
    factor_notes,
    factor_table,
    parameter_table,
    series_table,
    thermodynamics_notes,
    thermodynamics_table,
)
from sorbkit.report.summaries import factor_summary, series_summary, thermodynamics_summary
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message, log
from sorbkit.system.remedies import Wording, plainly
from sorbkit.system.strict_json import JsonObject
from sorbkit.system.tasks import Progress, Runner, open_runner, silent
from sorbkit.tables.meaning.solutes import SOLUTE_SETTLED
from sorbkit.tables.options import Options, Tables, each_table
from sorbkit.tables.reading import LEFT_OUT, read_experiments

# Findings on the reading that change what a curve means.
_ANNOUNCED = (*LEFT_OUT, SOLUTE_SETTLED, OTHER_MOLAR_MASS)
_IN_NO_SERIES = FindingKind(
    "in_no_series", "These flasks are in no series, since too few others differ in just one thing."
)


@dataclass(frozen=True, eq=False)
class Curves:
    """The fitted `series` of a table, and its series of single `factors`."""

    table: Experiments
    series: list[FittedSeries]
    factors: list[Series]
    thermodynamics: list[Thermodynamics]

    def summary(self, wording: Wording) -> JsonObject:
        return {
            "simulated": self.table.source.simulated,
            "series": [*map(series_summary, self.series), *(factor_summary(one, wording) for one in self.factors)],
            "thermodynamics": [thermodynamics_summary(result, wording) for result in self.thermodynamics],
        }

    def series_table(self) -> pd.DataFrame:
        return series_table(self.series, self.table.source)

    def factor_table(self) -> pd.DataFrame:
        return factor_table(self.factors, self.table.source, len(self.series) + 1)

    def parameter_table(self) -> pd.DataFrame:
        return parameter_table(self.series)

    def thermodynamics_table(self) -> pd.DataFrame:
        return thermodynamics_table(self.thermodynamics)

    def notes(self, wording: Wording) -> list[str]:
        return [*thermodynamics_notes(self.thermodynamics, wording), *factor_notes(self.factors, wording)]


def fit_curves(table: Experiments, model: Model | None, runner: Runner) -> Curves:
    found = find_series(table)
    factors = find_factor_series(table, found)
    if not found and not factors:
        raise InputError(
            "no_series",
            "{table}: no series was found. One needs {fewest} rows of a material and solute in which "
            "only one condition varies; an isotherm also needs Ce, or C0 and the dose.",
            table=table.source.name,
            fewest=FEWEST_POINTS,
        )
    for column in {column.label: column for column in table.columns}.values():
        if column.quantity in ("time", "ce", "q") and column.reason:
            log.info(Message(column.reason.code, "'{header}': {reason}.", header=column.label, reason=column.reason))
    for finding in table.findings:
        if finding.kind in _ANNOUNCED:
            log.info(finding.with_rows())
    in_series = [key for one in (*found, *factors) for key in one.rows.index]
    if len(idle := table.without_assays.frame.index.difference(in_series)):
        for finding in on_their_sheets([_IN_NO_SERIES.at(idle)], table.source):
            log.info(finding.with_rows())
    series = runner.run("Fitting curves", [partial(fitted, one) for one in found])
    drawn = [with_prediction(one, model.predictor) for one in series] if model else series
    return Curves(table, drawn, factors, thermodynamics(series))


def curves_of(
    table: Tables | None,
    options: Options,
    *,
    run: Path | None = None,
    out: Path | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Curves:
    """Fit every series of a table, or of the `run`'s own. `out` is a folder for the page."""
    model = load(run) if run else None
    if table is not None:
        experiments = read_experiments(table, options)
    elif model:
        experiments = model.predictor.train
    else:
        raise TypeError("curves_of needs a table or a run")
    with (
        results_folder(out, [*([] if table is None else each_table(table)), run, options.columns])
        if out
        else nullcontext() as target,
        open_runner(jobs or (1 if len(experiments) < FEW_ROWS else None), None, progress) as runner,
    ):
        result = fit_curves(experiments, model, runner)
        if target:
            page = curves_page(result.series, result.factors, result.thermodynamics, experiments.source)
            write_results(page, result.summary(plainly), target, runner, {"parameters": result.parameter_table()})
    return result
