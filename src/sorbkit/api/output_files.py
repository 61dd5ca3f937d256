"""Which existing file a command's output may replace: one of sorbkit's own, unedited, or one that holds no work."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sorbkit.errors import InputError
from sorbkit.tables.files import read_grids
from sorbkit.tables.headers import measurement_headers
from sorbkit.tables.layout import find_table, has_numbers
from sorbkit.tables.outputs import cache_folder, check_replaceable, checksum, real, write_text
from sorbkit.tables.writing import TABLE_TYPES

# Less than any workbook, or a table too large to read.
_SCRAP_BYTES = 1000


def _receipt(path: Path) -> Path:
    """Where the checksum of what sorbkit last wrote at a path is kept: a CSV file has no room for it."""
    return cache_folder() / "written" / hashlib.sha256(bytes(path)).hexdigest()


def _is_unedited(path: Path) -> bool:
    try:
        return _receipt(path).read_bytes() == checksum(path).encode()
    except OSError:
        return False


def _holds_work(path: Path) -> bool:
    """Anything with numbers, but for predictions and bench sheets in which no measurement is filled in."""
    if path.suffix.lower() not in TABLE_TYPES:
        return path.stat().st_size > 0
    try:
        grids = read_grids(path, None, None)
    except InputError:
        return path.stat().st_size > _SCRAP_BYTES
    try:
        tables = [find_table(grid).cells for grid in grids if has_numbers(grid)]
    except InputError:
        return True
    return any(
        cells[measured].ne("").any(axis=None) if (measured := measurement_headers(cells)) else "q_pred" not in cells
        for cells in tables
    )


@contextmanager
def output_file(
    path: Path | None, suffixes: tuple[str, ...], inputs: Iterable[object] = (), *, overwrite: bool = False
) -> Iterator[None]:
    """Refuse a path before any work is done, and remember what the block writes there."""
    if path is None:
        yield
        return
    target = real(path)
    if path.suffix.lower() not in suffixes or target.is_dir():
        raise InputError(f"{path}: the output must be a file, and its name must end in {' or '.join(suffixes)}.")
    if target.exists():
        sources = [real(source) for source in inputs if isinstance(source, str | os.PathLike)]
        sources += [run / "tables.xlsx" for run in sources if run.is_dir()]
        if any(source.exists() and target.samefile(source) for source in sources):
            raise InputError(f"{path} is an input, and inputs are never overwritten. Choose another name.")
        check_replaceable(target)
        if not (overwrite or _is_unedited(target)) and _holds_work(target):
            raise InputError(
                f"{path} holds measurements or other work, so it is kept. Choose another name, or add --overwrite."
            )
    yield
    with suppress(InputError, OSError):  # without a receipt, the file is judged by its content
        write_text(checksum(target), _receipt(target))
