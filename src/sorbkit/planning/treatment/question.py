"""What an engineer asks, in the program's units."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sorbkit.experiments.column_runs import ColumnRuns
from sorbkit.system.messages import Message

# What a table that names no solute is about.
UNNAMED = "the solute"


@dataclass(frozen=True)
class Prices:
    """For a kg, in any one currency: of fresh `biochar`, of one `regeneration`, and of its `disposal` when spent."""

    biochar: float = 0.0
    regeneration: float = 0.0
    disposal: float = 0.0

    def of_a_life(self, cycles: int) -> float:
        """What a kg costs, from its purchase through so many uses to its disposal."""
        return self.biochar + (cycles - 1) * self.regeneration + self.disposal


@dataclass(frozen=True)
class BedTerms:
    """What the user has settled of a bed.

    The empty-bed `contact_time` and the grains' `half_time` are in min, `height` and `diameter` in cm, `mass` in g,
    and the bulk `density` in g/L.
    """

    contact_time: float | None = None
    height: float | None = None
    diameter: float | None = None
    mass: float | None = None
    density: float | None = None
    porosity: float | None = None
    half_time: float | None = None


@dataclass(frozen=True)
class Question:
    """`feed`, `limits` and `background` are in mg/L, by the names of the model's table.

    The `flow` is in m³/d, and the `loss` in % a cycle. `constants` are the water's conditions and the biochar's
    description, still as they were typed. `remarks` say how the question was understood.
    """

    feed: Mapping[str, float]
    limits: Mapping[str, float]
    background: Mapping[str, float] = field(default_factory=dict)
    constants: Mapping[str, object] = field(default_factory=dict)
    flow: float | None = None
    prices: Prices | None = None
    cycles: int | None = None
    loss: float | None = None
    bed: BedTerms = field(default_factory=BedTerms)
    column: ColumnRuns | None = None
    confidence: float = 0.9
    remarks: tuple[Message, ...] = ()

    @property
    def exceeding(self) -> list[str]:
        """The solutes that are above their limits."""
        return [name for name, limit in self.limits.items() if self.feed[name] > limit]

    @property
    def limit_of_each(self) -> np.ndarray:
        """In the order of the feed; infinite for a solute that has none."""
        return np.array([self.limits.get(name, np.inf) for name in self.feed])

    @property
    def outlets(self) -> np.ndarray:
        """About where each solute will leave: at its limit, or else half removed."""
        return np.array([self.limits[name] if name in self.exceeding else c / 2 for name, c in self.feed.items()])
