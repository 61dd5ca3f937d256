"""The section on reuse."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sorbkit.analysis.factors.reuse import Reuse
from sorbkit.chemistry.symbols import QMAX, N
from sorbkit.experiments.series.families import Family, Relatives
from sorbkit.experiments.series.series import Series
from sorbkit.report.laboratory.common import (
    RESPONSE_WORDS,
    about,
    mean_columns,
    measured,
    replication,
    response_label,
    titled,
    with_ci,
)
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import MOST_OVERLAID, Mark, Panel, Trace, plot
from sorbkit.system.display import listed
from sorbkit.system.numbers import decimals, rounded, significant, with_error, with_interval

_DESORPTION = "Desorption (%)"
# A removal, in %.
_NEARLY_ALL = 99
_ON_CAPACITY = (
    f"The loss of {QMAX} is worked out with the Langmuir isotherm of the fresh material, whose affinity is taken not "
    "to change. It exceeds the loss in the flask, where the solute that is left over drives the uptake."
)


def _says(result: Reuse) -> str:
    series, response = result.series, RESPONSE_WORDS[result.series.response]
    first, last = (rounded(series.levels[at]) for at in (0, -1))
    if not result.last:
        return f"nothing was taken up in cycle {first}."
    says = f"the {response} in cycle {last} was {with_ci(result.last)} of that in cycle {first}."
    if (result.series.means("removal").mean[:2] > _NEARLY_ALL).all():
        says += " While nearly all of the solute is removed, a loss of capacity can hardly show."
    if loss := result.loss:
        change = (
            f"gain per cycle is {with_ci(loss.times(-1, '%'))}"
            if loss.sign < 0
            else f"loss per cycle is {with_ci(loss)}"
        )
        says += f" The {change}."
    if loss and not loss.sign:
        is_real = result.last.high < 100
        says += (
            f" {'So the loss is real, but' if is_real else 'So either there is no loss, or'} it is no constant share."
        )
    if result.capacity_loss:
        says += f" The loss of capacity, {QMAX}, is {with_ci(result.capacity_loss)} per cycle."
    if result.desorption.is_known:
        ends = dict.fromkeys(np.flatnonzero(np.isfinite(result.desorption.mean))[[0, -1]])
        values = (f"{significant(result.desorption.mean[at])}% in cycle {rounded(series.levels[at])}" for at in ends)
        says += f" The desorption was {listed(values)}."
    return says


def _panels(family: Family[Series], results: list[Reuse]) -> list[Panel]:
    first, named = family.members[0], list(enumerate(zip(results, family.names, strict=True)))
    bars = [measured(own.series, first.response, Mark.BARS, name, at) for at, (own, name) in named]
    desorbed = [
        Trace(name, Mark.BARS, own.series.levels, own.desorption.mean, at, name, error=own.desorption.sd)
        for at, (own, name) in named
        if own.desorption.is_known
    ]
    return [Panel("Cycle", response_label(first), bars), *([Panel("Cycle", _DESORPTION, desorbed)] * bool(desorbed))]


def _by_cycle(result: Reuse, name: str) -> pd.DataFrame:
    series, desorption = result.series, result.desorption
    means = mean_columns(series)
    if desorption.is_known:
        means[_DESORPTION] = list(map(with_error, desorption.mean, desorption.sd))
    return pd.DataFrame(
        {
            "Series": name,
            "Cycle": list(map(rounded, series.levels)),
            N: series.means(series.response).count,
            **means,
            "Of the first cycle (%)": [decimals(value, 1) for value in result.retained],
        }
    )


def _losses(family: Family[Series], results: list[Reuse]) -> Iterator[Table]:
    headers = f"Loss of {RESPONSE_WORDS[family.members[0].response]} (% per cycle)", f"Loss of {QMAX} (% per cycle)"
    frame = pd.DataFrame(
        {"Series": name or str(family.subject) or own.series.name}
        | {
            header: with_interval(loss.value, loss.low, loss.high)
            for header, loss in zip(headers, (own.loss, own.capacity_loss), strict=True)
            if loss
        }
        for own, name in zip(results, family.names, strict=True)
        if own.loss
    )
    if len(frame):
        note = "In brackets: the 95% confidence interval. Each cycle is taken to lose the same share."
        note += f" {_ON_CAPACITY}" * (headers[1] in frame)
        yield Table("Loss per cycle", frame, titled("Loss per cycle", family, "for"), note)


def _parts(family: Family[Series], results: list[Reuse]) -> Iterator[Part]:
    yield " ".join(about(own, says=_says(result)) for own, result in zip(family.full_names, results, strict=True))
    panels, response = _panels(family, results), RESPONSE_WORDS[family.members[0].response]
    shown = f"(a) the {response} and (b) the desorption" if len(panels) > 1 else f"the {response}"
    caption = f"{titled(f'Reuse: {shown}', family)} {replication(family.members, 'Bars')}"
    yield plot("reuse", "Reuse", caption, panels)
    frame = pd.concat(map(_by_cycle, results, family.names))
    yield Table(
        "Reuse", frame, titled("Each cycle of reuse", family, "for"), replication(family.members, "Values"), banded=True
    )
    yield from _losses(family, results)


def reuse_parts(results: list[Reuse]) -> Iterator[Part]:
    of_series = {result.series: result for result in results}
    for family in Relatives(list(of_series)).overlays("material", MOST_OVERLAID):
        yield from _parts(family, [of_series[one] for one in family.members])
