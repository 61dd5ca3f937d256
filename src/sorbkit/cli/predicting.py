"""Commands that use a model: `predict`, `explain` and `app`."""

from pathlib import Path
from typing import Annotated

import typer

from sorbkit.cli.options import (
    Columns,
    Confidence,
    Constants,
    Encoding,
    Jobs,
    Materials,
    Overwrite,
    RunArgument,
    Sheet,
    TableArgument,
    reading,
)
from sorbkit.cli.terminal import show, showing_progress


def predict(
    run: RunArgument,
    table: TableArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT.csv|OUT.xlsx", help="The file to write.")],
    confidence: Confidence = 0.9,
    overwrite: Overwrite = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
    materials: Materials = None,
) -> None:
    """Predict uptake, with an interval, for each row of a table."""
    from sorbkit.api.predicting import predict_run

    options = reading(sheet, encoding, constants, columns, materials)
    result = predict_run(run, table, output, confidence, options, overwrite=overwrite)
    levels = ", ".join(f"{count} at the {level} level" for level, count in result["level"].value_counts().items())
    typer.echo(f"Wrote {len(result)} predictions to {output}: {levels}.")


def explain(
    run: RunArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    rows: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Rows to explain; by default a sample of the run's table.")
    ] = None,
    effect: Annotated[
        list[str] | None,
        typer.Option(metavar="INPUT[,INPUT]", help="The effect of an input or descriptor, or of two together."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Of the sampling; by default the run's.")] = None,
    jobs: Jobs = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
    materials: Materials = None,
) -> None:
    """Explain a model: SHAP values, partial dependence and local effects."""
    from sorbkit.api.explaining import explain_run

    options = reading(sheet, encoding, constants, columns, materials)
    with showing_progress() as progress:
        ranking = explain_run(run, output, rows, effect or [], options, seed=seed, jobs=jobs, progress=progress)
    show(ranking.head(10).filter(regex="^(Input|Mean|Standard|Swing)"), "What matters most")
    typer.echo(f"Open {output / 'report.html'}")


def app(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes any free one.")] = 8642,
    folder: Annotated[Path, typer.Option(help="Where runs are listed from and written to.")] = Path(),
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Do everything in a browser, on this computer only."""
    from sorbkit.web.server import serve

    serve(folder, port, browser=browser)
