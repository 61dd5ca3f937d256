"""A family of isotherms or of kinetics: its panel, its table of equations, and its sentence."""

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries, ranking
from sorbkit.analysis.curves.least_squares import EXTRAPOLATED_ABOVE, CurveFit, Status
from sorbkit.chemistry.catalogue import EQUATIONS, Equation
from sorbkit.chemistry.symbols import C0, CHI2, KL, R2, RL, Q
from sorbkit.experiments.series.families import Family
from sorbkit.report.laboratory.common import about, curve_axis, from_to, measured, replication, response_label
from sorbkit.report.page import Table
from sorbkit.report.plots import Mark, Panel, Trace
from sorbkit.system.display import listed
from sorbkit.system.numbers import decimals, significant, with_error
from sorbkit.system.typeset import formula, typeset_unit

_DRAWN_BY_DEFAULT = 2
# A curve has points at even ratios, for the steep start, and at even steps, for the plateau.
_LOG_POINTS, _LINEAR_POINTS = 40, 50
# It starts at this share of the first measured x: near enough to the origin for the eye.
_FROM_THE_ORIGIN = 0.002
# An equation within this much of the least AICc has as much support; Burnham and Anderson (2002).
_AS_GOOD = 2
# The dashes of a model's curve, which no equation has.
_MODEL_DASHES = 6
_WHY_FLAT = {
    "isotherm": "The uptake does not rise with the concentration, or scatters too much to show it.",
    "kinetics": "The uptake was complete by the first time, or scatters too much to show a rate.",
}
NOT_IDENTIFIED = Status.NOT_IDENTIFIED.value


def drawn_equations(members: list[FittedSeries], chosen: list[str]) -> list[str]:
    """Those of the `chosen` that are of this kind and were fitted, or else the two best."""
    fitted = [name for name in chosen if any(name in one.fits for one in members)]
    return fitted or ranking(members)[:_DRAWN_BY_DEFAULT]


def stated(equation: Equation) -> str:
    return f"{equation.label}: {formula(equation.notation)}"


def running_label(equation: Equation) -> str:
    """Within a sentence: `Langmuir`, but `pseudo-first order`."""
    return equation.label.replace("Pseudo", "pseudo")


def in_a_sentence(equation: Equation) -> str:
    return f"the {running_label(equation)} equation"


def symbol(equation: Equation, name: str) -> str:
    return formula(equation.constants[name].symbol)


def with_its_unit(equation: Equation, name: str) -> str:
    """A parameter as a table heads it."""
    unit = typeset_unit(equation.constants[name].unit)
    return symbol(equation, name) + (f" ({unit})" if unit else "")


def parameter_text(fit: CurveFit, name: str) -> str:
    parameter = fit.parameters[name]
    return with_error(parameter.value, parameter.stderr) if parameter.determined else NOT_IDENTIFIED


def parameter_in_words(fit: CurveFit, name: str) -> str:
    """`qmax = 87.0 ± 1.3 mg/g`."""
    if not fit.parameters[name].determined:
        return f"{symbol(fit.equation, name)} {NOT_IDENTIFIED}"
    text = f"{symbol(fit.equation, name)} = {parameter_text(fit, name)} {typeset_unit(fit.parameters[name].unit)}"
    is_extrapolated = fit.is_extrapolated and name == next(iter(fit.parameters))
    return text.strip() + " (extrapolated)" * is_extrapolated


def parameters_in_words(fit: CurveFit) -> str:
    return listed(parameter_in_words(fit, name) for name in fit.parameters)


