"""What stands over a column, taken apart: `qe (mg/g)` under `BC300` is a quantity, and a tag that says whose it is."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

from sorbkit.chemistry.glossary import MEASUREMENTS
from sorbkit.chemistry.units import is_unit
from sorbkit.system.text import tidy
from sorbkit.tables.meaning.headers import is_bookkeeping, is_outcome, meaning, name_and_unit, quantity_of
from sorbkit.tables.meaning.vocabulary import Statistic, is_step, mentions_fit, replicate_number, statistic

RESULTS = (*MEASUREMENTS, "absorbance")
# These may stand beside a result in each group of columns.
_WITH_TAGS = (*RESULTS, "c0", "time", "dose", "mass", "ph")
_SPREADS = (Statistic.SD, Statistic.ERROR, Statistic.SPREAD)
# A longer header is a sentence, and trying every way to cut it would be slow.
_MOST_WORDS = 16
_DASHES = ("-", "–", "—", "/")
# What the column map says of a header: a header that means the same, "" for no quantity, or None if it says nothing.
Mapped = Callable[[str], str | None]


@dataclass(frozen=True)
class Heading:
    """`header` is the column's name if it stands alone. `core` is the part that names a quantity, if any does.

    `tags` say which material, temperature or the like it is of. `replicate` counts from 1.
    """

    header: str
    core: str | None = None
    tags: tuple[str, ...] = ()
    replicate: int | None = None
    statistic: Statistic | None = None
    is_fitted: bool = False
    is_mapped: bool = False

    @property
    def quantity(self) -> str | None:
        return quantity_of(self.core) if self.core else None

    @property
    def is_result(self) -> bool:
        """Whether it holds measured results, or their means."""
        return self.quantity in RESULTS and not self.is_fitted and self.statistic in (None, Statistic.MEAN)


def join(upper: str, lower: str) -> str:
    """Of two header rows, `Pyrolysis` over `Temperature` is one name; `Conditions` over `pH` is only a group."""
    if not upper or not lower or upper == lower or tidy(lower) in _DASHES:
        return upper or lower
    unit = lower.strip("()[]（）")
    if unit != lower or (is_unit(unit) and not unit.isdecimal() and not (meaning(lower) and not meaning(upper))):
        if re.fullmatch(r"[(\[].*[)\]]", tidy(lower)) or is_unit(unit):
            return upper if name_and_unit(upper)[1] == tidy(unit) else f"{upper} ({unit})"
    if re.search(r"pyroly|carboni[sz]|production|preparation|热解|制备", upper, re.IGNORECASE):
        found = meaning(lower)
        joined = [text for text in (f"Pyrolysis {lower}", f"热解{lower}") if meaning(text)]
        if found and found.quantity in ("time", "temperature") and joined:
            return joined[0]
    if lower.casefold() == "ph" and re.search(
        r"(biochar|material|adsorbent).*(propert|charact)|生物炭(理化)?性质", upper, re.IGNORECASE
    ):
        return "Biochar pH"
    for both in (f"{upper} {lower}", f"{upper} ({lower})"):
        if (found := meaning(both)) and not found.strange and not (found.solute and meaning(lower)):
            return both
    return lower


def _plainly(text: str, among: tuple[str, ...]) -> bool:
    found = meaning(text)
    return bool(found and found.quantity in among and not found.strange and not found.solute)


def cut(text: str, among: tuple[str, ...] = _WITH_TAGS) -> tuple[str, list[str]] | None:
    """A header's words that name one of these quantities, with its unit; and what stands before and after them."""
    name, unit = name_and_unit(text)
    if not is_unit(unit):
        inner = next((part for part in re.finditer(r"[(\[]([^()\[\]]+)[)\]]", tidy(text)) if is_unit(part[1])), None)
        name, unit = (tidy(text).replace(inner[0], " "), inner[1]) if inner else (tidy(text), "")
    name = re.sub(r"(?i)\b(c[eft]|q[et]?|abs)(?=[1-9]\b)", r"\1 ", name)
    words = list(re.finditer(r"(?:[^\s_,()\[\]]|(?<=\w)\([IV]+\))+", name))
    spans = [(first, last) for first in range(len(words)) for last in range(first, len(words))]
    for first, last in sorted(spans if len(words) <= _MOST_WORDS else [], key=lambda span: span[0] - span[1]):
        core = name[words[first].start() : words[last].end()].strip("-") + (f" ({unit})" if unit else "")
        if _plainly(core, among):
            around = name[: words[first].start()], name[words[last].end() :]
            return core, [tag for part in around if (tag := _trimmed(part))]
    return None


