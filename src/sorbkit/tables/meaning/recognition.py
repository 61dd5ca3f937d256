"""Decide what each column is, from its header and, where that leaves doubt, its values."""

import re

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, GLOSSARY, MEASUREMENTS, is_label
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.text import tidy
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.cells import Numbers, parse_labels
from sorbkit.tables.meaning.column_map import described, map_entry
from sorbkit.tables.meaning.headers import is_bookkeeping, is_final_ph, is_outcome, key, meaning, splits
from sorbkit.tables.meaning.repeated_quantities import one_column_each
from sorbkit.tables.meaning.unitless import settle_as_trained, settle_dose, settle_unit, with_assumed_unit
from sorbkit.tables.options import ColumnMap

EMPTY = Message("empty", "empty")
_ROW_NUMBER = Message("row_number", "row number")
# Derived columns, under exactly these names, mark a table as sorbkit's export: it is in the glossary's units.
EXPORT_SIGNS = ("ceiling", "has_fe", "h_c")
# A column's texts are judged from its first rows, which bounds the time on a very long table.
_ROWS_JUDGED = 20000
# Categories repeat and are short. Text is free if it has more different values than both this count and this share of
# its rows, so that a model could learn nothing from them; or if it is typically as long as a sentence.
_FEW_CATEGORIES, _SHARE_DIFFERENT, _LONGEST_CATEGORY = 5, 0.5, 50
# Most of a study column's labels must look like citations, but not all: some papers go by a bare name.
_SHARE_OF_CITATIONS = 0.5
# A shorter run of whole numbers may be a setting, such as the cycles 1 to 5.
_FEWEST_ROW_NUMBERS = 8
# Above this atomic weight (g/mol) come Cr and the heavy metals; Na, K, Mg and Ca, the usual competing ions, lie below.
_HEAVY_METAL = 50


def recognise(
    sheet: Sheet, stated: ColumnMap, trained: tuple[Column, ...] | None, constants: list[Column]
) -> list[Column]:
    """The sheet's columns with their meanings. `trained` is how a model's own table was read; None for a new table.

    The role of a user's own input is left undecided, for the rows to settle.
    """
    before = {column.label: _as_trained(column, sheet, trained) if trained else [] for column in sheet.columns}
    entries: dict[str, object] = {
        label: map_entry(fitting[0]) for label, fitting in before.items() if len(fitting) == 1
    }
    entries |= _by_label(stated, sheet.columns, strict=trained is None)
    settled = set(entries)
    columns = []
    for column in sheet.columns:
        if column.label in settled:
            columns.append(described(column, entries[column.label]))
        elif names := [old.name for old in before[column.label]]:
            question = "the model's table had this header for each of {names}; which is this?"
            columns.append(column.asking(Message("which_copy", question, names=names)))
        else:
            columns.append(_from_header(column, sheet, trained is None))
    columns = _final_ph(_recipe_masses(columns, constants, settled), settled)
    exported = any(name in sheet.cells for name in EXPORT_SIGNS) and ("q" in sheet.cells or trained is not None)
    for i, column in enumerate(columns):
        if column.label not in settled and column.quantity and not is_label(column.quantity) and not column.asks:
            if exported and column.header == column.quantity:
                columns[i] = column.in_unit(GLOSSARY[column.quantity].unit)
            elif len(columns) == 2 and column.quantity == "time" and column.unit is None and trained is None:
                # A bare curve: its fit is the same in any unit, and only the rate's label depends on it.
                columns[i] = with_assumed_unit(column, "min")
            else:
                columns[i] = settle_as_trained(column, sheet.numbers(column), trained or ())
    columns = [settle_dose(column, constants + columns, sheet) for column in columns]
    return one_column_each(_solute_columns(columns, sheet), sheet, settled)


def _as_trained(column: Column, sheet: Sheet, trained: tuple[Column, ...]) -> list[Column]:
    """The columns of a model's table that this one may be, going by its header."""
    namesakes = [old for old in trained if tidy(old.header) == tidy(column.header)]
    namesakes = namesakes or [old for old in trained if _same_header(old.header, column.header)]
    copies = [other.label for other in sheet.columns if tidy(other.header) == tidy(column.header)]
    place = copies.index(column.label)
    if len(copies) == len(namesakes):
        namesakes = [namesakes[place]]
    else:  # the order says nothing, so any that the model used may be meant
        namesakes = [old for old in namesakes if old.is_used] or namesakes[:1]
        namesakes = [] if place and len(namesakes) == 1 else namesakes
    if len(namesakes) > 1:
        return namesakes
    # A fraction was a guess from the values, and is guessed again.
    return [old for old in namesakes if old.reason != EMPTY and old.unit != "fraction"]


def _same_header(a: str, b: str) -> bool:
    """Case does not matter, except where it is all that tells `T` from `t`."""
    return tidy(a) == tidy(b) or (len(key(a)) > 1 and tidy(a).casefold() == tidy(b).casefold())


def _by_label(stated: ColumnMap, columns: list[Column], strict: bool) -> dict[str, object]:
    """The map's entries by label. A column may be named without the group above it or the unit below it."""
    entries: dict[str, object] = {}
    for name, entry in stated.items():
        close = [c for c in columns if c.label == name] or [c for c in columns if _same_header(c.header, name)]
        close = close or [c for c in columns if c.header.startswith(f"{name} (") or c.header == f"Pyrolysis {name}"]
        if len(close) > 1 and close[1].copy > 1:
            labels = [f"'{column.label}'" for column in close]
            raise InputError(
                "repeated_header",
                "the column map's '{name}' fits several columns. Call them {labels}.",
                name=name,
                labels=labels,
            )
        if close:
            entries[close[0].label] = entry
        elif strict:
            raise InputError(
                "unknown_header",
                "the column map names '{name}', which is not a header. Correct or remove it.",
                name=name,
            )
    return entries


