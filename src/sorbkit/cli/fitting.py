"""Commands that make a run: `demo` and `fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sorbkit.cli.options import Columns, Constants, Encoding, Jobs, Overwrite, Sheet, TableArgument, reading
from sorbkit.cli.terminal import running, show


def _conclude(summary: dict[str, Any], run: Path) -> None:
    import pandas as pd

    typer.echo(f"Open {run / 'report.html'}\n")
    if protocol := summary.get("protocol"):
        rows = [
            {
                "regressor": name + " (winner)" * (name == protocol["winner"]),
                "cv R2": s["cv"]["r2"]["mean"],
                "train R2": s["train"]["r2"],
                "test R2": s["test"]["r2"],
            }
            for name, s in protocol["models"].items()
        ]
        show(pd.DataFrame(rows), "As published, on random rows")
    if summary["scores"]:
        scores = pd.DataFrame.from_dict(summary["scores"], orient="index")[
            ["r2", "rmse", "mae", "typical_error", "coverage"]
        ]
        show(scores.reset_index(names="level"), "On held-out groups")
    typer.echo("\n".join(summary["verdict"]))


def demo(
    kind: Annotated[str, typer.Argument(help="literature or lab.")] = "literature",
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="RUN", help="By default sorbkit-demo-KIND.")
    ] = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a full run from a simulated table, which is saved in it as a template."""
    from sorbkit.api import running as job

    run = output or Path(f"sorbkit-demo-{kind}")
    with running(jobs) as runner:
        summary = job.demo(kind, run, runner, overwrite=overwrite)
    typer.echo(f"Template to copy: {run / summary['table']['file']}")
    _conclude(summary, run)


def fit(
    table: TableArgument,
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
    from sorbkit.learning.settings import Settings

    settings, options = Settings(protocol, model, trials, seed), reading(sheet, encoding, constants, columns)
    with running(jobs, scheduler) as runner:
        summary = fit_run(table, output, options, settings, runner, overwrite=overwrite)
    _conclude(summary, output)
