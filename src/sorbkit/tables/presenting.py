"""Between the glossary's names and the headers and units of the user's own table."""

import re

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, label
from sorbkit.chemistry.units import parse_unit
from sorbkit.errors import InputError
from sorbkit.tables.cells import parse_cell
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.headers import key, meaning


def input_name(text: str, like: Experiments) -> str:
    """The input that the user means by a header, a glossary name, or an own header without its unit."""
    names = [*like.inputs, *(name for name in ("study", "material") if name in like.frame)]
    spellings = {key(re.sub(r"\(.*", "", name)): name for name in names} | {key(name): name for name in names}
    spellings |= {key(column.header): column.name for column in like.columns if column.name in names}
    found = meaning(text)
    if name := spellings.get(key(text)) or (found.quantity if found and found.quantity in names else None):
        return name
    if "dose" in names and any(
        c.quantity in ("mass", "volume") and key(text) in (key(c.header), c.name) for c in like.columns
    ):
        raise InputError(f"the model knows '{text}' only through the dose. Give dose, in g/L.")
    shown = [name for name in names if not name.startswith("has_")]
    raise InputError(f"the model has no input '{text}'. Its inputs are: {', '.join(shown)}.")


def read_value(spelled: str, name: str, typed: object, like: Experiments, *, difference: bool = False) -> float:
    """A typed number in the glossary's unit.

    Its own unit counts first, then the one in the name that it was given for.
    """
    try:
        value, own, limit, _ = parse_cell(str(typed), None)
    except InputError as error:
        raise InputError(f"{spelled}={typed}: {error}") from None
    quantity, found = GLOSSARY.get(name), meaning(spelled)
    unit = next(
        (c.parsed_unit for c in like.columns if c.header.strip() == spelled.strip() != name),
        found.unit if found else None,
    )
    if own and quantity:
        unit = parse_unit(own, str(quantity.dimension))
    if quantity and unit and (unit.molar or unit.basis not in (None, like.basis)):
        raise InputError(
            f"{spelled}={typed}: give it in the model's terms, as {name}=VALUE in {label(name, like.basis)}."
        )
    if quantity and unit:
        value = value * unit.factor + (0 if difference else unit.offset)
    possible = (
        value == value
        if difference or not quantity
        else quantity.low <= value <= quantity.high and (value or name != "dose")
    )
    if limit or (own and not (quantity and unit)) or not possible:
        raise InputError(f"{spelled}={typed}: that is not one possible value of {label(name)}.")
    return value


def as_typed(frame: pd.DataFrame, like: Experiments) -> pd.DataFrame:
    """The columns under the user's headers and in their units, so that the result reads back."""
    columns, result = {column.name: column for column in like.columns if column.role != "ignored"}, {}
    for name in frame:
        column, unit = columns.get(name), columns[name].parsed_unit if name in columns else None
        if column is None or (unit and (unit.molar or unit.basis not in (None, like.basis))):
            result[label(name, like.basis)] = frame[name]
        else:
            values = (frame[name] - unit.offset) / unit.factor if unit else frame[name]
            in_hours = unit and unit.symbol in ("h", "d")  # 1,220 min is no round number of them
            result[column.header.strip()] = values.map(lambda value: float(f"{value:.4g}")) if in_hours else values
    return pd.DataFrame(result)
