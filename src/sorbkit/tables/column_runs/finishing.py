"""From a run as it was typed to one that starts with its feed, and is in the program's units."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.process.bed import ML_PER_L, USUAL_POROSITY, Bed
from sorbkit.chemistry.units import Unit
from sorbkit.experiments.column_runs import Axis, ColumnRun, Setup
from sorbkit.experiments.findings import row_list
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.numbers import rounded
from sorbkit.tables.column_runs.axes import FEWEST_POINTS
from sorbkit.tables.column_runs.drafts import Draft
from sorbkit.tables.column_runs.headers import PERCENT, SHARE
from sorbkit.tables.column_runs.scaling import fullness, scaled
from sorbkit.tables.column_runs.settling import Settled, lacking
from sorbkit.tables.column_runs.signal import end_of_loading, is_elution, offset, smoothed, start_note

# A run whose first sample comes after this share of its last has a clock that was not set to zero.
_LATE_START = 0.9
# A user's note is quoted up to this length.
_LONGEST_NOTE = 60


class _Points:
    """A run's points while they are trimmed, and the remarks on what was done."""

    def __init__(self, draft: Draft, unit: Unit, settled: Settled) -> None:
        self.draft, self.unit, self.facts = draft, unit, settled.facts
        self.frame = pd.DataFrame({"x": draft.x.values, "outlet": draft.outlet, "inlet": draft.inlet}, dtype=float)
        self.before = np.empty(0)
        self.remarks: list[Message] = []

    def start(self) -> None:
        """Count from the note that marks the start; on a clock without one, from the first row."""
        frame, notes, is_clock = self.frame, self.draft.block.notes, self.draft.x.is_clock
        row = start_note(frame["outlet"], notes, is_clock=is_clock)
        if row is not None:
            self.before, frame = frame.loc[frame.index < row, "outlet"].to_numpy(), frame[frame.index > row]
            template = "It counts from the note '{note}'."
            self.remarks.append(Message("start_note", template, note=notes[row][:_LONGEST_NOTE]))
        elif is_clock:
            self.remarks.append(Message("start_first_row", "Its times are a clock's, and count from its first row."))
        if row is not None or is_clock:
            frame = frame.assign(x=frame["x"] - frame["x"].min())
        elif (frame["x"] < 0).any():
            self.before, frame = frame.loc[frame["x"] < 0, "outlet"].to_numpy(), frame[frame["x"] >= 0]
        elif frame["x"].min() > _LATE_START * frame["x"].max():
            template = "Its first sample is late. If the feed did not start at zero, subtract the time at which it did."
            self.remarks.append(Message("late_start", template))
        within = [own for own in notes if own != row and len(frame) and frame.index[0] < own < frame.index[-1]]
        if elutions := [own for own in within if is_elution(notes[own])]:
            frame = frame[frame.index < min(elutions)]
            template = "It ends at row {row}, whose note speaks of an elution."
            self.remarks.append(Message("elution", template, row=min(elutions)))
        elif within:
            self.remarks.append(Message("notes", "The notes in {rows} were passed over.", rows=row_list(within)))
        self.frame = frame.groupby("x", as_index=False).mean()

    def end(self, setup: Setup) -> None:
        axis, until = self.draft.x.axis, self.facts.get("until")
        if until and (per_minute := setup.factor(Axis.TIME, axis)):
            self.frame = self.frame[self.frame["x"] <= until.value * per_minute]
        elif until:
            self.remarks.append(lacking("until_unused", "It cannot be ended at a time without its flow.", "flow"))
        if len(self.frame) < FEWEST_POINTS:
            template = "it has {count} points, and a curve needs {fewest}."
            raise InputError("too_few_points", template, count=len(self.frame), fewest=FEWEST_POINTS)

    def zero(self) -> None:
        stated = self.facts.get("baseline")
        if stated and self.unit not in (SHARE, PERCENT):
            level = stated.value / self.unit.factor
        elif level := 0.0 if stated else offset(self.before, self.frame["outlet"].to_numpy()):
            template = "Clean water reads {level} {unit}, which was taken off as the instrument's offset."
            self.remarks.append(lacking("baseline", template, "baseline", level=rounded(level), unit=self.unit.symbol))
        self.frame = self.frame.assign(outlet=self.frame["outlet"] - level)

    def drop_elution(self) -> None:
        outlet, c0 = self.frame["outlet"].to_numpy(), self.facts.get("c0")
        count = end_of_loading(outlet, fullness(self.unit, c0))
        if FEWEST_POINTS < count < len(self.frame):
            self.frame = self.frame.head(count)
            template = "After {x} {unit} the outlet falls away, as in an elution, so the run ends there."
            last = rounded(self.frame["x"].iloc[-1])
            self.remarks.append(Message("elution", template, x=last, unit=self.draft.x.axis.value))


def _without_dead_volume(run: ColumnRun) -> ColumnRun:
    """The tubing delays the whole curve."""
    if not run.setup.dead_volume:
        return run
    per_litre = run.setup.factor(Axis.VOLUME, run.axis)
    if not per_litre:
        needed = ("flow",) if run.axis is Axis.TIME else ("height", "diameter")
        remark = lacking("dead_volume_kept", "The dead volume could not be taken off.", *needed)
        return replace(run, remarks=(*run.remarks, remark))
    x = run.x - run.setup.dead_volume / ML_PER_L * per_litre
    is_early = run.share is not None and np.interp(0, x, smoothed(run.share)) >= 1 / 2
    if is_early or (x > 0).sum() < FEWEST_POINTS:
        template = (
            "The outlet rose before the dead volume could have passed, so that volume, the flow or the start is wrong. "
            "The dead volume was not taken off."
        )
        setup = replace(run.setup, dead_volume=None)
        return replace(run, setup=setup, remarks=(*run.remarks, Message("dead_volume_too_large", template)))

    def later(values: np.ndarray | None) -> np.ndarray | None:
        return None if values is None else np.append(np.interp(0, x, values), values[x > 0])

    if x[0] > 0:
        return replace(run, x=x)
    return replace(run, x=np.append(0, x[x > 0]), share=later(run.share), outlet=later(run.outlet))


def finished(draft: Draft, name: str, unit: Unit, settled: Settled, remarks: list[Message]) -> ColumnRun:
    """`unit` is the outlet's, and `remarks` are those made so far."""
    dimensions = {own.name for own in fields(Setup)} - {"c0"}
    setup = Setup(**{own: amount.value for own, amount in settled.facts.items() if own in dimensions}).completed()
    if setup.mass and setup.height and setup.diameter:  # it refuses more adsorbent than fits, at any flow
        Bed(setup.height, setup.diameter, setup.mass, setup.porosity or USUAL_POROSITY, flow=1)
    points = _Points(draft, unit, settled)
    points.start()
    points.end(setup)
    points.zero()
    points.drop_elution()
    x, values, inlet = (points.frame[own].to_numpy() for own in ("x", "outlet", "inlet"))
    along = None if draft.inlet is None else inlet / draft.inlet.mean()
    outlet = scaled(x, values, unit, along, settled)
    run = ColumnRun(
        name,
        draft.block.place,
        draft.x.axis,
        x,
        outlet.share,
        outlet.outlet,
        replace(setup, c0=outlet.c0),
        settled.solute,
        settled.conditions,
        outlet.c0_is_plateau,
        (*remarks, *points.remarks, *outlet.remarks),
    )
    return _without_dead_volume(run)
