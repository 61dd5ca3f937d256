"""A run's pages: report, explorer, predictions, recipes and assays."""

from pathlib import Path
from typing import Any

import pandas as pd
from fastapi import APIRouter
from fastapi.responses import Response

from sorbkit import Options
from sorbkit.api import InputError
from sorbkit.api.interactive import exploring
from sorbkit.api.interactive.workspace import Workspace, upload, write_state
from sorbkit.api.model import Model
from sorbkit.api.planning import PlanView
from sorbkit.api.predicting import write_predictions
from sorbkit.api.revising import calibrate_run
from sorbkit.api.suggesting import bench_sheet, unused_label, write_bench_sheet
from sorbkit.web import jobs
from sorbkit.web.remedies import in_the_app
from sorbkit.web.responses import Fields, File, Here, download, page, see, served

router = APIRouter(prefix="/runs/{name}", include_in_schema=False)


def _run_page(template: str, here: Workspace, name: str, **context: Any) -> Response:
    model = here.model(name)
    return page(
        template,
        run=name,
        tab=template,
        source=model.predictor.train.source,
        several_studies=model.predictor.train.count("study") > 1,
        notices=model.notices,
        inputs=exploring.inputs(model),
        **context,
    )


def _number(fields: dict[str, str], name: str, quantity: str, model: Model) -> float:
    return exploring.typed_number(model, name, quantity, fields.get(name, ""))


def _plan(fields: dict[str, str], model: Model) -> PlanView:
    goal, settings = fields.get("goal", "uptake"), _prefixed(fields, "in:")
    if goal == "dose" and not fields.get("limit"):
        raise InputError("goal_and_limit", "type the discharge limit to find the least dose for.")
    if goal != "dose" and fields.get("limit"):
        template = "a limit goes with the goal 'Least dose for a limit'. Choose that goal, or clear the limit."
        raise InputError("goal_and_limit", template)
    vary = {key: value for key, value in settings.items() if ":" in value}
    plan = model.optimize(
        goal,
        limit=_number(fields, "limit", "ce", model) if goal == "dose" else None,
        vary=vary,
        fix={key: value for key, value in settings.items() if key not in vary},
        cost={fields["against"]: 1.0} if fields.get("against") else {},
        confidence=_number(fields, "confidence", "confidence", model),
    )
    return PlanView(plan)


def _prefixed(fields: dict[str, str], prefix: str) -> dict[str, str]:
    return {name.removeprefix(prefix): value for name, value in fields.items() if name.startswith(prefix) and value}


def _stored(here: Workspace, file: tuple[str, bytes], fields: dict[str, str]) -> Path:
    """Keep an upload, with the answer that came with it."""
    folder = here.store(*file)
    write_state(folder, {"materials": fields.get("materials") or None})
    return folder


@router.get("")
def report(here: Here, name: str) -> Response:
    return _run_page("report", here, name, present={path.name for path in here.run(name).iterdir()})


@router.get("/files/{file:path}")
def run_file(here: Here, name: str, file: str) -> Response:
    return served(here.run(name), file)


@router.get("/explore")
def explore(here: Here, name: str) -> Response:
    findings = here.summary(name).get("calibration", {}).get("findings", [])
    return _run_page("explore", here, name, materials=exploring.starting_points(here.model(name)), findings=findings)


@router.get("/predict")
def predict_form(here: Here, name: str) -> Response:
    return _run_page("predict", here, name)


@router.post("/predict")
def predict_upload(here: Here, name: str, file: File, fields: Fields) -> Response:
    folder, model = _stored(here, file, fields), here.model(name)
    try:
        table, options = upload(folder)
        predicted, findings = model.predict(table, options=options), model.query(table, options).findings
    except InputError as error:
        return _run_page("predict", here, name, problem=error.worded(in_the_app))
    return _run_page("predict", here, name, predictions=predicted, findings=findings, token=folder.name)


@router.get("/predictions/{token}")
def predictions(here: Here, name: str, token: str) -> Response:
    table, options = upload(here.find("tables", token))
    predicted = here.model(name).predict(table, options=options)
    return download("predictions.xlsx", lambda path: write_predictions(predicted, path))


@router.api_route("/recipes", methods=["GET", "POST"])
def recipes(here: Here, name: str, fields: Fields) -> Response:
    model, context = here.model(name), dict[str, object]()
    if fields:
        try:
            view = _plan(fields, model)
            if "download" in fields:
                return download("recipes.xlsx", view.write_file)
            context = {"plan": view.plan, "tables": view.tables(), "remarks": view.remarks(in_the_app)}
        except InputError as error:
            context = {"problem": error.worded(in_the_app)}
    return _run_page("recipes", here, name, fields=fields, materials=exploring.material_labels(model), **context)


@router.api_route("/assays", methods=["GET", "POST"])
def assays(here: Here, name: str, fields: Fields) -> Response:
    """The sheet follows from the form alone, so it is worked out again at each step instead of being stored."""
    context: dict[str, object] = {}
    if fields:
        try:
            goal, given = fields.get("goal", "learn"), _prefixed(fields, "in:")
            if (count := _number(fields, "count", "count", here.model(name))) not in range(1, 21):
                raise InputError("bad_count", "ask for 1 to 20 runs.")
            label = {"material": fields["material"]} if fields.get("material") and goal == "learn" else {}
            options = Options(constants=given | label, materials="own")  # the form asks for "your biochar"
            context["sheet"] = sheet = bench_sheet(here.model(name), None, int(count), goal, {}, {}, options)
            if fields.get("step") == "download":
                return download("bench_sheet.xlsx", lambda path: write_bench_sheet(sheet, path))
            if fields.get("step") == "calibrate":
                typed = {sheet.columns[-1]: [fields.get(f"result{row}", "") for row in range(len(sheet))]}
                return _calibrated(here, name, sheet.assign(**typed), Options())
        except InputError as error:
            context["problem"] = error.worded(in_the_app)
    return _run_page("assays", here, name, fields=fields, unused=unused_label(here.model(name)), **context)


def _calibrated(here: Workspace, name: str, measured: Path | pd.DataFrame, options: Options) -> Response:
    new_name = here.free_name(f"{name.partition('-calibrated')[0][:38]}-calibrated")
    calibrate_run(here.run(name), measured, here.new_run(new_name), options)
    return see(f"/runs/{new_name}/explore")


@router.post("/calibrate")
def calibrate_upload(here: Here, name: str, file: File, fields: Fields) -> Response:
    try:
        return _calibrated(here, name, *upload(_stored(here, file, fields)))
    except InputError as error:
        unused = unused_label(here.model(name))
        return _run_page("assays", here, name, fields={}, unused=unused, problem=error.worded(in_the_app))


@router.post("/curves")
def curves(here: Here, name: str) -> Response:
    order = {
        "job": "curves",
        "run": str(here.run(name)),
        "title": "Fitting isotherms and kinetics",
        "back": f"/runs/{name}",
    }
    return see(f"/jobs/{jobs.start(here, order)}")
