"""The start page, uploaded tables, and the jobs started from them."""

import datetime
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter
from fastapi.responses import RedirectResponse, Response

from sorbkit.api.reading import check
from sorbkit.api.running import write_demo_table
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import unit_symbols
from sorbkit.errors import InputError
from sorbkit.learning.settings import Settings
from sorbkit.runs.summary import read_summary
from sorbkit.tables.audit import EXCLUDING
from sorbkit.tables.columns import ColumnError
from sorbkit.tables.marking import findings_table, marks
from sorbkit.tables.translation import Options, open_sheet
from sorbkit.web import jobs
from sorbkit.web.reading_form import CONSTANTS, OWN, as_shown, choice, form_options
from sorbkit.web.responses import Fields, File, Here, download, page, see
from sorbkit.web.workspace import Workspace, upload, write_state

router = APIRouter(include_in_schema=False)
_ROWS_SHOWN = 100
_UNITS = {name: unit_symbols(q.dimension) for name, q in GLOSSARY.items() if q.unit and q.dimension}


@router.get("/")
def home(here: Here) -> Response:
    runs = []
    for run in here.runs():
        summary: dict[str, Any] = {}
        with suppress(InputError):
            summary = read_summary(run)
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
    context: dict[str, Any] = {"columns": (), "marks": {}}
    try:
        checked = check(table, options)
        cells, found = checked.sheet.cells, checked.experiments
        context = {
            "columns": found.columns,
            "summary": found.summary(),
            "findings": findings_table(found.findings, 4),
            "marks": marks(found, cells),
        }
    except ColumnError as error:
        cells, context = (
            open_sheet(table, options).cells,
            context | {"problem": error.problem, "columns": error.columns},
        )
    except InputError as error:
        cells, context = None, context | {"problem": str(error)}
    if cells is not None:
        cells = cells[cells.index.isin({row for row, _ in context["marks"]})] if marked else cells
        context |= {"total": len(cells), "cells": cells[max(start, 0) :][:_ROWS_SHOWN]}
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
        glossary=GLOSSARY,
        units=_UNITS,
        constants=CONSTANTS,
        excluding=EXCLUDING,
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


def _start(here: Workspace, token: str, fields: dict[str, str], order: dict[str, Any]) -> Response:
    """The job takes its own copy of the options, which the page may change while it runs."""
    table, options = _submit(here, token, fields)
    if not as_shown(table, options, fields):
        return _back_to_table(token, fields, changed=True)
    order |= {"table": str(table), "options": asdict(options), "back": f"/tables/{token}"}
    return see(f"/jobs/{jobs.start(here, order)}")


@router.post("/tables/{token}/fit")
def fit(here: Here, token: str, fields: Fields) -> Response:
    run, settings = here.new_run(fields.get("name", "")), Settings(fields.get("protocol", "auto"))
    order = {"job": "fit", "run": str(run), "protocol": settings.protocol}
    return _start(here, token, fields, order | {"title": f"Fitting {run.name}", "next": f"/runs/{run.name}"})


@router.post("/tables/{token}/curves")
def curves(here: Here, token: str, fields: Fields) -> Response:
    return _start(here, token, fields, {"job": "curves", "title": "Fitting isotherms and kinetics"})
