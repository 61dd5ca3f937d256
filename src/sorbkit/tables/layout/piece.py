"""A block, or one group of a wide block's columns, with one row for each flask."""

from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MATERIAL_ROLES, MEASUREMENTS, is_label
from sorbkit.chemistry.units import parse_unit
from sorbkit.experiments.columns import Said
from sorbkit.experiments.findings import Finding
from sorbkit.tables.layout.canvas import Area, text_of
from sorbkit.tables.layout.headings import Mapped
from sorbkit.tables.meaning.cells import rough_numbers
from sorbkit.tables.meaning.headers import (
    is_final_ph,
    is_vague_concentration,
    is_weak,
    meaning,
    name_and_unit,
    quantity_of,
)
from sorbkit.tables.meaning.vocabulary import LIKE_BC500, says_of_values

# Either gives the dose, so a block that has one takes neither from elsewhere.
_AMOUNT_OF_ADSORBENT = {"dose", "mass"}
_FACTORS = ("c0", "dose", "mass", "time", "ph", "temperature")


def _names_adsorbent(name: str) -> bool:
    return any(LIKE_BC500.fullmatch(word) or quantity_of(word) == "material" for word in name.split())


class Level(Enum):
    """Where a name stands, from the nearest to the farthest."""

    TAG = "its header"
    TITLE = "its title"
    HEADING = "the heading above its title"
    TOP = "a heading further up"
    SHEET = "the sheet's name"


@dataclass(frozen=True, eq=False)
class Site:
    """Where a block is. The pieces of a wide block share one."""

    file: str
    sheet: str | None
    area: Area | None

    def __str__(self) -> str:
        return ", ".join([f"sheet '{self.sheet}'"] * bool(self.sheet) + [str(self.area)] * bool(self.area))

    def seen_from(self, other: "Site") -> str:
        """Its place, without the file or the sheet that it shares with another."""
        if self.file != other.file:
            return f"{self.file}, {self}"
        return str(self.area if self.sheet == other.sheet else self)


@dataclass(frozen=True)
class Added:
    """A column that a block was given: `what` it holds, and its `source` in words or as a block."""

    what: str
    source: "str | Site"
    is_worked_out: bool = False


