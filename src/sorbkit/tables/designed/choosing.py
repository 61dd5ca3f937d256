"""Settle which columns are a design's factors, and which its responses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS
from sorbkit.experiments.designs.recognition import kind_of
from sorbkit.experiments.designs.variables import LETTERS
from sorbkit.system.display import listed
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy
from sorbkit.tables.designed.balance import REMOVAL, derived_results
from sorbkit.tables.designed.columns import ReadColumn
from sorbkit.tables.designed.headers import Role
from sorbkit.tables.designed.naming import matching, named

# The factors by name; each may have the settings that are coded −1 and +1, as `low:high`.
Factors = Sequence[str] | Mapping[str, object]


@dataclass(frozen=True)
class Names:
    """The `factors` and `responses` that the user named, if any; and what has `goals`."""

    factors: Factors = ()
    responses: Sequence[str] = ()
    goals: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Chosen:
    """The `factors` by letter, some with the `ranges` that were typed. Some `responses` may be `derived` ones."""

    factors: dict[str, ReadColumn]
    ranges: dict[ReadColumn, object]
    responses: list[ReadColumn]
    derived: list[ReadColumn]
    unused: dict[str, str]
    remarks: list[Message]


def _returns_to_its_ends(column: ReadColumn) -> bool:
    """As the factors of an optimal design do, and measurements do not."""
    return all((column.values == end).sum() > 1 for end in (column.values.min(), column.values.max()))


def _completes_a_design(column: ReadColumn, factors: list[ReadColumn]) -> bool:
    numeric = [own.values for own in (*factors, column) if not (own.is_text or own.is_coded)]
    return column.is_text or column.is_coded or bool(kind_of(pd.concat(numeric, axis=1).dropna().to_numpy(float)))


def by_position(columns: list[ReadColumn]) -> list[ReadColumn]:
    """Factors stand to the left of responses, which settles what a column's own words and values leave open.

    Among the factors, a column of many levels was set too. Among the responses, a biochar's pH or a rounded pore volume
    was measured, unless it makes a design with the factors.
    """
    first = next((at for at, own in enumerate(columns) if own.header.role is own.role is Role.RESPONSE), len(columns))
    left = [own for own in columns[:first] if own.role is Role.FACTOR]
    settled = []
    for at, column in enumerate(columns):
        quantity = column.variable.quantity
        if column.role is Role.RESPONSE and at < first and left and not quantity:
            is_among = any(own in left for own in columns[at:]) and columns.index(left[0]) < at
            is_set = first < len(columns) and (is_among or _returns_to_its_ends(column))
            column = replace(column, role=Role.FACTOR) if is_set else column
        elif column.role is Role.FACTOR and len(left) > 1 and not column.header.is_stated:
            may_be_measured = quantity == "ph" or not column.header.role
            is_doubtful = may_be_measured and (at > first or (quantity and GLOSSARY[quantity].role == "property"))
            if is_doubtful and not _completes_a_design(column, [own for own in left if own is not column]):
                column = replace(column, role=Role.RESPONSE)
        settled.append(column)
    return settled


def _picked(name: str, columns: list[ReadColumn], lettered: Mapping[str, ReadColumn]) -> ReadColumn:
    """Of several columns with one name, such as a measured and a predicted one, the likelier is meant."""
    filled = {own.variable: own for own in columns if own.role is not Role.EMPTY}
    likely = [variable for variable, own in filled.items() if own.role is not Role.WORKED_OUT]
    if name in lettered and not any(own.name == name for own in likely):
        return lettered[name]
    return filled[named(name, likely if matching(name, likely) else list(filled), "column with values")]


def _usual_responses(columns: list[ReadColumn], derived: list[ReadColumn], goals: Sequence[str]) -> list[ReadColumn]:
    """Ce only restates a removal or a q; where it stands alone, the removal takes its place. A goal brings it in."""
    measured = [own for own in columns if own.role is Role.RESPONSE]
    if {own.variable.quantity for own in measured}.isdisjoint(("removal", "q")):
        removal = next((own for own in derived if own.variable == REMOVAL), None)
        usual = [removal if removal and own.variable.quantity == "ce" else own for own in measured]
    else:
        usual = [own for own in measured if own.variable.quantity != "ce"]
    variables = [own.variable for own in columns if own.role is Role.FACTOR] + [own.variable for own in usual]
    further = [name for name in goals if name not in set(LETTERS) and not matching(name, variables)]
    return usual + [own for own in measured + derived if any(matching(name, [own.variable]) for name in further)]


def _relabels(one: ReadColumn, other: ReadColumn) -> bool:
    """Whether each level of one goes with a single level of the other."""
    both = pd.concat([one.values, other.values], axis=1).dropna()
    return len(both.drop_duplicates()) == one.values.nunique() == other.values.nunique()


def _independent(factors: list[ReadColumn]) -> tuple[list[ReadColumn], list[Message]]:
    """Without a factor that only restates another. A coded copy goes in silence."""
    kept: list[ReadColumn] = []
    remarks = []
    for column in sorted(factors, key=lambda own: own.is_coded):
        twin = next((own for own in kept if _relabels(own, column)), None)
        if twin is None or column.values.nunique() == column.values.count():
            kept.append(column)
        elif not column.is_coded or twin.is_coded:
            template = (
                "'{one}' changed only together with '{other}', so the two are aliased: the effect of '{other}' is "
                "that of both."
            )
            remarks.append(Message("aliased_factors", template, one=column.variable.header, other=twin.variable.header))
    return [own for own in factors if own in kept], remarks


def _reason(column: ReadColumn, copies: list[ReadColumn], names: Names) -> str:
    if column in copies:
        return Role.COPY.value
    if column.role is Role.RESPONSE and column.variable.quantity in MEASUREMENTS and not names.responses:
        return "restates a response"
    return (Role.NOT_CHOSEN if column.role in (Role.FACTOR, Role.RESPONSE) else column.role).value


def choose(columns: list[ReadColumn], names: Names) -> Chosen:
    """Factors that are all given a range are only coded by it. Named without one, they are the only factors."""
    derived = derived_results(columns)
    asked = list(dict.fromkeys(_picked(name, columns + derived, {}) for name in names.responses))
    offered = [own for own in columns if own.role is Role.FACTOR and own not in asked]
    usual, remarks = _independent(offered)
    lettered = dict(zip(LETTERS, usual, strict=False))
    typed = names.factors if isinstance(names.factors, Mapping) else dict.fromkeys(names.factors)
    ranges = {_picked(name, columns, lettered): own for name, own in typed.items()}
    wanted = list(ranges) if not all(ranges.values()) else [own for own in columns if own in usual or own in ranges]
    factors, also_aliased = _independent(wanted)
    if left_out := [f"'{own.variable.header}'" for own in usual if own not in wanted]:
        template = "Varied, but not named as factors, so that any effect of theirs counts as error: {headers}."
        remarks = [Message("factors_left_out", template, headers=listed(left_out))]
    responses = asked or [own for own in _usual_responses(columns, derived, names.goals) if own not in factors]
    if texts := [own.variable.header for own in columns if own.role is Role.TEXT and own not in factors]:
        template = "Not used, being text that is no set of categories: {headers}."
        remarks.append(Message("text_left_out", template, Remedy.NAME_VARIABLES, headers=texts))
    keeps_letters = all(own in lettered.values() for own in factors)
    copies = [own for own in offered if own not in usual] + [own for own in wanted if own not in factors]
    others = [own for own in columns if own not in (*factors, *responses) and own.role is not Role.CONSTANT]
    return Chosen(
        {letter: own for letter, own in lettered.items() if own in factors} if keeps_letters else _lettered(factors),
        ranges,
        responses,
        [own for own in responses if own in derived],
        {own.variable.header: _reason(own, copies, names) for own in others},
        remarks + also_aliased,
    )


def _lettered(factors: list[ReadColumn]) -> dict[str, ReadColumn]:
    if len(factors) > len(LETTERS):
        template = "{count} factors are over the limit of {most}."
        raise InputError("too_many_factors", template, Remedy.NAME_VARIABLES, count=len(factors), most=len(LETTERS))
    return dict(zip(LETTERS, factors, strict=False))
