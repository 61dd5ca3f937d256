"""The start page, uploaded tables, and the jobs started from them."""

import datetime
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlencode

from fastapi import APIRouter
from fastapi.responses import RedirectResponse, Response

from sorbkit import Options
from sorbkit.api import InputError, JsonObject
from sorbkit.api.interactive.workspace import Workspace, upload, write_state
from sorbkit.api.reading import preview, quantities, units_on_offer, write_template
from sorbkit.api.running import check_protocol, write_demo_table
from sorbkit.web import jobs
from sorbkit.web.reading_form import CONSTANTS, OWN, as_shown, choice, form_options
from sorbkit.web.remedies import in_the_app
from sorbkit.web.responses import Fields, File, Here, download, page, see

router = APIRouter(include_in_schema=False)
_ROWS_SHOWN = 100
_SPANS_SHOWN = 4


@router.get("/")
def home(here: Here) -> Response:
    runs = []
    for run in here.runs():
        summary: JsonObject = {}
        with suppress(InputError):
            summary = here.summary(run.name)
        runs.append(
            {
                "name": run.name,
                "when": datetime.datetime.fromtimestamp(run.stat().st_mtime).strftime("%Y-%m-%d %H:%M"),
                "summary": summary,
            }
        )
    running = [job for job in map(jobs.status, here.every("jobs")) if job["state"] == "running"]
    return page("home", runs=runs, running=running, folder=here.root)


@router.post("/tables")
def receive(here: Here, file: File) -> Response:
    return see(f"/tables/{here.store(*file).name}")


@router.get("/template.xlsx")
def template() -> Response:
    return download("experiments.xlsx", write_template)


@router.post("/demos/{kind}")
def demo(here: Here, kind: str) -> Response:
    folder = here.create("tables")
    write_demo_table(kind, folder / "file")
    return see(f"/tables/{folder.name}")


@router.get("/tables/{token}")
def show_table(
    here: Here,
    token: str,
    start: int = 0,
    marked: bool = False,
    run: str = "",
    protocol: str = "",
    changed: bool = False,
) -> Response:
    table, options = upload(here.find("tables", token))
    read = preview(table, options)
    cells, marks = read.cells, read.checked.marks() if read.checked else {}
    context: dict[str, object] = {
        "columns": read.columns,
        "marks": marks,
        "problem": read.problem and read.problem.worded(in_the_app),
    }
    if read.checked:
        context["summary"] = read.checked.experiments.summary(in_the_app)
        context["blocks"] = read.checked.blocks_table()
        context["findings"] = read.checked.findings_table(_SPANS_SHOWN, in_the_app)
    if cells is not None:
        cells = cells[cells.index.isin({row for row, _ in marks})] if marked else cells
        shown = cells[max(start, 0) :][:_ROWS_SHOWN]
        context |= {"total": len(cells), "cells": shown, "row_names": read.row_names(shown.index)}
    response = page(
        "upload",
        **context,
        token=token,
        name=table.name,
        options=options,
        start=max(start, 0),
        step=_ROWS_SHOWN,
        marked=marked,
        choice=choice,
        own=OWN,
        quantities=quantities(),
        units=units_on_offer(),
        constants=CONSTANTS,
        run_name=run or here.free_name(table.stem),
        protocol=protocol,
        changed=changed,
    )
    response.headers["Cache-Control"] = "no-store"  # so that Back shows the choices that were last sent
    return response


def _back_to_table(token: str, fields: dict[str, str], *, changed: bool = False) -> Response:
    kept = {"run": fields.get("name"), "protocol": fields.get("protocol"), "changed": changed}
    query = urlencode({name: value for name, value in kept.items() if value})
    return RedirectResponse(f"/tables/{token}?{query}".removesuffix("?"), 303)


def _submit(here: Workspace, token: str, fields: dict[str, str]) -> tuple[Path, Options]:
    """Every button of the table's page sends the whole form, and so uses what the page shows."""
    folder = here.find("tables", token)
    table, stored = upload(folder)
    options = form_options(table, stored, fields)
    write_state(folder, asdict(options))
    return table, options


@router.post("/tables/{token}")
def describe(here: Here, token: str, fields: Fields) -> Response:
    _submit(here, token, fields)
    return _back_to_table(token, fields)


@router.api_route("/tables/{token}/marked.xlsx", methods=["GET", "POST"])
def marked_copy(here: Here, token: str, fields: Fields) -> Response:
    checked = as_shown(*_submit(here, token, fields), fields)
    return download("marked.xlsx", checked.write_marked) if checked else _back_to_table(token, fields, changed=True)


def _start(here: Workspace, token: str, fields: dict[str, str], order: JsonObject) -> Response:
    """The job takes its own copy of the options, which the page may change while it runs."""
    table, options = _submit(here, token, fields)
    if not as_shown(table, options, fields):
        return _back_to_table(token, fields, changed=True)
    order |= {"table": str(table), "options": asdict(options), "back": f"/tables/{token}"}
    return see(f"/jobs/{jobs.start(here, order)}")


@router.post("/tables/{token}/fit")
def fit(here: Here, token: str, fields: Fields) -> Response:
    run, protocol = here.new_run(fields.get("name", "")), fields.get("protocol", "auto")
    check_protocol(protocol)
    order = {"job": "fit", "run": str(run), "protocol": protocol}
    return _start(here, token, fields, order | {"title": f"Fitting {run.name}", "next": f"/runs/{run.name}"})


@router.post("/tables/{token}/curves")
def curves(here: Here, token: str, fields: Fields) -> Response:
    return _start(here, token, fields, {"job": "curves", "title": "Fitting isotherms and kinetics"})
