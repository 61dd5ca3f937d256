"""From cells as people type them to numbers and labels."""

import datetime
import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sorbkit.chemistry.ions import may_be_organic
from sorbkit.chemistry.units import is_unit
from sorbkit.experiments.grouping import label_key
from sorbkit.experiments.source import row_number
from sorbkit.system.errors import InputError
from sorbkit.system.text import tidy
from sorbkit.tables.meaning.durations import typed_durations

_GAP = re.compile(
    r"|[-–—−/?.*]+|n[./]?[adrm]\.?|nan|null|<na>|tbd|bdl|b\.d\.l?\.?|unknown|missing|not \w+|#.*[!?]|#n/a|"
    r"未检出|未测|未报道|未知",
    re.IGNORECASE,
)
_BELOW_DETECTION = re.compile(
    r"<? ?(b\.?d\.?l?\.?|b?lo[dq]|m?dl|l[dq]|bql)|< ?(d\.l\.?|limit.*|detect.*)|below .*|not detect\w+|"
    r"未检出|低于检[出测]限",
    re.IGNORECASE,
)
_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)"
_CELL = re.compile(
    rf"(?P<bound><=?|≤|~|≈|ca\.?|about)? ?(?P<sign>[-+]?) ?(?P<digits>{_DIGITS})"
    r"(?:(?:e| ?[x×*] ?10\^?)(?P<power>[-+]?\d{1,3}))?"
    rf"(?: ?(?:±|\+/?-) ?(?P<spread>{_DIGITS}) ?[a-f]{{0,3}}(?![a-z]))?"
    r"(?: ?[*†‡]+)? ?(?P<unit>(?!\.\d)[^\d\s,;(~–-].{0,24})?",
    re.IGNORECASE,
)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}
# The decimal mark of a file whose semicolons suggest a comma, while no cell proves it.
LIKELY_COMMA = ";"
# No number is longer, and the patterns would be slow on a cell that holds an essay.
_LONGEST_NUMBER = 200
# The decimal mark is judged from a column's first rows, so that a long table is not parsed twice.
_ROWS_FOR_MARK = 5000
_ROWS_FOR_SHAPE = 200
# Where the table also has decimal points, fewer decimal commas than this are slips of the hand.
_FEWEST_COMMAS = 3
# A value that recurs is more than a lone slip, but may be one that was filled down, so it counts only this often.
_MOST_OF_ONE_VALUE = 2


class Cell(NamedTuple):
    """A cell's number, and any unit or ± typed beside it. A detection limit counts as half its value.

    The truth lies between zero and the limit, and the middle is the usual substitute; Hornung and Reed (1990). `<LOD`
    gives no limit, and so has no value.
    """

    value: float
    unit: str = ""
    is_limit: bool = False
    unreadable: bool = False
    spread: float = math.nan


_GAP_CELL, _UNREADABLE = Cell(math.nan), Cell(math.nan, unreadable=True)
_UNDETECTED = Cell(math.nan, is_limit=True)


@dataclass(frozen=True)
class Numbers:
    """A column's values; any unit and ± typed beside each; and the cells that were limits or not numbers."""

    values: pd.Series
    units: pd.Series
    limits: pd.Series
    unreadable: pd.Series
    spreads: pd.Series

    @property
    def mostly_text(self) -> bool:
        return bool(self.unreadable.sum() > self.values.notna().sum())


def _clean(cell: str) -> str:
    """The cell with plain signs, and with a superscript power of ten as `×10^-3`."""
    closed_up = re.sub(r"(?<=[x×*]) (?=10)", "", cell[:_LONGEST_NUMBER])
    raised = re.sub(r"(?<=[x×*]10)([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", r"^\1", closed_up)
    raised = re.sub(r"^10(?=⁻)", "1×10^", raised)
    raised = re.sub(r"(?<=[0-9])[⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈ]+$", "", raised)  # a footnote's mark
    return re.sub("[−–‐‑]", "-", tidy(raised)).lstrip("'")


def _decimal_mark(digits: str) -> str | None:
    """The decimal mark that a number proves; `1,440` and `1.440` prove none."""
    marks = re.findall(r"[.,]", digits)
    if len(set(marks)) == 2:
        return marks[-1]
    if len(marks) > 1:
        return ("," if marks[0] == "." else ".") if _GROUPED[marks[0]].fullmatch(digits) else None
    return marks[0] if marks and not _GROUPED[marks[0]].fullmatch(digits) else None


def decimal_marks(column: pd.Series) -> Counter[str]:
    """How many of a column's cells prove each decimal mark."""
    texts = Counter(cell for cell in column.iloc[:_ROWS_FOR_MARK].tolist() if isinstance(cell, str))
    marks: Counter[str] = Counter()
    for text, count in texts.items():
        match = _CELL.fullmatch(_clean(text))
        if match and not match["unit"] and (mark := _decimal_mark(match["digits"])):
            marks[mark] += min(count, _MOST_OF_ONE_VALUE)
    return marks


def _number(digits: str, usual: str | None) -> float | None:
    digits = re.sub("[ ']", "", digits)
    if "," not in digits and "." not in digits:
        return float(digits)
    mark = _decimal_mark(digits) or usual or ("." if "," not in digits else None)
    if mark == LIKELY_COMMA and "." not in digits:
        mark = ","
    if mark in (None, LIKELY_COMMA):
        sign = "." if mark else ","
        if not _GROUPED[sign].fullmatch(digits):
            return None
        raise InputError(
            "ambiguous_comma",
            "the {sign} in '{digits}' may mark decimals or thousands. "
            "Type the number without a thousands mark, or with one more decimal, as in '{digits}0'.",
            sign="point" if mark else "comma",
            digits=digits,
        )
    whole, _, fraction = digits.partition(str(mark))
    other = "," if mark == "." else "."
    if not (fraction.isdigit() or not fraction) or (other in whole and not _GROUPED[other].fullmatch(whole)):
        return None
    return float(f"{whole.replace(other, '') or 0}.{fraction}")


