"""The columns of a block with their values, and what each one is."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, is_label
from sorbkit.chemistry.units import is_unit, unit_between
from sorbkit.experiments.columns import Column
from sorbkit.experiments.designs.recognition import MOST_LEVELS
from sorbkit.experiments.designs.variables import Variable
from sorbkit.system.errors import InputError
from sorbkit.tables.designed.headers import Header, Role
from sorbkit.tables.layout.canvas import text_of
from sorbkit.tables.layout.plain_blocks import PlainBlock
from sorbkit.tables.meaning.cells import Numbers, parse_labels
from sorbkit.tables.meaning.column_map import described, entry_for
from sorbkit.tables.options import ColumnMap

Block = PlainBlock[Header]
# A column that was set comes back to its levels: they are at most this share of its runs, as five are of nine.
_MOST_LEVELS_A_RUN = 0.6
_MOST_CATEGORIES = 12
# No axial level of a composite design lies further out than this.
_FARTHEST_CODE = 3.4
_SIGNS = {"+": "1", "-": "-1", "−": "-1", "–": "-1", "0": "0"}
_NUMBER = r"[-+−–]? ?\d[\d.,]*"
_ALPHA = re.compile(r"([-+−–]?) ?(α|alpha|a)")
_RATIO = re.compile(r"(\d+(?:\.\d+)?) ?[:/：] ?(\d+(?:\.\d+)?)")
_WITH_ITS_CODE = re.compile(rf"({_NUMBER}) ?\(({_NUMBER})\)")


@dataclass(frozen=True, eq=False)
class ReadColumn:
    """`values` are numbers in the variable's unit, or texts. `faults` are the cells that are neither, by row.

    `limits` are the rows of detection limits. For cells such as `2:1`, `ratio` shows how one was read.
    """

    header: Header
    variable: Variable
    role: Role
    values: pd.Series
    faults: dict[int, str]
    limits: list[int]
    ratio: str = ""

    @property
    def is_text(self) -> bool:
        return not pd.api.types.is_numeric_dtype(self.values)

    @property
    def is_coded(self) -> bool:
        return not self.is_text and are_codes(self.values)

    def check(self) -> None:
        """Refuse a cell that is no number."""
        for row, text in self.faults.items():
            if _ALPHA.fullmatch(text):
                template = "row {row}, column '{column}': type α as a number."
                raise InputError("unreadable_cell", template, row=row, column=self.variable.header)
            template = "row {row}, column '{column}': '{text}' is no number{unit}. Correct it, or clear the cell."
            unit = f" in {self.variable.unit}" if self.variable.unit else ""
            raise InputError("unreadable_cell", template, row=row, column=self.variable.header, text=text, unit=unit)


def are_codes(values: pd.Series) -> bool:
    levels = set(values.dropna())
    return {-1, 1} <= levels and len(levels) <= MOST_LEVELS and max(map(abs, levels)) <= _FARTHEST_CODE


def _plain_levels(block: Block, at: int) -> Block:
    """With `+` and `−` as ±1, and `4.5 (0)` or `0 (4.5)` as 4.5."""
    texts = block.cells[at].map(text_of)
    given = texts[texts != ""]
    if "+" in set(given) and set(given) <= set(_SIGNS):
        return replace(block, cells=block.cells.mask(_only(block, at), texts.map(_SIGNS), axis=0))
    if len(given) and given.str.fullmatch(_WITH_ITS_CODE).all():
        parts = texts.str.extract(_WITH_ITS_CODE)
        first = replace(block, cells=parts, headers=[block.headers[at]] * 2).numbers(0).values
        return replace(block, cells=block.cells.mask(_only(block, at), parts[int(are_codes(first))], axis=0))
    return block


def _as_ratios(texts: pd.Series) -> tuple[pd.Series, str] | None:
    """`3:1` is 3. Where only the second part changes, as in 1:2 and 1:3, that is the number."""
    if not (given := texts[texts != ""]).str.fullmatch(_RATIO).all() or given.empty:
        return None
    first, second = (own for _, own in texts.str.extract(_RATIO).astype(float).items())
    values = second / first if first.nunique() == 1 else first / second
    return (values, f"{texts[values.idxmax()]} is {values.max():g}") if np.isfinite(values[given.index]).all() else None


def _with_alphas(values: pd.Series, texts: pd.Series) -> pd.Series:
    """`±α` as in a rotatable design, which is enough to know a coded copy of a factor by."""
    is_alpha = texts.str.fullmatch(_ALPHA)
    if not (is_alpha.any() and are_codes(values)):
        return values
    return values.mask(is_alpha, np.where(texts.str.match("[-−–]"), -1, 1) * (values.abs() == 1).sum() ** 0.25)


def _only(block: Block, at: int) -> np.ndarray:
    return np.broadcast_to(block.cells.columns == at, block.cells.shape)


def _in_one_unit(numbers: Numbers, variable: Variable) -> tuple[Variable, pd.Series]:
    """A unit that is typed in the cells is converted to the header's, or else becomes it. NaN where it cannot be."""
    typed = numbers.units[numbers.units != ""]
    if not variable.unit and len(typed) and is_unit(unit := typed.mode()[0]):
        variable = replace(variable, header=f"{variable.name} ({unit})", unit=unit)
    between = {own: unit_between(own, variable.unit) for own in typed.unique()}
    factors = {own: unit.factor if unit else np.nan for own, unit in between.items()}
    return variable, numbers.values * numbers.units.map(factors | {"": 1.0}).astype(float)


