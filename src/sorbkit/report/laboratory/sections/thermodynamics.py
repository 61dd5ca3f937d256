"""The van 't Hoff and Arrhenius plots, with their tables."""

from collections.abc import Iterator, Sequence

import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.lines import Line
from sorbkit.analysis.curves.thermodynamics import FEWEST_TEMPERATURES, RATE_CONSTANTS, Activation, Thermodynamics
from sorbkit.chemistry.catalogue import EQUATIONS
from sorbkit.chemistry.symbols import DELTA_G, DELTA_H, DELTA_S, EA, KL, QMAX, R2
from sorbkit.experiments.series.families import Family
from sorbkit.report.laboratory.common import about, in_figures, plus_minus, titled, with_ci
from sorbkit.report.laboratory.fits import in_a_sentence, parameter_text, symbol, with_its_unit
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.system.display import listed
from sorbkit.system.numbers import decimals, rounded, significant
from sorbkit.system.typeset import formula

_K, _PER_THOUSAND = formula("K°"), 1000
_INVERSE_TEMPERATURE = f"1000/{formula('T')} (1/K)"
_VANT_HOFF = formula("ln K° = ΔS°/R − ΔH°/(R·T)") + " and " + formula("ΔG° = −R·T ln K°")
_HEAT = {1: "the adsorption is endothermic", -1: "the adsorption is exothermic", 0: "the data do not give its sign"}
_GIBBS = {1: "positive", -1: "negative"}


def _names(results: Sequence[Thermodynamics | Activation]) -> list[str]:
    """Each result by its material and solute, and by its conditions where those are not enough."""
    subjects = [str(own.family.subject) for own in results]
    if len(set(subjects)) == len(subjects):
        return subjects
    names = [", ".join(filter(None, (str(own.family.subject), own.family.conditions))) for own in results]
    return names if len(set(names)) == len(names) else [f"{name} ({at})" for at, name in enumerate(names, 1)]


def _panel(lines: list[Line], names: list[str], y_label: str) -> Panel:
    traces = []
    for at, (line, name) in enumerate(zip(lines, names, strict=True)):
        ends, legend = line.x[[0, -1]], name * (len(lines) > 1)
        traces += [
            Trace(legend, Mark.POINTS, _PER_THOUSAND * line.x, line.y, at, legend, error=line.errors, error_name="SE"),
            Trace(f"{legend} line".strip(), Mark.LINE, _PER_THOUSAND * ends, line.at(ends), at),
        ]
    return Panel(_INVERSE_TEMPERATURE, y_label, traces, from_zero=False)


def _title(topic: str, results: Sequence[Thermodynamics | Activation]) -> str:
    if len(results) == 1:
        return titled(topic, results[0].family, "for")
    conditions = {own.family.conditions for own in results}
    shared = next(iter(conditions)) if len(conditions) == 1 else ""
    return f"{topic} ({shared})." if shared else f"{topic}."


def _temperatures(result: Thermodynamics | Activation) -> list[str]:
    return [rounded(float(one.held["temperature"]), 4) for one in result.family.members]


def _sentence(result: Thermodynamics, name: str) -> str:
    says = f"{DELTA_H} is {with_ci(result.delta_h)}, so {_HEAT[result.delta_h.sign]}."
    if result.delta_s and result.delta_g:
        signs = {energy.sign for energy in result.delta_g}
        extent = " to ".join(significant(result.delta_g[at].value) for at in (0, -1))
        sign = f", {_GIBBS[min(signs)]} throughout" if signs in ({1}, {-1}) else ""
        says += f" {DELTA_S} is {with_ci(result.delta_s)}, and {DELTA_G} goes from {extent} kJ/mol{sign}."
    if change := result.capacity_change:
        says += (
            f" These rest on {KL} alone, but {QMAX} itself {'rises' if change > 0 else 'falls'} by "
            f"{significant(abs(change), 2)}% over these temperatures, so the uptake need not follow {DELTA_H}."
        )
    if not result.is_langmuir:
        says += f" Langmuir's equation fits these isotherms poorly, so its {KL} and all of this are rough."
    return f"{name}: {says}" if name else says


