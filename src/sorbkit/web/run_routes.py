"""A run's pages: report, explorer, predictions, recipes and assays."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from sorbkit.api import exploring
from sorbkit.api.calibrating import calibrate_run
from sorbkit.api.model import Model
from sorbkit.api.planning import bench_sheet, unused_label, write_plan
from sorbkit.errors import InputError
from sorbkit.planning.optimize import Request, optimize
from sorbkit.report.plans import plan_tables
from sorbkit.runs.summary import read_summary
from sorbkit.tables.presenting import read_value
from sorbkit.tables.translation import Options, Table
from sorbkit.tables.writing import write_table
from sorbkit.web import jobs
from sorbkit.web.responses import Fields, File, Here, download, page, see, served
from sorbkit.web.workspace import Workspace, upload

router = APIRouter(prefix="/runs/{name}", include_in_schema=False)


def _run_page(template: str, here: Workspace, name: str, **context: Any) -> Response:
    model = here.model(name)
    return page(
        template, run=name, tab=template, source=model.predictor.train.source, inputs=exploring.inputs(model), **context
    )


def _number(fields: dict[str, str], name: str, quantity: str, model: Model) -> float:
    """A typed number, by the rules for a table's cell. It may have a unit of the glossary's `quantity`."""
    return read_value(name, quantity, fields.get(name, ""), model.predictor.train)


def _request(fields: dict[str, str], model: Model) -> Request:
    goal, settings = fields.get("goal", "uptake"), _prefixed(fields, "in:")
    if (goal == "dose") != bool(fields.get("limit")):
        raise InputError(
            "type the discharge limit to find the least dose for."
            if goal == "dose"
            else "a limit goes with the goal 'Least dose for a limit'. Choose that goal, or clear the limit."
        )
    vary = {key: value for key, value in settings.items() if ":" in value}
    return Request(
        goal,
        _number(fields, "limit", "ce", model) if goal == "dose" else None,
        vary,
        {key: value for key, value in settings.items() if key not in vary},
        {fields["against"]: 1.0} if fields.get("against") else {},
        _number(fields, "confidence", "confidence", model),
    )


def _prefixed(fields: dict[str, str], prefix: str) -> dict[str, str]:
    return {name.removeprefix(prefix): value for name, value in fields.items() if name.startswith(prefix) and value}


@router.get("")
def report(here: Here, name: str) -> Response:
    return _run_page("report", here, name, present={path.name for path in here.run(name).iterdir()})


@router.get("/files/{file:path}")
def run_file(here: Here, name: str, file: str) -> Response:
    return served(here.run(name), file)


@router.get("/explore")
def explore(here: Here, name: str) -> Response:
    findings = read_summary(here.run(name)).get("calibration", {}).get("findings", [])
    return _run_page("explore", here, name, materials=exploring.materials(here.model(name)), findings=findings)


@router.get("/predict")
def predict_form(here: Here, name: str) -> Response:
    return _run_page("predict", here, name)


@router.post("/predict")
def predict_upload(here: Here, name: str, file: File) -> Response:
    folder = here.store(*file)
    try:
        return _run_page(
            "predict", here, name, predictions=here.model(name).predict(upload(folder)[0]), token=folder.name
        )
    except InputError as error:
        return _run_page("predict", here, name, problem=str(error))


@router.get("/predictions/{token}")
def predictions(here: Here, name: str, token: str) -> Response:
    table = here.model(name).predict(upload(here.find("tables", token))[0])
    return download("predictions.xlsx", lambda path: write_table(table, path, "Predictions"))


@router.api_route("/recipes", methods=["GET", "POST"])
def recipes(here: Here, name: str, fields: Fields) -> Response:
    model, context = here.model(name), dict[str, Any]()
    if fields:
        try:
            plan = optimize(model.predictor, _request(fields, model))
            if "download" in fields:
                return download("recipes.xlsx", lambda path: write_plan(plan, model.predictor.train, path))
            context = {"plan": plan, "tables": plan_tables(plan, model.predictor.train)}
        except InputError as error:
            context = {"problem": str(error)}
    labels = model.predictor.known.frame.get("material")
    levels = [] if labels is None else labels.sort_index().dropna().unique().tolist()
    return _run_page("recipes", here, name, fields=fields, materials=levels, **context)


@router.api_route("/assays", methods=["GET", "POST"])
def assays(here: Here, name: str, fields: Fields) -> Response:
    """The sheet follows from the form alone, so it is worked out again at each step instead of being stored."""
    context: dict[str, Any] = {}
    if fields:
        try:
            goal, given = fields.get("goal", "learn"), _prefixed(fields, "in:")
            if (count := _number(fields, "count", "count", here.model(name))) not in range(1, 21):
                raise InputError("ask for 1 to 20 runs.")
            label = {"material": fields["material"]} if fields.get("material") and goal == "learn" else {}
            context["sheet"] = sheet = bench_sheet(
                here.model(name), None, int(count), goal, {}, {}, Options(constants=given | label)
            )
            if fields.get("step") == "download":
                return download("bench_sheet.xlsx", lambda path: write_table(sheet, path, "Bench sheet"))
            if fields.get("step") == "calibrate":
                typed = {sheet.columns[-1]: [fields.get(f"result{row}", "") for row in range(len(sheet))]}
                return _calibrated(here, name, sheet.assign(**typed))
        except InputError as error:
            context["problem"] = str(error)
    return _run_page("assays", here, name, fields=fields, unused=unused_label(here.model(name)), **context)


def _calibrated(here: Workspace, name: str, measured: Table) -> Response:
    new_name = here.free_name(f"{name.partition('-calibrated')[0][:38]}-calibrated")
    calibrate_run(here.run(name), measured, here.new_run(new_name), Options())
    return see(f"/runs/{new_name}/explore")


@router.post("/calibrate")
def calibrate_upload(here: Here, name: str, file: File) -> Response:
    return _calibrated(here, name, upload(here.store(*file))[0])


@router.post("/curves")
def curves(here: Here, name: str) -> Response:
    order = {
        "job": "curves",
        "run": str(here.run(name)),
        "title": "Fitting isotherms and kinetics",
        "back": f"/runs/{name}",
    }
    return see(f"/jobs/{jobs.start(here, order)}")
