"""Sort the pieces of all tables, and gather those of flasks into sheets of like columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS
from sorbkit.experiments.columns import Column
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.source import LANE, Lane, row_number
from sorbkit.experiments.table import Experiments
from sorbkit.system.display import capitalised
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.tables.joining.linearised import with_plain_quantities
from sorbkit.tables.joining.lookups import (
    general_constants,
    known_materials,
    with_general_constants,
    with_lookups,
    with_only_labels,
)
from sorbkit.tables.joining.names import with_names
from sorbkit.tables.joining.replicates import with_own_results
from sorbkit.tables.joining.sorting import no_flasks
from sorbkit.tables.joining.standards import with_concentrations, without_standards
from sorbkit.tables.layout.cutting import Purpose
from sorbkit.tables.layout.described import described_block
from sorbkit.tables.layout.headings import Mapped
from sorbkit.tables.layout.ledger import Fate, Kind
from sorbkit.tables.layout.opening import Opened, open_tables
from sorbkit.tables.layout.piece import Piece, Site
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.cells import LIKELY_COMMA, decimal_marks
from sorbkit.tables.meaning.column_map import check_headers, described, entry_for, load_map
from sorbkit.tables.meaning.headers import is_prediction, key, may_be_numeric, meaning, name_and_unit, quantity_of
from sorbkit.tables.options import ColumnMap, Options, Tables, named_tables


@dataclass(frozen=True, eq=False)
class Gathered:
    """The pieces that may hold flasks, in the order of their sheets, with keys that are unique among them all."""

    pieces: list[Piece]
    lanes: tuple[Lane, ...]
    opened: Opened

    def place_of(self, site: Site) -> str:
        """The words that tell a block from the others, if there are any."""
        if all(piece.site is site for piece in self.pieces):
            return ""
        return f"{site.file}, {site}" if any(piece.site.file != site.file for piece in self.pieces) else str(site)

    def sheets(self) -> dict[Sheet, list[Piece]]:
        """Pieces of one file that have the same headers are read together, so that all their values are evidence."""
        groups: dict[tuple[str, ...], list[Piece]] = {}
        marks: dict[str, Counter[str]] = {}
        for piece in self.pieces:
            groups.setdefault((piece.site.file, *piece.cells.columns), []).append(piece)
        cells = {name: pd.concat([piece.cells for piece in pieces]) for name, pieces in groups.items()}
        for (file, *_), own in cells.items():
            typed = (column for header, column in own.items() if may_be_numeric(str(header)))
            marks[file] = sum(map(decimal_marks, typed), marks.get(file, Counter()))
        for file, grid in self.opened.texts.items():
            if grid.delimiter == ";" and not marks.get(file):
                marks[file] = Counter({LIKELY_COMMA: 0})
        units = _stated_units([header for piece in self.pieces for header in piece.cells.columns])
        sheets = {}
        for name, pieces in groups.items():
            tables = _numbered([piece.table for piece in pieces], pieces)
            blocks = _numbered([piece.site for piece in pieces], pieces)
            sheets[Sheet(cells[name], marks[name[0]], tables, units, blocks=blocks)] = pieces
        return sheets


def _numbered(owners: list[object], pieces: list[Piece]) -> np.ndarray:
    """For each row, a number that the rows of one owner share. Each piece has an owner."""
    numbers: dict[object, int] = {}
    own = [numbers.setdefault(owner, len(numbers)) for owner in owners]
    return np.repeat(own, [len(piece.cells) for piece in pieces])


def _stated_units(headers: list[str]) -> dict[str, str]:
    """The unit of each amount whose name has the same one wherever it has any."""
    units: dict[str, set[str]] = {}
    for header in headers:
        if (found := meaning(header)) and found.unit and found.quantity in ("c0", "ce", "q"):
            units.setdefault(key(name_and_unit(header)[0]), set()).add(found.unit.symbol)
    return {name: own.pop() for name, own in units.items() if len(own) == 1}


def _mapped(stated: ColumnMap, trained: Sequence[Column]) -> Mapped:
    """What the column map, or else a model's table, says of a header."""
    unusual = {old.header: old for old in trained if old.is_used and old.quantity != quantity_of(old.header)}

    def said(header: str) -> str | None:
        entry = entry_for(header, stated)
        column = unusual.get(header) if entry is None else described(Column(header), entry)
        if column is None or column.quantity is None:
            return None if column is None else ""
        return (
            f"{column.quantity} ({column.unit})" if column.unit and GLOSSARY[column.quantity].unit else column.quantity
        )

    return said


def _is_question(piece: Piece) -> bool:
    return not set(piece.positions).isdisjoint((*MEASUREMENTS, "c0", "ceiling"))


def _without_predictions(unmeasured: list[Piece], opened: Opened) -> list[Piece]:
    """Recipes that nobody ran would pass for a table of properties of those that were run."""
    predicted = [piece for piece in unmeasured if any(map(is_prediction, piece.cells.columns))]
    for piece in predicted:
        opened.ledger.record(piece.site, Fate(Kind.IGNORED, len(piece.cells), "Predictions, with no measurement."))
    return [piece for piece in unmeasured if piece not in predicted]


