"""The tables of a response surface."""

import math

import numpy as np
import pandas as pd

from sorbkit.analysis.surfaces.anova import SIGNIFICANCE, Quality, Source
from sorbkit.analysis.surfaces.goals import Goal
from sorbkit.analysis.surfaces.optimum import Optimum
from sorbkit.analysis.surfaces.responses import Fitted, Response
from sorbkit.analysis.surfaces.study import SurfaceStudy
from sorbkit.chemistry.symbols import R2, P
from sorbkit.experiments.designs.recognition import MOST_LEVELS
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import Factor
from sorbkit.report.page import Table
from sorbkit.report.surfaces.wording import SETTING_DIGITS, actual_name, goal_in_words
from sorbkit.system.numbers import decimals, rounded, significant
from sorbkit.system.typeset import formula

_LEAST_P = 1e-4
# Three digits would not tell removals near 100% apart.
_DIGITS = 4


def _setting(value: float | str) -> str:
    return value if isinstance(value, str) else rounded(value, SETTING_DIGITS)


def _between(low: float, high: float) -> str:
    return f"{significant(low, 4)} to {significant(high, 4)}" if high > low else "–"


def _coding(factor: Factor) -> list[str]:
    if not factor.categories:
        return [_setting(own) for own in (factor.low, factor.centre, factor.high)]
    return [factor.categories[0], "–", factor.categories[1]] if len(factor.categories) == 2 else ["–"] * 3


def factor_table(runs: DesignedRuns) -> Table:
    rows = [
        {
            "Factor": own.header,
            "Letter": own.letter,
            **dict(zip(("−1", "0", "+1"), _coding(own), strict=True)),
            "Levels run": ", ".join(map(_setting, levels))
            if len(levels) <= MOST_LEVELS
            else f"{len(levels)} different",
        }
        for own in runs.factors
        for levels in [sorted(set(runs.values[own.header]))]
    ]
    note = "Of three or more categories, each but the first has a term that is 1 for it, −1 for the first, and else 0."
    has_many = any(len(own.categories) > 2 for own in runs.factors)
    return Table("Factors", pd.DataFrame(rows), "The factors, and their settings at the coded levels.", note * has_many)


def optimum_tables(study: SurfaceStudy, optimum: Optimum) -> list[Table]:
    region, share = optimum.searched, f"{study.request.confidence:.0%}"
    goals: dict[str, Goal] = {goal.variable.header: goal for goal in study.goals}
    settings = [
        {
            "Factor": own.header,
            "Optimum": _setting(optimum.settings[own.header]),
            "Coded": "–" if own.categories else decimals(optimum.coded[at], 2),
            "Searched": "fixed" if low == high else "all" if own.categories else f"{_setting(low)} to {_setting(high)}",
        }
        for at, own in enumerate(study.runs.factors)
        for low, high in [own.actual(np.array([region.low[at], region.high[at]]))]
    ]
    results = [
        {
            "Response": header,
            "Predicted": significant(own.value, 4),
            f"One new run ({share})": _between(own.low, own.high),
            f"True mean ({share})": _between(own.mean_low, own.mean_high),
            "Goal": goal_in_words(goals[header]) if header in goals else "none",
        }
        for header, own in optimum.predicted.items()
    ]
    scales = [
        f"{goal.variable.words} between {rounded(goal.low, 4)} and {rounded(goal.high, 4)}"
        + f" (importance {goal.importance:g})" * (goal.importance != 1)
        for goal in study.goals
        if not goal.is_condition
    ]
    note = f"Desirability is graded for {'; '.join(scales)}." * (len(scales) > 1)
    note += " Being the best of many predictions, these tend to be a little too good: confirm them."
    caption = "The responses at the optimum: the prediction interval of a run, and the confidence interval of a mean."
    return [
        Table("Optimum", pd.DataFrame(settings), "The optimum's settings."),
        Table("Responses at the optimum", pd.DataFrame(results), caption, note.strip()),
    ]


def _anova_row(row: Source, name: str) -> dict[str, object]:
    p = "" if math.isnan(row.p) else f"< {decimals(_LEAST_P, 4)}" if row.p < _LEAST_P else decimals(row.p, 4)
    return {
        "Source": name,
        "Sum of squares": significant(row.sum_of_squares, 5),
        "df": row.df,
        "Mean square": "" if row.source == "Total" else significant(row.mean_square, 5),
        formula("F"): "" if math.isnan(row.f) else significant(row.f, 4),
        P: p + " *" * row.is_significant,
    }


