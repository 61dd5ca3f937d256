"""Words and traces that the sections share."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from sorbkit.analysis.curves.lines import Estimated
from sorbkit.chemistry.glossary import label
from sorbkit.chemistry.symbols import CE, QE, QT, N, Q
from sorbkit.experiments.series.families import Family
from sorbkit.experiments.series.series import Series
from sorbkit.experiments.series.wording import in_a_row
from sorbkit.report.plots import MOST_OVERLAID, Mark, Trace
from sorbkit.system.display import capitalised
from sorbkit.system.numbers import with_error, with_interval
from sorbkit.system.typeset import formula

T = TypeVar("T")
RESPONSE_WORDS = {"q": "uptake", "removal": "removal"}
TIME_AXIS = f"{formula('t')} (min)"
ASSUMED = (
    "The table gives SDs but not how many flasks lie behind them, so two were assumed: the fewest there can be. "
    "A column n after the SD would say how many."
)
NO_SCATTER = "Without scatter among replicates, no difference can be called real."


def _weighed(series: Series) -> str:
    return f" as {series.basis}" if series.basis else ""


def response_label(series: Series, response: str | None = None) -> str:
    """For an axis or a column."""
    if (response or series.response) == "removal":
        return label("removal")
    return f"{({'isotherm': QE, 'kinetics': QT}).get(series.kind, Q)} (mg/g{_weighed(series)})"


def curve_axis(series: Series) -> str:
    return f"{CE} (mg/L{_weighed(series)})" if series.kind == "isotherm" else TIME_AXIS


def titled(topic: str, of: Family | Series, joined_by: str = "of") -> str:
    """A caption's first sentence: `Kinetics of Pb(II) on RS500 (dose 1 g/L, pH 5).`"""
    conditions = of.conditions if isinstance(of, Family) else in_a_row(of.stated)
    subject = of.subjects if isinstance(of, Family) else of.subject
    label = of.label if isinstance(of, Family) and not str(subject) else ""
    details = "; ".join(filter(None, (label, conditions)))
    return f"{topic}{subject.after(joined_by)}{f' ({details})' if details else ''}."


def about(*whose: object, says: str) -> str:
    """A sentence, after the material and solute that it is about: `Pb(II) on RS500: the uptake was ...`."""
    subject = ", ".join(filter(None, map(str, whose)))
    return f"{subject}: {says}" if subject else capitalised(says)


def from_to(values: Sequence[float], written: Callable[[float], str]) -> str:
    """`0.98 to 0.99`, or one number where the least and the greatest are `written` alike."""
    return " to ".join(dict.fromkeys([written(min(values)), written(max(values))]))


def replication(members: Iterable[Series], shown_as: str = "Points") -> str:
    """What a figure's points and whiskers are."""
    means = [one.means(one.response) for one in members]
    counts = np.concatenate([own.count for own in means])
    if counts.max() > 1:
        return f"{shown_as} are means ± SD ({N} = {from_to(counts.tolist(), str)})."
    if any(np.isfinite(own.sd).any() for own in means):
        return f"{shown_as} are means ± SD, as the table gives them."
    return f"{shown_as} are single values."


def measured(
    series: Series, response: str, mark: Mark, name: str, colour: int, x_error: np.ndarray | None = None
) -> Trace:
    means = series.means(response)
    return Trace(
        name, mark, series.levels, means.mean, colour, name, error=means.sd, x_error=x_error, counts=means.count
    )


def mean_columns(series: Series) -> dict[str, list[str]]:
    """For a table: the mean ± SD at each setting, of q and of the removal where they are known."""
    means = {response_label(series, own): series.means(own) for own in RESPONSE_WORDS}
    return {header: list(map(with_error, own.mean, own.sd)) for header, own in means.items() if own.is_known}


def plus_minus(estimate: Estimated) -> str:
    return with_error(estimate.value, estimate.stderr)


def with_ci(estimate: Estimated) -> str:
    """For a sentence: `18.5 kJ/mol (95% CI 10.9 to 26.1)`."""
    return with_interval(estimate.value, estimate.low, estimate.high, estimate.unit, "95% CI")


def in_figures(results: Sequence[T], key: Callable[[T], object]) -> list[list[T]]:
    """Results that share a `key`, in groups that one figure can hold."""
    groups: dict[object, list[T]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return [own[at : at + MOST_OVERLAID] for own in groups.values() for at in range(0, len(own), MOST_OVERLAID)]
