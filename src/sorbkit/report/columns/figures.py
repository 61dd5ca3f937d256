"""The figures of a column report."""

import numpy as np

from sorbkit.analysis.columns.performance import Thresholds
from sorbkit.analysis.columns.sampling import MOST_POINTS, thinned
from sorbkit.analysis.columns.study import RunResult
from sorbkit.report.columns.common import SHARE, Along, C, along, breakthrough_words
from sorbkit.report.page import Chart
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.system.numbers import rounded

_LEGENDS = {"logistic": "Thomas, Yoon–Nelson, Bohart–Adams", "yan": "Yan", "clark": "Clark"}
_CURVE_POINTS = 120
# Runs whose lengths differ by more than this factor would squeeze each other out of one panel.
_MOST_UNLIKE = 15


def measured(result: RunResult, scale: Along, mark: Mark, colour: int | None, legend: str) -> Trace:
    run = result.run
    values = run.outlet if run.share is None else run.share
    x, y = thinned(run.x, np.full(len(run.x), np.nan) if values is None else values)
    return Trace("Measured" if colour is None else legend, mark, x * scale.per_x(run), y, colour, legend)


def on_averaging(results: list[RunResult]) -> str:
    is_dense = any(len(own.run.x) > MOST_POINTS for own in results)
    return f" Dense readings are averaged down to {MOST_POINTS} points." * is_dense


def _of_like_length(results: list[RunResult], scale: Along) -> list[list[RunResult]]:
    lengths = {own: own.run.x[-1] * scale.per_x(own.run) for own in results}
    groups: list[list[RunResult]] = []
    for result in sorted(results, key=lengths.__getitem__):
        if not groups or lengths[result] > _MOST_UNLIKE * lengths[groups[-1][0]]:
            groups.append([])
        groups[-1].append(result)
    return [sorted(own, key=results.index) for own in groups]


def breakthrough_chart(results: list[RunResult], thresholds: Thresholds, *, is_named: bool) -> Chart:
    scale, has_share = along(results), results[0].run.share is not None
    level = thresholds.limit if not has_share else thresholds.breakthrough if thresholds.limit is None else None
    levels = {"Breakthrough": level, "Exhaustion": thresholds.exhaustion if has_share else None}
    lines = [
        Trace(name, Mark.LEVEL, np.zeros(1), np.array([own]), None, dashes=3) for name, own in levels.items() if own
    ]
    panels = []
    for group in _of_like_length(results, scale):
        traces = [measured(own, scale, Mark.JOINED_POINTS, results.index(own), own.name * is_named) for own in group]
        panels.append(Panel(scale.label, SHARE if has_share else f"{C} (mg/L)", traces + lines))
    marked = [breakthrough_words(thresholds)] * bool(level) + [
        f"{SHARE} = {rounded(thresholds.exhaustion)}"
    ] * has_share
    dotted = f" Dotted: {' and '.join(marked)}." * bool(marked)
    caption = f"Breakthrough curve{'s' * (len(results) > 1)}.{dotted}{on_averaging(results)}"
    return plot("breakthrough", "Breakthrough", caption, panels)


def fit_chart(results: list[RunResult], *, is_named: bool) -> Chart:
    panels = []
    for result in results:
        scale, x = along([result]), np.linspace(0, result.run.x[-1], _CURVE_POINTS)
        curves = [
            Trace(legend, Mark.LINE, x * scale.per_x(result.run), result.curves[name].at(x), at, legend, at)
            for at, (name, legend) in enumerate(_LEGENDS.items())
            if name in result.curves
        ]
        points = measured(result, scale, Mark.POINTS, None, "Measured")
        panels.append(Panel(scale.label, SHARE, [points, *curves], result.name * is_named))
    return plot(
        "column_fits", "Column fits", f"Nonlinear fits of the breakthrough equations.{on_averaging(results)}", panels
    )
