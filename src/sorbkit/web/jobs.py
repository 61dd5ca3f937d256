"""Questions that were asked. Each is answered in a process of its own, and kept on disk: a restart loses nothing."""

import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from sorbkit.api import JsonObject
from sorbkit.api.interactive.workspace import Entry, Shelf, Workspace
from sorbkit.web.forms import Typed
from sorbkit.web.questions.question import Makes, Question
from sorbkit.web.subjects import Subject


@dataclass(frozen=True)
class Job:
    """The server writes its `state` and `process`, and the worker its `progress` and `outcome`."""

    workspace: Workspace
    entry: Entry

    @property
    def token(self) -> str:
        return self.entry.token

    @property
    def address(self) -> str:
        return f"/results/{self.token}"

    @property
    def name(self) -> str:
        return self.entry.read()["name"]

    @property
    def page(self) -> str:
        """The page of its subject on which it was asked."""
        return self.entry.read()["page"]

    @property
    def subject(self) -> Subject:
        return Subject.of(self.workspace, self.entry.read())

    @property
    def typed(self) -> Typed:
        return Typed(self.entry.read()["typed"])

    @property
    def options(self) -> JsonObject:
        """How its table was to be read when it was asked."""
        return self.entry.read()["options"]

    @property
    def made(self) -> str:
        """The name of the run that it makes, if any."""
        return self.entry.read().get("made", "")

    @property
    def files(self) -> Path:
        return self.entry.folder / "results"

    def _process(self) -> psutil.Process | None:
        known = self.entry.read("process")
        with suppress(psutil.Error, KeyError):
            process = psutil.Process(known["pid"])
            if abs(process.create_time() - known["started"]) < 1 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    @property
    def outcome(self) -> JsonObject:
        """Its `state` is running, done or failed. It may have a `problem`, `remarks`, and the `table` that it made."""
        is_alive = self._process()  # before the file is read, or a job that ends just then would seem to have died
        stopped = f"The job stopped unexpectedly. The details are in {self.entry.folder / 'log.txt'}."
        unfinished = {"state": "running"} if is_alive else {"state": "failed", "problem": stopped}
        return self.entry.read("outcome") or unfinished

    @property
    def is_running(self) -> bool:
        return self.outcome["state"] == "running"

    @property
    def is_done(self) -> bool:
        return self.outcome["state"] == "done"

    @property
    def has_failed(self) -> bool:
        return self.outcome["state"] == "failed"

    @property
    def product(self) -> Subject | None:
        """The run or the table that it made, if it makes no report."""
        made = Subject(self.workspace, run=self.made, table=self.outcome.get("table", ""))
        return made if self.is_done and made.kind != "new" else None

    def cancel(self) -> None:
        if process := self._process():
            with suppress(psutil.Error):
                for member in (*process.children(recursive=True), process):
                    member.kill()
                process.wait(5)
            if not self.entry.read("outcome"):
                self.entry.write({"state": "failed", "problem": "You cancelled it. Nothing was written."}, "outcome")


def find(workspace: Workspace, token: str) -> Job:
    return Job(workspace, workspace.entry(Shelf.RESULTS, token))


def every(workspace: Workspace) -> list[Job]:
    """The newest first."""
    return [Job(workspace, entry) for entry in workspace.entries(Shelf.RESULTS)]


def _run_name(subject: Subject, typed: Typed) -> str:
    workspace = subject.workspace
    if typed["name"]:
        return workspace.new_run(typed["name"]).name
    being_made = [job.made for job in every(workspace) if job.is_running]
    return workspace.free_name(f"{subject.run}-upgraded" if subject.run else Path(subject.name).stem, being_made)


def _launch(workspace: Workspace, entry: Entry) -> None:
    with (entry.folder / "log.txt").open("wb") as log:
        # -P keeps the working folder, which holds the user's own files, off the import path.
        command = [sys.executable, "-P", "-m", "sorbkit.web.worker", str(workspace.root), entry.token]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    entry.write({"pid": process.pid, "started": psutil.Process(process.pid).create_time()}, "process")
    threading.Thread(target=process.wait, daemon=True).start()


def start(subject: Subject, page: str, question: Question, typed: Typed, asked: list[str]) -> Job:
    """The very same question is the job that exists, unless that failed or has lost what it made.

    `asked` is the question in words, for lists.
    """
    workspace = subject.workspace
    options = asdict(subject.upload.options) if subject.table else {}
    runs = [name for name in (subject.run, typed["among"], *typed.under("beside")) if name]
    identity = page, subject.state, typed, options, [workspace.version(name) for name in runs]
    job = Job(workspace, workspace.entry_for(Shelf.RESULTS, *identity))
    if job.entry.exists and not job.has_failed and (not job.product or job.product.is_there()):
        return job
    made = _run_name(subject, typed) if question.makes is Makes.RUN else ""
    name = f"{question.title}: {made or subject.name}".removesuffix(": ")
    question_as_asked = {"page": page, "typed": typed, "options": options, "asked": asked, **subject.state}
    job.entry.erase()
    job.entry.update(name=name, made=made, version=subject.run and workspace.version(subject.run), **question_as_asked)
    _launch(workspace, job.entry)
    return job
