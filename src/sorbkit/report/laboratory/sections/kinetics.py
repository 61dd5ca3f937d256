"""The section on kinetics: the rate laws and the stages of diffusion."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.stages import Stage
from sorbkit.chemistry.catalogue import EQUATIONS
from sorbkit.chemistry.symbols import R2
from sorbkit.experiments.series.families import Family
from sorbkit.report.laboratory.common import from_to, plus_minus, response_label, titled
from sorbkit.report.laboratory.fits import (
    drawn_equations,
    fit_legend,
    fit_panel,
    fit_sentences,
    fit_table,
    with_its_unit,
)
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.system.numbers import decimals, rounded
from sorbkit.system.typeset import formula, typeset_unit

_WEBER_MORRIS = EQUATIONS["kinetics"]["weber_morris"]
_ROOT_OF_TIME = f"{formula('t^{0.5}')} ({typeset_unit('min^0.5')})"
# The dashes of a stage's line differ from those of the two rate laws beside it.
_STAGE_DASHES = 3
_ON_STAGES = (
    "Values are given ± their standard error. Any curve that levels off can be cut into stages, so they describe the "
    "uptake and prove no mechanism."
)


def _stage_panel(family: Family[FittedSeries]) -> Panel:
    traces = []
    for at, (one, name) in enumerate(zip(family.members, family.names, strict=True)):
        means = one.means("q")
        traces.append(Trace(name or "Measured", Mark.POINTS, np.sqrt(one.levels), means.mean, at, error=means.sd))
        for number, stage in enumerate(one.stages, 1):
            ends, title = stage.line.x[[0, -1]], f"{name} stage {number}".strip()
            traces.append(Trace(title, Mark.LINE, ends, stage.line.at(ends), at, "Weber–Morris stages", _STAGE_DASHES))
    return Panel(_ROOT_OF_TIME, response_label(family.members[0]), traces)


def _stage_table(family: Family[FittedSeries]) -> Table:
    frame = pd.DataFrame(
        {
            "Series": name,
            "Stage": number,
            "Time (min)": f"{rounded(stage.start, 4)} to {rounded(stage.end, 4)}",
            "Points": len(stage.line.x),
            with_its_unit(_WEBER_MORRIS, "kid"): plus_minus(stage.kid),
            with_its_unit(_WEBER_MORRIS, "c"): plus_minus(stage.c),
            R2: decimals(stage.line.r2, 4),
        }
        for name, one in zip(family.names, family.members, strict=True)
        for number, stage in enumerate(one.stages, 1)
    )
    caption = f"{titled('Weber–Morris stages', family, 'for')} In each, {formula(_WEBER_MORRIS.notation)}."
    return Table("Weber–Morris stages", frame, caption, _ON_STAGES, banded=True)


def _on_diffusion(stages: list[list[Stage]]) -> str:
    counts = from_to(list(map(len, stages)), str)
    sentence = f"The Weber–Morris plot has {counts} straight stage{'s' * (counts != '1')}"
    if all(len(own) > 1 or own[0].c.sign for own in stages):
        sentence += ", which misses the origin" * (counts == "1")
        return f"{sentence}, so diffusion within the particles does not alone set the rate throughout."
    if all(len(own) == 1 and not own[0].c.sign for own in stages):
        return f"{sentence}, whose intercept cannot be told from zero."
    return f"{sentence}."


def kinetic_parts(family: Family[FittedSeries], chosen: list[str]) -> Iterator[Part]:
    equations, stages = drawn_equations(family.members, chosen), [one.stages for one in family.members]
    is_uptake = not any(one.is_flat or one.fall for one in family.members)
    yield fit_sentences(family) + (f" {_on_diffusion(stages)}" if is_uptake else "")
    caption = f"{titled('Kinetics', family)} (a) {fit_legend(family.members, equations)} (b) The Weber–Morris plot."
    panels = [fit_panel(family.members, family.names, equations), _stage_panel(family)]
    yield plot("kinetics", "Kinetics", caption, panels)
    yield fit_table("Kinetic fits", titled("Rate laws", family, "for"), family)
    yield _stage_table(family)
