"""The process that answers one question: `python -m sorbkit.web.worker FOLDER TOKEN`."""

import html
import logging
import sys
from contextlib import suppress
from pathlib import Path

from sorbkit import Options
from sorbkit.api import InputError, JsonObject, collected_remarks, plainly
from sorbkit.api.interactive.workspace import Workspace
from sorbkit.web.jobs import Job, find
from sorbkit.web.questions.catalogue import question_on
from sorbkit.web.questions.question import Task
from sorbkit.web.remedies import worded


def _answer(job: Job) -> JsonObject:
    stages: dict[str, tuple[int, int]] = {}

    def progress(stage: str, done: int, total: int) -> None:
        stages[stage] = done, total
        with suppress(InputError):  # Windows refuses to replace the file while the server is reading it
            job.entry.write({"stages": [(name, *counts) for name, counts in stages.items() if counts[1]]}, "progress")

    answer = question_on(job.subject, job.page).answer
    assert answer, "only a question with an answer is started"
    out = job.workspace.root / job.made if job.made else job.files
    try:
        table = answer(Task(job.subject, job.typed, Options(**job.options), out, progress))
    except InputError as error:
        return {"state": "failed", "problem": worded(error)}
    return {"state": "done", "table": table or ""}


def main(workspace: Workspace, token: str) -> None:
    job = find(workspace, token)
    logging.getLogger("sorbkit").setLevel(logging.INFO)
    # What a fit says of its table is in the run's own report.
    with collected_remarks(logging.WARNING if job.made else logging.INFO) as remarks:
        outcome = _answer(job)
    report = job.files / "report.html"
    said = html.unescape(report.read_text(encoding="utf-8")) if report.exists() else ""
    unsaid = (worded(own) for own in remarks if own.statement(plainly) not in said)
    job.entry.write(outcome | {"remarks": list(dict.fromkeys(unsaid))}, "outcome")


if __name__ == "__main__":
    main(Workspace(Path(sys.argv[1])), sys.argv[2])
