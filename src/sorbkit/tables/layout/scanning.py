"""From one sheet to its pieces, each with the titles and constants that belong to it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.tables.files.grid import Grid
from sorbkit.tables.layout.canvas import Area, Canvas, overlap
from sorbkit.tables.layout.captions import Caption, find_captions
from sorbkit.tables.layout.cutting import Cutter, Purpose
from sorbkit.tables.layout.described import Described
from sorbkit.tables.layout.headings import RESULTS
from sorbkit.tables.layout.ledger import Fate, Kind, Ledger
from sorbkit.tables.layout.margins import joined_across_spacers, take_text_columns
from sorbkit.tables.layout.neighbours import owner, paired
from sorbkit.tables.layout.piece import Level, Piece, Site
from sorbkit.tables.layout.regions import find_regions
from sorbkit.tables.layout.rows import Section
from sorbkit.tables.meaning.headers import quantity_of
from sorbkit.tables.meaning.statements import statements
from sorbkit.tables.meaning.vocabulary import is_parameter, mentions_fit

# Beside a table, a remark that starts lower than this many rows is on its own row, and not on the whole table.
_LOWEST_REMARK = 10
_TITLE_LEVELS = (Level.TITLE, Level.HEADING, Level.TOP)
# Pairing lists with tables takes the product of their numbers; beyond this, each goes to its nearest.
_MOST_PAIRINGS = 40_000


@dataclass(frozen=True)
class Scanned:
    """A sheet's pieces; its `captions` with where each is; and the rows of `headers` that have nothing below them."""

    pieces: list[Piece] = field(default_factory=list)
    captions: dict[Site, Caption] = field(default_factory=dict)
    headers: list[str] = field(default_factory=list)
    empty_headers: list[int] = field(default_factory=list)


@dataclass(eq=False)
class Part:
    """A section of a table, the captions that are its own, and its lines of `titles`, from the top."""

    cutter: Cutter
    section: Section
    captions: list[Caption] = field(default_factory=list)
    titles: list[tuple[Caption, str]] = field(default_factory=list)
    own_titles: int = 0
    follows_left: bool = False

    @cached_property
    def area(self) -> Area:
        return self.cutter.region.area(self.section)

    @property
    def quantities(self) -> set[str]:
        return {heading.quantity for heading in self.cutter.headings if heading.quantity}

    def is_above(self, caption: Caption) -> bool:
        return caption.area.rows.stop <= self.area.rows.start

    def has_as_remark(self, caption: Caption) -> bool:
        """Whether a text beside it is on its own row: it stands low, or the rows are of several studies."""
        first = self.section.rows[0] if "study" in self.quantities else self.area.rows.start + _LOWEST_REMARK
        return not caption.pairs and first <= caption.area.rows.start < self.area.rows.stop

    def is_label(self, caption: Caption) -> bool:
        return self.section.label is not None and self.section.label <= caption.area.rows.start < self.section.rows[0]


@dataclass(frozen=True)
class Layout:
    """A sheet's `parts` from the top, and its `captions`; the `general` ones may hold for every part."""

    parts: list[Part]
    captions: list[Caption]
    general: list[Caption]


def _as_caption(part: Part, parts: list[Part], canvas: Canvas) -> Caption | None:
    """A header over one row, with no result, holds the constants of another table that lacks them."""
    region, own = part.cutter.region, part.quantities
    if len(region.rows) != 1 or region.turned or not own or not own.isdisjoint(MEASUREMENTS):
        return None
    if not any(len(other.section.rows) > 1 and own.isdisjoint(other.quantities) for other in parts):
        return None
    values = (canvas.text(region.rows[0], column) for column in region.columns)
    pairs = [(heading.header, value) for heading, value in zip(part.cutter.headings, values, strict=True) if value]
    return Caption(part.area, pairs=pairs)


def _give_lists(parts: list[Part], captions: list[Caption]) -> set[Caption]:
    """Where the same list of constants comes several times, give each to its tables. Returns those lists."""
    alike: dict[frozenset[str | None], list[Caption]] = {}
    for caption in (own for own in captions if own.pairs and own.constants):
        alike.setdefault(frozenset(map(quantity_of, caption.constants)), []).append(caption)
    given: set[Caption] = set()
    for lists in alike.values():
        is_worth_it = len(lists) > 1 and len(lists) * len(parts) <= _MOST_PAIRINGS
        if is_worth_it and (pairs := paired([own.area for own in lists], [part.area for part in parts])):
            given.update(lists)
            for part, own in pairs.items():
                parts[part].captions.append(lists[own])
    return given


def _give_captions(parts: list[Part], captions: list[Caption]) -> list[Caption]:
    """Give each caption to its table. Returns those that also hold for the tables which have no such statement."""
    areas, given = [part.area for part in parts], _give_lists(parts, captions)
    labelled = {part.section.label: part for part in parts if part.section.label is not None}
    bottom, general = max(area.rows.stop for area in areas), []
    top = min((part.area.rows.start for part in parts if part.quantities & set(RESULTS)), default=areas[0].rows.start)
    for caption in (own for own in captions if own not in given):
        part = labelled.get(caption.area.rows.start)
        if not (part and overlap(caption.area.columns, part.area.columns)):
            at = owner(caption.area, areas)
            part = None if at is None else parts[at]
        if part and part.has_as_remark(caption):
            continue
        if part:
            part.captions.append(caption)
        is_first = part is None or part.area.rows.start <= top
        if (is_first and not (part and part.is_label(caption))) or caption.area.rows.start >= bottom:
            general.append(caption)
    return general