def _curve(series: FittedSeries, equation: str, name: str, colour: int, dashes: int) -> Trace:
    fit, measured_x = series.fits[equation], series.levels[series.levels > 0]
    start, end = _FROM_THE_ORIGIN * measured_x.min(), measured_x.max()
    x = np.unique([*np.geomspace(start, end, _LOG_POINTS), *np.linspace(start, end, _LINEAR_POINTS)])
    q = fit.equation.function(x, *fit.values)
    is_shown = q >= min(series.means("q").mean.min(), 0)  # Temkin's equation has no floor near the origin
    x, q = x[is_shown], q[is_shown]
    title = ", ".join(filter(None, (name, fit.equation.label)))
    return Trace(title, Mark.LINE, x, q, colour, fit.equation.label, dashes)


def _of_the_model(series: FittedSeries, name: str, colour: int) -> list[Trace]:
    if (model := series.predicted) is None:
        return []
    x, q, low, high = (model[own].to_numpy() for own in ("x", "q_pred", "q_low", "q_high"))
    mark, legend = Mark.HOLLOW_POINTS if series.as_points else Mark.LINE, "Model, 90% interval"
    return [Trace(f"{name} model".strip(), mark, x, q, colour, legend, _MODEL_DASHES, low=low, high=high)]


def fit_panel(members: list[FittedSeries], names: list[str], equations: list[str], title: str = "") -> Panel:
    """Series have a colour each, and equations their dashes. A lone series lends its colours to the equations."""
    is_lone = len(members) == 1
    points, curves = [], []
    for at, (one, name) in enumerate(zip(members, names, strict=True)):
        x_error = one.means_of(one.x).sd if one.kind == "isotherm" else None
        points.append(measured(one, "q", Mark.POINTS, name or "Measured", at, x_error=x_error))
        curves += [
            _curve(one, equation, name, 1 + place if is_lone else at, place)
            for place, equation in enumerate(equations)
            if equation in one.fits
        ]
        curves += _of_the_model(one, name, at)
    return Panel(curve_axis(members[0]), response_label(members[0]), points + curves, title)


def fit_legend(members: list[FittedSeries], equations: list[str]) -> str:
    """The rest of a caption."""
    labels = listed(running_label(EQUATIONS[members[0].kind][name]) for name in equations)
    model = " The run's model was fitted to these flasks too." * any(one.predicted is not None for one in members)
    return f"{replication(members)} Lines are the nonlinear {labels} fit{'s' * (len(equations) > 1)}.{model}"


def _constants(series: FittedSeries, name: str) -> dict[str, str]:
    fit = series.fits[name]
    cells = {with_its_unit(fit.equation, own): parameter_text(fit, own) for own in fit.parameters}
    if fit.is_extrapolated:
        cells[next(iter(cells))] += " †"
    if name == "langmuir" and (factors := series.separation_factors):
        cells[RL] = from_to([factors.low, factors.high], lambda factor: significant(factor, 2))
    return cells


def _statistics(series: FittedSeries, name: str) -> dict[str, str]:
    fit = series.fits[name]
    return {
        R2: decimals(fit.r2, 4),
        "RMSE (mg/g)": significant(fit.rmse),
        CHI2: significant(fit.chi_square),
        "AICc": decimals(fit.aicc, 1) + (" (best)" if name == series.best else ""),
    }


def _block(family: Family[FittedSeries], name: str) -> pd.DataFrame:
    """One equation's rows. Several series stand side by side; a lone one has its statistics there instead."""
    if len(family.members) == 1:
        [series] = family.members
        block = pd.DataFrame({"Value": _constants(series, name)})
        return block.join(pd.DataFrame(_statistics(series, name), block.index[:1])).fillna("")
    columns = {
        header: _constants(one, name) | _statistics(one, name) if name in one.fits else {}
        for one, header in zip(family.members, family.names, strict=True)
    }
    fullest = max(columns.values(), key=len)
    return pd.DataFrame(columns, list(fullest), dtype=object).fillna("–")


