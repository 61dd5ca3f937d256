"""What a run lacks, and what in its curve should make a reader careful."""

from collections.abc import Iterator

import numpy as np

from sorbkit.analysis.columns.performance import Performance, Thresholds
from sorbkit.experiments.column_runs import Axis, ColumnRun
from sorbkit.system.display import listed
from sorbkit.system.messages import Message
from sorbkit.system.numbers import decimals
from sorbkit.tables.column_runs.facts import FACTS
from sorbkit.tables.column_runs.settling import lacking
from sorbkit.tables.column_runs.signal import smoothed

# A change of C/C0 by this much is no scatter.
_CLEAR = 0.1
# By what a run was measured against: the facts that each figure needs.
_NEEDS: dict[Axis, dict[str, tuple[str, ...]]] = {
    Axis.TIME: {"capacity": ("c0", "flow", "mass"), "bed volumes": ("flow", "height", "diameter")},
    Axis.VOLUME: {"times": ("flow",), "capacity": ("c0", "mass"), "bed volumes": ("height", "diameter")},
    Axis.BED_VOLUMES: {"times": ("flow", "height", "diameter"), "capacity": ("c0", "mass", "height", "diameter")},
}


def _missing(run: ColumnRun, found: Performance) -> Iterator[Message]:
    setup = run.setup
    known = {
        "times": found.end.time,
        "capacity": found.capacity is not None or setup.mass == 0,
        "bed volumes": found.end.bed_volumes,
        "contact time": setup.contact_time,
        "transfer zone": setup.height,
    }
    needs = _NEEDS[run.axis] | {"contact time": ("flow", "height", "diameter"), "transfer zone": ("height",)}
    lost = [figure for figure in needs if not known[figure]]
    names = [name for name in FACTS if any(name in needs[own] for own in lost) and getattr(setup, name) is None]
    if any(remark.code == "no_molar_mass" for remark in run.remarks) and run.share is not None:
        names = [name for name in names if name != "c0"]  # it is known, in moles
    if names:
        words = listed(FACTS[name].words for name in names)
        template = "Without the {words}, these are missing: {figures}."
        yield lacking("missing_dimensions", template, *names, words=words, figures=lost)


def _on_the_curve(run: ColumnRun, share: np.ndarray, found: Performance) -> Iterator[Message]:
    smooth = smoothed(share)
    peak, last = float(smooth.max()), float(smooth[-1])
    if peak > 1 + _CLEAR:
        template = "C/C0 reaches {peak}. Another solute may be displacing this one; if there is none, check C0."
        template += " It is still above 1 at the end, so the capacity was still falling." * (last > 1 + _CLEAR)
        yield Message("overshoot", template, peak=decimals(peak, 2))
    elif peak - last > _CLEAR and share[-3:].max() < peak - _CLEAR:
        template = (
            "C/C0 falls from {peak} to {last} towards the end, which a steady feed does not cause. If the feed failed, "
            "end the run there."
        )
        yield lacking("outlet_falls", template, "until", peak=decimals(peak, 2), last=decimals(last, 2))
    if found.breakthrough and found.breakthrough.x <= run.x[0]:
        template = "Its first sample is already past breakthrough, so that came at once or was not measured."
        yield Message("early_breakthrough", template)


def _shares_its_mass(run: ColumnRun, runs: list[ColumnRun]) -> bool:
    own = run.setup
    beds = (other.setup for other in runs if other.setup.height and own.height and other.setup.diameter == own.diameter)
    return bool(own.mass) and any(other.mass == own.mass and other.height != own.height for other in beds)


def cautions(run: ColumnRun, found: Performance, thresholds: Thresholds, runs: list[ColumnRun]) -> list[Message]:
    """`runs` are all those that were read with this one."""
    remarks = [] if run.share is None else list(_on_the_curve(run, run.share, found))
    if thresholds.limit is not None and run.outlet is None:
        remarks.append(lacking("limit_needs_c0", "A limit in mg/L cannot be found on C/C0 without C0.", "c0"))
    elif (share := thresholds.breakthrough_share(run)) and share >= 1:
        remarks.append(Message("limit_above_feed", "The feed itself meets the limit."))
    if _shares_its_mass(run, runs):
        template = (
            "Beds of several heights have the same mass. Unless they were made up with sand, each needs its own, in a "
            "column or in a table of beds."
        )
        remarks.append(Message("same_mass", template))
    return [*remarks, *_missing(run, found)]