def _give_titles(parts: list[Part]) -> None:
    """A table's own lines take the place of the last ones of the table before it, so a heading holds until the next."""
    seen: set[Caption] = set()
    for at, part in enumerate(parts):
        over = [own for own in part.captions if own not in seen and (part.is_above(own) or part.is_label(own))]
        seen.update(over)
        lines = [
            (caption, text)
            for caption in sorted(over, key=lambda own: own.area.rows.start)
            for text in caption.texts
            if not (part.cutter.has_factors and part.is_label(caption))
        ]
        above = next((own for own in reversed(parts[:at]) if overlap(own.area.columns, part.area.columns)), None)
        left = parts[at - 1] if at and parts[at - 1].area.rows.start == part.area.rows.start else None
        # A heading is typed once, over the first of a row of tables.
        before = left if left and (above is None or left.own_titles > len(lines) or left.follows_left) else above
        part.follows_left = before is left is not None
        is_same_table = before and before.cutter is part.cutter and not lines
        kept = before.titles[: None if is_same_table else -max(len(lines), 1)] if before else []
        part.titles, part.own_titles = kept + lines, len(lines)


def lay_out(canvas: Canvas, cutters: list[Cutter]) -> Layout:
    """Give the sections of these tables the titles and constants that are left on the canvas."""
    parts = [Part(cutter, section) for cutter in cutters for section in cutter.region.sections if section.rows]
    small = {part: caption for part in parts if (caption := _as_caption(part, parts, canvas))}
    parts = sorted((part for part in parts if part not in small), key=lambda part: part.area.rows.start)
    captions = [*find_captions(canvas), *small.values()]
    general = _give_captions(parts, captions) if parts else []
    _give_titles(parts)
    return Layout(parts, captions, general)


def _pieces(part: Part, first: Part, general: list[Caption], sites: dict[Caption, Site]) -> list[Piece]:
    """`first` is the first section under the same header, whose constants hold for the later ones too."""
    sheet, said = part.cutter.canvas.grid.sheet or "", part.cutter.said
    own = sorted(part.captions, key=lambda caption: (not part.is_label(caption), not caption.pairs))

    of_table = [caption for caption in first.captions if not first.is_label(caption)]

    def constants_of(caption: Caption, *, is_own: bool = True) -> dict[str, str]:
        wanted = part.cutter.purpose.own_inputs
        return (caption.constants if is_own else caption.general_constants) | caption.own_constants(wanted)

    stated: list[tuple[dict[str, str], str | Site]] = [
        (said.constants if said else {}, "the column map"),
        *((constants_of(caption), sites[caption]) for caption in own),
        *((statements(text, bare=True).constants, sites[caption]) for caption, text in reversed(part.titles)),
        *((constants_of(caption, is_own=False), sites[caption]) for caption in (*of_table, *general)),
        (statements(sheet, bare=True).constants, Level.SHEET.value),
    ]
    texts = [text for _, text in reversed(part.titles)]
    rests = [rest for text in texts if any(map(str.isalnum, rest := statements(text, bare=True).rest))]
    names = dict(zip(_TITLE_LEVELS, rests, strict=False)) | {Level.SHEET: statements(sheet, bare=True).rest}
    pieces = []
    for piece in part.cutter.pieces(part.section, [*texts, sheet]):
        for constants, source in stated:
            piece = piece.with_constants(constants, source) if constants else piece
        # A title among the headers is nearer than those above them.
        shifted = dict(zip(_TITLE_LEVELS[1:], rests, strict=False)) if Level.TITLE in piece.names else {}
        in_order = {level: text for level in Level if (text := (names | shifted | piece.names).get(level))}
        pieces.append(replace(piece, names=in_order, series=said.name if said else None))
    return pieces


def _fate(caption: Caption) -> Fate:
    """What a caption's numbers are, unless a table turns out to use them."""
    words = [*caption.texts, *(name for name, _ in caption.pairs)]
    rows = len(caption.area.rows)
    if any(is_parameter(word) or mentions_fit(word) for word in words):
        return Fate(Kind.FITTED_PARAMETERS, rows, "Fitted parameters, which are no measurements.")
    if not caption.is_understood:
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

    layout = lay_out(canvas, cutters)
    parts, captions, general = layout.parts, layout.captions, layout.general
    first = {part.cutter: part for part in reversed(parts)}
    sites = {caption: Site(file, grid.sheet, caption.area) for caption in captions}
    pieces = [piece for part in parts for piece in _pieces(part, first[part.cutter], general, sites)]
    for caption, site in sites.items():
        if caption.has_numbers:
            ledger.record(site, _fate(caption))
    return Scanned(
        pieces,
        {site: caption for caption, site in sites.items()},
        [heading.header for cutter in cutters for heading in cutter.headings],
        [cutter.region.header[-1] + 1 for cutter in cutters if not cutter.region.rows],
    )
