"""Translate each sheet of like blocks, and join them into one table."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.source import Source
from sorbkit.system.display import counted, listed
from sorbkit.system.errors import InputError
from sorbkit.tables.joining.copies import find_copies
from sorbkit.tables.joining.gathering import Gathered, nothing_to_read
from sorbkit.tables.layout.ledger import Fate, Kind
from sorbkit.tables.layout.opening import Opened
from sorbkit.tables.layout.piece import Piece, Site
from sorbkit.tables.layout.sheet import Sheet, side_by_side
from sorbkit.tables.meaning.column_map import ColumnError, in_doubt
from sorbkit.tables.meaning.translation import Translation

COPIED = FindingKind("copy", "These flasks are also in {place}, and count once.", Severity.REMARK)
# The refusals which only say that a block is not what is being looked for.
_NO_FLASKS = ("no_uptake_column", "no_inputs")
# A remark names this many of the columns that a block was given.
_MOST_NAMED = 8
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


def _place(pieces: list[Piece], gathered: Gathered) -> str:
    if len({piece.site for piece in gathered.pieces}) == 1:
        return ""
    several_files = len({piece.site.file for piece in gathered.pieces}) > 1
    return f"{pieces[0].site.file}, {pieces[0].site}" if several_files else str(pieces[0].site)


def _translated(gathered: Gathered, translator: Translator) -> dict[Sheet, tuple[list[Piece], Translation]]:
    """The sheets that hold flasks. The questions of all of them are asked at once."""
    read: dict[Sheet, tuple[list[Piece], Translation]] = {}
    asked: list[ColumnError] = []
    passed_over: list[tuple[list[Piece], InputError]] = []
    bases: set[str] = set()
    for sheet, pieces in gathered.sheets().items():
        try:
            read[sheet] = pieces, translator(sheet, bases)
            bases |= set(column_or_gaps(read[sheet][1].frame, "basis").dropna())
        except InputError as error:
            if place := _place(pieces, gathered):
                error.add_place(place)
            if error.code in _NO_FLASKS or not pieces[0].positions:
                passed_over.append((pieces, error))
            elif isinstance(error, ColumnError) and error.code == "columns_in_doubt":
                asked.append(error)
            else:
                raise
    if len(asked) == 1 and not read:
        raise asked[0]
    if asked:
        settled = [column for _, own in read.values() for column in own.columns]
        questions = [column for error in asked for column in error.columns]
        refusal = in_doubt(
            list({own.label: own for own in sorted(settled + questions, key=lambda own: bool(own.asks))}.values())
        )
        refusal.add_place("; ".join(place for error in asked for place in error.places))
        raise refusal
    if not read:
        if gathered.opened.ledger.of_kind(Kind.COLUMN_RUN):
            raise nothing_to_read(gathered.opened)
        raise max(passed_over, key=lambda own: (len(own[0][0].positions), len(own[0][0].cells)))[1]
    for pieces, error in passed_over:
        what = "an input of the model" if error.code == "no_inputs" else "q, Ce or removal"
        for site, rows in _rows_by_site(pieces).items():
            gathered.opened.ledger.record(site, Fate(Kind.UNKNOWN, rows, f"No column was recognised as {what}."))
    return read


def _rows_by_site(pieces: list[Piece]) -> Counter[Site]:
    rows: Counter[Site] = Counter()
    for piece in pieces:
        rows[piece.site] += len(piece.cells)
    return rows


def _remark(pieces: list[Piece], copies: int) -> str:
    """What was done with a block of flasks."""
    parts = [counted(len(pieces), "group") + " of columns"] if len(pieces) > 1 else []
    parts += [f"{pieces[0].replicates} replicates"] if pieces[0].replicates > 1 else []
    remark = "Flasks" + (
        f" of '{pieces[0].series}'" if len({own.series for own in pieces}) == 1 and pieces[0].series else ""
    )
    remark += f", unfolded from {' and '.join(parts)}." if parts else "."
    added: dict[str, dict[str, None]] = {}
    for own in (own for piece in pieces for own in piece.added.values()):
        source = own.source if isinstance(own.source, str) else own.source.seen_from(pieces[0].site)
        added.setdefault(source, {})[own.what] = None
    for source, whats in added.items():
        more = [f"{len(whats) - _MOST_NAMED} more"] if len(whats) > _MOST_NAMED else []
        remark += f" From {source}: {listed([*list(whats)[:_MOST_NAMED], *more])}."
    return remark + (f" Without {counted(copies, 'row')} that another block has too." if copies else "")


def _record(pieces: list[Piece], originals: np.ndarray, gathered: Gathered) -> list[Finding]:
    """Enter the blocks of flasks, and the constants that they used, in the ledger. Returns findings on the copies."""
    ledger, findings = gathered.opened.ledger, []
    of_piece = np.split(originals, np.cumsum([len(piece.cells) for piece in pieces])[:-1])
    by_site: dict[Site, list[int]] = {}
    for at, piece in enumerate(pieces):
        by_site.setdefault(piece.site, []).append(at)
    for site, own in by_site.items():
        copied = np.concatenate([of_piece[at] for at in own])
        place = _place([pieces[copied.max()]], gathered) or "another group of columns"
        if (copied >= 0).all():
            ledger.record(site, Fate(Kind.COPY, len(copied), f"The same flasks as {place}, or their means."))
            continue
        remark = _remark([pieces[at] for at in own], int((copied >= 0).sum()))
        ledger.record(site, Fate(Kind.FLASKS, int((copied < 0).sum()), remark, used=True))
        keys = np.concatenate([pieces[at].cells.index for at in own])[copied >= 0]
        findings += [COPIED.at(keys, place=place)] if len(keys) else []
    _record_constants(pieces, gathered.opened)
    return findings


def _record_constants(pieces: list[Piece], opened: Opened) -> None:
    taken: dict[str | Site, dict[str, None]] = {}
    for own in (own for piece in pieces for own in piece.added.values()):
        taken.setdefault(own.source, {})[own.what] = None
    for site, caption in opened.captions.items():
        stated = [what for what in taken.get(site, ()) if what != "Ce"]
        if stated and (caption.pairs or caption.strays):
            unused = f" Not used: {counted(caption.strays, 'other number')}." if caption.strays else ""
            remark = f"Constants: {listed(stated)}.{unused}"
            opened.ledger.record(site, Fate(Kind.CONSTANTS, len(caption.area.rows), remark, used=True))


def _with_labels(frame: pd.DataFrame, pieces: list[Piece], *, files_are_studies: bool) -> pd.DataFrame:
    """The frame with each piece's series and, among several files, its file as its study; unless the rows name them."""
    labels = {"series": [piece.series for piece in pieces]}
    if files_are_studies and len({piece.site.file for piece in pieces}) > 1:
        labels["study"] = [piece.site.file for piece in pieces]
    for name, own in labels.items():
        if any(own):
            of_row = pd.Series(
                np.repeat(np.array(own, object), [len(piece.cells) for piece in pieces]), frame.index, "str"
            )
            frame = frame.assign(**{name: frame[name].fillna(of_row) if name in frame else of_row})
    return frame


