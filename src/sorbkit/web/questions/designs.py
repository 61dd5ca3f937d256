"""Questions on designed experiments: the bench sheet, its response surface, and the runs that confirm that."""

from collections.abc import Iterator

from sorbkit.api import InputError, counted
from sorbkit.api.designing import design, report_design
from sorbkit.api.interactive import menus
from sorbkit.api.planning import validate_runs
from sorbkit.api.surfaces import surface_of
from sorbkit.web.forms import Field, Group, Typed, confidence_menu, menu, open_menu, span_or_levels, text, tick
from sorbkit.web.questions.question import Question, Reader, Task
from sorbkit.web.remedies import worded
from sorbkit.web.subjects import Subject

# Rows for factors: those that show at once, and as many as a Plackett–Burman design takes.
_USUAL_FACTORS, _MOST_FACTORS = 5, 23
_RESOLUTIONS = {"": "IV: main effects apart", "3": "III: fewest runs", "5": "V: interactions apart"}
_ORDERS = {"quadratic": "Quadratic", "interactions": "With interactions", "linear": "Linear"}
_AIMS = {
    "": "as is usual",
    "max": "as high as can be",
    "min": "as low as can be",
    "above": "above a value",
    "below": "below a value",
    "target": "at a value",
    "none": "no goal",
}


def _design_form(subject: Subject, typed: Typed) -> list[Group]:
    rows, usual = [], menus.usual_factors()
    for number in range(1, _MOST_FACTORS + 1):
        rows += [
            open_menu(f"factor:{number}", f"Factor {number}", usual, "pH, or any name with its unit"),
            text(f"levels:{number}", f"Range or levels of factor {number}", "3 to 7, or straw; wood"),
        ]
    rest = [
        text("held", "The same in every run", "C0 = 50; Solute = Pb"),
        text("responses", "What you will measure", "Ce (mg/L); Yield (%)"),
    ]
    further = [
        text("centre", "Runs at the centre", "3 to 6"),
        text("replicates", "Replicates of each other run", "1"),
        menu("resolution", "Resolution of a fraction", _RESOLUTIONS),
        text("seed", "Seed of the random order", "0"),
    ]
    return [
        Group("", [menu("kind", "Design", menus.designs())], across=2),
        Group("What you vary", rows[: 2 * _USUAL_FACTORS], across=2),
        Group("More factors", rows[2 * _USUAL_FACTORS :], folded=True, across=2),
        Group("", rest, across=2),
        Group("Replicates and order", further, folded=True),
    ]


def _factors(typed: Typed) -> dict[str, object]:
    names, levels, factors = typed.under("factor"), typed.under("levels"), dict[str, object]()
    for number in sorted({*names, *levels}, key=lambda own: (len(own), own)):
        if number not in names or number not in levels or names[number] in factors:
            template = "factor {number} needs a name of its own, and a range or levels."
            raise InputError("bad_factor", template, number=number)
        factors[names[number]] = span_or_levels(levels[number]) or levels[number]
    return factors


def _design(task: Task) -> None:
    typed = task.typed
    planned = design(
        typed["kind"],
        _factors(typed),
        fix=typed.pairs("held"),
        responses=typed.several("responses"),
        centre=typed.count("centre"),
        replicates=typed.count_or("replicates", 1),
        resolution=typed.count("resolution"),
        seed=typed.count_or("seed", 0),
    )
    report_design(planned, task.out)


DESIGN = Question(
    "Design an experiment",
    "A bench sheet in random order. Box–Behnken and composite designs find an optimum; the others show which of many "
    "factors matter.",
    "Lay out the runs",
    _design,
    _design_form,
)


