"""Jobs that give something to start from: a public table, and an old run in the present format."""

from sorbkit.api.datasets import datasets, save_dataset
from sorbkit.api.interactive.uploads import store
from sorbkit.api.revising import upgrade_run
from sorbkit.web.forms import Group, Typed, menu
from sorbkit.web.questions.question import Makes, Question, Task
from sorbkit.web.subjects import Subject


def _public_form(subject: Subject, typed: Typed) -> list[Group]:
    credits = [
        Group(own.description, [], f"Cite: {'; '.join(own.citations)}. {own.terms}") for own in datasets().values()
    ]
    choices = {name: own.description for name, own in datasets().items()}
    return [Group("", [menu("dataset", "Table", choices)], across=2), *credits]


def _download(task: Task) -> str:
    path = task.out / "public.csv"
    save_dataset(task.typed["dataset"], path)
    return store(task.subject.workspace, [(f"{task.typed['dataset']}.csv", path.read_bytes())], page="fit").entry.token


PUBLIC = Question(
    "A public table",
    "Tables that others compiled from the literature. The button below fetches one from GitHub; nothing else in "
    "sorbkit uses the network.",
    "Download it",
    _download,
    _public_form,
    makes=Makes.TABLE,
)


def _upgrade(task: Task) -> None:
    upgrade_run(task.subject.folder, task.out)


UPGRADE = Question(
    "Keep the new model",
    "This run is from an earlier sorbkit, and is fitted again whenever it is opened. A copy in the present format "
    "opens at once. The old one stays as it is.",
    "Save a copy",
    _upgrade,
    makes=Makes.RUN,
)
