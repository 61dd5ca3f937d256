"""The report's sections on the scorecard."""

from functools import partial
from typing import Any

import pandas as pd

from sorbkit.analysis.scorecard import Scorecard
from sorbkit.learning.predictor import GROUP_WORDS
from sorbkit.report.figures import scores as figures
from sorbkit.report.figures.style import LEVEL_TITLES
from sorbkit.report.page import Chart, Section, Table, cell_text

_FORMATS = {
    "r2": ("R²", lambda v: f"{v:.2f}"),
    "rmse": ("RMSE (mg/g)", cell_text),
    "mae": ("MAE (mg/g)", cell_text),
    "typical_error": ("Typical error", lambda v: f"×{v:.2f}"),
    "coverage": ("90% interval covers", lambda v: f"{v:.0%}"),
}


def _measures(scores: dict[str, Any]) -> dict[str, str]:
    texts = {}
    for name, (title, show) in _FORMATS.items():
        low, high = scores["uncertainty"][name]
        texts[title] = show(scores[name]) + (f" ({show(low)} to {show(high)})" if low == low else "")
    return texts


def _column(level: str, scores: dict[str, Any]) -> dict[str, str]:
    def baseline(name: str) -> str:
        return "R² {r2:.2f}, MAE {mae:.3g}, ×{typical_error:.2f}".format(**scores["baselines"][name])

    ranking = scores["ranking"] or {"pairs": 0}
    return _measures(scores) | {
        "Interval width, median": f"{cell_text(scores['width'])} mg/g, ×/÷ {cell_text(scores['width_factor'])}",
        "Held out": f"{scores['groups']} {GROUP_WORDS[level]}"
        + ("" if scores["guaranteed"] else " (too few to guarantee 90%)"),
        "Each study counting once": "MAE {mae:.3g}, ×{typical_error:.2f}".format(**scores["per_study"]),
        "Materials in the right order": f"{ranking['correct']:.0%} of {ranking['pairs']} pairs"
        if ranking["pairs"]
        else "–",
        "Baseline: the mean": baseline("mean"),
        "Baseline: conditions only": baseline("conditions_only"),
    }


def score_sections(card: Scorecard) -> list[Section]:
    skipped: list[Any] = [
        f"{LEVEL_TITLES[level]}: not scored. {reason}" for level, reason in card.skipped.items() if level != "ion"
    ]
    if not card.scores:
        return [Section("Scorecard", skipped)]
    table = pd.DataFrame(
        {f"{LEVEL_TITLES[level]} ({level} level)": _column(level, scores) for level, scores in card.scores.items()}
    )
    rows = pd.concat(
        {level: r.drop(columns=["fold", "group"]) for level, r in card.predictions.items()}, names=["level", "row"]
    ).reset_index()
    return [
        Section(
            "Scorecard",
            [
                "Every figure is from rows that the model had not seen. In brackets: "
                "the 90% range when whole groups are resampled. "
                "A typical error of ×1.4 means that half the predictions are within a factor of 1.4.",
                Table("Scorecard", table.reset_index(names="Measure")),
                *skipped,
                Table("Scores", card.table().reset_index(names="level"), shown=False),
                Table("Held-out predictions", rows, shown=False),
            ],
        ),
        Section(
            "Measured against predicted",
            [
                Chart(
                    "parity",
                    "Held-out predictions at each level; the line is perfect agreement.",
                    partial(figures.parity_by_level, card),
                )
            ],
        ),
        Section(
            "Intervals",
            [
                Chart(
                    "intervals",
                    "90% intervals of an even sample of held-out rows.",
                    partial(figures.intervals_by_level, card),
                )
            ],
        ),
    ]


def solute_section(card: Scorecard) -> list[Section]:
    rows = [
        {"Solute": solute, "Level": level, "Rows": own["rows"], **_measures(own)}
        for level, scores in card.scores.items()
        for solute, own in scores["solutes"].items()
    ]
    return (
        [
            Section(
                "Scores by solute",
                [Table("By solute", pd.DataFrame(rows).sort_values("Solute", kind="stable"))],
                folded=True,
            )
        ]
        if rows
        else []
    )
