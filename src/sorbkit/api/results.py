"""Where the results of a job may go: a table, or a folder with a page."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sorbkit.errors import InputError
from sorbkit.learning.parallel import Runner
from sorbkit.report.page import Page, write_page
from sorbkit.runs.folder import building, claim
from sorbkit.runs.summary import write_summary
from sorbkit.tables.headers import measurement_headers
from sorbkit.tables.outputs import check_output
from sorbkit.tables.translation import Options, open_sheet
from sorbkit.tables.writing import TABLE_TYPES, write_table


def check_table_output(path: Path, inputs: list[object]) -> None:
    """Refuse, besides what `check_output` does, to put predictions or plans in the place of measurements."""
    check_output(path, TABLE_TYPES, inputs)
    try:
        cells = open_sheet(path, Options()).cells
    except InputError:  # not there, or not a table
        return
    if "q_pred" not in cells and cells[measurement_headers(cells)].ne("").any(axis=None):
        raise InputError(f"{path} holds measurements, so it is not overwritten. Choose another name.")


@contextmanager
def results_folder(path: Path, inputs: Iterable[object]) -> Iterator[Path]:
    """Claim a folder for results. Earlier results there are replaced; a run never is."""
    if (path / "model").exists():
        raise InputError(
            f"{path} is a run, and is never overwritten by other results. Name a new folder, such as {path / 'more'}."
        )
    with claim(path, overwrite=True, inputs=inputs) as target:
        yield target


def write_results(
    page: Page, summary: dict[str, Any], target: Path, runner: Runner, csv: dict[str, Any] | None = None
) -> None:
    with building(target) as folder:
        write_page(page, folder, runner)
        write_summary({"simulated": page.simulated} | summary, folder)
        for name, table in (csv or {}).items():
            write_table(table, folder / f"{name}.csv")
