"""Output folders that appear whole or not at all, and never cost the user a file."""

import itertools
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sorbkit.system.errors import InputError
from sorbkit.system.files import cannot_write, check_replaceable, checksum, is_file_within, resolved
from sorbkit.system.remedies import Remedy

# The files that sorbkit wrote in a folder. Anything else there, or edited since, survives a replacement.
CONTENTS = ".sorbkit"
# What makes a folder of results a response surface.
SURFACE_FILE = "surface.json"
_REPORT_FILES = (
    *("report.html", "report.docx", "tables.xlsx", "summary.json"),
    *("calibration.html", "calibration.docx", "calibration.xlsx"),
)


def _beside(path: Path, word: str) -> Path:
    return path.with_name(f".{path.name}.{word}")


@contextmanager
def _locked(target: Path) -> Iterator[None]:
    """The lock lies beside the folder, where other accounts and machines see it too."""
    lock = FileLock(_beside(target, "lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise InputError(
            "folder_locked", "another sorbkit is writing {target}. Wait for it, or choose another name.", target=target
        ) from error
    except OSError as error:
        raise cannot_write(target, error) from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot remove it while it is held, and filelock does so on release
            _beside(target, "lock").unlink()
        lock.release()


def _put_back(target: Path) -> None:
    if not target.exists() and _beside(target, "previous").is_dir():
        _beside(target, "previous").rename(target)


def recover(path: Path) -> None:
    """Put a folder back if its replacement was killed between the two renames."""
    target = resolved(path)
    if not target.exists() and _beside(target, "previous").is_dir():
        with _locked(target):
            _put_back(target)


def _listed(folder: Path) -> dict[Path, str]:
    """The files that sorbkit wrote in a folder, with their checksums."""
    listing = folder / CONTENTS
    lines = listing.read_text(encoding="utf-8", errors="replace").splitlines() if listing.is_file() else []
    return {folder / name: digest for name, _, digest in (line.partition("\t") for line in lines)}


def _is_users(file: Path, folder: Path, listed: dict[Path, str]) -> bool:
    """Put there by the user, or edited since. A changed file of the model is damage, not an edit."""
    if file not in listed or file.is_symlink():
        return file != folder / CONTENTS
    return file.parent != folder / "model" and listed[file] != checksum(file)


@contextmanager
def claim(path: Path, *, overwrite: bool, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Reserve an output folder before any work is done, so that a refusal comes at once."""
    target = resolved(path)
    if target == Path.cwd() or target in Path.cwd().parents or not target.name:
        raise InputError(
            "working_folder", "{path} is, or holds, the folder that you are working in. Name a new folder.", path=path
        )
    with _locked(target):
        try:
            _put_back(target)
            _check(path, overwrite, {resolved(source) for source in inputs if isinstance(source, str | Path)})
            for leftover in ("partial", "previous"):
                shutil.rmtree(_beside(target, leftover), ignore_errors=True)
        except OSError as error:
            raise cannot_write(path, error) from error
        yield target


def _check(path: Path, overwrite: bool, inputs: set[Path]) -> None:
    target = resolved(path)
    if target.is_file() or target.is_symlink():
        raise InputError("not_a_folder", "{path} is a file or a broken link. Name a new folder.", path=path)
    ours = {target / CONTENTS, *_listed(target)}
    if inputs & {target, *ours}:
        raise InputError(
            "output_is_input",
            "{path} holds an input, and inputs are never overwritten. Choose another name.",
            path=path,
        )
    if target.exists() and any(target.iterdir()):
        if not (target / CONTENTS).is_file():
            raise InputError(
                "foreign_folder",
                "{path} exists and was not written by sorbkit, so it is left alone. Choose another name.",
                path=path,
            )
        if not overwrite:
            raise InputError("folder_exists", "{path} exists.", Remedy.OVERWRITE, path=path)
    for entry in (target, *(entry for entry in target.rglob("*") if entry in ours or entry.is_dir())):
        check_replaceable(entry)


@contextmanager
def building(target: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the place of a claimed one."""
    partial = _beside(target, "partial")
    try:
        partial.mkdir()
        yield partial
        written = [
            f"{f.relative_to(partial).as_posix()}\t{checksum(f)}" for f in sorted(partial.rglob("*")) if f.is_file()
        ]
        (partial / CONTENTS).write_text("\n".join(written), encoding="utf-8")
        _copy_users_files(target, partial)
        _swap(partial, target)
    except OSError as error:
        raise cannot_write(target, error) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def copy_report(run: Path, folder: Path) -> None:
    """Copy a run's pages, tables and figures into a folder that is being built, where it has no newer ones."""
    for file in (*(run / name for name in _REPORT_FILES), *run.glob("figures/*")):
        if is_file_within(file, run) and not (copy := folder / file.relative_to(run)).exists():
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)


def _unused(path: Path, word: str) -> Path:
    names = (path.with_stem(f"{path.stem} ({word}{f' {n}' * (n > 1)})") for n in itertools.count(1))
    return next(name for name in names if not name.exists())


def _copy_users_files(target: Path, partial: Path) -> None:
    listed, files = _listed(target), sorted(file for file in target.rglob("*") if file.is_file() or file.is_symlink())
    for file in (file for file in files if _is_users(file, target, listed)):
        kept = partial / file.relative_to(target)
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, _unused(kept, "yours") if kept.exists() else kept, follow_symlinks=False)
    for folder in (folder for folder in target.rglob("*") if folder.is_dir() and not any(folder.iterdir())):
        if not (kept := partial / folder.relative_to(target)).exists():
            kept.mkdir(parents=True)


def _swap(partial: Path, target: Path) -> None:
    previous = _beside(target, "previous")
    try:
        if target.exists():
            target.rename(previous)
        partial.rename(target)
    except OSError as error:
        # Windows will not move a folder while one of its files is open. The work is done, so it is kept.
        aside = partial.rename(_unused(target, "new"))
        raise InputError(
            "kept_aside",
            "{cause} The new results are in {aside}.",
            cause=cannot_write(target, error).message,
            aside=aside,
        ) from error
    finally:
        _put_back(target)
    shutil.rmtree(previous, ignore_errors=True)
