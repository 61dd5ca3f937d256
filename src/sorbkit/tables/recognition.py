"""Decide what each column is, from its header and, where that leaves doubt, its values."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, GLOSSARY, MEASUREMENTS
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.errors import InputError
from sorbkit.tables.cells import Numbers, parse_labels
from sorbkit.tables.columns import Column, ColumnMap, described, known, map_entry
from sorbkit.tables.headers import is_bookkeeping, is_final_ph, is_outcome, key, meaning, splits, tidy
from sorbkit.tables.rivals import without_rivals
from sorbkit.tables.unitless import settle_dose, settle_like, settle_unit

NumbersOf = Callable[[str], Numbers]
# Derived columns, under exactly these names, mark a table as sorbkit's export: it is in the glossary's units.
EXPORT_SIGNS = ("ceiling", "has_fe", "h_c")


def recognise(
    cells: pd.DataFrame,
    numbers: NumbersOf,
    stated: ColumnMap,
    trained: tuple[Column, ...] | None,
    constants: list[Column],
) -> list[Column]:
    """One Column per header. `trained` is how a model's own table was read; it is None for a new table.

    The role of a user's own input is left empty, for the rows to decide.
    """
    # A fraction was a guess from the values, and is guessed again.
    before = {key(c.header): map_entry(c) for c in trained or () if c.note != "empty" and c.unit != "fraction"}
    spelled = {key(c.header): c for c in trained or ()}
    entries = {h: before[key(h)] for h in cells if key(h) in before and _same_header(h, spelled[key(h)].header)}
    entries |= _by_header(stated, list(cells), strict=trained is None)
    columns = [
        described(h, entries[h]) if h in entries else _from_header(cells[h], numbers, trained is None) for h in cells
    ]
    columns = _final_ph(_recipe_masses(columns, constants, set(entries)), set(entries))
    exported = any(name in cells for name in EXPORT_SIGNS) and ("q" in cells or trained is not None)
    for i, column in enumerate(columns):
        if (
            column.header not in entries
            and column.quantity
            and GLOSSARY[column.quantity].dimension
            and not column.question
        ):
            if exported and column.header == column.quantity:
                columns[i] = replace(column, unit=GLOSSARY[column.quantity].unit)
            elif len(columns) == 2 and column.quantity == "time" and column.unit is None and trained is None:
                # A bare curve: its fit is the same in any unit, and only the rate's label depends on it.
                columns[i] = replace(column, unit="min", note="no unit given; min assumed")
            else:
                columns[i] = settle_like(column, numbers(column.header), trained or ())
    columns = [settle_dose(column, constants + columns, numbers) for column in columns]
    return without_rivals(_solute_columns(columns, cells, numbers), cells, numbers, set(entries))


def _same_header(a: str, b: str) -> bool:
    """Case does not matter, except where it is all that tells `T` from `t`."""
    return tidy(a) == tidy(b) or (len(key(a)) > 1 and tidy(a).casefold() == tidy(b).casefold())


def _by_header(stated: ColumnMap, headers: list[str], strict: bool) -> dict[str, Any]:
    """The map's entries by header. One may be named without the group above it or the unit below it."""
    entries = {}
    for name, entry in stated.items():
        close = [h for h in headers if h == name] or [h for h in headers if _same_header(h, name)]
        close = close or [h for h in headers if h.startswith(f"{name} (") or h == f"Pyrolysis {name}"]
        if close:
            entries[close[0]] = entry
        elif strict:
            raise InputError(f"the column map names '{name}', which is not a header. Correct or remove it.")
    return entries


