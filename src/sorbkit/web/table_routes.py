"""The start page, uploaded tables, and the jobs started from them."""

import datetime
from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from sorbkit.api.reading import check
from sorbkit.api.running import write_demo_table
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import unit_symbols
from sorbkit.errors import InputError
from sorbkit.learning.settings import Settings
from sorbkit.runs.summary import read_summary
from sorbkit.tables.audit import EXCLUDING
from sorbkit.tables.columns import Column, ColumnError
from sorbkit.tables.marking import findings_table, marks
from sorbkit.tables.translation import open_sheet
from sorbkit.web import jobs
from sorbkit.web.responses import Fields, File, Here, download, page, see
from sorbkit.web.workspace import read_state, upload, write_state

router = APIRouter(include_in_schema=False)
_ROWS_SHOWN = 100
_CONSTANTS = {
    "solute": "Solute",
    "dose": "Dose (g/L)",
    "c0": "C0 (mg/L)",
    "volume": "Volume (L)",
    "basis": "Basis, such as P or PO4",
}
_OWN = {
    "ignore": "Ignore",
    "preparation": "My own input: preparation",
    "property": "My own input: property",
    "condition": "My own input: condition",
    "outcome": "An outcome (never an input)",
}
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


def _choice(column: Column) -> str:
    return column.quantity or (column.role if column.role in _OWN else "ignore" if column.role else "preparation")


@router.get("/tables/{token}")
def show_table(here: Here, token: str, start: int = 0, marked: bool = False) -> Response:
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
    return page(
        "upload",
        **context,
        token=token,
        name=table.name,
        options=options,
        start=max(start, 0),
        step=_ROWS_SHOWN,
        marked=marked,
        choice=_choice,
        own=_OWN,
        glossary=GLOSSARY,
        units=_UNITS,
        constants=_CONSTANTS,
        excluding=EXCLUDING,
        run_name=here.free_name(table.stem),
    )


@router.post("/tables/{token}")
def describe(here: Here, token: str, fields: Fields) -> Response:
    """Only the columns whose menus were changed enter the column map."""
    folder = here.find("tables", token)
    state = read_state(folder)
    columns = state.get("columns", {})
    for index in (name.removeprefix("header") for name in fields if name.startswith("header")):
        choice, unit = fields.get(f"choice{index}", ""), fields.get(f"unit{index}", "")
        if choice and fields.get(f"was{index}") != f"{choice}|{unit}":
            columns[fields[f"header{index}"]] = (
                {"role": choice} if choice in _OWN else {"quantity": choice, "unit": unit}
            )
    reading = {name: fields.get(name) or None for name in ("sheet", "encoding")}
    same = all(reading[name] == state.get(name) for name in reading) and "reset" not in fields
    write_state(
        folder,
        reading
        | {
            "columns": columns if same else {},
            "constants": {name: fields[name] for name in _CONSTANTS if fields.get(name)},
        },
    )
    return see(f"/tables/{token}")


@router.get("/tables/{token}/marked.xlsx")
def marked_copy(here: Here, token: str) -> Response:
    return download("marked.xlsx", check(*upload(here.find("tables", token))).write_marked)


@router.post("/tables/{token}/fit")
def fit(here: Here, token: str, fields: Fields) -> Response:
    run, settings = here.new_run(fields.get("name", "")), Settings(fields.get("protocol", "auto"))
    order = {"job": "fit", "upload": str(here.find("tables", token)), "run": str(run), "protocol": settings.protocol}
    order |= {"title": f"Fitting {run.name}", "back": f"/tables/{token}", "next": f"/runs/{run.name}"}
    return see(f"/jobs/{jobs.start(here, order)}")


@router.post("/tables/{token}/curves")
def curves(here: Here, token: str) -> Response:
    order = {
        "job": "curves",
        "upload": str(here.find("tables", token)),
        "title": "Fitting isotherms and kinetics",
        "back": f"/tables/{token}",
    }
    return see(f"/jobs/{jobs.start(here, order)}")
