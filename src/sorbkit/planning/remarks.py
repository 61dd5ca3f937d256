"""What a user must know to judge a plan."""

from collections.abc import Iterator

from sorbkit.chemistry.glossary import MATERIAL_ROLES, with_unit
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.notes import Code, Notes
from sorbkit.planning.plan import Request
from sorbkit.planning.space import Space
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.uncertainty.prediction import Prediction

UNTESTED_CODES = (Code.UNTESTED_PAIR, Code.NEVER_RUN)
_CAUTIONS = (Code.OUTSIDE_RANGE, Code.TOO_FEW_GROUPS, Code.TOO_FEW_REHEARSALS)
LOOSE_COMPARISON = Message(
    "loose_comparison",
    "No measured run has all the given settings, so the best measured run is only a loose comparison.",
)
RATIO_ALONE = Message(
    "ratio_alone",
    "The table gives only C0/dose, so the removal is assumed to depend on that ratio alone. In truth it is lower in a "
    "more dilute water.",
)


def on_the_space(space: Space, request: Request, recipes: Prediction) -> Iterator[Message]:
    """What was held, and what the choice was among."""
    train = space.train
    held = {
        name: value
        for name, value in space.assumed.items()
        if train.frame[name].nunique() > 1 and train.inputs[name] != "solute" and not co_solute_columns([name])
    }
    if held:
        settings = [with_unit(name, value) for name, value in held.items()]
        template = "What was not given is held at the table's most common value ({settings})."
        yield Message("held", template, Remedy.FIX_INPUTS, settings=settings, fixed={next(iter(held)): "VALUE"})
    if {"c0", "dose", "ceiling"} & set(space.knobs) and not request.limit:
        yield Message(
            "no_finding",
            "Uptake always rises with C0 and falls with dose, and removal does the reverse: where they end up is no "
            "finding.",
        )
    if space.is_described:
        yield Message(
            "described",
            "No material of the table meets these terms, so they are taken to describe a new one, with its wider "
            "interval. Its isotherm is assumed to be like those of similar materials; three assays would show it.",
        )
    elif space.materials:
        yield Message(
            "real_materials",
            "Properties cannot be set at will, so the choice is among the table's real materials ({count}). "
            "Each is kept to the conditions that it was tested under, except those that you fix or vary.",
            count=len(space.materials.descriptions),
        )
    elif (
        train.count("material") > 1
        and not set(space.knobs) & set(train.given(*MATERIAL_ROLES))
        and "row" not in recipes.level
    ):
        template = "These recipes are for a new material, with its wider interval, and not for one of the table's."
        yield Message("new_material", template, Remedy.FIX_INPUTS, fixed={"material": "NAME"})


def on_the_evidence(space: Space, notes: Notes) -> Iterator[Message]:
    """Where the recipes go beyond what was measured."""
    if notes.rows_with(*UNTESTED_CODES).any():
        yield Message(
            "untested",
            "Recipes marked untested have settings that were never run {where}, or never together. Confirm them first.",
            where="on that material" if space.materials else "here",
        )
    for phrase in notes.of_row(0).only(Code.NEVER_RUN).phrases():
        yield Message("never_run", "The first was {note}.", note=phrase)
    cautions = (phrase for row in range(notes.count) for phrase in notes.of_row(row).only(*_CAUTIONS).phrases())
    for phrase in dict.fromkeys(cautions):
        yield Message("caution", "Caution, {note}.", note=phrase)
