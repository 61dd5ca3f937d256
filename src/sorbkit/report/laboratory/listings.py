"""Every series and every constant of a laboratory, a row each."""

from collections.abc import Iterator

import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.lines import Estimated
from sorbkit.analysis.laboratory import Laboratory
from sorbkit.chemistry.symbols import C0, CE, CHI2, DELTA_G, DELTA_H, DELTA_S, EA, QMAX, R2
from sorbkit.experiments.findings import row_list
from sorbkit.experiments.series.coexisting import IonSeries
from sorbkit.experiments.series.series import ION, Series
from sorbkit.experiments.series.wording import in_a_row, setting, words_and_unit
from sorbkit.experiments.source import Source
from sorbkit.report.laboratory.fits import parameters_in_words, symbol
from sorbkit.system.display import counted
from sorbkit.system.numbers import decimals, rounded
from sorbkit.system.typeset import formula

# Runs of row numbers that a cell shows.
_SPANS = 3


def _rows(series: Series, source: Source) -> str:
    """`sheet 'Kinetics', rows 2–28`."""
    borrowed = series.borrowed if isinstance(series, IonSeries) else 0  # they come first
    sheets = source.by_sheet(series.rows.index[borrowed:]).items()
    return "; ".join(", ".join(filter(None, (source.place(lane), row_list(keys, _SPANS)))) for lane, keys in sheets)


def _varied(series: Series) -> str:
    """`pH 2 to 6`."""
    if series.is_of_categories:
        factor = "coexisting ion" if series.varied == ION else words_and_unit(series.varied)[0]
        return f"{factor}, {counted(len(series.levels), 'setting')}"
    name = series.against_dose().varied if series.varied == "dose" else series.varied
    name = name if name in series.rows and series.rows[name].notna().all() else "ce"
    values = series.levels if name == "ce" else series.means_of(series.rows[name]).mean
    words, unit = words_and_unit(name)
    words = {"c0": C0, "ce": CE}.get(name, words)
    return f"{words} {rounded(values.min(), 4)} to {rounded(values.max(), 4)} {unit}".strip()


def best_fit(series: Series) -> str:
    """The best equation, with its own parameters and no other's."""
    if not isinstance(series, FittedSeries):
        return ""
    fit = series.fits[series.best]
    return f"{fit.equation.label}: {parameters_in_words(fit)}; {R2} {decimals(fit.r2, 4)}"


def series_table(lab: Laboratory) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Series": one.name,
            "Varied": _varied(one),
            "Conditions": in_a_row(one.stated),
            "Flasks": len(one.rows),
            "Where": _rows(one, lab.experiments.source),
            "Best fit": best_fit(one),
        }
        for one in (*lab.series, *lab.factors)
    )


def parameter_table(series: list[FittedSeries]) -> pd.DataFrame:
    """For programs: a row per series, equation and parameter; `low` and `high` bound the 95% confidence interval."""
    return pd.DataFrame(
        {
            "series": number,
            "kind": one.kind,
            **one.labels,
            "model": model,
            "parameter": name,
            **{field: getattr(parameter, field) for field in ("value", "stderr", "low", "high", "unit")},
            "status": fit.status.value,
            "aicc": fit.aicc,
            "akaike_weight": fit.weight,
            "r2": fit.r2,
            "rmse": fit.rmse,
            "chi_square": fit.chi_square,
            "determined": parameter.determined,
            "name": one.name,
        }
        for number, one in enumerate(series, 1)
        for model, fit in one.fits.items()
        for name, parameter in fit.parameters.items()
    )


def parameter_sheet(series: list[FittedSeries]) -> pd.DataFrame:
    """The same for a reader."""
    return pd.DataFrame(
        {
            "Series": one.name,
            "Equation": fit.equation.label,
            "Parameter": symbol(fit.equation, name),
            "Value": parameter.value,
            "SE": parameter.stderr,
            "95% CI, low": parameter.low,
            "95% CI, high": parameter.high,
            "Unit": parameter.unit,
            "Identified": "yes" if parameter.determined else "no",
            "Status of the fit": fit.status.value,
            R2: fit.r2,
            "RMSE (mg/g)": fit.rmse,
            CHI2: fit.chi_square,
            "AICc": fit.aicc,
            "Akaike weight": fit.weight,
        }
        for one in series
        for fit in one.fits.values()
        for name, parameter in fit.parameters.items()
    )


def _derived(lab: Laboratory) -> Iterator[tuple[object, str, Estimated | None]]:
    for heat in lab.thermodynamics:
        yield heat.family.subject, DELTA_H, heat.delta_h
        yield heat.family.subject, DELTA_S, heat.delta_s
        for energy in heat.delta_g or ():
            yield heat.family.subject, f"{DELTA_G} at {setting('temperature', energy.temperature)}", energy
    yield from ((own.family.subject, EA, own.energy) for own in lab.activation)
    yield from ((own.series.name, "Apparent enthalpy", own.apparent_enthalpy) for own in lab.warmth)
    for one in lab.series:
        for number, stage in enumerate(one.stages, 1):
            yield one.name, f"{formula('k_{id}')}, stage {number}", stage.kid
            yield one.name, f"{formula('C')}, stage {number}", stage.c
    for own in lab.reuse:
        yield own.series.name, "Loss per cycle", own.loss
        yield own.series.name, f"Loss of {QMAX} per cycle", own.capacity_loss


def derived_sheet(lab: Laboratory) -> pd.DataFrame:
    """As numbers, the constants that the report's tables give as text."""
    headers = ["Of", "Quantity", "Value", "SE", "95% CI, low", "95% CI, high", "Unit"]
    rows = [
        (str(whose), quantity, own.value, own.stderr, own.low, own.high, own.unit)
        for whose, quantity, own in _derived(lab)
        if own
    ]
    return pd.DataFrame(rows, columns=headers)
