"""Columns whose header leaves the unit or the quantity open: settle it from the values, or ask.

The limits are sorbkit's own judgement of what batch experiments look like. A wrong guess spoils a model without a
sign, and a question costs a minute, so values that suit two units are asked about.
"""

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import parse_unit, unit_symbols
from sorbkit.experiments.columns import UNDECIDED, Column
from sorbkit.system.messages import Message
from sorbkit.tables.meaning.cells import Numbers

# A column's low, middle and high values are these quantiles, so that one slip does not decide its unit.
_LOW, _MIDDLE, _HIGH = 0.05, 0.5, 0.95
# One or two removals below 1% may be just that; it takes more to doubt a header that says %.
_FEWEST_TO_DOUBT_PERCENT = 3
# A removal as a fraction reaches 1, and more by an error or a slip.
_LARGEST_FRACTION = 1.5
# An ionic strength in mol/L seldom passes the first of these, and one in mM nearly always passes the second.
_MOST_MOLAR, _LEAST_MILLIMOLAR = 1, 5
# Contact times in minutes usually go beyond 100. Those in hours seldom do, or else are often whole days.
_LONG_IN_MINUTES = 100
_DAYS_IN_HOURS, _SHARE_OF_DAYS = (24, 48, 72, 96, 168, 336), 0.2
# Pyrolysis seldom takes fewer minutes than this, or more hours.
_SHORTEST_PYROLYSIS = 15
# A flask seldom holds more than 2 g of biochar or 2 L of water, or less than 5 mL.
_MOST_GRAMS, _MOST_LITRES, _FEWEST_MILLILITRES = 2, 2, 5
# An ion's radius is a few Å, or some tens to hundreds of pm; this lies between.
_MOST_ANGSTROMS = 20
# Water boils at 100 °C, and nothing chars below 150 °C. In kelvin, water is liquid over a range that suits a furnace.
HOTTEST_FLASK, COOLEST_FURNACE = 100, 150
FREEZING_KELVIN, _BOILING_KELVIN = 273, 373
# Furnaces are set to round numbers, while 298 or 308.15 is 25 or 35 °C. Values are kelvin if over this share is off
# the coarse steps and some are off the usual ones; one that is off even the finest steps rules out a furnace.
_COARSE_FURNACE_STEP, _USUAL_FURNACE_STEP, _FINEST_FURNACE_STEP = 25, 10, 5
_SHARE_OFF_STEP = 0.5

# A model's table may well have had these in another unit than the glossary's, and their values would not show it.
_EASILY_MISREAD = ("c0", "ceiling", "dose", "time", "pyrolysis_time", "q")
DOSE_OR_MASS = Message("dose_or_mass", "a dose (g/L or mg/L), or a mass (g or mg)?", quantities=("dose", "mass"))
_WHICH_TIME = Message(
    "which_time", "contact time in h or min, or the pyrolysis time?", quantities=("time", "pyrolysis_time")
)
_WHICH_TEMPERATURE = Message(
    "which_temperature",
    "the solution's temperature in K, or the pyrolysis temperature in °C?",
    quantities=("temperature", "pyrolysis_temperature"),
)
_OPEN_UNITS = ("unit_assumed", "implausible", "follows_balance", "grams_or_milligrams")
TOO_HOT = Message("too_hot", "too hot for a solution")
_UNIT_IN_CELLS = Message("unit_in_cells", "unit typed in the cells")


def is_unit_open(column: Column) -> bool:
    """Whether its unit was only assumed, or is what is being asked."""
    said = column.asks or column.reason
    return bool(said and said.code in _OPEN_UNITS and not column.is_described)


def has_open_amounts(columns: list[Column]) -> bool:
    """Whether the unit of C0, Ce or q is open. A dose worked out from them would hide a wrong one."""
    return any(column.quantity in ("c0", "ce", "q") and is_unit_open(column) for column in columns)


def with_assumed_unit(column: Column, unit: str | None) -> Column:
    return column.in_unit(unit, Message("unit_assumed", "no unit given; {unit} assumed", unit=unit))


def _suited(column: Column, unit: str) -> Column:
    return column.in_unit(unit, Message("unit_from_values", "no unit given; the values suit {unit}", unit=unit))


def _either(column: Column, unit: str, other: str) -> Column:
    return column.asking(Message("which_unit", "in {unit} or {other}?", unit=unit, other=other))


