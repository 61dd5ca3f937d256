"""Whether the solute of each row would precipitate, for findings, notes and plans."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from sorbkit.chemistry.speciation.saturation import LEAST_SHARE, SLIGHT_SHARE, Status
from sorbkit.chemistry.speciation.screening import screen
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.grouping import group_numbers, positions_by
from sorbkit.experiments.notes import Code, Note
from sorbkit.experiments.waters import USUAL_DOSE, has_open_basis, has_usual_dose, row_waters

# Why a row that could hold a solid was not checked.
CAUSES = {
    Status.NOT_INSTALLED: "the package phreeqc is not installed",
    Status.UNSOLVED: "the water is too salty, or too extreme, for PHREEQC's database",
}
# Shares are given to the nearest 10%: the constants support no more. From here on, that would be "100%".
_NEARLY_ALL = 0.95


class Extent(IntEnum):
    """How much of the solute would leave as a solid. A row that was not checked has `NONE`."""

    NONE = 0
    SLIGHT = 1
    CLEAR = 2


@dataclass(frozen=True, eq=False)
class Deposit:
    """The rows, as a mask, in which one solute would form one solid, and the words for what that rests on."""

    rows: np.ndarray
    solute: str
    solid: str
    assumed: str


@dataclass(frozen=True, eq=False)
class Precipitation:
    """For each row of the `frame`, what `Screened` has for a water."""

    frame: pd.DataFrame
    status: np.ndarray
    share: np.ndarray
    solid: np.ndarray
    air_assumed: np.ndarray

    @property
    def extent(self) -> np.ndarray:
        return (self.share >= LEAST_SHARE).astype(int) + (self.share >= SLIGHT_SHARE)

    def deposits(self) -> Iterator[Deposit]:
        """The rows with a solid, grouped by all that is said of them but the share."""
        forming = np.flatnonzero(self.extent > Extent.NONE)
        if not len(forming):
            return
        facts = {"solute": column_or_gaps(self.frame, "solute").array, "solid": self.solid, "air": self.air_assumed}
        facts |= {"dose": has_usual_dose(self.frame), "basis": has_open_basis(self.frame)}
        said = pd.DataFrame(facts).iloc[forming]
        for positions in positions_by(group_numbers(said, list(said))):
            first, rows = said.iloc[positions[0]], np.zeros(len(self.frame), bool)
            rows[forming[positions]] = True
            yield Deposit(rows, first["solute"], first["solid"], _assumed(first))

    def unchecked(self) -> Iterator[tuple[np.ndarray, str]]:
        """The rows that could hold a solid but were not checked, and why."""
        return ((self.status == status, cause) for status, cause in CAUSES.items() if status in self.status)


def _assumed(said: pd.Series) -> str:
    """` (assuming …)`, or nothing."""
    assumptions = {
        "air": "equilibrium with air",
        "dose": f"a dose of {USUAL_DOSE:g} g/L",
        "basis": "that the mg are of the element",
    }
    made = [words for name, words in assumptions.items() if said[name]]
    return f" (assuming {' and '.join(made)})" if made else ""


def share_in_words(shares: np.ndarray) -> str:
    """`about 40%`, `nearly all`, or for shares that differ `up to about 40%` or `from about 20% to nearly all`."""

    def worded(share: float) -> str:
        if share < SLIGHT_SHARE:
            return f"under {SLIGHT_SHARE:.0%}"
        return "nearly all" if share >= _NEARLY_ALL else f"about {round(share, 1):.0%}"

    least, most = worded(shares.min()), worded(shares.max())
    if least == most:
        return most
    return f"up to {most}" if shares.min() < SLIGHT_SHARE else f"from {least} to {most}"


def precipitation_in(frame: pd.DataFrame) -> Precipitation:
    """For rows in the glossary's names and units. Each different water is solved once."""
    cases = row_waters(frame)
    found = screen(cases.waters, cases.solutes)

    def by_row(values: np.ndarray, without_water: object) -> np.ndarray:
        """The case −1 is the last, which is added here."""
        return np.append(values, np.array(without_water, values.dtype))[cases.case]

    status, share = by_row(found.status, Status.NO_SOLID_KNOWN), by_row(found.share, 0)
    return Precipitation(frame, status, share, by_row(found.solid, None), by_row(found.air_assumed, False))


def notes_on_solids(frame: pd.DataFrame) -> list[Note]:
    """For rows to predict."""
    found, notes = precipitation_in(frame), []
    is_clear, tenths = found.extent == Extent.CLEAR, found.share.round(1)
    for deposit in found.deposits():
        values = {"solid": deposit.solid, "assumed": deposit.assumed}
        notes.append(Code.BARELY_SATURATED.on(deposit.rows & ~is_clear, **values))
        for share in np.unique(tenths[deposit.rows & is_clear]):
            rows = deposit.rows & is_clear & (tenths == share)
            notes.append(Code.PRECIPITATES.on(rows, share=share_in_words(np.array([share])), **values))
    return notes + [Code.SOLIDS_UNCHECKED.on(rows, cause=cause) for rows, cause in found.unchecked()]
