"""A run's report, and the summary that holds its numbers."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from sorbkit.analysis.comparison import Comparison
from sorbkit.analysis.curves import Series
from sorbkit.analysis.explanation import Explanation
from sorbkit.analysis.exploration import Exploration
from sorbkit.analysis.ions import IonStudies
from sorbkit.analysis.scorecard import Scorecard
from sorbkit.learning.predictor import Predictor
from sorbkit.learning.settings import Settings
from sorbkit.report.data import audit_section, exploration_section
from sorbkit.report.explanations import detail_section, explanation_summary, importance_section
from sorbkit.report.figures.curves import gallery
from sorbkit.report.methods import methods
from sorbkit.report.page import Chart, Page, Section
from sorbkit.report.protocols import ion_section, protocol_sections
from sorbkit.report.scores import score_sections, solute_section


@dataclass(frozen=True, eq=False)
class Results:
    """Everything that `fit` found. `command` makes it again."""

    predictor: Predictor
    settings: Settings
    card: Scorecard
    exploration: Exploration
    explanation: Explanation
    series: list[Series]
    comparison: Comparison | None
    ions: IonStudies | None
    command: str
    versions: dict[str, str]

    @property
    def methods(self) -> str:
        return methods(self.predictor, self.card, self.comparison, self.versions["sorbkit"])


def run_page(results: Results) -> Page:
    """What a supervisor needs is open; the rest is folded below it."""
    train, card = results.predictor.train, results.card
    scorecard, *held_out = score_sections(card)
    published, *tuning = protocol_sections(results.comparison, card) if results.comparison else [None]
    caption = (
        "The model over measured series that it was fitted to, with the best classical equation. "
        "`sorbkit curves` fits them all."
    )
    curves = Section(
        "Isotherms and kinetics", [Chart("curves", caption, partial(gallery, results.series))], folded=True
    )
    versions = ", ".join(f"{name} {number}" for name, number in results.versions.items())
    sections = [
        scorecard,
        published,
        *held_out,
        importance_section(results.explanation),
        Section("How to reproduce", [results.command, f"Versions: {versions}."]),
        Section("Methods, for a manuscript", [results.methods], folded=True),
        audit_section(train),
        *solute_section(card),
        *tuning,
        detail_section(results.explanation, folded=True),
        results.ions and ion_section(results.ions),
        curves if results.series else None,
        exploration_section(results.exploration),
    ]
    lead = card.verdict[train.source.simulated :] + [
        f.message for f in train.findings if f.code in ("no_ceiling", "no_solute", "same_description")
    ]
    if released := sum(len(f.rows) for f in train.findings if f.code == "negative_q"):
        lead.append(
            f"In {released} rows the biochar released the solute. Release is not modelled: the model never predicts it."
        )
    subtitle = (
        f"{len(train)} of {train.source.rows} rows · studies: {train.count('study')} · materials: "
        f"{train.count('material')} · "
        f"protocol: {results.settings.protocol}{f' · amounts as {train.basis}' if train.basis else ''}"
    )
    return Page(
        f"Uptake model of {train.source.name}", subtitle, lead, [s for s in sections if s], train.source.simulated
    )


def run_summary(results: Results) -> dict[str, Any]:
    train, data = results.predictor.train, results.exploration
    summary = {
        "simulated": train.source.simulated,
        **results.card.to_dict(),
        "table": train.summary(),
        "settings": asdict(results.settings),
        "explanation": explanation_summary(results.explanation),
        "exploration": {
            "statistics": data.statistics.to_dict("index"),
            "missing": data.missing.to_dict(),
            "correlation": data.correlation.to_dict(),
        },
        "series": [series.to_dict() for series in results.series],
        "methods": results.methods,
        "command": results.command,
        "versions": results.versions,
    }
    optional = {"protocol": results.comparison, "ions": results.ions}
    return summary | {name: part.to_dict() for name, part in optional.items() if part}
