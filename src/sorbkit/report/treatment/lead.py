"""The sentences that a treatment opens with."""

import math
from collections.abc import Iterator

from sorbkit.chemistry.speciation.saturation import SLIGHT_SHARE
from sorbkit.planning.treatment.schemes import Scheme
from sorbkit.planning.treatment.treat import Answer, Design, Standing
from sorbkit.report.treatment.wording import OUT_OF_REACH, biochar_name, figure, with_span
from sorbkit.system.display import capitalised, counted, listed
from sorbkit.system.numbers import rounded

# Schemes whose doses are within this factor are not told apart.
_AS_GOOD = 1.1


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
        name = f"the best of the table's {counted(len(answer.ranked.biochars), 'biochar')}, {name},"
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
    """What the scheme that uses the least comes to, with reuse if there is any."""
    uses = [own.reused or own.once for own in schemes]
    best = min(uses, key=lambda own: own.dose.value)
    amounts = [f"{with_span(best.kg_per_day, 'kg a day')}"] if best.kg_per_day else []
    amounts += [f"a cost of {with_span(best.cost)} for each m³ at your prices"] if best.cost else []
    if amounts and math.isfinite(best.dose.value):
        names = zip(("one tank", "two tanks", "the bed"), uses, strict=True)
        least = [name for name, own in names if own.dose.value <= _AS_GOOD * best.dose.value]
        yield capitalised(
            f"{'with reuse, ' * bool(schemes[0].reused)}the least biochar is used by {' or '.join(least)}: "
            f"{listed(amounts)}."
        )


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
        why = "The interval is too wide to act on" if design.confidence else "Nothing in the model supports an interval"
        helps = "narrow it" if design.confidence else "give one"
        of_own = "" if design.standing is Standing.DESCRIBED else " of your own batch"
        yield f"{why}: {counted(len(design.assays), 'assay')}{of_own}, listed below, would {helps}."
    elif design.is_too_wide:
        yield (
            "The interval is wide, but an assay already stands near this dose, so more would hardly narrow it: it is "
            "mostly the scatter of the table's own flasks. Design for its upper end."
        )


def lead(answer: Answer) -> list[str]:
    if (design := answer.design) is None:
        solutes = listed(answer.question.limits or ["each solute"])
        return [f"The water already meets the limit for {solutes}, which therefore needs no biochar."]
    solids = list(_precipitation(answer))  # beside a precipitate, no scheme is recommended
    return [_needs(answer, design), *(solids or _least(design.schemes)), *_width(design)]
