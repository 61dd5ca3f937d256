"""Output folders that appear whole or not at all, and never cost the user a file."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sorbkit.errors import InputError
from sorbkit.tables.outputs import cannot_write

# The files that sorbkit wrote in a folder. Anything else there is the user's, and survives a replacement.
CONTENTS = ".sorbkit"


def _beside(path: Path, word: str) -> Path:
    return path.with_name(f".{path.name}.{word}")


def recover(path: Path) -> None:
    """Put a folder back if its replacement was killed between the two renames."""
    if path.name and not path.exists() and _beside(path, "previous").is_dir():
        _beside(path, "previous").rename(path)


def _ours(path: Path) -> set[Path]:
    listed = (
        (path / CONTENTS).read_text(encoding="utf-8", errors="replace").splitlines()
        if (path / CONTENTS).is_file()
        else []
    )
    return {path / name for name in [CONTENTS, *listed]}


@contextmanager
def claim(path: Path, *, overwrite: bool, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Reserve an output folder before any work is done, so that a refusal comes at once."""
    target = path.resolve()
    lock = FileLock(Path(tempfile.gettempdir(), f"sorbkit-{hashlib.sha256(bytes(target)).hexdigest()[:24]}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"another sorbkit is writing {path}. Wait for it, or choose another name.") from error
    except OSError as error:
        raise cannot_write(Path(lock.lock_file), error) from error
    try:
        try:
            _prepare(
                path, target, overwrite, [Path(source).resolve() for source in inputs if isinstance(source, str | Path)]
            )
        except OSError as error:
            raise cannot_write(path, error) from error
        yield target
    finally:
        lock.release()


def _prepare(path: Path, target: Path, overwrite: bool, inputs: list[Path]) -> None:
    recover(target)
    if target == Path.cwd() or target in Path.cwd().parents or target.is_file():
        raise InputError(f"{path} is a file, or the folder that you are working in. Name a new folder.")
    if target in inputs or set(inputs) & _ours(target):
        raise InputError(f"{path} holds an input, and inputs are never overwritten. Choose another name.")
    if target.exists() and any(target.iterdir()):
        if not (target / CONTENTS).is_file():
            raise InputError(f"{path} exists and was not written by sorbkit, so it is left alone. Choose another name.")
        if not overwrite:
            raise InputError(f"{path} exists. Choose another name, or add --overwrite.")
    for leftover in ("partial", "previous"):
        shutil.rmtree(_beside(target, leftover), ignore_errors=True)
    _beside(target, "partial").mkdir(parents=True)
    _beside(target, "partial").rmdir()


@contextmanager
def building(target: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the place of a claimed one."""
    partial, previous = _beside(target, "partial"), _beside(target, "previous")
    try:
        partial.mkdir()
        yield partial
        written = sorted(file.relative_to(partial).as_posix() for file in partial.rglob("*") if file.is_file())
        (partial / CONTENTS).write_text("\n".join(written), encoding="utf-8")
        if target.exists():
            for file in {file for file in target.rglob("*") if not file.is_dir() or file.is_symlink()} - _ours(target):
                kept = partial / file.relative_to(target)
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(
                    file, kept.with_stem(f"{kept.stem} (yours)") if kept.exists() else kept, follow_symlinks=False
                )
            target.rename(previous)
        partial.rename(target)
        shutil.rmtree(previous, ignore_errors=True)
    except OSError as error:
        raise cannot_write(target, error) from error
    finally:
        recover(target)
        shutil.rmtree(partial, ignore_errors=True)
