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
    Overwrite,
    RunArgument,
    Sheet,
    TableArgument,
    reading,
)
from sorbkit.cli.terminal import running, show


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
) -> None:
    """Predict uptake, with an interval, for each row of a table."""
    from sorbkit.api.model import load
    from sorbkit.api.output_files import output_file
    from sorbkit.tables.writing import TABLE_TYPES, write_table

    file = output_file(output, TABLE_TYPES, [table, run], overwrite=overwrite)
    result = load(run).predict(table, confidence, options=reading(sheet, encoding, constants, columns))
    with file.draft() as draft:
        write_table(result, draft, sheet="Predictions")
    levels = ", ".join(f"{count} at the {level} level" for level, count in result["level"].value_counts().items())
    typer.echo(f"Wrote {len(result)} predictions to {output}: {levels}.")


def explain(
    run: RunArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    rows: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Rows to explain; by default a sample of the run's table.")
    ] = None,
    effect: Annotated[
        list[str] | None, typer.Option(metavar="INPUT[,INPUT]", help="The effect of one input, or of two together.")
    ] = None,
    jobs: Jobs = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
) -> None:
    """Explain a model: SHAP values, partial dependence and local effects."""
    import pandas as pd

    from sorbkit.api.explaining import explain_run

    with running(jobs) as runner:
        summary = explain_run(run, output, rows, effect or [], reading(sheet, encoding, constants, columns), runner)
    show(
        pd.DataFrame(list(summary["importance"].items())[:10], columns=["input", "mean |SHAP| (mg/g)"]),
        "What matters most",
    )
    typer.echo(f"Open {output / 'report.html'}")


def app(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes any free one.")] = 8642,
    folder: Annotated[Path, typer.Option(help="Where runs are listed from and written to.")] = Path(),
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Do everything in a browser, on this computer only."""
    from sorbkit.web.server import serve

    serve(folder, port, browser=browser)
