"""What stands over a column, taken apart: `qe (mg/g)` under `BC300` is a quantity, and a tag that says whose it is."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

from sorbkit.chemistry.glossary import DESORPTION, GLOSSARY, MEASUREMENTS, is_label
from sorbkit.chemistry.symbols import is_anion
from sorbkit.chemistry.units import is_unit
from sorbkit.system.text import tidy
from sorbkit.tables.meaning.headers import (
    bracketed,
    is_bookkeeping,
    is_outcome,
    key,
    meaning,
    name_and_unit,
    quantity_of,
)
from sorbkit.tables.meaning.statements import statements
from sorbkit.tables.meaning.vocabulary import Statistic, is_blank, is_step, mentions_fit, numbered, statistic

RESULTS = (*MEASUREMENTS, "absorbance")
# These may stand beside a result in each group of columns.
_WITH_TAGS = (*RESULTS, *DESORPTION, "c0", "time", "dose", "mass", "ph")
# A longer header is a sentence, and trying every way to cut it would be slow.
_MOST_WORDS = 16
_DASHES = ("-", "–", "—", "/")
# Origin puts these over its columns.
_DESIGNATION = re.compile(r"[A-Z]{1,2}\d* ?\([XYZ]\w*(Er±)?\)")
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


def _is_unit_of(upper: str, lower: str) -> bool:
    """`C` is carbon under a group's name, and a unit under `Temperature`."""
    if re.fullmatch(r"[(\[][^()\[\]]*[)\]]", tidy(lower)):
        return True
    if is_unit(own := bracketed(upper)[1]):
        return key(own) == key(lower)
    names_quantity = meaning(lower) and "/" not in lower and lower != "mg"
    return is_unit(lower) and not lower.isdecimal() and not (names_quantity and not meaning(upper))


def join(upper: str, lower: str) -> str:
    """Of two header rows, `Pyrolysis` over `Temperature` is one name; `Conditions` over `pH` is only a group."""
    if not upper or not lower or upper == lower or tidy(lower) in _DASHES:
        return upper or lower
    if _is_unit_of(upper, lower):
        unit = lower.strip("()[]（）")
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
    if (found := meaning(f"{upper} {lower}")) and found.solute and not cut(upper) and not cut(lower):
        return f"{upper} {lower}"
    for both in (f"{upper} {lower}", f"{upper} ({lower})"):
        if (found := meaning(both)) and found.is_plain and not bracketed(upper)[1]:
            return both
    return lower


def _plainly(text: str, among: tuple[str, ...]) -> bool:
    found = meaning(text)
    return bool(found and found.quantity in among and found.is_plain)


def cut(text: str, among: tuple[str, ...] = _WITH_TAGS) -> tuple[str, list[str]] | None:
    """A header's words that name one of these quantities, with its unit; and what stands before and after them."""
    name, unit = name_and_unit(text)
    if not is_unit(unit):
        inner = next((part for part in re.finditer(r"[(\[]([^()\[\]]+)[)\]]", tidy(text)) if is_unit(part[1])), None)
        name, unit = (tidy(text).replace(inner[0], " "), inner[1]) if inner else (tidy(text), "")
    name = re.sub(r"(?i)\b(c[eft]|q[et]?|abs|^m)(?=[1-9]\b)", r"\1 ", name)
    words = list(re.finditer(r"(?:[^\s_,()\[\]]|(?<=\w)\([IV]+\))+", name))
    spans = [(first, last) for first in range(len(words)) for last in range(first, len(words))]
    for first, last in sorted(spans if len(words) <= _MOST_WORDS else [], key=lambda span: span[0] - span[1]):
        core = name[words[first].start() : words[last].end()].strip("-") + (f" ({unit})" if unit else "")
        is_molarity = words[first][0] == "M" and first and words[first - 1][0][-1].isdigit()  # `0.1 M HCl` is no mass
        if _plainly(core, among) and not is_molarity:
            around = name[: words[first].start()], name[words[last].end() :]
            return core, [tag for part in around if (tag := _trimmed(part))]
    return None


def _trimmed(text: str) -> str:
    if is_anion(bare := text.strip(" _,:()")):
        return bare
    text = re.sub(r"^(at|for|of|on|by|with) ", "", text.strip(" _,-–:"))
    text = text[1:-1] if re.fullmatch(r"[(\[][^()]*[)\]]", text) else text
    return text.strip("()") if text.count("(") != text.count(")") else text


