"""The section on bed-depth service time."""

import math

import numpy as np
import pandas as pd

from sorbkit.analysis.columns.performance import Thresholds
from sorbkit.analysis.columns.service_time import ServiceTime
from sorbkit.chemistry.symbols import C0, R2
from sorbkit.report.columns.common import breakthrough_words, names_listed
from sorbkit.report.laboratory.common import plus_minus, with_ci
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.system.numbers import decimals, significant
from sorbkit.system.typeset import formula

N0, K = formula("N_{0}"), formula("k")
_EQUATION = formula("t = N_{0}H/(C_{0}u) − ln(C_{0}/C − 1)/(k·C_{0})")


def _sentence(result: ServiceTime) -> str:
    line, whose = result.line, names_listed(result.names)
    if line.slope.value <= 0:
        return f"{whose}: the taller beds did not last longer, so the line gives no constants."
    says = f"{whose}: each cm of bed adds {with_ci(line.slope.times(1, 'min'))} before breakthrough."
    if result.n0:
        says += f" That is a capacity {N0} of {with_ci(result.n0)} of bed."
    else:
        says += f" The capacity {N0} needs {C0}, the flow and the diameter."
    if result.critical_height:
        says += f" A bed under {significant(result.critical_height)} cm would break through at once."
    else:
        says += f" The line has no negative intercept, or the threshold is too high, for {K} and a critical height."
    if math.isnan(line.r2):
        says += " Two runs always lie on a line, so nothing tests it."
    return says


def _cells(result: ServiceTime) -> dict[str, str]:
    line = result.line
    return {
        "Runs": names_listed(result.names),
        "Slope (min/cm)": plus_minus(line.slope),
        "Intercept (min)": plus_minus(line.intercept),
        R2: decimals(line.r2, 4),
        f"{N0} (mg/L)": plus_minus(result.n0) if result.n0 else "–",
        f"{K} (L/(mg·min))": significant(result.k),
        "Critical height (cm)": significant(result.critical_height),
    }


def service_time_parts(results: list[ServiceTime], thresholds: Thresholds) -> list[Part]:
    parts: list[Part] = []
    for result in results:
        line, ends = result.line, np.array([result.line.x.min(), result.line.x.max()])
        traces = [Trace("Measured", Mark.POINTS, line.x, line.y), Trace("Line", Mark.LINE, ends, line.at(ends))]
        panel = Panel("Bed height (cm)", "Service time (min)", traces)
        caption = (
            f"The time to {breakthrough_words(thresholds)} against the bed's height, for {names_listed(result.names)}."
        )
        parts += [_sentence(result), plot("service_time", "Service time", caption, [panel])]
    table = pd.DataFrame(map(_cells, results))
    note = "Values are given ± their standard error."
    return [*parts, Table("Service time", table, f"Bed-depth service time: {_EQUATION}.", note)] if results else []
