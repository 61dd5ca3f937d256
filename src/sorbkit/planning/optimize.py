"""The best recipes for a goal, ranked by a cautious estimate."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import label
from sorbkit.experiments.derived import column_or_gaps, with_derived
from sorbkit.experiments.table import Experiments
from sorbkit.planning.answers import answer_to
from sorbkit.planning.candidates import Candidates
from sorbkit.planning.dosing import (
    Limit,
    as_flasks,
    best_of_each,
    cheap_at_dose,
    dose_range,
    has_ratio_alone,
    least_doses,
)
from sorbkit.planning.evidence import never_run
from sorbkit.planning.flasks import without_flasks
from sorbkit.planning.plan import Plan, Request
from sorbkit.planning.remarks import (
    LOOSE_COMPARISON,
    RATIO_ALONE,
    UNTESTED_CODES,
    on_the_evidence,
    on_the_space,
)
from sorbkit.planning.search import Score, distinct, offered, search
from sorbkit.planning.solids import clearest, extents, on_the_chosen, on_the_left_out
from sorbkit.planning.space import Space, design_space, fixed_name
from sorbkit.planning.trade_off import costs, pareto_front, trade_off
from sorbkit.system.errors import InputError
from sorbkit.system.messages import log
from sorbkit.tables.typed_inputs import input_name
from sorbkit.tables.writing.own_terms import beside
from sorbkit.uncertainty.prediction import Prediction
from sorbkit.uncertainty.predictor import Predictor

# The lower end of this interval is the cautious estimate: three times in four the truth is better.
_CAUTION = 0.5
# Where cautious estimates are equal, as at zero, the estimate itself decides. Its weight is too small to do more.
_TIE_BREAK = 1e-6
# A window keeps this share of the best result: a loss of 5% is hard to tell from the error of a measurement.
_AS_GOOD = 0.95
# A window's ends are found to a fortieth of the knob's range.
_WINDOW_POINTS = 41
# A measured run has a given setting if it is within this share of it, as a measured C0 is of the nominal one.
_SAME_SETTING = 0.02


def _scorer(predictor: Predictor, goal: str) -> Score:
    """The cautious estimate of q (mg/g), or the removal (%) that it gives: 100·q/ceiling.

    Ranking by a lower bound keeps the search from settling where the model is merely unsure.
    """

    def score(frame: pd.DataFrame) -> np.ndarray:
        predicted = predictor.predict(frame, _CAUTION, noted=0)
        cautious = predicted.low + _TIE_BREAK * predicted.q
        return cautious if goal == "uptake" else np.nan_to_num(balance.removal(cautious, frame["ceiling"].to_numpy()))

    return score


def _window(space: Space, best: pd.DataFrame, predictor: Predictor, request: Request) -> pd.DataFrame:
    """For each knob alone, the unbroken range around the best recipe that keeps 95% of its result, or the limit.

    It ends where a solid would begin to form.
    """
    windows = []
    for name, knob in space.knobs.items():
        if space.train.is_text(name):
            continue
        chosen = best[name].iloc[0]
        values = np.unique([*knob.at(np.linspace(0, 1, _WINDOW_POINTS)), chosen])
        if not knob.asked and space.materials is not None:
            same_material = column_or_gaps(space.train.frame, "material").eq(column_or_gaps(best, "material").iloc[0])
            tested = space.train.frame[name][same_material]
            values = values[~((values < tested.min()) | (values > tested.max())) | (values == chosen)]
        rows = with_derived(best.iloc[[0] * len(values)].reset_index(drop=True).assign(**{name: values}))
        at = np.searchsorted(values, chosen)
        predicted = predictor.predict(rows, request.confidence, noted=0)
        result = predicted.q if request.goal == "uptake" else predicted.removal
        good = predicted.ce_high <= request.limit if request.limit else result >= _AS_GOOD * result[at]
        extent = extents(rows)
        good &= extent <= extent[at]
        # Two good values are in one unbroken stretch if as many bad ones come before each.
        bad_so_far = np.cumsum(~good)
        stretch = values[good & (bad_so_far == bad_so_far[at])]
        low, high = stretch.min(initial=values[at]), stretch.max(initial=values[at])
        windows.append((label(name, space.train.basis), values[at], low, high))
    return pd.DataFrame(windows, columns=["input", "best", "from", "to"])


def _best_measured(space: Space, request: Request) -> tuple[pd.DataFrame, bool]:
    """The best run at the given settings if there is one, else the best of all; and which it is.

    Runs in which a solid would form are passed over, as they are in the search.
    """
    rows, comparable = space.train.frame, True
    if space.materials is not None:
        rows = rows[np.isin(space.train.groups["material"], space.materials.descriptions.index)]
    # Labels come first: a run of another solute is no nearer for having the same C0.
    for name, value in sorted((space.fixed | space.assumed).items(), key=lambda own: not space.train.is_text(own[0])):
        same = rows[name] == value if space.train.is_text(name) else np.isclose(rows[name], value, rtol=_SAME_SETTING)
        rows, comparable = (rows[same], comparable) if same.any() else (rows, False)
    rows = rows[clearest(extents(rows))]
    merit = rows["q"] if request.goal == "uptake" else rows["q"] / rows["ceiling"]
    if request.limit:
        meets = balance.final_concentration(rows["c0"], rows["q"], rows["dose"]) <= request.limit
        if meets.any():
            merit = -rows["dose"][meets]
    return rows.loc[[merit.fillna(-np.inf).idxmax()], [*space.shown, "q"]], comparable


def _space_for(known: Experiments, request: Request) -> tuple[Space, dict[str, float]]:
    """And the price of each input that has one."""
    train = as_flasks(known) if request.limit and has_ratio_alone(known) else known
    cost = {input_name(text, train): price for text, price in request.cost.items()}
    if (request.goal != "uptake" and "ceiling" not in train.inputs) or (
        request.limit and not {"c0", "dose"} <= set(train.inputs)
    ):
        raise without_flasks(f"the goal '{request.goal}'", train)
    fixed = {fixed_name(text, train) for text in request.fix}
    named = fixed | {input_name(text, train) for text in request.vary}
    if request.limit and "dose" in fixed:
        raise InputError("dose_fixed", "the goal 'dose' finds the dose, so it cannot be fixed.")
    if any(train.is_text(name) for name in cost):
        raise InputError("cost_on_text", "a cost can be put on numeric inputs only.")
    needed = [name for name in (*cost, *(["dose"] if request.limit else [])) if name not in named]
    space = design_space(
        train, {**dict.fromkeys(needed), **request.vary}, request.fix, may_describe=bool(request.limit)
    )
    ranged = {input_name(text, train) for text, setting in request.vary.items() if setting not in (None, "")}
    if request.limit and "dose" not in ranged:
        c0 = (space.fixed | space.assumed).get("c0") or train.frame["c0"].median()
        space = replace(space, knobs=space.knobs | {"dose": dose_range(known, c0)})
    return space, cost


def _best(
    space: Space, predictor: Predictor, request: Request, prices: dict[str, float]
) -> tuple[Candidates, Candidates | None]:
    """The recipes and the trade-off for the goals `uptake` and `removal`."""
    score = _scorer(predictor, request.goal)
    ranked = search(space, score, predictor.spec.seed)
    if not prices:
        return distinct(space, ranked, request.count), None
    front = trade_off(space, ranked, score, prices)
    # Its dearest recipe was polished, and so may beat the search's best.
    return distinct(space, Candidates.joined(ranked, front[-1:]).best_first(), request.count), front


def _least(
    space: Space, limit: Limit, request: Request, prices: dict[str, float]
) -> tuple[Candidates, Candidates | None]:
    """The recipes that meet a limit, or else the closest one; and the trade-off."""
    solved, candidates = least_doses(space, limit, request.count, limit.predictor.spec.seed)
    meeting = solved[solved.score > 0]
    # The dose follows from the rest, so it does not make two recipes different.
    chosen = distinct(space.without("dose"), meeting, request.count) if len(meeting) else solved[:1]
    if not prices:
        return chosen, None
    scans = [limit.scanned(chosen, space.knobs["dose"])]
    if len(cheap := cheap_at_dose(space, limit, candidates, prices)):
        scans.append(limit.scanned(cheap, space.knobs["dose"]))
    tried = Candidates.joined(*(scan if "dose" in prices else best_of_each(scan) for scan in scans))
    front = pareto_front(tried, prices)
    # More spent on a recipe that needs no less dose buys nothing.
    meets = front.score > 0
    return chosen, front[~(meets & front.rows["dose"].where(meets).duplicated().to_numpy())]


def _predicted(recipes: Candidates, space: Space, predictor: Predictor, request: Request) -> Prediction:
    predicted = predictor.predict(recipes.rows, request.confidence)
    return replace(predicted, notes=predicted.notes.adding(*never_run(recipes, space, predictor.train)))


def _table(
    predicted: Prediction, space: Space, request: Request, prices: dict[str, float] | None = None
) -> pd.DataFrame:
    """The rows' settings and predictions, whether they were ever tried, whether they meet the limit, and their cost."""
    results = predicted.table().assign(untested=predicted.notes.rows_with(*UNTESTED_CODES))
    if request.limit:
        results = results.assign(meets_limit=predicted.ce_high <= request.limit)
    if prices:
        results = results.assign(cost=costs(predicted.rows, prices))
    return beside(predicted.rows[space.shown], results)


