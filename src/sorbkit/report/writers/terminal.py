"""A page for a terminal."""

import textwrap

from sorbkit.report.page import SIMULATED, Page, Table
from sorbkit.system.display import aligned
from sorbkit.system.remedies import Wording
from sorbkit.system.typeset import plain

_WIDTH = 100
# A table with more columns than this is turned, so that it fits a line.
_MOST_COLUMNS = 9


def wrapped(text: str, first: str, later: str) -> str:
    """`first` and `later` stand before the first line and the others."""
    printable = "".join(own if own.isprintable() else " " for own in plain(text))
    return textwrap.fill(printable, _WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)


def paragraphs_of(page: Page, wording: Wording) -> list[str]:
    """Each open section that has sentences, under its title and after a blank line."""
    lines = []
    for section in (section for section in page.sections if not section.folded):
        if paragraphs := [wrapped(part, "  ", "  ") for part in section.shown(wording) if isinstance(part, str)]:
            lines += ["", wrapped(section.title, "", ""), *paragraphs]
    return lines


def text_with_tables(page: Page, wording: Wording) -> str:
    """The sentences and tables of the open sections."""
    lines = [SIMULATED] * page.simulated + [wrapped(own, "", "") for own in page.lead]
    for section in (section for section in page.sections if not section.folded):
        parts = [part for part in section.shown(wording) if isinstance(part, Table | str)]
        lines += ["", wrapped(section.title, "", "")] * bool(parts)
        for part in parts:
            if isinstance(part, Table):
                table = part.frame.dropna(axis=1, how="all").rename(columns=plain)
                table = table.map(lambda cell: plain(cell) if isinstance(cell, str) else cell)
                lines += ["", *(f"    {line}" for line in aligned(table, sideways=table.shape[1] > _MOST_COLUMNS)), ""]
                lines += [wrapped(part.note, "  ", "  ")] * bool(part.note)
            else:
                lines.append(wrapped(part, "  ", "    "))
    return "\n".join(lines).replace("\n\n\n", "\n\n")