def _with_lanes(pieces: list[Piece], first: list[Piece]) -> tuple[list[Piece], tuple[Lane, ...]]:
    """The pieces with keys by lane rather than by column. The `first` ones get the first lanes."""
    lanes: dict[Lane, int] = {}

    def keys(piece: Piece, own: np.ndarray) -> np.ndarray:
        columns, of_key = np.unique(own // LANE, return_inverse=True)
        numbers = [lanes.setdefault(Lane(piece.site.file, piece.site.sheet, int(at)), len(lanes)) for at in columns]
        return np.array(numbers, int)[of_key] * LANE + row_number(own)

    for piece in first:
        keys(piece, piece.cells.index.to_numpy())
    keyed = [
        replace(
            piece,
            cells=piece.cells.set_axis(keys(piece, piece.cells.index.to_numpy())),
            findings=tuple(
                replace(own, keys=tuple(keys(piece, np.array(own.keys, int)).tolist())) for own in piece.findings
            ),
        )
        for piece in pieces
    ]
    return keyed, tuple(lanes)


def nothing_to_read(opened: Opened) -> InputError:
    """Why no block holds flasks."""
    for kind in (Kind.COLUMN_RUN, Kind.STANDARDS, Kind.MODEL_CURVES, Kind.FITTED_PARAMETERS):
        for site, fate in opened.ledger.of_kind(kind).items():
            template = "it holds no batch experiments. {place}: {remark}"
            remedy = Remedy.USE_COLUMN if kind is Kind.COLUMN_RUN else None
            return InputError(kind.value, template, remedy, place=capitalised(str(site)), remark=fate.remark)
    if opened.has_report:
        template = "it is the workbook of a sorbkit report, and lists no runs to make. Give the table of your flasks."
        return InputError("own_report", template)
    in_workbook = None if opened.texts else Remedy.CHOOSE_SHEET
    if opened.empty_headers:
        template = "there are no rows of data below the header in row {row}, nor below any other. Add some."
        return InputError("no_rows", template, row=opened.empty_headers[0])
    if opened.captions:
        template = "no table was found: there is no row of headers with numbers below it."
        return InputError("no_table", template, Remedy.NAME_ENCODING if opened.texts else Remedy.DESCRIBE_BLOCK)
    return InputError("empty_sheet", "the sheet is empty. If it should not be, save the table again.", in_workbook)


def gather(tables: Tables, options: Options, train: Experiments | None = None, *, measured: bool = True) -> Gathered:
    """The flasks of these tables, with all that their titles, constants, standards and tables of properties add.

    With `train`, a model's table, its headers and labels keep their meaning.
    """
    stated = load_map(options.columns)
    own = frozenset(key(name_and_unit(name)[0]) for name in (train.inputs if train else ()) if name not in GLOSSARY)
    purpose = Purpose(_mapped(stated.columns, train.columns if train else ()), measured, own)
    opened = open_tables(named_tables(tables), options, list(map(described_block, stated.blocks)), purpose)
    pieces, with_results = [], [piece for piece in opened.pieces if piece.has_results]
    for piece in opened.pieces:
        if fate := no_flasks(piece, with_results):
            opened.ledger.record(piece.site, fate)
        else:
            pieces.append(piece)
    known = known_materials(pieces) | (set(label_keys(train.frame, "material")) if train else set())
    general = general_constants(pieces, opened, own)
    has_material = any(quantity_of(header) == "material" for constants in general.values() for header in constants)
    pieces = with_general_constants(with_names(pieces, known, has_general_material=has_material), general)
    if measured:
        pieces = with_concentrations(list(map(with_own_results, pieces)), opened)
        pieces = list(map(with_plain_quantities, pieces))
    else:
        pieces = without_standards(pieces, opened)
    flasks = [piece for piece in pieces if (piece.has_results if measured else _is_question(piece))]
    others = [piece for piece in pieces if piece not in flasks]
    if measured and flasks:
        others = _without_predictions(others, opened)
    if measured:
        flasks = with_only_labels(flasks, set(map(quantity_of, options.constants)))
    flasks, others = with_lookups(flasks, others, opened)
    if flasks and not measured:
        for piece in others:
            opened.ledger.record(
                piece.site, Fate(Kind.UNKNOWN, len(piece.cells), "It has no C0, as the other rows do.")
            )
        others = []
    if train is None:
        check_headers(stated.columns, [*opened.headers, *(h for piece in flasks + others for h in piece.cells.columns)])
    if not flasks + others:
        raise nothing_to_read(opened)
    order = {piece.site: at for at, piece in enumerate(opened.pieces)}
    keyed, lanes = _with_lanes(sorted(flasks + others, key=lambda piece: order[piece.site]), first=flasks)
    return Gathered(keyed, lanes, opened)
