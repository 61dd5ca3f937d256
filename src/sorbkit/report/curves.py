"""The page and tables of `curves`."""

from functools import partial

import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.curves.least_squares import Status
from sorbkit.analysis.curves.thermodynamics import Thermodynamics
from sorbkit.experiments.findings import row_list
from sorbkit.experiments.table import Source
from sorbkit.report.page import Chart, Page, Section, Table
from sorbkit.system.remedies import Wording, plainly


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


def series_table(series: list[FittedSeries]) -> pd.DataFrame:
    rows = []
    for number, one in enumerate(series, 1):
        equation = "langmuir" if one.kind == "isotherm" else "pseudo_second_order"
        factors, capacity = one.separation_factors, one.fits[equation]
        rows.append(
            {
                "series": number,
                "kind": one.kind,
                **one.labels,
                "rows": row_list(one.rows.index, 3),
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


def curves_page(series: list[FittedSeries], thermodynamics: list[Thermodynamics], source: Source) -> Page:
    from sorbkit.report.figures.curves import one_series  # the tables above need not wait for Matplotlib

    charts = [
        Chart(f"series_{n:03}", f"Series {n}: {one.kind}, {row_list(one.rows.index)}.", partial(one_series, one))
        for n, one in enumerate(series, 1)
    ]
    sections = [
        Section(
            "Series",
            [
                "Capacities are of one equation, so that series compare; it need not be the best.",
                Table("Series", series_table(series)),
            ],
        ),
        Section(
            "Parameters",
            [
                "With standard errors and 95% confidence intervals.",
                Table("Parameters", parameter_table(series), has_tiny=True),
            ],
            folded=len(series) > 2,
        ),
        *(
            [
                Section(
                    "Thermodynamics",
                    [
                        *thermodynamics_notes(thermodynamics),
                        Table("Thermodynamics", thermodynamics_table(thermodynamics)),
                    ],
                )
            ]
            if thermodynamics
            else []
        ),
        Section("Figures", ["The folder figures/ has one for every series.", *charts]),
    ]
    lead = [
        "All equations are fitted by nonlinear least squares to the same points; "
        "points at Ce = 0 or t = 0 are drawn but not fitted.",
        "An extrapolated capacity is over twice the largest measured q. "
        "One that is not identified has no upper confidence bound: do not report it.",
    ]
    return Page(f"Isotherms and kinetics of {source.name}", f"{len(series)} series", lead, sections, source.simulated)
