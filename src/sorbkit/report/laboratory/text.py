"""A laboratory's results for a terminal."""

import textwrap

from sorbkit.analysis.laboratory import Laboratory
from sorbkit.report.laboratory.listings import series_table
from sorbkit.report.page import SIMULATED, Page
from sorbkit.system.remedies import Wording
from sorbkit.system.typeset import plain

_WIDTH = 100


def _wrapped(text: str, first: str, later: str) -> str:
    printable = "".join(own if own.isprintable() else " " for own in plain(text))
    return textwrap.fill(printable, _WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)


def laboratory_text(lab: Laboratory, page: Page, wording: Wording) -> str:
    """Each series with its conditions and its best fit, and then the report's own sentences."""
    lines = [SIMULATED] * lab.experiments.source.simulated + ["Series"] * bool(lab.series or lab.factors)
    for number, (name, varied, conditions, _, where, best) in enumerate(series_table(lab).itertuples(index=False), 1):
        lines.append(_wrapped(f"{name} ({where})", f"{number:>4}  ", " " * 6))
        details = "; ".join(filter(None, (varied, conditions))), best
        lines += [_wrapped(own, " " * 6, " " * 8) for own in details if own]
    for section in (section for section in page.sections if not section.folded):
        if paragraphs := [_wrapped(part, "  ", "  ") for part in section.shown(wording) if isinstance(part, str)]:
            lines += ["", _wrapped(section.title, "", ""), *paragraphs]
    return "\n".join(lines).strip()
