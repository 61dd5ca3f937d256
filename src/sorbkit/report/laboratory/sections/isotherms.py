"""The section on isotherms."""

from collections.abc import Iterator

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.experiments.series.families import Family
from sorbkit.report.laboratory.common import titled
from sorbkit.report.laboratory.fits import drawn_equations, fit_legend, fit_panel, fit_sentences, fit_table
from sorbkit.report.page import Part
from sorbkit.report.plots import plot

_OF_DOSES = " Its points come from varying the dose, so it is an isotherm only if the dose has no effect of its own."


def isotherm_parts(family: Family[FittedSeries], chosen: list[str]) -> Iterator[Part]:
    equations, of_doses = drawn_equations(family.members, chosen), family.members[0].varied == "dose"
    topic = "Dose isotherm" if of_doses else "Isotherm"
    several = topic + "s" * (len(family.members) > 1)
    yield fit_sentences(family) + _OF_DOSES * of_doses
    caption = f"{titled(several, family)} {fit_legend(family.members, equations)}"
    panel = fit_panel(family.members, family.names, equations)
    yield plot("dose_isotherms" if of_doses else "isotherms", several, caption, [panel])
    yield fit_table(f"{topic} fits", titled(f"{topic} equations", family, "for"), family)
