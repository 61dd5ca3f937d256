"""The facts of a bed within a title, a header or a note: `Q = 5 mL/min`, `bed height 10 cm`, or just `10 cm`."""

import re

from sorbkit.chemistry.units import Unit
from sorbkit.system.text import tidy
from sorbkit.tables.column_runs.facts import (
    FACTS,
    LONGEST,
    WORD,
    Amount,
    Stated,
    amount_of,
    c0_of,
    fact_named,
    fact_of,
    solute_named,
    typed_amount,
    unit_of,
)
from sorbkit.tables.meaning.headers import key
from sorbkit.tables.meaning.vocabulary import mentions_other_step

# The tube may be longer than its bed, so this counts only where the bed's own height is not stated.
_OF_THE_TUBE = re.compile(r"column(height|length)|柱长")
# What a value with no name is, by its unit.
_BY_UNIT = ("flow", "c0", "mass", "height")
# A value after such a word is of something else than the bed or its feed.
_OF_SOMETHING_ELSE = re.compile(
    r"particle|grain|size|mesh|sand|wool|bead|gravel|layer|tub(e|ing)|limit|standard|detect|lo[dq]|"
    r"breakthrough (at|conc)|\bc[be]\b|cuvette|path|wavelength|nacl|nano3|kcl|cacl2|ionic|background|humic|"
    r"\bn2\b|gas|粒径",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![A-Za-z\d.,/^])(?<![A-Za-z]-)-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?(?: ?± ?[\d.]+)?")
_RUN_TOGETHER = re.compile(r"(?<![A-Za-z\d])([HZLQDm])(?=\d+(?:\.\d+)? ?(?:cm|mm|m[lL]|g))")
_IN_A_LIST = re.compile(r"(?<![A-Za-z\d])[\d.]+ ?([-–~/]|and|to|or) ?$|(^|[:=(] ?)([\d.]+, )+$|[<>≤≥] ?$")
# A shorter length (cm) with no name is that of a grain, or of a filter's pores.
_LOWEST_BED = 0.5
# A name, and a unit, has at most this many words.
_NAME_WORDS, _UNIT_WORDS = 5, 3


def _units_after(text: str) -> list[str]:
    """The ways in which a text may start with a unit, the longest first."""
    if not re.match(r" ?([^\W\d_]|%)", text):
        return [""]
    return [*(text[: word.end()].rstrip(".") for word in reversed(list(WORD.finditer(text))[:_UNIT_WORDS])), ""]


def _name_before(before: str, spelling: str) -> tuple[str, Unit | None, int] | None:
    """The fact that the words before a value name, its unit, and where they start."""
    words = re.sub(r"(\s*([:=：]|\b(of|was|is)\b))*[\s_]*$", "", before)
    if words.endswith((",", ";")):  # they end another statement
        return None
    for start in [word.start() for word in WORD.finditer(words)][-_NAME_WORDS:]:
        found = fact_named(words[start:], spelling) if spelling else fact_of(words[start:])
        if found and (spelling or found[1] or found[0] == "porosity" or words != before.rstrip()):
            return *found, start
    return None


def _unnamed(clause: str, number: float, spelling: str, after: str) -> tuple[str, Unit | None, int] | None:
    """What a value is by its unit, and by any word after it. Its name starts where the value does."""
    following = WORD.match(after.lstrip().removeprefix("in ").removeprefix("of "))
    if _OF_SOMETHING_ELSE.search(f"{clause} {following[0] if following else ''}") or mentions_other_step(clause):
        return None
    if following and len(following[0]) > 1 and (named := fact_named(following[0], spelling)):
        return *named, len(clause)
    fact = next((name for name in _BY_UNIT if unit_of(spelling, FACTS[name].dimension)), None)
    unit = unit_of(spelling, FACTS[fact].dimension) if fact else None
    if not fact or not unit or unit.symbol == "g/L":  # that is a dose
        return None
    is_a_reagent = unit.molar and following and not solute_named(following[0])  # `0.1 M HCl`
    if is_a_reagent or (fact == "height" and number * unit.factor < _LOWEST_BED):
        return None
    last = clause.replace("=", " ").replace(":", " ").split()[-1:]
    return c0_of(solute_named(last[0])) if fact == "c0" and last else fact, unit, len(clause)


def stated_in(text: str) -> tuple[Stated, str]:
    """The facts that a title, a header or a name with its value states, and the rest of the text.

    Examples
    --------
    >>> facts, rest = stated_in("BC500, 0.1 m, Q = 0.3 L/h")
    >>> {name: round(amount.value, 6) for name, amount in facts.items()}, rest
    ({'flow': 5.0, 'height': 10.0}, 'BC500')
    """
    text = _RUN_TOGETHER.sub(r"\1 ", tidy(text))
    named: dict[str, set[Amount]] = {}
    unnamed: dict[str, set[Amount]] = {}
    rest, done = "", 0
    for number in _NUMBER.finditer(text if len(text) <= LONGEST else ""):
        before, after = text[done : number.start()], text[number.end() :]
        typed = typed_amount(number[0], "none")
        if not typed or number.start() < done or _IN_A_LIST.search(before):
            continue
        clause = re.split(r"[,;，；]|\. ", before)[-1]
        value = typed.value
        for spelling in _units_after(after):
            found = _name_before(before, spelling)
            is_named = bool(found) and not (found and _is_of_something_else(before, found[2]))
            if not is_named:
                found = _unnamed(clause, value, spelling, after[len(spelling) :]) if spelling else None
            if found:
                is_sure = is_named and not _OF_THE_TUBE.search(key(clause))
                (named if is_sure else unnamed).setdefault(found[0], set()).add(amount_of(value, found[1]))
                rest += before[: found[2]] if is_named else before
                done = number.end() + len(spelling)
                break
    facts = {name: own.pop() for name, own in (*named.items(), *_others(unnamed, named)) if len(own) == 1}
    rest = re.sub(r"[(\[][\s,;=]*[)\]]", " ", rest + text[done:])
    return facts, " ".join(rest.split()).strip(" ,;:=_-")


def _others(unnamed: dict[str, set[Amount]], named: dict[str, set[Amount]]) -> list[tuple[str, set[Amount]]]:
    return [(name, amounts) for name, amounts in unnamed.items() if name not in named]


def _is_of_something_else(before: str, start: int) -> bool:
    """Whether a name is the end of another, as `diameter` is of `particle diameter`."""
    return bool(_OF_SOMETHING_ELSE.search(re.split(r"[,;:，；(]|\. ", before[:start])[-1]))
