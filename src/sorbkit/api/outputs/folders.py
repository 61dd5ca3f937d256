"""A folder of results: a page, its figures and its tables."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from sorbkit.report.page import Page
from sorbkit.report.writers.folder import write_page
from sorbkit.runs.folder import building, claim
from sorbkit.runs.summary import write_summary
from sorbkit.system.errors import InputError
from sorbkit.system.strict_json import JsonObject
from sorbkit.system.tasks import Runner
from sorbkit.tables.writing.spreadsheets import write_table


@contextmanager
def results_folder(path: Path, inputs: Iterable[object]) -> Iterator[Path]:
    """Claim a folder for results. Earlier results there are replaced; a run never is."""
    if (path / "model").exists():
        raise InputError(
            "output_is_run",
            "{path} is a run, and is never overwritten by other results. Name a new folder, such as {example}.",
            path=path,
            example=path / "more",
        )
    with claim(path, overwrite=True, inputs=inputs) as target:
        yield target


def write_bench_sheet(sheet: pd.DataFrame, path: Path) -> None:
    write_table(sheet, path, sheet="Bench sheet")


def write_results(
    page: Page,
    summary: JsonObject,
    target: Path,
    runner: Runner,
    csv: dict[str, pd.DataFrame] | None = None,
    extras: Iterable[Path] = (),
    texts: dict[str, str] | None = None,
    bench_sheet: pd.DataFrame | None = None,
) -> None:
    """`extras` are files to keep in the folder, and `texts` further ones by name."""
    with building(target) as folder:
        write_page(page, folder, runner)
        write_summary({"simulated": page.simulated} | summary, folder)
        for name, table in (csv or {}).items():
            write_table(table, folder / f"{name}.csv")
        if bench_sheet is not None:
            write_bench_sheet(bench_sheet, folder / "bench_sheet.xlsx")
        for name, text in (texts or {}).items():
            (folder / name).write_text(text, encoding="utf-8")
        for extra in extras:
            shutil.copy(extra, folder)
