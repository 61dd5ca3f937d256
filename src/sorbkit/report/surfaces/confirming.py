"""Confirmation runs against a response surface."""

import numpy as np
import pandas as pd

from sorbkit.analysis.surfaces.study import SurfaceStudy
from sorbkit.experiments.series.wording import words_and_unit
from sorbkit.planning.designs.confirming import Confirmation
from sorbkit.report.headers import for_a_page
from sorbkit.report.page import Page, Section, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.report.surfaces.page import surface_methods
from sorbkit.system.strict_json import JsonObject

# These are in the response's own unit.
_AMOUNTS = ("measured", "predicted", "low", "high")


def confirmation_table(header: str, confirmation: Confirmation) -> pd.DataFrame:
    """For the response of this `header`: the verdict on each setting, and then the setting."""
    unit = words_and_unit(header)[1]
    amounts = {name: name.capitalize() + (f" ({unit})" if unit else "") for name in _AMOUNTS}
    results = confirmation.runs[["inside", "deviation_percent", *_AMOUNTS, "replicates"]].rename(columns=amounts)
    return pd.concat([for_a_page(results), confirmation.settings], axis=1)


def confirmation_summary(results: dict[str, Confirmation]) -> JsonObject:
    def runs(own: Confirmation) -> list[JsonObject]:
        pairs = zip(own.settings.to_dict("records"), own.runs.to_dict("records"), strict=True)
        return [{"settings": settings} | run for settings, run in pairs]

    return {
        "responses": {
            header: {"verdict": own.verdict, "confidence": own.confidence, "runs": runs(own)}
            for header, own in results.items()
        }
    }


def _section(header: str, confirmation: Confirmation) -> Section:
    runs = confirmation.runs
    names = np.array([f"Row {rows[0]}" for rows in runs["rows"]], object)
    measured, sd, predicted, low, high = (
        runs[name].to_numpy(float) for name in ("measured", "sd", "predicted", "low", "high")
    )
    traces = [
        Trace("predicted", Mark.POINTS, names, predicted, 0, "Predicted", low=low, high=high),
        Trace("measured", Mark.POINTS, names, measured, 1, "Measured", error=sd),
    ]
    caption = (
        f"{header}: predicted, with its {confirmation.confidence:.0%} interval, and the measured mean with the SD "
        "of any replicates."
    )
    chart = plot("validation", "Confirmation", caption, [Panel("Confirmation run", header, traces, from_zero=False)])
    return Section(
        header, [chart, Table(header, confirmation_table(header, confirmation), "Each setting against its prediction.")]
    )


def confirmation_page(study: SurfaceStudy, results: dict[str, Confirmation]) -> Page:
    methods, confidence = surface_methods(study), next(iter(results.values())).confidence
    methods.add(
        True,
        f"The mean of the confirmation runs at each setting was set against its {confidence:.0%} prediction interval.",
    )
    return Page(
        f"Confirmation runs for the surface of {study.runs.name}",
        "The interval is that of a mean of so many replicates. The deviation is (predicted − measured) / measured.",
        [f"{header}: {own.verdict}" for header, own in results.items()],
        [_section(header, own) for header, own in results.items()],
        study.runs.simulated,
        methods,
    )
