"""The app's folder: its runs, and all that is kept beside them. No name can reach outside it."""

import hashlib
import json
import re
import secrets
import shutil
import time
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from pathlib import Path
from typing import Any

from sorbkit.api.model import Model, load
from sorbkit.runs.format import MANIFEST
from sorbkit.runs.summary import read_summary
from sorbkit.system.errors import InputError
from sorbkit.system.files import cannot_write, checksum, is_file_within, write_text
from sorbkit.system.strict_json import JsonObject, to_json

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
LONGEST_NAME = 60
# The keys under which an entry names a run: the one that it is about, and the one that it made.
_RUN_KEYS = ("run", "made")


class NotFoundError(InputError):
    """A name or token that the folder does not have."""


class Shelf(Enum):
    """What is kept beside the runs. A draft is what was last typed on a page."""

    UPLOADS = "uploads"
    RESULTS = "results"
    ASSAYS = "assays"
    DRAFTS = "drafts"
    BIN = "bin"


def safe_name(text: str) -> str:
    """A name that is one plain file or folder on every system."""
    name = re.sub(r"[^\w .()-]", "_", text)[-LONGEST_NAME:].strip(" .") or "table"
    return f"_{name}" if _RESERVED.fullmatch(name) else name


@dataclass(frozen=True)
class Entry:
    """A folder on a shelf. Its `state.json` says what it is."""

    folder: Path

    @property
    def token(self) -> str:
        return self.folder.name

    @property
    def exists(self) -> bool:
        return (self.folder / "state.json").is_file()

    def read(self, name: str = "state") -> JsonObject:
        path = self.folder / f"{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def write(self, state: JsonObject, name: str = "state") -> None:
        write_text(to_json(state, None), self.folder / f"{name}.json")

    def update(self, **changes: Any) -> None:
        """Its first update sets the time at which it was made."""
        self.write({"time": time.time()} | self.read() | changes)

    def erase(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@lru_cache(maxsize=4)
def _loaded(run: Path, version: str) -> Model:
    """`version` makes a run that was replaced miss the cache."""
    return load(run)


def _is_run(path: Path) -> bool:
    try:
        return not path.name.startswith(".") and not path.is_symlink() and (path / MANIFEST).is_file()
    except OSError:  # a folder that the user may not enter
        return False


def _move(folder: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(target)
    except OSError as error:
        raise cannot_write(folder, error) from error


@dataclass(frozen=True)
class Workspace:
    root: Path

    def runs(self) -> dict[str, float]:
        """The time at which each was made, by its name; the newest first."""
        found = {path.name: (path / MANIFEST).stat().st_mtime for path in self.root.iterdir() if _is_run(path)}
        return dict(sorted(found.items(), key=lambda own: -own[1]))

    def run(self, name: str) -> Path:
        if name not in self.runs():
            raise NotFoundError("unknown_run", "There is no model of that name here. It may be renamed, or deleted.")
        return self.root / name

    def version(self, name: str) -> str:
        """Differs whenever the run's model does."""
        return checksum(self.run(name) / MANIFEST)

    def summary(self, name: str) -> JsonObject:
        return read_summary(self.run(name))

    def model(self, name: str) -> Model:
        return _loaded(self.run(name), self.version(name))

    def new_run(self, name: str) -> Path:
        """A free folder for a run that the user named."""
        if safe_name(name) != name:
            template = "a model's name may have up to {most} letters, digits, spaces, dots, brackets, - and _."
            raise InputError("bad_run_name", template, most=LONGEST_NAME)
        if (self.root / name).exists():
            raise InputError("run_exists", "'{name}' exists already. Choose another name.", name=name)
        return self.root / name

    def free_name(self, stem: str, taken: Collection[str] = ()) -> str:
        names = (safe_name(stem[: LONGEST_NAME - 7] + (f"-{n}" if n > 1 else "")) for n in range(1, 10**6))
        return next(name for name in names if name not in taken and not (self.root / name).exists())

    def rename_run(self, name: str, new_name: str) -> None:
        """Whatever refers to it follows."""
        if new_name == name:
            return
        is_other_case = new_name.casefold() == name.casefold() and new_name not in self.runs()  # one name, on Windows
        _move(self.run(name), self.root / new_name if is_other_case else self.new_run(new_name))
        for entry in (own for shelf in (Shelf.UPLOADS, Shelf.RESULTS, Shelf.ASSAYS) for own in self.entries(shelf)):
            state = entry.read()
            changes = {key: new_name for key in _RUN_KEYS if state.get(key) == name}
            if changes and state.get("name", "").endswith(f": {name}"):  # a result that is still called after it
                changes["name"] = state["name"].removesuffix(name) + new_name
            if changes:
                entry.update(**changes)

    def _shelf(self, shelf: Shelf) -> Path:
        return self.root / ".sorbkit-app" / shelf.value

    def entries(self, shelf: Shelf) -> list[Entry]:
        """The newest first."""
        found = [Entry(path.parent) for path in self._shelf(shelf).glob("*/state.json")]
        return sorted(found, key=lambda entry: -entry.read().get("time", 0))

    def entry(self, shelf: Shelf, token: str) -> Entry:
        if not (re.fullmatch("[0-9a-f]+", token) and (entry := Entry(self._shelf(shelf) / token)).exists):
            raise NotFoundError("unknown_address", "That is not here. It may be deleted, or belong to another folder.")
        return entry

    def entry_for(self, shelf: Shelf, *identity: object) -> Entry:
        """The same one for the same `identity`, so that a second click finds the first one's. It may not exist yet."""
        return Entry(self._shelf(shelf) / hashlib.sha256(to_json(identity, None).encode()).hexdigest()[:16])

    def new_entry(self, shelf: Shelf) -> Entry:
        return Entry(self._shelf(shelf) / secrets.token_hex(8))

    def delete(self, folder: Path, name: str) -> None:
        """Into the bin, since a run's folder may hold files of the user's own."""
        binned = self.new_entry(Shelf.BIN)
        _move(folder, binned.folder / "kept")
        binned.update(name=name, origin=folder.relative_to(self.root).parts)

    def restore(self, binned: Entry) -> None:
        """Beside whatever has taken its place meanwhile."""
        *shelf, name = binned.read()["origin"]
        if not shelf:
            target = self.root / (self.free_name(name) if (self.root / name).exists() else safe_name(name))
        elif (target := self._shelf(Shelf(shelf[-1])) / safe_name(name)).exists():
            target = self.new_entry(Shelf(shelf[-1])).folder
        _move(binned.folder / "kept", target)
        binned.erase()


def figures_in(folder: Path) -> list[Path]:
    return [file for file in sorted((folder / "figures").glob("*")) if is_file_within(file, folder)]


def file_within(folder: Path, relative: str) -> Path:
    path = next((p for p in folder.rglob("*") if p.relative_to(folder).as_posix() == relative), None)
    if path and is_file_within(path, folder):
        return path
    raise NotFoundError("unknown_file", "There is no such file.")
