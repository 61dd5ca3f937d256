"""The pages that go with a bench sheet: of `suggest`, and of `design`."""

from importlib.metadata import version
from itertools import combinations

import numpy as np
import pandas as pd

from sorbkit.chemistry.symbols import CE, Q
from sorbkit.planning.designs.sheet import PlannedDesign
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import Chart, Methods, Page, Section, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.report.predictions import expected_chart
from sorbkit.report.remedies import on_a_page
from sorbkit.report.surfaces.planned import design_remarks
from sorbkit.system.display import counted
from sorbkit.system.numbers import rounded
from sorbkit.uncertainty.conformal import CONFIDENCE
from sorbkit.uncertainty.prediction import Prediction
from sorbkit.uncertainty.predictor import Predictor

# Three factors give three panels, which fill a row.
_FACTORS_DRAWN = 3
# A setting is shown as finely as it can be set at the bench.
_DIGITS = 5


def suggestion_page(sheet: pd.DataFrame, predicted: Prediction, goal: str, predictor: Predictor) -> Page:
    """`predicted` is for the sheet's rows."""
    train, best = predictor.train, int(predicted.q.argmax())
    runs = counted(len(sheet), "run")
    if goal == "learn":
        lead = [f"The {runs} below would teach most about this biochar. Fill in {CE}, and calibrate the model on them."]
    else:
        lead = [
            f"The {runs} below may beat the best so far. Most is expected of run {best + 1}: "
            f"{rounded(predicted.q[best])} mg/g, and perhaps up to {rounded(predicted.high[best])}.",
            f"Fill in {CE}, add the rows to your table, and fit it again.",
        ]
    names = [str(number) for number in range(1, len(predicted.q) + 1)]
    caption = f"The {Q} that is expected of each run, with its {CONFIDENCE:.0%} interval."
    chart = expected_chart(predicted, names, "Run", train.basis, caption)
    numbers = pd.Series(np.arange(len(sheet)) + 1, sheet.index, name="Run")
    table = Table("Runs", pd.concat([numbers, sheet.dropna(axis=1, how="all")], axis=1), "The runs.", digits=_DIGITS)
    return Page(
        "Runs to do next",
        f"By the model of {train.source.name}",
        lead,
        [Section("The runs", [chart, table])],
        train.source.simulated,
        model_methods(predictor),
    )


def _layout_chart(design: PlannedDesign) -> Chart:
    """A category can only be on the x axis, so those come first."""
    numeric = [own.header for own in design.factors if not own.categories][:_FACTORS_DRAWN]
    texts = [own.header for own in design.factors if own.categories][: _FACTORS_DRAWN - len(numeric)]
    settings = design.settings.iloc[design.order].assign(Run=np.arange(len(design.order)) + 1)
    pairs = [pair for pair in combinations([*texts, *numeric], 2) if pair[1] in numeric] or [(texts[0], "Run")]
    panels = []
    for across, up in pairs:
        x, y = settings[across].to_numpy(object if across in texts else float), settings[up].to_numpy(float)
        panels.append(Panel(across, up, [Trace("runs", Mark.POINTS, x, y)], from_zero=False))
    return plot("design", "Design", "Where the runs lie. A point may stand for several.", panels)


def design_page(design: PlannedDesign) -> Page:
    first, *others = (remark.worded(on_a_page) for remark in design_remarks(design))
    methods = Methods()
    methods.add(True, f"A {design.kind.label} design was laid out in random order with sorbkit {version('sorbkit')}.")
    table = Table("Runs", design.sheet, "The runs, in the order in which to make them.", digits=_DIGITS)
    return Page(
        "A designed experiment",
        counted(len(design.order), "run"),
        [first, "Make the runs in the sheet's order, fill in the results, and ask for its response surface."],
        [Section("The design", [_layout_chart(design), *others, table])],
        False,
        methods,
    )
