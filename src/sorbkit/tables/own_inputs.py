"""Find a model's own inputs, such as `Red mud (g)`, under other spellings and in other units."""

import pandas as pd

from sorbkit.chemistry.units import unit_between
from sorbkit.experiments.table import Experiments
from sorbkit.system.errors import InputError
from sorbkit.tables.meaning.headers import key, meaning, name_and_unit, splits
from sorbkit.tables.writing.own_terms import kept_as


def _stem(name: str) -> str:
    """`Humic acids` and `Humic acid conc.` are `Humic acid`."""
    return key(name).removesuffix("concentration").removesuffix("s")


def _respelled(header: str, trained: str) -> str | None:
    """If a header is another spelling of a `trained` one of the user's own: its unit, empty if it adds none."""
    (name, unit), (trained_name, trained_unit) = name_and_unit(header), name_and_unit(trained)
    # `Fe (%)` is the glossary's iron, though an own `Fe/Mg` looks like Fe in mg.
    in_glossary = (found := meaning(header)) and found.unit
    if _stem(name) == _stem(trained_name) and not (in_glossary and not unit_between(unit, trained_unit)):
        return unit
    # A unit that sorbkit does not know, as in `Ratio/v:v`, is told by being the trained one.
    same = (key(part) == key(trained_name) and key(rest) == key(trained_unit) for part, rest in splits(header))
    return "" if key(header) == key(trained) or any(same) else None


def as_trained(cells: pd.DataFrame, train: Experiments) -> tuple[pd.DataFrame, dict[str, float]]:
    """The user's own inputs under the headers that the model knows, with the factor from any other unit."""
    # In sorbkit's own output, such a header stands over a result, and the input is beside it.
    displaced = {
        kept_as(c.header): c.header for c in train.columns if c.name in train.inputs and kept_as(c.header) in cells
    }
    cells = cells.drop(columns=list(displaced.values()), errors="ignore").rename(columns=displaced)
    renamed, factors = {}, {}
    for column in (c for c in train.columns if c.quantity is None and c.name in train.inputs and c.header not in cells):
        others = {c.header for c in train.columns}
        units = {h: its for h in cells if h not in others and (its := _respelled(h, column.header)) is not None}
        matches, unit = list(units), name_and_unit(column.header)[1]
        if len(matches) > 1:
            raise InputError(
                "same_quantity",
                "'{first}' and '{second}' both read as '{trained}'. Remove one.",
                first=matches[0],
                second=matches[1],
                trained=column.header,
            )
        for header in matches:
            conversion = unit_between(units[header] or unit, unit)
            if conversion is None:
                raise InputError(
                    "other_unit",
                    "'{header}' is in another unit than the model's '{trained}'. Convert it.",
                    header=header,
                    trained=column.header,
                )
            renamed[header], factors[column.name] = column.header, conversion.factor
    return cells.rename(columns=renamed), {name: factor for name, factor in factors.items() if factor != 1}