def _table_note(members: list[FittedSeries]) -> str:
    fits = [fit for one in members for fit in one.fits.values()]
    notes = {
        "Parameters are given ± their standard error. A lower AICc is better.": True,
        "AICc needs three more points than the equation has parameters.": any(fit.aicc is None for fit in fits),
        f"{RL} = 1/(1 + {KL}{C0}), from the highest {C0} to the lowest.": any(
            one.separation_factors for one in members
        ),
        "Not identified: its 95% interval reaches zero or has no upper end, so the data do not give it.": any(
            fit.status is Status.NOT_IDENTIFIED for fit in fits
        ),
        f"† Extrapolated: over {EXTRAPOLATED_ABOVE:g} times the largest measured {Q}.": any(
            fit.is_extrapolated for fit in fits
        ),
    }
    return " ".join(note for note, applies in notes.items() if applies)


def fit_table(name: str, caption: str, family: Family[FittedSeries]) -> Table:
    blocks = {
        stated(equation): _block(family, key)
        for key, equation in EQUATIONS[family.members[0].kind].items()
        if any(key in one.fits for one in family.members)
    }
    frame = pd.concat(blocks, names=["Equation", "Parameter"]).reset_index(allow_duplicates=True)
    return Table(name, frame, caption, _table_note(family.members), banded=True)


def _values(family: Family[FittedSeries], equation: str) -> str:
    """All parameters of a lone fit; or else each member's first, which is the capacity where there is one."""
    fits = [one.fits[equation] for one in family.members]
    if len(fits) == 1:
        return parameters_in_words(fits[0])
    first = next(iter(fits[0].parameters))
    return listed(f"{parameter_in_words(fit, first)} ({name})" for fit, name in zip(fits, family.names, strict=True))


def _rivals(members: list[FittedSeries], best: str, others: list[str]) -> str:
    scores = pd.DataFrame([{name: one.fits[name].aicc for name in (best, *others)} for one in members], dtype=float)
    totals = scores.dropna(axis=1).sum()
    if best not in totals:
        return " There are too few points for AICc, so it was chosen by its error alone."
    close = [name for name in others if name in totals and totals[name] < totals[best] + _AS_GOOD]
    close = [name for name in close if not any(one.fits[name].is_flat for one in members)]
    names = [in_a_sentence(members[0].fits[name].equation) for name in close]
    return f" By AICc, the data support {listed(names)} as well." if close else ""


def _on_the_best(family: Family[FittedSeries]) -> str:
    """Which equation is best, with its own parameters. Langmuir's capacity has a sentence to itself."""
    members = family.members
    if all(one.is_flat for one in members):
        return about(family.called, says=f"no equation fits better than a constant. {_WHY_FLAT[members[0].kind]}")
    best, *others = ranking(members)
    r2 = from_to([one.fits[best].r2 for one in members], lambda r2: decimals(r2, 4))
    overall = " over these series together" if any(one.best != best for one in members) else ""
    says = (
        f"{in_a_sentence(members[0].fits[best].equation)} fits best{overall} ({R2} {r2}), with {_values(family, best)}."
    )
    sentences = about(family.called, says=says) + _rivals(members, best, others)
    if "langmuir" in others:
        sentences += f" For comparison with other papers, the Langmuir equation gives {_values(family, 'langmuir')}."
    return sentences


def _with_falls(family: Family[FittedSeries]) -> str:
    falls = [
        f"{significant(one.fall, 2)}%" + (f" ({name})" if name else "")
        for one, name in zip(family.members, family.names, strict=True)
        if one.fall
    ]
    if not falls:
        return _on_the_best(family)
    fall = f"the uptake passes a peak and then falls by {listed(falls)}, which none of the equations can describe."
    if len(falls) < len(family.members):
        return f"{_on_the_best(family)} But {fall}"
    return about(family.called, says=f"{fall} Their parameters should not be reported.")


def fit_sentences(family: Family[FittedSeries]) -> str:
    releasing = [name or "The material" for one, name in zip(family.members, family.names, strict=True) if one.releases]
    release = (
        f" {listed(releasing)} released the solute in some flasks, which the equations do not allow for."
        if releasing
        else ""
    )
    return _with_falls(family) + release
