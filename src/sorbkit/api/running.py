"""The jobs that make a run from a table: `fit` and `demo`."""

import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from sorbkit.analysis.comparison import compare
from sorbkit.analysis.curves import example_series
from sorbkit.analysis.explanation import explain
from sorbkit.analysis.exploration import explore
from sorbkit.analysis.ions import ion_studies
from sorbkit.analysis.scorecard import evaluate
from sorbkit.api.fitting import fit_model
from sorbkit.api.model import log
from sorbkit.errors import InputError
from sorbkit.learning.out_of_fold import OutOfFold
from sorbkit.learning.parallel import Runner
from sorbkit.learning.protocols import protocol_for
from sorbkit.learning.settings import Recipe, Settings
from sorbkit.report.page import write_page
from sorbkit.runs.folder import building, claim
from sorbkit.runs.format import save_model, versions
from sorbkit.runs.summary import write_summary
from sorbkit.tables import simulated
from sorbkit.tables.audit import EXCLUDING
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.outputs import replacing
from sorbkit.tables.reading import read_experiments
from sorbkit.tables.translation import Options, Table
from sorbkit.tables.writing import write_table

DEMOS = {"literature": simulated.literature, "lab": simulated.lab}
# Findings that `fit` says at once. Those on the mass balance come by study, and may be dozens.
_ANNOUNCED = {"no_ceiling", "no_solute", "ambiguous_solute", "other_sheets", "same_description", *EXCLUDING} - {
    "mass_balance"
}


def _command(table: Experiments, options: Options, settings: Settings) -> str:
    flags = {
        "sheet": options.sheet,
        "encoding": options.encoding,
        "columns": options.columns
        and Path(options.columns if isinstance(options.columns, str | Path) else "columns.toml").name,
        **vars(settings),
    }
    words = [table.source.name, "-o", "run"] + [
        word for name, value in flags.items() if value not in (None, {}) for word in (f"--{name}", str(value))
    ]
    words += [word for name, value in options.constants.items() for word in ("--set", f"{name}={value}")]
    return "sorbkit fit " + " ".join(
        word if word.replace("-", "").replace(".", "").replace("_", "").isalnum() else f'"{word}"' for word in words
    )


def fit_run(
    table: Table,
    run: Path,
    options: Options,
    settings: Settings,
    runner: Runner,
    *,
    overwrite: bool = False,
    extras: Iterable[Path] = (),
) -> dict[str, Any]:
    """Audit, fit, score, explain and report. Returns the summary. `extras` are files to keep in the run."""
    from sorbkit.report.run import Results, run_page, run_summary

    protocol_for(settings)  # refuses an unknown regressor before any work
    with claim(run, overwrite=overwrite, inputs=[table, options.columns]) as target:
        train = read_experiments(table, options)
        log.info(
            "%s: %d of %d rows are usable; findings: %d (see `sorbkit check`).",
            train.source.name,
            len(train),
            train.source.rows,
            len(train.findings),
        )
        for finding in train.findings:
            if finding.code in _ANNOUNCED:
                log.info("%s", finding.message)
        folds = OutOfFold(train, settings.seed)
        model, selection = fit_model(folds, settings, runner)
        # The protocol's first regressor, untuned: the winner has seen the rows that the ion studies score.
        untuned = Recipe(next(iter(selection.candidates)) if selection else None, seed=settings.seed)
        results = Results(
            model.predictor,
            settings,
            evaluate(folds, settings, runner),
            explore(train),
            explain(model.predictor, runner),
            runner.run("Fitting curves", [partial(example_series, model.predictor)])[0],
            compare(train, selection, runner) if selection else None,
            ion_studies(train, untuned, runner),
            _command(train, options, settings),
            versions(),
        )
        summary = run_summary(results)
        with building(target) as folder:
            write_page(run_page(results), folder, runner)
            write_summary(summary, folder)
            save_model(model.predictor, settings, folder)
            for extra in extras:
                shutil.copy(extra, folder)
    return summary


def write_demo_table(kind: str, folder: Path) -> Path:
    """A simulated table, as a workbook to copy."""
    if kind not in DEMOS:
        raise InputError(f"there is no demo '{kind}'. Choose from: {', '.join(DEMOS)}.")
    path = folder / f"simulated_{kind}.xlsx"
    with replacing(path) as draft:
        write_table(DEMOS[kind](), draft, sheet="Simulated")
    return path


def demo(kind: str, run: Path, runner: Runner, *, overwrite: bool = False) -> dict[str, Any]:
    """A full run on a simulated table, which is kept in the run."""
    with tempfile.TemporaryDirectory() as folder:
        table = write_demo_table(kind, Path(folder))
        return fit_run(table, run, Options(), Settings(), runner, overwrite=overwrite, extras=[table])
