"""The question on measured breakthrough curves."""

from typing import Any

from sorbkit import Options
from sorbkit.api.columns import column_of
from sorbkit.api.interactive.workspace import Workspace
from sorbkit.web.forms import Control, Field, Group, Typed, menu, text
from sorbkit.web.questions.question import Question, Reader, Task
from sorbkit.web.subjects import Subject

_TIME_UNITS = {"": "as its header says", "s": "s", "min": "min", "h": "h", "d": "days"}


def _form(subject: Subject, typed: Typed) -> list[Group]:
    bed = [
        text("c0", "Feed, C0 (mg/L)", "50, or Pb = 20; Cd = 10"),
        text("given:flow", "Flow (mL/min)"),
        text("given:mass", "Biochar in the bed (g)"),
        text("given:height", "Height of the bed (cm)"),
        text("given:diameter", "Diameter of the bed (cm)"),
        text("given:porosity", "Porosity", "such as 0.4"),
        text("given:dead_volume", "Volume of the tubing (mL)"),
        Field("beds", "Or a table with a row for each run", Control.TABLE),
    ]
    reading = [
        menu("given:time_unit", "Unit of the time", _TIME_UNITS),
        text("given:outlet_unit", "Unit of the outlet", "C/C0, % or mg/L"),
        text("given:solute", "Solute"),
        text("given:molar_mass", "Molar mass (g/mol)"),
        text("given:baseline", "Reading for clean water (mg/L)", "found from the curve"),
        text("given:until", "End every run at (min)"),
    ]
    marks = [
        text("given:breakthrough", "C/C0 at breakthrough", "0.05"),
        text("given:limit", "Or the concentration (mg/L)"),
        text("given:exhaustion", "C/C0 at exhaustion", "0.95"),
        text("freundlich_n", "Freundlich's n, for Clark", "fitted"),
    ]
    return [
        Group("The bed", bed, "Only what the table leaves out. A value may have another unit, as in 0.5 mL/s."),
        Group("Units and readings", reading, folded=True),
        Group("Breakthrough and exhaustion", marks, folded=True),
    ]


def column_options(workspace: Workspace, typed: Typed, options: Options) -> dict[str, Any]:
    """For `sorbkit.column`."""
    return typed.under("given") | {
        "c0": typed.pairs("c0") if "=" in typed["c0"] else typed["c0"] or None,
        "beds": Subject(workspace, table=typed["beds"]).file if typed["beds"] else None,
        "freundlich_n": typed.number("freundlich_n"),
        "sheet": options.sheet,
        "encoding": options.encoding,
    }


def _column(task: Task) -> None:
    options = column_options(task.subject.workspace, task.typed, task.options)
    column_of(task.subject.upload.files, task.out, task.progress, **options)


COLUMN = Question(
    "Column runs",
    "From the outlet's concentration against time or volume: breakthrough, capacity, the Thomas, Yoon–Nelson, Yan and "
    "Clark equations, and the service time.",
    "Analyse the runs",
    _column,
    _form,
    Reader.COLUMNS,
)