def _goal_groups(subject: Subject, typed: Typed) -> Iterator[Group]:
    """What was found in the table, and the fields for each of its columns."""
    runs = menus.designed_runs(
        subject.file, subject.upload.options, typed.several("factors"), typed.several("responses")
    )

    def goals(headers: list[str]) -> list[Field]:
        return [
            field
            for own in headers
            for field in (
                menu(f"aim:{own}", f"Goal for {own}", _AIMS),
                text(f"value:{own}", f"Value of {own}", "for above, below or at"),
                text(f"weight:{own}", f"Importance of {own}", "1"),
            )
        ]

    numeric = [own for own in runs.factors if not own.categories]
    about = "As is usual, a removal or a yield is maximised, and a final concentration or a cost minimised."
    found = [f"Factors: {', '.join(own.header for own in runs.factors)}."]
    found += [f"Responses: {', '.join(own.header for own in runs.responses)}."]
    found += [f"'{header}' is not used: {reason}." for header, reason in runs.unused.items()]
    yield Group(f"{counted(len(runs), 'run')} found", [], " ".join([*found, *map(worded, runs.remarks)]))
    yield Group("Goals", goals([own.header for own in runs.responses]), about, across=3)
    yield Group("Goals for the factors", goals([own.header for own in numeric]), folded=True, across=3)
    settings = [text(f"in:{own.header}", own.header, f"{own.low:g} to {own.high:g}") for own in numeric]
    settings += [
        menu(f"category:{own.header}", own.header, {"": "any"} | {level: level for level in own.categories})
        for own in runs.factors
        if own.categories
    ]
    yield Group("Where to seek the optimum", settings, "Type a value to fix it, or a range.", folded=True)
    coding = [text(f"coded:{own.header}", own.header, f"{own.low:g} to {own.high:g}") for own in numeric]
    yield Group("What −1 and +1 stand for", coding, folded=True)


def _surface_form(subject: Subject, typed: Typed) -> list[Group]:
    model = [
        menu("order", "Equation", _ORDERS),
        text("terms", "Or just these terms", "A; B; AB; A2"),
        confidence_menu("95"),
        tick("reduce", "Drop the insignificant terms"),
    ]
    columns = [text(own, own.capitalize(), "headers, with semicolons between") for own in ("factors", "responses")]
    try:
        found, *goals = _goal_groups(subject, typed)
    except InputError as error:
        found, goals = Group("No design was found", [], worded(error)), []
    about = "By default, the columns that were set, and those that were measured."
    return [found, Group("", model), *goals, Group("Which columns", columns, about, folded=bool(goals), across=2)]


def _goals(typed: Typed) -> dict[str, str]:
    aims, values = typed.under("aim"), typed.under("value")
    with_value = {name for name, aim in aims.items() if aim in ("above", "below", "target")}
    if lacking := sorted(with_value ^ set(values)):
        template = "{name}: a value goes with the goals above, below and at, and each of those needs one."
        raise InputError("goal_and_value", template, name=lacking[0])
    return {name: f"{aim}:{values[name]}" if name in with_value else aim for name, aim in aims.items()}


def _surface(task: Task) -> None:
    typed, options = task.typed, task.options
    spans = {name: span_or_levels(own) for name, own in typed.under("in").items()}
    coded = {name: span_or_levels(own) or own for name, own in typed.under("coded").items()}
    surface_of(
        task.subject.file,
        task.out,
        task.progress,
        factors=dict.fromkeys(typed.several("factors")) | coded,
        responses=typed.several("responses"),
        model=typed.several("terms") or typed["order"] or "quadratic",
        reduce=bool(typed["reduce"]),
        goals=_goals(typed),
        importance=typed.under("weight"),
        vary={name: span for name, span in spans.items() if span},
        fix={name: typed[f"in:{name}"] for name, span in spans.items() if not span} | typed.under("category"),
        confidence=typed.confidence(0.95),
        sheet=options.sheet,
        encoding=options.encoding,
        constants=options.constants,
        columns=options.columns,
    )


SURFACE = Question(
    "Response surface",
    "From a designed experiment: the equations, ANOVA, contours and the optimum.",
    "Find the optimum",
    _surface,
    _surface_form,
    Reader.DESIGN,
)


def _confirm(task: Task) -> None:
    validate_runs([task.subject.folder], task.subject.file, task.out, None, task.options)


CONFIRM = Question(
    "Confirmation runs",
    "Do new runs agree with what the surface predicts for them?",
    "Compare them",
    _confirm,
    reader=Reader.DESIGN,
    wants="Your confirmation runs",
)