def _rows(result: Thermodynamics, name: str) -> pd.DataFrame:
    """As papers print it: what holds for all temperatures stands in the first row."""
    columns: dict[str, list[str]] = {
        f"{formula('T')} (°C)": _temperatures(result),
        f"{KL} (L/mg)": [parameter_text(one.fits["langmuir"], "kl") for one in result.family.members],
    }
    if result.delta_g:
        columns[f"ln {_K}"] = [decimals(value, 2) for value in result.line.y]
        columns[f"{DELTA_G} (kJ/mol)"] = list(map(plus_minus, result.delta_g))
    columns[f"{DELTA_H} (kJ/mol)"] = [plus_minus(result.delta_h)]
    if result.delta_s:
        columns[f"{DELTA_S} (J/(mol·K))"] = [plus_minus(result.delta_s)]
    columns[R2] = [decimals(result.line.r2, 3)]
    frame = pd.DataFrame({header: pd.Series(cells) for header, cells in columns.items()}).fillna("")
    return pd.concat([pd.Series(name, frame.index, name="Of"), frame], axis=1)


def _standard_state(results: list[Thermodynamics]) -> str:
    masses = dict.fromkeys(
        f"{rounded(own.molar_mass, 5)} g/mol"
        + (f" for {own.family.subject.solute}" if own.family.subject.solute else "")
        for own in results
        if own.molar_mass
    )
    if not masses:
        return f"{DELTA_H} is −{formula('R')} times the slope of ln {KL} against {formula('1/T')}."
    return f"{_VANT_HOFF}, where {_K} is {KL} in L/mol times 1 mol/L. The molar mass is {listed(masses)}."


def vant_hoff_parts(found: list[Thermodynamics]) -> Iterator[Part]:
    for results in in_figures(found, lambda own: (own.family.subject.study, own.molar_mass is None)):
        names, has_mass = _names(results), results[0].molar_mass is not None
        yield " ".join(map(_sentence, results, names))
        yield from {str(own.note): own.note for own in results if own.note}.values()
        panel = _panel([own.line for own in results], names, f"ln {_K}" if has_mass else f"ln({KL}·mg/L)")
        caption = (
            _title("The van 't Hoff plot", results) + " Whiskers are standard errors; the line is weighted by them."
        )
        yield plot("vant_hoff", "van t Hoff plot", caption, [panel])
        frame = pd.concat([_rows(own, name * (len(results) > 1)) for own, name in zip(results, names, strict=True)])
        note = f"Values are given ± their standard error. {_standard_state(results)}"
        yield Table("Thermodynamics", frame, _title("Thermodynamic parameters", results), note, banded=True)


def arrhenius_parts(found: list[Activation]) -> Iterator[Part]:
    for results in in_figures(found, lambda own: (own.family.subject.study, own.equation)):
        names, key = _names(results), results[0].equation
        equation, constant = EQUATIONS["kinetics"][key], RATE_CONSTANTS[key]
        rate = symbol(equation, constant)
        yield " ".join(
            about(name, says=f"the apparent activation energy, from {rate}, is {with_ci(own.energy)}.")
            for own, name in zip(results, names, strict=True)
        )
        caption = f"{_title('The Arrhenius plot', results)} {with_its_unit(equation, constant)} is of "
        caption += f"{in_a_sentence(equation)}. Whiskers are standard errors; the line is weighted by them."
        yield plot("arrhenius", "Arrhenius plot", caption, [_panel([own.line for own in results], names, f"ln {rate}")])
        frame = pd.DataFrame(
            {
                "Of": name or "These kinetics",
                f"{formula('T')} (°C)": ", ".join(_temperatures(own)),
                f"{EA} (kJ/mol)": plus_minus(own.energy),
                R2: decimals(own.line.r2, 3),
            }
            for own, name in zip(results, names, strict=True)
        )
        note = f"ln {rate} = {formula('ln A − E_{a}/(R·T)')}. Values are given ± their standard error."
        yield Table("Activation energy", frame, _title("Activation energy", results), note)


def why_no_energy(family: Family[FittedSeries]) -> str:
    is_isotherm = family.members[0].kind == "isotherm"
    what, constant = (
        ("van 't Hoff plot", f"Langmuir's {KL}") if is_isotherm else ("activation energy", "a rate constant")
    )
    cause = f"{constant} is identified at fewer" if len(family.members) >= FEWEST_TEMPERATURES else "there are only two"
    return about(family.subject, says=f"there is no {what}. It takes three temperatures, and {cause}.")
