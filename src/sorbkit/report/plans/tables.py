"""A plan's tables: for files, under the user's own headers; and for a reader, in words."""

import pandas as pd

from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import MATERIAL_ROLES, in_words, label
from sorbkit.experiments.derived import ceilings, column_or_gaps, with_derived
from sorbkit.experiments.notes import Notes
from sorbkit.planning.plan import Plan
from sorbkit.report.headers import for_a_page, leading
from sorbkit.tables.writing.own_terms import as_typed, kept_as

RECIPES, WINDOW, BEST_RUN, TRADE_OFF = "Recipes", "About as good", "Best measured run", "Trade-off"
# By goal, the columns of predictions that decide between recipes.
DECIDING = {
    "uptake": ["q_pred", "q_low", "q_high"],
    "removal": ["removal_pred", "removal_low", "removal_high"],
    "dose": ["dose", "ce_pred", "ce_high", "meets_limit"],
}
# The same for a run that was measured.
MEASURED = {"uptake": ["q_measured"], "removal": ["removal_measured"], "dose": ["dose", "ce_measured"]}
_WINDOW_HEADERS = {"input": "Input", "best": "In the first recipe", "from": "Lowest", "to": "Highest"}


def _with_row_names(best: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    source = plan.train.source
    if len(source.lanes) > 1 and pd.api.types.is_integer_dtype(best.index):  # an assay has a name already
        best = best.set_axis(source.row_names(best.index))
    return best.reset_index(names="Row")


def plan_tables(plan: Plan) -> dict[str, pd.DataFrame]:
    """The plan under the user's own headers."""
    tables = {
        RECIPES: as_typed(plan.recipes, plan.train),
        WINDOW: plan.window,
        BEST_RUN: _with_row_names(as_typed(plan.best_measured, plan.train), plan),
        TRADE_OFF: pd.DataFrame() if plan.front is None else as_typed(plan.front, plan.train),
    }
    return {name: table for name, table in tables.items() if len(table)}


def with_removal_interval(recipes: pd.DataFrame) -> pd.DataFrame:
    ceiling = ceilings(with_derived(recipes))
    bounds = {f"removal_{end}": balance.removal(recipes[f"q_{end}"].to_numpy(), ceiling) for end in ("low", "high")}
    return recipes.assign(**bounds)


def best_run(plan: Plan) -> pd.DataFrame:
    """With the removal and the Ce that follow from its q."""
    run = with_derived(plan.best_measured)
    q, c0, dose = (column_or_gaps(run, name).to_numpy(float) for name in ("q", "c0", "dose"))
    return plan.best_measured.drop(columns="q").assign(
        q_measured=q,
        removal_measured=balance.removal(q, ceilings(run)),
        ce_measured=balance.final_concentration(c0, q, dose),
    )


def is_priced_as_it_is(plan: Plan) -> bool:
    """Whether the cost is just the setting of one input."""
    return list(plan.prices.values()) == [1]


def _in_order(frame: pd.DataFrame, deciding: list[str], plan: Plan) -> pd.DataFrame:
    """What decides, the material, what was varied and the other conditions; then the rest, but nothing empty."""
    # An input that bears a result's name was renamed.
    varied, given = (
        [kept_as(name) if kept_as(name) in frame else name for name in names]
        for names in (plan.varied, plan.train.given("solute", "condition"))
    )
    first = [*deciding, "material", *varied, "untested", *given]
    last = ["study", *plan.train.named(*MATERIAL_ROLES), "notes"]
    ordered = leading(frame, [*first, *(name for name in frame if name not in last)])
    filled = ordered.loc[:, (ordered.notna() & (ordered != "")).any()]
    return for_a_page(filled.rename(columns=lambda name: label(name, plan.train.basis)))


def _recipes_in_words(recipes: pd.DataFrame, notes: Notes, plan: Plan, *beside: str) -> pd.DataFrame:
    goal = plan.request.goal
    recipes = with_removal_interval(recipes) if goal == "removal" else recipes
    return _in_order(recipes.assign(notes=notes.texts(in_words)), [*DECIDING[goal], *beside], plan)


def tables_in_words(plan: Plan) -> dict[str, pd.DataFrame]:
    """The same tables in the glossary's words and units, with the deciding column first."""
    tables = {
        RECIPES: _recipes_in_words(plan.recipes, plan.recipe_notes, plan),
        WINDOW: plan.window.rename(columns=_WINDOW_HEADERS),
        BEST_RUN: _in_order(_with_row_names(best_run(plan), plan), MEASURED[plan.request.goal], plan),
    }
    if plan.front is not None and plan.front_notes is not None:
        front = plan.front.drop(columns="cost") if is_priced_as_it_is(plan) else plan.front
        tables[TRADE_OFF] = _recipes_in_words(front, plan.front_notes, plan, "cost", *plan.prices)
    return {name: table for name, table in tables.items() if len(table)}
