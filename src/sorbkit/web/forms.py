"""A form as data, and what was typed into it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum

from sorbkit.api import InputError
from sorbkit.api.interactive.menus import typed_number


class Control(Enum):
    TEXT = "text"
    MENU = "menu"
    OPEN_MENU = "open menu"  # a text, with its choices as suggestions
    TICK = "tick"
    TABLE = "table"  # a further file; its value is the upload's token


@dataclass(frozen=True)
class Field:
    """`choices` has the words for each value. A `hint` stands in a box that is empty."""

    name: str
    label: str
    control: Control = Control.TEXT
    choices: Mapping[str, str] = field(default_factory=dict)
    hint: str = ""
    is_required: bool = False


def text(name: str, label: str, hint: str = "", *, required: bool = False) -> Field:
    return Field(name, label, hint=hint, is_required=required)


def menu(name: str, label: str, choices: Mapping[str, str]) -> Field:
    return Field(name, label, Control.MENU, choices)


def open_menu(name: str, label: str, suggestions: Iterable[str], hint: str = "") -> Field:
    return Field(name, label, Control.OPEN_MENU, {own: own for own in suggestions}, hint)


def tick(name: str, label: str) -> Field:
    return Field(name, label, Control.TICK)


def confidence_menu(usual: str = "90") -> Field:
    percents = dict.fromkeys([usual, "80", "90", "95"])
    return menu("confidence", "Confidence of the intervals", {own: f"{own}%" for own in percents})


@dataclass(frozen=True)
class Group:
    """Fields under a title. A `folded` group opens on a click, or when it has answers. `across` fields fill a row."""

    title: str
    fields: list[Field]
    note: str = ""
    folded: bool = False
    across: int | None = None

    def is_answered(self, typed: Mapping[str, str]) -> bool:
        return any(typed.get(own.name) for own in self.fields)


def _parts(typed: str) -> list[str]:
    """Semicolons separate them, and so does a comma that cannot be a decimal mark or a part of a name."""
    return [part.strip() for part in re.split(r"[;；、]|(?<!\d)，|，(?!\d)|(?<=[)）]),", typed) if part.strip()]


class Typed(dict[str, str]):
    """A form's answers. A field that was left empty, or is not there, gives an empty text."""

    def __missing__(self, name: str) -> str:
        return ""

    def under(self, prefix: str) -> dict[str, str]:
        """The answers whose names start with `prefix:`, by the rest of the name."""
        start = f"{prefix}:"
        return {name.removeprefix(start): own for name, own in self.items() if name.startswith(start) and own}

    def number(self, name: str) -> float | None:
        return typed_number(name.replace("_", " "), self[name]) if self[name] else None

    def count(self, name: str) -> int | None:
        if (number := self.number(name)) is not None and not number.is_integer():
            raise InputError("not_whole", "{name}: '{text}' is not a whole number.", name=name, text=self[name])
        return None if number is None else int(number)

    def count_or(self, name: str, usual: int) -> int:
        """A typed zero is kept, for the job to refuse."""
        return usual if (count := self.count(name)) is None else count

    def confidence(self, usual: float = 0.9) -> float:
        return usual if (percent := self.number("confidence")) is None else percent / 100

    def several(self, name: str) -> list[str]:
        return _parts(self[name])

    def pairs(self, name: str) -> dict[str, str]:
        """From `Ca = 40; Mg = 10`."""
        pairs = {}
        for part in self.several(name):
            called, _, value = (own.strip() for own in part.partition("="))
            if not called or not value or "=" in value or called in pairs:
                template = "'{part}': write each as a name, = and its value, with a semicolon between two of them."
                raise InputError("bad_pairs", template, part=part)
            pairs[called] = value
        return pairs


def span_or_levels(typed: str) -> str | list[str] | None:
    """`3 to 7` as sorbkit's `3:7`, and `a; b` as a list. None for one value."""
    pointed = re.sub(r"(?<=\d),(?=\d{1,2}(?!\d))|(?<=\b0),(?=\d)", ".", typed)  # a comma that cannot mark thousands
    if len(levels := _parts(pointed)) > 1:
        return levels
    ends = re.split(r"(?<=\S)\s+to\s+(?=[-−\d.])|(?<=\d)\s*[-–~]\s*(?=[\d.])|\s*:\s*", pointed)
    return ":".join(ends) if len(ends) > 1 else None


def answers_in_words(groups: Iterable[Group], typed: Typed) -> list[str]:
    """What was changed from the form's own defaults, to tell one result from another."""
    words = []
    for own in (own for group in groups for own in group.fields if typed[own.name]):
        if own.control is Control.MENU and typed[own.name] != next(iter(own.choices), ""):
            words.append(f"{own.label}: {own.choices.get(typed[own.name], typed[own.name])}")
        elif own.control in (Control.TEXT, Control.OPEN_MENU):
            words.append(f"{own.label}: {typed[own.name]}")
        elif own.control is not Control.MENU:
            words.append(own.label)
    return words