def _same_types(frames: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """A column of the user's own that is text in one block is text in all."""
    texts = {name for frame in frames for name in frame if not pd.api.types.is_numeric_dtype(frame[name])}
    return [frame.astype(dict.fromkeys(texts.intersection(frame), "str")) for frame in frames]


def join(
    gathered: Gathered, translator: Translator, name: str, *, measured: bool = True, is_new: bool = True
) -> Joined:
    """One table. Of `measured` flasks, copies count once; in a table that `is_new`, each file is a study."""
    read = _translated(gathered, translator)
    in_use = {piece for own, _ in read.values() for piece in own}
    pieces = [piece for piece in gathered.pieces if piece in in_use]
    keys = pd.Index(np.concatenate([piece.cells.index for piece in pieces]))
    frame = pd.concat(_same_types([own.frame for _, own in read.values()])).loc[keys]
    blocks = np.repeat(np.arange(len(pieces)), [len(piece.cells) for piece in pieces])
    originals = find_copies(frame, blocks) if measured else np.full(len(frame), -1)
    copies = _record(pieces, originals, gathered)
    originals_only = (
        [replace(piece, cells=piece.cells[originals[blocks == at] < 0]) for at, piece in enumerate(pieces)]
        if originals.max() >= 0
        else pieces
    )
    kept = [piece for piece in originals_only if len(piece.cells)]
    frame = _with_labels(frame[originals < 0], kept, files_are_studies=is_new)

    dropped = set(keys[originals >= 0])
    findings = [finding for piece in kept for finding in piece.findings]
    findings += [finding for _, own in read.values() for finding in own.findings]
    findings = [
        replace(own, keys=tuple(key for key in own.keys if key not in dropped)) if dropped else own
        for own in findings
        if not own.keys or not dropped.issuperset(own.keys)
    ]
    read = {sheet: own for sheet, own in read.items() if not dropped.issuperset(sheet.cells.index)}
    columns = {(own.label, own.quantity, own.role, own.unit): own for _, its in read.values() for own in its.columns}
    sheets, ledger = {(piece.site.file, piece.site.sheet) for piece in kept}, gathered.opened.ledger
    text = gathered.opened.texts.get(kept[0].site.file)
    source = Source(
        name,
        sheet=kept[0].site.sheet if len(sheets) == 1 else None,
        encoding=text and text.encoding,
        rows=len(frame),
        blocks=ledger.blocks(),
        lanes=gathered.lanes,
    )
    sheet = side_by_side({own: its.columns for own, (_, its) in read.items()}, frame.index)
    return Joined(sheet, frame, list(columns.values()), [*ledger.findings(), *copies, *findings], source)
