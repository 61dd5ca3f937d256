"""The engineer's question: a water, a limit, and a biochar."""

from sorbkit import Options, column
from sorbkit.api import InputError
from sorbkit.api.columns import Columns
from sorbkit.api.interactive.menus import inputs
from sorbkit.api.interactive.workspace import Workspace
from sorbkit.api.model import Model
from sorbkit.api.treating import treat_run
from sorbkit.web import jobs
from sorbkit.web.forms import Group, Typed, confidence_menu, menu, text
from sorbkit.web.questions.columns import column_options
from sorbkit.web.questions.fields import DESCRIPTION, biochar_menu, chosen_biochar, input_field, varying
from sorbkit.web.questions.question import Question, Task
from sorbkit.web.subjects import Subject

# Conditions of a model that are not the water's: they are the answer, or have fields of their own.
_NOT_OF_THE_WATER = ("c0", "ce", "dose", "ceiling", "mass", "volume", "time", "cycle", "water_alkalinity", "ph")
# What stands for the solute of a table that names none.
_UNNAMED = "C0"


def _solutes(model: Model) -> list[str]:
    return next((own.levels for own in inputs(model) if own.name == "solute" and own.levels), [_UNNAMED])


def _water(model: Model) -> list[Group]:
    solutes, amounts = _solutes(model), []
    for name in solutes:
        called, is_alone = "Solute" if name == _UNNAMED else name, len(solutes) == 1
        amounts += [
            text(f"feed:{name}", f"{called} in the water (mg/L)", required=is_alone),
            text(f"limit:{name}", "Limit (mg/L)" if is_alone else f"Limit of {called} (mg/L)", required=is_alone),
        ]
    conditions = [own for own in varying(model, ["condition"]) if own.name not in _NOT_OF_THE_WATER]
    water = [
        text("flow", "Flow (m³/d)", "for sizes and kg a day"),
        text("water:pH", "pH"),
        text("water:alkalinity", "Alkalinity (mg/L as CaCO3)"),
        text("ions", "Other ions (mg/L)", "Ca = 40; NaCl = 5 mM"),
        *(input_field(own, "not given", prefix="water") for own in conditions if "Co-solute" not in own.name),
    ]
    note = "A value may have another unit, as in 50 µg/L or 4 m3/h."
    return [Group("The water", amounts, note, across=2 if len(solutes) == 1 else 4), Group("", water)]


def _form(subject: Subject, typed: Typed) -> list[Group]:
    model = subject.model
    described = [input_field(own, "not given", may_be_new=True) for own in varying(model, DESCRIPTION)]
    plant = [
        *biochar_menu(model, "the best of the table"),
        text("time", "Contact time in a tank (min)", "up to a day"),
        text("price:biochar", "Price of a kg of biochar"),
        confidence_menu(),
    ]
    reuse = [
        text("cycles", "Uses of each batch", "as were measured"),
        text("loss", "Capacity lost in each cycle (%)", "as was measured"),
        text("price:regeneration", "Price of regenerating a kg"),
        text("price:disposal", "Price of disposing of a kg"),
    ]
    columns = {own.token: own.name for own in jobs.every(subject.workspace) if own.page == "column" and own.is_done}
    bed = [
        text("bed:contact_time", "Empty-bed contact time (min)"),
        text("bed:height", "Height (m)"),
        text("bed:diameter", "Diameter (m)"),
        text("bed:mass", "Biochar in the bed (kg)"),
        text("bed:density", "Bulk density (kg/m³)"),
        text("bed:porosity", "Porosity"),
        text("bed:half_time", "Half time of the grains (min)"),
        menu("column", "A column run of this biochar", {"": "none"} | columns),
    ]
    return [
        *_water(model),
        Group("The plant", plant),
        Group("Or a biochar that you only describe", described, "With assays, it is in the menu.", folded=True),
        Group("Reuse", reuse, folded=True),
        Group("The bed", bed, "A run that you analysed under Column runs calibrates the bed.", folded=True),
    ]


def _measured_column(workspace: Workspace, token: str) -> Columns:
    """Read again as it was for its own result."""
    asked = jobs.find(workspace, token)
    return column(asked.subject.upload.files, **column_options(workspace, asked.typed, Options(**asked.options)))


def _treat(task: Task) -> None:
    typed, model = task.typed, task.subject.model
    if not typed.under("feed") or not typed.under("limit"):
        raise InputError("no_duty", "type what the water holds, and the limit that it must meet.")
    if typed["biochar"] and typed.under("in"):
        raise InputError("two_biochars", "choose a biochar from the menu or describe one, but not both.")
    treat_run(
        task.subject.folder,
        task.out,
        typed.under("feed") | typed.under("water") | typed.pairs("ions"),
        typed.under("limit"),
        flow=typed["flow"] or None,
        biochar=chosen_biochar(model, typed) or typed.under("in"),
        time=typed["time"] or None,
        price=typed.under("price"),
        cycles=typed.count("cycles"),
        loss=typed.number("loss"),
        bed=typed.under("bed"),
        column=_measured_column(task.subject.workspace, typed["column"]) if typed["column"] else None,
        confidence=typed.confidence(),
    )


TREAT = Question(
    "Treat a water",
    "The biochar that one stirred tank, two tanks or a fixed bed would use to meet a limit, and what each costs.",
    "Size the plant",
    _treat,
    _form,
)
