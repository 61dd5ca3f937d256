"""Materials, or the categories of a factor, side by side."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sorbkit.analysis.factors.comparisons import Capacities, Categories, Compared
from sorbkit.chemistry.glossary import label
from sorbkit.chemistry.symbols import QMAX, N, P
from sorbkit.experiments.series.wording import in_a_row, words_and_unit
from sorbkit.report.laboratory.common import (
    ASSUMED,
    NO_SCATTER,
    RESPONSE_WORDS,
    about,
    in_figures,
    mean_columns,
    plus_minus,
    response_label,
    titled,
    with_ci,
)
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.system.display import listed
from sorbkit.system.numbers import with_interval

_ON_LETTERS = f"Two that share a letter cannot be told apart ({P} > 0.05, Tukey–Kramer test)."


def _says(compared: Compared, quantity: str) -> str:
    order = sorted(range(len(compared.names)), key=lambda at: -compared.estimates[at].value)
    highest, lowest = (f"{compared.names[at]}, {with_ci(compared.estimates[at])}" for at in (order[0], order[-1]))
    says = f"the {quantity} is highest with {highest}, and lowest with {lowest}."
    if not (letters := compared.letters):
        return f"{says} {NO_SCATTER}"
    alike = [compared.names[at] for at in order[1:] if set(letters[at]) & set(letters[order[0]])]
    if len(alike) == len(order) - 1:
        return f"{says} The differences are within the scatter."
    if alike:
        return f"{says} The highest cannot be told from {listed(alike)}."
    return f"{says} The highest differs from {'every other' if len(order) > 2 else 'the lowest'}."


def _panel(compared: Compared, x_label: str, y_label: str, title: str = "") -> Panel:
    values, low, high = np.array([(own.value, own.low, own.high) for own in compared.estimates]).T
    bars = Trace("", Mark.BARS, np.array(compared.names, object), values, low=low, high=high, notes=compared.letters)
    return Panel(x_label, y_label, [bars], title)


def _intervals(compared: Compared, header: str) -> dict[str, list[str]]:
    intervals = [with_interval(own.value, own.low, own.high) for own in compared.estimates]
    return {header: intervals, "Group": compared.letters} if compared.letters else {}


def category_parts(compared: Categories) -> Iterator[Part]:
    series = compared.series
    response, means = RESPONSE_WORDS[series.response], series.means(series.response)
    of_materials = series.varied == "material"
    topic = "Materials" if of_materials else f"Effect of {words_and_unit(series.varied)[0]}"
    title = titled(f"{topic}{': the' if of_materials else ' on the'} {response}", series)
    yield about(series.subject, in_a_row(series.stated), says=_says(compared, response))
    whiskers = f" Whiskers are 95% confidence intervals, from the pooled SD. {_ON_LETTERS}" * bool(compared.letters)
    panel = _panel(compared, label(series.varied), response_label(series))
    yield plot("materials" if of_materials else "effect_of_factor", topic, title + whiskers, [panel])
    frame = pd.DataFrame(
        {
            label(series.varied): compared.names,
            N: means.count,
            **mean_columns(series),
            **_intervals(compared, f"Mean {response} (95% CI)"),
        }
    )
    notes = [f"Values are means ± SD. {_ON_LETTERS}" * bool(compared.letters), ASSUMED * compared.assumed]
    if of_materials and compared.letters:
        notes.append("The replicates are flasks: another batch of a material may differ by more.")
    yield Table(topic, frame, title, " ".join(filter(None, notes)))


def _capacity_sentence(compared: Capacities, conditions: str) -> str:
    left_out = f" That of {listed(compared.undetermined)} is not identified." if compared.undetermined else ""
    return about(compared.family.subject, conditions, says=_says(compared, f"Langmuir {QMAX}")) + left_out


def capacity_parts(found: list[Capacities]) -> Iterator[Part]:
    for several in in_figures(found, lambda own: own.family.subject):
        each = [own.family.shared_conditions for own in several]
        shared = [words for words in each[0] if all(words in own for own in each)]
        names = [", ".join(words for words in own if words not in shared) for own in each]
        subject = str(several[0].family.subject)
        title = f"Materials: the Langmuir {QMAX}{f' for {subject}' * bool(subject)}"
        title += f" ({', '.join(shared)})." if shared else "."
        yield " ".join(map(_capacity_sentence, several, names))
        header = f"{QMAX} (mg/g)"
        panels = [_panel(own, "Material", header, name) for own, name in zip(several, names, strict=True)]
        yield plot("capacities", "Capacities", f"{title} Whiskers are 95% confidence intervals. {_ON_LETTERS}", panels)
        frame = pd.concat(
            pd.DataFrame(
                {"Conditions": name, "Material": own.names, header: list(map(plus_minus, own.estimates))}
                | _intervals(own, f"{QMAX} (95% CI)")
            )
            for own, name in zip(several, names, strict=True)
        )
        yield Table("Capacities", frame, title, f"Values are given ± their standard error. {_ON_LETTERS}", banded=True)
