"""Conditions in a chemist's words."""

import re

from sorbkit.chemistry.glossary import GLOSSARY, in_words
from sorbkit.chemistry.symbols import C0, ion_formula
from sorbkit.experiments.series.series import ION
from sorbkit.system.numbers import rounded

_SHORT = {"temperature": "", "c0": C0, "ceiling": f"{C0}/dose", "time": "time", ION: "with"}
_UNIT_IN_HEADER = re.compile(r"(.+?) ?\(([^()]+)\)")
_MINUTES_PER_HOUR, _FEWEST_HOURS = 60, 2


def words_and_unit(name: str) -> tuple[str, str]:
    """Of a quantity of the glossary, or of a column of the user's own such as `Red mud (g)`."""
    if name in GLOSSARY:
        return in_words(name), GLOSSARY[name].unit or ""
    return (own[1], own[2]) if (own := _UNIT_IN_HEADER.fullmatch(name)) else (name, "")


def with_its_unit(name: str, value: float) -> str:
    """`2 g/L`, `24 h`."""
    unit, hours = words_and_unit(name)[1], value / _MINUTES_PER_HOUR
    if unit == "min" and hours >= _FEWEST_HOURS and hours % 1 == 0:
        value, unit = hours, "h"
    return f"{rounded(value, 4)}{' ' * (unit not in ('', '%'))}{unit}"


def setting(name: str, value: float | str) -> str:
    """`25 °C`, `pH 5`, `Red mud 2 g`."""
    words = _SHORT.get(name, words_and_unit(name)[0])
    if isinstance(value, str):
        return f"{words} {ion_formula(value) if name == ION else value}"
    return f"{words} {with_its_unit(name, value)}".strip()


def settings(values: dict[str, float | str]) -> dict[str, str]:
    """Each in words. An ion goes with its concentration: `with 10 mM NaCl`."""
    words = {name: setting(name, value) for name, value in values.items()}
    if ION in values and (amount := values.get("competing_concentration")):
        concentration = with_its_unit("competing_concentration", float(amount))
        words[ION] = f"with {concentration} {ion_formula(str(values[ION]))}"
        del words["competing_concentration"]
    return words


def in_a_row(values: dict[str, float | str]) -> str:
    """`dose 1 g/L, pH 5, 25 °C`."""
    return ", ".join(settings(values).values())
