"""What must be known before a response surface or its optimum is believed."""

import math
from collections.abc import Iterator

import numpy as np

from sorbkit.analysis.surfaces.canonical import Shape
from sorbkit.analysis.surfaces.optimum import Optimum
from sorbkit.analysis.surfaces.responses import Response
from sorbkit.analysis.surfaces.study import SurfaceStudy
from sorbkit.analysis.surfaces.terms import CURVATURE
from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.precipitation import share_in_words
from sorbkit.report.surfaces.wording import amount, difference, goal_in_words, on_aliases, p_in_words, settings_in_words
from sorbkit.system.display import listed
from sorbkit.system.messages import Message
from sorbkit.system.numbers import decimals
from sorbkit.system.remedies import Remedy

# The customary limits: the predicted R² should be this near the adjusted one, and the adequate precision above this.
_R2_GAP, _LEAST_PRECISION = 0.2, 4
_DIGITS = 4
# A screening design holds a full one in any three of its factors, or nearly.
_FEW_FACTORS = 3


def _on_the_error(study: SurfaceStudy, response: Response) -> Iterator[Message]:
    name, anova = response.variable.words, response.chosen.anova
    if not anova.residual.df:
        template = (
            "The model of {name} has a coefficient for every run, so nothing can be tested, and no interval given."
        )
        yield Message("saturated", template, name=name)
    elif not anova.residual.sum_of_squares:
        template = (
            "The equation passes through every value of {name} exactly, so there are no tests and no intervals. "
            "Measurements never do that: are these calculated values?"
        )
        yield Message("exact", template, name=name)
    elif not anova.pure_error.df:
        yield Message(
            "no_replicates",
            "No two runs of {name} have exactly the same settings, so lack of fit cannot be tested.",
            name=name,
        )
    elif not anova.pure_error.sum_of_squares:
        template = "The replicates of {name} are identical, so lack of fit cannot be tested. Were they run separately?"
        yield Message("identical_replicates", template, name=name)
    elif anova.lack_of_fit.is_significant:
        template = (
            "The model of {name} has a significant lack of fit ({p}): it misses the runs by more than the replicates' "
            "scatter explains, so its intervals may not hold.{worst}"
        )
        outliers = response.outlying_runs
        worst = f" It misses {study.runs.place(outliers)} most, which may be a slip or the polynomial's own fault."
        yield Message(
            "lack_of_fit", template, name=name, p=p_in_words(anova.lack_of_fit.p), worst=worst * bool(len(outliers))
        )


def _on_the_fit(study: SurfaceStudy, response: Response) -> Iterator[Message]:
    name, chosen = response.variable.words, response.chosen
    anova, quality = chosen.anova, chosen.quality
    if response.is_insignificant:
        why = f"is not significant ({p_in_words(anova.model.p)})" if anova.model.df else "has no term left"
        template = "The model of {name} {why}. Do not rely on it. {cause}"
        is_incomplete = anova.lack_of_fit.is_significant or response.aliasing.left_out
        cause = (
            "Terms that it lacks may hide real effects."
            if is_incomplete
            else "These runs do not show that the factors matter."
        )
        yield Message("not_significant", template, name=name, why=why, cause=cause)
    elif quality.adjusted_r2 - quality.predicted_r2 > _R2_GAP:
        template = (
            "The model of {name} predicts left-out runs much worse than it fits (predicted R² {predicted} against an "
            "adjusted {adjusted}). It may have too many terms, or a stray run."
        )
        figures = {"predicted": decimals(quality.predicted_r2, 2), "adjusted": decimals(quality.adjusted_r2, 2)}
        yield Message("poor_prediction", template, name=name, **figures)
    elif quality.adequate_precision < _LEAST_PRECISION:
        template = "The adequate precision of {name} is under {least}: its effects are small beside the noise."
        yield Message("low_precision", template, name=name, least=_LEAST_PRECISION)
    if len(chosen.outliers) and not anova.lack_of_fit.is_significant:
        rows = study.runs.place(response.outlying_runs)
        template = "In {rows}, {name} lies far from what the other runs give. Check the number, or repeat the run."
        yield Message("outlier", template, name=name, rows=rows)
    if anova.is_curved:
        template = (
            "The surface of {name} is curved: at the centre it is {size} {side} than the corners would give ({p}). The "
            "equation holds at the corners alone. Add axial runs, or run a Box–Behnken design, to find what lies "
            "between."
        )
        step = chosen.coefficients["Curvature"]
        size, side = difference(response.variable, abs(step), 3), "higher" if step > 0 else "lower"
        yield Message("curvature", template, name=name, size=size, side=side, p=p_in_words(anova.terms[CURVATURE].p))


def on_the_shape(study: SurfaceStudy, response: Response) -> Message | None:
    if (stationary := study.stationary(response)) is None:
        return None
    name, shape, where = response.variable.words, stationary.shape, ""
    if shape is Shape.PLANE:
        return Message(
            "plane", "The surface of {name} is nearly a plane: its curvature is within the error.", name=name
        )
    if shape is Shape.RIDGE:
        return Message("ridge", "The surface of {name} is a ridge: in one direction it has no curvature.", name=name)
    if stationary.point is not None and stationary.is_tested:
        factors = study.runs.factors
        settings = {own.header: own.actual(stationary.point[[at]])[0] for at, own in enumerate(factors)}
        moving = [factors[at] for at in study.region.moving if at in response.fit.polynomial.used_factors]
        where = f" at {settings_in_words(moving, settings, 3)}"
    elif stationary.point is not None:
        where = " outside the tested region"
    doubt = "" if stationary.is_sure else " Part of its curvature is within the error, so that shape is not certain."
    if shape is Shape.SADDLE:
        template = (
            "The surface of {name} is a saddle{where}: it rises in one direction and falls in another, so it has no "
            "true maximum or minimum.{doubt}"
        )
        return Message("saddle", template, name=name, where=where and f", whose level point is{where}", doubt=doubt)
    template = "The surface of {name} has a {shape}{where}.{doubt}"
    return Message(shape.value, template, name=name, shape=shape.value, where=where, doubt=doubt)


