"""The pages of `optimize` and `validate`."""

from functools import partial

import pandas as pd

from sorbkit.chemistry.references import PARKHURST_APPELO
from sorbkit.chemistry.symbols import CE
from sorbkit.experiments.table import Experiments
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.planning.plan import Plan, Request
from sorbkit.planning.validate import Validation
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import Chart, Page, Section, Table
from sorbkit.system.remedies import Wording, plainly
from sorbkit.tables.typed_inputs import input_name
from sorbkit.tables.writing.own_terms import as_typed
from sorbkit.uncertainty.predictor import Predictor

_CAPTIONS = {
    "Recipes": "Distinct recipes, the best first.",
    "About as good": "For each input, the range that is about as good as the first recipe.",
    "Best measured run": "The table's best run, to compare with.",
    "Trade-off": "The best recipe at each cost.",
}
_GOALS = {
    "uptake": "the highest predicted uptake",
    "removal": "the highest predicted removal",
    "dose": f"the least dose at which the upper bound of {CE} meets the limit",
}


def plan_tables(plan: Plan) -> dict[str, pd.DataFrame]:
    """The plan under the user's own headers."""
    best = as_typed(plan.best_measured, plan.train)
    if len(plan.train.source.lanes) > 1 and pd.api.types.is_integer_dtype(best.index):  # an assay has a name already
        best = best.set_axis(plan.train.source.row_names(best.index))
    tables = {
        "Recipes": as_typed(plan.recipes, plan.train),
        "About as good": plan.window,
        "Best measured run": best.reset_index(names="Row"),
        "Trade-off": pd.DataFrame() if plan.front is None else as_typed(plan.front, plan.train),
    }
    return {name: table for name, table in tables.items() if len(table)}


def plan_remarks(plan: Plan, wording: Wording = plainly) -> list[str]:
    return [message.worded(wording) for message in plan.messages]


def _trade_off(front: pd.DataFrame, request: Request, cost: str, train: Experiments) -> Chart:
    from sorbkit.report.figures.trade_offs import dose_trade_off, trade_off

    dose_is_priced = any(input_name(text, train) == "dose" for text in request.cost)
    if request.limit and not dose_is_priced and front["meets_limit"].any():
        caption = f"The least dose that keeps {CE} under {request.limit:g} mg/L, for what is spent."
        return Chart("trade_off", caption, partial(dose_trade_off, front, cost))
    per_q = 1 if request.goal == "uptake" else front["removal_pred"] / front["q_pred"]
    curve = front.assign(middle=front["q_pred"] * per_q, low=front["q_low"] * per_q, high=front["q_high"] * per_q)
    draw = partial(trade_off, curve, cost, "q (mg/g)" if request.goal == "uptake" else "Removal (%)")
    return Chart("trade_off", "The best that each cost can buy.", draw)


def plan_page(plan: Plan, predictor: Predictor) -> Page:
    request, train = plan.request, plan.train
    sections = [Section(name, [Table(name, table, _CAPTIONS[name])]) for name, table in plan_tables(plan).items()]
    if (front := plan.front) is not None and len(front):
        cost = " + ".join(name if price == 1 else f"{price:g} × {name}" for name, price in request.cost.items())
        sections[-1].parts.insert(0, _trade_off(front, request, f"Cost: {cost}", train))
    methods = model_methods(predictor)
    methods.add(True, f"The inputs that were not fixed were searched for {_GOALS[request.goal]}.")
    methods.add(
        any(message.code == "precipitation_avoided" for message in plan.messages),
        "Conditions in which the solute would precipitate, by PHREEQC [] with the MINTEQA2 v4 database, were left out.",
        PARKHURST_APPELO,
    )
    return Page(
        f"Recipes for {train.source.name}",
        f"Goal: {request.goal}; {request.confidence:.0%} intervals",
        plan_remarks(plan),
        sections,
        train.source.simulated,
        methods,
    )


def validation_table(results: dict[str, Validation]) -> pd.DataFrame:
    return pd.concat({name: result.runs for name, result in results.items()}, names=["model"]).reset_index(level=0)


def validation_page(results: dict[str, Validation], predictors: list[Predictor], simulated: bool) -> Page:
    """`predictors` has that of each model."""
    from sorbkit.report.figures.scores import confirmation

    regressors = [predictor.spec.regressor for predictor in predictors]
    kinds = [CATALOGUE[name].label if name else "Isotherm model" for name in regressors]
    runs = {f"{kind} ({name})": result.runs for kind, (name, result) in zip(kinds, results.items(), strict=True)}
    confidence = next(iter(results.values())).confidence
    caption = f"Measured runs, and each model's prediction with its {confidence:.0%} interval."
    chart = Chart("validation", caption, partial(confirmation, runs))
    sections = [
        Section("Runs", [chart, Table("Validation", validation_table(results), "Each run against its prediction.")])
    ]
    subtitle = "Replicates count as one run. The deviation is (predicted − measured) / measured."
    methods = model_methods(*predictors)
    methods.add(True, f"The mean of each confirmation run was set against its {confidence:.0%} prediction interval.")
    return Page(
        "Confirmation runs",
        subtitle,
        [f"{name}: {result.verdict}" for name, result in results.items()],
        sections,
        simulated,
        methods,
    )
