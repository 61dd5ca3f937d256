"""The command on measured breakthrough curves: `column`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sorbkit.api import InputError
from sorbkit.cli.options import Encoding, Json, Report, Sheet, TablesArgument, pairs
from sorbkit.cli.terminal import show_results, showing_progress


def _amount(words: str) -> Any:
    return typer.Option(metavar="AMOUNT", help=words)


def _feed(texts: list[str] | None) -> str | dict[str, str] | None:
    if not texts or any("=" in text for text in texts):
        return pairs(texts, "--c0") or None
    if len(texts) > 1:
        raise InputError("bad_option", "give --c0 once, or once for each solute, as in --c0 Pb=20 --c0 Cd=10.")
    return texts[0]


def column(
    table: TablesArgument,
    c0: Annotated[
        list[str] | None, _amount("The feed: 50, 2mmol/L, or Pb=20 for each solute. By default mg/L.")
    ] = None,
    flow: Annotated[str | None, _amount("Such as 0.5mL/s. By default mL/min.")] = None,
    mass: Annotated[str | None, _amount("Of the adsorbent. By default g.")] = None,
    height: Annotated[str | None, _amount("Of the bed. By default cm.")] = None,
    diameter: Annotated[str | None, _amount("Of the bed. By default cm.")] = None,
    porosity: Annotated[str | None, typer.Option(metavar="SHARE", help="The share of the bed that is water.")] = None,
    dead_volume: Annotated[str | None, _amount("Of the tubing, to be taken off. By default mL.")] = None,
    beds: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="A row for each file or run, with its mass, flow and so on.")
    ] = None,
    breakthrough: Annotated[str, typer.Option(metavar="SHARE", help="C/C0 at breakthrough.")] = "0.05",
    exhaustion: Annotated[str, typer.Option(metavar="SHARE", help="C/C0 at exhaustion.")] = "0.95",
    limit: Annotated[str | None, _amount("Break through at this concentration instead. By default mg/L.")] = None,
    freundlich_n: Annotated[float | None, typer.Option(metavar="N", help="Clark's n; by default it is fitted.")] = None,
    baseline: Annotated[str | None, _amount("The reading for clean water; by default it is found.")] = None,
    until: Annotated[str | None, _amount("End every run at this time, such as 16h. By default min.")] = None,
    solute: Annotated[str | None, typer.Option(metavar="NAME", help="Where the table names none.")] = None,
    molar_mass: Annotated[str | None, _amount("For molar concentrations, in g/mol.")] = None,
    time_unit: Annotated[
        str | None, typer.Option(metavar="UNIT", help="Where a header gives none: s, min, h or d.")
    ] = None,
    outlet_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Likewise: C/C0, %, mg/L and so on.")] = None,
    json: Json = False,
    output: Report = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Analyse measured breakthrough curves: times, capacity, Thomas, Yoon–Nelson, Yan, Clark, service time."""
    from sorbkit.api.columns import column_of

    with showing_progress() as progress:
        result = column_of(
            table,
            output,
            progress,
            c0=_feed(c0),
            flow=flow,
            mass=mass,
            height=height,
            diameter=diameter,
            porosity=porosity,
            dead_volume=dead_volume,
            beds=beds,
            breakthrough=breakthrough,
            exhaustion=exhaustion,
            limit=limit,
            freundlich_n=freundlich_n,
            baseline=baseline,
            until=until,
            solute=solute,
            molar_mass=molar_mass,
            time_unit=time_unit,
            outlet_unit=outlet_unit,
            sheet=sheet,
            encoding=encoding,
        )
    show_results(result, output, as_json=json, more="For every constant, and the figures, add -o DIR.")
