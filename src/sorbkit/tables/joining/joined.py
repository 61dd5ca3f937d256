"""Translate each sheet of like blocks, and join them into one table."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import column_or_gaps, with_implied_dose
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.source import Source
from sorbkit.system.errors import InputError
from sorbkit.tables.joining.accounting import record_flasks
from sorbkit.tables.joining.copies import find_copies
from sorbkit.tables.joining.gathering import Gathered, nothing_to_read
from sorbkit.tables.joining.mixtures import with_mixtures
from sorbkit.tables.layout.ledger import Fate, Kind
from sorbkit.tables.layout.piece import Piece, Site
from sorbkit.tables.layout.sheet import Sheet, side_by_side
from sorbkit.tables.meaning.column_map import ColumnError, in_doubt
from sorbkit.tables.meaning.translation import Translation
from sorbkit.tables.meaning.unitless import has_open_amounts

# The refusals which only say that a block is not what is being looked for, and what no column of it is.
_NO_FLASKS = {
    "no_uptake_column": "q, Ce or removal",
    "no_inputs": "an input of the model",
    "input_lacking": "{what}, which the model needs",
}
# Translates a sheet. The second argument has the bases (P or PO4) of those before it.
Translator = Callable[[Sheet, set[str]], Translation]


@dataclass(frozen=True, eq=False)
class Joined:
    """Every row of every block of flasks, as it was typed in `sheet` and translated in `frame`."""

    sheet: Sheet
    frame: pd.DataFrame
    columns: list[Column]
    findings: list[Finding]
    source: Source


@dataclass(frozen=True, eq=False)
class _Read:
    sheet: Sheet
    pieces: list[Piece]
    translation: Translation


@dataclass(frozen=True, eq=False)
class _Refused:
    pieces: list[Piece]
    error: InputError

    @property
    def holds_no_flasks(self) -> bool:
        return self.error.code in _NO_FLASKS or not self.pieces[0].positions


def _attempts(gathered: Gathered, translator: Translator) -> tuple[list[_Read], list[_Refused]]:
    read: list[_Read] = []
    refused: list[_Refused] = []
    bases: set[str] = set()
    for sheet, pieces in gathered.sheets().items():
        try:
            read.append(_Read(sheet, pieces, translator(sheet, bases)))
            bases |= set(column_or_gaps(read[-1].translation.frame, "basis").dropna())
        except InputError as error:
            if place := gathered.place_of(pieces[0].site):
                error.add_place(place)
            refused.append(_Refused(pieces, error))
    return read, refused


def _one_refusal(errors: list[InputError], read: list[_Read]) -> InputError:
    """The first that no answer would cure; or else the questions of all blocks at once."""
    asking = [error for error in errors if isinstance(error, ColumnError) and error.code == "columns_in_doubt"]
    if len(asking) < len(errors):
        return next(error for error in errors if error not in asking)
    columns = [column for own in read for column in own.translation.columns]
    columns += [column for error in asking for column in error.columns]
    by_label = {column.label: column for column in columns} | {
        column.label: column for column in columns if column.asks
    }
    refusal = in_doubt(list(by_label.values()))
    if places := [place for error in asking for place in error.places]:
        refusal.add_place("; ".join(places))
    return refusal


def _translated(gathered: Gathered, translator: Translator) -> list[_Read]:
    """The sheets that hold flasks. Others are passed over, unless there are no such sheets."""
    (read, refused), ledger = _attempts(gathered, translator), gathered.opened.ledger
    if faults := [own.error for own in refused if not own.holds_no_flasks]:
        raise _one_refusal(faults, read)
    if not read and ledger.of_kind(Kind.COLUMN_RUN):
        raise nothing_to_read(gathered.opened)
    if not read:
        raise max(refused, key=lambda own: (len(own.pieces[0].positions), len(own.pieces[0].cells))).error
    for own in refused:
        what, first = _NO_FLASKS.get(own.error.code, _NO_FLASKS["no_uptake_column"]), own.pieces[0]
        what = what.format(what=own.error.values.get("what"))
        describes = "material" in first.positions and not first.has_results
        nor = ", and no flask is of a material that it describes" if describes else ""
        rows: Counter[Site] = Counter()
        for piece in own.pieces:
            rows[piece.site] += len(piece.cells)
        for site, count in rows.items():
            ledger.record(site, Fate(Kind.UNKNOWN, count, f"No column was recognised as {what}{nor}."))
    return read


def _one_frame(frames: list[pd.DataFrame], pieces: list[Piece]) -> pd.DataFrame:
    """The rows in the order of their pieces. A column of the user's own that is text in one block is text in all."""
    texts = {name for frame in frames for name in frame if not pd.api.types.is_numeric_dtype(frame[name])}
    alike = [frame.astype(dict.fromkeys(texts.intersection(frame), "str")) for frame in frames]
    return pd.concat(alike).loc[np.concatenate([piece.cells.index for piece in pieces])]


