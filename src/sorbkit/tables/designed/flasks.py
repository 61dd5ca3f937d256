"""A design's runs, read as flasks for the isotherm model."""

from dataclasses import dataclass

import pandas as pd

from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import Variable
from sorbkit.experiments.table import Experiments
from sorbkit.tables.meaning.headers import quantity_of
from sorbkit.tables.options import Options
from sorbkit.tables.queries import read_query
from sorbkit.tables.reading import read_experiments

# A DataFrame's first row is the spreadsheet's second.
FIRST_ROW = 2


@dataclass(frozen=True, eq=False)
class DesignFlasks:
    """The `table`, whose rows are numbered from `FIRST_ROW` in the order of the runs that have the response."""

    table: Experiments
    constants: dict[str, str]

    def at(self, settings: dict[str, float | str]) -> pd.DataFrame:
        """One more flask, in the glossary's names and units."""
        known = self.table if len(self.table) else Experiments(self.table.removals, {}, self.table.columns)
        return read_query(pd.DataFrame([settings | self.constants]), known, Options(), partial=True).frame


def flasks_of(runs: DesignedRuns, response: Variable) -> DesignFlasks:
    """Raises an InputError where the reader of flasks would ask a question."""
    variables = [*runs.factors, response]
    values = runs.values.dropna(subset=response.header)[[own.header for own in variables]]
    # What a column map or a cell's unit told the design's reader, and the header alone does not.
    said = {
        own.header: {"quantity": own.quantity, "unit": own.unit}
        for own in variables
        if own.quantity and own.quantity != quantity_of(own.header)
    }
    frame = values.reset_index(drop=True).assign(**runs.constants)
    return DesignFlasks(read_experiments(frame, Options(columns=said)), runs.constants)
