"""What a page is about: a model, a table, a result, or none of them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, urlencode

from sorbkit.api import InputError, JsonObject
from sorbkit.api.interactive.uploads import Upload
from sorbkit.api.interactive.workspace import NotFoundError, Shelf, Workspace
from sorbkit.api.model import Model

# What an entry's state, and an address, say of a subject.
KEYS = ("run", "table", "result")


@dataclass(frozen=True)
class Subject:
    """A run by its name, and the others by their tokens. A table beside a run or a result is one that it was given."""

    workspace: Workspace
    run: str = ""
    table: str = ""
    result: str = ""

    @classmethod
    def of(cls, workspace: Workspace, state: JsonObject) -> "Subject":
        return cls(workspace, **{key: state.get(key, "") for key in KEYS})

    @property
    def state(self) -> dict[str, str]:
        return {key: getattr(self, key) for key in KEYS}

    @property
    def kind(self) -> str:
        """What its pages belong to: "run", "result", "table" or "new"."""
        return next((key for key in ("run", "result", "table") if self.state[key]), "new")

    @property
    def base(self) -> str:
        return "/new" if self.kind == "new" else f"/{self.kind}s/{quote(self.state[self.kind], safe='')}"

    def address(self, page: str, **query: str) -> str:
        query = {"table": self.table if self.kind != "table" else ""} | query
        return f"{self.base}/{page}?{urlencode({name: own for name, own in query.items() if own})}".removesuffix("?")

    @property
    def name(self) -> str:
        if self.kind == "result":
            return self.workspace.entry(Shelf.RESULTS, self.result).read()["name"]
        return self.run or (self.upload.name if self.table else "")

    @property
    def folder(self) -> Path:
        """That of the run, or of the result's files."""
        if self.result:
            return self.workspace.entry(Shelf.RESULTS, self.result).folder / "results"
        return self.workspace.run(self.run)

    @cached_property
    def model(self) -> Model:
        return self.workspace.model(self.run)

    @cached_property
    def upload(self) -> Upload:
        return Upload(self.workspace.entry(Shelf.UPLOADS, self.table))

    @property
    def file(self) -> Path:
        """The upload, for a job that takes just one file."""
        first, *others = self.upload.files
        if others:
            raise InputError("several_files", "this takes one file, and the table has several. Upload it on its own.")
        return first

    def is_there(self) -> bool:
        """Whether nothing of it was deleted."""
        try:
            for shelf, token in {Shelf.UPLOADS: self.table, Shelf.RESULTS: self.result}.items():
                if token:
                    self.workspace.entry(shelf, token)
        except NotFoundError:
            return False
        return not self.run or self.run in self.workspace.runs()
