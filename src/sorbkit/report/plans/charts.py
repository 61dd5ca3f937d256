"""The charts that show a plan's answer."""

from functools import partial

import pandas as pd

from sorbkit.chemistry.glossary import label
from sorbkit.chemistry.symbols import CE
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.planning.plan import Plan
from sorbkit.report.figures import plans as figures
from sorbkit.report.page import Chart, Table
from sorbkit.report.plans.tables import DECIDING, MEASURED, best_run, is_priced_as_it_is, with_removal_interval

# More recipes than this would leave no room for their names. The table has them all.
_MOST_DRAWN = 20


def _achieved(recipes: pd.DataFrame, goal: str) -> pd.DataFrame:
    """The uptake or the removal, as `middle`, `low` and `high`."""
    recipes = with_removal_interval(recipes) if goal == "removal" else recipes
    return recipes[DECIDING[goal]].set_axis(["middle", "low", "high"], axis=1)


def _result_axis(plan: Plan, goal: str) -> str:
    return label("q" if goal == "uptake" else "removal", plan.train.basis)


def _cost_axis(plan: Plan) -> str:
    labels = {label(name, plan.train.basis): price for name, price in plan.prices.items()}
    terms = " + ".join(text if price == 1 else f"{price:g} × {text}" for text, price in labels.items())
    return terms if is_priced_as_it_is(plan) else f"Cost: {terms}"


def _dose_chart(plan: Plan, curve: pd.DataFrame, limit: float) -> Chart:
    confidence, dose = plan.request.confidence, plan.recipes["dose"][0]
    caption = (
        f"{CE} against the dose, for the first recipe. The limit is met with {confidence:.0%} confidence where the "
        "whole band lies under it."
    )
    draw = partial(figures.ce_against_dose, curve, dose, limit, confidence, plan.train.basis)
    numbers = Table("Ce against the dose", curve.rename(columns=label), shown=False)
    return Chart("dose", caption, draw, numbers)


def _trade_off_chart(plan: Plan, front: pd.DataFrame) -> Chart:
    request = plan.request
    if request.limit and "dose" not in plan.prices and front["meets_limit"].any():
        caption = f"The least dose that keeps {CE} under {request.limit:g} mg/L, for what is spent."
        return Chart("trade_off", caption, partial(figures.dose_trade_off, front, _cost_axis(plan)))
    goal = "uptake" if request.goal == "uptake" else "removal"
    curve = _achieved(front, goal).assign(cost=front["cost"])
    caption = f"The best that each cost can buy, with its {request.confidence:.0%} interval."
    return Chart("trade_off", caption, partial(figures.trade_off, curve, _cost_axis(plan), _result_axis(plan, goal)))


def _recipes_chart(plan: Plan) -> Chart:
    goal, recipes = plan.request.goal, plan.recipes.head(_MOST_DRAWN)
    materials = enumerate(column_or_gaps(recipes, "material"), 1)
    names = [f"Recipe {number}" if pd.isna(own) else f"{number}. {own}" for number, own in materials]
    measured = best_run(plan)[MEASURED[goal][0]].item()
    caption = f"The recipes with their {plan.request.confidence:.0%} intervals, beside the best measured run."
    draw = partial(figures.recipes, _achieved(recipes, goal).set_axis(names), measured, _result_axis(plan, goal))
    return Chart("recipes", caption, draw)


def plan_charts(plan: Plan) -> list[Chart]:
    """Ce against the dose if there is a limit, and the trade-off if there is a cost; or else the recipes."""
    charts = []
    if plan.dose_curve is not None and plan.request.limit:
        charts.append(_dose_chart(plan, plan.dose_curve, plan.request.limit))
    if plan.front is not None and len(plan.front):
        charts.append(_trade_off_chart(plan, plan.front))
    return charts or [_recipes_chart(plan)]
