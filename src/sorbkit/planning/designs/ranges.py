"""The factors, constants and responses of a design that is still to be run, as users type them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from sorbkit.chemistry.glossary import GLOSSARY, is_label, label
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.experiments.designs.recognition import MOST_LEVELS
from sorbkit.experiments.designs.variables import Factor, Variable
from sorbkit.system.errors import InputError, at_place
from sorbkit.tables.designed.balance import REMOVAL, RESIDUAL, UPTAKE
from sorbkit.tables.designed.headers import variable_of
from sorbkit.tables.designed.naming import number_for
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import setting_meaning

# With none of these there is no experiment, so zero is impossible too.
_ABOVE_ZERO = ("c0", "dose", "mass", "volume", "time", "pyrolysis_time", "particle_size", "heating_rate")
# In °C. A `temperature` that starts above this is a furnace's; but bare numbers in the next range may be kelvin.
_BOILING, _LIQUID_IN_KELVIN = 100, (273, 373)
# No flask holds this many litres or grams, so a bare number from here on must be given its unit.
_TOO_MUCH = 5
_ON_RATIOS = "A ratio such as 3:1 is typed as the one number 3."
_DASHED = re.compile(r"(\d[\d.]* ?[^\d\s~–-]*) ?[-~–] ?(\d[\d.]* ?[^\d\s~–-]*)")


@dataclass(frozen=True)
class Varied:
    """A factor, and the numeric `levels` that were listed for it; a range has none."""

    factor: Factor
    levels: tuple[float, ...] = ()

    def allows(self, value: float) -> bool:
        is_in_reach = self.factor.known_unit or value <= _natural_end(self.factor)
        return bool(is_in_reach) and is_settable(self.factor, value, may_be_negative=self.factor.low < 0)


def _natural_end(factor: Factor) -> float:
    """Where the name of a factor of the user's own puts an end to it, if its range lies below that."""
    ends = {r"\bph\b": 14, r"fraction|share|proportion": 1, r"temperature|温度": _BOILING}
    fitting = (end for words, end in ends.items() if re.search(words, factor.name.casefold()) and factor.high <= end)
    return next(fitting, math.inf)


def is_settable(variable: Variable, value: float, *, may_be_negative: bool) -> bool:
    """Of a quantity that the glossary lacks, it is known only that a percentage ends at 100."""
    if not ((unit := variable.known_unit) and variable.quantity):
        return (value >= 0 or may_be_negative) and not ("%" in variable.unit and value > 100)
    quantity, in_unit = GLOSSARY[variable.quantity], unit.converted(value)
    is_whole = variable.quantity != "cycle" or value % 1 == 0
    return quantity.low <= in_unit <= quantity.high and is_whole and (in_unit > 0 or quantity.name not in _ABOVE_ZERO)


def _check_bare(quantity: str | None, values: list[float]) -> None:
    """Refuse numbers whose usual unit is not the glossary's."""
    if quantity == "temperature" and _LIQUID_IN_KELVIN[0] <= min(values) <= max(values) <= _LIQUID_IN_KELVIN[1]:
        template = "give the unit: K for a flask, as in {value:g}K, or C for a furnace."
        raise InputError("unit_needed", template, value=values[0])
    if quantity in ("mass", "volume") and max(values) >= _TOO_MUCH:
        unit = "mg" if quantity == "mass" else "mL"
        raise InputError("unit_needed", "give the unit, as in {value:g}{unit}.", value=values[0], unit=unit)


def _variable(name: str, parts: list[str]) -> Variable:
    """Under a header that any reader knows: the name's unit, or else the values', or else the glossary's."""
    variable, cells = variable_of(name.strip()), [parse_cell(part, ".") for part in parts]
    meant = setting_meaning(name)
    quantity = meant.quantity if meant and not meant.strange and not meant.has_other_words else None
    unit = variable.unit or next((cell.unit for cell in cells if is_unit(cell.unit)), "")
    if not unit and cells:
        _check_bare(quantity, [cell.value for cell in cells[:2]])
    if quantity is None or is_label(quantity):
        header = label(quantity) if name == quantity else variable.name + f" ({unit})" * bool(unit)
        return Variable(header, variable_of(header).name, unit, quantity)
    if quantity == "dose" and parse_unit(unit, "mass"):
        quantity = "mass"
    if quantity == "temperature" and unit.upper() != "K" and cells and cells[0].value > _BOILING:
        quantity = "pyrolysis_temperature"
    known = GLOSSARY[quantity]
    if (parsed := parse_unit(unit or known.unit or "-", str(known.dimension))) is None:
        raise InputError("unknown_unit", "'{unit}' is no unit of the {what}.", unit=unit, what=known.label.lower())
    words = variable.name if meant and meant.solute else known.label
    return Variable(
        f"{words} ({parsed.symbol})" if known.unit else words, words, parsed.symbol * bool(known.unit), quantity
    )


