"""A folder of results: a page, its figures and its tables."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sorbkit.errors import InputError
from sorbkit.learning.parallel import Runner
from sorbkit.report.page import Page, write_page
from sorbkit.runs.folder import building, claim
from sorbkit.runs.summary import write_summary
from sorbkit.tables.writing import write_table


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