def settle_unit(column: Column, numbers: Numbers) -> Column:
    """The column with a unit, a better quantity, or a question."""
    name, values = str(column.quantity), numbers.values.dropna()
    quantity = GLOSSARY[name]
    if numbers.mostly_text and values.empty and quantity.role not in ("target", "condition"):
        return column.as_own(
            "ignored" if quantity.role == "outcome" else UNDECIDED, Message("text", "text, not numbers")
        )
    if column.unit is None and (numbers.units != "").any() and quantity.unit:
        column = _from_cells(column, numbers)
        if column.asks or column.quantity != name:
            return column
    if values.empty or quantity.dimension == "none":
        return column.in_unit(column.unit or quantity.unit)
    low, middle, high = values.quantile([_LOW, _MIDDLE, _HIGH])
    if name == "temperature":
        return _temperature(column, values)
    if name == "removal" and values.max() <= _LARGEST_FRACTION and not numbers.units.eq("%").any():
        if column.unit is None:
            return column.in_unit("fraction", Message("fraction", "no value is much above 1, so a fraction"))
        if column.unit == "%" and len(values) >= _FEWEST_TO_DOUBT_PERCENT:
            return column.asking(
                Message("percent_or_fraction", 'no value is much above 1: is the unit "%" or "fraction"?')
            )
    if column.unit is not None:
        return column
    if name == "dose":
        return column.asking(DOSE_OR_MASS)
    if name == "time" and (values.max() < _LONG_IN_MINUTES or values.isin(_DAYS_IN_HOURS).mean() > _SHARE_OF_DAYS):
        return column.asking(_WHICH_TIME)
    if name == "pyrolysis_time" and middle < _SHORTEST_PYROLYSIS:
        return _either(column, "h", "min")
    if name == "mass" and middle > _MOST_GRAMS:
        return column.asking(Message("grams_or_milligrams", "in g or mg?"))
    if name == "volume" and high > _MOST_LITRES:
        return _suited(column, "mL") if low >= _FEWEST_MILLILITRES else _either(column, "L", "mL")
    if name == "competing_concentration" and 0 < values.max() < _LEAST_MILLIMOLAR:
        return (
            _suited(column, "M")
            if values.max() <= _MOST_MOLAR > values[values > 0].min()
            else _either(column, "M", "mM")
        )
    if quantity.dimension == "angstroms" and middle > _MOST_ANGSTROMS:
        return _suited(column, "pm")
    if not quantity.low <= middle <= quantity.high:
        return column.asking(
            Message("implausible", "the values are not plausible in {unit}; which unit is it?", unit=quantity.unit)
        )
    return with_assumed_unit(column, quantity.unit)


def _from_cells(column: Column, numbers: Numbers) -> Column:
    """The unit of a column that has units in its cells, and so that of the cells which have none.

    Those are in whichever unit puts the column in order, as `5, 30, 1 h, 2 h` is in minutes; else in the one that most
    cells have, if they lie among those cells.
    """
    quantity, values = GLOSSARY[str(column.quantity)], numbers.values.dropna()
    spelled = numbers.units[values.index]
    typed = spelled[spelled != ""]
    if typed.empty:
        return column
    if quantity.name == "dose" and (mass := parse_unit(typed.mode()[0], "mass")):
        return column.holding("mass", mass.symbol, _UNIT_IN_CELLS)
    units = {text: parse_unit(text, str(quantity.dimension)) for text in typed.unique()}
    if not (usual := units[typed.mode()[0]]):
        return column
    bare, glossary_unit = spelled == "", parse_unit(unit_symbols(str(quantity.dimension))[0], str(quantity.dimension))
    if not bare.any() or usual == glossary_unit or usual.offset:
        return column.in_unit(usual.symbol, _UNIT_IN_CELLS) if 2 * bare.sum() < len(bare) else column
    factors = spelled.map({text: unit.factor for text, unit in units.items() if unit}).astype(float)
    in_order = [
        unit
        for unit in (usual, glossary_unit)
        if unit and (values * factors.fillna(unit.factor)).is_monotonic_increasing
    ]
    if len(in_order) == 1:
        return column.in_unit(in_order[0].symbol, _UNIT_IN_CELLS)
    lie_among = values[bare].between(values[~bare].min(), values[~bare].max()).all()
    if not in_order and lie_among and 2 * bare.sum() < len(bare):
        return column.in_unit(usual.symbol, _UNIT_IN_CELLS)
    question = "some cells have a unit; are the others in {unit} or {other}?"
    return column.asking(Message("which_unit", question, unit=usual.symbol, other=quantity.unit))


def settle_as_trained(column: Column, numbers: Numbers, trained: tuple[Column, ...]) -> Column:
    """As `settle_unit`, for rows to predict: with no unit, a column could as well be in that of the model's table."""
    settled, quantity = settle_unit(column, numbers), GLOSSARY[str(column.quantity)]
    before = next((c.unit for c in trained if c.quantity == settled.quantity and c.role != "outcome"), None)
    if column.unit or not before or settled.reason == _UNIT_IN_CELLS or quantity.name == "temperature":
        return settled
    if before.partition(" as ")[0] != quantity.unit and quantity.name in _EASILY_MISREAD:
        return column.asking(
            Message(
                "unit_as_trained",
                "in {unit}, or in {trained} like the model's table?",
                unit=quantity.unit,
                trained=before,
            )
        )
    # The glossary's name, and the unit of both the glossary and the model's table.
    return column.in_unit(before) if settled.asks and column.header == quantity.name else settled


def _temperature(column: Column, values: pd.Series) -> Column:
    """A flask is below 100 °C and a furnace above 150 °C; around 300 with no unit may be either."""
    unit = column.parsed_unit
    low, middle = (unit.converted(values) if unit else values).quantile([_LOW, _MIDDLE])
    if middle <= HOTTEST_FLASK:
        return column if unit else with_assumed_unit(column, "°C")
    liquid_in_kelvin = values.between(FREEZING_KELVIN, _BOILING_KELVIN).all()
    mostly_unround = (values % _COARSE_FURNACE_STEP != 0).mean() > _SHARE_OFF_STEP
    if unit is None and liquid_in_kelvin and mostly_unround and (values % _USUAL_FURNACE_STEP != 0).any():
        return _suited(column, "K")
    may_be_kelvin = liquid_in_kelvin and (values % _FINEST_FURNACE_STEP != 0).any()
    if low >= COOLEST_FURNACE and (unit or values.max() > _BOILING_KELVIN) and not may_be_kelvin:
        return column.holding("pyrolysis_temperature", column.unit or "°C", TOO_HOT)
    return column.asking(_WHICH_TEMPERATURE)
