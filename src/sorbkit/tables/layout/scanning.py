"""From one sheet to its pieces, each with the titles and constants that belong to it."""

from dataclasses import dataclass, field, replace

from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.tables.files.grid import Grid
from sorbkit.tables.layout.canvas import Area, Canvas, overlap
from sorbkit.tables.layout.captions import Caption, find_captions, owner
from sorbkit.tables.layout.cutting import Cutter, Purpose
from sorbkit.tables.layout.described import Described
from sorbkit.tables.layout.ledger import Fate, Kind, Ledger
from sorbkit.tables.layout.margins import joined_across_spacers, take_text_columns
from sorbkit.tables.layout.piece import Level, Piece, Site
from sorbkit.tables.layout.regions import find_regions
from sorbkit.tables.layout.rows import Section
from sorbkit.tables.meaning.statements import statements
from sorbkit.tables.meaning.vocabulary import is_parameter, mentions_fit

# Beside a table, a remark that starts lower than this many rows is on its own row, and not on the whole table.
_LOWEST_REMARK = 10


@dataclass(frozen=True)
class Scanned:
    """A sheet's pieces; its `captions` with where each is; and the rows of `headers` that have nothing below them."""

    pieces: list[Piece] = field(default_factory=list)
    captions: dict[Site, Caption] = field(default_factory=dict)
    headers: list[str] = field(default_factory=list)
    empty_headers: list[int] = field(default_factory=list)


@dataclass(eq=False)
class _Part:
    """A section of a table, and the captions that are its own."""

    cutter: Cutter
    section: Section
    captions: list[Caption] = field(default_factory=list)

    @property
    def area(self) -> Area:
        return self.cutter.region.area(self.section)

    @property
    def quantities(self) -> set[str]:
        return {heading.quantity for heading in self.cutter.headings if heading.quantity}

    def is_above(self, caption: Caption) -> bool:
        return caption.area.rows.stop <= self.area.rows.start

    def is_label(self, caption: Caption) -> bool:
        return self.section.label is not None and self.section.label <= caption.area.rows.start < self.section.rows[0]


def _as_caption(part: _Part, parts: list[_Part], canvas: Canvas) -> Caption | None:
    """A header over one row, with no result, holds the constants of another table that lacks them."""
    region, own = part.cutter.region, part.quantities
    if len(region.rows) != 1 or region.turned or not own or not own.isdisjoint(MEASUREMENTS):
        return None
    if not any(len(other.section.rows) > 1 and own.isdisjoint(other.quantities) for other in parts):
        return None
    values = (canvas.text(region.rows[0], column) for column in region.columns)
    pairs = [(heading.header, value) for heading, value in zip(part.cutter.headings, values, strict=True) if value]
    return Caption(part.area, pairs=pairs)


def _give_captions(parts: list[_Part], captions: list[Caption]) -> list[Caption]:
    """Give each caption to its table. Returns those that also hold for the tables which have no such statement."""
    areas = [part.area for part in parts]
    labelled = {part.section.label: part for part in parts if part.section.label is not None}
    general = []
    for caption in captions:
        part = labelled.get(caption.area.rows.start)
        if not (part and overlap(caption.area.columns, part.area.columns)):
            at = owner(caption, areas)
            part = None if at is None else parts[at]
        if part and not caption.pairs and caption.area.rows.start in part.area.rows[_LOWEST_REMARK:]:
            continue
        if part:
            part.captions.append(caption)
        is_first = part is None or part.area.rows.start == areas[0].rows.start
        is_footnote = caption.area.rows.start >= max(area.rows.stop for area in areas) and len(areas) > 1
        if (is_first and not (part and part.is_label(caption))) or is_footnote:
            general.append(caption)
    return general


def _titles(part: _Part, first: _Part) -> dict[Level, Caption]:
    """The captions that name a part. `first` is its table's first section, whose title may be of the whole table."""
    label = next((own for own in part.captions if part.is_label(own) and own.texts), None)
    above = [own for own in first.captions if first.is_above(own) and own.texts]
    title = max(above, key=lambda own: own.area.rows.stop, default=None)
    if first.section.label is None and len(part.cutter.region.sections) > 1:  # the title is the first section's label
        label, title = title if part is first else label, None
    label = None if part.cutter.has_factors else label
    return {level: caption for level, caption in ((Level.SECTION, label), (Level.TITLE, title)) if caption}


