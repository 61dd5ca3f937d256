"""What can be stated of a bed and its feed, and the names and units that people give it."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

from sorbkit.chemistry.compounds import looks_organic
from sorbkit.chemistry.ions import element_weight, parse_solute
from sorbkit.chemistry.units import Unit, parse_unit
from sorbkit.system.text import tidy
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import key, splits


@dataclass(frozen=True)
class Fact:
    """`names` is a pattern for a header's `key`. Values are kept in `unit`, which an option's bare number is in too."""

    words: str
    dimension: str
    unit: str
    example: str
    names: str


_INLET = r"inlet|influent|inflow|feed|input|initial|afluente|entrada|entrée|zulauf|进水|入口|进口|初始"
_ADSORBENT = r"(ad|bio)?sorbent|(bio)?char|(activated)?carbon|gac|bc|media|resin|bed|packing"
# fmt: off
FACTS = {
    "c0": Fact("C0", "concentration", "mg/L", "50 mg/L",
               rf"({_INLET})?(concentration|浓度)?c(0|o|i|in|inf|inlet|feed)|({_INLET})(c|concentration|浓度)?|in|"
               r"(concentra\w+n|concentração)(inicial|initiale)|(zulauf|anfangs)konzentration"),
    "flow": Fact("flow", "flow", "mL/min", "5 mL/min",
                 rf"({_INLET}|volumetric|pump)?(flow(rate)?|rate)[qf]?|q|f|qv|vazão|caudal|débit|durchfluss|"
                 r"volumenstrom|(进水)?流[速量]"),
    "mass": Fact("adsorbent's mass", "mass", "g", "2 g",
                 rf"({_ADSORBENT})?(dry)?(mass|weight|amount|dose)(of)?({_ADSORBENT})?[mw]?|{_ADSORBENT}|m|w|"
                 r"massa|masa|masse|einwaage|(吸附剂|生物炭|填料)?(质量|用量|投加量)|装?填充?量"),
    "height": Fact("bed's height", "length", "cm", "10 cm",
                   r"(bed|packed|packing)?(height|depth|length)(ofbed)?[hzl]?|bed|h|z|l|altura(d[eo]l?le\w+)?|"
                   r"hauteur(d[eu]lit)?|(bett|schütt)?höhe|(床层?|填料层?|填充|柱)?高度?"),
    "diameter": Fact("bed's diameter", "length", "cm", "1.5 cm",
                     r"(bed|column)?(inner|internal|inside)?(diameter|diam?)(ofcolumn)?d?|(column)?id|d|ø|φ|"
                     r"di[aâá]metro|diamètre|(innen)?durchmesser|柱?(内径|直径)"),
    "porosity": Fact("porosity", "share", "", "0.4", r"(bed)?(porosity|voidage|voidfraction)ε?|ε|孔隙率|空隙率"),
    "dead_volume": Fact("dead volume", "volume", "mL", "60 mL", r"(dead|tubing)(volume|space)|tubing|死体积"),
    "bed_volume": Fact("bed's volume", "volume", "mL", "18 mL", r"(empty)?bedvolume|bv|vb|vbed|床层?体积"),
    "contact_time": Fact("contact time", "time", "min", "4 min", r"ebct|emptybedcontacttime(ebct)?|空床接触时间"),
    "molar_mass": Fact("molar mass", "molar_mass", "g/mol", "207.2", r"molarmass|molecularweight|mw|分子量|摩尔质量"),
    "baseline": Fact("baseline", "concentration", "mg/L", "0", r"baseline|基线"),
    "until": Fact("end of the run", "time", "min", "16 h", r"until"),
}
# fmt: on
# Without a unit, these are something else: a label, or a count of bed volumes.
_NEEDS_UNIT = re.compile(rf"{_ADSORBENT}|id|in|bv|rate|[a-z]")
# By dimension: that of `chemistry.units`, the factor to the unit used here, and further units.
_DIMENSIONS: dict[str, tuple[str, float, dict[str, float]]] = {
    "length": ("millimetres", 0.1, {"m": 100, "inch": 2.54, "inches": 2.54, "ft": 30.48, "厘米": 1}),
    "volume": ("volume", 1000, {"m3": 1e6, "litres": 1e3, "liters": 1e3}),
    "share": ("none", 1, {"%": 0.01}),
}
WORD = re.compile(r"[^\s,;:=()\[\]_|，；]+")
# A longer text is prose, in which a number or a word may be anything.
LONGEST = 400


@dataclass(frozen=True)
class Amount:
    """A `value` in its fact's unit, or in mmol/L if its `unit` as typed is molar; as typed, if it had none."""

    value: float
    unit: Unit | None


