"""The commands on designed experiments: `design` and `surface`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from sorbkit.cli.options import (
    Columns,
    Confidence,
    Constants,
    Encoding,
    Json,
    Overwrite,
    Report,
    Sheet,
    TableArgument,
    pairs,
)
from sorbkit.cli.terminal import show, show_results, showing_progress

_KINDS = (
    "box-behnken, central-composite (rotatable), face-centred, full-factorial, fractional-factorial, plackett-burman "
    "or definitive-screening."
)
# A longer sheet is not printed.
_MOST_SHOWN = 60


def _named(metavar: str, words: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=words)


def design(
    kind: Annotated[str, typer.Argument(help=_KINDS)],
    vary: Annotated[list[str], _named("NAME=RANGE...", "Each factor: pH=3:7, time=1h:3h, or feedstock=straw,wood.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="SHEET", help="The bench sheet, csv or xlsx.")],
    fix: Annotated[list[str] | None, _named("NAME=VALUE...", "What is the same in every run, such as c0=50.")] = None,
    response: Annotated[
        list[str] | None, _named("HEADER", "A column to fill in; by default Ce, or the removal if C0 is not given.")
    ] = None,
    centre: Annotated[int | None, _named("N", "Runs at the centre; by default 3 to 6.", "--centre", "--center")] = None,
    replicates: Annotated[int, _named("N", "How often each other run is made.")] = 1,
    resolution: Annotated[int | None, _named("N", "Of a fractional factorial: 3, 4 (the default) or 5.")] = None,
    seed: Annotated[int, typer.Option(help="Of the random order.")] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Write the bench sheet of a designed experiment, in random order and with centre points."""
    from sorbkit.api import designing

    planned = designing.design(
        kind,
        pairs(vary, "--vary"),
        fix=pairs(fix, "--fix"),
        responses=response or (),
        centre=centre,
        replicates=replicates,
        resolution=resolution,
        seed=seed,
    )
    planned.save(output, overwrite=overwrite)
    typer.echo("\n".join(textwrap.fill(remark, 100, break_on_hyphens=False) for remark in planned.remarks) + "\n")
    if len(planned.sheet) <= _MOST_SHOWN:
        show(planned.sheet.dropna(axis=1).map(lambda cell: f"{cell:g}" if isinstance(cell, float) else cell))
    typer.echo(f"Wrote {output}. Make the runs in that order, fill in the results, and give it to `sorbkit surface`.")


def surface(
    table: TableArgument,
    factor: Annotated[
        list[str] | None,
        _named("NAME[=LOW:HIGH]", "One of the only factors; or, with a range, its settings at −1 and +1."),
    ] = None,
    response: Annotated[list[str] | None, _named("NAME", "A response; by default all that were measured.")] = None,
    model: Annotated[
        str, _named("ORDER|TERMS", "linear, interactions or quadratic; or terms such as A,B,AB,A2.")
    ] = "quadratic",
    reduce: Annotated[bool, typer.Option("--reduce", help="Use the model without its insignificant terms.")] = False,
    goal: Annotated[
        list[str] | None,
        _named("NAME=GOAL...", "Of a response or a factor: max, min, above:90, below:5, a target, none."),
    ] = None,
    importance: Annotated[list[str] | None, _named("NAME=WEIGHT...", "Of a goal among several; by default 1.")] = None,
    vary: Annotated[list[str] | None, _named("NAME=LOW:HIGH...", "Where to search; by default from −1 to +1.")] = None,
    fix: Annotated[list[str] | None, _named("NAME=VALUE...", "A setting that the optimum must have.")] = None,
    confidence: Confidence = 0.95,
    json: Json = False,
    output: Report = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
) -> None:
    """Give a designed experiment's response surface: equations, ANOVA, contours and the optimum."""
    from sorbkit.api.surfaces import surface_of

    with showing_progress() as progress:
        result = surface_of(
            table,
            output,
            progress,
            factors=pairs(factor, "--factor", bare=True),
            responses=response or (),
            model=model,
            reduce=reduce,
            goals=pairs(goal, "--goal"),
            importance=pairs(importance, "--importance"),
            vary=pairs(vary, "--vary"),
            fix=pairs(fix, "--fix"),
            confidence=confidence,
            sheet=sheet,
            encoding=encoding,
            constants=pairs(constants, "--set"),
            columns=columns,
        )
    show_results(result, output, as_json=json, more="For the figures, add -o DIR.")
