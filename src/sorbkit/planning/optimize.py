"""The best recipes for a goal, ranked by a cautious estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sorbkit.analysis.players import with_values
from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import label, with_unit
from sorbkit.errors import InputError
from sorbkit.learning.predictor import Predictor
from sorbkit.planning.search import Score, distinct, search
from sorbkit.planning.space import Space, design_space
from sorbkit.tables.derived import column
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.presenting import input_name

GOALS = ("uptake", "removal", "dose")
# The lower end of this interval is the cautious estimate: three times in four the truth is better.
_CAUTION = 0.5
_AS_GOOD = 0.95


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


def _highest_ce(frame: pd.DataFrame, q_low: pd.Series) -> np.ndarray:
    return np.asarray(balance.final_concentration(frame["c0"], q_low, frame["dose"]))


def _scorer(predictor: Predictor, request: Request) -> Score:
    def score(frame: pd.DataFrame) -> np.ndarray:
        low = predictor.predict(frame, request.confidence if request.limit else _CAUTION)
        if request.limit:  # any recipe that meets the limit beats any that does not
            ce = _highest_ce(frame, low["q_low"])
            return np.where(ce <= request.limit, 1 / frame["dose"] - 1e-9 * ce / request.limit / frame["dose"], -ce)
        cautious = (low["q_low"] + 1e-6 * low["q_pred"]).to_numpy()
        return (
            cautious
            if request.goal == "uptake"
            else np.nan_to_num(balance.removal(cautious, frame["ceiling"].to_numpy()))
        )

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
            _highest_ce(rows, predicted["q_low"]) <= request.limit if request.limit else result >= _AS_GOOD * result[at]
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
    if request.limit and (meets := _highest_ce(rows, rows["q"]) <= request.limit).any():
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
    return design_space(train, {**dict.fromkeys(needed), **request.vary}, request.fix)


def optimize(predictor: Predictor, request: Request) -> Plan:
    """Several distinct recipes with their intervals, and what is needed to judge them."""
    cost = {input_name(text, predictor.train): price for text, price in request.cost.items()}
    space = _space_for(predictor.known, request, cost)
    ranked = search(space, _scorer(predictor, request), predictor.recipe.seed)
    reachable = not request.limit or bool(ranked[" score"].iloc[0] > 0)

    def described(rows: pd.DataFrame) -> pd.DataFrame:
        table = rows[space.shown].join(predictor.predict(rows, request.confidence))
        if request.limit:
            table = table.assign(ce_high=_highest_ce(rows, table["q_low"]), meets_limit=reachable)
        return table.reset_index(drop=True)

    chosen = distinct(
        space,
        ranked[ranked[" score"] > 0] if request.limit and reachable else ranked,
        request.count if reachable else 1,
    )
    recipes, front = described(chosen), None
    if cost:
        priced = (
            ranked.assign(cost=sum(price * ranked[name] for name, price in cost.items()))
            .dropna(subset="cost")
            .sort_values("cost", kind="stable")
        )
        leading = priced[priced[" score"] > priced[" score"].cummax().shift(fill_value=-np.inf)]
        front = described(leading).assign(cost=leading["cost"].to_numpy())
    measured, comparable = _best_measured(space, request)
    window = _window(space, chosen, predictor, request) if reachable else pd.DataFrame()
    return Plan(recipes, window, measured, front, reachable, _remarks(space, request, recipes, reachable, comparable))


def _remarks(space: Space, request: Request, recipes: pd.DataFrame, reachable: bool, comparable: bool) -> list[str]:
    remarks = []
    if not reachable:
        remarks.append(
            f"The goal is unreachable: no recipe in this space keeps Ce under {request.limit:g} mg/L with "
            f"{request.confidence:.0%} "
            f"confidence. The closest, shown here, can promise {recipes['ce_high'].iloc[0]:.3g} mg/L."
        )
    if held := {name: value for name, value in space.assumed.items() if space.train.frame[name].nunique() > 1}:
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
            f"so the choice is among the table's real materials ({len(space.materials)})."
        )
    if recipes["untested"].any():
        remarks.append(
            "Recipes marked untested combine settings that were never run together; their intervals are wider. "
            "Confirm them first."
        )
    cautions = (
        note for notes in recipes["notes"] for note in notes.split("; ") if note.startswith(("outside", "interval not"))
    )
    remarks += [f"Caution, {note}." for note in dict.fromkeys(cautions)]
    if not comparable:
        remarks.append(
            "No measured run has all the given settings, so the best measured run is only a loose comparison."
        )
    return remarks
