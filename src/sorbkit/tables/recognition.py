"""Decide what each column is, from its header and, where that leaves doubt, its values."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, GLOSSARY
from sorbkit.chemistry.units import parse_unit
from sorbkit.errors import InputError
from sorbkit.tables.cells import Numbers, parse_labels
from sorbkit.tables.columns import Column, ColumnMap, described, known
from sorbkit.tables.headers import is_bookkeeping, is_outcome, key, meaning, splits
from sorbkit.tables.unitless import settle_dose, settle_unit

NumbersOf = Callable[[str], Numbers]


def recognise(
    cells: pd.DataFrame, numbers: NumbersOf, stated: ColumnMap, remembered: ColumnMap | None, constants: list[Column]
) -> list[Column]:
    """One Column per header. `remembered` is how a model's own table was read; it is None for a new table.

    The role of a user's own input is left empty, for the rows to decide.
    """
    given = {header: _entry_for(header, stated) for header in cells}
    if unmatched := [name for name in stated if not any(_entry_for(header, {name: "x"}) for header in cells)]:
        if remembered is None or len(unmatched) == len(stated):
            raise InputError(f"the column map names '{unmatched[0]}', which is not a header. Correct or remove it.")
    columns = []
    for header in cells:
        entry = given[header] or _entry_for(header, remembered or {})
        columns.append(described(header, entry) if entry else _from_header(cells[header], numbers, remembered is None))
    settled = {
        column.header for column in columns if given[column.header] or _entry_for(column.header, remembered or {})
    }
    columns = _recipe_masses(columns, constants, settled)
    # Our own export is in the glossary's units by definition.
    names = [column.quantity for column in columns if column.quantity == column.header]
    exported = remembered is not None or ("q" in names and ("ceiling" in names or not {"c0", "dose"} <= set(names)))
    for i, column in enumerate(columns):
        if (
            column.header not in settled
            and column.quantity
            and GLOSSARY[column.quantity].dimension
            and not column.question
        ):
            if exported and column.header == column.quantity:
                columns[i] = replace(column, unit=GLOSSARY[column.quantity].unit)
            elif len(columns) == 2 and column.quantity == "time" and column.unit is None:
                # A bare curve: its fit is the same in any unit, and only the rate's label depends on it.
                columns[i] = replace(column, unit="min", note="no unit given; min assumed")
            else:
                columns[i] = settle_unit(column, numbers(column.header))
    columns = [settle_dose(column, constants + columns, numbers) for column in columns]
    return _without_clashes(_ion_symbols(columns, cells, numbers), cells, numbers, settled)


def _entry_for(header: str, entries: ColumnMap) -> object:
    if header in entries:
        return entries[header]
    return next((entry for name, entry in entries.items() if name.strip() == header.strip()), None)


def _from_header(cells: pd.Series, numbers: NumbersOf, training: bool) -> Column:
    header = str(cells.name)
    found, labels = meaning(header), parse_labels(cells.iloc[:20000], unify=False).dropna()
    if is_outcome(header):
        return Column(header, None, "outcome", note="computed from the measurement")
    if found and not (found.quantity == "study" and is_bookkeeping(header) and not _look_like_citations(labels)):
        dimension = GLOSSARY[found.quantity].dimension
        if found.strange:
            return known(header, found.quantity, question=f"'{found.strange}' is not a known unit of {found.quantity}")
        if labels.empty and parse_labels(cells).isna().all() and found.quantity not in ("q", "ce", "removal"):
            return Column(header, None, "ignored", note="empty")
        unit = found.unit.symbol if found.unit and dimension not in (None, "none") else None
        if unit and found.basis and found.unit and not found.unit.basis and dimension != "percent":
            unit += f" as {found.basis}"
        if found.quantity == "material" and key(header) == "sample" and training and _is_row_number(numbers(header)):
            return Column(header, None, "ignored", note="row number")
        if (
            found.quantity not in ("feedstock", "material")
            or key(header) not in ("biomass",)
            or numbers(header).mostly_text
        ):
            return known(header, found.quantity, unit)
    if labels.empty and parse_labels(cells).isna().all():
        return Column(header, None, "ignored", note="empty")
    if is_bookkeeping(header):
        return Column(header, None, "ignored", note="bookkeeping")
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


def _ion_symbols(columns: list[Column], cells: pd.DataFrame, numbers: NumbersOf) -> list[Column]:
    """`X` and `r` are the ion's electronegativity and radius where they depend on the solute alone."""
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


def _without_clashes(columns: list[Column], cells: pd.DataFrame, numbers: NumbersOf, settled: set[str]) -> list[Column]:
    """Keep one column per name. Two numeric ones that disagree are for the user to choose between."""

    def preference(column: Column) -> tuple[bool, bool, bool]:
        return (
            column.header not in settled,
            parse_labels(cells[column.header]).isna().all(),
            "doi" not in key(column.header),
        )

    result = {column.header: column for column in columns}
    for name in dict.fromkeys(column.name for column in columns if column.role != "ignored"):
        rivals = [column for column in columns if column.name == name and column.role != "ignored"]
        if len(rivals) == 1:
            continue
        first, *others = sorted(rivals, key=preference)
        for other in others:
            if name in GLOSSARY and GLOSSARY[name].dimension is None:
                agree = True
            else:
                ratio = (numbers(other.header).values / numbers(first.header).values).dropna()
                proportional = ratio.empty or np.allclose(
                    ratio, ratio.median() if other.unit != first.unit else 1, rtol=0.02
                )
                only_here = (numbers(other.header).values.notna() & numbers(first.header).values.isna()).any()
                agree = (
                    (proportional and not only_here)
                    or other.role == "outcome"
                    or "mol" in str(other.unit) + str(first.unit)
                )
            if agree or (first.header in settled and other.header not in settled):
                role = "outcome" if other.role in ("target", "outcome") else "ignored"
                result[other.header] = Column(other.header, None, role, note=f"'{first.header}' is used instead")
            else:
                result[other.header] = replace(
                    other, question=f"it and '{first.header}' both read as {name}; rename or ignore one"
                )
    return list(result.values())
