"""Decide what each column is, from its header and, where that leaves doubt, its values."""

import re
from dataclasses import replace

import numpy as np

from sorbkit.chemistry.glossary import DESCRIPTORS, GLOSSARY, INPUT_ROLES, MEASUREMENTS, SD_OF, is_label
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import parse_unit
from sorbkit.experiments.audit.leaks import SCATTER
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.text import tidy
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.arithmetic import by_mass_balance
from sorbkit.tables.meaning.balanced_units import settle_dose, with_balanced_units, with_borrowed_units
from sorbkit.tables.meaning.cells import Numbers, parse_labels
from sorbkit.tables.meaning.column_map import described, map_entry, names_header
from sorbkit.tables.meaning.headers import (
    is_bare_amount,
    is_bare_sd,
    is_bookkeeping,
    is_final_ph,
    is_outcome,
    is_prediction,
    is_scatter,
    key,
    meaning,
    name_and_unit,
    same_header,
    splits,
)
from sorbkit.tables.meaning.repeated_quantities import one_column_each
from sorbkit.tables.meaning.text_columns import (
    HEAVY_METAL,
    by_their_cells,
    first_labels,
    is_free_text,
    look_like_citations,
)
from sorbkit.tables.meaning.unitless import settle_as_trained, settle_unit, with_assumed_unit
from sorbkit.tables.meaning.vague_headers import with_concentrations_settled, with_furnace_time, without_lone_symbols
from sorbkit.tables.options import ColumnMap

EMPTY = Message("empty", "empty")
_ROW_NUMBER = Message("row_number", "row number")
# Derived columns, under exactly these names, mark a table as sorbkit's export: it is in the glossary's units.
EXPORT_SIGNS = ("ceiling", "has_fe", "h_c")
# The keys of what sorbkit says beside its predictions. In any other sheet, these may be a user's own inputs.
_ON_PREDICTIONS = ("level", "untested", "meetslimit", "cost")
# A shorter run of whole numbers may be a setting, such as the cycles 1 to 5.
_FEWEST_ROW_NUMBERS = 8


def recognise(
    sheet: Sheet,
    stated: ColumnMap,
    trained: tuple[Column, ...] | None,
    constants: list[Column],
    of_units: dict[str, Column],
    *,
    measured: bool,
) -> list[Column]:
    """The sheet's columns with their meanings. `trained` is how a model's own table was read; None for a new table.

    `of_units` are the columns that hold units. The role of a user's own input is left for the rows to settle.
    """
    before = {column.label: _as_trained(column, sheet, trained) if trained else [] for column in sheet.columns}
    entries = _by_label(stated, sheet.columns)
    columns = []
    for column in sheet.columns:
        if column.label in entries:
            columns.append(described(column, entries[column.label]))
        elif len(before[column.label]) == 1:
            columns.append(_as_before(column, before[column.label][0]))
        elif names := [old.name for old in before[column.label]]:
            question = "the model's table had this header for each of {names}; which is this?"
            columns.append(column.asking(Message("which_copy", question, names=names)))
        else:
            columns.append(of_units.get(column.label) or _from_header(column, sheet, trained is None))
    columns = by_their_cells(_final_ph(_recipe_masses(columns, constants)), constants, sheet)
    if measured:
        columns = with_concentrations_settled(by_mass_balance(columns, constants, sheet), constants, sheet)
    columns = _with_units(columns if trained else without_lone_symbols(columns), sheet, trained, constants)
    columns = _solute_columns(with_furnace_time(_with_counts(_with_spread(columns), sheet), sheet), sheet)
    return _without_idle_questions(one_column_each(columns, sheet), sheet)


def _as_before(column: Column, old: Column) -> Column:
    """What the model took for the user's own stays so, even if its header has joined the glossary since."""
    if old.quantity is None and old.role in INPUT_ROLES:
        return replace(column, is_described=True).as_own(old.role)
    return described(column, map_entry(old))


