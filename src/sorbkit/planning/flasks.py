"""The refusal of a question that needs a flask's mass balance, where the model's table gave none."""

from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy

_WORDS = {"c0": "C0", "dose": "the dose"}
_NEEDS = "{question} needs a model fitted with C0 and the dose, but "


def without_flasks(question: str, train: Experiments) -> InputError:
    """It names what the table lacks, and advises no value: only the user knows what was in the flasks."""
    lacking = [name for name in _WORDS if name not in train.inputs]
    if not lacking:
        template = _NEEDS + "no row of its table has both. Fill them in, and fit it again."
        return InputError("goal_needs_flask", template, question=question)
    what = " and ".join(_WORDS[name] for name in lacking)
    if lacking == ["dose"] and "mass" in train.frame:
        lacking, what = ["volume"], "the volume, which turns its masses into doses"
    return InputError(
        "goal_needs_flask",
        _NEEDS + "its table lacks {what}. What differs from flask to flask needs a column; the rest may be a constant.",
        Remedy.FIT_WITH_CONSTANTS,
        question=question,
        what=what,
        constants=dict.fromkeys(lacking, "VALUE"),
    )