def is_a_warning(study: SurfaceStudy, response: Response, shape: Message) -> bool:
    """A saddle is, where an optimum is sought on it."""
    return shape.code == "saddle" and any(goal.variable == response.variable for goal in study.goals)


def _on_the_impossible(study: SurfaceStudy, response: Response) -> Iterator[Message]:
    variable, (least, most) = response.variable, study.extremes(response)
    best = study.optimum.predicted[variable.header].value if study.optimum else math.nan
    if response.is_share and most > 100:
        is_at_optimum = best > 100
        template = (
            "{place} the equation gives {name} {value}, which is over 100% and so impossible{unless}. A polynomial "
            "cannot level off: read it as nearly complete."
        )
        values = {
            "place": "At the optimum" if is_at_optimum else "In part of the region",
            "value": amount(variable, best if is_at_optimum else most, _DIGITS),
            "unless": " if that is a percentage" * (not variable.unit),
        }
        can_save = is_at_optimum and any(own.quantity in ("dose", "mass") for own in study.runs.factors)
        template += " A lower dose may do as well." * can_save
        example = {"goals": {variable.quantity or variable.name: "above:95", "dose": "min"}} if can_save else {}
        yield Message(
            "over_100", template, Remedy.SET_GOALS if can_save else None, name=variable.words, **values, **example
        )
    if least < 0 <= response.fit.measured.min() and (response.is_share or variable.quantity in ("q", "ce")):
        place = "At the optimum" if best < 0 else "In part of the region"
        template = "{place} the equation gives a negative {name}, which means only that there is next to none."
        yield Message("negative", template, place=place, name=variable.words)
    unit, flask = variable.known_unit, study.optimum_flask
    is_uptake = variable.quantity == "q" and unit and not unit.molar
    if unit and is_uptake and flask is not None and best * unit.factor > (ceiling := ceilings(flask)[0]):
        template = (
            "At the optimum the equation gives more {name} than the flask holds, {ceiling:.3g} mg/g. That is a removal "
            "over 100%, and so impossible."
        )
        yield Message("over_100", template, name=variable.words, ceiling=ceiling)


def _on_the_optimum(study: SurfaceStudy, optimum: Optimum) -> Iterator[Message]:
    if optimum.unmet:
        template = "No setting in the region meets every goal. The one shown comes nearest, and misses {goals}."
        yield Message("unreachable", template, goals=listed(map(goal_in_words, optimum.unmet)))
    if optimum.edges:
        ends = listed(f"the {'highest' if side > 0 else 'lowest'} {own.words}" for own, side in optimum.edges.items())
        template = (
            "The optimum is on the edge of the region, at {ends}. It is no peak: a better setting may lie beyond."
        )
        yield Message("edge", template, ends=ends)
    if optimum.is_outside:
        yield Message("extrapolated", "The optimum lies beyond every run of the design, and so is an extrapolation.")
    elif np.linalg.norm(optimum.coded[study.region.moving]) > _farthest(study) + 0.01:
        yield Message("corner", "The optimum lies towards a corner that no run reached. Confirm it before you use it.")
    with_goals = [goal.variable for goal in study.goals]
    if aimless := [own for own in study.runs.responses if own not in with_goals and own.quantity not in MEASUREMENTS]:
        template = "Only predicted, for want of a goal: {names}."
        yield Message("no_goal", template, names=listed(own.words for own in aimless))
    if optimum.idle:
        template = "No model with a goal has {names}, so choose what is cheapest there."
        yield Message("idle", template, names=listed(own.words for own in optimum.idle))
    for deposit in study.solids.deposits() if study.solids else ():
        assert study.solids
        template = (
            "At the optimum, {share} of the {solute} can precipitate as {solid}{assumed}. That is not adsorption."
        )
        values = {"solute": deposit.solute, "solid": deposit.solid, "assumed": deposit.assumed}
        yield Message("precipitation", template, share=share_in_words(study.solids.share), **values)


def _farthest(study: SurfaceStudy) -> float:
    return float(np.linalg.norm(study.runs.coded[:, study.region.moving], axis=1).max())


def _lacks_interactions(study: SurfaceStudy) -> bool:
    return any(not term.is_square for own in study.responses.values() for term in own.aliasing.biasing)


def cautions(study: SurfaceStudy) -> list[Message]:
    """What was left out of the table; then what bears on the optimum; then on each model."""
    found = [*study.runs.remarks]
    for response in study.responses.values():
        found += _on_the_impossible(study, response)
    found += _on_the_optimum(study, study.optimum) if study.optimum else ()
    for response in study.responses.values():
        shape = on_the_shape(study, response)
        found += [shape] if shape and is_a_warning(study, response, shape) else []
        found += [*_on_the_fit(study, response), *_on_the_error(study, response)]
    aliases = (
        own for response in study.responses.values() for own in on_aliases(response.aliasing, study.runs.factors)
    )
    found += {str(own): own for own in aliases if own.code != "left_out"}.values()
    if study.request.model == "quadratic" and len(study.runs.factors) > _FEW_FACTORS and _lacks_interactions(study):
        template = "If only two or three factors matter, analyse those alone: their interactions can then be estimated."
        found.append(Message("project", template, Remedy.NAME_VARIABLES))
    return found
