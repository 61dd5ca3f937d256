"""Commands on a table alone: `check`, `curves` and `datasets`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from sorbkit.cli.options import Columns, Constants, Encoding, Jobs, Json, Overwrite, Sheet, TableArgument, reading
from sorbkit.cli.terminal import running, show, show_json


def check(
    table: TableArgument,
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
    from sorbkit.tables.findings import row_list
    from sorbkit.tables.marking import columns_table

    options = reading(sheet, encoding, constants, columns)
    checked = job.check(
        table, options, export=export, marked=output, column_map=write_columns, overwrite=overwrite
    ).experiments
    summary = checked.summary()
    if json:
        show_json(summary)
        return
    where = f"sheet '{summary['sheet']}'" if summary["sheet"] else f"encoding {summary['encoding']}"
    typer.echo(
        "{file} ({where}): {usable_rows} of {rows} rows are usable; studies: {studies}, materials: "
        "{materials}.\n".format(where=where, **summary)
    )
    show(columns_table(checked), "Columns")
    typer.echo("Findings" if checked.findings else "The audit found nothing.")
    for finding in checked.findings:
        typer.echo(f"  [{finding.code}] {row_list(finding.rows)}{': ' if finding.rows else ''}{finding.message}")


def curves(
    table: TableArgument,
    run: Annotated[Path | None, typer.Option(help="Draw this run's predictions over its materials.")] = None,
    json: Json = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="DIR", help="Write a page, tables and a figure per series.")
    ] = None,
    jobs: Jobs = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    constants: Constants = None,
    columns: Columns = None,
) -> None:
    """Fit isotherms and kinetics to every series in a table."""
    from sorbkit.api.curves import fit_curves, write_curves
    from sorbkit.api.model import load
    from sorbkit.api.results import results_folder
    from sorbkit.report.curves import parameter_table, series_table, thermodynamics_notes, thermodynamics_table
    from sorbkit.tables.reading import read_experiments

    experiments = read_experiments(table, reading(sheet, encoding, constants, columns))
    with (
        results_folder(output, [table, run, columns]) if output else nullcontext() as target,
        running(jobs or (1 if len(experiments) < 200 else None)) as runner,
    ):
        result = fit_curves(experiments, load(run) if run else None, runner)
        if target:
            write_curves(result, target, runner)
    if json:
        show_json(result.to_dict())
        return
    show(
        series_table(result.series).drop(columns=["conditions", "study"], errors="ignore"),
        "Series (simulated data)" if experiments.source.simulated else "Series",
    )
    if len(result.series) <= 3:
        show(
            parameter_table(result.series).drop(columns=["kind", "study", "material", "solute"], errors="ignore"),
            "Parameters",
        )
    if result.thermodynamics:
        show(thermodynamics_table(result.thermodynamics).drop(columns="study", errors="ignore"), "Thermodynamics")
    for note in thermodynamics_notes(result.thermodynamics):
        typer.echo(note)
    typer.echo(
        f"Open {output / 'report.html'}" if output else "For all parameters and a figure per series, add -o DIR.",
        err=not output,
    )


def datasets(
    name: Annotated[str | None, typer.Argument(help="The table to download; without it, list them.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="By default NAME.csv.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """List the public tables, or download one. The only command that uses the network."""
    from sorbkit.api.output_files import output_file
    from sorbkit.tables.public import DATASETS, download
    from sorbkit.tables.writing import TABLE_TYPES, write_table

    if name is not None:
        path = output or Path(f"{name}.csv")
        file = output_file(path, TABLE_TYPES, overwrite=overwrite)
        table = download(name)
        with file.draft() as draft:
            write_table(table, draft)
        typer.echo(f"Wrote {path}")
    for key, dataset in DATASETS.items():
        if name in (None, key):
            typer.echo(f"{key}: {dataset.description}\n  Cite: {dataset.citation}\n  Terms: {dataset.terms}")
