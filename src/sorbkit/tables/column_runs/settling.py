"""Which of all that is stated holds for a run: the nearest statement does."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.numbers import rounded
from sorbkit.system.remedies import Remedy
from sorbkit.tables.column_runs.drafts import Draft
from sorbkit.tables.column_runs.facts import FACTS, Stated, c0_of, solute_in
from sorbkit.tables.column_runs.listings import Entry
from sorbkit.tables.column_runs.statements import stated_in
from sorbkit.tables.meaning.headers import quantity_of
from sorbkit.tables.meaning.statements import statements
from sorbkit.tables.meaning.vocabulary import LIKE_BC500

# These change together, so a text that is of another bed by one of them lends none of the others.
_OF_ONE_BED = ("height", "mass", "bed_volume", "contact_time")
# Two statements of one value differ by no more than this share.
_ROUNDING = 0.01
# A bed may be empty, its tubing short, and an instrument's zero anywhere. Every other fact is above zero.
_MAY_BE_ZERO = ("mass", "dead_volume")
_CONDITIONS = ("material", "ph", "temperature", "cycle", "particle_size")


@dataclass(frozen=True)
class Settled:
    """A run's `facts`, with its own solute's C0 under "c0"."""

    facts: Stated
    solute: str | None
    conditions: frozenset[str]
    remarks: list[Message]


def stated_together(texts: Iterable[str]) -> Stated:
    """What some texts state; of two values, the first."""
    return {name: amount for text in reversed(list(texts)) for name, amount in stated_in(text)[0].items()}


def _differ(one: Stated, other: Stated, name: str) -> bool:
    return name in one and name in other and not math.isclose(one[name].value, other[name].value, rel_tol=_ROUNDING)


def _for_solute(stated: Stated, solute: str | None) -> Stated:
    """A C0 that names a solute is that one's; or, if it is the only one, that of a run which names none."""
    named = [name for name in stated if name not in FACTS]
    own = c0_of(solute) if solute else named[0] if len(named) == 1 else "c0"
    return {name: stated[name] for name in stated if name in FACTS} | ({"c0": stated[own]} if own in stated else {})


def _conditions(texts: list[str]) -> set[str]:
    """What else the texts say that would make this run unlike another."""
    stated = {item for text in texts for item in statements(text, bare=True).constants.items()}
    materials = {
        word for text in texts for word in stated_in(text)[1].replace(",", " ").split() if LIKE_BC500.fullmatch(word)
    }
    return materials | {f"{quantity_of(name)} {value}" for name, value in stated if quantity_of(name) in _CONDITIONS}


def _check(facts: Stated) -> None:
    for name, amount in facts.items():
        fact, value = FACTS[name], amount.value
        is_possible = value > 0 or name == "baseline" or (value == 0 and name in _MAY_BE_ZERO)
        if not is_possible or (name == "porosity" and value >= 1):
            raise InputError(
                "impossible_bed",
                "the {words} is {value}, but must be {allowed}.",
                words=fact.words,
                value=f"{rounded(value)} {fact.unit}".strip(),
                allowed="between 0 and 1"
                if name == "porosity"
                else "zero or more"
                if name in _MAY_BE_ZERO
                else "above zero",
            )


def _without_unitless(facts: Stated, given: Stated) -> tuple[Stated, list[Message]]:
    """A flow or a height with no unit may be off by any factor. C0 is then in the outlet's unit."""
    doubtful = [name for name, own in facts.items() if not own.unit and name not in ("c0", "porosity", "molar_mass")]
    template = "The table's {words} has no unit, and so was not used. Put one in its header."
    remarks = [Message("no_unit", template, words=FACTS[name].words) for name in doubtful if name not in given]
    return {name: own for name, own in facts.items() if name not in doubtful}, remarks


def settle(draft: Draft, entries: list[Entry], of_file: Stated, given: Stated, given_solute: str | None) -> Settled:
    """`entries` are those that name this run. `of_file` holds for its whole file, and `given` are the options."""
    block, sheet = draft.block, [draft.block.site.sheet or ""]
    texts = [block.texts[:1], block.texts[1:], sheet, block.general]
    with_own_feed = (label for label in draft.labels if c0_of(label) in given)  # a solute that sorbkit does not know
    in_texts = (solute_in(text) for own in texts for text in own)
    solute = next(filter(None, (draft.solute, *with_own_feed, given_solute, *in_texts)), None)
    facts: Stated = {}
    for source in (*(entry.stated for entry in entries), draft.stated, *map(stated_together, texts), of_file):
        own = _for_solute(source, solute)
        if any(_differ(own, facts, name) for name in _OF_ONE_BED):
            own = {name: amount for name, amount in own.items() if name not in _OF_ONE_BED}
        facts = own | facts
    options = _for_solute(given, solute)
    facts, remarks = _without_unitless(facts, options)
    for name in (name for name in options if _differ(options, facts, name) and facts[name].unit):
        template = "The table states its own {words}, which was used in place of the one that was given."
        remarks.append(Message("stated_twice", template, words=FACTS[name].words))
    _check(facts := options | facts)
    conditions = draft.conditions | _conditions([*draft.labels, *block.titles, *sheet])
    return Settled(facts, solute, frozenset(conditions), remarks)


def lacking(code: str, template: str, *names: str, **values: object) -> Message:
    """A message that ends in how to give these facts."""
    return Message(code, template, Remedy.STATE_BED, constants={name: FACTS[name].example for name in names}, **values)
