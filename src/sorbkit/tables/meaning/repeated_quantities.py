"""Two columns that read as one quantity: keep one where that loses nothing, and otherwise ask."""

import numpy as np

from sorbkit.chemistry.glossary import MEASUREMENTS, is_label
from sorbkit.experiments.columns import Column
from sorbkit.system.messages import Message
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.cells import parse_labels
from sorbkit.tables.meaning.headers import key, meaning

# Headers that mean the quantity only where no plainer one does.
_VAGUE = (
    "sample",
    "samplename",
    "sampleid",
    "samplecode",
    "amostra",
    "muestra",
    "probe",
    "échantillon",
    "样品",
    "样品名称",
    "metal",
    "ion",
    "金属",
    "source",
    "datasource",
    "author",
    "authors",
)
# Two columns repeat each other within this share plus this amount, which is what rounding to two decimals and
# converting a unit leave.
_ROUNDING_SHARE, _ROUNDING_DIGIT = 0.02, 0.01


def _same_numbers(first: Column, other: Column, sheet: Sheet) -> bool:
    """Whether `other` only repeats `first`.

    Moles and another basis cannot be converted yet, so there a factor will do.
    """
    units = first.parsed_unit, other.parsed_unit
    kept, repeated = (
        unit.converted(sheet.numbers(column).values) if unit else sheet.numbers(column).values
        for column, unit in zip((first, other), units, strict=True)
    )
    if (repeated.notna() & kept.isna()).any():
        return False
    comparable = len({(unit.molar, unit.basis) for unit in units if unit}) < 2
    digit = _ROUNDING_DIGIT * (max(unit.factor if unit else 1 for unit in units) if first.name == "time" else 1)
    return not comparable or bool(
        np.allclose(kept[repeated.notna()], repeated.dropna(), rtol=_ROUNDING_SHARE, atol=digit)
    )


def _take_turns(one: Column, other: Column, sheet: Sheet) -> bool:
    """Whether no row has both, as with qe for the isotherm and qt for the kinetics below it. Those are one column."""
    kinds = {(unit.molar, unit.basis) if unit else None for unit in (one.parsed_unit, other.parsed_unit)}
    solutes = {found.solute if (found := meaning(own.header)) else None for own in (one, other)}
    if len(kinds) > 1 or len(solutes) > 1 or one.role != other.role or one.asks or other.asks:
        return False
    ours, theirs = sheet.blanks(one), sheet.blanks(other)
    return bool((ours | theirs).all() and not ours.all() and not theirs.all())


def is_vague(header: str) -> bool:
    return key(header) in _VAGUE


def one_column_each(columns: list[Column], sheet: Sheet) -> list[Column]:
    """The columns, with one for each quantity in any row. One that the user described wins.

    Of two labels, the one that tells more materials, studies or ions apart wins, unless it names each row.
    """

    def preference(column: Column) -> tuple[int, ...]:
        labels, unit = parse_labels(sheet.cells_of(column)), column.parsed_unit
        count = labels.nunique() if column.role == "identity" or column.quantity == "competing_ion" else 0
        return (
            not column.is_described,
            labels.isna().all(),
            count == len(labels) and column.quantity == "material",
            count == 1,
            is_vague(column.header),
            "doi" not in key(column.header),
            -count,
            bool(unit and unit.molar),
            bool(unit and column.name == "time" and unit.factor > 1),  # hours are rounded from the minutes
        )

    result = {column.label: column for column in columns}
    used = [column for column in columns if column.role != "ignored"]
    has_q = any(column.quantity == "q" and sheet.numbers(column).values.notna().any() for column in used)
    for name in dict.fromkeys(column.name for column in used):
        rivals = [column for column in used if column.name == name]
        first, *others = sorted(rivals, key=preference) if len(rivals) > 1 else rivals
        kept = [first]
        for other in others:
            if all(_take_turns(own, other, sheet) for own in kept):
                kept.append(other)
                continue
            overruled = first.is_described and not other.is_described
            is_spare = other.role == "outcome" and (has_q or name not in MEASUREMENTS)
            if is_label(name) or overruled or is_spare or _same_numbers(first, other, sheet):
                role = "outcome" if other.role in ("target", "outcome") else "ignored"
                result[other.label] = other.as_own(
                    role, Message("repeats", "'{used}' is used instead", used=first.label)
                )
            else:
                question = "it and '{other}' both read as {name}; rename or ignore one, or give each its own rows"
                result[other.label] = other.asking(Message("same_quantity", question, other=first.label, name=name))
    return list(result.values())
