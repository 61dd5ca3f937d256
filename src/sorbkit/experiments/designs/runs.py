"""The runs of a designed experiment, as they were read."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.experiments.designs.recognition import kind_of
from sorbkit.experiments.designs.variables import Factor, Variable, coded_points, numeric_positions
from sorbkit.experiments.findings import row_list
from sorbkit.system.messages import Message

# Far above any design that is run by hand, and few enough to be analysed in seconds.
MAX_RUNS = 1000


@dataclass(frozen=True, eq=False)
class DesignedRuns:
    """`values` has a column for each factor and response, under its header, and is indexed by spreadsheet row.

    Replicates that stood side by side share their row. `blocks` numbers each run's block from 0, and `order` is that in
    which they were run, if the table says. `constants` held for every run, and `unused` has each other column's reason.
    `sources` has, for a response that was worked out, the header of what was measured.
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
    sources: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def coded(self) -> np.ndarray:
        return coded_points(self.factors, self.values)

    @cached_property
    def kind(self) -> str | None:
        """The design that its numeric factors follow, in words."""
        return kind_of(self.coded[:, numeric_positions(self.factors)])

    def place(self, positions: np.ndarray) -> str:
        """`rows 4, 6`, with their numbers in the order of the runs where the table has those."""
        rows = row_list(self.values.index[positions])
        return rows if self.order is None else f"{rows} (run {', '.join(f'{own:g}' for own in self.order[positions])})"

    def measured(self, response: Variable) -> np.ndarray:
        return self.values[response.header].to_numpy(float)
