"""The runs of a designed experiment, as they were read."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.experiments.designs.recognition import kind_of
from sorbkit.experiments.designs.variables import Factor, Variable, coded_points, numeric_positions
from sorbkit.system.messages import Message

# Far above any design that is run by hand, and few enough to be analysed in seconds.
MAX_RUNS = 1000


@dataclass(frozen=True, eq=False)
class DesignedRuns:
    """`values` has a column for each factor and response, under its header, and is indexed by spreadsheet row.

    Replicates that stood side by side share their row. `blocks` numbers each run's block from 0, and `order` is that in
    which they were run, if the table says. `constants` held for every run, and `unused` has each other column's reason.
    """

    name: str
    factors: tuple[Factor, ...]
    responses: tuple[Variable, ...]
    values: pd.DataFrame
    blocks: np.ndarray
    order: np.ndarray | None = None
    constants: dict[str, str] = field(default_factory=dict)
    unused: dict[str, str] = field(default_factory=dict)
    remarks: tuple[Message, ...] = ()
    simulated: bool = False

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def coded(self) -> np.ndarray:
        return coded_points(self.factors, self.values)

    @cached_property
    def kind(self) -> str | None:
        """The design that its numeric factors follow, in words."""
        return kind_of(self.coded[:, numeric_positions(self.factors)])

    def measured(self, response: Variable) -> np.ndarray:
        return self.values[response.header].to_numpy(float)
