"""Follow a table down from its header: which rows are data, which name a section, and where it ends."""

from dataclasses import dataclass, field
from enum import Enum, auto
from statistics import median

from sorbkit.tables.layout.canvas import BLANK, NUMBER, TAKEN, VALUE, WORD, Canvas, is_key
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import quantity_of, recognised
from sorbkit.tables.meaning.vocabulary import mentions_fit, statistic

# A table's usual row is judged from this many.
_ROWS_JUDGED = 50
# A header's numbers come within this many rows.
_ROWS_AHEAD = 4


@dataclass
class Section:
    """Rows of data, from zero. `label` is the row that names them; the `skipped` ones are notes or repeated headers."""

    rows: list[int] = field(default_factory=list)
    label: int | None = None
    skipped: list[int] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)


class _Row(Enum):
    DATA = auto()
    NOTE = auto()
    CONSTANT = auto()
    SAME_HEADER = auto()
    OTHER_HEADER = auto()


def _numbers_in(pattern: str) -> set[int]:
    return {at for at, kind in enumerate(pattern) if kind in (NUMBER, VALUE)}


class _Body:
    """Judges rows by the columns in which the table's first rows have numbers."""

    def __init__(self, canvas: Canvas, header: list[int], columns: range) -> None:
        self.canvas, self.columns = canvas, columns
        self.headers = [canvas.texts(row, columns) for row in header]
        self.numeric = self._next_numbers(header[-1], ahead=_ROWS_JUDGED)
        # Rows of these patterns are data whatever they say, which keeps a long table quick.
        self._plain: set[str] = set()

    def _next_numbers(self, row: int, ahead: int = _ROWS_AHEAD) -> set[int]:
        patterns = (self.canvas.pattern(below, self.columns) for below in range(row + 1, row + 1 + ahead))
        return next((_numbers_in(pattern) for pattern in patterns if NUMBER in pattern), set())

    def judge(self, row: int, pattern: str, apart: bool) -> _Row:
        """`apart` says that a blank row or a note comes before it."""
        if pattern in self._plain and not apart:
            return _Row.DATA
        texts = self.canvas.texts(row, self.columns)
        if texts in self.headers:
            return _Row.SAME_HEADER
        misplaced = [texts[at] for at in self.numeric if pattern[at] == WORD]
        if NUMBER not in pattern and not (VALUE in pattern and len(set(texts) - {""}) > 1 and not misplaced):
            return self._of_words(row, pattern, texts, misplaced, apart)
        if not misplaced and not apart:
            self._plain.add(pattern)
        words = [text for text, kind in zip(texts, pattern, strict=True) if kind == WORD and not statistic(text)]
        first = len(pattern) - len(pattern.lstrip())
        names_axis = first in self.numeric and pattern[first] == WORD and quantity_of(texts[first])
        if names_axis and self.canvas.kind(row + 1, self.columns[first]) == NUMBER and pattern.count(NUMBER) > 1:
            return _Row.OTHER_HEADER
        is_short = apart and len(_numbers_in(pattern)) < len(self.numeric)
        names = [word for word in words if (is_short or word in misplaced) and (is_key(word) or mentions_fit(word))]
        return _Row.CONSTANT if names else _Row.DATA

    def starts_again(self, rows: list[int], row: int) -> bool:
        """Whether a column that rose through these rows falls back at the next, as when a new series begins."""
        for column in (self.columns[at] for at in self.numeric):
            first, last, new = (
                parse_cell(self.canvas.text(own, column), ".").value for own in (rows[0], rows[-1], row)
            )
            if last > first and new < (first + last) / 2:
                return True
        return False

    def _of_words(self, row: int, pattern: str, texts: list[str], misplaced: list[str], apart: bool) -> _Row:
        distinct = set(texts) - {""}
        below = self._next_numbers(row)
        heads = len(distinct) > 1 and 2 * sum(pattern[at] in (WORD, VALUE) for at in below) >= len(below) > 0
        names_several = recognised(texts) > 1 and (misplaced or apart)
        goes_on = below == self.numeric and not heads and len(distinct) == 2
        if (heads and (apart or recognised(misplaced))) or (names_several and not goes_on):
            return _Row.OTHER_HEADER
        first = next(text for text in texts if text)
        states = any(is_key(text) or mentions_fit(text) for text in (first, *misplaced))
        if (
            self.numeric
            and len(distinct) > 1
            and states
            and (first.endswith(":") or (apart and (misplaced or len(distinct) == 2)))
        ):
            return _Row.CONSTANT
        named = max(sum(map(bool, header)) for header in self.headers)
        most_in_note = min(2, named - 1) if self.numeric else int(named > 2 and apart)
        return _Row.NOTE if len(distinct) <= most_in_note else _Row.DATA


def sections_below(canvas: Canvas, header: list[int], columns: range) -> list[Section]:
    """The rows under a header.

    A lone text names the rows below it if it comes first or after a blank row, if the table has such names, or if the
    series starts again right under it. Otherwise it is a note. What follows the last row of data is left for others.
    """
    body, sections = _Body(canvas, header, columns), [Section()]
    waiting: list[int] = []
    starts_section, after_blank, last_stretch = False, False, 0
    for row in range(header[-1] + 1, len(canvas)):
        pattern, section = canvas.pattern(row, columns), sections[-1]
        if TAKEN in pattern:
            break
        if pattern.isspace():
            after_blank = True
            continue
        kind = body.judge(row, pattern, apart=bool(section.rows) and (after_blank or bool(waiting)))
        if kind is _Row.OTHER_HEADER or (kind is _Row.SAME_HEADER and (waiting or after_blank)):
            break
        if kind is _Row.SAME_HEADER:
            section.skipped.append(row)
        elif kind is not _Row.DATA:
            waiting.append(row)
            starts_section |= after_blank or kind is _Row.CONSTANT or not section.rows or sections[0].label is not None
        elif row in canvas.grid.hidden_rows:
            section.hidden.append(row)
        else:
            is_footnote = after_blank and bool(section.rows) and waiting == [section.rows[-1] + 1]
            if waiting and (starts_section or (not is_footnote and body.starts_again(section.rows, row))):
                sections = [*(own for own in sections if own.rows), Section(label=waiting[0])]
            else:
                section.skipped += waiting
            last_stretch = len(sections[-1].rows) if after_blank or waiting else last_stretch
            sections[-1].rows.append(row)
            waiting, starts_section = [], False
        after_blank = False
    _leave_strays(canvas, sections[-1], last_stretch, columns)
    return sections


def _leave_strays(canvas: Canvas, section: Section, start: int, columns: range) -> None:
    """A few numbers jotted down below a blank row, from `start` on, are no flasks."""

    def filled(row: int) -> int:
        return len(columns) - canvas.pattern(row, columns).count(BLANK)

    def numbers(row: int) -> int:
        return len(_numbers_in(canvas.pattern(row, columns)))

    if start:
        first = section.rows[: min(start, _ROWS_JUDGED)]
        usual, fewest_numbers = median(map(filled, first)), min(map(numbers, first))
        if all(2 * filled(row) < usual or numbers(row) == 1 < fewest_numbers for row in section.rows[start:]):
            del section.rows[start:]
