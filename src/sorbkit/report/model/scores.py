"""The report's sections on the scorecard."""

from functools import partial

import pandas as pd

from sorbkit.analysis.scores.measures import LevelScores
from sorbkit.analysis.scores.scorecard import Scorecard
from sorbkit.analysis.scores.wording import MEASURE_TITLES, measures_in_words
from sorbkit.chemistry.symbols import C0, CE, Q
from sorbkit.report.figures import scores as figures
from sorbkit.report.page import Chart, Part, Section, Table
from sorbkit.system.display import cell_text
from sorbkit.uncertainty.levels import GROUP_WORDS, LEVEL_TITLES
from sorbkit.uncertainty.metrics import RESIDUAL_FLOOR, Accuracy

_HELD_OUT = {
    "q": "q_measured",
    "mean": "Predicted by the mean (mg/g)",
    "conditions_only": "Predicted from conditions only (mg/g)",
    "solute": "Solute",
}


def _baseline(scores: Accuracy) -> str:
    return f"R² {scores.r2:.2f}, MAE {scores.mae:.3g}, ×{scores.typical_error:.2f}"


def _column(level: str, scores: LevelScores) -> dict[str, str]:
    ranking, caveat = scores.ranking, "" if scores.guaranteed else " (too few to guarantee 90%)"
    return measures_in_words(scores) | {
        "Interval width, median": f"{cell_text(scores.width)} mg/g, ×/÷ {cell_text(scores.width_factor)}",
        "Held out": f"{scores.groups} {GROUP_WORDS[level]}{caveat}",
        "Each study counting once": f"MAE {scores.per_study.mae:.3g}, ×{scores.per_study.typical_error:.2f}",
        "Materials in the right order": f"{ranking.correct:.0%} of {ranking.pairs} pairs"
        if ranking and ranking.pairs
        else "–",
        "Baseline: the mean": _baseline(scores.baselines.mean),
        "Baseline: conditions only": _baseline(scores.baselines.conditions_only),
    }


def score_sections(card: Scorecard) -> list[Section]:
    skipped: list[Part] = [
        f"{LEVEL_TITLES[level]}: not scored. {reason}" for level, reason in card.skipped.items() if level != "ion"
    ]
    if not card.levels:
        return [Section("Scorecard", skipped)]
    table = pd.DataFrame({LEVEL_TITLES[level]: _column(level, scores) for level, scores in card.levels.items()})
    rows = pd.concat(
        {level: r.drop(columns=["fold", "group"]) for level, r in card.predictions.items()}, names=["level", "row"]
    ).reset_index()
    caption = "Held-out predictions at each level; the line is perfect agreement."
    return [
        Section("Measured against predicted", [Chart("parity", caption, partial(figures.parity_by_level, card))]),
        Section(
            "Scorecard",
            [
                "Every figure is from rows that the model had not seen. In brackets: "
                "the 90% range when whole groups are resampled. "
                "A typical error of ×1.4 means that half the predictions are within a factor of 1.4. "
                f"Near complete removal any model gets {Q} about right, and where little is removed it gets {CE} about "
                f"right, so read both errors. A {CE} below {RESIDUAL_FLOOR:.0%} of {C0} counts as "
                f"{RESIDUAL_FLOOR:.0%}, and a row whose measured and predicted {CE} are both that low is left out of "
                f"the error of {CE}/{C0}.",
                Table("Scorecard", table.reset_index(names="Measure"), "Scores on held-out rows, at each level."),
                *skipped,
                Table("Scores", card.table().rename(columns=MEASURE_TITLES).reset_index(names="level"), shown=False),
                Table("Held-out predictions", rows.rename(columns=_HELD_OUT), shown=False),
            ],
        ),
    ]


def interval_section(card: Scorecard) -> list[Section]:
    caption = (
        "90% intervals of an even sample of held-out rows. In the share that is covered, each held-out material, "
        "study or solute counts once, however many rows it has."
    )
    chart = Chart("intervals", caption, partial(figures.intervals_by_level, card))
    return [Section("Intervals", [chart])] if card.levels else []


def solute_section(card: Scorecard) -> list[Section]:
    rows = [
        {"Solute": solute, "Level": LEVEL_TITLES[level], "Rows": own.rows, **measures_in_words(own)}
        | {"Remark": "no skill" if solute in scores.no_skill else ""}
        for level, scores in card.levels.items()
        for solute, own in scores.solutes.items()
    ]
    return (
        [
            Section(
                "Scores by solute",
                [Table("By solute", pd.DataFrame(rows).sort_values("Solute", kind="stable"), "Scores of each solute.")],
                folded=True,
            )
        ]
        if rows
        else []
    )
