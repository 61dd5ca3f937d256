"""Output files that appear whole or not at all, and never cost the user a file."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from sorbkit.errors import InputError


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} cannot be written ({error.strerror or error}). Close it in any other program, "
        "and check that the folder is writable and the disk is not full."
    )


def check_replaceable(path: Path) -> None:
    """Refuse what is read-only, which a rename would replace all the same, or held open by a program on Windows."""
    try:
        if path.exists() and not path.is_symlink():
            if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                raise InputError(f"{path} is read-only, so it is left alone. Make it writable, or choose another name.")
            if path.is_file():
                path.open("r+b").close()
    except OSError as error:
        raise cannot_write(path, error) from error


def check_output(path: Path, suffixes: tuple[str, ...], inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work is done, an output of the wrong type, or one that must not be replaced."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the output's name must end in {' or '.join(suffixes)}.")
    for source in (Path(source) for source in inputs if isinstance(source, str | os.PathLike)):
        of_run = source.is_dir() and path.resolve() == (source / "tables.xlsx").resolve()
        if source.exists() and path.exists() and (path.samefile(source) or of_run):
            raise InputError(f"{path} is an input, and inputs are never overwritten. Choose another name.")
    check_replaceable(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file that takes the place of `path` once it is complete."""
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def write_text(text: str, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def cache_folder() -> Path:
    """Where downloads and unfinished searches are kept."""
    return Path(os.environ.get("SORBKIT_CACHE") or platformdirs.user_cache_path("sorbkit"))
