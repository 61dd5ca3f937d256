"""The job that fits isotherms and kinetics: `curves`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sorbkit.analysis import curves as fitting
from sorbkit.analysis.thermodynamics import thermodynamics
from sorbkit.api.model import Model, log
from sorbkit.api.results import write_results
from sorbkit.errors import InputError
from sorbkit.learning.parallel import Runner
from sorbkit.tables.experiments import Experiments


@dataclass(frozen=True, eq=False)
class Curves:
    """The fitted series of a table."""

    table: Experiments
    series: list[fitting.Series]
    thermodynamics: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "simulated": self.table.source.simulated,
            "series": [one.to_dict() for one in self.series],
            "thermodynamics": self.thermodynamics,
        }


def fit_curves(table: Experiments, model: Model | None, runner: Runner) -> Curves:
    found = fitting.find_series(table)
    if not found:
        raise InputError(
            f"{table.source.name}: no series was found. "
            f"One needs {fitting.FEWEST_POINTS} rows of a material and solute in which "
            "only C0, only the dose or only time varies; an isotherm also needs Ce, or C0 and the dose."
        )
    for column in table.columns:
        if column.quantity in ("time", "ce", "q") and column.note:
            log.info("'%s': %s.", column.header, column.note)
    for finding in table.findings:
        if finding.code in ("other_sheets", "solute_settled", "molar_mass"):
            log.info("%s", finding.message)
    series = runner.run("Fitting curves", [partial(fitting.fitted, one) for one in found])
    return Curves(
        table,
        [fitting.with_prediction(one, model.predictor) for one in series] if model else series,
        thermodynamics(series),
    )


def write_curves(result: Curves, target: Path, runner: Runner) -> None:
    from sorbkit.report.curves import curves_page, parameter_table

    page = curves_page(result.series, result.thermodynamics, result.table.source)
    write_results(page, result.to_dict(), target, runner, {"parameters": parameter_table(result.series)})
