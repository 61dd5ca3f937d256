"""The best recipes for a goal, ranked by a cautious estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sorbkit.analysis.players import with_values
from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import MATERIAL_ROLES, label, with_unit
from sorbkit.errors import InputError
from sorbkit.learning.predictor import Predictor
from sorbkit.planning.dosing import Limit, best_of_each, dose_range, highest_ce, least_doses, scan_at_cost
from sorbkit.planning.evidence import untried
from sorbkit.planning.search import SCORE, Score, distinct, search
from sorbkit.planning.space import Space, design_space
from sorbkit.tables.derived import column
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.presenting import input_name

GOALS = ("uptake", "removal", "dose")
# The lower end of this interval is the cautious estimate: three times in four the truth is better.
_CAUTION = 0.5
_AS_GOOD = 0.95
_NEVER_RUN = "never run at"
# Of the recipes on a trade-off, at most this many have their least dose found.
_MOST_ON_FRONT = 24


@dataclass(frozen=True)
class Request:
    """`limit` is the highest Ce allowed (mg/L); `cost` gives the price per unit of each input to trade off against."""

    goal: str = "uptake"
    limit: float | None = None
    vary: Mapping[str, object] = field(default_factory=dict)
    fix: Mapping[str, object] = field(default_factory=dict)
    cost: Mapping[str, float] = field(default_factory=dict)
    confidence: float = 0.9
    count: int = 5

    def __post_init__(self) -> None:
        if self.goal not in GOALS:
            raise InputError(f"there is no goal '{self.goal}'. Choose from: {', '.join(GOALS)}.")
        if (self.goal == "dose") != (self.limit is not None) or not (self.limit is None or self.limit > 0):
            raise InputError("the goal 'dose' and a positive --limit, the highest Ce allowed in mg/L, go together.")
        if self.count < 1:
            raise InputError("ask for at least one recipe.")


@dataclass(frozen=True, eq=False)
class Plan:
    """`window` is each knob's range that is about as good as the first recipe; `front` the trade-off against cost."""

    recipes: pd.DataFrame
    window: pd.DataFrame
    best_measured: pd.DataFrame
    front: pd.DataFrame | None
    reachable: bool
    remarks: list[str]


def _scorer(predictor: Predictor, goal: str) -> Score:
    def score(frame: pd.DataFrame) -> np.ndarray:
        low = predictor.predict(frame, _CAUTION)
        cautious = (low["q_low"] + 1e-6 * low["q_pred"]).to_numpy()
        return cautious if goal == "uptake" else np.nan_to_num(balance.removal(cautious, frame["ceiling"].to_numpy()))

    return score


def _window(space: Space, best: pd.DataFrame, predictor: Predictor, request: Request) -> pd.DataFrame:
    """For each knob alone, the unbroken range around the best recipe that keeps 95% of its result, or the limit."""
    windows = []
    for name, knob in space.knobs.items():
        if space.train.is_text(name):
            continue
        values = np.unique([*knob.at(np.linspace(0, 1, 41)), best[name].iloc[0]])
        if not knob.asked and space.materials is not None:
            same = space.train.frame[name][column(space.train.frame, "material").eq(column(best, "material").iloc[0])]
            values = values[~((values < same.min()) | (values > same.max())) | (values == best[name].iloc[0])]
        rows, at = (
            with_values(best.iloc[[0] * len(values)], name, values, space.train),
            np.searchsorted(values, best[name].iloc[0]),
        )
        predicted = predictor.predict(rows, request.confidence)
        result = predicted["q_pred" if request.goal == "uptake" else "removal_pred"].to_numpy()
        good = (
            highest_ce(rows, predicted["q_low"]) <= request.limit if request.limit else result >= _AS_GOOD * result[at]
        )
        stretch = values[good & (np.cumsum(~good) == np.cumsum(~good)[at])]
        windows.append(
            (
                label(name, space.train.basis),
                values[at],
                stretch.min(initial=values[at]),
                stretch.max(initial=values[at]),
            )
        )
    return pd.DataFrame(windows, columns=["input", "best", "from", "to"])


