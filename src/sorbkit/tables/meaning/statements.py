"""What a title or a note states, as in `Pb on BC300 at 25 °C (m = 0.1 g, V = 50 mL, pH 5)`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, is_label
from sorbkit.chemistry.ions import IONS
from sorbkit.chemistry.symbols import is_anion
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.system.text import tidy
from sorbkit.tables.meaning.headers import is_weak, key, meaning, name_and_unit
from sorbkit.tables.meaning.unitless import COOLEST_FURNACE, FREEZING_KELVIN, HOTTEST_FLASK
from sorbkit.tables.meaning.vocabulary import mentions_coexisting, mentions_other_step

# A longer text is prose, in which a number may be anything.
_LONGEST = 300
_CACHED_TEXTS = 4096
# A quantity's name has at most this many words, and a unit this many.
_NAME_WORDS, _UNIT_WORDS = 4, 3
_NUMBER = re.compile(r"(?:(?<![A-Za-z\d.,/^-])|(?<=pH)|(?<=, ))\d+(?:[.,]\d+)?(?![\d])(?: ?± ?[\d.]+)?")
# One of a list or a range is no constant.
_MORE_BEFORE = re.compile(r"(?<![A-Za-z\d])[\d.]+ ?([-–~,/]|and|to|or) ?$|[<>≤≥] ?$")
_MORE_AFTER = re.compile(r" ?([-–~,/]|and|to|or) ?\d+(\.\d+)?")
_OF_PYROLYSIS = re.compile(r"pyroly|carboni[sz]|calcin|热解|炭化", re.IGNORECASE)
# What a value with no name must be, by its unit; the first that fits. A dose is not given in mg/L.
_BY_UNIT = ("temperature", "time", "c0", "dose", "stirring_speed", "mass", "volume")
_DILUTED = re.compile(
    r"(?i)(?P<before>\d+)[- ]?(fold|times|[x×]) dilut\w+|"
    r"(diluted|稀释) ?(1 ?: ?)?(?P<after>\d+) ?(-?fold|times|[x×倍])?"
)
_BASES = "|".join(sorted({basis for ion in IONS.values() for basis in ion.bases}))
_BASIS = re.compile(rf"\bas (?P<named>{_BASES})(?![\w-])|\bin mg[ -]?(?P<in_unit>{_BASES}) ?/ ?L")
_LABEL = re.compile(r"(?:^|[;,|]) ?(?P<name>[^;,|:=]+?) ?[:=] ?(?P<value>[^;,|:=]+)(?=$|[;,|])")


@dataclass(frozen=True)
class Statements:
    """The `constants` of a text, by a header for each, and the `rest` of it."""

    constants: dict[str, str]
    rest: str


def may_be_constant(header: str) -> bool:
    """Whether it names something that may hold for a whole block. A bare letter is more often a fitted parameter."""
    found = meaning(header)
    if not found or found.strange or is_weak(header) or (len(key(header)) == 1 and not found.unit):
        return False
    return GLOSSARY[found.quantity].role in (*INPUT_ROLES, "identity") or found.quantity in ("basis", "dilution")


def _unit_after(text: str) -> str:
    """The unit with which a text starts, with any space before it."""
    ends = [word.end() for word in re.finditer(r"[^\s,;:=()\[\]_|]+", text)][:_UNIT_WORDS]
    spelled = (text[:end].rstrip(".") for end in reversed(ends))
    return next((unit for unit in spelled if re.match(r" ?[^\W\d_]| ?[°%]", unit) and is_unit(unit)), "")


def _named(before: str, unit: str) -> tuple[str, int] | None:
    """The header that the words before a value give it, and where they start."""
    words = re.sub(r"(\s*([:=]|\b(of|was|is)\b))*[\s_]*$", "", before)
    starts = [word.start() for word in re.finditer(r"[^\s,;:=()_|]+", words)][-_NAME_WORDS:]
    for start in (at for at in starts if words[at:].count("(") == words[at:].count(")")):
        header = f"{words[start:]} ({unit.strip()})" if unit else words[start:]
        found = meaning(header)
        is_set_equal = bool(re.search(r"[:=]\s*$", before))
        is_number = found and may_be_constant(header) and not is_label(found.quantity)
        if found and is_number and (found.unit or is_set_equal or found.quantity in ("ph", "cycle")):
            return header, start
    return None


def _named_t(before: str, value: str, unit: str) -> tuple[str, int] | None:
    """`T = 35` and `T = 308` are the temperature of liquid water, in the one unit that makes it so."""
    symbol, number = re.search(r"\bT ?= ?$", before), float(value.replace(",", "."))
    in_unit = "°C" if number < HOTTEST_FLASK else "K" if 0 < number - FREEZING_KELVIN < HOTTEST_FLASK else None
    return (f"Temperature ({in_unit})", symbol.start()) if symbol and in_unit and not unit else None


def _by_unit(unit: str) -> str | None:
    """The quantity that a value with no name is."""
    for name in _BY_UNIT:
        parsed = parse_unit(unit, str(GLOSSARY[name].dimension))
        is_dose = name == "c0" and parsed and parsed.factor > 1
        if parsed and not (parsed.molar or is_dose or parsed.symbol in ("s", "d", "°F")):
            return name
    return None


def is_furnace(number: str, unit: str) -> bool:
    parsed = parse_unit(unit, "temperature")
    return bool(parsed and float(number.replace(",", ".")) + parsed.offset >= COOLEST_FURNACE)


def _closed_up(text: str) -> str:
    """A text without the commas and brackets that its constants have left behind."""
    if is_anion(text.strip()):
        return text.strip()
    text = re.sub(r"[(\[][\s,;=]*[)\]]", " ", text)
    return re.sub(r"( (at|with|and|for))+$", "", " ".join(text.split()).strip(" ,;:=_-"))


@lru_cache(maxsize=_CACHED_TEXTS)
def statements(text: str, *, bare: bool) -> Statements:
    """The constants in a text. With `bare`, as in a title, a value needs only its unit: `25 °C`, `2 g/L`.

    A quantity that is named with two different values is no constant.
    """
    text = tidy(text)
    if len(text) > _LONGEST:
        return Statements({}, text)
    named: list[tuple[str, str]] = []
    unnamed: list[tuple[str, str]] = []
    spans, done, of_furnace = [], 0, bool(_OF_PYROLYSIS.search(text))
    for label in _LABEL.finditer(text):
        if may_be_constant(label["name"]) and (found := meaning(label["name"])) and is_label(found.quantity):
            named.append((label["name"], label["value"].strip()))
            spans.append(label.span())
    if diluted := _DILUTED.search(text):
        named.append(("Dilution factor", diluted["before"] or diluted["after"]))
        spans.append(diluted.span())
    if basis := _BASIS.search(text):
        named.append(("Basis", basis["named"] or basis["in_unit"]))
        spans += [basis.span()] if basis["named"] else []
    for number in _NUMBER.finditer(text):
        before, after = text[done : number.start()], text[number.end() :]
        more = _MORE_AFTER.match(after)
        # A pH has no unit, so one in `pH 5, 25 °C` shows that this is no list.
        ends_list = more and re.search(r"pH\W*$", before) and _unit_after(after[more.end() :])
        if number.start() < done or _MORE_BEFORE.search(before) or (more and not ends_list):
            continue
        unit, value = _unit_after(after), number[0].partition("±")[0].strip()
        end = number.end() + len(unit)
        if mentions_other_step(re.split(r"[,;]|\. ", text[: number.start()])[-1]):
            continue
        if found_name := _named(before, unit) or _named_t(before, value, unit):
            named.append((found_name[0], value))
            spans.append((done + found_name[1], end))
        elif bare and parse_unit(unit, "molarity") and unit.endswith("M") and mentions_coexisting(text):
            unnamed.append((f"{GLOSSARY['competing_concentration'].label} ({unit.strip()})", value))
            spans.append((number.start(), end))
        elif bare and unit and (quantity := _by_unit(unit)) and not mentions_other_step(text):
            of_furnace |= is_furnace(value, unit)
            if is_furnace(value, unit) or (of_furnace and quantity == "time"):
                quantity = f"pyrolysis_{quantity}"  # and it stays in the text, as part of a material's name
            else:
                spans.append((number.start(), end))
            unnamed.append((f"{GLOSSARY[quantity].label} ({unit.strip()})", value))
        else:
            continue
        done = end
    rest = list(text)
    for start, end in spans:
        rest[start:end] = " " * (end - start)
    return Statements(agreed(named, fallback=unnamed), _closed_up("".join(rest)))


def agreed(stated: list[tuple[str, str]], fallback: list[tuple[str, str]] | None = None) -> dict[str, str]:
    """One header and value for each quantity on which the statements agree; from the `fallback` for the others."""
    constants: dict[str, str] = {}
    settled: set[str] = set()
    for pairs in (stated, fallback or []):
        by_quantity: dict[str, list[tuple[str, str]]] = {}
        for header, value in pairs:
            found = meaning(header)
            by_quantity.setdefault(found.quantity if found else header, []).append((header, value))
        for quantity, own in by_quantity.items():
            header, value = own[0]
            # 25 °C and 298 K may both be given.
            rivals = {other for its, other in own if name_and_unit(its)[1] == name_and_unit(header)[1]}
            if quantity not in settled and len(rivals) == 1:
                constants[header] = value
        settled |= set(by_quantity)
    return constants
