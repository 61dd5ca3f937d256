"""Tables that were given to the app, each with what the user has said about reading it."""

import hashlib
import itertools
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PureWindowsPath

from sorbkit.api.interactive.previewing import cells_as_typed
from sorbkit.api.interactive.workspace import Entry, Shelf, Workspace, safe_name
from sorbkit.system.errors import InputError
from sorbkit.system.files import replacing
from sorbkit.tables.options import Options

# A file's name, and its content.
Sent = tuple[str, bytes]


@dataclass(frozen=True)
class Upload:
    """One file, or several that are read as one table."""

    entry: Entry

    @property
    def name(self) -> str:
        return self.entry.read()["name"]

    @property
    def files(self) -> list[Path]:
        return [self.entry.folder / "files" / name for name in self.entry.read()["files"]]

    @property
    def options(self) -> Options:
        """Its column map has those of the `choices` that fit the sheet which is being read."""
        return Options(**self.entry.read().get("options", {}))

    @property
    def choices(self) -> dict[str, dict[str, str]]:
        """By header, all that the user has chosen, on any sheet. One with an empty `unit` still waits for it."""
        return self.entry.read().get("choices", {})

    def describe(self, options: Options, choices: dict[str, dict[str, str]]) -> None:
        """Keep how it is to be read. A choice outlives a change of sheet or encoding that hides its column."""
        absent = self.entry.read().get("absent", [])
        is_reopened = (options.sheet, options.encoding) != (self.options.sheet, self.options.encoding)
        if choices and (is_reopened or not self.choices):
            with suppress(InputError):  # the page will say what is wrong
                present = {column.label for column in cells_as_typed(self.files, options).columns}
                absent = [header for header in choices if header not in present]
        absent = [header for header in absent if header in choices]
        columns = {header: own for header, own in choices.items() if header not in absent and own.get("unit") != ""}
        self.entry.update(options=asdict(replace(options, columns=columns or None)), choices=choices, absent=absent)

    @property
    def is_described(self) -> bool:
        return bool(self.choices) or self.options != Options()

    def describe_as(self, other: "Upload") -> None:
        self.describe(other.options, other.choices)


def forerunner(workspace: Workspace, upload: Upload) -> Upload | None:
    """For an upload that is not described yet: the latest one of the same file names that is.

    Its choices are only offered, since the correction may have been to a unit.
    """
    namesakes = (
        Upload(own) for own in workspace.entries(Shelf.UPLOADS) if own.read()["files"] == upload.entry.read()["files"]
    )
    return None if upload.is_described else next((own for own in namesakes if own.is_described), None)


def _unused(name: str, taken: list[str]) -> str:
    """Windows and macOS take names that differ only in case for one."""
    path, folded = Path(name), {own.casefold() for own in taken}
    names = (f"{path.stem} ({number}){path.suffix}" if number > 1 else name for number in itertools.count(1))
    return next(own for own in names if own.casefold() not in folded)


def store(workspace: Workspace, files: list[Sent], **purpose: str) -> Upload:
    """Keep some files. The very same ones, sent again for the same `purpose`, are the upload that exists."""
    contents = [(name, hashlib.sha256(data).hexdigest()) for name, data in files]
    entry = workspace.entry_for(Shelf.UPLOADS, contents, purpose)
    if entry.exists:
        entry.update(**purpose)
        return Upload(entry)
    names: list[str] = []
    for name, data in files:
        names.append(_unused(safe_name(PureWindowsPath(name).name), names))
        with replacing(entry.folder / "files" / names[-1]) as draft:
            draft.write_bytes(data)
    title = names[0] if len(names) == 1 else f"{Path(names[0]).stem} and {len(names) - 1} more"
    taken = [Upload(other).name for other in workspace.entries(Shelf.UPLOADS)]
    entry.update(name=_unused(title, taken), files=names, **purpose)
    return Upload(entry)
