"""A laboratory's results for a terminal."""

from sorbkit.analysis.laboratory import Laboratory
from sorbkit.report.laboratory.listings import series_table
from sorbkit.report.page import SIMULATED, Page
from sorbkit.report.writers.terminal import paragraphs_of, wrapped
from sorbkit.system.remedies import Wording


def laboratory_text(lab: Laboratory, page: Page, wording: Wording) -> str:
    """Each series with its conditions and its best fit, and then the report's own sentences."""
    lines = [SIMULATED] * lab.experiments.source.simulated + ["Series"] * bool(lab.series or lab.factors)
    for number, (name, varied, conditions, _, where, best) in enumerate(series_table(lab).itertuples(index=False), 1):
        lines.append(wrapped(f"{name} ({where})", f"{number:>4}  ", " " * 6))
        details = "; ".join(filter(None, (varied, conditions))), best
        lines += [wrapped(own, " " * 6, " " * 8) for own in details if own]
    lines += paragraphs_of(page, wording)
    return "\n".join(lines).strip()