@dataclass(frozen=True, eq=False)
class Piece:
    """`cells` are indexed by their result's row number plus `LANE` times its column, and so are the `findings`.

    Pieces under one header share their `table`. `added` has the columns that are not the block's own, by header;
    `set_aside` has the headers of those that only summed up its `replicates`, which each have their own value of the
    `replicated` quantities unless they were `averaged`. A piece `is_beside_others` if they are groups of one table's
    columns, and `shares_rows` with them if each row of that table is evidently one flask of several solutes.
    """

    site: Site
    cells: pd.DataFrame
    mapped: Mapped
    table: object = field(default_factory=object)
    names: dict[Level, str] = field(default_factory=dict)
    added: dict[str, Added] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    has_fits: bool = False
    replicates: int = 1
    replicated: frozenset[str | None] = frozenset()
    averaged: bool = False
    set_aside: tuple[str, ...] = ()
    series: str | None = None
    is_beside_others: bool = False
    shares_rows: bool = False

    def quantity_of(self, header: str) -> str | None:
        said = self.mapped(header)
        return quantity_of(header if said is None else said)

    @cached_property
    def positions(self) -> dict[str, int]:
        """The first column of each quantity that a header names, if it is not empty."""
        found: dict[str, int] = {}
        for at, header in enumerate(self.cells.columns):
            if (quantity := self.quantity_of(header)) and any(map(text_of, self.cells.iloc[:, at])):
                found.setdefault(quantity, at)
        return found

    @property
    def has_results(self) -> bool:
        return not set(self.positions).isdisjoint(MEASUREMENTS)

    def column(self, quantity: str) -> pd.Series:
        return self.cells.iloc[:, self.positions[quantity]]

    def numbers(self, quantity: str) -> np.ndarray:
        """The first values of a quantity, as they were typed."""
        return rough_numbers(self.column(quantity))

    def varies(self, quantity: str) -> bool:
        return quantity in self.positions and len(set(map(text_of, self.column(quantity).unique())) - {""}) > 1

    @cached_property
    def experiment(self) -> frozenset[str]:
        """What was varied, which two runs of one experiment share. In a plain isotherm, that stands for C0."""
        varied = frozenset(filter(self.varies, _FACTORS))
        return varied or frozenset(["c0"] if self.varies("ce") else [])

    @property
    def is_one_material(self) -> bool:
        """Whether no column describes its rows as several."""
        described = (name for name in self.positions if GLOSSARY[name].role in MATERIAL_ROLES)
        return not any(self.varies(name) and not is_weak(str(self.column(name).name)) for name in described)

    @property
    def has_solute_in_headers(self) -> bool:
        return any((found := meaning(header)) and found.solute for header in self.cells.columns)

    def lacks(self, header: str) -> bool:
        """Whether the piece says nothing yet of what this header names."""
        quantity = self.quantity_of(header)
        if quantity == "c0" and quantity in self.positions:
            own = [name for name in self.cells.columns if self.quantity_of(name) == "c0"]
            return all(is_vague_concentration(name) and self.mapped(name) is None for name in own)
        kindred = _AMOUNT_OF_ADSORBENT if quantity in _AMOUNT_OF_ADSORBENT else {quantity}
        return kindred.isdisjoint(self.positions) if quantity else header not in self.cells.columns

    def with_column(self, header: str, values: object, origin: Added) -> "Piece":
        cells, column = self.cells.copy(deep=False), pd.Series(values, self.cells.index, dtype=object)
        is_foreign = isinstance(origin.source, Site) and origin.source.file != self.site.file
        if is_foreign and not is_label(self.quantity_of(header)):  # another file may have another decimal mark
            is_plain = column.map(text_of).str.fullmatch(r"-?[\d.,]+")
            column = column.mask(is_plain, rough_numbers(column, len(column)))
        cells.insert(cells.shape[1], header, column, allow_duplicates=True)
        return replace(self, cells=cells, added=self.added | {header: origin})

    def with_constants(self, constants: dict[str, str], source: "str | Site") -> "Piece":
        """The piece with those of the constants that it lacks. `source` says where they stand."""
        wanted = {h: value for h, value in constants.items() if self.lacks(h) and not self._may_vary(h)}
        piece = self
        for header, value in wanted.items():
            # Along an isotherm C0 varied, whether or not it is listed.
            if not (self.quantity_of(header) == "c0" and self._is_plain_isotherm()):
                piece = piece.with_column(header, value, Added(f"{header} = {value}", source))
        return piece

    def _may_vary(self, header: str) -> bool:
        """Whether this may be what the block varies, under a header that is not known: `CSB600 (g)` for the mass."""
        quantity = self.quantity_of(header)
        if quantity not in (*_AMOUNT_OF_ADSORBENT, "ph") or any(map(self.varies, _FACTORS)):
            return False
        unknown = [
            str(own) for own, cells in self.cells.items() if not self.quantity_of(str(own)) and cells.nunique() > 1
        ]
        if len(unknown) != 1 or any(
            GLOSSARY[name].role in MATERIAL_ROLES for name in self.positions if self.varies(name)
        ):
            return False
        name, unit = name_and_unit(unknown[0])
        if quantity == "ph":
            return "pH" in name and not is_final_ph(name) and says_of_values(name) is not Said.AFTERWARDS
        return bool(parse_unit(unit, "mass")) and _names_adsorbent(name)

    def _is_plain_isotherm(self) -> bool:
        """Whether Ce and q rise together, with no dose or time to explain it."""
        if not {"ce", "q"} <= set(self.positions) or any(map(self.varies, ("dose", "mass", "time"))):
            return False
        both = pd.DataFrame({"ce": self.numbers("ce"), "q": self.numbers("q")})
        return bool(both.corr("spearman").iat[0, 1] > 0)