def _from_header(cells: pd.Series, numbers: NumbersOf, training: bool) -> Column:
    header = str(cells.name)
    found, labels = meaning(header), parse_labels(cells.iloc[:20000], unify=False).dropna()
    empty = labels.empty and parse_labels(cells).isna().all()
    if is_outcome(header):
        return Column(header, None, "outcome", note="computed from the measurement")
    if found and not (found.quantity == "study" and is_bookkeeping(header) and not _look_like_citations(labels)):
        dimension = GLOSSARY[found.quantity].dimension
        if found.strange:
            return known(header, found.quantity, question=f"'{found.strange}' is not a known unit of {found.quantity}")
        if empty and found.quantity not in MEASUREMENTS:
            return Column(header, None, "ignored", note="empty")
        unit = found.unit.symbol if found.unit and dimension not in (None, "none") else None
        if unit and found.basis and found.unit and not found.unit.basis and dimension != "percent":
            unit += f" as {found.basis}"
        if found.quantity == "material" and key(header) == "sample" and training and _is_row_number(numbers(header)):
            return Column(header, None, "ignored", note="row number")
        if key(header) != "biomass" or numbers(header).mostly_text:
            return known(header, found.quantity, unit)
    if empty:
        return Column(header, None, "ignored", note="empty")
    if is_bookkeeping(header):
        return Column(header, None, "ignored", note="bookkeeping")
    if re.search("unit|单位", header.casefold()) and all(map(is_unit, labels.unique())):
        return Column(
            header, None, "", question="it holds units; move them to the header, or beside each number, and ignore it"
        )
    if training and _is_row_number(numbers(header)):
        return Column(header, None, "ignored", note="row number")
    if (
        training
        and numbers(header).mostly_text
        and (labels.nunique() > max(5, len(labels) / 2) or labels.str.len().median() > 50)
    ):
        return Column(header, None, "ignored", note="free text")
    return Column(header, None, "")


def _look_like_citations(labels: pd.Series) -> bool:
    """`Source` names a paper in some tables and a series of runs in others."""
    return bool(labels.str.contains(r"(?:19|20)\d\d|et al|^\[?\d+\]?$|10\.\d{4}|(?i:paper|study|ref)").mean() > 0.5)


def _is_row_number(numbers: Numbers) -> bool:
    values = np.sort(numbers.values.dropna().to_numpy())
    return len(values) > 7 and bool(
        (values % 1 == 0).all() and np.diff(values).min() > 0 and np.median(np.diff(values)) == 1
    )


def _final_ph(columns: list[Column], settled: set[str]) -> list[Column]:
    """Beside the pH that was set, the final one is a result. Alone, it is the axis of a pH edge."""
    if all(column.quantity != "ph" for column in columns):
        return columns
    return [
        Column(column.header, None, "outcome", note="known only after the experiment")
        if is_final_ph(column.header) and column.header not in settled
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
        Column(column.header, None, "", note="an ingredient of the recipe, not the dose")
        if column.quantity == "mass"
        and column.header not in settled
        and re.search("biochar|生物炭", column.header.casefold())
        else column
        for column in columns
    ]


def _solute_columns(columns: list[Column], cells: pd.DataFrame, numbers: NumbersOf) -> list[Column]:
    """`Ion type` is the solute if nothing else is and it lists heavy metals.

    `X` and `r` are the ion's electronegativity and radius where they depend on the solute alone.
    """
    for i, column in enumerate(columns):
        if (
            column.quantity == "competing_ion"
            and key(column.header) == "iontype"
            and all(c.quantity != "solute" for c in columns)
        ):
            ions = [parse_solute(text)[0] for text in parse_labels(cells[column.header]).dropna().unique()]
            if all(ion and ion.atomic_weight > 50 for ion in ions):
                columns = [*columns[:i], known(column.header, "solute"), *columns[i + 1 :]]
    solute = next((column.header for column in columns if column.quantity == "solute"), None)
    result = []
    for column in columns:
        name = {"x": DESCRIPTORS[0], "r": DESCRIPTORS[1]}.get(key(column.header))
        if name and solute and not column.role:
            values = numbers(column.header).values
            if values.nunique() > 1 and values.groupby(parse_labels(cells[solute])).nunique().median() == 1:
                column = settle_unit(known(column.header, name), numbers(column.header))
        result.append(column)
    return result
