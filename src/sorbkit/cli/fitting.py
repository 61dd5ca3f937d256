"""Commands that make a run: `demo`, `fit` and `upgrade`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sorbkit.cli.options import (
    Columns,
    Constants,
    Encoding,
    Jobs,
    Overwrite,
    RunArgument,
    Sheet,
    TablesArgument,
    reading,
)
from sorbkit.cli.remedies import on_the_command_line
from sorbkit.cli.terminal import show, showing_progress

if TYPE_CHECKING:
    from sorbkit.api.running import FittedRun


def _conclude(fitted: "FittedRun", run: Path) -> None:
    import pandas as pd

    typer.echo(f"Open {run / 'report.html'}\n")
    if comparison := fitted.comparison:
        rows = [
            {
                "regressor": name + " (winner)" * (name == comparison.winner),
                "cv R2": scores.cv["r2"].mean,
                "train R2": scores.train.r2,
                "test R2": scores.test.r2,
            }
            for name, scores in comparison.models.items()
        ]
        show(pd.DataFrame(rows), "As published, on random rows")
    if fitted.card.levels:
        show(fitted.card.table().reset_index(names="level"), "On held-out groups")
    typer.echo("\n".join([*fitted.card.verdict, *(own.worded(on_the_command_line) for own in fitted.pointers)]))


def demo(
    kind: Annotated[
        str, typer.Argument(help="literature or lab, for a model; paper, for the report of `curves`.")
    ] = "literature",
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="RUN", help="By default sorbkit-demo-KIND.")
    ] = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a full run or a report from a simulated table, which is saved in it as a template."""
    from sorbkit.api import running as job

    run = output or Path(f"sorbkit-demo-{kind}")
    if kind == "paper":
        from sorbkit.api.curves import demo_paper

        with showing_progress() as progress:
            results = demo_paper(run, jobs=jobs, progress=progress)
        typer.echo(f"Template to copy: {run / results.experiments.source.name}")
        typer.echo(f"Open {run / 'report.html'} or {run / 'report.docx'}")
        return
    with showing_progress() as progress:
        fitted = job.demo(kind, run, jobs=jobs, progress=progress, overwrite=overwrite)
    typer.echo(f"Template to copy: {run / fitted.table_name}")
    _conclude(fitted, run)


def fit(
    table: TablesArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="RUN", help="The folder to write.")],
    protocol: Annotated[str, typer.Option(help="auto, boosted or classic.")] = "auto",
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="One regressor, such as catboost, svr or random_forest.")
    ] = None,
    trials: Annotated[int | None, typer.Option(help="Trials in each search: 30 for boosted, 25 for classic.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same numbers.")] = 0,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to send the work to.")
    ] = None,
    overwrite: Overwrite = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
) -> None:
    """Audit a table, fit a model, score it honestly, and write a report."""
    from sorbkit.api.running import fit_run

    options = reading(sheet, encoding, constants, columns)
    with showing_progress() as progress:
        fitted = fit_run(
            table,
            output,
            options,
            protocol=protocol,
            model=model,
            trials=trials,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            overwrite=overwrite,
        )
    _conclude(fitted, output)


def upgrade(
    run: RunArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="NEW_RUN", help="The folder to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Save a run of an earlier sorbkit in the present format, so that it opens at once."""
    from sorbkit.api.revising import upgrade_run

    if upgrade_run(run, output, overwrite=overwrite):
        typer.echo("The model and its intervals were fitted again from the run's rows, so predictions may differ.")
    typer.echo(f"Wrote {output}. Any report in it is still that of {run}; `sorbkit fit` makes a new one.")
