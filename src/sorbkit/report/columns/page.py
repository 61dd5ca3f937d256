"""The page of `column`, and the same for a terminal."""

import pandas as pd

from sorbkit.analysis.columns.study import ColumnStudy
from sorbkit.report.columns.calibration import calibration_parts
from sorbkit.report.columns.common import together
from sorbkit.report.columns.figures import breakthrough_chart, fit_chart
from sorbkit.report.columns.methods import column_methods
from sorbkit.report.columns.sentences import fit_sentences, opening, remarks_on, run_sentences
from sorbkit.report.columns.service_time import service_time_parts
from sorbkit.report.columns.summary import ONE_CURVE
from sorbkit.report.columns.tables import equation_table, parameter_sheet, performance_table, run_sheet
from sorbkit.report.page import SIMULATED, Page, Part, Section, Table
from sorbkit.report.writers.terminal import paragraphs_of, wrapped
from sorbkit.system.display import counted
from sorbkit.system.remedies import Wording

# More files than this are counted in the title, and not named.
_MOST_NAMED = 3


def _curves(study: ColumnStudy) -> list[Part]:
    parts: list[Part] = []
    for group in together(study.runs):
        if any(own.run.share is not None or own.run.outlet is not None for own in group):
            parts.append(breakthrough_chart(group, study.thresholds, is_named=len(study.runs) > 1))
        parts += [run_sentences(own, study) for own in group if len(study.runs) > 1]
        parts.append(performance_table(group, study.thresholds))
    return [
        *parts,
        Table("Run numbers", run_sheet(study), "Each run, as numbers.", shown=False),
    ]


def _equations(study: ColumnStudy) -> list[Part]:
    is_named, fitted = len(study.runs) > 1, [own for own in study.runs if own.fits]
    if not fitted:
        return []
    parts: list[Part] = [f"{ONE_CURVE} It is called the logistic curve here."]
    for group in together(fitted):
        parts.append(fit_chart(group, is_named=is_named))
        parts += [fit_sentences(own, is_named=is_named) for own in group]
        parts.append(equation_table(group, study.freundlich_n))
    parts += [fit_sentences(own, is_named=is_named) for own in study.runs if not own.fits]
    return [*parts, Table("Parameters", parameter_sheet(study), shown=False, has_tiny=True)]


def _sources(study: ColumnStudy) -> Table:
    rows = ({"Run": own.name, "Where": own.run.place, "Points": len(own.run.x)} for own in study.runs)
    return Table("Sources", pd.DataFrame(rows), "Where each run was found.")


def column_page(study: ColumnStudy) -> Page:
    files = study.source.name.split(", ")
    sections = [
        Section("Breakthrough curves", _curves(study)),
        Section("To keep in mind", list(remarks_on(study))),
        Section("Equations", _equations(study)),
        Section("Bed-depth service time", service_time_parts(study.service_times, study.thresholds)),
        Section("A simulated bed, calibrated by each run", calibration_parts(study)),
        Section("How the tables were read", [_sources(study)], folded=True),
    ]
    return Page(
        f"Column runs: {study.source.name if len(files) <= _MOST_NAMED else counted(len(files), 'file')}",
        counted(len(study.runs), "run"),
        [opening(study)],
        [section for section in sections if section.parts],
        study.source.simulated,
        column_methods(study),
    )


def column_text(page: Page, wording: Wording) -> str:
    """The report's own sentences."""
    lead = [SIMULATED] * page.simulated + [wrapped(own, "", "") for own in page.lead]
    return "\n".join([*lead, *paragraphs_of(page, wording)])
