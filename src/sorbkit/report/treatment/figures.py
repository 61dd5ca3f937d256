"""A treatment's figures."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.ranking import Ranked
from sorbkit.planning.treatment.schemes import MOST_DOSE
from sorbkit.planning.treatment.tanks import dose_curves
from sorbkit.planning.treatment.treat import Answer, Design
from sorbkit.report.page import Chart
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.report.treatment.wording import TITLES
from sorbkit.system.errors import InputError
from sorbkit.system.numbers import rounded

_DOSE = "Biochar (g/L)"
# As many as can be named along an axis.
_MOST_RANKED = 12


def _trace(name: str, mark: Mark, x: np.ndarray, doses: list[Bounded], colour: int = 0, legend: str = "") -> Trace:
    """What is out of reach is left out, and an interval that reaches beyond is cut off there."""
    value, low, high = np.array([list(vars(dose).values()) for dose in doses]).T
    value, is_beyond = np.where(value <= MOST_DOSE, value, np.nan), low > MOST_DOSE
    low, high = (np.where(is_beyond, np.nan, np.minimum(end, MOST_DOSE)) for end in (low, high))
    return Trace(name, mark, x, value, colour, legend, low=low, high=high)


def _intervals(design: Design, shown_as: str) -> str:
    if not design.confidence:
        return ""
    return f" {shown_as} are {design.confidence:.0%} intervals, cut off at {MOST_DOSE:g} g/L."


def comparison_chart(design: Design) -> Chart:
    names = np.array([TITLES[own.kind] for own in design.schemes], object)
    reused = [own.reused.dose for own in design.schemes if own.reused]
    traces = [
        _trace(
            "Used once", Mark.POINTS, names, [own.once.dose for own in design.schemes], 0, "Used once" * bool(reused)
        )
    ]
    if design.reusing:
        name = f"Used {design.reusing.cycles} times"
        traces.append(_trace(name, Mark.POINTS, names, reused, 1, name))
    caption = f"The fresh biochar that each scheme uses.{_intervals(design, 'Bars')}"
    return plot("schemes", "Schemes", caption, [Panel("", _DOSE, traces, log_y=True)])


def tank_chart(answer: Answer, design: Design) -> Chart:
    solute = design.tanks.deciding
    curves = dose_curves(design.sorbents, answer.question, solute, design.confidence)
    limit = np.array([answer.question.limits[solute]])
    panels = [
        Panel(
            f"Limit of {solute} (mg/L)",
            _DOSE,
            [
                _trace("Dose", Mark.LINE, curves.limits, doses, colour),
                _trace("At the limit", Mark.POINTS, limit, [scheme.once.dose], colour),
            ],
            TITLES[scheme.kind],
            log_x=True,
            log_y=True,
        )
        for colour, (scheme, doses) in enumerate(zip(design.schemes, (curves.single, curves.double), strict=False))
    ]
    caption = f"The dose that any limit of {solute} would need. The point is your own limit, {rounded(limit[0])} mg/L."
    return plot("tanks", "Tanks", caption + _intervals(design, "Bands"), panels)


def _bed_traces(answer: Answer, curves: dict[str, pd.DataFrame], solute: str) -> Iterator[Trace]:
    for dashes, (name, curve) in enumerate(curves.items()):
        outlet = answer.question.feed[solute] * curve[solute].to_numpy()
        yield Trace(name, Mark.LINE, curve.index.to_numpy(), outlet, 0, name, dashes)
    if limit := answer.question.limits.get(solute):
        yield Trace("Limit", Mark.LEVEL, np.zeros(1), np.array([limit]), None, "Limit", 3)


def bed_chart(answer: Answer, design: Design) -> Chart:
    life, solutes = design.bed.life, list(answer.question.feed)
    lives = {"Best estimate": life.value, "Short life": life.low, "Long life": life.high}
    curves = {}
    for name in (name for name in lives if np.isfinite(lives[name])):
        with suppress(InputError):  # a front too sharp to be drawn does not cost the report
            curves[name] = design.bed.curve(lives[name], answer.question)
    panels = [
        Panel("Bed volumes", "Outlet (mg/L)", list(_bed_traces(answer, curves, name)), name, from_zero=False)
        for name in solutes
    ]
    ends = f", and for the ends of the {design.confidence:.0%} interval of its life" if design.confidence else ""
    rivals = " The life ends when any one solute passes its limit, so the others' curves may lie in another order."
    caption = f"The bed's outlet, simulated for the best estimate{ends}.{rivals * (len(solutes) > 1)}"
    return plot("bed", "Bed", caption, panels)


def ranking_chart(design: Design, ranked: Ranked) -> Chart:
    best = ranked.biochars.head(_MOST_RANKED)
    labels = best["material"].fillna("") if "material" in best else [""] * len(best)
    names = np.array([f"{rank}. {label}".strip() for rank, label in enumerate(labels, 1)], object)
    doses = [Bounded(*own) for own in best[["dose", "dose_low", "dose_high"]].to_numpy()]
    caption = f"The dose in one stirred tank, for the first {len(best)} biochars.{_intervals(design, 'Bars')}"
    return plot(
        "ranking", "Ranking", caption, [Panel("", _DOSE, [_trace("Dose", Mark.POINTS, names, doses)], log_y=True)]
    )
