"""A page's sentences for a terminal."""

import textwrap

from sorbkit.report.page import Page
from sorbkit.system.remedies import Wording
from sorbkit.system.typeset import plain

_WIDTH = 100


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
