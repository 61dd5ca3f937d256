"""Tell columns by the mass balance, whatever their headers say or in whichever language.

    removal = 100·(1 − Ce/C0),      q·dose = C0 − Ce,      dose = mass / volume

Columns whose headers are plain keep their meaning. The others are tried in each place that their unit allows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import Unit, is_unit, parse_unit
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.system.messages import Message
from sorbkit.tables.layout.sheet import Sheet
from sorbkit.tables.meaning.headers import is_vague_concentration, is_weak, name_and_unit

BY_BALANCE = Message("by_balance", "by the mass balance")
# A long table is judged by this many rows, spread over it.
_ROWS_JUDGED = 200
# Of many unknown columns only the last are tried, since results stand on the right and the trials grow as a cube.
_MOST_TRIED = 10
_FEWEST_ROWS = 3
# This share of the rows must balance, within this share of C0: rounding and a few slips are allowed for.
_MOST_ROWS, _WITHIN = 0.8, 0.015
# A column takes part in a balance only if that is this many times worse without its ups and downs.
_MATTERS = 5
# Two doses are one within this share.
_SAME_DOSE = 0.03


@dataclass(frozen=True, eq=False)
class _Term:
    """A column in the place of a `quantity`. `values` are in the glossary's unit, or with no `unit` as typed."""

    column: Column
    quantity: str
    values: np.ndarray
    unit: Unit | None
    is_open: bool

    @property
    def varies(self) -> bool:
        return len(np.unique(self.values[np.isfinite(self.values)])) > 1


# Terms by quantity.
_Balance = dict[str, _Term]


def _is_open(column: Column) -> bool:
    """Whether its header leaves room for doubt."""
    if column.is_described or column.constant is not None:
        return False
    return column.role == UNDECIDED or is_vague_concentration(column.header) or is_weak(column.header)


class _Terms:
    """The columns that may stand in each place of the balance."""

    def __init__(self, columns: list[Column], sheet: Sheet) -> None:
        self._sheet, self._firm = sheet, [column for column in columns if column.quantity and not _is_open(column)]
        self._rows = np.unique(np.linspace(0, len(sheet.cells) - 1, _ROWS_JUDGED).astype(int))
        doubtful = [column for column in columns if _is_open(column) and not sheet.numbers(column).mostly_text]
        self.open = sorted(doubtful, key=lambda column: column.quantity == "c0")[-_MOST_TRIED:]

    def _term(self, column: Column, quantity: str, unit: Unit | None, is_open: bool) -> _Term:
        values = self._sheet.numbers(column).values.to_numpy(float)[self._rows]
        return _Term(column, quantity, values * unit.factor if unit else values, unit, is_open)

    def firm(self, quantity: str) -> list[_Term]:
        own = (self._term(c, quantity, c.parsed_unit, False) for c in self._firm if c.quantity == quantity)
        return [term for term in own if np.isfinite(term.values).any()][:1]

    def possible(self, quantity: str, found: _Balance) -> list[_Term]:
        if settled := [found[quantity]] if quantity in found else self.firm(quantity):
            return settled
        terms = []
        for column in (own for own in self.open if all(own is not term.column for term in found.values())):
            spelled = name_and_unit(column.header)[1]
            unit = parse_unit(spelled, str(GLOSSARY[quantity].dimension))
            # As a percentage, anything but % is a content.
            fits = unit and (quantity != "removal" or unit.factor >= 1)
            # `Ce (mg/g)` is more often a slip of the unit than cerium.
            if fits or not is_unit(spelled) or (quantity, column.quantity) == ("ce", "cerium"):
                terms.append(self._term(column, quantity, unit, True))
        return terms


def _left_over(terms: _Balance) -> np.ndarray:
    """Ce/C0. A concentration with no unit is in the other's."""
    if "ce" not in terms:
        removal = terms["removal"]
        is_fraction = not removal.unit and np.nanmax(removal.values, initial=0) <= 1.5
        return 1 - removal.values / (1 if is_fraction else 100)
    c0, ce = terms["c0"], terms["ce"]
    factors = (1.0, 1.0) if c0.unit and ce.unit else tuple(own.unit.factor if own.unit else 1 for own in (c0, ce))
    return (ce.values / factors[1]) / (c0.values / factors[0])


def _dose(terms: _Balance) -> np.ndarray | float:
    if "dose" in terms:
        return terms["dose"].values
    return (terms["mass"].values if "mass" in terms else 1.0) / (terms["volume"].values if "volume" in terms else 1.0)


def _median(values: np.ndarray) -> float:
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else np.nan


def _factor(terms: _Balance) -> float:
    """q·dose / (C0 − Ce), which is 1 if the units are right."""
    return _median(terms["q"].values * _dose(terms) / (terms["c0"].values * (1 - _left_over(terms))))


def _removal_misses(terms: _Balance) -> np.ndarray:
    return _left_over(terms) - _left_over({"removal": terms["removal"]})


def _uptake_misses(terms: _Balance) -> np.ndarray:
    """The units are left open, and so is a dose that is the same in every row."""
    return terms["q"].values * _dose(terms) / _factor(terms) / terms["c0"].values - (1 - _left_over(terms))


