"""The app's folder: its runs, and the uploads and jobs kept beside them. No name can reach outside it."""

import json
import re
import secrets
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from sorbkit.api.model import Model, load
from sorbkit.runs.format import MANIFEST
from sorbkit.runs.summary import read_summary
from sorbkit.system.errors import InputError
from sorbkit.system.files import is_file_within, replacing, write_text
from sorbkit.system.strict_json import JsonObject
from sorbkit.tables.options import Options

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class NotFoundError(InputError):
    """A name or token that the folder does not have."""


def safe_name(text: str) -> str:
    """A name that is one plain file or folder on every system."""
    name = re.sub(r"[^\w .()-]", "_", text)[-60:].strip(" .") or "table"
    return f"_{name}" if _RESERVED.fullmatch(name) else name


@lru_cache(maxsize=4)
def _loaded(run: Path, stamp: int) -> Model:
    """`stamp` makes a run that was replaced miss the cache."""
    return load(run)


@dataclass(frozen=True)
class Workspace:
    root: Path

    def runs(self) -> list[Path]:
        """The newest first."""
        found = [
            path
            for path in self.root.iterdir()
            if not path.name.startswith(".") and not path.is_symlink() and _is_run(path)
        ]
        return sorted(found, key=lambda path: -(path / MANIFEST).stat().st_mtime)

    def run(self, name: str) -> Path:
        if run := next((path for path in self.runs() if path.name == name), None):
            return run
        raise NotFoundError("unknown_run", "There is no run of that name in this folder.")

    def summary(self, name: str) -> JsonObject:
        return read_summary(self.run(name))

    def model(self, name: str) -> Model:
        run = self.run(name)
        return _loaded(run, (run / MANIFEST).stat().st_mtime_ns)

    def new_run(self, name: str) -> Path:
        """A free folder for a run that the user named."""
        if safe_name(name) != name:
            raise InputError(
                "bad_run_name", "a run's name may have up to 60 letters, digits, spaces, dots, brackets, - and _."
            )
        if (self.root / name).exists():
            raise InputError("run_exists", "'{name}' exists already. Choose another name.", name=name)
        return self.root / name

    def free_name(self, stem: str) -> str:
        names = (safe_name(stem[:50] + (f"-{n}" if n > 1 else "")) for n in range(1, 10**6))
        return next(name for name in names if not (self.root / name).exists())

    def create(self, kind: str) -> Path:
        folder = self.root / ".sorbkit-app" / kind / secrets.token_hex(8)
        write_text("{}", folder / "state.json")
        return folder

    def every(self, kind: str) -> list[Path]:
        return [path.parent for path in (self.root / ".sorbkit-app" / kind).glob("*/state.json")]

    def find(self, kind: str, token: str) -> Path:
        if folder := next((path for path in self.every(kind) if path.name == token), None):
            return folder
        raise NotFoundError("unknown_address", "That address is not known here. It may belong to another folder.")

    def store(self, filename: str, data: bytes) -> Path:
        """Keep an upload; returns its folder."""
        folder = self.create("tables")
        with replacing(folder / "file" / safe_name(PureWindowsPath(filename).name)) as temporary:
            temporary.write_bytes(data)
        return folder


def _is_run(path: Path) -> bool:
    try:
        return (path / MANIFEST).is_file()
    except OSError:  # a folder that the user may not enter
        return False


def read_state(folder: Path, name: str = "state") -> JsonObject:
    path = folder / f"{name}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def write_state(folder: Path, state: JsonObject, name: str = "state") -> None:
    write_text(json.dumps(state), folder / f"{name}.json")


def upload(folder: Path) -> tuple[Path, Options]:
    """An uploaded table, and how the user has said to read it."""
    return next((folder / "file").iterdir()), Options(**read_state(folder))


def figures_in(folder: Path) -> list[Path]:
    return [file for file in sorted((folder / "figures").glob("*")) if is_file_within(file, folder)]


def file_within(folder: Path, relative: str) -> Path:
    path = next((p for p in folder.rglob("*") if p.relative_to(folder).as_posix() == relative), None)
    if path and is_file_within(path, folder):
        return path
    raise NotFoundError("unknown_file", "There is no such file.")
