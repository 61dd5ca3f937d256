"""Two columns that read as one quantity: keep one where that loses nothing, and otherwise ask."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.tables.cells import Numbers, parse_labels
from sorbkit.tables.columns import Column
from sorbkit.tables.headers import key

# Headers that mean the quantity only where no plainer one does.
_VAGUE = (
    "sample",
    "samplename",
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


def _same_numbers(first: Column, other: Column, numbers: Callable[[str], Numbers]) -> bool:
    """Whether `other` only repeats `first`.

    Moles and another basis cannot be converted yet, so there a factor will do.
    """
    units = first.parsed_unit, other.parsed_unit
    a, b = (
        numbers(c.header).values * u.factor + u.offset if u else numbers(c.header).values
        for c, u in zip((first, other), units, strict=True)
    )
    if (b.notna() & a.isna()).any():
        return False
    comparable = len({(unit.molar, unit.basis) for unit in units if unit}) < 2
    return not comparable or bool(np.allclose(a[b.notna()], b.dropna(), rtol=0.02, atol=0.01))


def without_rivals(
    columns: list[Column], cells: pd.DataFrame, numbers: Callable[[str], Numbers], settled: set[str]
) -> list[Column]:
    """`settled` headers were described by the user, and win."""

    def preference(column: Column) -> tuple[bool, ...]:
        empty, unit = parse_labels(cells[column.header]).isna().all(), column.parsed_unit
        return (
            column.header not in settled,
            empty,
            key(column.header) in _VAGUE,
            "doi" not in key(column.header),
            bool(unit and unit.molar),
        )

    result = {column.header: column for column in columns}
    used = [column for column in columns if column.role != "ignored"]
    has_q = any(column.quantity == "q" and numbers(column.header).values.notna().any() for column in used)
    for name in dict.fromkeys(column.name for column in used):
        rivals = [column for column in used if column.name == name]
        first, *others = sorted(rivals, key=preference) if len(rivals) > 1 else rivals
        for other in others:
            is_label = name in GLOSSARY and GLOSSARY[name].dimension is None
            overruled = first.header in settled and other.header not in settled
            if is_label or overruled or (has_q and other.role == "outcome") or _same_numbers(first, other, numbers):
                role = "outcome" if other.role in ("target", "outcome") else "ignored"
                result[other.header] = Column(other.header, None, role, note=f"'{first.header}' is used instead")
            else:
                question = (
                    f"it and '{first.header}' both read as {name}; rename or ignore one, or give each its own rows"
                )
                result[other.header] = replace(other, question=question)
    return list(result.values())