def anova_table(response: Response, fitted: Fitted) -> Table:
    factors, anova = fitted.fit.polynomial.factors, fitted.anova
    names = {
        row.source: f"{row.source}: {factors[term.factors[0]].name}"
        for term, row in anova.terms.items()
        if len(term.factors) == 1
    }
    rows = [_anova_row(row, names.get(row.source, row.source)) for row in anova.rows]
    blocks = ", but for that of the blocks, which is taken out first" * bool(anova.blocks.df)
    model = "the reduced model of " * (fitted is response.reduced)
    note = f"Sums of squares are partial{blocks}. Lack of fit is tested against pure error. *: {P} < {SIGNIFICANCE}."
    return Table(
        f"ANOVA {response.variable.name}", pd.DataFrame(rows), f"ANOVA of {model}{response.variable.header}.", note
    )


def _measures(quality: Quality) -> dict[str, str]:
    return {
        R2: decimals(quality.r2, 4),
        f"Adjusted {R2}": decimals(quality.adjusted_r2, 4),
        f"Predicted {R2}": decimals(quality.predicted_r2, 4),
        "Adequate precision": significant(quality.adequate_precision, 4),
        "Standard deviation": significant(quality.standard_deviation, 4),
        "Mean": significant(quality.mean, 4),
        "CV (%)": significant(quality.cv_percent, 3),
        "PRESS": significant(quality.press, 4),
    }


def quality_table(response: Response) -> Table:
    columns, note = {"Full model": _measures(response.full.quality)}, ""
    if response.is_reducible or response.is_reduced:
        columns["Reduced model"] = _measures(response.reduced.quality)
        note = (
            f"For the reduced model's predicted {R2}, the terms are chosen afresh without the run that is predicted. "
            f"With its terms taken as given, as other programs do, it is "
            f"{decimals(response.reduced.as_usual.predicted_r2, 4)}."
        )
    frame = pd.DataFrame(columns).reset_index(names="Measure")
    return Table(f"Fit {response.variable.name}", frame, f"How well {response.variable.header} is fitted.", note)


def coefficient_table(response: Response, confidence: float) -> Table:
    """As numbers, so that the workbook has every digit."""
    fit = response.fit
    reach = fit.student(confidence) * fit.standard_errors
    columns = {
        "Term": fit.polynomial.column_names,
        "Coefficient": fit.coefficients,
        "Standard error": fit.standard_errors,
        f"{confidence:.0%} CI, low": fit.coefficients - reach,
        f"{confidence:.0%} CI, high": fit.coefficients + reach,
    }
    caption = f"The coefficients of {response.variable.header}, in coded units."
    return Table(f"Coded {response.variable.name}", pd.DataFrame(columns), caption, has_tiny=True, digits=_DIGITS)


def actual_table(response: Response) -> Table:
    factors = response.fit.polynomial.factors
    rows = [
        equation.categories | {"Term": actual_name(term, factors), "Coefficient": value}
        for equation in response.chosen.equations
        for term, value in equation.coefficients.items()
    ]
    caption = f"The coefficients of {response.variable.header}, in the factors' own units."
    return Table(f"Actual {response.variable.name}", pd.DataFrame(rows), caption, shown=False, has_tiny=True)


def run_numbers(study: SurfaceStudy) -> pd.DataFrame:
    """Each run with what was measured, what the equation gives, and how far it strays."""
    runs = study.runs
    columns = {"Row": runs.values.index.to_numpy()} | {
        own.header: runs.values[own.header].to_numpy() for own in runs.factors
    }
    for header, response in study.responses.items():
        fitted, studentised = np.full((2, len(runs)), np.nan)
        fitted[response.runs], studentised[response.runs] = response.fit.fitted, response.fit.studentised
        columns |= {header: runs.measured(response.variable), f"Predicted {header}": fitted}
        columns[f"{response.variable.name}, studentised residual"] = studentised
    return pd.DataFrame(columns)


def run_table(study: SurfaceStudy) -> Table:
    return Table("Runs", run_numbers(study), "Each run, with what the equation gives for it.", digits=_DIGITS)


def reading_table(runs: DesignedRuns) -> Table:
    read = {own.header: f"factor {own.letter}" for own in runs.factors} | {
        own.header: "response" for own in runs.responses
    }
    read |= {header: f"constant: {value}" for header, value in runs.constants.items()}
    read |= {header: reason for header, reason in runs.unused.items() if header}
    return Table(
        "Columns",
        pd.DataFrame({"Column": list(read), "Read as": list(read.values())}),
        "What each column was taken for.",
    )
