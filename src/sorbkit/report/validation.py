"""The page of `validate`."""

from functools import partial

import pandas as pd

from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.planning.validate import Validation
from sorbkit.report.headers import for_a_page, leading
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import Chart, Page, Section, Table
from sorbkit.uncertainty.predictor import Predictor

_DECIDING = ["inside", "deviation_percent", "q_measured", "q_pred", "q_low", "q_high", "model", "rows", "cells"]
# They say nothing where each run is one flask.
_OF_REPLICATES = ["replicates", "replicates_inside", "q_sd"]


def validation_table(results: dict[str, Validation]) -> pd.DataFrame:
    """Each run against each model, in words and with the verdict first."""
    runs = pd.concat({name: result.runs for name, result in results.items()}, names=["model"]).reset_index(level=0)
    idle = ["model"] * (len(results) == 1) + _OF_REPLICATES * bool(runs["replicates"].eq(1).all())
    return for_a_page(leading(runs.drop(columns=idle), _DECIDING))


def validation_page(results: dict[str, Validation], predictors: list[Predictor], simulated: bool) -> Page:
    """`results` is by what to call each model, and `predictors` has that of each."""
    from sorbkit.report.figures.scores import confirmation

    regressors = [predictor.spec.regressor for predictor in predictors]
    kinds = [CATALOGUE[name].label if name else "Isotherm model" for name in regressors]
    runs = {f"{kind} ({name})": result.runs for kind, (name, result) in zip(kinds, results.items(), strict=True)}
    confidence = next(iter(results.values())).confidence
    caption = f"Measured runs, and each model's prediction with its {confidence:.0%} interval."
    chart = Chart("validation", caption, partial(confirmation, runs))
    sections = [
        Section("Runs", [chart, Table("Validation", validation_table(results), "Each run against its prediction.")])
    ]
    subtitle = "Replicates count as one run. The deviation is (predicted − measured) / measured."
    methods = model_methods(*predictors)
    methods.add(True, f"The mean of each confirmation run was set against its {confidence:.0%} prediction interval.")
    return Page(
        "Confirmation runs",
        subtitle,
        [f"{name}: {result.verdict}" for name, result in results.items()],
        sections,
        simulated,
        methods,
    )
