"""The scorecard in plain words."""

from typing import Any

_SUBJECTS = {
    "row": "Other conditions, for a material in the table",
    "material": "A new material from a laboratory in the table",
    "study": "A material from another laboratory",
    "ion": "A solute that is not in the table",
}


def grade(scores: dict[str, Any]) -> str:
    """`good`, `rough` or `none`. A model must beat the mean, which knows nothing, to have any skill."""
    mean, error = scores["baselines"]["mean"], scores["typical_error"]
    if not (scores["mae"] < 0.85 * mean["mae"] and error < min(mean["typical_error"], 3) and scores["r2"] > 0):
        return "none"
    return "good" if error <= 1.25 and scores["r2"] >= 0.7 else "rough"


def verdict(scores: dict[str, dict[str, Any]], simulated: bool) -> list[str]:
    """A sentence per level on what the model can be used for, and what not."""
    lines = (
        ["This table is simulated: the scores show the program at work, and say nothing about real biochar."]
        if simulated
        else []
    )
    if not scores:
        return [
            *lines,
            "The table is too small to score, so nothing is known about this model's accuracy. Do not rely on it.",
        ]
    advice = {
        "good": "use it",
        "rough": "use it only for a first estimate",
        "none": "do not use it; it has no useful skill",
    }
    for level, subject in _SUBJECTS.items():
        if level in scores:
            figures = f"typically off by ×{scores[level]['typical_error']:.2f}, R² {scores[level]['r2']:.2f}"
            lines.append(f"{subject}: {advice[grade(scores[level])]} ({figures}).")
        elif level != "ion":
            lines.append(f"{subject}: this table cannot tell, so do not rely on it.")
    if widest := next((scores[level] for level in ("study", "material") if level in scores), None):
        if not widest["mae"] < 0.95 * widest["baselines"]["conditions_only"]["mae"]:
            lines.append("On new materials its error is no smaller than that of a model given the conditions alone.")
        if widest["ranking"]["pairs"] >= 20:
            share = widest["ranking"]["correct"]
            use = "enough for a shortlist" if share >= 0.7 else "so do not use it to choose between them"
            lines.append(
                f"It puts two new materials in the right order {share:.0%} of the time (chance is 50%), {use}."
            )
        if grade(widest) != "good":
            lines.append("For a biochar of your own, run three assays (sorbkit suggest) and calibrate on them.")
    return lines
