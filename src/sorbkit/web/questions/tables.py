"""Questions on batch experiments: the laboratory report, and a model."""

from sorbkit.api.curves import curves_of
from sorbkit.api.interactive import menus
from sorbkit.api.running import fit_run
from sorbkit.web.forms import Group, Typed, menu, text, tick
from sorbkit.web.questions.question import Makes, Question, Reader, Task
from sorbkit.web.subjects import Subject

CHECK = Question("Your table", "", "", None, reader=Reader.EXPERIMENTS)


def _curves_form(subject: Subject, typed: Typed) -> list[Group]:
    equations = [tick(f"equation:{name}", label) for name, label in menus.equations().items()]
    fields = [tick("linear", "Set linearised fits beside the nonlinear ones")]
    if not subject.run and (runs := subject.workspace.runs()):
        fields.insert(
            0, menu("among", "Compare with the biochars of a model", {"": "none"} | {own: own for own in runs})
        )
    return [
        Group("", fields),
        Group("Equations to draw", equations, "All are fitted. With none ticked, the two best are drawn.", folded=True),
    ]


def _curves(task: Task) -> None:
    subject, run = task.subject, task.subject.run or task.typed["among"]
    curves_of(
        subject.upload.files if subject.table else None,
        task.options,
        run=subject.workspace.run(run) if run else None,
        equations=list(task.typed.under("equation")),
        linear=bool(task.typed["linear"]),
        out=task.out,
        progress=task.progress,
    )


CURVES = Question(
    "Laboratory report",
    "A paper's figures and tables from the measurements: pH and dose series, kinetics, isotherms, thermodynamics, "
    "coexisting ions and reuse. It comes in Word too.",
    "Make the report",
    _curves,
    _curves_form,
    Reader.EXPERIMENTS,
)
CURVES_OF_A_RUN = Question(
    "Curves",
    "The laboratory report of the model's own table, with the model drawn over each isotherm and kinetic series.",
    "Make the report",
    _curves,
    _curves_form,
)
_PROTOCOLS = {
    "auto": "sorbkit's own (recommended)",
    "boosted": "Published: three boosters",
    "classic": "Published: six regressors",
}


def _fit_form(subject: Subject, typed: Typed) -> list[Group]:
    further = [
        menu("regressor", "One regressor alone", {"": "no"} | menus.regressors()),
        text("trials", "Trials in each search", "25 or 30"),
        text("seed", "Seed", "0"),
    ]
    return [
        Group("", [text("name", "Name of the model", "that of the table"), menu("protocol", "Method", _PROTOCOLS)]),
        Group("To repeat a published method", further, "The same table and seed give the same numbers.", folded=True),
    ]


def _fit(task: Task) -> None:
    fit_run(
        task.subject.upload.files,
        task.out,
        task.options,
        protocol=task.typed["protocol"] or "auto",
        model=task.typed["regressor"] or None,
        trials=task.typed.count("trials"),
        seed=task.typed.count_or("seed", 0),
        progress=task.progress,
    )


FIT = Question(
    "Model",
    "A model predicts other conditions and other biochars, says how far it can be trusted, finds recipes, and sizes a "
    "tank or a bed. If you are reviewing a paper, its report has a paragraph for you.",
    "Fit a model",
    _fit,
    _fit_form,
    Reader.EXPERIMENTS,
    makes=Makes.RUN,
)