def _trimmed(text: str) -> str:
    text = re.sub(r"^(at|for|of|on|by|with) ", "", text.strip(" _,-–:"))
    text = text[1:-1] if re.fullmatch(r"[(\[][^()]*[)\]]", text) else text
    return text.strip("()") if text.count("(") != text.count(")") else text


def _with_tag(heading: Heading, tag: str) -> Heading:
    """A tag may turn out to be a statistic, a replicate's number or a fit, or to end in one."""
    if kind := statistic(tag):
        return replace(heading, statistic=kind)
    if (number := replicate_number(tag)) and not (tag.isdecimal() and number > _MOST_WORDS) and tag not in "ABC":
        return replace(heading, replicate=number)
    if (parts := re.fullmatch(r"(.+?)[ _]+(\S+)", tag)) and heading.core:
        if statistic(parts[2]) or (re.match("(?i)r", parts[2]) and replicate_number(parts[2])):
            return _with_tag(_with_tag(heading, parts[1]), parts[2])
    return replace(heading, tags=(*heading.tags, tag))


def heading_of(lines: list[str], mapped: Mapped) -> Heading:
    """The heading of a column, from the texts over it, top first."""
    lines = list(dict.fromkeys(filter(None, lines)))
    header = reduce(lambda lower, upper: join(upper, lower), reversed(_with_units(lines)), "")
    lines, said = _with_units(lines), mapped(header)
    if said == "":
        return Heading(header, is_mapped=True)
    found = meaning(header)
    parts = None if found and not found.strange and not found.solute else cut(header)
    heading, tags = Heading(header), [line for line in lines if line not in header]
    if parts and not any(map(is_step, parts[1])) and (_is_variant(parts[1]) or not is_outcome(header)):
        heading, tags = replace(heading, core=parts[0]), tags + parts[1]
    elif said or (found and not found.strange):
        heading = replace(heading, core=header if found else None)
        tags += [] if found else [header]
    elif upper := next(filter(None, (cut(line, RESULTS) for line in reversed(tags))), None):
        if is_step(header):  # `Exp.` beside `Langmuir` is the result itself
            return Heading(upper[0], upper[0], tuple(line for line in tags if not cut(line, RESULTS)))
        if not (is_outcome(header) or is_bookkeeping(header)) or _is_variant([header]):
            heading = replace(heading, core=upper[0])
            tags = [*(line for line in tags if not cut(line, RESULTS)), *upper[1], header]
    elif _is_variant([header]):
        tags.append(header)
    if said:
        heading = replace(heading, core=said, is_mapped=True)
    heading = reduce(_with_tag, with_axes(tags), heading)
    is_fitted = any(mentions_fit(tag) for tag in heading.tags if tag in header or tag == lines[-1])
    return replace(heading, is_fitted=is_fitted and not said)


def _is_variant(tags: list[str]) -> bool:
    """Whether these make a result a fitted one, a statistic or a replicate, rather than part of a formula."""
    words = [word for tag in tags for word in (tag, *re.split("[ _]", tag)[-1:])]
    return any(statistic(word) or mentions_fit(word) or replicate_number(word) for word in words)


def _with_units(lines: list[str]) -> list[str]:
    """A unit in a row of its own belongs to the line above it."""
    if len(lines) > 1 and (joined := join(*lines[-2:])).startswith(lines[-2]) and not joined.endswith(f" {lines[-1]}"):
        return [*lines[:-2], joined]
    return lines


def with_axes(tags: list[str]) -> list[str]:
    """`Temperature (°C)` over `25` is one tag."""
    joined: list[str] = []
    for tag in tags:
        if joined and quantity_of(joined[-1]) and not quantity_of(tag):
            joined[-1] += f" = {tag}"
        else:
            joined.append(tag)
    return joined


def is_spread(heading: Heading) -> bool:
    return heading.statistic in _SPREADS


def stacked(rows: list[list[str]]) -> list[list[str]]:
    """For each column, the texts over it. A group's name holds to its right, as far as there are headers below it."""
    filled = [list(row) for row in rows]
    for at, row in enumerate(filled[:-1]):
        for column in range(1, len(row)):
            starts_group = any(upper[column] != upper[column - 1] for upper in filled[:at])
            if not row[column] and any(lower[column] for lower in rows[at + 1 :]) and not starts_group:
                row[column] = row[column - 1] if any(lower[column - 1] for lower in rows[at + 1 :]) else ""
    return [list(lines) for lines in zip(*filled, strict=True)]
