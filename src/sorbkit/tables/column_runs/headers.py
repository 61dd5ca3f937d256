"""What the header over a column of a run's table means."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from sorbkit.chemistry.units import Unit, is_unit
from sorbkit.system.text import tidy
from sorbkit.tables.column_runs.facts import Stated, fact_of, solute_in, unit_of
from sorbkit.tables.column_runs.statements import stated_in
from sorbkit.tables.meaning.headers import bracketed, is_bookkeeping, key, quantity_of, splits
from sorbkit.tables.meaning.vocabulary import SPREADS, mentions_fit, numbered, statistic


class Role(Enum):
    TIME = auto()
    CLOCK = auto()  # a time of day or a date, whose zero is not the run's
    VOLUME = auto()
    BED_VOLUMES = auto()
    OUTLET = auto()
    REMOVAL = auto()
    FACT = auto()
    LABEL = auto()
    CONDITION = auto()  # anything else that may tell one run from another, such as the pH
    UNNAMED = auto()  # an outlet, if no other column is one: `5 cm`, `BC500`
    OTHER = auto()


AXES = (Role.TIME, Role.CLOCK, Role.VOLUME, Role.BED_VOLUMES)
# The units of an outlet that is given as a share of the feed.
SHARE, PERCENT = Unit("C/C0"), Unit("% of C0", 0.01)

_SHARE = re.compile(
    r"(?<![a-z])c[ _]?\(?(t|e|f|eff\w*|out\w*)?\)? ?(/|_|over|÷) ?c[ _]?(0|o|in\w*|i|feed)(?![a-z])|"
    r"(relative|normali[sz]ed|dimensionless) (effluent |outlet )?conc\w*|breakthrough (ratio|fraction)|"
    r"^breakthrough(?= ?\(?%)|相对浓度|穿透率",
    re.IGNORECASE,
)
_OUTLET = re.compile(
    r"(?<![a-z])(effluent|outlet|outflow|eluate|out|efluente|salida|saída|sortie|ablauf\w*|residual|final|conc\w*\.?|"
    r"konzentration|c[ _]?(t|e|f|eff|out)?(\(t\))?)(?![a-z0-9])|出水|出口|流出液?|浓度",
    re.IGNORECASE,
)
_WORKED_OUT = re.compile(
    r"(?<![a-z])(ln|log\w*|yan|clark|bohart|adams|c_?ads?|adsorbed|removed)(?![a-z])|1 ?[-−] ?\(?c|c[0oi] ?[-−/] ?c",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"((elapsed|run|running|service|operati\w+|sampling|flow|column|cumulative)?time(t|elapsed)?|运行时间)"
)
_CLOCK = re.compile(r"date(and|/)?(time)?|timestamp|timeofday|clock(time)?|datum|uhrzeit|fecha|日期(时间)?|时刻")
_DAY_FRACTION = re.compile(r"dayfraction|fractionof(a)?day")
_VOLUME = re.compile(
    r"(cumulative|cum|total|treated|effluent|throughput|eluted|outlet|water)*(volume[ns]?|vol|v|throughput)"
    r"(of)?(treated|passed|effluent|water|eff|ef|t|e|v)*|(累[计积]|出水|流出液?|处理|过柱)*(体积|水量)"
)
_BED_VOLUMES = re.compile(
    r"(n|no|number|throughput|treated)?(of)?(bvs?|bedvolumes?)(treated|bv)?|v/vb|床体积数?|柱体积数?"
)
_LABEL = re.compile(
    r"(run|column|col|bed|exp|experiment|test|trial|series|rep|replicate|file|sheet|柱)?(id|no|name|label|号)?"
)
_LABELS = ("material", "solute", "series", "cycle", "feedstock", "modification")
_CONDITIONS = ("ph", "temperature", "particle_size", "competing_ion", "competing_concentration")
# What a logger or an analyst records beside the outlet.
_READINGS = re.compile(r"pressure|volt|conductiv|turbid|head ?loss|\b(ph|ec|orp|do|area)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """`fact` is the one that a FACT column holds. `stated` are those in the header itself, and `tag` is all that tells
    it from a neighbour of the same role. An outlet `is_named` if words say so, and not its unit alone."""

    text: str
    role: Role
    unit: Unit | None = None
    fact: str = ""
    tag: str = ""
    stated: Stated = field(default_factory=dict)
    is_named: bool = False

    @property
    def solute(self) -> str | None:
        return solute_in(self.tag)


def share_unit(text: str) -> Unit | None:
    """Whether a header, a title or an option speaks of C/C0."""
    if _SHARE.search(text := tidy(text)):
        return PERCENT if re.search(r"(?<![\d ])%|(?<!\d) %|[x×*] ?100", text) else SHARE
    return PERCENT if text == "%" else None


def _joined(lines: list[str]) -> list[str]:
    """A unit goes with the line above it, and so does a number under a name: `Bed height (cm)` over `5`."""
    joined: list[str] = []
    for line in dict.fromkeys(filter(None, map(tidy, lines))):
        if line.strip("()[]") in ("-", "–", "/") or (
            joined and joined[-1].rstrip(")]").endswith((f" {line}", f"({line}"))
        ):
            continue  # no unit, or the same one again
        if joined and re.fullmatch(r"[\d.,]+", line):
            joined[-1] += f" = {line}"
        elif joined and is_unit(line.strip("()[]")) and line not in ("C", "A", "M"):
            joined[-1] += f" ({line.strip('()[]')})"
        else:
            joined.append(line)
    return joined


def _axis(line: str) -> tuple[Role, Unit | None] | None:
    if _DAY_FRACTION.search(key(line)):
        return Role.CLOCK, unit_of("d", "time")
    if _CLOCK.fullmatch(key(bracketed(line)[0])):
        return Role.CLOCK, None
    for name, spelling in reversed(list(splits(line))):
        is_time = bool(_TIME.fullmatch(key(name))) or name.strip() == "t" or quantity_of(f"{name} (min)") == "time"
        if is_time and (unit := unit_of(spelling, "time")):
            return Role.TIME, unit
        if _VOLUME.fullmatch(key(name)) and (unit := unit_of(spelling, "volume")):
            return Role.VOLUME, unit
        if (_BED_VOLUMES.fullmatch(key(name)) and spelling in ("", "-")) or key(spelling) in ("bv", "bvs"):
            return Role.BED_VOLUMES, None
    if _TIME.fullmatch(key(line)) or line == "t" or quantity_of(line) == "time":
        return Role.TIME, unit_of(line, "time")
    if _VOLUME.fullmatch(key(line)):
        return Role.VOLUME, None
    unit = unit_of(line, "time") if len(line) > 1 or line == "h" else None
    return (Role.TIME, unit) if unit else None


def concentration_unit(text: str) -> tuple[Unit | None, str]:
    """The unit of concentration that a text has, and the text without it."""
    spellings = [own[0] for own in re.finditer(r"[(\[][^()\[\]]+[)\]]", text)] + [own for _, own in splits(text)][::-1]
    for spelling in filter(None, (text, *spellings)):
        if unit := unit_of(spelling.strip("()[] "), "concentration"):
            return unit, text.replace(spelling, " ")
    return None, text


def _tag(text: str) -> str:
    text = re.sub(r"[(\[][\s,%-]*[)\]]|%$|[x×*] ?100$", " ", text)
    text = " ".join(text.replace("_", " ").split()).strip(" ,;:=/-")
    return text[1:-1] if re.fullmatch(r"\([^()]*\)", text) else text


def header_of(lines: list[str]) -> Header:
    """From the texts over a column, the top one first.

    Examples
    --------
    >>> header = header_of(["Bed height (cm)", "5", "Ct/C0"])
    >>> header.role.name, header.unit.symbol, header.stated["height"].value
    ('OUTLET', 'C/C0', 5.0)
    """
    joined = _joined(lines)
    text, last = ", ".join(joined), joined[-1] if joined else ""
    read = [stated_in(line) for line in joined]
    stated = {name: amount for facts, _ in read for name, amount in facts.items()}
    rest, above = " ".join(own for _, own in read), _tag(", ".join(joined[:-1]))
    words = [rest, *re.split(r"[\s_,()]+", rest)]
    if _WORKED_OUT.search(rest) or mentions_fit(rest) or any(statistic(word) in SPREADS for word in words):
        return Header(text, Role.OTHER)
    if unit := share_unit(rest):
        return Header(text, Role.OUTLET, unit, tag=_tag(_SHARE.sub(" ", text)), stated=stated, is_named=True)
    for line in (last, read[-1][1] if read else ""):
        if axis := _axis(line):
            return Header(text, *axis, tag=above if line == last else text, stated=stated)
    if fact := fact_of(" ".join(joined)) or fact_of(last):
        return Header(text, Role.FACT, fact[1], fact[0], above, stated)
    quantity = quantity_of(last)
    if quantity == "removal":
        return Header(text, Role.REMOVAL, PERCENT, tag=above, stated=stated)
    if quantity in _LABELS or (key(last) and _LABEL.fullmatch(key(last))):
        return Header(text, Role.LABEL)
    if quantity in _CONDITIONS or _READINGS.search(rest):
        is_setting = re.search(r"pH ?=? ?\d", text) and not quantity
        if not is_setting:
            return Header(text, Role.CONDITION if quantity in _CONDITIONS else Role.OTHER)
    unit, name = concentration_unit(rest)
    has_other_unit = not unit and is_unit(bracketed(rest)[1] or "?") and bracketed(rest)[1] != "%"
    is_named = bool(_OUTLET.search(name)) and not re.search(r"\d ?°?C\b|(?i:column|run) C\b", name)
    if (quantity not in (None, "c0", "ce") and not (solute_in(rest) or key(rest) == "c")) or has_other_unit:
        return Header(text, Role.OTHER)
    if unit or is_named:
        tag = _tag(_OUTLET.sub(" ", concentration_unit(text)[1] if unit and "c0" not in stated else text))
        return Header(text, Role.OUTLET, unit or (PERCENT if "%" in rest else None), "", tag, stated, is_named)
    is_note = is_bookkeeping(text) and not (numbered(text) or stated or not text)
    return Header(text, Role.OTHER if is_note else Role.UNNAMED, tag=text, stated=stated)
