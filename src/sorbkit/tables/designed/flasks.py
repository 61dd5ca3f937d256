"""A design's runs, read as flasks for the isotherm model."""

from dataclasses import dataclass

import pandas as pd

from sorbkit.experiments.derived import with_derived
from sorbkit.experiments.designs.runs import DesignedRuns
from sorbkit.experiments.designs.variables import Variable
from sorbkit.experiments.table import Experiments
from sorbkit.tables.joining.gathering import gather
from sorbkit.tables.joining.joined import join
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.headers import quantity_of
from sorbkit.tables.meaning.translation import Translation, translate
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
        row = pd.DataFrame([settings | self.constants])
        if len(self.table):
            return read_query(row, self.table, Options(), partial=True).frame
        solute = self.table.removals.filter(["solute"]).iloc[0].to_dict()  # a response's header may have named it
        water = waters_of(row)
        return water if "solute" in water else water.assign(**solute)


def waters_of(settings: pd.DataFrame) -> pd.DataFrame:
    """Flasks without results, in the glossary's names and units. Raises an InputError if a header is in doubt."""

    def translator(sheet: Sheet, bases: set[str]) -> Translation:
        return translate(sheet, Options(), bases, needs_q=False, fills_down=False)

    return with_derived(join(gather(settings, Options(), measured=False), translator, "design", measured=False).frame)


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
