"""Enter the blocks of flasks in the ledger, with all that they were given and all that they repeat."""

import numpy as np

from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.system.display import counted, listed
from sorbkit.tables.layout.ledger import Fate, Kind
from sorbkit.tables.layout.opening import Opened
from sorbkit.tables.layout.piece import Piece, Site

COPIED = FindingKind("copy", "These flasks are also in {place}, and count once.", Severity.REMARK)
# A remark names this many of the columns that a block was given.
_MOST_NAMED = 8


def _remark(pieces: list[Piece], copies: int) -> str:
    """What was done with a block of flasks."""
    first = pieces[0]
    name = f" of '{first.series}'" if first.series and all(own.series == first.series for own in pieces) else ""
    parts = [f"{len(pieces)} groups of columns"] if len(pieces) > 1 else []
    parts += [f"{first.replicates} replicates"] if first.replicates > 1 else []
    remark = f"Flasks{name}" + (f", unfolded from {listed(parts)}." if parts else ".")
    if set_aside := dict.fromkeys(f"'{header}'" for piece in pieces for header in piece.set_aside):
        remark += f" The replicates are used in place of {listed(set_aside)}."
    if first.averaged:
        remark += " Its replicates are averaged, since they share one result."
    added: dict[str, dict[str, None]] = {}
    for own in (own for piece in pieces for own in piece.added.values()):
        source = own.source if isinstance(own.source, str) else own.source.seen_from(pieces[0].site)
        added.setdefault(source, {})[own.what] = None
    for source, whats in added.items():
        more = [f"{len(whats) - _MOST_NAMED} more"] if len(whats) > _MOST_NAMED else []
        remark += f" From {source}: {listed([*list(whats)[:_MOST_NAMED], *more])}."
    return remark + (f" Without {counted(copies, 'row')} that another block has too." if copies else "")


def _record_constants(pieces: list[Piece], opened: Opened) -> None:
    taken: dict[str | Site, dict[str, None]] = {}
    for own in (own for piece in pieces for own in piece.added.values()):
        taken.setdefault(own.source, {})[own.what] = None
    for site, caption in opened.captions.items():
        stated = [what for what in taken.get(site, ()) if "=" in what]
        if stated and caption.has_numbers:
            names = [f"'{name}'" for name, value in caption.pairs if f"{name} = {value}" not in stated]
            names += [counted(caption.loose, "other number")] if caption.loose else []
            unused = f" Not used: {listed(names)}." if names else ""
            remark = f"Constants: {listed(stated)}.{unused}"
            opened.ledger.record(site, Fate(Kind.CONSTANTS, len(caption.area.rows), remark, used=True))


def record_flasks(pieces: list[Piece], originals: list[np.ndarray], opened: Opened) -> list[Finding]:
    """`originals` has, for each row of each piece, the position of the piece that it copies, or -1.

    Returns a finding on each block that is a copy only in part.
    """
    by_site: dict[Site, list[int]] = {}
    for at, piece in enumerate(pieces):
        by_site.setdefault(piece.site, []).append(at)
    findings = []
    for site, own in by_site.items():
        copied = np.concatenate([originals[at] for at in own])
        is_copy, place = copied >= 0, pieces[copied.max()].site.seen_from(site)
        if is_copy.all():
            opened.ledger.record(site, Fate(Kind.COPY, len(copied), f"The same flasks as {place}, or their means."))
            continue
        remark = _remark([pieces[at] for at in own], int(is_copy.sum()))
        opened.ledger.record(site, Fate(Kind.FLASKS, int((~is_copy).sum()), remark, used=True))
        if is_copy.any():
            findings.append(COPIED.at(np.concatenate([pieces[at].cells.index for at in own])[is_copy], place=place))
    _record_constants([piece for piece, own in zip(pieces, originals, strict=True) if (own < 0).any()], opened)
    return findings
