"""The page of a question: its form, any table with the controls for reading it, and the earlier answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from fastapi import APIRouter, Request
from fastapi.responses import Response

from sorbkit.api import InputError
from sorbkit.api.interactive import menus
from sorbkit.api.interactive.previewing import Preview
from sorbkit.api.interactive.uploads import Sent, forerunner, store
from sorbkit.api.interactive.workspace import Entry, Shelf
from sorbkit.api.reading import Checked, check
from sorbkit.web import jobs, reading
from sorbkit.web.assay_lists import AssayList
from sorbkit.web.forms import Control, Group, Typed, answers_in_words
from sorbkit.web.questions.catalogue import question_on
from sorbkit.web.questions.question import Question, Reader
from sorbkit.web.remedies import worded
from sorbkit.web.responses import About, Files, Form, download, page, see
from sorbkit.web.routes.home import listed_job
from sorbkit.web.subjects import Subject

router = APIRouter(include_in_schema=False)
# Each kind of subject has its questions below its own address.
_BASES = ("/runs/{run}", "/tables/{table}", "/results/{result}", "/new")
_ROWS_SHOWN = 100
_COPIES = {"marked": "marked.xlsx", "usable": "usable_rows.xlsx", "map": "columns.toml"}
_READS_DIFFERENTLY = (
    "With your changes, the table reads differently from what the page showed. Check its columns, then press the "
    "button again."
)


def draft_of(subject: Subject, tab: str) -> Entry:
    """What was last typed on a page, any problem with that, and the job that it started."""
    return subject.workspace.entry_for(Shelf.DRAFTS, subject.state, tab)


@dataclass(frozen=True, eq=False)
class Rows:
    """The part of a table that a page shows: from `start`, of the `total` that are in the `view`.

    `order` has the positions of its columns.
    """

    cells: pd.DataFrame
    order: list[int]
    names: list[str]
    view: str
    start: int
    total: int
    step: int = _ROWS_SHOWN


def _rows(read: Preview, view: str, start: int) -> Rows | None:
    """`view` is a finding's code, "marked", or nothing for all."""
    if not read.sheet:
        return None
    cells, keys = read.sheet.cells, {topic.code: topic.keys for topic in read.topics}
    keys["marked"] = frozenset(row for row, _ in read.marks)
    cells = cells[cells.index.isin(keys[view])] if view in keys else cells
    shown = cells.iloc[start : start + _ROWS_SHOWN]
    # The cells that a finding is about come first, or they might be off the screen.
    meant = {at for (_, at), found in read.marks.items() if any(own.code == view for own in found)}
    order = sorted(range(cells.shape[1]), key=lambda at: at not in meant)
    return Rows(shown, order, read.source.row_names(shown.index), view if view in keys else "", start, len(cells))


def _about_the_table(subject: Subject, reader: Reader, view: str, start: int) -> dict[str, Any]:
    read = reading.preview(subject, reader)
    return {
        "read": read,
        "menus": reading.column_menus(subject, read),
        "reading_groups": reading.reading_groups(subject, reader),
        "reading_answers": reading.reading_answers(subject.upload.options),
        "forerunner": forerunner(subject.workspace, subject.upload),
        "rows": _rows(read, view, max(start, 0)),
        "own": reading.OWN,
        "quantities": menus.quantities(),
        "units": menus.units_on_offer(),
    }


def show_question(subject: About, tab: str, request: Request, view: str = "", start: int = 0) -> Response:
    """In the address, `like` fills the form as a job had it, `biochar` chooses one, and `refused` shows the problem."""
    workspace, question, draft = subject.workspace, question_on(subject, tab), draft_of(subject, tab).read()
    typed, problem = Typed(draft.get("typed", {})), draft.get("problem") if "refused" in request.query_params else None
    earlier = [job for job in jobs.every(workspace) if job.page == tab and job.subject.base == subject.base]
    if like := next((job for job in earlier if job.token == request.query_params.get("like")), None):
        typed, problem = like.typed, like.outcome.get("problem")
    if biochar := request.query_params.get("biochar"):
        typed["biochar"] = biochar
    is_waiting = question.waits_for_a_table(subject)
    assays = AssayList.kept_for(workspace, subject.run) if subject.run and tab != "assays" else None
    return page(
        "question",
        subject=subject,
        tab=tab,
        question=question,
        groups=[] if is_waiting else question.form(subject, typed),
        is_waiting=is_waiting,
        calibrated=assays.made if assays and assays.made != subject.run else "",
        typed=typed,
        problem=problem,
        remarks=like.outcome.get("remarks", []) if like and problem else [],
        uploads={entry.token: entry.read()["name"] for entry in workspace.entries(Shelf.UPLOADS)},
        earlier=[listed_job(job) for job in earlier if job != like and not job.has_failed],
        **(_about_the_table(subject, question.reader, view, start) if subject.table and question.reader else {}),
    )


