"""Commands on a table alone: `check`, `curves`, `template` and `datasets`."""

from pathlib import Path
from typing import Annotated

import typer

from sorbkit.cli.options import Columns, Constants, Encoding, Jobs, Json, Overwrite, Sheet, TablesArgument, reading
from sorbkit.cli.remedies import on_the_command_line
from sorbkit.cli.terminal import show, show_json, show_results, showing_progress

# Runs of row numbers that fit on a line.
_SPANS_SHOWN = 6


def check(
    table: TablesArgument,
    json: Json = False,
    export: Annotated[
        Path | None, typer.Option(metavar="CLEAN.csv", help="Write the usable rows in the glossary's names and units.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="MARKED.xlsx", help="Write a copy with the cells marked.")
    ] = None,
    write_columns: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Write the column map, ready to edit.")
    ] = None,
    overwrite: Overwrite = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
) -> None:
    """Show how a table is read, and audit its chemistry."""
    from sorbkit.api import reading as job

    options = reading(sheet, encoding, constants, columns)
    checked = job.check(table, options, export=export, marked=output, column_map=write_columns, overwrite=overwrite)
    summary = checked.experiments.summary(on_the_command_line)
    if json:
        show_json(summary)
        return
    where = f" (encoding {summary['encoding']})" if summary["encoding"] else ""
    where = f" (sheet '{summary['sheet']}')" if summary["sheet"] else where
    with_q, removal_only = len(checked.experiments), len(checked.experiments.removals)
    how = "" if with_q else ", for their removal"
    if with_q and removal_only:
        more = "the other" if with_q + removal_only == summary["rows"] else "another"
        how = f" for their q, and {more} {removal_only} for their removal (by curves, not by fit)"
    counts = "{usable_rows} of {rows} rows are usable{how}; studies: {studies}, materials: {materials}."
    typer.echo(f"{summary['file']}{where}: {counts.format(how=how, **summary)}\n")
    show(checked.blocks_table(), "Blocks")
    show(checked.columns_table(), "Columns")
    findings = checked.findings_table(_SPANS_SHOWN, on_the_command_line)
    typer.echo("Findings" if len(findings) else "The audit found nothing.")
    for code, _, rows, message in findings.itertuples(index=False):
        typer.echo(f"  [{code}] {rows}{': ' if rows else ''}{message}")


def curves(
    table: TablesArgument,
    run: Annotated[
        Path | None,
        typer.Option(help="Set your materials among this run's, and draw its model over those that it knows."),
    ] = None,
    equations: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,NAME", help="Those to draw, such as langmuir,freundlich,pso or all; by default the two best."
        ),
    ] = None,
    linear: Annotated[bool, typer.Option("--linear", help="Set linearised fits beside the nonlinear ones.")] = False,
    json: Json = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="DIR", help="Write the report, in HTML and Word, with its tables and figures."
        ),
    ] = None,
    jobs: Jobs = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
) -> None:
    """Give a paper's figures and tables: factors, kinetics, isotherms, thermodynamics, ions, reuse, materials."""
    from sorbkit.api.curves import curves_of

    options = reading(sheet, encoding, constants, columns)
    with showing_progress() as progress:
        result = curves_of(
            table, options, run=run, equations=equations or (), linear=linear, out=output, jobs=jobs, progress=progress
        )
    show_results(result, output, as_json=json, more="For the figures and tables, add -o DIR.")


def template(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.xlsx", help="The workbook to write.")] = Path(
        "experiments.xlsx"
    ),
    overwrite: Overwrite = False,
) -> None:
    """Write a blank workbook to start from, with a sheet for each usual experiment."""
    from sorbkit.api.reading import save_template

    save_template(output, overwrite=overwrite)
    typer.echo(f"Wrote {output}. Fill in the sheets that you need, then run: sorbkit check {output}")


def datasets(
    name: Annotated[str | None, typer.Argument(help="The table to download; without it, list them.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="By default NAME.csv.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """List the public tables, or download one. The only command that uses the network."""
    from sorbkit.api import datasets as job

    if name is not None:
        path = output or Path(f"{name}.csv")
        job.save_dataset(name, path, overwrite=overwrite)
        typer.echo(f"Wrote {path}")
    for key, dataset in job.datasets().items():
        if name in (None, key):
            citations = "\n        ".join(dataset.citations)
            typer.echo(f"{key}: {dataset.description}\n  Cite: {citations}\n  Terms: {dataset.terms}")