def with_tag(heading: Heading, tag: str) -> Heading:
    """A tag may turn out to be a statistic, or to end in one."""
    if kind := statistic(tag):
        return replace(heading, statistic=kind)
    parts = re.fullmatch(r"(.+?)[ _]+(\S+)", tag) if heading.core else None
    if parts and statistic(parts[2]):
        return with_tag(with_tag(heading, parts[1]), parts[2])
    return replace(heading, tags=(*heading.tags, tag))


def is_setting(text: str) -> bool:
    """Whether a header is all constants, as `pH 5` or `25 °C` is."""
    stated = statements(text, bare=True)
    return bool(stated.constants) and not stated.rest


def may_be_label(header: str) -> bool:
    """Over results, `Biochar` or `Mg` names a material, though alone it would name a quantity."""
    found = meaning(header)
    if not found or found.strange:
        return not (is_outcome(header) or is_blank(header)) or _is_variant([header])
    return is_label(found.quantity) or (GLOSSARY[found.quantity].role == "property" and not found.unit)


def _under_a_result(header: str, above: list[str]) -> tuple[str, list[str]] | None:
    """The core and the tags of a header such as `BC300` or `Trial 1`, which stands under the name of a result."""
    for line in reversed(above):
        if parts := cut(line, RESULTS):
            others = [own for own in above if own != line]
            if is_step(header):  # `Exp.` beside `Langmuir` is the result itself
                return parts[0], others
            is_tag = may_be_label(header) and (numbered(header) or not is_bookkeeping(header))
            return (parts[0], [*others, *parts[1], header]) if is_tag else None
    return None


def _core_and_tags(header: str, above: list[str]) -> tuple[str | None, list[str]]:
    found = meaning(header)
    parts = None if (found and found.is_plain) or is_setting(header) else cut(header)
    if parts and not any(map(is_step, parts[1])) and (_is_variant(parts[1]) or not is_outcome(header)):
        return parts[0], above + parts[1]
    if under := _under_a_result(header, above):
        return under
    if found and not found.strange and not is_setting(header):
        return header, above
    return None, above + [header] * bool(statistic(header))


def heading_of(lines: list[str], mapped: Mapped) -> Heading:
    """The heading of a column, from the texts over it, top first."""
    lines = _with_units([line for line in dict.fromkeys(lines) if line and not _DESIGNATION.fullmatch(line)])
    header = reduce(lambda lower, upper: join(upper, lower), reversed(lines), "")
    if (said := mapped(header)) == "":
        return Heading(header, is_mapped=True)
    core, tags = _core_and_tags(header, lines[:-1] if lines[-1:] == [header] else lines[:-2])
    if said:
        core, tags = said, tags if core or header in tags or meaning(header) else [*tags, header]
    header = core if core and is_step(header) and not said else header
    return reduce(with_tag, with_axes(tags), Heading(header, core, is_mapped=bool(said)))


def _is_variant(tags: list[str]) -> bool:
    """Whether these make a result a fitted one, a statistic or a replicate, rather than part of a formula."""
    words = [word for tag in tags for word in (tag, *re.split("[ _]", tag)[-1:])]
    return any(statistic(word) or mentions_fit(word) or numbered(word) for word in words)


def _with_units(lines: list[str]) -> list[str]:
    """A unit in a row of its own belongs to the line above it."""
    joined: list[str] = []
    for line in lines:
        is_unit_row = joined and (_is_unit_of(joined[-1], line) or tidy(line) in _DASHES)
        joined[-1:] = [join(joined[-1], line)] if is_unit_row else [*joined[-1:], line]
    return joined


def with_axes(tags: list[str]) -> list[str]:
    """`Temperature (°C)` over `25` is one tag."""
    joined: list[str] = []
    for tag in tags:
        if joined and quantity_of(joined[-1]) not in (None, *RESULTS) and not quantity_of(tag):
            joined[-1] += f" = {tag}"
        else:
            joined.append(tag)
    return joined


def stacked(rows: list[list[str]]) -> list[list[str]]:
    """For each column, the texts over it. A group's name holds to its right, as far as there are headers below it."""
    filled = [list(row) for row in rows]
    for at, row in enumerate(filled[:-1]):
        for column in range(1, len(row)):
            starts_group = any(upper[column] != upper[column - 1] for upper in filled[:at])
            if not row[column] and any(lower[column] for lower in rows[at + 1 :]) and not starts_group:
                row[column] = row[column - 1] if any(lower[column - 1] for lower in rows[at + 1 :]) else ""
    return [list(lines) for lines in zip(*filled, strict=True)]
