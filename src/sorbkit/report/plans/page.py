"""The page of `optimize`: the answer, its chart, and then the tables."""

import pandas as pd

from sorbkit.chemistry.references import PARKHURST_APPELO
from sorbkit.chemistry.symbols import CE
from sorbkit.planning.plan import Plan
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import Methods, Page, Section, Table
from sorbkit.report.plans.charts import plan_charts
from sorbkit.report.plans.tables import BEST_RUN, RECIPES, TRADE_OFF, WINDOW, tables_in_words
from sorbkit.report.remedies import on_a_page
from sorbkit.uncertainty.predictor import Predictor

_CAPTIONS = {
    RECIPES: "Distinct recipes, the best first.",
    WINDOW: "For each input, the range that is about as good as the first recipe.",
    BEST_RUN: "The table's best run, to compare with.",
    TRADE_OFF: "The best recipe at each cost, the cheapest first.",
}
_GOALS = {
    "uptake": "the highest predicted uptake",
    "removal": "the highest predicted removal",
    "dose": f"the least dose at which the upper bound of {CE} meets the limit",
}


def _methods(plan: Plan, predictor: Predictor) -> Methods:
    methods = model_methods(predictor)
    methods.add(True, f"The inputs that were not fixed were searched for {_GOALS[plan.request.goal]}.")
    methods.add(
        any(message.code == "precipitation_avoided" for message in plan.messages),
        "Conditions in which the solute would precipitate, by PHREEQC [] with the MINTEQA2 v4 database, were left out.",
        PARKHURST_APPELO,
    )
    return methods


def plan_page(plan: Plan, predictor: Predictor) -> Page:
    request, train = plan.request, plan.train
    sections = [
        Section("At a glance", list(plan_charts(plan))),
        *(Section(name, [Table(name, table, _CAPTIONS[name])]) for name, table in tables_in_words(plan).items()),
    ]
    if remarks := [message.worded(on_a_page) for message in plan.caveats]:
        in_the_workbook = Table("Remarks", pd.DataFrame({"Remarks": remarks}), shown=False)
        sections.insert(1, Section("What this rests on", [*remarks, in_the_workbook]))
    basis = f" · amounts as {train.basis}" if train.basis else ""
    return Page(
        f"Recipes for {train.source.name}",
        f"Searched for {_GOALS[request.goal]} · {request.confidence:.0%} intervals{basis}",
        [message.worded(on_a_page) for message in (plan.answer, *plan.warnings)],
        sections,
        train.source.simulated,
        _methods(plan, predictor),
    )
