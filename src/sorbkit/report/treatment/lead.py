"""The sentences that a treatment opens with."""

from collections.abc import Iterator

from sorbkit.chemistry.speciation.saturation import SLIGHT_SHARE
from sorbkit.planning.treatment.schemes import Scheme
from sorbkit.planning.treatment.treat import Answer, Design, Standing
from sorbkit.report.treatment.wording import OUT_OF_REACH, biochar_name, figure, with_span
from sorbkit.system.display import capitalised, counted, listed
from sorbkit.system.numbers import rounded


def duty(answer: Answer) -> str:
    """`Pb(II) from 20 to 0.1 mg/L`."""
    question = answer.question
    return listed(
        f"{name} from {rounded(question.feed[name])} to {rounded(question.limits[name])} mg/L"
        for name in question.exceeding
    )


def _needs(answer: Answer, design: Design) -> str:
    tank, two, bed = design.schemes
    name = biochar_name(design.biochar.rows.iloc[0], answer.predictor.known)
    if answer.ranked:
        name = f"the best of the run's {counted(len(answer.ranked.biochars), 'biochar')}, {name},"
    if not any(own.is_reachable for own in design.schemes):
        return f"{capitalised(name)} cannot be expected to bring {duty(answer)}: it would take {OUT_OF_REACH} g/L."
    called = f"{design.confidence:.0%} interval" if design.confidence else ""
    in_one, in_two = (
        with_span(own.once.dose, "g/L", OUT_OF_REACH, words) for own, words in ((tank, called), (two, ""))
    )
    lasts = f"lasts about {with_span(design.bed.life, 'bed volumes')}" if bed.is_reachable else "leaks almost at once"
    return (
        f"To bring {duty(answer)}, {name} needs {in_one} in one stirred tank, or {in_two} in two in counter-current; "
        f"{'by a measured column' if design.column else 'as a first estimate'}, a bed of it {lasts}."
    )


def _least(schemes: list[Scheme]) -> Iterator[str]:
    """What the scheme that uses the least comes to."""
    best = min(schemes, key=lambda own: own.once.dose.value)
    amounts = [f"{with_span(best.once.kg_per_day, 'kg a day')}"] if best.once.kg_per_day else []
    amounts += [f"{with_span(best.once.cost)} for each m³ at your prices"] if best.once.cost else []
    if amounts and best.is_reachable:
        names = "One tank uses", "Two tanks use", "The bed uses"
        yield f"{names[schemes.index(best)]} the least biochar: {listed(amounts)}."


def _precipitation(answer: Answer) -> Iterator[str]:
    for name, found in answer.solids.items():
        if found.solid and found.share >= SLIGHT_SHARE and name in answer.question.exceeding:
            does_it = found.dissolved <= answer.question.limits[name]
            yield (
                f"In this water{', in equilibrium with air,' * found.air_assumed} {name} would precipitate as "
                f"{found.solid}, leaving {figure(found.dissolved)} mg/L dissolved with no biochar at all"
                f"{', which meets the limit' * does_it}. That is not adsorption, and it would clog a bed: "
                f"{'settle or filter the water' if does_it else 'filter first, and ask again with what is left'}."
            )


def _width(design: Design) -> Iterator[str]:
    if len(design.assays):
        why = "The interval is too wide to act on" if design.confidence else "Nothing in the run supports an interval"
        of_own = "" if design.standing is Standing.DESCRIBED else " of your own batch"
        yield f"{why}: {counted(len(design.assays), 'assay')}{of_own}, listed below, would narrow it."


def lead(answer: Answer) -> list[str]:
    if (design := answer.design) is None:
        return ["The water already meets the limit, so it needs no biochar."]
    return [_needs(answer, design), *_precipitation(answer), *_least(design.schemes), *_width(design)]
