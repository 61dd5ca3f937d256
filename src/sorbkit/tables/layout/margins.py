"""Columns that belong to a table though a blank column, or the lack of a header, sets them apart."""

from sorbkit.chemistry.glossary import is_condition, is_label
from sorbkit.tables.layout.canvas import BLANK, NUMBER, TAKEN, Canvas, is_key
from sorbkit.tables.layout.headings import RESULTS
from sorbkit.tables.layout.regions import Region
from sorbkit.tables.meaning.headers import quantity_of
from sorbkit.tables.meaning.statements import statements

# Whether a column varies is judged from this many rows.
_ROWS_JUDGED = 200
# Two tables further apart than this many blank columns are not one with a spacer.
_WIDEST_SPACER = 2


def _quantities(canvas: Canvas, region: Region) -> dict[str, bool]:
    """The quantities that a table names, and whether each varies."""
    rows = region.rows[:_ROWS_JUDGED]
    return {
        quantity: len({canvas.text(row, column) for row in rows} - {""}) > 1
        for column in region.columns
        for row in region.header
        if (quantity := quantity_of(canvas.text(row, column)))
    }


def _is_experiment(quantities: dict[str, bool]) -> bool:
    """It has a result, and something that was varied; in a plain isotherm that is Ce."""
    varied = any(varies and is_condition(name) for name, varies in quantities.items())
    has_result = not set(quantities).isdisjoint(RESULTS)
    return (has_result and varied) or {"ce", "q"} <= set(quantities)


def _are_one_table(canvas: Canvas, left: Region, right: Region) -> bool:
    if left.turned or right.turned or left.header[-1] != right.header[-1] or not (left.rows and right.rows):
        return False
    if not 0 <= right.span.start - left.span.stop <= _WIDEST_SPACER or len(right.sections) > len(left.sections):
        return False
    ours, theirs = _quantities(canvas, left), _quantities(canvas, right)
    # One mass balance may well be laid out in two halves, the water's and the solid's.
    one_balance = {"c0", "ce"} <= set(ours) and {"q"} < set(theirs) <= {"q", "dose", "mass", "volume", "removal"}
    if set(ours) & set(theirs) or (_is_experiment(ours) and _is_experiment(theirs) and not one_balance):
        return False
    shorter, longer = sorted((left.rows, right.rows), key=len)
    # A list that merely stands beside a table stops early. Values that are given once for each material have gaps.
    is_spread = shorter != longer[: len(shorter)] and set(shorter) <= set(longer)
    return shorter[-1] == longer[-1] or is_spread


def joined_across_spacers(canvas: Canvas, regions: list[Region]) -> list[Region]:
    """Neighbours under one header row are one table, unless each is an experiment or they share a quantity."""
    joined: list[Region] = []
    for region in sorted(regions, key=lambda own: (own.turned, own.header[-1], own.columns[0])):
        if not (joined and _are_one_table(canvas, left := joined[-1], region)):
            joined.append(region)
            continue
        if len(left.sections) == 1:
            left.sections[0].rows = sorted({*left.rows, *region.rows})
        left.header, left.columns = max(left.header, region.header, key=len), left.columns + region.columns
    return sorted(
        joined, key=lambda own: (own.area(own.sections[0]).rows.start, own.area(own.sections[0]).columns.start)
    )


def take_text_columns(canvas: Canvas, region: Region) -> None:
    """Give a table the columns of labels or remarks beside it, so that an output does not lose them."""
    rows = set(region.rows)
    if region.turned or not rows:
        return
    free = {column for row in rows for run in canvas.runs(row) for column in run}
    own = set(_quantities(canvas, region)) if free else set()
    for side, step in ((region.columns[-1], 1), (region.columns[0], -1)):
        column, spacers = side + step, 0
        while column >= 0 and spacers <= _WIDEST_SPACER and free:
            if column in free and _holds_labels(canvas, region, column, own):
                region.columns, spacers = sorted([*region.columns, column]), 0
                canvas.take([region.header[-1], *rows], range(column, column + 1))
            elif column in free or canvas.kind(region.header[-1], column) == TAKEN:
                break
            else:
                spacers += 1
            column += step


def _holds_labels(canvas: Canvas, region: Region, column: int, own: set[str]) -> bool:
    filled = [row for row in region.rows if canvas.kind(row, column) != BLANK]
    if any(canvas.kind(row, column) in (NUMBER, TAKEN) for row in filled):
        return False
    header = canvas.text(region.header[-1], column)
    first = [canvas.text(row, column) for row in filled[:_ROWS_JUDGED]]
    if is_label(quantity := quantity_of(header)) and quantity not in own and not any(map(is_key, first)):
        return not header.endswith(":")
    near_top = [text for row, text in zip(filled, first, strict=False) if row in region.rows[: len(filled) + 2]]
    states = any(is_key(text) or statements(text, bare=False).constants for text in (header, *near_top))
    return not states and all(canvas.kind(row, column + 1) != NUMBER for row in filled)
