"""The section that sets linearised fits beside the nonlinear ones."""

from collections.abc import Iterator

import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.linearised import LinearFit, linearised
from sorbkit.chemistry.catalogue import EQUATIONS, Equation
from sorbkit.chemistry.linear_forms import LinearForm
from sorbkit.chemistry.symbols import R2, Q
from sorbkit.experiments.series.families import Family
from sorbkit.report.laboratory.common import about, titled
from sorbkit.report.laboratory.fits import in_a_sentence, parameter_text, symbol, with_its_unit
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.system.display import listed
from sorbkit.system.numbers import decimals, significant
from sorbkit.system.typeset import formula

_NOTE = (
    f"The difference is the linearised value's from the nonlinear. The line's {R2} is of the transformed points, so it "
    f"compares neither with the nonlinear {R2} nor between equations. RMSE is of {Q} itself in both columns, and does. "
    "A negative parameter has no physical meaning. Report the nonlinear values."
)


def _axis(notation: str, unit: str) -> str:
    return formula(notation) + (f" ({unit})" if unit else "")


def _panel(equation: Equation, form: LinearForm, fits: dict[int, LinearFit], names: list[str]) -> Panel:
    traces = []
    for at, fit in fits.items():
        ends = fit.line.x[[fit.line.x.argmin(), fit.line.x.argmax()]]
        traces += [
            Trace(names[at] or "Measured", Mark.POINTS, fit.line.x, fit.line.y, at, names[at]),
            Trace(f"{names[at]} line".strip(), Mark.LINE, ends, fit.line.at(ends), at),
        ]
    labels = _axis(form.x_symbol, form.x_unit), _axis(form.y_symbol, form.y_unit)
    return Panel(*labels, traces, equation.label, from_zero=False)


def _rows(series: FittedSeries, name: str, linear: LinearFit) -> Iterator[tuple[str, str, str, str]]:
    fit = series.fits[name]
    for own, parameter in fit.parameters.items():
        difference = decimals(linear.differences[own] if parameter.determined else None, 1)
        values = parameter_text(fit, own), significant(linear.parameters[own], 4)
        yield with_its_unit(fit.equation, own), *values, difference
    yield R2, decimals(fit.r2, 4), decimals(linear.line.r2, 4), ""
    yield "RMSE (mg/g)", significant(fit.rmse), significant(linear.rmse), ""


def _largest_difference(family: Family[FittedSeries], linear: list[dict[str, LinearFit]]) -> str:
    differences = [
        (abs(difference), difference, one.fits[name].equation, own)
        for one, fits in zip(family.members, linear, strict=True)
        for name, fit in fits.items()
        for own, difference in fit.differences.items()
        if one.fits[name].parameters[own].determined and pd.notna(fit.rmse)
    ]
    if not differences:
        return "no parameter is identified, so there is none to compare."
    _, difference, equation, name = max(differences, key=lambda own: own[0])
    impossible = dict.fromkeys(
        in_a_sentence(one.fits[name].equation)
        for one, fits in zip(family.members, linear, strict=True)
        for name, fit in fits.items()
        if pd.isna(fit.rmse)
    )
    negative = f" It gives {listed(impossible)} a negative parameter." if impossible else ""
    return (
        f"linearising changes {symbol(equation, name)} of {in_a_sentence(equation)} the most, by "
        f"{significant(difference, 2)}%.{negative}"
    )


def linearised_parts(family: Family[FittedSeries]) -> Iterator[Part]:
    linear, kind = list(map(linearised, family.members)), family.members[0].kind
    topic = "isotherms" if kind == "isotherm" else "rate laws"
    forms = {
        name: (equation, equation.linear)
        for name, equation in EQUATIONS[kind].items()
        if equation.linear and any(name in fits for fits in linear)
    }
    yield about(family.called, says=_largest_difference(family, linear))
    panels = [
        _panel(*forms[name], {at: fits[name] for at, fits in enumerate(linear) if name in fits}, family.names)
        for name in forms
    ]
    caption = titled(f"Linearised {topic}", family, "for")
    yield plot(f"linearised_{'isotherms' if kind == 'isotherm' else kind}", f"Linearised {topic}", caption, panels)
    rows = [
        (f"{equation.label}: {formula(form.notation)}", series_name, *row)
        for name, (equation, form) in forms.items()
        for one, series_name, fits in zip(family.members, family.names, linear, strict=True)
        if name in fits
        for row in _rows(one, name, fits[name])
    ]
    frame = pd.DataFrame(rows, columns=["Equation", "Series", "Parameter", "Nonlinear", "Linearised", "Difference (%)"])
    frame = frame if len(family.members) > 1 else frame.drop(columns="Series")
    caption = titled(f"Nonlinear and linearised {topic}", family, "for")
    yield Table(f"Linearised {topic}", frame, caption, _NOTE, banded=True)
