"""A run's report."""

from functools import partial

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.scores.verdict import advice
from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.experiments.audit.designs import DESIGNED
from sorbkit.experiments.audit.omissions import NO_CEILING, NO_SOLUTE, SAME_DESCRIPTION
from sorbkit.experiments.audit.rules import NEGATIVE_Q
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.report.figures.workflow import workflow
from sorbkit.report.laboratory.fits import fit_panel
from sorbkit.report.model.audit import audit_section
from sorbkit.report.model.data import exploration_section
from sorbkit.report.model.descriptors import descriptor_sections
from sorbkit.report.model.explanations import detail_section, importance_section
from sorbkit.report.model.isotherms import isotherm_sections
from sorbkit.report.model.methods import methods
from sorbkit.report.model.protocols import ion_section, protocol_sections
from sorbkit.report.model.results import Results
from sorbkit.report.model.review import review
from sorbkit.report.model.scores import interval_section, score_sections, solute_section
from sorbkit.report.model.workflow import phases
from sorbkit.report.page import Chart, Page, Section
from sorbkit.report.plots import plot
from sorbkit.report.remedies import on_a_page
from sorbkit.system.display import counted

_IN_THE_LEAD = (DESIGNED, NO_CEILING, NO_SOLUTE, SAME_DESCRIPTION)


def _curves_section(examples: list[FittedSeries]) -> Section:
    caption = (
        "The model over measured series that it was fitted to, with the best classical equation. "
        "The laboratory report has every series."
    )
    panels = [fit_panel([one], [""], [one.best], f"{one.subject}") for one in examples]
    return Section("Isotherms and kinetics", [plot("curves", "Curves", caption, panels)], folded=True)


def _method(settings: Settings) -> str:
    if (protocol := protocol_for(settings)) is None:
        return "isotherm model"
    return "one tuned regressor" if settings.model else f"published {protocol.name} protocol"


def run_page(results: Results) -> Page:
    """What a supervisor needs is open; the rest is folded below it."""
    train, card = results.predictor.train, results.card
    published, *tuning = protocol_sections(results.comparison, card) if results.comparison else [None]
    diagram = Chart("workflow", "What this run did, from left to right.", partial(workflow, phases(results)))
    versions = ", ".join(f"{name} {number}" for name, number in results.versions.items())
    sections = [
        *score_sections(card),
        published,
        Section("For a review", [review(results)]),
        *interval_section(card),
        importance_section(results.explanation, of_the_table=True),
        *isotherm_sections(results.materials, train.given(*MATERIAL_ROLES)),
        Section("How to reproduce", [results.command, f"Versions: {versions}."]),
        Section("What this run did", [diagram], folded=True),
        audit_section(train),
        *solute_section(card),
        *tuning,
        detail_section(results.explanation, folded=True),
        *descriptor_sections(results.explanation, folded=True),
        results.ions and ion_section(results.ions),
        _curves_section(results.series) if results.series else None,
        exploration_section(results.exploration),
    ]
    lead = advice(card.levels) + ([card.mixtures.sentence] if card.mixtures else [])
    lead += [finding.worded(on_a_page) for finding in train.findings if finding.kind in _IN_THE_LEAD]
    if released := sum(len(f.keys) for f in train.findings if f.kind == NEGATIVE_Q):
        lead.append(
            f"In {counted(released, 'row')} the biochar released the solute. "
            "Release is not modelled: the model never predicts it."
        )
    subtitle = (
        f"{len(train)} of {train.source.rows} rows · studies: {train.count('study')} · materials: "
        f"{train.count('material')} · "
        f"{_method(results.settings)}{f' · amounts as {train.basis}' if train.basis else ''}"
    )
    return Page(
        f"Uptake model of {train.source.name}",
        subtitle,
        lead,
        [s for s in sections if s],
        train.source.simulated,
        methods(results),
    )
