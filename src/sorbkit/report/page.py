"""A page of sections: what a report says, whichever way it is written."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

import pandas as pd

from sorbkit.chemistry.references import Reference
from sorbkit.report.headers import for_a_page
from sorbkit.report.remedies import on_a_page
from sorbkit.system.messages import Message
from sorbkit.system.numbers import rounded
from sorbkit.system.remedies import Wording

# What a page shows of a table, and of a section's figures, so that it stays light enough to mail. The files have all.
MOST_ROWS, _MOST_CHARTS = 60, 20
# Nothing that a laboratory measures is this small in the glossary's units, but a sum that should be zero often is.
_ROUNDING_ERROR = 1e-10
SIMULATED = "Simulated data: nothing here is evidence about real biochar."


def _without_rounding_error(cell: object) -> object:
    return 0.0 if isinstance(cell, float) and abs(cell) < _ROUNDING_ERROR else cell


@dataclass(frozen=True, eq=False)
class Table:
    """`name` is the workbook's sheet, and the caption if it has none. One that is not `shown` is in the workbook only.

    The first column of a `banded` table names groups of rows, and is shown as a heading over each. Rounding errors
    such as −5e-15 are written as zero, unless the table `has_tiny` numbers, as fitted constants can be. A page
    shows about three significant `digits` unless it is told how many; the workbook has them all.
    """

    name: str
    frame: pd.DataFrame
    caption: str = ""
    note: str = ""
    shown: bool = True
    banded: bool = False
    has_tiny: bool = False
    digits: int | None = None

    @cached_property
    def cells(self) -> pd.DataFrame:
        """What the page, the document and the workbook all show."""
        return for_a_page(self.frame if self.has_tiny else self.frame.map(_without_rounding_error))

    @property
    def headers(self) -> list[str]:
        return list(self.cells.columns[self.banded :])

    def _with_digits(self, cell: object) -> object:
        return rounded(cell, self.digits) if self.digits and isinstance(cell, float) and pd.notna(cell) else cell

    @property
    def bands(self) -> list[tuple[str, list[tuple[Any, ...]]]]:
        """The rows that a page shows, under their headings; which may be empty."""
        rows = self.cells.head(MOST_ROWS).map(self._with_digits).itertuples(index=False, name=None)
        if not self.banded:
            return [("", list(rows))]
        return [(heading, [row[1:] for row in own]) for heading, own in groupby(rows, lambda row: row[0])]

    @property
    def footnote(self) -> str:
        cut = f"The first {MOST_ROWS} of {len(self.frame):,} rows; the workbook has them all."
        return " ".join(filter(None, (self.note, cut * (len(self.frame) > MOST_ROWS))))


@dataclass(frozen=True, eq=False)
class Chart:
    """`name` is the file's stem, and never contains users' text. `numbers` are those that it plots.

    It may be `simulated` on a page that is not.
    """

    name: str
    caption: str
    draw: Callable[[], Any]
    numbers: Table | None = None
    simulated: bool = False


# A Message is a paragraph whose remedy a terminal words in its own terms.
Part = str | Message | Table | Chart


@dataclass(frozen=True)
class Section:
    """Paragraphs, tables and charts in order. A `folded` section opens on a click."""

    title: str
    parts: list[Part]
    folded: bool = False

    def shown(self, wording: Wording = on_a_page) -> list[str | Table | Chart]:
        """The parts that a page shows. Where a section is too long, it ends before a paragraph."""
        worded = (part.worded(wording) if isinstance(part, Message) else part for part in self.parts)
        parts = [part for part in worded if not isinstance(part, Table) or part.shown]
        counts = [[at for at, part in enumerate(parts) if isinstance(part, kind)] for kind in (Chart, Table)]
        end = min((own[_MOST_CHARTS] for own in counts if len(own) > _MOST_CHARTS), default=None)
        if end is None:
            return parts
        while isinstance(parts[end - 1], str):
            end -= 1
        return [*parts[:end], "The rest is left out here. The workbook and the folder of figures have it all."]


@dataclass
class Methods:
    """A paragraph for a manuscript, and the works that it cites."""

    sentences: list[str] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)

    @property
    def paragraph(self) -> str:
        return " ".join(self.sentences)

    def cite(self, work: Reference) -> str:
        self.references.append(work)
        return f"({work.cited})"

    def add(self, applies: object, sentence: str, *cited: Reference) -> None:
        """If it `applies`, a sentence whose each `[]` cites the next of these works."""
        if applies:
            for work in cited:
                sentence = sentence.replace("[]", self.cite(work), 1)
            self.sentences.append(sentence)


@dataclass(frozen=True, eq=False)
class Page:
    """Any text of it may have the marks of `system.typeset`."""

    title: str
    subtitle: str
    lead: list[str]
    sections: list[Section]
    simulated: bool
    methods: Methods

    def all(self, kind: type) -> list[Any]:
        return [part for section in self.sections for part in section.parts if isinstance(part, kind)]

    @cached_property
    def numbers(self) -> dict[Table | Chart, int]:
        """The figures and the tables that are shown, each counted from 1."""
        shown = [part for section in self.sections for part in section.shown()]
        charts, tables = ([part for part in shown if isinstance(part, kind)] for kind in (Chart, Table))
        return {part: number for own in (charts, tables) for number, part in enumerate(own, 1)}

    @property
    def in_order(self) -> list[Section]:
        """The methods and references follow the results. The folded sections after those are appendices."""
        references: list[Part] = [str(work) for work in sorted(set(self.methods.references))]
        results = max((at + 1 for at, section in enumerate(self.sections) if not section.folded), default=0)
        return [
            *self.sections[:results],
            Section("Methods, for a manuscript", [self.methods.paragraph], folded=True),
            *([Section("References", references, folded=True)] if references else []),
            *self.sections[results:],
        ]
