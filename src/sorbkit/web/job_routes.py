"""A job's progress and results."""

from fastapi import APIRouter
from fastapi.responses import Response

from sorbkit.web import jobs
from sorbkit.web.responses import Here, json_response, page, see, served

router = APIRouter(prefix="/jobs/{token}", include_in_schema=False)


@router.get("")
def show_job(here: Here, token: str) -> Response:
    return page("job", job=jobs.status(here.find("jobs", token)))


@router.get("/status")
def job_status(here: Here, token: str) -> Response:
    return json_response(jobs.status(here.find("jobs", token)))


@router.post("/cancel")
def cancel(here: Here, token: str) -> Response:
    jobs.cancel(here.find("jobs", token))
    return see(f"/jobs/{token}")


@router.get("/results")
def results(here: Here, token: str) -> Response:
    return page("results", job=jobs.status(here.find("jobs", token)), files=f"/jobs/{token}/files")


@router.get("/files/{name:path}")
def result_file(here: Here, token: str, name: str) -> Response:
    return served(here.find("jobs", token) / "results", name)