def _check(variable: Variable, values: Iterable[float]) -> None:
    values = list(values)
    for value in (own for own in values if not is_settable(variable, own, may_be_negative=min(values) < 0)):
        template = "{value:g} is not a possible setting of {header}."
        raise InputError("impossible_setting", template, value=value, header=variable.header)


def _range(variable: Variable, parts: list[str], letter: str) -> Varied:
    low, high, *step = (number_for(variable, part) for part in parts)
    if not low < high or len(step) > 1 or (step and not (high - low) / (MOST_LEVELS - 0.5) < step[0] <= high - low):
        template = "write low:high, with low below high; or low:high:step, for up to {most} levels. " + _ON_RATIOS
        raise InputError("bad_range", template, most=MOST_LEVELS)
    levels = np.arange(low, high + step[0] / 1e6, step[0]).round(10).tolist() if step else []
    _check(variable, [low, high])
    return Varied(Factor(**vars(variable), letter=letter, low=low, high=max(levels, default=high)), tuple(levels))


def typed_factor(name: str, typed: object, letter: str) -> Varied:
    """From `low:high`, `low:high:step` or `a,b,c`. In Python, a tuple is a range and a list has levels."""
    text = (
        (":" if isinstance(typed, tuple) else ",").join(map(str, typed)) if isinstance(typed, tuple | list) else typed
    )
    with at_place(f"{name}={text}"):
        listed = list(map(str, typed)) if isinstance(typed, list) else str(text).split(",")
        dashed = _DASHED.fullmatch(str(text))
        ends = list(dashed.groups()) if dashed else re.split(r":|\.\.", str(text))
        parts = [part.strip() for part in (listed if isinstance(typed, list) or len(ends) == 1 else ends)]
        variable = _variable(name, parts)
        is_text = is_label(variable.quantity) or (
            not variable.quantity and any(math.isnan(parse_cell(part, ".").value) for part in parts)
        )
        if len(ends) > 1 and "," in str(text) and not is_text and not isinstance(typed, list):
            raise InputError("comma_in_range", f"a comma separates levels, so type decimals with a point. {_ON_RATIOS}")
        if is_text:
            parts = [part.strip() for part in listed]
        elif len(ends) > 1 and not isinstance(typed, list):
            return _range(variable, parts, letter)
        levels = list(dict.fromkeys(parts)) if is_text else sorted({number_for(variable, part) for part in parts})
        if not 2 <= len(levels) <= MOST_LEVELS or not all(parts):
            template = "write a range such as 3:7, or 2 to {most} levels such as straw,wood."
            raise InputError("bad_range", template, most=MOST_LEVELS)
        factor = Factor(**vars(variable), letter=letter)
        if is_text:
            return Varied(replace(factor, categories=tuple(map(str, levels))))
        numbers = tuple(map(float, levels))
        _check(variable, numbers)
        return Varied(replace(factor, low=numbers[0], high=numbers[-1]), numbers if len(numbers) > 2 else ())


def typed_constant(name: str, typed: object) -> tuple[Variable, float | str]:
    with at_place(f"{name}={typed}"):
        variable = _variable(name, [str(typed)])
        if is_label(variable.quantity) or not (variable.quantity or math.isfinite(parse_cell(str(typed), ".").value)):
            return variable, str(typed)
        _check(variable, [value := number_for(variable, typed)])
        return variable, value


def typed_response(name: str) -> Variable:
    usual = {own.quantity: own for own in (REMOVAL, RESIDUAL, UPTAKE)}
    return usual.get(name.strip().casefold()) or variable_of(name.strip())
