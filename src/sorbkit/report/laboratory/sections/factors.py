"""The sections on pH, dose, temperature and any other single factor."""

from collections.abc import Iterator

import numpy as np

from sorbkit.analysis.curves.lines import LEVEL
from sorbkit.analysis.factors.differences import Replicates
from sorbkit.analysis.factors.warmth import Warmth
from sorbkit.analysis.laboratory import Laboratory
from sorbkit.chemistry.glossary import GLOSSARY, label
from sorbkit.chemistry.symbols import C0, CE, DELTA_G, DELTA_H, DELTA_S, KD, P, Q
from sorbkit.experiments.series.families import Family, Relatives
from sorbkit.experiments.series.series import Series
from sorbkit.experiments.series.wording import setting, words_and_unit
from sorbkit.report.laboratory.common import (
    RESPONSE_WORDS,
    about,
    measured,
    replication,
    response_label,
    titled,
    with_ci,
)
from sorbkit.report.laboratory.sections.materials import category_parts
from sorbkit.report.page import Part, Section
from sorbkit.report.plots import MOST_OVERLAID, Mark, Panel, plot
from sorbkit.system.display import listed
from sorbkit.system.numbers import probability, significant

_CANNOT_BE_SAID = (
    f"One {C0} at several temperatures gives no true {DELTA_G} or {DELTA_S}: {KD} = {Q}/{CE} changes with {C0} and the "
    f"dose, so it is no equilibrium constant. The apparent enthalpy, from the slope of ln {KD}, says whether warmth "
    f"helps at this {C0}, if the flasks reached equilibrium. It is not {DELTA_H}, which takes an isotherm at each of "
    "three temperatures."
)
_NO_EQUATION = {
    "time": f"No rate law was fitted. That takes four times, and an uptake above zero; {C0} and the dose give it from "
    "a removal.",
    "c0": "No isotherm was fitted. That takes an uptake above zero, and four settings with solute left over.",
}
_TRENDS = {1: "warmth helps", -1: "warmth hinders", 0: "the data show no steady effect of warmth"}


def _responses(members: list[Series]) -> list[str]:
    return [name for name in ("q", "removal") if any(one.means(name).is_known for one in members)]


def _extremes(series: Series, response: str) -> str:
    means, words = series.means(response).mean, RESPONSE_WORDS[response]
    unit = " mg/g" if response == "q" else "%"
    if significant(np.nanmax(means)) == significant(np.nanmin(means)):
        return f"the {words} was {significant(np.nanmax(means))}{unit} throughout"
    shown = np.array(list(map(significant, means)))
    highest, lowest = (
        f"{listed(setting(series.varied, float(level)) for level in series.levels[shown == own])} ({own}{unit})"
        for own in shown[[np.nanargmax(means), np.nanargmin(means)]]
    )
    return f"the {words} was highest at {highest} and lowest at {lowest}"


def _sentence(series: Series, whose: str, warmth: Warmth | None) -> str:
    # Only where the load changes do the uptake and the removal tell different stories.
    responses = _responses([series])[: 2 if series.varied in ("dose", "mass", "c0") else 1]
    sentence = about(whose, says="; ".join(_extremes(series, own) for own in responses) + ".")
    replicates = Replicates.of(series)
    # A control in duplicate says too little of the scatter for any difference to stand out from it.
    if np.median(replicates.counts) > 1 and (p := replicates.p) >= 1 - LEVEL:
        differences = f"The differences in the {RESPONSE_WORDS[series.response]}"
        sentence += f" {differences} are within the scatter of the replicates ({P} = {probability(p)}, ANOVA)."
    if warmth and (enthalpy := warmth.apparent_enthalpy):
        sentence += f" The apparent enthalpy is {with_ci(enthalpy)}: {_TRENDS[enthalpy.sign]}."
    elif warmth:
        sentence += " An apparent enthalpy takes three temperatures at which some solute is taken up and some is left."
    return sentence


def _parts(family: Family[Series], warmth: dict[Series, Warmth]) -> Iterator[Part]:
    first, members = family.members[0], list(zip(family.members, family.names, strict=True))
    factor = words_and_unit(first.varied)[0]
    yield " ".join(map(_sentence, family.members, family.full_names, map(warmth.get, family.members)))
    responses = _responses(family.members)
    panels = [
        Panel(
            label(first.varied, first.basis),
            response_label(first, response),
            [measured(one, response, Mark.JOINED_POINTS, name, at) for at, (one, name) in enumerate(members)],
            is_factor=True,
        )
        for response in responses
    ]
    shown = (
        "(a) the uptake and (b) the removal"
        if len(panels) > 1
        else f"the {'uptake' if 'q' in responses else 'removal'}"
    )
    caption = f"{titled(f'Effect of {factor} on {shown}', family)} {replication(family.members)}"
    yield plot(
        f"effect_of_{first.varied if first.varied in GLOSSARY else 'factor'}", f"Effect of {factor}", caption, panels
    )


def factor_sections(lab: Laboratory) -> list[Section]:
    """One for each factor: pH and the dose first, as papers have them."""
    of_dose = [one.against_dose() for one in lab.series if one.varied == "dose"]
    numeric = [one for one in (*lab.factors, *of_dose) if not one.is_of_categories and one.varied != "cycle"]
    warmth = {own.series: own for own in lab.warmth}
    by_factor: dict[str, list[Part]] = {"ph": [], "dose": []}
    for family in Relatives(numeric).overlays("material", MOST_OVERLAID):
        by_factor.setdefault(family.members[0].varied, []).extend(_parts(family, warmth))
    for compared in lab.categories:
        by_factor.setdefault(compared.series.varied, []).extend(category_parts(compared))
    for name in _NO_EQUATION.keys() & by_factor.keys():
        by_factor[name].append(_NO_EQUATION[name])
    if warmth:
        by_factor["temperature"].insert(0, _CANNOT_BE_SAID)
    return [Section(f"Effect of {words_and_unit(name)[0]}", parts) for name, parts in by_factor.items() if parts]
