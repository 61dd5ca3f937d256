"""The scorecard in plain words."""

from enum import Enum

from sorbkit.analysis.scores.measures import LevelScores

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
    """A model must beat the mean, which knows nothing, to have any skill."""
    mean, error = scores.baselines.mean, scores.typical_error
    if not (scores.mae < 0.85 * mean.mae and error < min(mean.typical_error, 3) and scores.r2 > 0):
        return Grade.NO_SKILL
    return Grade.GOOD if error <= 1.25 and scores.r2 >= 0.7 else Grade.ROUGH


def _on_new_materials(scores: LevelScores) -> list[str]:
    lines = []
    if not scores.mae < 0.95 * scores.baselines.conditions_only.mae:
        lines.append("On new materials its error is no smaller than that of a model given the conditions alone.")
    if scores.ranking and scores.ranking.pairs >= 20:
        share = scores.ranking.correct or 0.0
        use = "enough for a shortlist" if share >= 0.7 else "so do not use it to choose between them"
        lines.append(f"It puts two new materials in the right order {share:.0%} of the time (chance is 50%), {use}.")
    if grade(scores) is not Grade.GOOD:
        lines.append("For a biochar of your own, let sorbkit suggest three assays, and calibrate on them.")
    return lines


def advice(levels: dict[str, LevelScores]) -> list[str]:
    """A sentence per level on what the model can be used for, and what not."""
    if not levels:
        return ["The table is too small to score, so nothing is known about this model's accuracy. Do not rely on it."]
    lines = []
    for level, subject in _SUBJECTS.items():
        if scores := levels.get(level):
            figures = f"typically off by ×{scores.typical_error:.2f}, R² {scores.r2:.2f}"
            lines.append(f"{subject}: {grade(scores).value} ({figures}).")
        elif level != "ion":
            lines.append(f"{subject}: this table cannot tell, so do not rely on it.")
    widest = levels.get("study") or levels.get("material")
    return lines + (_on_new_materials(widest) if widest else [])