def _best_measured(space: Space, request: Request) -> tuple[pd.DataFrame, bool]:
    """The best run at the given settings if there is one, else the best of all; and which it is."""
    rows, comparable = space.train.frame, True
    if space.materials is not None:
        rows = rows[np.isin(space.train.groups["material"], space.materials.index)]
    for name, value in (space.fixed | space.assumed).items():
        same = rows[name] == value if space.train.is_text(name) else np.isclose(rows[name], value, rtol=0.02)
        rows, comparable = (rows[same], comparable) if same.any() else (rows, False)
    merit = rows["q"] if request.goal == "uptake" else rows["q"] / rows["ceiling"]
    if request.limit and (meets := highest_ce(rows, rows["q"]) <= request.limit).any():
        merit = -rows["dose"][meets]
    return rows.loc[[merit.fillna(-np.inf).idxmax()], [*space.shown, "q"]], comparable


def _space_for(train: Experiments, request: Request, cost: dict[str, float]) -> Space:
    if (request.goal != "uptake" and "ceiling" not in train.inputs) or (
        request.limit and not {"c0", "dose"} <= set(train.inputs)
    ):
        raise InputError(
            f"the goal '{request.goal}' needs a model fitted with C0 and the dose. Give them with --set, and fit again."
        )
    named = {input_name(text, train) for text in (*request.vary, *request.fix)}
    if request.limit and "dose" in {input_name(text, train) for text in request.fix}:
        raise InputError("the goal 'dose' finds the dose, so it cannot be fixed.")
    if any(train.is_text(name) for name in cost):
        raise InputError("a cost can be put on numeric inputs only.")
    needed = [name for name in (*cost, *(["dose"] if request.limit else [])) if name not in named]
    space = design_space(train, {**dict.fromkeys(needed), **request.vary}, request.fix)
    ranged = {input_name(text, train) for text, setting in request.vary.items() if setting not in (None, "")}
    if request.limit and "dose" not in ranged:
        return replace(space, knobs=space.knobs | {"dose": dose_range(train)})
    return space


def _leading(ranked: pd.DataFrame, cost: dict[str, float]) -> pd.DataFrame:
    """The rows that score higher than any which costs no more, the cheapest first, with their `cost`."""
    priced = ranked.assign(cost=sum(price * ranked[name] for name, price in cost.items())).dropna(subset="cost")
    priced = priced.sort_values(["cost", SCORE], ascending=[True, False], kind="stable")
    return priced[priced[SCORE] > priced[SCORE].cummax().shift(fill_value=-np.inf)]


