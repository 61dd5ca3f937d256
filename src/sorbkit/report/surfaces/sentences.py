"""A response surface's answers in words."""

import math

import numpy as np

from sorbkit.analysis.surfaces.contest import Contest, Winner, to_believe
from sorbkit.analysis.surfaces.optimum import Optimum
from sorbkit.analysis.surfaces.responses import Response
from sorbkit.analysis.surfaces.study import SurfaceStudy
from sorbkit.analysis.surfaces.terms import CURVATURE
from sorbkit.chemistry.glossary import in_words
from sorbkit.chemistry.symbols import R2
from sorbkit.report.surfaces.wording import (
    amount,
    difference,
    goal_in_words,
    model_in_words,
    p_in_words,
    predicted_in_words,
    settings_in_words,
    terms_in_words,
)
from sorbkit.system.display import capitalised, counted, listed
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.numbers import decimals, rounded
from sorbkit.system.remedies import Remedy

_MOST_NAMED = 3


def on_the_optimum(study: SurfaceStudy, optimum: Optimum) -> str:
    goals, settings = listed(map(goal_in_words, study.goals)), settings_in_words(study.runs.factors, optimum.settings)
    called = f"{study.request.confidence:.0%} prediction interval"
    results = listed(
        f"{own.variable.words} {predicted_in_words(own.variable, optimum.predicted[header], called * (not at))}"
        for at, (header, own) in enumerate(study.responses.items())
    )
    if optimum.unmet:
        missed = listed(map(goal_in_words, [own for own in optimum.unmet if own.is_condition] or study.goals))
        return f"Nothing in the region gives {missed}. The nearest is {settings}, with {results}."
    if sum(not goal.is_condition for goal in study.goals) > 1:
        desirability = decimals(optimum.desirability, 2)
        return f"The best compromise between {goals} is {settings}, with {results}. Its desirability is {desirability}."
    return f"For {goals}, take {settings}. The surface predicts {results}."


def on_the_model(response: Response) -> str:
    chosen, factors = response.chosen, response.fit.polynomial.factors
    quality, anova = chosen.quality, chosen.anova
    model = "reduced model" if response.is_reduced else model_in_words(response.fit.polynomial)
    says = f"For {response.variable.words}, the {model} has {R2} {decimals(quality.r2, 3)}"
    if math.isfinite(quality.predicted_r2):
        says += f", and {decimals(quality.predicted_r2, 3)} on runs that it has not seen"
    if anova.is_curved:
        says += ", but the response is curved in a way that this design cannot describe"
    elif anova.lack_of_fit.is_significant:
        says += f", but a significant lack of fit ({p_in_words(anova.lack_of_fit.p)})"
    elif anova.lack_of_fit.p >= 0 and not response.is_doubtful:  # a stray replicate hides any lack of fit
        says += f", with no significant lack of fit ({p_in_words(anova.lack_of_fit.p)})"
    rows = sorted(anova.terms.items(), key=lambda pair: -pair[1].sum_of_squares)
    mains = [factors[term.factors[0]].words for term, row in rows if len(term.factors) == 1 and row.is_significant]
    return f"{says}." + (f" The largest significant main effects: {', '.join(mains[:_MOST_NAMED])}." if mains else "")


def on_the_doubts(study: SurfaceStudy, response: Response) -> str:
    """Why the model of a doubtful response cannot be taken as it is."""
    name, anova, says = response.variable.words, response.chosen.anova, []
    if response.is_insignificant:
        why = f"is not significant ({p_in_words(anova.model.p)})" if anova.model.df else "has no term left"
        has_goal = study.optimum and any(goal.variable == response.variable for goal in study.goals)
        says.append(f"The model of {name} {why}: do not rely on it{', nor on the optimum' if has_goal else ''}.")
    if len(response.outlying_runs):
        cause = ", by a slip or by the polynomial's own fault" * anova.lack_of_fit.is_significant
        says.append(
            f"In {study.runs.place(response.outlying_runs)}, {name} lies far from what the other runs give{cause}: "
            "check that before you use the surface."
        )
    return " ".join(says)


