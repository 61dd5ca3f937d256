"""The tables of a column report. Runs stand side by side."""

from collections.abc import Callable

import pandas as pd

from sorbkit.analysis.columns.constants import NAMED
from sorbkit.analysis.columns.performance import Point, Thresholds
from sorbkit.analysis.columns.study import ColumnStudy, RunResult
from sorbkit.analysis.curves.least_squares import Status
from sorbkit.chemistry.symbols import C0, CHI2, R2
from sorbkit.experiments.column_runs import Axis
from sorbkit.report.columns.common import NOT_REACHED, SHARE, along, breakthrough_words
from sorbkit.report.columns.sentences import parameter_text
from sorbkit.report.columns.summary import run_table
from sorbkit.report.headers import leading
from sorbkit.report.page import Table
from sorbkit.system.numbers import decimals, rounded, significant
from sorbkit.system.typeset import formula

_UNKNOWN = "–"
_OF_A_BED = {
    "c0": f"{C0} (mg/L)",
    "flow": "Flow (mL/min)",
    "mass": "Adsorbent (g)",
    "height": "Height (cm)",
    "diameter": "Diameter (cm)",
    "porosity": "Porosity",
    "dead_volume": "Dead volume (mL)",
    "bed_volume": "Bed volume (mL)",
    "contact_time": "Empty-bed contact time (min)",
}
_OF_A_RUN = {
    "name": "Run",
    "solute": "Solute",
    "breakthrough_time": "Breakthrough time (min)",
    "half_time": "Half time (min)",
    "exhaustion_time": "Exhaustion time (min)",
    "bed_volumes": "Bed volumes to breakthrough",
    "capacity": "Capacity (mg/g)",
    "capacity_is_lower_bound": "The capacity is a lower bound",
    "removal": "Removal (%)",
    "transfer_zone": "Mass transfer zone (cm)",
}
Cells = dict[str, str]


def side_by_side(results: list[RunResult], bands: dict[str, Callable[[RunResult], Cells]], first: str) -> pd.DataFrame:
    """A band of rows for each heading, without the rows that no run has."""
    rows = []
    for heading, cells_of in bands.items():
        columns = [cells_of(result) for result in results]
        for name in dict.fromkeys(name for column in sorted(columns, key=len, reverse=True) for name in column):
            cells = [column.get(name, _UNKNOWN) for column in columns]
            rows += [[heading, name, *cells]] if set(cells) != {_UNKNOWN} else []
    return pd.DataFrame(rows, columns=["Group", first, *(result.name for result in results)])


def _bed(result: RunResult) -> Cells:
    values = {label: getattr(result.run.setup, name) for name, label in _OF_A_BED.items()}
    cells = {
        label: _UNKNOWN if value is None else rounded(value, 4 if value >= 1000 else 3)
        for label, value in values.items()
    }
    cells[_OF_A_BED["c0"]] += " *" * (result.run.c0_is_plateau and bool(result.run.setup.c0))
    return {"Solute": result.run.solute or _UNKNOWN} | cells


def performance_table(results: list[RunResult], thresholds: Thresholds) -> Table:
    scale = along(results)
    place = {Axis.TIME: f"Time ({scale.unit})", Axis.VOLUME: "Volume treated (L)"}.get(scale.axis, "Bed volumes")

    def at(result: RunResult, point: Point | None) -> Cells:
        if point is None:
            return {place: _UNKNOWN if result.run.share is None else NOT_REACHED}
        return {
            place: scale.number(result.run, point),
            "Volume treated (L)": significant(point.volume),
            "Bed volumes": significant(point.bed_volumes),
            "Uptake (mg/g)": significant(point.uptake),
        }

    def whole(result: RunResult) -> Cells:
        found = result.performance
        bound = "≥ " * bool(found.is_lower_bound and found.adsorbed is not None)
        return {
            place: scale.number(result.run, found.end),
            f"Last {SHARE}": decimals(found.last_share, 2),
            "Adsorbed (mg)": bound + significant(found.adsorbed),
            "Capacity (mg/g)": bound * (found.capacity is not None) + significant(found.capacity),
            "Removal (%)": decimals(found.removal, 1),
            "Mass transfer zone (cm)": significant(found.transfer_zone),
            "Mass transfer zone (share of the bed)": decimals(found.transfer_share, 2),
        }

    bands: dict[str, Callable[[RunResult], Cells]] = {
        "Bed and feed": _bed,
        f"At breakthrough, {breakthrough_words(thresholds)}": lambda own: at(own, own.performance.breakthrough),
        f"At {SHARE} = 0.5": lambda own: {place: at(own, own.performance.half)[place]},
        f"At exhaustion, {SHARE} = {rounded(thresholds.exhaustion)}": lambda own: at(own, own.performance.exhaustion),
        "Whole run": whole,
    }
    notes = {
        "Removal is up to exhaustion, or to the end of a run that did not reach it.": True,
        "≥: the run stopped before the bed was spent.": any(own.performance.is_lower_bound for own in results),
        "* Taken from the outlet's plateau.": any(own.run.c0_is_plateau for own in results),
        "The dead volume is taken off every figure.": any(own.run.setup.dead_volume for own in results),
    }
    note = " ".join(text for text, applies in notes.items() if applies)
    return Table(
        "Runs", side_by_side(results, bands, "Quantity"), "The beds, and what they treated.", note, banded=True
    )


