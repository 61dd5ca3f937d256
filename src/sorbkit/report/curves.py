"""The page and tables of `curves`."""

from functools import partial
from typing import Any

import pandas as pd

from sorbkit.analysis.curves import Series
from sorbkit.report.figures.curves import one_series
from sorbkit.report.page import Chart, Page, Section, Table
from sorbkit.tables.experiments import Source
from sorbkit.tables.findings import row_list


def parameter_table(series: list[Series]) -> pd.DataFrame:
    """A row per series, equation and parameter; `low` and `high` bound the 95% confidence interval."""
    return pd.DataFrame(
        {
            "series": number,
            "kind": one.kind,
            **one.labels,
            "model": model,
            "parameter": name,
            **parameter,
            **{key: fit[key] for key in ("status", "aicc", "akaike_weight", "r2")},
        }
        for number, one in enumerate(series, 1)
        for model, fit in one.to_dict()["fits"].items()
        for name, parameter in fit["parameters"].items()
    )


def series_table(series: list[Series]) -> pd.DataFrame:
    rows = []
    for number, one in enumerate(series, 1):
        equation = "langmuir" if one.kind == "isotherm" else "pseudo_second_order"
        described, capacity = one.to_dict(), one.fits[equation]
        rows.append(
            {
                "series": number,
                "kind": one.kind,
                **one.labels,
                "rows": row_list(one.rows.index, 3),
                "best": one.best,
                "qmax or qe (mg/g)": None if capacity.status == "not identified" else capacity.values[0],
                "of equation": equation,
                "status": capacity.status,
                **{f"R_L, {end}": value for end, value in described.get("separation_factor", {}).items()},
                "conditions": one.conditions,
            }
        )
    return pd.DataFrame(rows)


def thermodynamics_table(results: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            **{name: result[name] for name in ("study", "material", "solute") if name in result},
            "quantity": title,
            **value,
            "standard state": result["standard_state"],
            "molar mass (g/mol)": result["molar_mass"],
        }
        for result in results
        for title, value in [
            ("ΔH°", result["delta_h"]),
            ("ΔS°", result["delta_s"]),
            *(("ΔG°", g) for g in result["delta_g"] or ()),
        ]
        if value
    ).dropna(axis=1, how="all")


def thermodynamics_notes(results: list[dict[str, Any]]) -> list[str]:
    """What is still needed for a whole result."""
    return list(dict.fromkeys(result["note"] for result in results if result["note"]))


def curves_page(series: list[Series], thermodynamics: list[dict[str, Any]], source: Source) -> Page:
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
            ["With standard errors and 95% confidence intervals.", Table("Parameters", parameter_table(series))],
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
