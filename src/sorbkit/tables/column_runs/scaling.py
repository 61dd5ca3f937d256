"""From an outlet as it was typed to C/C0 and mg/L."""

from dataclasses import dataclass

import numpy as np

from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.chemistry.units import Unit
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.numbers import rounded
from sorbkit.system.remedies import Remedy
from sorbkit.tables.column_runs.drafts import Draft
from sorbkit.tables.column_runs.facts import Amount
from sorbkit.tables.column_runs.headers import PERCENT, SHARE, Role, concentration_unit, share_unit
from sorbkit.tables.column_runs.settling import Settled, lacking
from sorbkit.tables.column_runs.signal import plateau, smoothed
from sorbkit.tables.column_runs.statements import stated_in

# A solute that another displaces overshoots its feed, but not by this factor. Numbers up to the second may be C/C0.
_MOST_OVERSHOOT, _LIKE_A_SHARE = 5, 1.5
_MG_PER_L = Unit("mg/L")


@dataclass(frozen=True, eq=False)
class Scaled:
    """`share` is C/C0; `outlet` and `c0` are in mg/L."""

    share: np.ndarray | None
    outlet: np.ndarray | None
    c0: float | None
    c0_is_plateau: bool
    remarks: list[Message]


def _in_titles(draft: Draft) -> Unit | None:
    texts = [stated_in(text)[1] for text in (*draft.block.titles, draft.block.site.sheet or "")]
    return next(filter(None, (share_unit(text) or concentration_unit(text)[0] for text in texts)), None)


def _by_its_numbers(draft: Draft, c0: Amount | None, highest: float) -> Unit:
    of_c0 = c0.unit if c0 and c0.unit else _MG_PER_L
    if draft.header.role is Role.OUTLET:  # its header says that it is a concentration
        return of_c0
    feed = c0.value / of_c0.factor if c0 else None
    may_be_share = highest <= _LIKE_A_SHARE
    if feed is None or feed == 1:
        return SHARE if may_be_share else of_c0
    if may_be_share and not feed / _MOST_OVERSHOOT < highest <= feed * _LIKE_A_SHARE:
        return SHARE
    if not may_be_share and smoothed(draft.outlet.to_numpy()).max() <= feed * _LIKE_A_SHARE:
        return of_c0
    template = "'{header}' does not say whether it is C/C0, a percentage or a concentration."
    raise InputError("no_unit", template, Remedy.STATE_BED, header=draft.header.text, constants={"outlet_unit": "C/C0"})


def outlet_unit(draft: Draft, c0: Amount | None, given: Unit | None, highest: float) -> tuple[Unit, list[Message]]:
    """`highest` is that of the block's outlets which have the same unit as this one, or none."""
    unit = draft.unit or given or _in_titles(draft)
    if unit is SHARE and _MOST_OVERSHOOT < highest <= 100 * _LIKE_A_SHARE:
        return PERCENT, [Message("share_in_percent", "C/C0 goes far above 1, and so was taken to be in percent.")]
    if unit:
        return unit, []
    unit = _by_its_numbers(draft, c0, highest)
    template = "The outlet has no unit, and was taken to be {unit}."
    example = {"outlet_unit": "mg/L" if unit is SHARE else "C/C0"}
    words = unit.symbol if unit is SHARE else f"in {unit.symbol}"
    return unit, [Message("unit_assumed", template, Remedy.STATE_BED, unit=words, constants=example)]


def fullness(unit: Unit, c0: Amount | None) -> float:
    """About what the outlet of a spent bed reads in this unit; zero where that is not plain."""
    if unit in (SHARE, PERCENT):
        return 1 / unit.factor
    if c0 is None or (c0.unit and c0.unit.molar != unit.molar):
        return 0.0
    return c0.value / unit.factor if c0.unit else c0.value


def _mg_per_unit(unit: Unit, settled: Settled) -> float | None:
    """1 for mg/L, and the molar mass for mmol/L."""
    stated = settled.facts.get("molar_mass")
    return molar_mass(settled.solute, unit.basis, stated.value if stated else None) if unit.molar else 1.0


def _from_plateau(x: np.ndarray, outlet: np.ndarray, unit: Unit) -> tuple[float | None, Message]:
    level = plateau(x, outlet)
    if level is None:
        template = "C0 is not stated, and the outlet has not levelled off, so C/C0 is not known."
        return None, lacking("no_c0", template, "c0")
    template = (
        "C0 is not stated, so it was taken from the outlet's plateau, {level} {unit}. A bed that still takes up "
        "slowly levels off below its feed, and its times and capacity are then too low."
    )
    level = float(rounded(level))
    return level, lacking("c0_from_plateau", template, "c0", level=rounded(level / unit.factor), unit=unit.symbol)


def _feed_as_outlet(c0: Amount, unit: Unit, settled: Settled) -> float:
    """C0 in mg/L or in mmol/L, as the outlet is."""
    if c0.unit is None:
        return c0.value * unit.factor
    if c0.unit.basis and unit.basis and c0.unit.basis != unit.basis:
        template = "C0 is given as {feed} and the outlet as {outlet}. Give both as the same."
        raise InputError("other_basis", template, feed=c0.unit.basis, outlet=unit.basis)
    if c0.unit.molar == unit.molar:
        return c0.value
    of_feed, of_outlet = _mg_per_unit(c0.unit, settled), _mg_per_unit(unit, settled)
    if not (of_feed and of_outlet):
        template = "of C0 and the outlet, one is in moles and one by mass, and the molar mass is not known."
        raise InputError("no_molar_mass", template, Remedy.STATE_BED, constants={"molar_mass": 207.2})
    return c0.value * of_feed / of_outlet


def scaled(x: np.ndarray, values: np.ndarray, unit: Unit, inlet: np.ndarray | None, settled: Settled) -> Scaled:
    """`values` are in `unit`. `inlet` is the feed at each point over its mean, if it was measured along."""
    c0, remarks, values = settled.facts.get("c0"), [], values * unit.factor
    if unit in (SHARE, PERCENT):
        weight = _mg_per_unit(c0.unit, settled) if c0 and c0.unit else None
        share, feed, is_plateau = values, c0.value if c0 else None, False
        values, unit = values * (feed or 1), (c0 and c0.unit) or unit
    else:
        weight, is_plateau = _mg_per_unit(unit, settled), c0 is None
        if c0:
            feed = _feed_as_outlet(c0, unit, settled)
        else:
            feed, remark = _from_plateau(x, values, unit)
            remarks.append(remark)
        share = values / feed / (1 if inlet is None else inlet) if feed else None
    if share is not None and (highest := smoothed(share).max()) > _MOST_OVERSHOOT:
        template = "the outlet reaches {factor} times C0, so one of them or its unit is wrong."
        raise InputError("outlet_above_feed", template, factor=rounded(highest))
    if unit.molar and not weight:
        remarks.append(lacking("no_molar_mass", "Amounts in mg need the solute's molar mass.", "molar_mass"))
    outlet = values * weight if weight else None
    return Scaled(share, outlet, feed * weight if feed and weight else None, is_plateau and bool(feed), remarks)
