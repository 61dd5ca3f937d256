"""Find a sheet's tables. Each starts at a row of numbers under a header, and goes on while its rows are alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from sorbkit.chemistry.glossary import GLOSSARY, is_label
from sorbkit.chemistry.units import is_unit
from sorbkit.system.errors import InputError
from sorbkit.tables.layout.canvas import BLANK, KEY_ENDS, NUMBER, TAKEN, VALUE, WORD, Area, Canvas, is_key, spanning
from sorbkit.tables.layout.rows import Section, sections_below
from sorbkit.tables.meaning.headers import quantity_of, recognised
from sorbkit.tables.meaning.vocabulary import is_bed_setting

# Far above any laboratory's workbook, and few enough to be read in seconds.
MAX_TABLES = 2000
# A header is looked for this far above its first numbers: a section's name and blank rows may lie between.
_FARTHEST_HEADER = 6
# Materials, over temperatures, over quantities, over units.
_MOST_HEADER_ROWS = 4
# A list of constants shows itself by a known name within this many rows.
_LONGEST_LIST = 12
# Fewer numbers in a row beside a name are a constant and its error, and not a table on its side.
_FEWEST_ACROSS = 3


@dataclass
class Region:
    """A table: its `header` rows, top first, over the `sections` of its body.

    One that is `turned` has its headers down the side, so its rows here are the sheet's columns and the reverse.
    """

    header: list[int]
    columns: list[int]
    sections: list[Section] = field(default_factory=list)
    turned: bool = False

    @property
    def span(self) -> range:
        return range(self.columns[0], self.columns[-1] + 1)

    @property
    def rows(self) -> list[int]:
        return [row for section in self.sections for row in section.rows]

    def area(self, section: Section, columns: list[int] | None = None) -> Area:
        """Where a section lies, or some of its columns; the first includes the header."""
        top = min(self.header + section.rows[:1]) if section is self.sections[0] else section.rows[0]
        along = range(top, (section.rows or self.header)[-1] + 1)
        across = range(min(columns), max(columns) + 1) if columns else self.span
        return Area(across, along) if self.turned else Area(along, across)


def _distinct(canvas: Canvas, row: int, columns: range) -> list[str]:
    return list(dict.fromkeys(filter(None, canvas.texts(row, columns))))


def _is_label_row(canvas: Canvas, row: int, columns: range) -> bool:
    """One text at the left, perhaps merged across, is a title or a section's name."""
    own = canvas.widened(columns, [row])
    texts = _distinct(canvas, row, own)
    return len(texts) == 1 and not is_unit(texts[0].strip("()[]")) and canvas.kind(row, own.start) != BLANK


def _is_pair(canvas: Canvas, row: int, columns: range) -> bool:
    """`Adsorbent:` beside `BC300` is a constant, where `Adsorbent` beside `Dose` would be a header."""
    texts = _distinct(canvas, row, columns)
    if not texts or texts[0].endswith(KEY_ENDS):
        return bool(texts) and not all(text.endswith((":", "：")) for text in texts[1:2] or [""])
    return len(texts) == 2 and is_label(quantity_of(texts[0])) and not quantity_of(texts[1])


def _heads_empty_columns(canvas: Canvas, row: int, run: range) -> bool:
    """Materials may stand over cells that are still to be filled, to the right of the only numbers."""
    return canvas.pattern(row, run).isspace() and canvas.pattern(row, range(run.stop, run.stop + 2)) == 2 * WORD


def _lowest_header_row(canvas: Canvas, row: int, run: range) -> int | None:
    """The nearest row above with words over this run's numbers."""
    numbers = [at for at, kind in enumerate(canvas.pattern(row, run)) if kind in (NUMBER, VALUE)]
    lone = None
    for above in range(row - 1, max(row - _FARTHEST_HEADER, 0) - 1, -1):
        pattern = canvas.pattern(above, run)
        is_constant = lone is not None and canvas.kind(above, run.stop) in (NUMBER, VALUE)
        if TAKEN in pattern or NUMBER in pattern or is_constant:
            break
        if any(pattern[at] in (WORD, VALUE) for at in numbers):
            if not _is_label_row(canvas, above, run):
                return above + (above + 1 < row and _heads_empty_columns(canvas, above + 1, run))
            lone = lone if lone is not None else above
    # A table of one column, or replicates under one header.
    return lone if lone is not None and quantity_of(_distinct(canvas, lone, run)[0]) else None


