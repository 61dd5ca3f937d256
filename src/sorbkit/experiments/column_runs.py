"""Measured column runs: what left a bed, and all that is known of the bed."""

import math
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from sorbkit.chemistry.process.bed import ML_PER_L
from sorbkit.system.messages import Message


class Axis(Enum):
    """What a run was measured against. Each value is its unit."""

    TIME = "min"
    VOLUME = "L"
    BED_VOLUMES = "BV"


@dataclass(frozen=True)
class Setup:
    """A bed and its feed; None for whatever is not known.

    `c0` is in mg/L, `flow` in mL/min, `mass` in g, `height` and `diameter` in cm, and `contact_time`, that of the empty
    bed, in min. `bed_volume` and `dead_volume`, which is the tubing's, are in mL. A `mass` of zero is a blank.
    """

    c0: float | None = None
    flow: float | None = None
    mass: float | None = None
    height: float | None = None
    diameter: float | None = None
    porosity: float | None = None
    dead_volume: float | None = None
    bed_volume: float | None = None
    contact_time: float | None = None

    def completed(self) -> "Setup":
        """With what follows from V = π·d²·H/4 and from the contact time V/Q."""
        volume, flow, height, diameter = self.bed_volume, self.flow, self.height, self.diameter
        if height and diameter:
            volume = math.pi * diameter**2 / 4 * height
        elif not volume and flow and self.contact_time:
            volume = flow * self.contact_time
        if volume and height and not diameter:
            diameter = math.sqrt(4 * volume / (math.pi * height))
        if volume and diameter and not height:
            height = 4 * volume / (math.pi * diameter**2)
        if volume and self.contact_time and not flow:
            flow = volume / self.contact_time
        contact_time = volume / flow if volume and flow else self.contact_time
        return replace(self, bed_volume=volume, flow=flow, height=height, diameter=diameter, contact_time=contact_time)

    @property
    def velocity(self) -> float | None:
        """The flow over the bed's cross-section, in cm/min."""
        return self.height / self.contact_time if self.height and self.contact_time else None

    def factor(self, given: Axis, wanted: Axis) -> float | None:
        """How much of one axis a unit of another is, if the dimensions tell."""
        rates = {
            (Axis.TIME, Axis.VOLUME): self.flow and self.flow / ML_PER_L,
            (Axis.BED_VOLUMES, Axis.VOLUME): self.bed_volume and self.bed_volume / ML_PER_L,
            (Axis.BED_VOLUMES, Axis.TIME): self.contact_time,
        }
        if given is wanted:
            return 1.0
        inverse = rates.get((wanted, given))
        return rates.get((given, wanted)) or (1 / inverse if inverse else None)


@dataclass(frozen=True, eq=False)
class ColumnRun:
    """One solute's outlet in one run.

    `x` rises, in the unit of `axis`, from when the feed was started; less the dead volume, if that could be taken off.
    `share` is C/C0 and `outlet` is C in mg/L; without C0, one of them is None. `conditions` are what else was stated,
    such as the material or the pH. `remarks` tell of all that was assumed or corrected in reading it.
    """

    name: str
    place: str
    axis: Axis
    x: np.ndarray
    share: np.ndarray | None
    outlet: np.ndarray | None
    setup: Setup
    solute: str | None = None
    conditions: frozenset[str] = frozenset()
    c0_is_plateau: bool = False
    remarks: tuple[Message, ...] = ()

    def per_x(self, wanted: Axis) -> float | None:
        """The minutes, litres or bed volumes in a unit of `x`."""
        return self.setup.factor(self.axis, wanted)

    @property
    def times(self) -> np.ndarray | None:
        """In minutes."""
        minutes = self.per_x(Axis.TIME)
        return self.x * minutes if minutes else None


@dataclass(frozen=True)
class ColumnRuns:
    """All runs of the tables called `name`. The `remarks` are on what belongs to no run."""

    name: str
    runs: list[ColumnRun]
    remarks: list[Message]
    simulated: bool = False