def receive(subject: About, tab: str, files: Files) -> Response:
    """A table that is given to nothing is a subject of its own."""
    if not files.get("file"):
        raise InputError("no_file", "no file was chosen.")
    question_on(replace(subject, table="any"), tab)
    upload = store(subject.workspace, files["file"], page=tab, run=subject.run, result=subject.result)
    return see(replace(subject, table=upload.entry.token).address(tab))


def _answers(subject: Subject, groups: list[Group], sent: Typed, files: dict[str, list[Sent]]) -> Typed:
    """To the question's own fields. A further file is kept, and answered with its token."""
    answers = Typed()
    for field in (field for group in groups for field in group.fields):
        if field.control is Control.TABLE and field.name in files:
            answers[field.name] = store(subject.workspace, files[field.name], page="check").entry.token
        elif sent[field.name]:
            answers[field.name] = sent[field.name]
    return answers


def _copy(subject: Subject, checked: Checked, kind: str) -> Response:
    writers: dict[str, Callable[[Path], object]] = {
        "marked": checked.write_marked,
        "usable": checked.write_usable,
        "map": lambda path: check(subject.upload.files, subject.upload.options, column_map=path),
    }
    return download(_COPIES[kind], writers[kind])


def _start(subject: Subject, tab: str, question: Question, typed: Typed) -> Response:
    """A failed job is replaced by the next one from its page."""
    draft, asked = draft_of(subject, tab), answers_in_words(question.form(subject, typed), typed)
    given = [subject.upload.name] if subject.table and subject.kind != "table" else []
    job = jobs.start(subject, tab, question, typed, given + asked)
    for other in jobs.every(subject.workspace):
        if other.token == draft.read().get("job") != job.token and other.has_failed:
            other.entry.erase()
    draft.update(job=job.token)
    return see(job.address)


def keep_form(subject: Subject, tab: str, sent: Typed, files: dict[str, list[Sent]]) -> Response | None:
    """Every button sends the whole form, and so uses what the page shows. None if the question is to be answered."""
    question, draft = question_on(subject, tab), draft_of(subject, tab)
    step, _, target = sent["step"].partition(":")
    reader = question.reader if subject.table else None
    draft.update(typed=_answers(subject, question.form(subject, sent), sent, files), problem=None)
    try:
        if reader:
            reading.keep_reading(subject, sent)
    except InputError as error:
        return refusal(subject, tab, worded(error))
    if step == "inherit" and (earlier := forerunner(subject.workspace, subject.upload)):
        subject.upload.describe_as(earlier)
    if step in ("read", "reset", "inherit", "go"):
        return see(subject.address(target if target.isalpha() else tab))
    if not reader:
        return None
    read = reading.preview(subject, reader)
    now = reading.column_menus(subject, read)
    if read.problem or any(own.question for own in now):
        return see(subject.address(tab))
    if not reading.reads_as_sent(now, sent):
        return refusal(subject, tab, _READS_DIFFERENTLY)
    return _copy(subject, read.checked, target) if read.checked and step == "download" and target in _COPIES else None


def refusal(subject: Subject, tab: str, problem: str) -> Response:
    """Back to the page, which keeps what was typed."""
    draft_of(subject, tab).update(problem=problem)
    return see(subject.address(tab, refused="yes"))


def ask(subject: About, tab: str, sent: Form, files: Files) -> Response:
    question = question_on(subject, tab)
    if response := keep_form(subject, tab, sent, files):
        return response
    if not question.answer or question.waits_for_a_table(subject):
        return see(subject.address(tab))
    try:
        return _start(subject, tab, question, Typed(draft_of(subject, tab).read()["typed"]))
    except InputError as error:
        return refusal(subject, tab, worded(error))


@router.get("/tables/{table}")
def show_table(subject: About) -> Response:
    return see(subject.address("check"))


for base in _BASES:
    router.add_api_route(base + "/{tab}", show_question)
    router.add_api_route(base + "/{tab}", ask, methods=["POST"])
    router.add_api_route(base + "/{tab}/upload", receive, methods=["POST"])