def _constants(result: RunResult, equation: str) -> Cells:
    if not (fit := result.fits.get(equation)):
        return {}
    cells = {}
    for name, parameter in fit.parameters.items():
        header = formula(NAMED[equation].symbols[name]) + (f" ({parameter.unit})" if parameter.unit else "")
        is_extrapolated = fit.is_extrapolated and parameter.determined and name in ("tau", "q0", "n0")
        cells[header] = parameter_text(parameter) + " †" * is_extrapolated
    return cells


def _statistics(result: RunResult, name: str) -> Cells:
    if not (curve := result.curves.get(name)):
        return {}
    return {
        R2: decimals(curve.fit.r2, 4),
        f"RMSE of {SHARE}": significant(curve.fit.rmse, 2),
        "AICc": decimals(curve.aicc, 1) + " (best)" * (name == result.best_curve),
    }


def equation_table(results: list[RunResult], given_n: float | None) -> Table:
    """The three names of the logistic curve share one set of statistics, so that nobody ranks them."""

    def band(equation: str | None, curve: str | None) -> Callable[[RunResult], Cells]:
        return lambda own: (_constants(own, equation) if equation else {}) | (_statistics(own, curve) if curve else {})

    headings = {name: f"{own.label}: {formula(own.notation)}" for name, own in NAMED.items()}
    bands = {headings[name]: band(name, None) for name, own in NAMED.items() if own.curve == "logistic"}
    bands["These three, which are one curve"] = band(None, "logistic")
    bands |= {headings[name]: band(name, name) for name in ("yan", "clark")}
    fits = [fit for own in results for fit in own.fits.values()]
    notes = {
        "Parameters are given ± their standard error; the workbook has intervals. A lower AICc is better.": True,
        f"Clark's {formula('n')} was {'given' if given_n else 'fitted'}.": True,
        "Not identified: its 95% interval reaches beyond a factor of ten, so the data do not give it.": any(
            fit.status is Status.NOT_IDENTIFIED for fit in fits
        ),
        "† Extrapolated: the half time lies beyond the run.": any(fit.is_extrapolated for fit in fits),
    }
    note = " ".join(text for text, applies in notes.items() if applies)
    return Table(
        "Equations", side_by_side(results, bands, "Parameter"), "The breakthrough equations.", note, banded=True
    )


def run_sheet(study: ColumnStudy) -> pd.DataFrame:
    """As numbers, what the table of the runs gives as text."""
    return leading(run_table(study), _OF_A_RUN).rename(columns=_OF_A_RUN | _OF_A_BED).dropna(axis=1, how="all")


def parameter_sheet(study: ColumnStudy) -> pd.DataFrame:
    """The same for the table of the equations, with the intervals."""
    return pd.DataFrame(
        {
            "Run": result.name,
            "Equation": NAMED[equation].label,
            "Parameter": formula(NAMED[equation].symbols[name]),
            "Value": parameter.value,
            "SE": parameter.stderr,
            "95% CI, low": parameter.low,
            "95% CI, high": parameter.high,
            "Unit": parameter.unit,
            "Identified": parameter.determined,
            "Status of the fit": fit.status.value,
            R2: fit.curve.fit.r2,
            f"RMSE of {SHARE}": fit.curve.fit.rmse,
            CHI2: fit.curve.fit.chi_square,
            "AICc": fit.curve.aicc,
            "Akaike weight": fit.curve.weight,
        }
        for result in study.runs
        for equation, fit in result.fits.items()
        for name, parameter in fit.parameters.items()
    )
