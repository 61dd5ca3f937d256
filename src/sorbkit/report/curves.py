"""The page and tables of `curves`."""

from functools import partial

import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.least_squares import Status
from sorbkit.analysis.curves.thermodynamics import Thermodynamics, series_note
from sorbkit.chemistry.glossary import label
from sorbkit.experiments.findings import row_list
from sorbkit.experiments.series import Series
from sorbkit.experiments.source import Source
from sorbkit.report.page import Chart, Page, Section, Table
from sorbkit.system.display import cell_text
from sorbkit.system.remedies import Wording, plainly
from sorbkit.tables.writing.marking import blocks_table


def parameter_table(series: list[FittedSeries]) -> pd.DataFrame:
    """A row per series, equation and parameter; `low` and `high` bound the 95% confidence interval."""
    return pd.DataFrame(
        {
            "series": number,
            "kind": one.kind,
            **one.labels,
            "model": model,
            "parameter": name,
            **vars(parameter),
            "status": fit.status.value,
            "aicc": fit.aicc,
            "akaike_weight": fit.weight,
            "r2": fit.r2,
        }
        for number, one in enumerate(series, 1)
        for model, fit in one.fits.items()
        for name, parameter in fit.parameters.items()
    )


def _rows(series: Series, source: Source, spans: int) -> str:
    """`sheet 'Kinetics', rows 2–28`."""
    sheets = source.by_sheet(series.rows.index).items()
    return "; ".join(", ".join(filter(None, (source.place(lane), row_list(keys, spans)))) for lane, keys in sheets)


def _extent(values: pd.Series) -> str:
    return f"{label(str(values.name))}: {cell_text(values.min())} to {cell_text(values.max())}"


def factor_table(series: list[Series], source: Source, first: int) -> pd.DataFrame:
    """The series that have no equation, numbered from `first`."""
    return pd.DataFrame(
        {
            "series": number,
            "name": one.name,
            "rows": _rows(one, source, 3),
            "varied": _extent(one.rows[one.varied]),
            "result": _extent(one.rows[one.response]),
            "conditions": one.conditions,
        }
        for number, one in enumerate(series, first)
    )


def factor_notes(series: list[Series], wording: Wording = plainly) -> list[str]:
    return list(dict.fromkeys(note.worded(wording) for one in series if (note := series_note(one))))


def series_table(series: list[FittedSeries], source: Source) -> pd.DataFrame:
    rows = []
    for number, one in enumerate(series, 1):
        equation = "langmuir" if one.kind == "isotherm" else "pseudo_second_order"
        factors, capacity = one.separation_factors, one.fits[equation]
        rows.append(
            {
                "series": number,
                "name": one.name,
                "kind": one.kind,
                **one.labels,
                "rows": _rows(one, source, 3),
                "best": one.best,
                "qmax or qe (mg/g)": None if capacity.status is Status.NOT_IDENTIFIED else capacity.values[0],
                "of equation": equation,
                "status": capacity.status.value,
                **({"R_L, low": factors.low, "R_L, high": factors.high} if factors else {}),
                "conditions": one.conditions,
            }
        )
    return pd.DataFrame(rows)


def thermodynamics_table(results: list[Thermodynamics]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            **result.labels,
            "quantity": title,
            **vars(value),
            "standard state": result.standard_state,
            "molar mass (g/mol)": result.molar_mass,
        }
        for result in results
        for title, value in [
            ("ΔH°", result.delta_h),
            ("ΔS°", result.delta_s),
            *(("ΔG°", g) for g in result.delta_g or ()),
        ]
        if value
    ).dropna(axis=1, how="all")


def thermodynamics_notes(results: list[Thermodynamics], wording: Wording = plainly) -> list[str]:
    """What is still needed for a whole result."""
    return list(dict.fromkeys(result.note.worded(wording) for result in results if result.note))


def _fitted_sections(series: list[FittedSeries], source: Source) -> list[Section]:
    about_capacities = "Capacities are of one equation, so that series compare; it need not be the best."
    about_parameters = "With standard errors and 95% confidence intervals."
    parameters = Table("Parameters", parameter_table(series), has_tiny=True)
    return [
        Section("Series", [about_capacities, Table("Series", series_table(series, source))]),
        Section("Parameters", [about_parameters, parameters], folded=len(series) > 2),
    ]


def curves_page(
    series: list[FittedSeries], factors: list[Series], thermodynamics: list[Thermodynamics], source: Source
) -> Page:
    from sorbkit.report.figures.curves import one_factor, one_series  # the tables above need not wait for Matplotlib

    drawings = [*(partial(one_series, one) for one in series), *(partial(one_factor, one) for one in factors)]
    charts = [
        Chart(f"series_{n:03}", f"Series {n}: {one.name}; {_rows(one, source, 6)}.", drawing)
        for n, (one, drawing) in enumerate(zip([*series, *factors], drawings, strict=True), 1)
    ]
    sections = _fitted_sections(series, source) if series else []
    if factors:
        table = Table("Series of one factor", factor_table(factors, source, len(series) + 1))
        sections.append(Section("Series of one factor", [*factor_notes(factors), table]))
    if thermodynamics:
        table = Table("Thermodynamics", thermodynamics_table(thermodynamics))
        sections.append(Section("Thermodynamics", [*thermodynamics_notes(thermodynamics), table]))
    sections += [
        Section("Figures", ["The folder figures/ has one for every series.", *charts]),
        *([Section("Blocks", [Table("Blocks", blocks_table(source))], folded=True)] if len(source.blocks) > 1 else []),
    ]
    lead = [
        "All equations are fitted by nonlinear least squares to the same points; "
        "points at Ce = 0 or t = 0 are drawn but not fitted.",
        "An extrapolated capacity is over twice the largest measured q. "
        "One that is not identified has no upper confidence bound: do not report it.",
    ]
    return Page(
        f"Isotherms and kinetics of {source.name}",
        f"{len(charts)} series",
        lead if series else [],
        sections,
        source.simulated,
    )
