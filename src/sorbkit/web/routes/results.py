"""A job's progress and its report; and a model's own report and explorer."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import Response

from sorbkit.api.interactive import menus
from sorbkit.web import jobs
from sorbkit.web.questions.fields import biochar_choice
from sorbkit.web.responses import About, json_response, page, see, served
from sorbkit.web.subjects import Subject

router = APIRouter(include_in_schema=False)
# Sheets to fill in at the bench, and then the forms of the report itself.
_DOWNLOADS = {
    "bench_sheet.xlsx": "Bench sheet (xlsx)",
    "confirmation.csv": "Sheet for confirmation runs (csv)",
    "report.docx": "Word",
    "tables.xlsx": "Tables (xlsx)",
    "figures": "Figures",
    "report.html": "Web page",
}


def _job(subject: Subject) -> jobs.Job:
    return jobs.find(subject.workspace, subject.result)


def _downloads(folder: Path) -> dict[str, str]:
    present = {name: words for name, words in _DOWNLOADS.items() if (folder / name).exists()}
    return {"figures.zip" if name == "figures" else name: words for name, words in present.items()}


@router.get("/results/{result}")
def show_result(subject: About) -> Response:
    """A failure is shown on the form that led to it, and a run or a table on its own page."""
    job = _job(subject)
    outcome, asked_of = job.outcome, job.subject if job.subject.is_there() else None
    if outcome["state"] == "failed" and asked_of:
        return see(asked_of.address(job.page, like=job.token))
    if outcome["state"] == "done" and (made := job.product):
        return see(made.base if made.run else made.address("fit"))
    return page(
        "result",
        job=job,
        subject=asked_of,
        tab=job.page,
        state=outcome["state"],
        problem=outcome.get("problem"),
        remarks=outcome.get("remarks", []),
        asked=job.entry.read()["asked"],
        is_outdated=asked_of
        and asked_of.run
        and job.entry.read()["version"] != subject.workspace.version(asked_of.run),
        downloads=_downloads(job.files),
        has_assays=(job.files / "assays.csv").exists(),
    )


@router.get("/results/{result}/status")
def status(subject: About) -> Response:
    job = _job(subject)
    return json_response({"state": job.outcome["state"], "stages": job.entry.read("progress").get("stages", [])})


@router.post("/results/{result}/cancel")
def cancel(subject: About) -> Response:
    _job(subject).cancel()
    return see(subject.base)


@router.get("/results/{result}/files/{name:path}")
@router.get("/runs/{run}/files/{name:path}")
def file(subject: About, name: str) -> Response:
    return served(subject.folder, name)


@router.get("/runs/{run}")
@router.get("/runs/{run}/report")
def report(subject: About) -> Response:
    is_calibrated = (subject.folder / "calibration.html").exists()
    fitted = (job for job in jobs.every(subject.workspace) if job.made == subject.run and job.is_done)
    return page(
        "report",
        subject=subject,
        tab="report",
        remarks=next((job.outcome["remarks"] for job in fitted), []),
        downloads=_downloads(subject.folder),
        is_calibrated=is_calibrated,
        own_biochar=biochar_choice(menus.biochars(subject.model)[0]) if is_calibrated else "",
    )


@router.get("/runs/{run}/explore")
def explore(subject: About) -> Response:
    model = subject.model
    return page("explore", subject=subject, tab="explore", inputs=menus.inputs(model), biochars=menus.biochars(model))
