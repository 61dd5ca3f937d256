"""The section on coexisting ions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sorbkit.analysis.factors.coexisting import Interference, IonEffect
from sorbkit.chemistry.symbols import N, P, ion_formula
from sorbkit.experiments.series.coexisting import CONTROL, IonSeries
from sorbkit.experiments.series.families import Family, Relatives
from sorbkit.experiments.series.wording import with_its_unit
from sorbkit.report.laboratory.common import (
    ASSUMED,
    NO_SCATTER,
    RESPONSE_WORDS,
    about,
    replication,
    response_label,
    titled,
)
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import MOST_OVERLAID, Mark, Panel, Trace, plot
from sorbkit.system.display import counted, listed
from sorbkit.system.numbers import probability, significant, with_error, with_interval

_NO_CONTROL = (
    "there is no control, which is a flask with no other ion under the same conditions, so no change can be given. "
    "Add one as None, or at a concentration of 0."
)


def _concentration(series: IonSeries, value: float) -> str:
    return with_its_unit(series.amount, value) if series.amount and np.isfinite(value) else ""


def _by_ion(series: IonSeries, effects: list[IonEffect]) -> str:
    """`Ca²⁺ (−12% at 10 mM and −31% at 100 mM)`."""
    changes: dict[str, list[str]] = {}
    for effect in effects:
        at = _concentration(series, effect.concentration)
        changes.setdefault(ion_formula(effect.ion), []).append(
            f"{'+' * (effect.change > 0)}{significant(effect.change, 2)}%{f' at {at}' if at else ''}"
        )
    return listed(f"{ion} ({listed(own)})" for ion, own in changes.items())


def _says(result: Interference) -> str:
    series, response = result.series, RESPONSE_WORDS[result.series.response]
    if not result.effects:
        return (
            "the control's uptake is not above zero, so no change in % of it can be given."
            if series.has_control
            else _NO_CONTROL
        )
    if not result.is_tested:
        largest = _by_ion(series, [max(result.effects, key=lambda effect: abs(effect.change))])
        return f"the {response} changed most with {largest}. {NO_SCATTER}"
    real = [effect for effect in result.effects if effect.is_real]
    if not real:
        return f"no ion changed the {response} by more than the scatter of the replicates can explain."
    others = [ion for ion in dict.fromkeys(own.ion for own in result.effects) if all(ion != own.ion for own in real)]
    rest = f" With {listed(map(ion_formula, others))}, no difference from the control was shown." if others else ""
    return f"the {response} differed from the control with {_by_ion(series, real)}.{rest}"


def _panel(result: Interference, title: str, concentrations: list[str]) -> Panel:
    series, means = result.series, result.series.means(result.series.response)
    legends = np.array([_concentration(series, value) for value in series.amounts], object)
    ions = np.array(list(map(ion_formula, series.levels)), object)
    stars = np.array([""] * (len(ions) - len(result.effects)) + ["*" * own.is_real for own in result.effects], object)
    is_control = series.levels == CONTROL

    def bars(name: str, own: np.ndarray, colour: int | None, legend: str) -> Trace:
        more = {"error": means.sd[own], "counts": means.count[own], "notes": stars[own].tolist()}
        return Trace(name, Mark.BARS, ions[own], means.mean[own], colour, legend, **more)

    traces = [bars(CONTROL, is_control, None, "")] if series.has_control else []
    traces += [
        bars(name, own, at, name)
        for at, name in enumerate(concentrations)
        if (own := (legends == name) & ~is_control).any()
    ]
    if series.has_control:
        traces.append(Trace("Level of the control", Mark.LEVEL, ions[:1], means.mean[:1], None, dashes=1))
    return Panel("Coexisting ion", response_label(series), traces, title)


def _rows(result: Interference, name: str) -> Iterator[dict[str, object]]:
    series, means = result.series, result.series.means(result.series.response)
    effects = [None] * (len(series.levels) - len(result.effects)) + result.effects
    for at, effect in enumerate(effects):
        row: dict[str, object] = {
            "Series": name,
            "Ion": ion_formula(series.levels[at]),
            "Concentration": _concentration(series, series.amounts[at]) or None,
            response_label(series): with_error(means.mean[at], means.sd[at]),
            N: means.count[at],
        }
        if effect:
            row["Change (%)"] = with_interval(effect.change, effect.low, effect.high)
        if effect and result.is_tested:
            row |= {P: probability(effect.p), "Differs": "yes" if effect.is_real else "not shown"}
        yield row


def _parts(family: Family[IonSeries], results: list[Interference]) -> Iterator[Part]:
    yield " ".join(about(own, says=_says(result)) for own, result in zip(family.full_names, results, strict=True))
    amounts = sorted(
        (np.nan_to_num(value), _concentration(one, value))
        for one in family.members
        for value in one.amounts[one.levels != CONTROL]
    )
    concentrations = list(dict.fromkeys(words for _, words in amounts))
    panels = [_panel(result, name, concentrations) for result, name in zip(results, family.names, strict=True)]
    title = titled(f"Effect of coexisting ions on the {RESPONSE_WORDS[family.members[0].response]}", family)
    is_tested = any(result.is_tested for result in results)
    test = " The dashed line is the control." * any(one.has_control for one in family.members)
    test += f" * Differs from the control ({P} < 0.05, Dunnett's test)." * is_tested
    yield plot("coexisting_ions", "Coexisting ions", f"{title} {replication(family.members, 'Bars')}{test}", panels)
    rows = [row for result, name in zip(results, family.names, strict=True) for row in _rows(result, name)]
    borrowed = max(one.borrowed for one in family.members)
    notes = [
        f"Means ± SD. In brackets: the 95% interval. It and {P} allow for the number of comparisons." * is_tested,
        f"The experiment has no control of its own, so that is {counted(borrowed, 'flask')} of other series with the "
        "same conditions. A difference between days would show as an effect of every ion." * bool(borrowed),
        ASSUMED * any(result.assumed for result in results),
    ]
    frame = pd.DataFrame(rows).dropna(axis=1, how="all").fillna("")
    yield Table("Coexisting ions", frame, title, " ".join(filter(None, notes)), banded=True)


def ion_parts(results: list[Interference]) -> Iterator[Part]:
    of_series = {result.series: result for result in results}
    for family in Relatives(list(of_series)).overlays("material", MOST_OVERLAID):
        yield from _parts(family, [of_series[one] for one in family.members])
