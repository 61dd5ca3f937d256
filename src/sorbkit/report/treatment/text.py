"""A treatment for a terminal."""

from sorbkit.report.page import SIMULATED, Page, Table
from sorbkit.report.writers.terminal import wrapped
from sorbkit.system.display import aligned
from sorbkit.system.remedies import Wording

# A table with more columns than this is turned, so that it fits a line.
_MOST_COLUMNS = 9


def treatment_text(page: Page, wording: Wording) -> str:
    """The page's sentences and tables."""
    lines = [SIMULATED] * page.simulated + [wrapped(own, "", "") for own in page.lead]
    for section in page.sections:
        lines += ["", section.title]
        for part in section.shown(wording):
            if isinstance(part, Table):
                table = part.frame.dropna(axis=1, how="all")
                lines += ["", *(f"    {line}" for line in aligned(table, sideways=table.shape[1] > _MOST_COLUMNS)), ""]
                lines += [wrapped(part.note, "  ", "  ")] * bool(part.note)
            elif isinstance(part, str):
                lines.append(wrapped(part, "  ", "    "))
    return "\n".join(lines).replace("\n\n\n", "\n\n")
