"""A model's list of the user's own assays, and the one calibrated model that follows it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sorbkit.api.interactive.assays import Assay, fingerprint, followed_by, new_key
from sorbkit.api.interactive.reviewing import save_calibrated
from sorbkit.api.interactive.workspace import Entry, Shelf, Workspace
from sorbkit.api.model import Model

_MOST_UNDONE = 20


@dataclass(frozen=True)
class AssayList:
    """It is shared by the run that it was begun on, and the run that it `made`."""

    workspace: Workspace
    entry: Entry

    @classmethod
    def kept_for(cls, workspace: Workspace, run: str) -> "AssayList | None":
        """One that the user has changed goes before one that a mere visit began, as when it is restored."""
        every = (cls(workspace, entry) for entry in workspace.entries(Shelf.ASSAYS))
        theirs = (own for own in every if run in (own.entry.read()["run"], own.made))
        return max(theirs, key=lambda own: bool(own.changes), default=None)

    @classmethod
    def of(cls, workspace: Workspace, run: str) -> "AssayList":
        """A run that was calibrated elsewhere begins with its own assays."""
        model, version, kept = workspace.model(run), workspace.version(run), cls.kept_for(workspace, run)
        if kept and (kept.changes or kept.entry.read()["begun_on"] == version):
            return kept
        begun = kept or cls(workspace, workspace.new_entry(Shelf.ASSAYS))
        begun.entry.update(run=run, begun_on=version, assays={new_key(): assay for assay in followed_by(model)})
        return begun

    @property
    def assays(self) -> dict[str, Assay]:
        """By keys that stay when others are deleted, so that a form from an older page cannot hit the wrong one."""
        return {key: Assay(**own) for key, own in self.entry.read()["assays"].items()}

    def keep(self, assays: Mapping[str, Assay]) -> None:
        """As a change that can be undone."""
        state = self.entry.read()
        if dict(assays) != self.assays:
            history = [*state.get("history", []), state["assays"]][-_MOST_UNDONE:]
            self.entry.update(assays=dict(assays), history=history, changes=self.changes + 1)

    @property
    def changes(self) -> int:
        """Counts every change, so that a page can say which one it means to undo."""
        return self.entry.read().get("changes", 0)

    @property
    def can_undo(self) -> bool:
        return bool(self.entry.read().get("history"))

    def undo(self) -> None:
        if self.can_undo:
            *history, last = self.entry.read()["history"]
            self.entry.update(assays=last, history=history, changes=self.changes + 1)

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(own.title for own in self.assays.values()))

    @property
    def made(self) -> str:
        """The calibrated run, unless it is gone or something else has taken its place."""
        state = self.entry.read()
        name = state.get("made", "")
        return name if name in self.workspace.runs() and self.workspace.version(name) == state["version"] else ""

    @property
    def run(self) -> str:
        """Where it is shown."""
        return self.made or self.entry.read()["run"]

    @property
    def is_followed(self) -> bool:
        """Whether the calibrated run has the results as they are now."""
        if not self.changes:  # it holds what its own run follows
            return bool(self.assays)
        return bool(self.made) and self.entry.read().get("followed") == fingerprint(self.assays)

    def calibrate(self, run: str, calibrated: Model) -> str:
        """Write the calibrated run, or bring it up to date. Returns its name."""
        if self.is_followed:
            return self.run
        name = self.made or self.workspace.free_name(f"{run.partition('-calibrated')[0]}-calibrated")
        save_calibrated(self.workspace.run(run), calibrated, self.workspace.root / name)
        self.entry.update(assays={key: replace(own, was={}) for key, own in self.assays.items()})
        self.entry.update(made=name, version=self.workspace.version(name), followed=fingerprint(self.assays))
        return name
