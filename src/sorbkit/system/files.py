"""Output files that appear whole or not at all."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sorbkit.system.errors import InputError


def resolved(path: str | os.PathLike[str]) -> Path:
    """The path with `~` and links resolved. pathlib's own methods raise on a loop of links, or a name such as ~$a."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def is_file_within(path: Path, folder: Path) -> bool:
    """A folder may have come from anyone, and a link in it may lead to a private file."""
    return path.is_file() and resolved(path).is_relative_to(resolved(folder))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        "cannot_write",
        "{path} cannot be written ({cause}). Close it in any other program, and check that the folder is writable and "
        "the disk is not full.",
        path=path,
        cause=error.strerror or error,
    )


def check_replaceable(path: Path) -> None:
    """Refuse what is read-only, which a rename would replace all the same, or held open by a program on Windows."""
    try:
        if path.exists() and not path.is_symlink():
            if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                raise InputError(
                    "read_only",
                    "{path} is read-only, so it is left alone. Make it writable, or choose another name.",
                    path=path,
                )
            if path.is_file():
                path.open("r+b").close()
    except OSError as error:
        raise cannot_write(path, error) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file that takes the place of `path`, and its permissions, once it is complete."""
    target = resolved(path)
    temporary = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with suppress(OSError):
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def write_text(text: str, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def cache_folder() -> Path:
    """For downloads, unfinished searches, and receipts of outputs."""
    import platformdirs

    return Path(os.environ.get("SORBKIT_CACHE") or platformdirs.user_cache_path("sorbkit"))