def _from_header(column: Column, sheet: Sheet, training: bool) -> Column:
    header, cells = column.header, sheet.cells_of(column)
    found, labels = meaning(header), parse_labels(cells.iloc[:_ROWS_JUDGED], unify=False).dropna()
    empty = labels.empty and parse_labels(cells).isna().all()
    if is_outcome(header):
        return column.as_own("outcome", Message("computed", "computed from the measurement"))
    if found and not (found.quantity == "study" and is_bookkeeping(header) and not _look_like_citations(labels)):
        dimension = GLOSSARY[found.quantity].dimension
        if found.strange:
            question = Message(
                "strange_unit", "'{unit}' is not a known unit of {name}", unit=found.strange, name=found.quantity
            )
            return column.holding(found.quantity).asking(question)
        if empty and found.quantity not in MEASUREMENTS:
            return column.as_own("ignored", EMPTY)
        unit = found.unit.symbol if found.unit and dimension not in (None, "none") else None
        if unit and found.basis and found.unit and not found.unit.basis and dimension != "percent":
            unit += f" as {found.basis}"
        if (
            found.quantity == "material"
            and key(header) == "sample"
            and training
            and _is_row_number(sheet.numbers(column))
        ):
            return column.as_own("ignored", _ROW_NUMBER)
        if key(header) != "biomass" or sheet.numbers(column).mostly_text:
            return column.holding(found.quantity, unit)
    if empty:
        return column.as_own("ignored", EMPTY)
    if is_bookkeeping(header):
        return column.as_own("ignored", Message("bookkeeping", "bookkeeping"))
    if re.search("unit|单位", header.casefold()) and all(map(is_unit, labels.unique())):
        return column.asking(
            Message("holds_units", "it holds units; move them to the header, or beside each number, and ignore it")
        )
    if training and _is_row_number(sheet.numbers(column)):
        return column.as_own("ignored", _ROW_NUMBER)
    if training and sheet.numbers(column).mostly_text and _is_free_text(labels):
        return column.as_own("ignored", Message("free_text", "free text"))
    return column


def _is_free_text(labels: pd.Series) -> bool:
    seldom_repeats = labels.nunique() > max(_FEW_CATEGORIES, _SHARE_DIFFERENT * len(labels))
    return bool(seldom_repeats or labels.str.len().median() > _LONGEST_CATEGORY)


def _look_like_citations(labels: pd.Series) -> bool:
    """`Source` names a paper in some tables and a series of runs in others."""
    cites = labels.str.contains(r"(?:19|20)\d\d|et al|^\[?\d+\]?$|10\.\d{4}|(?i:paper|study|ref)")
    return bool(cites.mean() > _SHARE_OF_CITATIONS)


def _is_row_number(numbers: Numbers) -> bool:
    values = np.sort(numbers.values.dropna().to_numpy())
    return len(values) >= _FEWEST_ROW_NUMBERS and bool(
        (values % 1 == 0).all() and np.diff(values).min() > 0 and np.median(np.diff(values)) == 1
    )


def _final_ph(columns: list[Column], settled: set[str]) -> list[Column]:
    """Beside the pH that was set, the final one is a result. Alone, it is the axis of a pH edge."""
    if all(column.quantity != "ph" for column in columns):
        return columns
    return [
        column.as_own("outcome", Message("known_afterwards", "known only after the experiment"))
        if is_final_ph(column.header) and column.label not in settled
        else column
        for column in columns
    ]


def _recipe_masses(columns: list[Column], constants: list[Column], settled: set[str]) -> list[Column]:
    """A mass of biochar beside the masses of other ingredients, with no volume, is a recipe and not the dose."""
    ingredients = any(
        column.quantity is None
        and column.role != "ignored"
        and any(parse_unit(unit, "mass") for _, unit in splits(column.header))
        for column in columns
    )
    if not ingredients or any(column.quantity == "volume" for column in columns + constants):
        return columns
    return [
        column.as_own(UNDECIDED, Message("ingredient", "an ingredient of the recipe, not the dose"))
        if column.quantity == "mass"
        and column.label not in settled
        and re.search("biochar|生物炭", column.header.casefold())
        else column
        for column in columns
    ]


def _solute_columns(columns: list[Column], sheet: Sheet) -> list[Column]:
    """`Ion type` is the solute if nothing else is and it lists heavy metals.

    `X` and `r` are the ion's electronegativity and radius where they depend on the solute alone.
    """
    for i, column in enumerate(columns):
        if (
            column.quantity == "competing_ion"
            and key(column.header) == "iontype"
            and all(c.quantity != "solute" for c in columns)
        ):
            ions = [parse_solute(text)[0] for text in parse_labels(sheet.cells_of(column)).dropna().unique()]
            if all(ion and ion.atomic_weight > _HEAVY_METAL for ion in ions):
                columns = [*columns[:i], column.holding("solute"), *columns[i + 1 :]]
    solute = next((column for column in columns if column.quantity == "solute"), None)
    result = []
    for column in columns:
        name = {"x": DESCRIPTORS[0], "r": DESCRIPTORS[1]}.get(key(column.header))
        if name and solute and column.role == UNDECIDED:
            values = sheet.numbers(column).values
            if values.nunique() > 1 and values.groupby(parse_labels(sheet.cells_of(solute))).nunique().median() == 1:
                column = settle_unit(column.holding(name), sheet.numbers(column))
        result.append(column)
    return result
