"""Questions to a model about what to do at the bench: recipes, and the next runs."""

from dataclasses import replace

from sorbkit.api import InputError
from sorbkit.api.interactive.menus import typed_amount
from sorbkit.api.planning import optimize_run
from sorbkit.api.suggesting import bench_sheet, report_bench_sheet
from sorbkit.web.forms import Group, Typed, confidence_menu, menu, text
from sorbkit.web.questions.fields import CONDITIONS, biochar_menu, fixed_and_varied, input_field, varying
from sorbkit.web.questions.question import Question, Reader, Task
from sorbkit.web.subjects import Subject

_GOALS = {"uptake": "Most uptake", "removal": "Most removal", "dose": "Least dose for a limit"}
_PURPOSES = {"maximize": "Beat the best so far", "learn": "Get to know a new biochar"}
_KNOBS = (*CONDITIONS, "preparation")
_USUAL_RECIPES, _USUAL_RUNS, _MOST_RUNS = 5, 3, 100


def _settings(subject: Subject) -> Group:
    knobs = [input_field(own, "any") for own in varying(subject.model, _KNOBS)]
    note = "Type a value to fix it, or a range such as 400 to 800. The others vary; C0 and the dose stay as is usual."
    return Group("What is given", [*biochar_menu(subject.model, "any"), *knobs], note)


def _recipes_form(subject: Subject, typed: Typed) -> list[Group]:
    numeric = {own.name: own.label for own in varying(subject.model, _KNOBS) if not own.levels}
    goal = [
        menu("goal", "Goal", _GOALS),
        text("limit", "Discharge limit (mg/L)", "for the least dose"),
        menu("against", "Trade off against", {"": "nothing"} | numeric),
        confidence_menu(),
    ]
    prices = [text(f"price:{name}", f"Price of a unit of {label}") for name, label in numeric.items()]
    return [
        Group("", goal),
        _settings(subject),
        Group("Prices", prices, "For the trade-off against their sum.", folded=True),
        Group("More recipes", [text("recipes", "How many", str(_USUAL_RECIPES))], folded=True),
    ]


def _recipes(task: Task) -> None:
    typed, model, goal = task.typed, task.subject.model, task.typed["goal"] or "uptake"
    if goal == "dose" and not typed["limit"]:
        raise InputError("goal_and_limit", "type the discharge limit to find the least dose for.")
    if goal != "dose" and typed["limit"]:
        template = "a limit goes with the goal 'Least dose for a limit'. Choose that goal, or clear the limit."
        raise InputError("goal_and_limit", template)
    fix, vary = fixed_and_varied(model, typed)
    cost = {typed["against"]: 1.0} if typed["against"] else {}
    optimize_run(
        task.subject.folder,
        task.out,
        goal,
        limit=typed_amount(model, "limit", "ce", typed["limit"]) if typed["limit"] else None,
        vary=vary,
        fix=fix,
        cost=cost | {name: typed.number(f"price:{name}") for name in typed.under("price")},
        confidence=typed.confidence(),
        n=typed.count_or("recipes", _USUAL_RECIPES),
    )


RECIPES = Question(
    "Recipes",
    "The biochar and the conditions that take up most, or the least dose that meets a limit.",
    "Find recipes",
    _recipes,
    _recipes_form,
)


def _next_form(subject: Subject, typed: Typed) -> list[Group]:
    count = text("runs", "Number of runs", str(_USUAL_RUNS))
    if subject.table:
        return [Group("", [menu("purpose", "Purpose", _PURPOSES), count])]
    return [Group("", [count]), _settings(subject)]


def _next_runs(task: Task) -> None:
    subject, model, goal = task.subject, task.subject.model, task.typed["purpose"] or "maximize"
    count = task.typed.count_or("runs", _USUAL_RUNS)
    if not 1 <= count <= _MOST_RUNS:
        raise InputError("bad_count", "ask for 1 to {most} runs.", most=_MOST_RUNS)
    fix, vary = ({}, {}) if subject.table else fixed_and_varied(model, task.typed)
    sheet = bench_sheet(model, subject.file if subject.table else None, count, goal, vary, fix, task.options)
    report_bench_sheet(model, sheet, goal, replace(task.options, constants={}), task.out)


NEXT_RUNS = Question(
    "Next runs",
    "A bench sheet of the runs that are likeliest to beat your best so far. To get to know a new biochar, use Your "
    "biochar.",
    "Suggest runs",
    _next_runs,
    _next_form,
    Reader.CANDIDATES,
    "Runs of your own to choose among",
    is_optional=True,
)
# It is answered at once, by `routes/assays.py`.
ASSAY_SHEET = Question(
    "Your biochar",
    "Its flasks go into your list, where you can check them. A result replaces an earlier one of the same flask.",
    "Add to the list",
    None,
    reader=Reader.MEASURED,
    wants="A filled bench sheet",
)