def _heads_with_numbers(canvas: Canvas, row: int, run: range) -> bool:
    """Whether a row with numbers is itself a header, as `Time (min)`, 25, 35, 45 is over a column of times."""
    quantity, below = quantity_of(canvas.text(row, run.start)), canvas.pattern(row + 1, run)
    if canvas.kind(row, run.start) != WORD or not quantity or NUMBER not in below[1:]:
        return False
    if is_label(quantity):
        return len(run) > _FEWEST_ACROSS and below[0] == WORD and not is_key(canvas.text(row + 1, run.start))
    return below[0] in (NUMBER, VALUE)


def _is_data(canvas: Canvas, row: int, run: range) -> bool:
    """Numbers are data unless a header stands under them: then they are the temperatures or the like of its columns."""
    pattern, below = canvas.pattern(row, run), canvas.pattern(row + 1, run)
    if NUMBER in pattern:
        return NUMBER in below or WORD in pattern or not recognised(canvas.texts(row + 1, run))
    return VALUE in pattern and all(
        under in (VALUE, BLANK) for own, under in zip(pattern, below, strict=True) if own == VALUE
    )


def _with_upper_rows(canvas: Canvas, lowest: int, run: range, first_data: int) -> Region:
    """The header that ends in this row, with the groups above it, and as wide as it or its data reach."""
    header, main = [lowest], lowest
    columns = canvas.widened(run, [lowest, first_data, first_data + 1])
    while len(header) < _MOST_HEADER_ROWS:
        above = header[0] - 1
        pattern, texts = canvas.pattern(above, columns), _distinct(canvas, above, columns)
        names_more = recognised(texts) > recognised(canvas.texts(main, columns)) and NUMBER not in pattern
        if not texts or TAKEN in pattern or _is_pair(canvas, above, columns):
            break
        if (len(columns) == 1 or _is_label_row(canvas, above, columns)) and not names_more:
            break
        if NUMBER in pattern and (WORD in pattern or NUMBER in canvas.pattern(above - 1, columns)):
            break
        header.insert(0, above)
        if names_more and len(texts) > 1:
            main, columns = above, canvas.widened(columns, [above])
    return Region(header, list(_without_constants(canvas, lowest, columns)))


def _without_constants(canvas: Canvas, header: int, columns: range) -> range:
    """Names and values may stand right against a table's edge."""
    for column in columns[2:-1]:
        pair = range(column, column + 2)
        rows = (header, header + 1)
        if all(canvas.pattern(row, pair)[0] == WORD and is_key(canvas.text(row, column)) for row in rows) and (
            canvas.kind(header, column + 1) in (NUMBER, VALUE)
        ):
            return range(columns.start, column)
    return columns


def _names_numbers(canvas: Canvas, region: Region, first_data: int) -> bool:
    """Whether a header that is known stands over numbers."""
    kinds = canvas.pattern(first_data, region.span)
    return any(
        kind in (NUMBER, VALUE) and quantity_of(text)
        for row in region.header
        for text, kind in zip(canvas.texts(row, region.span), kinds, strict=True)
    )


def _goes_on_sideways(canvas: Canvas, row: int, columns: range) -> bool:
    """Whether a row is a name and its numbers, or a name and a label that recurs, such as each flask's solute."""
    pattern, labels = canvas.pattern(row, columns), canvas.texts(row, columns)[1:]
    has_labels = pattern == WORD * len(columns) and len(set(labels)) < len(labels)
    return pattern[0] == WORD and (NUMBER in pattern or (has_labels and canvas.text(row, columns.start) != labels[0]))