# By a fact's name. One solute's C0 is under `c0_of(solute)`.
Stated = dict[str, Amount]


def c0_of(solute: str | None) -> str:
    return f"c0 {solute}" if solute else "c0"


def unit_of(spelling: str, dimension: str) -> Unit | None:
    """A unit whose factor gives cm, mL, or else the glossary's unit."""
    shared, factor, further = _DIMENSIONS.get(dimension, (dimension, 1, {}))
    if own := further.get(tidy(spelling).strip("() ")):
        return Unit(spelling.strip(), own)
    if dimension == "length" and spelling.strip() in ("mM", "µM", "μM", "nM", "nm"):
        return None
    is_molar_in_lower_case = dimension == "concentration" and spelling.strip() in ("m", "mm", "µm", "μm", "um")
    unit = None if is_molar_in_lower_case else parse_unit(spelling, shared)
    return unit and replace(unit, factor=unit.factor * factor)


def solute_named(text: str) -> str | None:
    """The solute that a whole text names, in one spelling for `Pb`, `Pb2+` and `lead`."""
    text = text.strip(" ,;:-")
    if len(text) <= 2 and text.islower():  # as, of, in
        return None
    ion = parse_solute(text)[0]
    if ion:
        return text if ion.bases else ion.name  # `PO4-P` says what was weighed
    return text if text and (looks_organic(text) or element_weight(text)) else None


def solute_in(text: str) -> str | None:
    """The one solute that a text names, if it names just one."""
    words = re.findall(r"[A-Za-z][A-Za-z\d+-]*(?:\([IVX]+\))?|[\u4e00-\u9fff]+", text[:LONGEST])
    pairs = (f"{first} {second}" for first, second in pairwise(words) if len(first) > 1)  # `m = 3 g` does not spell MG
    found = {solute_named(pair) for pair in pairs if looks_organic(pair)} or set(map(solute_named, words)) - {None}
    return solute_named(text) or (found.pop() if len(found) == 1 else None)


def fact_named(name: str, spelling: str) -> tuple[str, Unit | None] | None:
    """The fact that a name means beside this unit. Without a unit, a letter alone means none."""
    words = WORD.findall(re.sub(r"\(([IVX]+)\)", r"\1", tidy(name)))
    for fact, own in FACTS.items():
        unit = unit_of(spelling, own.dimension) if spelling else None
        if not unit and (spelling or _NEEDS_UNIT.fullmatch(key(name))):
            continue
        if re.fullmatch(own.names, key(name)):
            return fact, unit
        solutes = [word for word in words if solute_named(word) and word != "Co"] if fact == "c0" else []
        rest = key(" ".join(word for word in words if word not in solutes))
        if len(solutes) == 1 and re.fullmatch(own.names, rest):
            return c0_of(solute_named(solutes[0])), unit
    return None


def fact_of(header: str) -> tuple[str, Unit | None] | None:
    """The fact that a header names, with its unit."""
    found = [own for name, spelling in splits(header) if (own := fact_named(name, spelling))]
    return next((own for own in found if own[1]), found[0] if found else None)


def amount_of(value: float, unit: Unit | None) -> Amount:
    return Amount(value * unit.factor if unit else value, unit)


def typed_amount(cell: object, dimension: str, unit: Unit | None = None) -> Amount | None:
    """A cell or an option such as `0.5 mL/s`, whose own unit goes before that of its header."""
    is_decimal_comma = isinstance(cell, str) and "." not in cell and not re.search(r"[1-9],\d{3}(?!\d)", cell)
    parsed = parse_cell(cell, "," if is_decimal_comma else None)
    own = unit_of(parsed.unit, dimension) if parsed.unit else unit
    return None if math.isnan(parsed.value) or (parsed.unit and not own) else amount_of(parsed.value, own)
