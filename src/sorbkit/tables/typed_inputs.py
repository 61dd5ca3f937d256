"""A model's inputs and their values, as users type them outside a table."""

import math
from collections.abc import Iterable

from sorbkit.chemistry.glossary import FLAGS, GLOSSARY, in_words, label
from sorbkit.chemistry.units import parse_unit
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError, at_place
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import key, meaning, name_and_unit


def input_name(text: str, train: Experiments, also: Iterable[str] = ()) -> str:
    """The input that the user means by a header, a glossary name, or an own header without its unit.

    Some quantities that are no column of the table may `also` be meant.
    """
    names = list(
        dict.fromkeys([*train.inputs, *(name for name in ("study", "material") if name in train.frame), *also])
    )
    spellings = {key(name_and_unit(name)[0]): name for name in names} | {key(name): name for name in names}
    spellings |= {key(column.header): column.name for column in train.columns if column.name in names}
    found = meaning(text)
    if name := spellings.get(key(text)) or (found.quantity if found and found.quantity in names else None):
        return name
    if "dose" in names and any(
        c.quantity in ("mass", "volume") and key(text) in (key(c.header), c.name) for c in train.columns
    ):
        raise InputError(
            "only_through_dose", "the model knows '{text}' only through the dose. Give dose, in g/L.", text=text
        )
    shown = [name for name in names if name not in FLAGS.values()]
    raise InputError(
        "unknown_input", "the model has no input '{text}'. Its inputs are: {inputs}.", text=text, inputs=shown
    )


def read_value(spelled: str, name: str, typed: object, train: Experiments, *, difference: bool = False) -> float:
    """A typed number in the glossary's unit.

    Its own unit counts first, then the one in the name that it was given for.
    """
    with at_place(f"{in_words(spelled)}={typed}"):
        cell, quantity, found = parse_cell(str(typed), None), GLOSSARY.get(name), meaning(spelled)
        unit = next(
            (c.parsed_unit for c in train.columns if c.header.strip() == spelled.strip() != name),
            found.unit if found else None,
        )
        if cell.unit and quantity:
            unit = parse_unit(cell.unit, str(quantity.dimension))
        if quantity and unit and (unit.molar or unit.basis not in (None, train.basis)):
            template = "that unit cannot be converted here. Give it as the model has it: {quantity}."
            raise InputError("other_unit", template, quantity=label(name, train.basis))
        value = cell.value * unit.factor + (0 if difference else unit.offset) if quantity and unit else cell.value
        if difference or not quantity:
            possible = not math.isnan(value)
        else:
            possible = quantity.low <= value <= quantity.high and (value != 0 or name != "dose")
        if cell.is_limit or (cell.unit and not (quantity and unit)) or not possible:
            is_beyond = quantity and math.isfinite(quantity.high - quantity.low) and math.isfinite(value) and value
            span = f", which runs from {quantity.low:g} to {quantity.high:g}" if quantity and is_beyond else ""
            template = "that is not one possible value of {quantity}{span}."
            raise InputError("impossible_setting", template, quantity=label(name), span="" if possible else span)
    return value
