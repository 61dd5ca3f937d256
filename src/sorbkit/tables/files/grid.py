"""A sheet's cells, and how many of them there may be."""

from dataclasses import dataclass, field
from typing import Any

from sorbkit.system.errors import InputError

# Far above any table of experiments, and small enough to refuse before the memory runs out.
MAX_ROWS = 250_000
MAX_COLUMNS = 500
MAX_CELLS = 25_000_000
MAX_BYTES = 250 * 2**20
# The first rows of a file are enough to tell its delimiter, or whether a sheet past the limits holds flasks.
HEADER_ROWS = 60

# A cell's row and column in its sheet, from zero.
Place = tuple[int, int]


@dataclass(frozen=True)
class Grid:
    """One sheet's cells; `cells[0]` is the spreadsheet's row 1. Rows may differ in length.

    `uncalculated` lists the formulas that have no result; their cells hold NaN. A sheet past the limits has a
    `refusal`, and only its first rows, or none if loading even those would exhaust the memory. One that `is_hidden`
    has no cells. `hidden_rows` count from zero.
    """

    cells: list[list[Any]]
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    uncalculated: tuple[Place, ...] = ()
    refusal: InputError | None = None
    hidden_rows: frozenset[int] = frozenset()
    is_hidden: bool = False


@dataclass
class Markup:
    """What a sheet's file says of its cells, and calamine does not report.

    `rows` and `columns` are how far its values reach, at least. calamine gives 85.3% as 0.853 with no sign of its
    format, and 0.853% is a plausible nitrogen content: hence `percentages`. It leaves `durations` of a day or more as
    ISO text. `merges` has the top left and bottom right of each range, and is None where calamine knows them.
    """

    rows: int = 0
    columns: int = 0
    percentages: list[Place] = field(default_factory=list)
    durations: list[Place] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    merges: list[tuple[Place, Place]] | None = None

    @property
    def fits_in_memory(self) -> bool:
        """calamine allocates the whole rectangle, even for one stray cell in a far corner."""
        return (self.rows - 1) * self.columns <= MAX_CELLS


def size_refusal(rows: int, columns: int, sheet: str | None = None) -> InputError | None:
    """Why a table of this many rows below its header is not read, if it is beyond the limits."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            return InputError(
                "too_large",
                "{table} is too large: it has {count:,} {things}, over the limit of {limit:,}. "
                "Split it, or delete any stray cell far from the table.",
                table="the table" if sheet is None else f"the sheet {sheet!r}",
                count=count,
                things=what,
                limit=limit,
            )
    return None


def check_size(rows: int, columns: int, sheet: str | None = None) -> None:
    """Refuse a table beyond the limits."""
    if refusal := size_refusal(rows, columns, sheet):
        raise refusal