def _with_units(
    columns: list[Column], sheet: Sheet, trained: tuple[Column, ...] | None, constants: list[Column]
) -> list[Column]:
    exported = any(name in sheet.cells for name in EXPORT_SIGNS) and ("q" in sheet.cells or trained is not None)

    def settled(column: Column) -> Column:
        if column.is_described or not column.quantity or is_label(column.quantity) or column.asks:
            return column
        if exported and column.header == column.quantity:
            return column.in_unit(GLOSSARY[column.quantity].unit)
        is_bare_curve = len(columns) == 2 and column.quantity == "time" and column.unit is None and trained is None
        if is_bare_curve and (sheet.numbers(column).units == "").all():
            # Its fit is the same in any unit, and only the rate's label depends on it.
            return with_assumed_unit(column, "min")
        return settle_as_trained(column, sheet.numbers(column), trained or ())

    columns = list(map(settled, columns if exported else with_borrowed_units(columns, constants, sheet)))
    columns = [settle_dose(column, constants + columns, sheet) for column in columns]
    return with_balanced_units(columns, constants, sheet)


def _with_spread(columns: list[Column]) -> list[Column]:
    """An SD that follows a result is its own, and gives the error bars. With no unit, it has that of the result."""
    units = {SD_OF[own.quantity]: own.unit for own in reversed(columns) if own.quantity in SD_OF}

    def settled(before: Column, column: Column) -> Column:
        name = SD_OF.get(str(before.quantity)) if is_bare_sd(column.header) else None
        name = name or (column.quantity if column.quantity in SD_OF.values() and column.reason else None)
        return column.holding(name, units.get(name)) if name and not column.is_described else column

    return list(map(settled, [Column(""), *columns], columns))


def _with_counts(columns: list[Column], sheet: Sheet) -> list[Column]:
    """After an SD, an `n` of whole numbers counts its flasks, and is not the nitrogen."""

    def is_count(before: Column, column: Column) -> bool:
        has_sd = before.quantity in SD_OF and sheet.numbers(before).spreads.notna().any()
        follows_sd = (has_sd or before.quantity in SD_OF.values()) and column.header.strip() == "n"
        return follows_sd and not column.is_described and bool((sheet.numbers(column).values.dropna() % 1 == 0).all())

    return [
        column.holding("replicates") if is_count(before, column) else column
        for before, column in zip([Column(""), *columns], columns, strict=False)
    ]


def _without_idle_questions(columns: list[Column], sheet: Sheet) -> list[Column]:
    """Where every row has its q, nothing is lost with an outcome whose unit is in doubt."""
    has_q = any(own.quantity == "q" and not own.asks and sheet.numbers(own).values.notna().all() for own in columns)
    needed = ("ce",) if not any(column.quantity in ("c0", "time") for column in columns) else ()
    return [
        column.as_own("outcome", Message("not_needed", "not needed beside q; {doubt}", doubt=column.question))
        if column.asks
        and column.role == "outcome"
        and (has_q or column.name not in MEASUREMENTS)
        and column.name not in needed
        and (column.asks.code == "strange_unit" or column.name not in MEASUREMENTS)
        else column
        for column in columns
    ]


def _as_trained(column: Column, sheet: Sheet, trained: tuple[Column, ...]) -> list[Column]:
    """The columns of a model's table that this one may be, going by its header."""
    namesakes = [old for old in trained if tidy(old.header) == tidy(column.header)]
    namesakes = namesakes or [old for old in trained if same_header(old.header, column.header)]
    copies = [other.label for other in sheet.columns if tidy(other.header) == tidy(column.header)]
    place = copies.index(column.label)
    if len(copies) == len(namesakes):
        namesakes = [namesakes[place]]
    else:  # the order says nothing, so any that the model used may be meant
        namesakes = [old for old in namesakes if old.is_used] or namesakes[:1]
        namesakes = [] if place and len(namesakes) == 1 else namesakes
    if len(namesakes) > 1:
        return namesakes
    if not namesakes and not meaning(column.header):  # the same unknown name, in another unit
        name, unit = name_and_unit(column.header)
        same = [old for old in trained if old.unit and old.quantity and key(name_and_unit(old.header)[0]) == key(name)]
        return [replace(old, unit=unit) for old in same[:1] if parse_unit(unit, str(GLOSSARY[old.name].dimension))]
    # A fraction was a guess from the values, and is guessed again.
    return [old for old in namesakes if old.reason != EMPTY and old.unit != "fraction"]