def _best(
    space: Space, predictor: Predictor, request: Request, cost: dict[str, float]
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The recipes and the trade-off for the goals `uptake` and `removal`."""
    ranked = search(space, _scorer(predictor, request.goal), predictor.recipe.seed)
    return distinct(space, ranked, request.count), _leading(ranked, cost) if cost else None


def _least(
    space: Space, limit: Limit, request: Request, cost: dict[str, float]
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The recipes that meet a limit, or else the closest one; and the trade-off."""
    solved, candidates = least_doses(space, limit, request.count, limit.predictor.recipe.seed)
    meeting = solved[solved[SCORE] > 0]
    # The dose follows from the rest, so it does not make two recipes different.
    chosen = distinct(space.without("dose"), meeting, request.count) if len(meeting) else solved[:1]
    if not cost:
        return chosen, None
    scans = [limit.scanned(chosen, space.knobs["dose"])]
    if len(cheap := _leading(candidates, cost)):
        spread = np.unique(np.linspace(0, len(cheap) - 1, _MOST_ON_FRONT).round().astype(int))
        scans.append(scan_at_cost(space, limit, cheap.iloc[spread], cost))
    front = _leading(pd.concat([scan if "dose" in cost else best_of_each(scan) for scan in scans]), cost)
    # More spent on a recipe that needs no less dose buys nothing.
    return chosen, front[~((front[SCORE] > 0) & front["dose"].where(front[SCORE] > 0).duplicated())]


def _described(rows: pd.DataFrame, space: Space, predictor: Predictor, request: Request) -> pd.DataFrame:
    """The rows' settings and predictions, whether they were ever tried, and whether they meet the limit."""
    rows = rows.reset_index(drop=True)
    table = rows[space.shown].join(predictor.predict(rows, request.confidence))
    causes = untried(rows, space.train)
    notes = [
        "; ".join(filter(None, [notes, cause and f"{_NEVER_RUN} {cause}"]))
        for notes, cause in zip(table["notes"], causes, strict=True)
    ]
    table = table.assign(notes=notes, untested=table["untested"] | np.array(causes, bool))
    if request.limit:
        ce_high = highest_ce(rows, table["q_low"])
        table = table.assign(ce_high=ce_high, meets_limit=ce_high <= request.limit)
    return table


def optimize(predictor: Predictor, request: Request) -> Plan:
    """Several distinct recipes with their intervals, and what is needed to judge them."""
    cost = {input_name(text, predictor.train): price for text, price in request.cost.items()}
    space = _space_for(predictor.known, request, cost)
    if request.limit:
        chosen, leading = _least(space, Limit(predictor, request.limit, request.confidence), request, cost)
    else:
        chosen, leading = _best(space, predictor, request, cost)
    recipes, front = _described(chosen, space, predictor, request), None
    if leading is not None:
        front = _described(leading, space, predictor, request).assign(cost=leading["cost"].to_numpy())
    reachable = not request.limit or bool(recipes["meets_limit"].iloc[0])
    measured, comparable = _best_measured(space, request)
    window = _window(space, chosen, predictor, request) if reachable else pd.DataFrame()
    return Plan(recipes, window, measured, front, reachable, _remarks(space, request, recipes, reachable, comparable))


def _dose_remarks(space: Space, limit: float, recipes: pd.DataFrame, reachable: bool, confidence: float) -> list[str]:
    (low, high), first = space.knobs["dose"].ends, recipes.iloc[0]
    if not reachable:
        return [
            f"The goal is unreachable: no recipe with {low:.3g} to {high:.3g} g/L keeps Ce under {limit:g} mg/L with "
            f"{confidence:.0%} confidence. The closest, shown here, can promise {first['ce_high']:.3g} mg/L."
        ]
    if first["c0"] <= limit:
        return [f"At C0 {first['c0']:g} mg/L the water already meets the limit, so it needs no biochar."]
    found = (
        f"The least dose that keeps Ce under {limit:g} mg/L with {confidence:.0%} confidence is {first['dose']:g} g/L."
    )
    return [found + " That is the least that was searched, so less may do." * bool(first["dose"] <= low)]


def _remarks(space: Space, request: Request, recipes: pd.DataFrame, reachable: bool, comparable: bool) -> list[str]:
    remarks = _dose_remarks(space, request.limit, recipes, reachable, request.confidence) if request.limit else []
    if held := {
        name: value
        for name, value in space.assumed.items()
        if space.train.frame[name].nunique() > 1 and space.train.inputs[name] != "solute"
    }:
        values = ", ".join(with_unit(name, value) for name, value in held.items())
        remarks.append(f"Held at the table's most common value: {values}. Give your own with --fix.")
    if {"c0", "dose", "ceiling"} & set(space.knobs) and not request.limit:
        remarks.append(
            "Uptake always rises with C0 and falls with dose, and removal does the reverse: "
            "where they end up is no finding."
        )
    if space.materials is not None:
        remarks.append(
            "Properties cannot be set at will, "
            f"so the choice is among the table's real materials ({len(space.materials)}). "
            "Each is kept to the conditions that it was tested under, except those that you fix or vary."
        )
    elif (
        space.train.count("material") > 1
        and not set(space.knobs) & set(space.train.given(*MATERIAL_ROLES))
        and (recipes["level"].ne("row").all())
    ):
        remarks.append(
            "These recipes are for a new material, with its wider interval. "
            "Name one of the table's with --fix material=NAME."
        )
    if recipes["untested"].any():
        whose = "on that material" if space.materials is not None else "here"
        remarks.append(
            f"Recipes marked untested have settings that were never run {whose}, or never together. Confirm them first."
        )
    remarks += [
        f"The first was {note}." for note in recipes["notes"].iloc[0].split("; ") if note.startswith(_NEVER_RUN)
    ]
    cautions = (
        note for notes in recipes["notes"] for note in notes.split("; ") if note.startswith(("outside", "interval not"))
    )
    remarks += [f"Caution, {note}." for note in dict.fromkeys(cautions)]
    if not comparable:
        remarks.append(
            "No measured run has all the given settings, so the best measured run is only a loose comparison."
        )
    return remarks
