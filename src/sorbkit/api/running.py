"""The jobs that make a run from a table: `fit` and `demo`."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sorbkit.analysis.curves.fitted_series import example_series
from sorbkit.analysis.explanations.explanation import explain
from sorbkit.analysis.exploration import explore
from sorbkit.analysis.isotherms.associations import survey_materials
from sorbkit.analysis.scores.comparison import Comparison, compare
from sorbkit.analysis.scores.scorecard import Scorecard, scoring
from sorbkit.api.fitting import fit_model
from sorbkit.experiments.audit.designs import design_pointers
from sorbkit.experiments.audit.omissions import NO_CEILING, NO_SOLUTE, SAME_DESCRIPTION
from sorbkit.experiments.audit.rules import MASS_BALANCE
from sorbkit.experiments.derived import DOSE_FROM_BALANCE
from sorbkit.experiments.table import Experiments
from sorbkit.protocols.ablation import ion_studies
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.report.model.results import Results
from sorbkit.report.writers.folder import write_page
from sorbkit.runs.folder import building, claim
from sorbkit.runs.format import save_model, versions
from sorbkit.runs.summary import write_summary
from sorbkit.system.errors import InputError
from sorbkit.system.files import replacing
from sorbkit.system.messages import Message, log
from sorbkit.system.remedies import Remedy
from sorbkit.system.tasks import Progress, Runner, open_runner, silent
from sorbkit.tables import simulated
from sorbkit.tables.joining.mixtures import KEPT_APART, MIXTURES
from sorbkit.tables.meaning.labels import FLASK_LABELS
from sorbkit.tables.meaning.solutes import AMBIGUOUS_SOLUTE
from sorbkit.tables.options import Options, Tables, each_table, named_tables
from sorbkit.tables.reading import LEFT_OUT, read_experiments
from sorbkit.tables.simulated_paper import paper
from sorbkit.tables.writing.spreadsheets import write_table
from sorbkit.uncertainty.fitting import check_fit

DEMOS = {"literature": simulated.literature, "lab": simulated.lab, "paper": paper}
# Above this many rows the model is fitted in a worker, or this process would keep that memory on top of theirs.
_LARGE = 10_000
# Findings that `fit` says at once, beside those that cost rows.
_ANNOUNCED = (
    *LEFT_OUT,
    DOSE_FROM_BALANCE,
    FLASK_LABELS,
    NO_CEILING,
    NO_SOLUTE,
    AMBIGUOUS_SOLUTE,
    SAME_DESCRIPTION,
    MIXTURES,
    KEPT_APART,
)


def _command(tables: Tables, options: Options, settings: Settings) -> str:
    flags = {
        "sheet": options.sheet,
        "encoding": options.encoding,
        "columns": options.columns
        and Path(options.columns if isinstance(options.columns, str | Path) else "columns.toml").name,
        **vars(settings),
    }
    words = [*named_tables(tables), "-o", "run"] + [
        word for name, value in flags.items() if value not in (None, {}) for word in (f"--{name}", str(value))
    ]
    words += [word for name, value in options.constants.items() for word in ("--set", f"{name}={value}")]
    return "sorbkit fit " + " ".join(
        word if word.replace("-", "").replace(".", "").replace("_", "").isalnum() else f'"{word}"' for word in words
    )


@dataclass(frozen=True, eq=False)
class FittedRun:
    """The main results of a run that was just written."""

    table_name: str
    card: Scorecard
    comparison: Comparison | None
    pointers: list[Message]


def _announce(train: Experiments) -> None:
    template = "{table}: {usable} of {rows} rows are usable for a model; findings: {findings}."
    counts = {"usable": len(train), "rows": train.source.rows, "findings": len(train.findings)}
    log.info(
        Message("read", template, Remedy.SEE_READING if train.findings else None, table=train.source.name, **counts)
    )
    for finding in train.findings:
        # Those on the mass balance come by study, and may be dozens.
        if finding.kind in _ANNOUNCED or (finding.excludes and finding.kind != MASS_BALANCE):
            log.info(finding.with_rows())


def _results(
    train: Experiments, settings: Settings, runner: Runner, card: Callable[[], Scorecard], command: str
) -> Results:
    model, selection = fit_model(train, settings, replace(runner, apart=len(train) > _LARGE))
    predictor = model.predictor
    # The protocol's first regressor, untuned: the winner has seen the rows that the ion studies score.
    first = next(iter(selection.candidates)) if selection else None
    untuned = replace(predictor.spec, regressor=first, parameters={}, imputer=None)
    tasks: list[partial] = [partial(example_series, predictor), partial(survey_materials, predictor)]
    series, materials = runner.run("Fitting curves", tasks)
    return Results(
        predictor=predictor,
        settings=settings,
        exploration=explore(train),
        explanation=explain(predictor, settings, runner),
        materials=materials,
        series=series,
        comparison=compare(train, selection, runner) if selection else None,
        ions=ion_studies(train, untuned, runner),
        card=card(),
        command=command,
        versions=versions(),
    )


def fit_run(
    table: Tables,
    run: Path,
    options: Options,
    *,
    protocol: str = "auto",
    model: str | None = None,
    trials: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    overwrite: bool = False,
    extras: Iterable[Path] = (),
) -> FittedRun:
    """Audit, fit, score, explain and report. `extras` are files to keep in the run; the rest is as for `fit`."""
    settings = Settings(protocol, model, trials, seed)
    protocol_for(settings)  # refuses an unknown regressor before any work
    with (
        open_runner(jobs, scheduler, progress) as runner,
        claim(run, overwrite=overwrite, inputs=[*each_table(table), options.columns]) as target,
    ):
        train = read_experiments(table, options)
        _announce(train)
        check_fit(train)
        # The scores need nothing of the model, so they fill the time in which the other stages leave a core idle.
        with scoring(train, settings, runner) as card:
            # Matplotlib takes a while to load, and by now the workers are busy.
            from sorbkit.report.model.run import run_page
            from sorbkit.report.summaries import run_summary

            results = _results(train, settings, runner, card, _command(table, options, settings))
        with building(target) as folder:
            write_page(run_page(results), folder, runner)
            write_summary(run_summary(results), folder)
            save_model(results.predictor, settings, folder)
            for extra in extras:
                shutil.copy(extra, folder)
    return FittedRun(train.source.name, results.card, results.comparison, design_pointers(train.findings))


def write_demo_table(kind: str, folder: Path) -> Path:
    """A simulated table, as a workbook to copy."""
    if kind not in DEMOS:
        raise InputError(
            "unknown_demo", "there is no demo '{kind}'. Choose from: {demos}.", kind=kind, demos=list(DEMOS)
        )
    path = folder / f"simulated_{kind}.xlsx"
    with replacing(path) as draft:
        write_table(DEMOS[kind](), draft, sheet="Simulated")
    return path


def demo(
    kind: str, run: Path, *, jobs: int | None = None, progress: Progress = silent, overwrite: bool = False
) -> FittedRun:
    """A full run on a simulated table, which is kept in the run."""
    with tempfile.TemporaryDirectory() as folder:
        table = write_demo_table(kind, Path(folder))
        return fit_run(table, run, Options(), jobs=jobs, progress=progress, overwrite=overwrite, extras=[table])