def _by_label(stated: ColumnMap, columns: list[Column]) -> dict[str, object]:
    """The map's entries by label."""
    entries: dict[str, object] = {}
    for name, entry in stated.items():
        close = [c for c in columns if c.label == name] or [c for c in columns if same_header(c.header, name)]
        close = close or [c for c in columns if names_header(name, c.header)]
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
    return entries


def _from_header(column: Column, sheet: Sheet, training: bool) -> Column:
    header, cells = column.header, sheet.cells_of(column)
    found, labels = meaning(header), first_labels(column, sheet)
    empty = labels.empty and parse_labels(cells).isna().all()
    if is_outcome(header):
        reason = SCATTER if is_scatter(header) else Message("computed", "computed from the measurement")
        return column.as_own("outcome", reason)
    if found and not (found.quantity == "study" and is_bookkeeping(header) and not look_like_citations(labels)):
        dimension = GLOSSARY[found.quantity].dimension
        if found.strange:
            question = Message(
                "strange_unit", "'{unit}' is not a known unit of {name}", unit=found.strange, name=found.quantity
            )
            return column.holding(found.quantity).asking(question)
        if empty and found.quantity not in MEASUREMENTS:
            return column.as_own("ignored", EMPTY)
        if found.quantity == "particle_size" and _are_sieve_fractions(sheet.numbers(column)):
            return column.as_own(UNDECIDED, Message("sieve_fractions", "ranges, so taken as categories"))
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
        if found.quantity == "series" and labels.is_unique and len(labels) > 1:
            return column.as_own("ignored", Message("bookkeeping", "bookkeeping"))
        if key(header) != "biomass" or sheet.numbers(column).mostly_text:
            return column.holding(found.quantity, unit)
    if empty:
        return column.as_own("ignored", EMPTY)
    if is_bookkeeping(header) or (key(header) in _ON_PREDICTIONS and any(map(is_prediction, sheet.cells.columns))):
        return column.as_own("ignored", Message("bookkeeping", "bookkeeping"))
    if training and _is_row_number(sheet.numbers(column)):
        return column.as_own("ignored", _ROW_NUMBER)
    if training and sheet.numbers(column).mostly_text and is_free_text(labels):
        return column.as_own("ignored", Message("free_text", "free text"))
    return column


def _are_sieve_fractions(numbers: Numbers) -> bool:
    """`<0.15`, `0.15-0.5` and `>0.5`: no cell is one size."""
    return bool(numbers.unreadable.any() and (numbers.limits | numbers.values.isna()).all())


def _is_row_number(numbers: Numbers) -> bool:
    values = np.sort(numbers.values.dropna().to_numpy())
    return len(values) >= _FEWEST_ROW_NUMBERS and bool(
        (values % 1 == 0).all() and np.diff(values).min() > 0 and np.median(np.diff(values)) == 1
    )


def _final_ph(columns: list[Column]) -> list[Column]:
    """Beside the pH that was set, the final one is a result. Alone, it is the axis of a pH edge."""
    if all(column.quantity != "ph" for column in columns):
        return columns
    return [
        column.holding("ph_afterwards", reason=Message("known_afterwards", "known only after the experiment"))
        if is_final_ph(column.header) and not column.is_described
        else column
        for column in columns
    ]


def _recipe_masses(columns: list[Column], constants: list[Column]) -> list[Column]:
    """A mass of biochar beside the masses of other ingredients, with no volume, is a recipe and not the dose.

    So is a bare `Biochar (g)` beside such masses or beside the dose, with or without a volume.
    """
    has_ingredients = any(
        column.quantity is None
        and column.role != "ignored"
        and any(parse_unit(unit, "mass") for _, unit in splits(column.header))
        for column in columns
    )
    has_volume = any(column.quantity == "volume" for column in columns + constants)
    has_dose = any(column.quantity in ("dose", "mass") and not is_bare_amount(column.header) for column in columns)

    def is_ingredient(column: Column) -> bool:
        if column.quantity != "mass" or column.is_described:
            return False
        if is_bare_amount(column.header):
            return has_ingredients or has_dose
        return has_ingredients and not has_volume and bool(re.search("biochar|生物炭", column.header.casefold()))

    reason = Message("ingredient", "an ingredient of the recipe, not the dose")
    return [column.as_own(UNDECIDED, reason) if is_ingredient(column) else column for column in columns]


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
            if all(ion and ion.atomic_weight > HEAVY_METAL for ion in ions):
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