def parse_cell(cell: Any, decimal: str | None) -> Cell:
    """One cell as a number. `decimal` is the table's decimal mark, if that is known."""
    if not isinstance(cell, str):
        if pd.isna(cell):
            return _GAP_CELL
        if isinstance(cell, datetime.timedelta):
            return Cell(cell.total_seconds() / 60, "min")
        if isinstance(cell, datetime.date | datetime.time):
            return _UNREADABLE
        value = float(cell)
        return _UNREADABLE if math.isinf(value) else Cell(value)
    text = _clean(cell)
    if _BELOW_DETECTION.fullmatch(text):
        return _UNDETECTED
    if _GAP.fullmatch(text) or text.casefold() == "none":
        return _GAP_CELL
    match = _CELL.fullmatch(text)
    number = _number(match["digits"], decimal) if match else None
    if (
        match is None
        or number is None
        or math.isinf(value := float(f"{match['sign']}{number:.17f}e{match['power'] or 0}"))
    ):
        return _UNREADABLE
    limit = (match["bound"] or "") in ("<", "<=", "≤")
    # Nobody writes a spread with a thousands mark, so it can never be in doubt.
    has_spread = match["spread"] and re.fullmatch(r"\d*[.,]?\d+", match["spread"]) and not match["power"]
    spread = float(match["spread"].replace(",", ".")) if has_spread else math.nan
    return Cell(value / 2 if limit else value, match["unit"] or "", limit, spread=spread)


def _usual_mark(column: pd.Series, table_marks: Counter[str]) -> str | None:
    marks = table_marks if len(table_marks) == 1 else decimal_marks(column)
    decimal = next(iter(marks)) if len(marks) == 1 else None
    # One slip of a comma does not make every point a thousands mark, nor one stray point every comma.
    slip = decimal == "," and marks[","] < _FEWEST_COMMAS and (table_marks["."] or table_marks[","] == 1)
    return None if slip else decimal


def with_points(column: pd.Series, table_marks: Counter[str]) -> pd.Series:
    """The cells as typed, but with decimal points and no thousands marks.

    An output has other rows and columns than its table, so it may no longer show that `1.440` was large.
    """
    decimal = _usual_mark(column, table_marks)

    def pointed(digits: re.Match[str]) -> str:
        number = _number(digits[0], decimal)
        return digits[0] if number is None else np.format_float_positional(number, trim="-")

    changed = {}
    for cell in column.unique():
        if isinstance(cell, str) and ("," in cell or (decimal == "," and "." in cell)):
            match = _CELL.fullmatch(_clean(cell))
            if match and (not match["unit"] or is_unit(match["unit"])):
                with suppress(InputError):
                    changed[cell] = re.sub(_DIGITS, pointed, _clean(cell), count=2 if "±" in cell else 1)
    return column.map(lambda cell: changed.get(cell, cell)) if changed else column


def parse_numbers(column: pd.Series, table_marks: Counter[str]) -> Numbers:
    """A column as numbers. The table's other cells say whether `1,440` is large or small."""
    decimal = _usual_mark(column, table_marks)
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    parsed, durations = [], typed_durations(column)
    for code, cell in enumerate(distinct):
        if isinstance(cell, str) and decimal in (".", None) and re.fullmatch(r"-?\d{1,15}(\.\d+)?", cell, re.ASCII):
            parsed.append(Cell(float(cell)))
            continue
        if (minutes := durations.get(cell)) is not None:
            parsed.append(_UNREADABLE if math.isnan(minutes) else Cell(minutes, "min"))
            continue
        try:
            parsed.append(parse_cell(cell, decimal))
        except InputError as error:
            row = row_number(column.index[np.argmax(codes == code)])
            error.add_place(f"row {row}, column '{column.name}'")
            raise
    return Numbers(*(pd.Series(np.array(part)[codes], column.index) for part in zip(*parsed, strict=True)))


def rough_numbers(column: pd.Series, rows: int = _ROWS_FOR_SHAPE) -> np.ndarray:
    """A column's first values, to judge its shape by before the table's decimal mark is known."""
    first = column.iloc[:rows]
    if pd.api.types.is_numeric_dtype(first):
        return first.to_numpy(float, na_value=np.nan)
    codes, distinct = pd.factorize(first, use_na_sentinel=False)
    decimal = "," if any(isinstance(cell, str) and "," in cell and "." not in cell for cell in distinct) else "."
    return np.array([parse_cell(cell, decimal).value for cell in distinct], float)[codes]


def _label(cell: Any) -> str | None:
    if not isinstance(cell, str):
        return None if pd.isna(cell) else f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    # The apostrophe is the one that keeps text from being taken for a formula.
    text = re.sub(r"^'(?=[-=+@])", "", tidy(cell))
    return None if _GAP.fullmatch(text) and text not in ("Na", "Nd") else text


def parse_labels(column: pd.Series, *, unify: bool = True) -> pd.Series:
    """A column as text. With `unify`, spellings that differ only in case take the commonest one; `CR` is not `Cr`."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    labels = [_label(cell) for cell in distinct]
    if unify:
        usual: dict[tuple[str, bool], str] = {}
        for code in np.argsort(-np.bincount(codes), kind="stable"):
            if text := labels[code]:
                labels[code] = usual.setdefault((label_key(text), may_be_organic(text)), text)
    return pd.Series(np.array(labels, dtype=object)[codes], column.index, dtype="str")
