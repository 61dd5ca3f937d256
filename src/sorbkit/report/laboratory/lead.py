"""What a laboratory's table shows, in a few sentences."""

from collections import Counter

import numpy as np

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.laboratory import Laboratory, proper_isotherms
from sorbkit.experiments.derived import column_or_gaps, removals
from sorbkit.experiments.series.series import ION
from sorbkit.experiments.series.wording import with_its_unit, words_and_unit
from sorbkit.experiments.table import Experiments
from sorbkit.report.laboratory.fits import parameter_in_words
from sorbkit.system.display import counted, listed
from sorbkit.system.numbers import significant

_FACTOR_WORDS = {ION: "coexisting ions", "cycle": "reuse"}


def _experiments(lab: Laboratory) -> str:
    kinds = Counter(one.kind for one in lab.series if one.varied != "dose")
    varied = [one.varied for one in (*lab.factors, *lab.series) if one in lab.factors or one.varied == "dose"]
    factors = list(dict.fromkeys(_FACTOR_WORDS.get(name, words_and_unit(name)[0]) for name in varied))
    found = {
        counted(kinds["isotherm"], "isotherm"): kinds["isotherm"],
        counted(kinds["kinetics"], "kinetic series", "kinetic series"): kinds["kinetics"],
        counted(len(lab.materials), "comparison") + " of materials": lab.materials,
        "mixtures of solutes": lab.mixtures,
    }
    held = [words for words, present in found.items() if present]
    held += [f"{counted(len(varied), 'series', 'series')} on the effect of {listed(factors)}"] if factors else []
    return f"The table holds {listed(held)}." if held else "The table holds single flasks, and no series."


def _is_described(series: FittedSeries) -> bool:
    return not (series.is_flat or series.fall or series.releases)


def _capacity(series: FittedSeries) -> float | None:
    """Langmuir's qmax (mg/g), if the data give it."""
    fit = series.fits.get("langmuir")
    if fit and _is_described(series) and fit.parameters["qmax"].determined and not fit.is_extrapolated:
        return fit.parameters["qmax"].value
    return None


def _on_capacities(isotherms: list[FittedSeries]) -> str:
    capacities = {one: capacity for one in isotherms if (capacity := _capacity(one))}
    if not capacities:
        return ""
    best = max(capacities, key=capacities.__getitem__)
    value = parameter_in_words(best.fits["langmuir"], "qmax")
    value += f" as {best.basis}" * bool(best.basis) + best.subject.after("for")
    if len(isotherms) == 1:
        return f"The Langmuir capacity is {value}."
    lowest = f"; the lowest is {significant(min(capacities.values()))} mg/g" * (len(capacities) > 1)
    return f"Of the Langmuir capacities that the data determine, the highest is {value}{lowest}."


def _on_the_highest(table: Experiments) -> str:
    if (q := column_or_gaps(table.frame, "q")).notna().any():
        return f"The highest uptake in any flask is {significant(q.max())} mg/g."
    removal = removals(table.removals).dropna()
    return f"The highest removal in any flask is {significant(removal.max())}%." if len(removal) else ""


def _half_time(series: FittedSeries) -> float:
    """The first time (min) at which half the highest q was measured. A fit would put it where nothing was sampled."""
    q = series.means("q").mean
    return float(series.levels[(q >= np.nanmax(q) / 2) & (series.levels > 0)].min())


def _on_rates(kinetics: list[FittedSeries]) -> str:
    times = [
        _half_time(one) for one in kinetics if (one.means("q").mean[one.levels > 0] > 0).any() and _is_described(one)
    ]
    if not times:
        return ""
    fastest, slowest = (with_its_unit("time", time) for time in (min(times), max(times)))
    if len(times) == len(kinetics) and fastest == slowest:
        return f"Half of the uptake was reached within {fastest}{' in each series' * (len(times) > 1)}."
    among = "In the kinetic series that rise steadily, half" if len(times) < len(kinetics) else "Half"
    span = fastest if fastest == slowest else f"{fastest} at the fastest, and {slowest} at the slowest"
    return f"{among} of the uptake was reached within {span}."


def findings_in_brief(lab: Laboratory) -> str:
    """Which experiments there are, how much was taken up, and how fast."""
    amount = _on_capacities(proper_isotherms(lab.series)) or _on_the_highest(lab.experiments)
    rate = _on_rates([one for one in lab.series if one.kind == "kinetics"])
    return " ".join(filter(None, (_experiments(lab), amount, rate)))