def _as_mapped(header: Header, stated: ColumnMap) -> Header:
    if (entry := entry_for(header.text, stated)) is None:
        return header
    column = described(Column(header.text), entry)
    role = Role.FACTOR if column.role in (*INPUT_ROLES, "identity") else None
    role = {"target": Role.RESPONSE, "outcome": Role.RESPONSE, "ignored": Role.IGNORED}.get(column.role, role)
    variable = replace(header.variable, quantity=column.quantity, unit=column.unit or header.variable.unit)
    return replace(header, variable=variable, role=role or header.role, is_stated=bool(role))


def _role(header: Header, values: pd.Series) -> Role:
    """Where the words leave it open, a column was set if it comes back to a few levels."""
    levels, is_text = values.nunique(), not pd.api.types.is_numeric_dtype(values)
    recurs = levels <= min(_MOST_CATEGORIES if is_text else MOST_LEVELS, _MOST_LEVELS_A_RUN * values.count())
    if not levels:
        return Role.EMPTY
    if header.role not in (None, Role.FACTOR):
        return header.role
    if levels == 1:
        return Role.CONSTANT
    if is_text:
        names_rows = levels == values.count() or not header.text
        return Role.BOOKKEEPING if names_rows else Role.FACTOR if recurs else Role.TEXT
    if header.role or recurs:
        return Role.FACTOR
    counts_rows = sorted(values.dropna()) == list(range(1, values.count() + 1))
    return Role.BOOKKEEPING if counts_rows or not header.text else Role.RESPONSE


def read_column(block: Block, at: int, stated: ColumnMap) -> ReadColumn:
    header, cells = _as_mapped(block.headers[at], stated), block.cells[at]
    texts, numbers = cells.map(text_of), None
    is_time = header.variable.quantity in ("time", "pyrolysis_time")
    if not is_time and header.role in (None, Role.FACTOR) and (ratios := _as_ratios(texts)):
        return ReadColumn(header, header.variable, _role(header, ratios[0]), ratios[0], {}, [], ratios[1])
    is_unused = header.role in (Role.BOOKKEEPING, Role.WORKED_OUT, Role.IGNORED)
    with suppress(*[InputError] * is_unused):  # a comma in doubt does not matter there
        numbers = None if is_label(header.variable.quantity) else _plain_levels(block, at).numbers(at)
    if numbers is None or (numbers.mostly_text and header.role is not Role.RESPONSE):
        labels = parse_labels(cells)
        return ReadColumn(header, header.variable, _role(header, labels), labels, {}, [])
    variable, values = _in_one_unit(numbers, header.variable)
    is_faulty = numbers.unreadable | (values.isna() & numbers.values.notna())
    values = _with_alphas(values, texts)
    if are_codes(values) or (
        variable.quantity and not variable.unit and GLOSSARY[variable.quantity].role == "property"
    ):
        # Neither a coded level nor a bare `C` or `K` is that quantity.
        variable = replace(variable, quantity=None)
    faults = {int(row): text_of(cell) for row, cell in cells[is_faulty].items()}
    role = Role.RESPONSE if faults and header.role is Role.RESPONSE else _role(header, values)
    return ReadColumn(header, variable, role, values, faults, cells.index[numbers.limits].tolist())