def on_the_best_run(study: SurfaceStudy) -> list[str]:
    if study.best_run is None:
        return []
    values = study.runs.values
    run = values.iloc[study.best_run]
    results = [
        f"{own.words} {amount(own, run[own.header], 4)}"
        for own in study.runs.responses
        if not math.isnan(run[own.header])
    ]
    settings = settings_in_words(study.runs.factors, run.to_dict())
    place = study.runs.place(np.array([study.best_run]))
    return [f"The best measured run, in {place}, had {listed(results)} at {settings}."]


def on_the_reduction(response: Response) -> str:
    full, kept = response.full.fit.polynomial, response.reduced.fit.polynomial
    if not (dropped := [term for term in full.terms if term not in kept.terms]):
        return "Reduction drops nothing: each term is significant, or is part of one that is."
    rows = response.reduced.anova.terms
    says = f"Reduction drops {terms_in_words(dropped, full.factors)}"
    if parents := [term for term, row in rows.items() if row.p >= 0 and not row.is_significant and term != CURVATURE]:
        says += f", and keeps {terms_in_words(parents, full.factors)} only for the hierarchy"
    used = "reduced" if response.is_reduced else "full"
    return f"{says}. The optimum and the figures are those of the {used} model."


def contest_verdict(study: SurfaceStudy, contest: Contest) -> str:
    assert study.uptake
    variable = study.uptake.variable
    surface, isotherm = (
        difference(variable, contest.rmse(contest.by_surface), 2),
        rounded(contest.rmse(contest.by_isotherm), 2),
    )
    advice = {
        Winner.SURFACE: "Believe the surface, within the tested region.",
        Winner.ISOTHERM: "Believe the isotherm model, which also keeps to the mass balance.",
        Winner.NEITHER: "The runs show neither to be better: believe what they agree on, and confirm the rest.",
    }[to_believe(study.uptake, contest)]
    if study.uptake.is_doubtful and to_believe(study.uptake, contest) is Winner.NEITHER:
        flaw = "it is not significant" if study.uptake.is_insignificant else "a run lies far from it"
        advice = f"That does not vouch for the surface, since {flaw}."
    says = (
        f"On the same {counted(len(contest.runs), 'left-out run')}, the RMSE of {variable.words} is {surface} for the "
        f"surface and {isotherm} for the isotherm model. {advice}"
    )
    if math.isfinite(contest.at_optimum):
        says += f" At the optimum the isotherm model predicts {amount(variable, contest.at_optimum, 3)}."
    return says


def why_no_contest(refusal: InputError) -> Message:
    says = "The isotherm model was not fitted beside the surface"
    if refusal.code == "removal_only":
        template, constants = (
            says + ": to turn the removal into q, it needs the {lacking}.",
            refusal.values["constants"],
        )
        return Message(
            "no_contest",
            template,
            Remedy.STATE_CONSTANTS,
            constants=constants,
            lacking=listed(map(in_words, constants)),
        )
    if refusal.code in ("too_few_runs", "too_few_rows"):
        return Message("no_contest", says + ": too few runs can be left out.")
    return Message("no_contest", says + ", since the runs cannot be read as flasks as they are.", Remedy.SEE_READING)


def lead(study: SurfaceStudy) -> list[str]:
    """Doubts come first, since all that follows rests on the models."""
    found = [on_the_doubts(study, own) for own in study.responses.values() if own.is_doubtful]
    found += [on_the_optimum(study, study.optimum)] if study.optimum else []
    found += map(on_the_model, study.responses.values())
    return found + ([contest_verdict(study, study.contest)] if isinstance(study.contest, Contest) else [])


def subtitle(study: SurfaceStudy) -> str:
    runs = study.runs
    blocks = f" in {runs.blocks.max() + 1} blocks" * bool(runs.blocks.any())
    kind = capitalised(runs.kind) if runs.kind else "No standard design"
    return f"{kind}: {counted(len(runs.factors), 'factor')}, {counted(len(runs), 'run')}{blocks}"
