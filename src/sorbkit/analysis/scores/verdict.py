"""The scorecard in plain words. The limits are sorbkit's own judgement, and no standard of the field."""

import math
from enum import Enum

from sorbkit.analysis.scores.measures import LevelScores
from sorbkit.uncertainty.metrics import RESIDUAL_FLOOR
from sorbkit.uncertainty.skill import GOOD_ERROR, USELESS_ERROR

# Skill takes an MAE below this share of the mean's: a smaller gain may be the luck of a few groups.
_SKILLED_MAE = 0.85
# Beside a good typical error of q, "use it" takes an R² which shows that the large q are right too.
_GOOD_R2 = 0.7
# It also takes a Ce within this factor. That is wider than for q, since at 90% removal a scatter of 5% in the measured
# q alone moves Ce by nearly half.
_GOOD_RESIDUAL_ERROR = 1.5
# A material's description helps if the MAE is below this share of that without it; a smaller gain counts as a tie.
_HELPED_MAE = 0.95
# With this many pairs, chance alone still moves the share in the right order by ±0.11 (one SD). Fewer say nothing.
_FEWEST_PAIRS = 20
# A shortlist can bear some wrong pairs, but needs clearly more right ones than the half that chance gives.
_SHORTLIST_SHARE = 0.7

_SUBJECTS = {
    "row": "Other conditions, for a material in the table",
    "material": "A new material from a laboratory in the table",
    "study": "A material from another laboratory",
    "ion": "A solute that is not in the table",
}


class Grade(Enum):
    GOOD = "use it"
    ROUGH = "use it only for a first estimate"
    NO_SKILL = "do not use it; it has no useful skill"


def grade(scores: LevelScores) -> Grade:
    """A model must beat the mean, which knows nothing, to have any skill.

    Rows near complete removal flatter q, and rows of little removal flatter Ce/C0, so the worse error sets the grade.
    Without a ceiling the model says nothing about Ce, and q decides alone.
    """
    mean, error = scores.baselines.mean, scores.typical_error
    beats_mean = scores.mae < _SKILLED_MAE * mean.mae and scores.r2 > 0
    if not (beats_mean and error < min(mean.typical_error, USELESS_ERROR)) or scores.residual_error >= USELESS_ERROR:
        return Grade.NO_SKILL
    good_uptake = error <= GOOD_ERROR and scores.r2 >= _GOOD_R2
    good_residual = scores.residual_error <= _GOOD_RESIDUAL_ERROR or not scores.has_ceiling
    return Grade.GOOD if good_uptake and good_residual else Grade.ROUGH


def _on_level(subject: str, scores: LevelScores) -> str:
    if not scores.has_ceiling:
        residual = "; Ce is not scored without C0 and the dose"
    elif math.isnan(scores.residual_error):
        residual = f"; Ce is not scored, since no flask leaves over {RESIDUAL_FLOOR:.0%}"
    else:
        residual = f" and Ce by ×{scores.residual_error:.2f}"
    figures = f"q is typically off by ×{scores.typical_error:.2f}{residual}; R² {scores.r2:.2f}"
    warning = f" It has no skill on {', '.join(scores.no_skill)}." if scores.no_skill else ""
    return f"{subject}: {grade(scores).value} ({figures}).{warning}"


def _on_new_materials(scores: LevelScores) -> list[str]:
    lines = []
    if not scores.mae < _HELPED_MAE * scores.baselines.conditions_only.mae:
        lines.append("On new materials its error is no smaller than that of a model given the conditions alone.")
    if scores.ranking and scores.ranking.pairs >= _FEWEST_PAIRS:
        share = scores.ranking.correct or 0.0
        use = "enough for a shortlist" if share >= _SHORTLIST_SHARE else "so do not use it to choose between them"
        lines.append(f"It puts two new materials in the right order {share:.0%} of the time (chance is 50%), {use}.")
    if grade(scores) is not Grade.GOOD:
        lines.append("For a biochar of your own, let sorbkit suggest three assays, and calibrate on them.")
    return lines


def advice(levels: dict[str, LevelScores]) -> list[str]:
    """A line per level on what the model can be used for, and what not."""
    if not levels:
        return ["The table is too small to score, so nothing is known about this model's accuracy. Do not rely on it."]
    lines = []
    for level, subject in _SUBJECTS.items():
        if scores := levels.get(level):
            lines.append(_on_level(subject, scores))
        elif level != "ion":
            lines.append(f"{subject}: this table cannot tell, so do not rely on it.")
    widest = levels.get("study") or levels.get("material")
    return lines + (_on_new_materials(widest) if widest else [])
