"""Materials, or the categories of any factor, side by side with their intervals."""

from dataclasses import dataclass, field

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.lines import Estimated
from sorbkit.analysis.factors.differences import Replicates, tukey_letters
from sorbkit.experiments.series.families import Family, Relatives
from sorbkit.experiments.series.series import Series

UNITS = {"q": "mg/g", "removal": "%"}


@dataclass(frozen=True, eq=False)
class Compared:
    """`estimates` of some things with these `names`. Two that share one of their `letters` cannot be told apart.

    There are no letters, and no intervals, without replicates.
    """

    names: list[str]
    estimates: list[Estimated]
    letters: list[str] | None


@dataclass(frozen=True, eq=False)
class Categories(Compared):
    """The mean response of a `series` at each of its settings; `assumed` is as in `Replicates`."""

    series: Series = field(repr=False)
    assumed: bool


@dataclass(frozen=True, eq=False)
class Capacities(Compared):
    """Langmuir's qmax for a `family` of materials. The data leave that of the `undetermined` open."""

    family: Family[FittedSeries] = field(repr=False)
    undetermined: list[str]


def compare_categories(series: Series) -> Categories:
    replicates = Replicates.of(series)
    estimates = replicates.estimates(UNITS[series.response])
    letters = tukey_letters(estimates, replicates.freedom)
    return Categories(series.levels.tolist(), estimates, letters, series, replicates.assumed)


def _capacities(family: Family[FittedSeries]) -> Capacities:
    fits = {name: one.fits["langmuir"] for name, one in zip(family.names, family.members, strict=True)}
    known = {name: fit for name, fit in fits.items() if fit.parameters["qmax"].determined}
    estimates = [Estimated.of(fit.values[0], fit.stderr[0], fit.freedom, "mg/g") for fit in known.values()]
    # Each fit has an error of its own, so a pair is sure of no more degrees of freedom than the shorter has.
    letters = tukey_letters(estimates, min(fit.freedom for fit in known.values())) if known else None
    return Capacities(list(known), estimates, letters, family, [name for name in fits if name not in known])


def compare_capacities(isotherms: list[FittedSeries]) -> list[Capacities]:
    """For each set of isotherms that differ in the material alone, if two have a capacity."""
    compared = map(_capacities, Relatives(isotherms).along("material"))
    return [own for own in compared if len(own.names) > 1]
