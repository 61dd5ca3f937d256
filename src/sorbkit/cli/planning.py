"""Commands for the bench: `optimize`, `suggest`, `calibrate` and `validate`."""

from pathlib import Path
from typing import Annotated

import typer

from sorbkit.api import InputError
from sorbkit.cli.options import (
    Columns,
    Confidence,
    Constants,
    Encoding,
    Fix,
    Json,
    Materials,
    Overwrite,
    RunArgument,
    Sheet,
    Vary,
    pairs,
    reading,
)
from sorbkit.cli.remedies import on_the_command_line
from sorbkit.cli.terminal import show, show_json

_SIMULATED = "This model is of simulated data."


def optimize(
    run: RunArgument,
    goal: Annotated[
        str | None, typer.Option(help="uptake (the default), removal, or dose: the least that meets --limit.")
    ] = None,
    limit: Annotated[float | None, typer.Option(metavar="CE", help="The highest Ce allowed, in mg/L.")] = None,
    vary: Vary = None,
    fix: Fix = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=PRICE]", help="Trade off against an input, or a sum of priced ones."),
    ] = None,
    count: Annotated[int, typer.Option("-n", help="How many recipes.")] = 5,
    confidence: Confidence = 0.9,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT", help="A csv or xlsx file, or a folder for a page too."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the best recipes, or the least dose that meets a limit."""
    from sorbkit.api.planning import optimize_run

    try:
        cost = {name: float(price or 1) for name, price in pairs(against, "--against", bare=True).items()}
    except ValueError as error:
        raise InputError("bad_option", "--against: write NAME or NAME=PRICE, with a number as the price.") from error
    plan = optimize_run(
        run,
        output,
        goal or ("uptake" if limit is None else "dose"),
        overwrite=overwrite,
        limit=limit,
        vary=pairs(vary, "--vary", bare=True),
        fix=pairs(fix, "--fix"),
        cost=cost,
        confidence=confidence,
        n=count,
    )
    typer.echo(plan.text(on_the_command_line))
    if plan.simulated:
        typer.echo(_SIMULATED)


def suggest(
    run: RunArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="The bench sheet, csv or xlsx.")],
    candidates: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Runs to choose from, or a row that describes a material.")
    ] = None,
    count: Annotated[int, typer.Option("-n", min=1, max=100, help="How many runs.")] = 3,
    goal: Annotated[str, typer.Option(help="learn about a new material, or maximize uptake.")] = "learn",
    vary: Vary = None,
    fix: Fix = None,
    overwrite: Overwrite = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
    materials: Materials = None,
) -> None:
    """Choose the next experiments, and write them as a bench sheet."""
    from sorbkit.api.suggesting import suggest_run

    varied, fixed = pairs(vary, "--vary", bare=True), pairs(fix, "--fix")
    options = reading(sheet, encoding, constants, columns, materials)
    table = suggest_run(run, output, candidates, count, goal, varied, fixed, options, overwrite=overwrite)
    show(table, "Runs to do", sideways=count <= 8)
    typer.echo(
        f"Wrote {output}. Fill in Ce, then "
        f"{'run `sorbkit calibrate`' if goal == 'learn' else 'add the rows to your table and fit again'}."
    )


def calibrate(
    run: RunArgument,
    measured: Annotated[Path, typer.Argument(help="1 to 20 assays of a material, such as a filled bench sheet.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="NEW_RUN", help="The folder to write.")],
    overwrite: Overwrite = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
    materials: Materials = None,
) -> None:
    """Make a model follow a few assays of a new material."""
    from sorbkit.api.revising import calibrate_run

    table = calibrate_run(
        run, measured, output, reading(sheet, encoding, constants, columns, materials), overwrite=overwrite
    )
    show(table, "Assays", sideways=len(table) <= 8)
    typer.echo(f"Wrote {output}. Predict with it, giving the material the same label or description.")


def validate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN... MEASURED", help="One run or more, or a response surface; then the confirmation runs."
        ),
    ],
    json: Json = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="DIR", help="Write a page with the figure.")
    ] = None,
    confidence: Annotated[
        float | None, typer.Option(help="Of the intervals: by default 0.9, or a response surface's own.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
    materials: Materials = None,
) -> None:
    """Compare confirmation runs with the predictions of one model or several, or of a response surface."""
    from sorbkit.api.planning import validate_runs

    if len(paths) < 2:
        raise InputError("too_few_arguments", "give one run or more, then the table of measurements.")
    validations = validate_runs(
        paths[:-1], paths[-1], output, confidence, reading(sheet, encoding, constants, columns, materials)
    )
    if json:
        show_json(validations.summary())
        return
    verdicts = [f"{name}: {result.verdict}" for name, result in validations.named.items()]
    typer.echo("\n".join(verdicts + [_SIMULATED] * validations.simulated) + "\n")
    for title, table in validations.tables().items():
        show(table, title)
    typer.echo(f"Open {output / 'report.html'}" if output else "For the figure, add -o DIR.", err=not output)
