"""The first recipe in a sentence."""

import pandas as pd

from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.series.wording import in_a_row, setting, with_its_unit
from sorbkit.planning.plan import Request
from sorbkit.planning.space import Space
from sorbkit.system.messages import Message
from sorbkit.system.numbers import rounded, with_interval
from sorbkit.system.typeset import plain
from sorbkit.uncertainty.prediction import Prediction

# A sentence gives these conditions, and any other that was varied. The tables have them all.
_MAIN_CONDITIONS = ("c0", "ceiling", "ph", "temperature", "time")
_BY_SCATTER = (
    " Its best estimate does meet the limit, but the promise is for a single flask, with its scatter. A treatment "
    "gives the dose for the isotherm, with an interval."
)


def _biochar(space: Space, stated: pd.Series) -> str:
    """Its label, or else what tells it from the table's others."""
    if "material" in stated:
        return str(stated["material"])
    train = space.train
    names = train.given("preparation") if space.materials else train.given(*MATERIAL_ROLES)
    telling = [name for name in names if name in stated and train.frame[name].nunique() > 1]
    return f"biochar ({', '.join(setting(name, stated[name]) for name in telling)})" if telling else "biochar"


def _recipe(space: Space, recipes: Prediction) -> str:
    """`2 g/L of RS500 for Pb(II), at C0 50 mg/L, pH 5, 25 °C`."""
    stated = recipes.rows[space.shown].iloc[0].dropna()
    varied = [name for name in space.train.given("condition") if name in space.knobs and name != "dose"]
    conditions = {name: stated[name] for name in (*_MAIN_CONDITIONS, *varied) if name in stated}
    amount = f"{with_its_unit('dose', stated['dose'])} of " if "dose" in stated else ""
    solute = f" for {stated['solute']}" if "solute" in stated else ""
    water = f", at {plain(in_a_row(conditions))}" if conditions else ""
    return f"{amount}{_biochar(space, stated)}{solute}{water}"


def _on_the_dose(space: Space, limit: float, confidence: float, recipes: Prediction) -> Message:
    (low, high), c0, dose = space.knobs["dose"].ends, recipes.rows["c0"][0], recipes.rows["dose"][0]
    values = {"limit": limit, "confidence": confidence, "dose": dose, "recipe": _recipe(space, recipes)}
    if space.is_described and recipes.ce[0] <= limit < recipes.ce_high[0]:
        return Message(
            "expected_dose",
            "The best estimate of the least dose that keeps Ce under {limit:g} mg/L is {recipe}. For a material "
            "that is only described, no dose can be promised with {confidence:.0%} confidence: at this one, Ce may be "
            "up to {promised:.3g} mg/L.",
            promised=recipes.ce_high[0],
            **values,
        )
    if recipes.ce_high[0] > limit:
        return Message(
            "unreachable",
            "The goal is unreachable: no recipe with {searched} g/L keeps Ce under {limit:g} mg/L with "
            "{confidence:.0%} confidence. The closest can promise {promised:.3g} mg/L, with {recipe}.{scatter}",
            scatter=_BY_SCATTER * bool(recipes.ce[0] <= limit),
            searched=f"{rounded(low)} to {rounded(high)}",
            promised=recipes.ce_high[0],
            **values,
        )
    if c0 <= limit:
        return Message(
            "already_clean", "At C0 {c0:g} mg/L the water already meets the limit, so it needs no biochar.", c0=c0
        )
    template = "The least dose that keeps Ce under {limit:g} mg/L with {confidence:.0%} confidence is {recipe}."
    if dose <= low:
        template += " That is the least that was searched, so less may do."
    return Message("least_dose", template, **values)


def answer_to(request: Request, space: Space, recipes: Prediction) -> Message:
    """What the first recipe achieves, with which biochar and under which conditions."""
    if request.limit:
        return _on_the_dose(space, request.limit, request.confidence, recipes)
    estimates, unit = [recipes.q, recipes.low, recipes.high], "mg/g"
    if request.goal == "removal":
        estimates, unit = [balance.removal(q, ceilings(recipes.rows)) for q in estimates], "%"
    middle, low, high = (own[0] for own in estimates)
    return Message(
        "best_recipe",
        "The best recipe has a predicted {goal} of {result}, with {recipe}.",
        goal=request.goal,
        result=plain(with_interval(middle, low, high, unit, f"{request.confidence:.0%} interval")),
        recipe=_recipe(space, recipes),
    )
