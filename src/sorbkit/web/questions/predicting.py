"""Questions to a model about some rows: what it predicts, why, and whether new runs bear it out."""

from sorbkit.api import InputError
from sorbkit.api.explaining import explain_run
from sorbkit.api.planning import validate_runs
from sorbkit.api.predicting import report_predictions
from sorbkit.web.forms import Group, Typed, confidence_menu, menu, text, tick
from sorbkit.web.questions.fields import CONDITIONS, DESCRIPTION, varying
from sorbkit.web.questions.question import Question, Reader, Task
from sorbkit.web.subjects import Subject


def _predict(task: Task) -> None:
    report_predictions(task.subject.folder, task.subject.file, task.out, task.typed.confidence(), task.options)


PREDICT = Question(
    "Predict",
    "The uptake of each row of a table, with its interval. Any usual headers and units will do. For one flask, use "
    "Explore.",
    "Predict",
    _predict,
    lambda subject, typed: [Group("", [confidence_menu()])],
    Reader.ROWS,
    "The rows to predict",
)


def _explain_form(subject: Subject, typed: Typed) -> list[Group]:
    inputs = varying(subject.model, (*CONDITIONS, *DESCRIPTION))
    numeric = {"": "none"} | {own.name: own.label for own in inputs if not own.levels}
    pair = [menu("pair:first", "One input", numeric), menu("pair:second", "The other", numeric)]
    alone = [tick(f"effect:{own.name}", own.label) for own in inputs]
    return [
        Group("The effect of one input", alone, "With none chosen, those that matter most are drawn.", folded=True),
        Group("The effect of two together", pair, folded=True),
        Group("Sampling", [text("seed", "Seed", "that of the model")], folded=True),
    ]


def _explain(task: Task) -> None:
    subject, pair = task.subject, list(task.typed.under("pair").values())
    if len(pair) == 1:
        raise InputError("bad_effect", "the effect of two together needs both inputs.")
    effects = [*task.typed.under("effect"), *([",".join(pair)] if pair else [])]
    rows, seed = subject.file if subject.table else None, task.typed.count("seed")
    explain_run(subject.folder, task.out, rows, effects, task.options, seed=seed, progress=task.progress)


EXPLAIN = Question(
    "Explain",
    "Which inputs matter, and how: for the model's own table, or for rows of yours.",
    "Explain",
    _explain,
    _explain_form,
    Reader.ROWS,
    "Rows of your own to explain",
    is_optional=True,
)


def _confirm_form(subject: Subject, typed: Typed) -> list[Group]:
    others = [tick(f"beside:{name}", name) for name in subject.workspace.runs() if name != subject.run]
    return [Group("", [confidence_menu()]), Group("Other models to compare", others, folded=True)]


def _confirm(task: Task) -> None:
    runs = [task.subject.folder, *map(task.subject.workspace.run, task.typed.under("beside"))]
    validate_runs(runs, task.subject.file, task.out, task.typed.confidence(), task.options)


CONFIRM = Question(
    "Confirm",
    "Do new runs agree with what the model predicts for them?",
    "Compare them",
    _confirm,
    _confirm_form,
    Reader.MEASURED,
    "Your confirmation runs",
)
