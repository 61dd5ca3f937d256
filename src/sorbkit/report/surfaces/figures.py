"""The figures of a response surface."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sorbkit.analysis.surfaces.anova import SIGNIFICANCE
from sorbkit.analysis.surfaces.contest import Contest
from sorbkit.analysis.surfaces.optimum import Optimum
from sorbkit.analysis.surfaces.responses import Response
from sorbkit.analysis.surfaces.study import SurfaceStudy
from sorbkit.analysis.surfaces.terms import CURVATURE
from sorbkit.experiments.designs.variables import numeric_positions
from sorbkit.report.page import Chart, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.report.surfaces.slices import Slice, slice_of, span_of
from sorbkit.report.surfaces.wording import settings_in_words

# Four factors make six pairs, which fill a figure; so do the profiles of nine factors, and the bars of 24 terms.
_MOST_PAIRED, _MOST_PROFILES, _MOST_BARS = 4, 9, 24
_RESIDUAL = "Studentised residual"


def _by_weight(response: Response, among: list[int], most: int) -> list[int]:
    """Those of the model's factors whose terms explain most, in their own order."""
    rows = response.chosen.anova.terms
    weight = {at: sum(row.sum_of_squares for term, row in rows.items() if at in term.factors) for at in among}
    used = [at for at in among if at in response.fit.polynomial.used_factors]
    return sorted(sorted(used, key=lambda at: -weight[at])[:most])


def _drawn(name: str, *arguments: Any) -> Any:
    from sorbkit.report.figures import surfaces  # what is only printed need not wait for Matplotlib

    return getattr(surfaces, name)(*arguments)


def _slices(study: SurfaceStudy, function: Callable, factors: list[int], held: np.ndarray) -> list[Slice]:
    return [slice_of(study, function, pair, held) for pair in combinations(factors, 2)]


def _numbers(name: str, slices: list[Slice], label: str) -> Table:
    return Table(name, pd.concat([own.numbers(label) for own in slices], axis=1), shown=False, has_tiny=True)


def surface_charts(study: SurfaceStudy, response: Response) -> list[Chart]:
    """Over each two of the weightiest numeric factors, with the others at the centre, as papers show them."""
    factors, header = study.runs.factors, response.variable.header
    paired = _by_weight(response, numeric_positions(factors), _MOST_PAIRED)
    if not (slices := _slices(study, response.fit.surface, paired, study.centre)):
        return []
    categories = {own.header: own.actual(study.centre[[at]])[0] for at, own in enumerate(factors) if own.categories}
    held = ", with the other factors at the centre" * (len(numeric_positions(factors)) > 2)
    held += f", for {settings_in_words([own for own in factors if own.categories], categories)}" if categories else ""
    is_amount = response.is_share or response.variable.quantity in ("q", "ce")
    limits = (
        0 if is_amount and response.fit.measured.min() >= 0 else -math.inf,
        100 if response.is_share else math.inf,
    )
    marks = {
        " Circles are runs.": any(len(own.runs) for own in slices),
        " The star is the optimum.": any(len(own.optimum) for own in slices),
        " Hatched values are impossible.": any((own.values.clip(*limits) != own.values).any() for own in slices),
        " The curvature is not drawn.": CURVATURE in response.fit.polynomial.terms,
    }
    caption = f"Contours of {header}{held}." + "".join(words for words, applies in marks.items() if applies)
    return [
        Chart(
            "contours",
            caption,
            partial(_drawn, "contours", slices, header, limits),
            _numbers("Contours", slices, header),
        ),
        Chart("surfaces", f"Surfaces of {header}{held}.", partial(_drawn, "surfaces", slices, header)),
    ]


def desirability_charts(study: SurfaceStudy, optimum: Optimum) -> list[Chart]:
    if len(study.goals) < 2 or optimum.unmet:
        return []
    paired = [at for at in study.region.moving if at in study.wishes.active][:_MOST_PAIRED]
    if not (slices := _slices(study, study.wishes.desirability, paired, optimum.coded)):
        return []
    caption = "The overall desirability" + ", with the other factors at the optimum" * (len(study.runs.factors) > 2)
    draw = partial(_drawn, "contours", slices, "Desirability", (-math.inf, math.inf))
    return [
        Chart(
            "desirability",
            f"{caption}. The star is the optimum.",
            draw,
            _numbers("Desirability", slices, "Desirability"),
        )
    ]


