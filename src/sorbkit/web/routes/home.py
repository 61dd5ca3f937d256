"""The start page, where everything is found again, renamed and deleted."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter
from fastapi.responses import Response

from sorbkit.api import InputError, JsonObject
from sorbkit.api.interactive.uploads import store
from sorbkit.api.interactive.workspace import LONGEST_NAME, NotFoundError, Shelf, Workspace
from sorbkit.api.reading import save_template
from sorbkit.api.running import write_demo_table
from sorbkit.web import jobs
from sorbkit.web.assay_lists import AssayList
from sorbkit.web.questions.catalogue import question_on
from sorbkit.web.responses import Form, Here, download, page, see
from sorbkit.web.subjects import Subject

router = APIRouter(include_in_schema=False)
_SHELVES = {shelf.value: shelf for shelf in (Shelf.UPLOADS, Shelf.RESULTS, Shelf.ASSAYS)}
# The tab on which each simulated table opens.
_DEMO_PAGES = {"paper": "curves"}


@dataclass(frozen=True)
class Listed:
    """A line of a list. `handle` is what renames and deletes it: its shelf, or "runs", and its token or name."""

    name: str
    address: str
    handle: str
    time: float
    about: str = ""


def _run(here: Workspace, name: str, time: float) -> Listed:
    summary: JsonObject = {}
    with suppress(InputError):
        summary = here.summary(name)
    table, scores = summary.get("table", {}), summary.get("scores", {})
    about = [f"{table['file']}, {table['usable_rows']:,} rows"] if {"file", "usable_rows"} <= set(table) else []
    about += ["simulated data"] * bool(summary.get("simulated")) + ["follows assays"] * ("calibration" in summary)
    for level, words in {"row": "a known biochar", "study": "another laboratory's"}.items():
        if error := scores.get(level, {}).get("typical_error"):
            about.append(f"typically off by ×{error:.2f} for {words}")
    subject = Subject(here, run=name)
    return Listed(name, subject.base, subject.base.removeprefix("/"), time, " · ".join(about))


def listed_job(job: jobs.Job) -> Listed:
    state = job.entry.read()
    about = job.outcome.get("problem") or " · ".join(state["asked"])
    return Listed(state["name"], job.address, f"results/{job.token}", state["time"], about)


def _upload(here: Workspace, token: str, state: JsonObject) -> Listed:
    subject, tab = Subject.of(here, state | {"table": token}), state["page"]
    about = ""
    if not subject.is_there():
        subject, tab = Subject(here, table=token), "check"
    elif subject.kind != "table":
        about = f"given to {subject.name}, for {question_on(subject, tab).title}"
    return Listed(state["name"], subject.address(tab), f"uploads/{token}", state["time"], about)


def _assays(own: AssayList) -> Listed:
    state, handle = own.entry.read(), f"assays/{own.entry.token}"
    done = sum(bool(assay.result) for assay in own.assays.values())
    about = f"{done} of {len(own.assays)} assays have a result · for {own.run}"
    address = Subject(own.workspace, run=own.run).address("assays")
    return Listed(state.get("name") or ", ".join(own.titles), address, handle, state["time"], about)


@router.get("/")
def home(here: Here) -> Response:
    every = jobs.every(here)
    lists = [AssayList(here, entry) for entry in here.entries(Shelf.ASSAYS)]
    return page(
        "home",
        running=[listed_job(job) for job in every if job.is_running],
        failed=[listed_job(job) for job in every if job.has_failed],
        results=[listed_job(job) for job in every if job.is_done and not job.product],
        runs=[_run(here, name, time) for name, time in here.runs().items()],
        biochars=[_assays(own) for own in lists if own.assays and own.changes],
        tables=[_upload(here, entry.token, entry.read()) for entry in here.entries(Shelf.UPLOADS)],
        binned={entry.token: entry.read() for entry in here.entries(Shelf.BIN)},
        folder=here.root,
    )


@router.get("/template.xlsx")
def template() -> Response:
    return download("experiments.xlsx", save_template)


@router.post("/demos/{kind}")
def demo(here: Here, kind: str) -> Response:
    """A workbook holds the time at which it was written, so the one that exists is found by its name."""
    tab = _DEMO_PAGES.get(kind, "fit")
    entry = next((own for own in here.entries(Shelf.UPLOADS) if own.read().get("demo") == kind), None)
    if not entry:
        with TemporaryDirectory() as folder:
            table = write_demo_table(kind, Path(folder))
            entry = store(here, [(table.name, table.read_bytes())], page=tab, demo=kind).entry
    return see(Subject(here, table=entry.token).address(tab))


@router.post("/rename/{shelf}/{handle}")
def rename(here: Here, shelf: str, handle: str, typed: Form) -> Response:
    name = " ".join(typed["name"].split())
    if not 0 < len(name) <= 2 * LONGEST_NAME:
        raise InputError("bad_name", "a name has 1 to {most} characters.", most=2 * LONGEST_NAME)
    with suppress(NotFoundError):  # a second click finds it renamed
        if shelf in _SHELVES:
            here.entry(_SHELVES[shelf], handle).update(name=name)
        else:
            here.rename_run(here.run(handle).name, name)
    return see("/#lists")


@router.post("/delete/{shelf}/{handle}")
def delete(here: Here, shelf: str, handle: str, typed: Form) -> Response:
    with suppress(NotFoundError):  # a second click finds it gone
        if shelf in _SHELVES:
            entry = here.entry(_SHELVES[shelf], handle)
            if _SHELVES[shelf] is Shelf.RESULTS:
                jobs.Job(here, entry).cancel()
            here.delete(entry.folder, entry.read().get("name") or typed["listed"])
        else:
            here.delete(here.run(handle), handle)
    return see("/#lists")


@router.post("/bin/{token}/restore")
def restore(here: Here, token: str) -> Response:
    with suppress(NotFoundError):
        here.restore(here.entry(Shelf.BIN, token))
    return see("/#lists")


@router.post("/bin/empty")
def empty_bin(here: Here, typed: Form) -> Response:
    """Only of what the page showed."""
    for entry in here.entries(Shelf.BIN):
        if entry.token in typed.under("binned"):
            entry.erase()
    return see("/#lists")
