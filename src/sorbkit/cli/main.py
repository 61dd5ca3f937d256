"""The `sorbkit` program. Commands import what they need when they run, so that `--help` is instant."""

import errno
import io
import logging
import sys
from typing import Annotated, NoReturn

import typer

from sorbkit.api import InputError, Message
from sorbkit.cli import columns, designs, fitting, planning, predicting, tables, treating
from sorbkit.cli.options import WithSeveralPairs
from sorbkit.cli.remedies import on_the_command_line

app = typer.Typer(
    help="Honest models of adsorption on biochar, from a spreadsheet of batch experiments. Start with: sorbkit demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    fitting.demo,
    tables.template,
    tables.check,
    fitting.fit,
    predicting.predict,
    predicting.explain,
    planning.optimize,
    planning.suggest,
    planning.calibrate,
    planning.validate,
    fitting.upgrade,
    tables.curves,
    columns.column,
    designs.design,
    designs.surface,
    treating.treat,
    tables.datasets,
    predicting.app,
):
    app.command(cls=WithSeveralPairs if command in (treating.treat, designs.design, designs.surface) else None)(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"sorbkit {version('sorbkit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


class _Remarks(logging.Handler):
    """Looks up standard error each time, so that remarks pass above a live progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        text = record.msg.worded(on_the_command_line) if isinstance(record.msg, Message) else record.getMessage()
        typer.echo(text, file=sys.stderr)


def _refuse(message: str) -> NoReturn:
    typer.echo(f"sorbkit: {message}", err=True)
    sys.exit(2)


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 when done, 2 for refused input, and 1 with a traceback for a bug."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks ² must not stop the program
    log = logging.getLogger("sorbkit")
    log.handlers, log.level = [_Remarks()], logging.INFO
    try:
        app(arguments, prog_name="sorbkit")
    except InputError as error:
        _refuse(error.worded(on_the_command_line))
    except MemoryError:
        _refuse("the memory ran out. Close other programs, or give fewer rows or --jobs 1.")
    except OSError as error:
        # Libraries write temporary files of their own, so a full disk can show anywhere.
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            _refuse("the disk is full. Free some space, and try again.")
        if error.filename is None:
            raise
        _refuse(f"{error.filename} cannot be used ({error.strerror}). Check the name and the folder.")