def _profile(study: SurfaceStudy, response: Response, optimum: Optimum, at: int) -> Panel:
    factor, fit = study.runs.factors[at], response.fit
    coded = np.arange(len(factor.categories), dtype=float) if factor.categories else span_of(study, at)
    points = np.tile(optimum.coded, (len(coded), 1))
    points[:, at] = coded
    y, reach = fit.surface(points), fit.half_width(fit.rows(points, smooth=True), study.request.confidence)
    mark = Mark.POINTS if factor.categories else Mark.LINE
    traces = [Trace("predicted", mark, factor.actual(coded), y, low=y - reach, high=y + reach)]
    if not factor.categories:
        best = np.array([optimum.predicted[response.variable.header].value])
        traces.append(Trace("optimum", Mark.POINTS, factor.actual(optimum.coded[[at]]), best, colour=1))
    if response.is_share and np.nanmax([y, y + reach]) > 100:
        traces.append(Trace("complete", Mark.LEVEL, np.zeros(1), np.array([100.0]), colour=None, dashes=3))
    return Panel(factor.header, response.variable.header, traces, from_zero=False, shares_y=True)


def profile_charts(study: SurfaceStudy, optimum: Optimum) -> list[Chart]:
    charts = []
    for header, response in study.responses.items():
        shown = _by_weight(response, list(range(len(study.runs.factors))), _MOST_PROFILES)
        bands = f" Bands are {study.request.confidence:.0%} prediction intervals." * (response.fit.variance > 0)
        caption = f"How {header} changes as one factor moves from the optimum, which is the square.{bands}"
        panels = [_profile(study, response, optimum, at) for at in shown]
        charts += [plot("optimum", "Optimum", caption, panels)] if panels else []
    return charts


def effect_charts(response: Response) -> list[Chart]:
    """A Pareto chart. A term of several degrees of freedom has the root of its F."""
    anova, fit = response.full.anova, response.full.fit
    is_tested = fit.variance > 0
    sizes = {row.source: math.sqrt(row.f if is_tested else row.mean_square) for row in anova.terms.values()}
    largest = dict(sorted(sizes.items(), key=lambda pair: -pair[1])[:_MOST_BARS])
    traces = [Trace("", Mark.BARS, np.array(list(largest), object), np.array(list(largest.values())))]
    caption = f"The size of each term's effect on {response.variable.header}, in the full model."
    if is_tested:
        limit = np.array([fit.student(1 - SIGNIFICANCE)])
        traces.append(Trace("significant", Mark.LEVEL, np.zeros(1), limit, colour=1, dashes=1))
        caption += " Those above the line are significant."
    label = "Standardised effect, |t|" if is_tested else "Root of the mean square"
    return [plot("effects", "Effects", caption, [Panel("Term", label, traces)])]


def _parity(header: str, traces: list[Trace], title: str = "") -> Panel:
    every = np.concatenate([values for own in traces for values in (own.x, own.y)])
    ends = np.array([every.min(), every.max()])
    return Panel(
        f"{header}, measured",
        f"{header}, predicted",
        [*traces, Trace("1:1", Mark.LINE, ends, ends, None)],
        title,
        False,
    )


def residual_chart(study: SurfaceStudy, response: Response) -> Chart:
    fit, header, limit = response.fit, response.variable.header, response.chosen.outlier_limit
    panels = [_parity(header, [Trace("runs", Mark.POINTS, fit.measured, fit.fitted)])]
    caption, known = f"Predicted against measured {header}.", np.isfinite(fit.studentised)
    if known.any():
        residuals, order = fit.studentised[known], study.runs.order
        quantiles = ndtri((np.arange(len(residuals)) + 0.625) / (len(residuals) + 0.25))  # Blom's plotting positions
        lines = [
            Trace("zero", Mark.LEVEL, np.zeros(1), np.zeros(1), None),
            *(Trace("limit", Mark.LEVEL, np.zeros(1), np.array([own]), 1, dashes=1) for own in (limit, -limit)),
        ]
        when = study.runs.values.index.to_numpy(float) if order is None else order
        normal = [
            Trace("runs", Mark.POINTS, quantiles, np.sort(residuals)),
            Trace("normal", Mark.LINE, quantiles, quantiles, None),
        ]
        panels.append(Panel("Normal quantile", _RESIDUAL, normal, from_zero=False))
        for label, x in (
            (f"{header}, predicted", fit.fitted),
            ("Row" if order is None else "Run", when[response.runs]),
        ):
            panels.append(
                Panel(label, _RESIDUAL, [Trace("runs", Mark.POINTS, x[known], residuals), *lines], from_zero=False)
            )
        caption = (
            f"Residuals of {header}: (a) predicted against measured; (b) normal plot; (c) against the prediction; "
            f"(d) in the order of the {'rows' if order is None else 'runs'}. Outliers lie beyond the dashed lines."
        )
    return plot("residuals", "Residuals", caption, panels)


def contest_chart(header: str, contest: Contest) -> Chart:
    predictions = {"Response surface": contest.by_surface, "Isotherm model": contest.by_isotherm}
    traces = [
        Trace(name, Mark.POINTS, contest.measured, own, colour, name)
        for colour, (name, own) in enumerate(predictions.items())
    ]
    caption = "Each run, as each model predicted it without having seen it or its replicates."
    return plot("left_out", "Left-out runs", caption, [_parity(header, traces)])