def _one_c0_misses(terms: _Balance) -> np.ndarray:
    """With no C0 given, Ce and the removal must still point to the same one in every row."""
    left = _left_over({"removal": terms["removal"]})
    return terms["ce"].values / _median(terms["ce"].values / left) - left


def _miss(misses: np.ndarray) -> float:
    finite = np.sort(np.abs(misses[np.isfinite(misses)]))
    return float(finite[int(np.ceil(_MOST_ROWS * len(finite))) - 1]) if len(finite) >= _FEWEST_ROWS else np.inf


def _holds(terms: _Balance, misses: Callable[[_Balance], np.ndarray]) -> bool:
    """Whether the rows balance, and would not with a constant in place of any doubtful column."""
    if (miss := _miss(misses(terms))) > _WITHIN:
        return False
    for name, term in terms.items():
        if term.is_open and term.varies:
            level = replace(term, values=np.where(np.isnan(term.values), np.nan, _median(term.values)))
            if not _miss(misses(terms | {name: level})) > _MATTERS * miss + 1e-9:
                return False
        elif term.is_open and name in ("ce", "q", "removal"):
            return False
    return any(term.varies for term in terms.values())


def _are_distinct(terms: _Balance) -> bool:
    return len({id(term.column) for term in terms.values()}) == len(terms)


def _balances(terms: _Terms, found: _Balance, quantities: tuple[str, ...]) -> Iterator[_Balance]:
    for chosen in product(*(terms.possible(quantity, found) for quantity in quantities)):
        own = dict(zip(quantities, chosen, strict=True))
        if _are_distinct(own) and ("c0" not in own or 0 <= _median(_left_over(own)) <= 1):
            yield own


def _best(balances: list[_Balance]) -> _Balance:
    """The one that the headers speak for most. If two that differ in Ce are as good, none."""

    def support(terms: _Balance) -> int:
        return sum(bool(term.unit) + bool(term.column.quantity) for term in terms.values())

    best = [terms for terms in balances if support(terms) == max(map(support, balances))]
    return best[0] if len({id(terms["ce"].column) for terms in best if "ce" in terms}) < 2 and best else {}


def _ways_to_dose(terms: _Terms) -> list[tuple[str, ...]]:
    """The quantities that may make up the dose: those that are given, or else any."""
    if terms.firm("dose"):
        return [("dose",)]
    if terms.firm("mass"):
        return [("mass", "volume"), *([] if terms.firm("volume") else [("mass",)])]
    return [("dose",), ("mass", "volume"), ()]


def _is_borne_out(terms: _Balance) -> bool:
    """A column that is merely in proportion to a result proves little: its unit or the dose must bear it out."""
    has_dose = "dose" in terms or {"mass", "volume"} <= set(terms)
    is_exact = has_dose and abs(_factor(terms) - 1) < _SAME_DOSE
    for name, term in terms.items():
        needs_factor = {
            "q": not term.unit and has_dose,
            "removal": not (term.unit and terms["c0"].varies),
            **dict.fromkeys(("dose", "mass", "volume"), True),
        }
        if term.is_open and needs_factor.get(name) and not is_exact:
            return False
    return True


def _with_uptake(terms: _Terms, found: _Balance, result: str) -> _Balance:
    for parts in _ways_to_dose(terms):
        # A bare column is tried as a dose, but too many pairs of bare columns would pass for mass and volume.
        doses = [
            own
            for own in _balances(terms, found, parts)
            if len(parts) < 2 or all(term.unit or not term.is_open for term in own.values())
        ]
        wholes = (own | dose for own in _balances(terms, found, ("c0", result, "q")) for dose in doses)
        balances = [
            whole
            for whole in wholes
            if _are_distinct(whole) and any(term.is_open for term in whole.values())
            if _is_borne_out(whole) and _holds(whole, _uptake_misses)
        ]
        if balances:
            return _best(balances)
    return {}


def by_mass_balance(columns: list[Column], constants: list[Column], sheet: Sheet) -> list[Column]:
    """The columns, with a quantity for each doubtful one that takes a place in the mass balance."""
    terms = _Terms([*columns, *constants], sheet)
    if not terms.open:
        return columns
    with np.errstate(all="ignore"):
        found = _best([own for own in _balances(terms, {}, ("c0", "ce", "removal")) if _holds(own, _removal_misses)])
        for result in ("ce", "removal"):
            found |= _with_uptake(terms, found, result)
        if "c0" not in found and terms.firm("removal"):
            # Any column on a line with the removal would pass, so this takes one that is called a concentration.
            balances = [
                own for own in _balances(terms, found, ("ce", "removal")) if own["ce"].unit or own["ce"].column.quantity
            ]
            found |= _best([own for own in balances if _holds(own, _one_c0_misses)])
    settled = {id(term.column): term for term in found.values() if term.is_open}
    return [_as_found(settled[id(column)], found) if id(column) in settled else column for column in columns]


def _as_found(term: _Term, found: _Balance) -> Column:
    column = term.column.holding(term.quantity, term.unit.symbol if term.unit else None, BY_BALANCE)
    if term.quantity == "dose" and not term.unit:
        return column.in_unit("g/L")
    if term.quantity == "q" and not term.unit and not {"dose", "mass"} & set(found):
        return column.asking(Message("follows_balance", "it is in proportion to C0 − Ce; if it is q, in which unit?"))
    return column
