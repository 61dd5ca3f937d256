"""The section on the simulated bed."""

from contextlib import suppress

import numpy as np
import pandas as pd

from sorbkit.analysis.columns.calibration import USUAL_K_TIMES_C0, CalibratedBed, bed_of
from sorbkit.analysis.columns.study import MOST_CALIBRATED, ColumnStudy, RunResult
from sorbkit.chemistry.symbols import C0, KL
from sorbkit.report.columns.common import SHARE, along, together
from sorbkit.report.columns.figures import measured, on_averaging
from sorbkit.report.columns.sentences import POOR_RMSE, parameter_text
from sorbkit.report.laboratory.common import about
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import Mark, Panel, Trace, plot
from sorbkit.system.errors import InputError
from sorbkit.system.numbers import rounded, significant, with_interval

_CURVE_POINTS = 120
_WHAT = (
    "A simulation with dispersion and a linear driving force can be carried over to another bed, as a first "
    f"estimate. One run does not show the isotherm's shape, so it is taken as Langmuir's, with {KL}{C0} = "
    f"{rounded(USUAL_K_TIMES_C0)}. The intervals are those of the fit: another bed may differ by much more."
)


def _in_words(found: CalibratedBed, name: str) -> str:
    own = found.parameters[name]
    if not own.determined or own.high is None:
        return f"the {name} is not identified"
    return f"the {name} is {with_interval(own.value, own.low, own.high, own.unit, '95% CI')}"


def _sentence(name: str, found: CalibratedBed) -> str:
    says = f"{_in_words(found, 'capacity')}, and {_in_words(found, 'rate')}."
    poor = f" But the simulation is off by {significant(found.rmse, 2)} in {SHARE}, so it does not describe this run."
    return about(name, says=says + poor * (found.rmse > POOR_RMSE))


def _panel(result: RunResult, title: str) -> Panel:
    run, scale, found = result.run, along([result]), result.calibration
    assert found and run.times is not None
    minutes, traces = (
        np.linspace(0, run.times[-1], _CURVE_POINTS),
        [measured(result, scale, Mark.POINTS, None, "Measured")],
    )
    with suppress(InputError):  # a front too sharp to follow
        outlet = found.outlet(bed_of(run), found.c0, minutes)
        traces.append(Trace("Simulated", Mark.LINE, minutes * scale.factor, outlet, 0, "Simulated bed"))
    return Panel(scale.label, SHARE, traces, title)


def calibration_parts(study: ColumnStudy) -> list[Part]:
    calibrated = {own: own.calibration for own in study.runs if own.calibration}
    if not calibrated:
        return []
    is_named = len(study.runs) > 1
    parts: list[Part] = [_WHAT, *(_sentence(own.name * is_named, found) for own, found in calibrated.items())]
    if len(calibrated) < len(study.runs):
        parts.append(
            "The other runs lack a dimension or an adsorbent, did not break through, have several solutes, or come "
            f"after the first {MOST_CALIBRATED}."
        )
    for group in together(list(calibrated)):
        caption = f"The simulated bed, after calibration by the run that it is drawn with.{on_averaging(group)}"
        parts.append(plot("calibration", "Calibration", caption, [_panel(own, own.name * is_named) for own in group]))
    rows = (
        {
            "Run": own.name,
            f"Capacity at {C0} (mg/g)": parameter_text(found.parameters["capacity"]),
            "Rate (1/min)": parameter_text(found.parameters["rate"]),
            f"RMSE of {SHARE}": significant(found.rmse, 2),
        }
        for own, found in calibrated.items()
    )
    note = "Values are given ± their standard error."
    return [*parts, Table("Calibration", pd.DataFrame(rows), "The simulated bed's constants.", note)]