def _name(caption: Caption) -> str:
    """The last of a caption's texts that says more than its constants."""
    rests = (statements(text, bare=True).rest for text in reversed(caption.texts))
    return next((rest for rest in rests if any(map(str.isalnum, rest))), "")


def _pieces(part: _Part, first: _Part, general: list[Caption], sites: dict[Caption, Site]) -> list[Piece]:
    titles, sheet = _titles(part, first), part.cutter.canvas.grid.sheet
    texts = [text for caption in titles.values() for text in reversed(caption.texts)]
    # Where each table has its own list of constants, the first one's list is not the sheet's.
    has_own_list = any(caption.pairs and part.is_above(caption) for caption in part.captions)
    inherited = [
        own for own in general if not (has_own_list and own.pairs and own.area.columns.start in part.area.columns)
    ]
    own = sorted(part.captions, key=lambda caption: (not part.is_label(caption), not caption.pairs))
    named = statements(sheet or "", bare=True)
    said, pieces = part.cutter.said, []
    for piece in part.cutter.pieces(part.section, [*texts, *filter(None, [sheet])]):
        piece = piece.with_constants(said.constants, "the column map") if said else piece
        for caption in dict.fromkeys([*own, *titles.values(), *inherited]):
            # Another table's title is not this one's, though a line that lists the conditions is.
            is_title = caption in titles.values() or (caption in own and part.is_above(caption))
            piece = piece.with_constants(caption.constants(is_title=is_title), sites[caption])
        piece = piece.with_constants(named.constants, Level.SHEET.value)
        names = {level: _name(caption) for level, caption in titles.items()} | {Level.SHEET: named.rest} | piece.names
        pieces.append(
            replace(
                piece,
                names={level: names[level] for level in Level if names.get(level)},
                series=said.name if said else None,
            )
        )
    return pieces


def _fate(caption: Caption) -> Fate:
    """What a caption's numbers are, unless a table turns out to use them."""
    words = [*caption.texts, *(name for name, _ in caption.pairs)]
    rows = len(caption.area.rows)
    if any(is_parameter(word) or mentions_fit(word) for word in words):
        return Fate(Kind.FITTED_PARAMETERS, rows, "Fitted parameters, which are no measurements.")
    if caption.strays:
        return Fate(Kind.UNKNOWN, rows, "Numbers under no header, or beside a name that is no quantity.")
    return Fate(Kind.CONSTANTS, rows, "Constants that no block needs.")


def scan(
    grid: Grid, file: str, purpose: Purpose, described: list[Described], ledger: Ledger, *, alone: bool
) -> Scanned:
    """`described` are the map's entries for this sheet, and `alone` says that the file has no other."""
    canvas, cutters = Canvas(grid), []
    for said in (said for said in described if said.area):
        assert said.area is not None
        if said.ignore:
            ledger.record(
                Site(file, grid.sheet, said.area), Fate(Kind.IGNORED, len(said.area.rows), "As the column map says.")
            )
        else:
            cutters.append(Cutter(canvas, said.region(canvas), file, purpose, said))
    for area in (said.area for said in described if said.area):
        canvas.take(range(area.rows.start, min(area.rows.stop, len(canvas))), area.columns)
    regions = joined_across_spacers(canvas, find_regions(canvas, only_sheet=alone and not cutters))
    for region in regions:
        take_text_columns(canvas, region)
    of_sheet = next((said for said in described if not said.area), None)
    cutters += [Cutter(canvas, region, file, purpose, of_sheet) for region in regions]
    for cutter in cutters:
        cutter.check()

    parts = [_Part(cutter, section) for cutter in cutters for section in cutter.region.sections if section.rows]
    small = {part: caption for part in parts if (caption := _as_caption(part, parts, canvas))}
    parts = sorted((part for part in parts if part not in small), key=lambda part: part.area.rows.start)
    captions = [*find_captions(canvas), *small.values()]
    general = _give_captions(parts, captions) if parts else []
    first = {part.cutter: part for part in reversed(parts)}
    sites = {caption: Site(file, grid.sheet, caption.area) for caption in captions}
    pieces = [piece for part in parts for piece in _pieces(part, first[part.cutter], general, sites)]
    for caption, site in sites.items():
        if caption.pairs or caption.strays:
            ledger.record(site, _fate(caption))
    return Scanned(
        pieces,
        {site: caption for caption, site in sites.items()},
        [heading.header for cutter in cutters for heading in cutter.headings],
        [cutter.region.header[-1] + 1 for cutter in cutters if not cutter.region.rows],
    )
