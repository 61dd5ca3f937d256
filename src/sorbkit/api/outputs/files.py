"""A command's output file. It replaces only what sorbkit last wrote there, byte for byte, unless the user says so."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sorbkit.system.errors import InputError
from sorbkit.system.files import cache_folder, check_replaceable, checksum, replacing, resolved, write_text
from sorbkit.system.remedies import Remedy


def _receipt(target: Path) -> Path:
    """Where the checksum of what sorbkit last wrote at a path is kept: a CSV file has no room for it."""
    return cache_folder() / "written" / hashlib.sha256(bytes(target)).hexdigest()


def _is_as_written(target: Path) -> bool:
    try:
        return _receipt(target).read_bytes() == checksum(target).encode()
    except OSError:
        return False


@dataclass(frozen=True)
class OutputFile:
    """A path that a command may write. `inputs` are never replaced, even with `overwrite`."""

    path: Path
    inputs: tuple[Path, ...]
    overwrite: bool

    def check(self) -> None:
        target = resolved(self.path)
        if not target.exists():
            return
        if any(source.exists() and target.samefile(source) for source in self.inputs):
            raise InputError(
                "output_is_input",
                "{path} is an input, and inputs are never overwritten. Choose another name.",
                path=self.path,
            )
        check_replaceable(target)
        if not (self.overwrite or _is_as_written(target)):
            raise InputError(
                "file_exists",
                "{path} exists, and is not exactly what sorbkit last wrote there, so it is kept.",
                Remedy.OVERWRITE,
                path=self.path,
            )

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A file to write, which then takes the place of the output."""
        with replacing(self.path) as draft:
            yield draft
            self.check()  # the user may have saved the file since the command began
            written = checksum(draft)
        with suppress(InputError):  # without a receipt, the file counts as the user's
            write_text(written, _receipt(resolved(self.path)))


def output_file(
    path: Path, suffixes: tuple[str, ...], inputs: Iterable[object] = (), *, overwrite: bool = False
) -> OutputFile:
    """Call it before any work is done, so that a refusal comes at once."""
    if path.suffix.lower() not in suffixes or resolved(path).is_dir():
        raise InputError(
            "bad_output_name",
            "{path}: the output must be a file, and its name must end in {endings}.",
            path=path,
            endings=" or ".join(suffixes),
        )
    sources = [resolved(source) for source in inputs if isinstance(source, str | os.PathLike)]
    output = OutputFile(path, (*sources, *(run / "tables.xlsx" for run in sources if run.is_dir())), overwrite)
    output.check()
    return output