def _turned(canvas: Canvas, row: int, run: range, header: int | None) -> Region | None:
    """A table whose quantities run down its side: times across, or the properties of materials across."""
    top = header if header == row - 1 else row
    columns, bottom = canvas.widened(run, [top, row]), row
    while _goes_on_sideways(canvas, bottom + 1, columns):
        bottom += 1
    patterns = [canvas.pattern(own, columns).replace(VALUE, NUMBER) for own in range(row, bottom + 1)]
    first_number = min(pattern.find(NUMBER) for pattern in patterns if NUMBER in pattern)
    names, across = columns[:first_number], columns[first_number:]
    numbers = canvas.pattern(row, across).count(NUMBER)
    keys = [quantity_of(canvas.text(own, columns.start)) for own in range(row, bottom + 1)]
    of_materials = top < row and any(key and GLOSSARY[key].role in ("preparation", "property") for key in keys)
    of_beds = top < row and any(is_bed_setting(canvas.text(own, columns.start)) for own in range(row, bottom + 1))
    fewest = 2 if of_materials or of_beds else _FEWEST_ACROSS
    if not names or top == bottom or not (any(keys) or of_beds) or numbers < fewest:
        return None
    return Region(list(names), list(range(top, bottom + 1)), [Section(list(across))], turned=True)


def _table_at(canvas: Canvas, row: int, run: range) -> Region | None:
    """The table whose first numbers, or whose header, this run of cells is."""
    pattern = canvas.pattern(row, run)
    if NUMBER in pattern and _heads_with_numbers(canvas, row, run):
        return _with_upper_rows(canvas, row, run, row + 1)
    if not _is_data(canvas, row, run):
        return _of_words(canvas, row, run)
    lowest = _lowest_header_row(canvas, row, run)
    region = None if lowest is None else _with_upper_rows(canvas, lowest, run, row)
    if region and _names_numbers(canvas, region, row):
        return region
    below = takewhile(lambda own: canvas.kind(own, run.start) == WORD, range(row, row + _LONGEST_LIST))
    side = [canvas.text(own, run.start) for own in below]
    if any(map(is_key, side)):
        turned = _turned(canvas, row, run, lowest)
        if turned or any(map(is_key, side[:2])) or pattern.count(NUMBER) == 1:
            return turned
    return None if region and _distinct(canvas, region.header[-1], region.span)[0].endswith(":") else region


def _of_words(canvas: Canvas, row: int, run: range) -> Region | None:
    """A known header with no numbers near it: over labels alone, or over nothing yet."""
    texts = canvas.texts(row, run)
    soon = range(row, row + _FARTHEST_HEADER + 1)
    is_header = recognised(texts) > 1 or (is_label(quantity_of(texts[0])) and len(set(texts)) > _FEWEST_ACROSS)
    if not is_header or any({NUMBER, VALUE} & set(canvas.pattern(own, run)) for own in soon):
        return None
    return None if _is_pair(canvas, row, run) else Region([row], list(run))


def _tables(canvas: Canvas) -> Iterator[Region]:
    for row in range(len(canvas)):
        for run in canvas.runs(row):
            if TAKEN in canvas.pattern(row, run) or not (region := _table_at(canvas, row, run)):
                continue
            if region.turned:
                area = region.area(region.sections[0])
                canvas.take(area.rows, area.columns)
            else:
                region.sections = sections_below(canvas, region.header, region.span)
                canvas.take(region.header, region.span)
                for section in region.sections:
                    canvas.take(section.rows + section.skipped + section.hidden, region.span)
            yield region


def _of_labels(canvas: Canvas) -> list[Region]:
    """A sheet with nothing else may be a list under one header, such as the materials to predict."""
    filled = [row for row in range(len(canvas)) if canvas.runs(row)]
    named = [row for row in filled[:_FARTHEST_HEADER] if recognised(canvas.grid.cells[row])]
    if not named or any(NUMBER in canvas.pattern(row, run) for row in filled for run in canvas.runs(row)):
        return []
    columns = spanning(*canvas.runs(named[0]))
    if canvas.text(named[0], columns.start).endswith(KEY_ENDS):
        return []
    return [Region([named[0]], list(columns), [Section([row for row in filled if row > named[0]])])]


def find_regions(canvas: Canvas, *, only_sheet: bool) -> list[Region]:
    """The sheet's tables, from the top. Their cells are taken; titles, constants and notes stay on the canvas."""
    regions = []
    for region in _tables(canvas):
        regions.append(region)
        if len(regions) > MAX_TABLES:
            raise InputError(
                "too_large",
                "it has over {limit:,} separate tables on one sheet. Join them under one header.",
                limit=MAX_TABLES,
            )
    if not regions and only_sheet:
        regions = _of_labels(canvas)
        for region in regions:
            canvas.take(region.header + region.rows, region.span)
    return regions
