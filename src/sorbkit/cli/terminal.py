"""Progress on standard error, and tables on standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from sorbkit.api import Progress, aligned, to_json
from sorbkit.cli.remedies import on_the_command_line


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar per stage on a terminal, and a line per stage elsewhere."""
    from rich import progress as rich
    from rich.console import Console

    live = sys.stderr.isatty()
    bars = rich.Progress(
        "{task.description}",
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeElapsedColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
    )

    def progress(stage: str, done: int, total: int) -> None:
        if done:
            bars.update(bars.task_ids[-1], completed=done)
        elif total:
            bars.add_task(stage, total=total)
            bars.start() if live else typer.echo(f"{stage}...", err=True)

    try:
        yield progress
    except KeyboardInterrupt:
        typer.echo("sorbkit: interrupted. Nothing half-written is left.", err=True)
        raise
    finally:
        if live:
            bars.stop()


def show(frame: Any, title: str = "", *, sideways: bool = False) -> None:
    """Print a DataFrame as aligned text."""
    typer.echo(
        "\n".join([*([title] if title else []), *(f"  {line}" for line in aligned(frame, sideways=sideways)), ""])
    )


def show_json(value: Any) -> None:
    typer.echo(to_json(value))


def show_results(results: Any, output: Path | None, *, as_json: bool, more: str) -> None:
    """Results that have a `summary` and a `text`; then where their report is, or else how to get `more`."""
    if as_json:
        show_json(results.summary(on_the_command_line))
        return
    typer.echo(results.text(on_the_command_line) + "\n")
    typer.echo(f"Open {output / 'report.html'} or {output / 'report.docx'}" if output else more, err=not output)
