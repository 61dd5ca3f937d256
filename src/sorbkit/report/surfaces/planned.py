"""What a design that is still to be run can estimate."""

import math
from collections.abc import Iterator

from sorbkit.analysis.surfaces.terms import CURVATURE
from sorbkit.experiments.precipitation import share_in_words
from sorbkit.planning.designs.sheet import POWER, PlannedDesign
from sorbkit.report.surfaces.wording import amount, legend, on_aliases, terms_in_words
from sorbkit.system.display import counted
from sorbkit.system.messages import Message


def _on_the_levels(design: PlannedDesign) -> Iterator[Message]:
    for factor, coded in zip(design.factors, design.layout.coded.T, strict=True):
        if factor.categories or abs(coded).max() <= 1:
            continue
        settings = design.settings[factor.header]
        ends = {"least": amount(factor, settings.min()), "most": amount(factor, settings.max()), "name": factor.words}
        if factor in design.inscribed:
            template = (
                "Beyond your range of {name}, an axial run would be impossible or next to nothing. So the axial runs "
                "are at {least} and {most}, and the levels −1 and +1 lie inside, at {low} and {high}."
            )
            yield Message(
                "inscribed", template, low=amount(factor, factor.low), high=amount(factor, factor.high), **ends
            )
        else:
            yield Message("axial", "The axial runs of {name} lie beyond your range, at {least} and {most}.", **ends)


def _on_solids(design: PlannedDesign) -> Iterator[Message]:
    if (solids := design.solids) is None:
        return
    for deposit in solids.deposits():
        template = (
            "In {runs}, {share} of the {solute} can precipitate as {solid}{assumed}. That would pass for adsorption: "
            "lower the pH or C0, or run blanks without biochar."
        )
        runs = f"{deposit.rows.sum()} of the runs"
        values = {"solute": deposit.solute, "solid": deposit.solid, "assumed": deposit.assumed}
        yield Message("precipitation", template, runs=runs, share=share_in_words(solids.share[deposit.rows]), **values)


def _on_the_error(design: PlannedDesign) -> Iterator[Message]:
    pure, lack = design.pure_error_freedom, design.lack_of_fit_freedom
    if not pure + lack:
        yield Message(
            "saturated", "No run is left for the error, so nothing can be tested. Add centre runs or replicates."
        )
        return
    if pure and lack:
        template = "Lack of fit can be tested, with {lack} against {pure} of pure error."
        yield Message("lack_of_fit", template, lack=counted(lack, "degree of freedom", "degrees of freedom"), pure=pure)
    else:
        why = "the model has a coefficient for every setting" if pure else "no run is repeated"
        yield Message("no_lack_of_fit", "Lack of fit cannot be tested, since {why}.", why=why)
    if math.isfinite(effect := design.detectable_effect):
        template = (
            "A factor is found with a chance of {power:.0%} if going from its low to its high level changes the "
            "response by {effect:.1f} times the SD of replicates."
        )
        yield Message("power", template, power=POWER, effect=effect)


def design_remarks(design: PlannedDesign) -> list[Message]:
    factors, terms = design.factors, [term for term in design.polynomial.terms[1:] if term != CURVATURE]
    kinds = {
        "main effects": [term for term in terms if len(term.factors) == 1],
        "interactions": [term for term in terms if len(set(term.factors)) == 2],
        "squares": [term for term in terms if term.is_square],
    }
    estimated = "; ".join(f"the {kind} {terms_in_words(own, factors)}" for kind, own in kinds.items() if own)
    can_optimise = bool(kinds["squares"]) and not (design.aliasing.same or design.aliasing.left_out)
    use = "That is enough to find an optimum." if can_optimise else "That shows which factors matter."
    opening = Message(
        "design",
        "A {kind} design of {runs} in random order, {centre} of them at the centre: {legend}.",
        kind=design.kind.label,
        runs=counted(len(design.settings), "run"),
        centre=design.centre_runs or "none",
        legend=legend(factors),
    )
    return [
        opening,
        *_on_the_levels(design),
        *_on_solids(design),
        Message("estimates", "It can estimate {terms}. {use}", terms=estimated, use=use),
        *on_aliases(design.aliasing, factors),
        *_on_the_error(design),
    ]