def _are_converted(read: list[_Read], pieces: list[Piece]) -> np.ndarray:
    """Which pieces have amounts that were worked out from rounded ones, so that their digits no longer tell."""
    in_moles = {
        piece
        for own in read
        if any((unit := column.parsed_unit) and unit.molar for column in own.translation.columns)
        for piece in own.pieces
    }
    return np.array([piece in in_moles or any(own.is_worked_out for own in piece.added.values()) for piece in pieces])


def _blocks_in_known_units(read: list[_Read], pieces: list[Piece]) -> np.ndarray:
    """A number for each piece's block; NaN where a unit was assumed."""
    assumed = {piece for own in read if has_open_amounts(own.translation.columns) for piece in own.pieces}
    numbers: dict[Site, int] = {}
    return np.array([np.nan if own in assumed else numbers.setdefault(own.site, len(numbers)) for own in pieces])


def _borrowed(piece: Piece) -> set[str | None]:
    """The quantities that a piece has only from another sheet's constants."""
    sources = {header: own.source for header, own in piece.added.items() if "=" in own.what}
    borrowed = {
        piece.quantity_of(header)
        for header, source in sources.items()
        if isinstance(source, Site) and source.sheet != piece.site.sheet
    }
    return borrowed | {"dose"} if "mass" in borrowed else borrowed


def _with_label(frame: pd.DataFrame, name: str, labels: np.ndarray) -> pd.DataFrame:
    """The frame with these labels for the rows that have none of their own."""
    given = pd.Series(labels, frame.index, "str")
    return frame.assign(**{name: frame[name].fillna(given) if name in frame else given}) if given.count() else frame


def _without_rows(findings: Iterable[Finding], keys: set[int]) -> list[Finding]:
    return [
        replace(finding, keys=tuple(key for key in finding.keys if key not in keys)) if keys else finding
        for finding in findings
        if not (finding.keys and keys.issuperset(finding.keys))
    ]


def _source(name: str, pieces: list[Piece], rows: int, gathered: Gathered) -> Source:
    first, text = pieces[0].site, gathered.opened.texts.get(pieces[0].site.file)
    on_one_sheet = all((piece.site.file, piece.site.sheet) == (first.file, first.sheet) for piece in pieces)
    return Source(
        name,
        sheet=first.sheet if on_one_sheet else None,
        encoding=text.encoding if text else None,
        rows=rows,
        blocks=gathered.opened.ledger.blocks(),
        lanes=gathered.lanes,
    )


def join(
    gathered: Gathered, translator: Translator, name: str, *, measured: bool = True, is_new: bool = True
) -> Joined:
    """One table. Of `measured` flasks, copies count once; in a table that `is_new`, each file is a study."""
    read = _translated(gathered, translator)
    in_use = {piece for own in read for piece in own.pieces}
    pieces = [piece for piece in gathered.pieces if piece in in_use]
    frame, sizes = _one_frame([own.translation.frame for own in read], pieces), [len(own.cells) for own in pieces]
    piece_of_row = np.repeat(np.arange(len(pieces)), sizes)

    originals = np.full(len(frame), -1)
    if measured:
        originals = find_copies(frame, piece_of_row, _are_converted(read, pieces), list(map(_borrowed, pieces)))
    on_copies = record_flasks(pieces, np.split(originals, np.cumsum(sizes)[:-1]), gathered.opened)
    copied = set(frame.index[originals >= 0])
    frame, piece_of_row = frame[originals < 0], piece_of_row[originals < 0]
    kept = [pieces[at] for at in np.unique(piece_of_row)]
    read = [own for own in read if not copied.issuperset(own.sheet.cells.index)]

    frame = _with_label(frame, "series", np.array([piece.series for piece in pieces], object)[piece_of_row])
    if is_new and len({piece.site.file for piece in kept}) > 1:
        frame = _with_label(frame, "study", np.array([piece.site.file for piece in pieces], object)[piece_of_row])
    on_rows = [finding for piece in kept for finding in piece.findings]
    on_rows += [finding for own in read for finding in own.translation.findings]
    if measured:  # after the copies, so that of two versions the one that states its dose is kept
        blocks = pd.Series(_blocks_in_known_units(read, pieces)[piece_of_row], frame.index)
        frame, on_doses = with_implied_dose(frame, blocks)
        on_rows += on_doses
    # A header that is read in the same way in several blocks is one column.
    columns = {(c.label, c.quantity, c.role, c.unit): c for own in read for c in own.translation.columns}
    frame, meanings, on_mixtures = with_mixtures(frame, list(columns.values()), pieces, piece_of_row)
    return Joined(
        side_by_side({own.sheet: own.translation.columns for own in read}, frame.index),
        frame,
        meanings,
        [*gathered.opened.ledger.findings(), *on_copies, *_without_rows(on_rows, copied), *on_mixtures],
        _source(name, kept, len(frame), gathered),
    )
