"""Progress on standard error, and tables on standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

from sorbkit.api import Progress, aligned, to_json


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
