"""A bed's capacity and rate from one measured column, in place of those from flasks."""

from dataclasses import dataclass, replace

import numpy as np

from sorbkit.analysis.columns.calibration import CalibratedBed, calibrate_bed
from sorbkit.chemistry.ions import parse_solute
from sorbkit.experiments.column_runs import ColumnRun, ColumnRuns
from sorbkit.planning.treatment.beds import FROM_A_COLUMN, Grains, carried_over
from sorbkit.planning.treatment.question import UNNAMED, Question
from sorbkit.system.errors import InputError
from sorbkit.tables.column_runs.facts import FACTS


@dataclass(frozen=True, eq=False)
class MeasuredColumn:
    run: ColumnRun
    fit: CalibratedBed


def only_run(columns: ColumnRuns, question: Question) -> ColumnRun:
    """The one run that a bed is to be calibrated on."""
    runs, [solute, *others] = [run for run in columns.runs if run.setup.mass != 0], question.feed
    if others:
        raise InputError("column_of_mixture", "a measured column calibrates a bed for one solute, and not for several.")
    if len(runs) != 1:
        template = "{table} has {count} runs with an adsorbent. Give the one that is most like your bed."
        raise InputError("several_runs", template, table=columns.name, count=len(runs))
    theirs = parse_solute(runs[0].solute or "")[0]
    if theirs and solute not in (theirs.name, UNNAMED):
        template = "{table} is a run with {theirs}, and the water holds {solute}."
        raise InputError("other_solute", template, table=columns.name, theirs=theirs.name, solute=solute)
    setup = runs[0].setup
    if missing := [name for name in ("c0", "flow", "mass", "height", "diameter") if getattr(setup, name) is None]:
        template = "{table} does not state the column's {missing}. Add a column for each, such as 'Flow (mL/min)'."
        words = [FACTS[name].words for name in missing]
        raise InputError("missing_dimensions", template, table=columns.name, missing=words)
    return runs[0]


def grains_from_column(from_flasks: Grains, run: ColumnRun) -> tuple[Grains, MeasuredColumn]:
    """Each draw keeps the shape of its isotherm, and holds at the run's C0 what the run did."""
    [shape] = from_flasks.of_draw(0)[0].values()
    fit, isotherms = calibrate_bed(run, shape), from_flasks.isotherms
    of_capacity, of_rate = carried_over(len(from_flasks.rates), FROM_A_COLUMN, fit.covariance)
    held = isotherms.alone(np.full(isotherms.qmax.shape, fit.c0))
    calibrated = replace(isotherms, qmax=isotherms.qmax * of_capacity * fit.capacity / held)
    return Grains(calibrated, fit.rate * of_rate), MeasuredColumn(run, fit)
