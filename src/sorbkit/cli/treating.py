"""The command for an engineer: `treat`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sorbkit.api import InputError
from sorbkit.cli.options import Confidence, Json, Materials, RunArgument, pairs
from sorbkit.cli.remedies import on_the_command_line
from sorbkit.cli.terminal import show_json


def _named(words: str) -> Any:
    return typer.Option(metavar="NAME=VALUE...", help=words)


def _one_or_each(texts: list[str] | None, option: str) -> str | dict[str, str] | None:
    """A value alone, or values by name."""
    if not texts or all("=" in text for text in texts):
        return pairs(texts, option) or None
    if len(texts) > 1:
        raise InputError("bad_option", "{option}: give one value, or name each, as in NAME=VALUE.", option=option)
    return texts[0]


def treat(
    run: RunArgument,
    water: Annotated[
        list[str], _named("Each solute in mg/L, as in Pb=20; and any pH, temperature, alkalinity or background ion.")
    ],
    limit: Annotated[
        list[str],
        typer.Option(metavar="CE|NAME=CE...", help="The highest concentration allowed, in mg/L: 0.1, or Pb=10µg/L."),
    ],
    flow: Annotated[str | None, typer.Option(metavar="AMOUNT", help="In m³/d, or with a unit, as in 4m3/h.")] = None,
    material: Annotated[
        str | None,
        typer.Option(
            "--material", "--biochar", metavar="LABEL", help="A measured or assayed one. By default all are ranked."
        ),
    ] = None,
    description: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE...", help="Describe a biochar, as in pyrolysis_temperature=600."),
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="AMOUNT", help="The contact time in each tank, in min or as in 2h.")
    ] = None,
    price: Annotated[
        list[str] | None,
        typer.Option(metavar="PRICE|NAME=PRICE...", help="Of a kg of biochar; or of biochar, regeneration, disposal."),
    ] = None,
    cycles: Annotated[int | None, typer.Option(help="Uses of each batch. By default as many as were measured.")] = None,
    loss: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="The capacity lost in each cycle, if not as measured.")
    ] = None,
    bed: Annotated[
        list[str] | None,
        _named("contact_time (min), height, diameter (m), mass (kg), density (kg/m³), porosity, half_time (min)."),
    ] = None,
    column: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="A measured run, with its C0, flow, mass and size, to calibrate the bed."),
    ] = None,
    confidence: Confidence = 0.9,
    json: Json = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Write the report, in HTML and Word, with its figures."),
    ] = None,
    materials: Materials = None,
) -> None:
    """Treat a water: the dose of one tank or two, a bed and its life, and what each costs."""
    from sorbkit.api.treating import treat_run

    treatment = treat_run(
        run,
        output,
        pairs(water, "--water"),
        _one_or_each(limit, "--limit") or {},
        flow=flow,
        biochar=pairs(description, "--set") | ({"material": material} if material else {}),
        time=time,
        price=_one_or_each(price, "--price"),
        cycles=cycles,
        loss=loss,
        bed=pairs(bed, "--bed"),
        column=column,
        confidence=confidence,
        materials=materials.value if materials else None,
    )
    if json:
        show_json(treatment.summary(on_the_command_line))
        return
    typer.echo(treatment.text(on_the_command_line) + "\n")
    typer.echo(f"Open {output / 'report.html'}" if output else "For the figures, add -o DIR.", err=not output)