def optimize(predictor: Predictor, request: Request) -> Plan:
    """Several distinct recipes with their intervals, and what is needed to judge them."""
    space, prices = _space_for(predictor.known, request)
    if request.limit:
        limit = Limit(predictor, request.limit, request.confidence)
        chosen, leading = _least(space, limit, request, prices)
        if space.is_described and chosen.score[0] <= 0:  # so little is known that no dose is sure, but one is likely
            chosen, leading = _least(space, replace(limit, is_expected=True), request, prices)
        dose_curve = limit.curve(chosen.rows.head(1))
    else:
        chosen, leading = _best(space, predictor, request, prices)
        dose_curve = None
    recipes = _predicted(chosen, space, predictor, request)
    front = None if leading is None else _predicted(leading, space, predictor, request)
    reachable = not request.limit or bool(recipes.ce_high[0] <= request.limit)
    measured, comparable = _best_measured(space, request)
    is_by_ratio = bool(request.limit) and has_ratio_alone(predictor.train)
    if is_by_ratio:  # its C0 and dose were never stated
        measured = measured.drop(columns="dose").rename(columns={"c0": "ceiling"})
    warnings = list(on_the_chosen(chosen.rows))
    for warning in warnings:  # a caller who reads only the recipes must hear of it too
        log.warning(warning)
    return Plan(
        recipes=_table(recipes, space, request),
        window=_window(space, chosen.rows, predictor, request) if reachable else pd.DataFrame(),
        best_measured=measured,
        front=None if front is None else _table(front, space, request, prices),
        dose_curve=dose_curve,
        reachable=reachable,
        warnings=warnings,
        answer=answer_to(request, space, recipes),
        caveats=[
            *[RATIO_ALONE] * is_by_ratio,
            *on_the_space(space, request, recipes),
            *on_the_left_out(offered(space, predictor.spec.seed)),
            *on_the_evidence(space, recipes.notes),
            *([] if comparable else [LOOSE_COMPARISON]),
        ],
        request=request,
        train=predictor.train,
        varied=list(space.knobs),
        prices=prices,
        recipe_notes=recipes.notes,
        front_notes=None if front is None else front.notes,
    )
