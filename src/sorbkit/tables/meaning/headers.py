"""What a header means, judged by its words alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from sorbkit.chemistry.glossary import GLOSSARY, INORGANIC, MEASUREMENTS, Quantity, is_label
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.units import Unit, is_unit, parse_unit
from sorbkit.experiments.columns import Said
from sorbkit.system.text import tidy
from sorbkit.tables.meaning.vocabulary import SPREADS, Statistic, is_parameter, mentions_fit, says_of_values, statistic

# A longer text is a title or a note, and trying each way to split it would be slow.
_LONGEST_HEADER = 160
# Finding a table asks for the meaning of the same cells many times. This holds many sheets' headers in little memory.
_REMEMBERED_HEADERS = 8192
# Ions up to iron (55.8 g/mol), such as Na, K, Mg and Ca, are the usual competing ions; heavier ones are solutes.
_HEAVIEST_COMPETITOR = 56

_SHORT = {
    "temp": "temperature",
    "conc": "concentration",
    "dosage": "dose",
    "avg": "average",
    "mean": "average",
    "carbonisation": "carbonization",
    "sulphur": "sulfur",
    "aluminum": "aluminium",
    "the": "",
    "capacities": "capacity",
    "concentrations": "concentration",
    "amounts": "amount",
}
_OF_SOLUTE = ("c0", "ce", "q", "removal", "molar_mass")
_SOLUTE_WORDS = {"metal", "heavy", "ion", "pfas", "dye", "pollutant", "adsorbate", "solute", "of", "cr", "as"}
_SOLUTE_WORDS |= {"mb", "mo", "tc", "mean", "average", "drug", "antibiotic", "compound", "contaminant", "sorbate"}
# Enough, beside a solute's name: "Residual Pb".
_OF_A_SOLUTE = {"initial": "c0", "final": "ce", "residual": "ce", "adsorbed": "q", "sorbed": "q", "removed": "removal"}
# A strange unit on one of these is asked about. On any other quantity it makes the column the user's own.
_ESSENTIAL = ("c0", "ce", "q", "dose", "time", "temperature", "pyrolysis_time", "pyrolysis_temperature", "volume")
# With a unit of another kind, these are something else: cobalt, total phosphorus, a pore volume.
_LOOSE = ("adsorbed", "adsorption", "co", "ct", "cs", "residual", "tp", "pt", "v", "loading", "concentration")
# These mean a quantity only beside a unit of it: otherwise Cs is caesium, and W anything.
_NEEDS_UNIT = ("cs", "w", "residual", "adsorbed", "adsorption", "desorbed", "desorption")
# So do these: in a table, they may be the biochar's.
_ALKALINITY = [
    name.replace(" ", "") for name in GLOSSARY["water_alkalinity"].headers.split("|") if not name.startswith("solution")
]
# Symbols that mean the same in every language, whatever words stand beside them.
_SYMBOL = re.compile(r"[\w ]+?[ ,(]+(q[et]|C[0oeif]|Ct)\)?")
# `Adsorbent code` and `Article number` say which adsorbent, and which article.
_IDENTIFIER = re.compile(r"(.+?)(id|code|no|nr|number|name|label|key|title|link|url|编号|代号)")
# A unit alone says what a factor is, under a letter such as those of a designed experiment.
_FACTORS = ("dose", "c0", "time", "temperature")
_DILUTION = re.compile(r"(fa[ck]?tor|facteur)?(de|of)?(dil|dilu\w{2,5}|verdünnungs?)(fa[ck]?tor|ratio|times|x)?|df|fd")
_WAVELENGTH = re.compile(r"(abs\w*|od|a|吸光度) ?(at|@)?[ _(]*(λ ?=? ?)?[2-9]\d\d(\.\d)? ?(nm)?\)?", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"(|no|nr|n[ou]m|number|row|index|idx|id|sn|s/n|sno|serial(no|number)?|(run|exp|experiment|sample|test|trial|std)"
    r"(no|id|number|order)|run|exp|rep|r[eé]plica(te)?|repeti\w+|parallel|ansatz|平行样?|重复|"
    r"sheet|code|flask|tube|vial|bottle|(data)?source|notes?|comments?|remarks?|fig.{0,6}|table|"
    r"sourcerow|year|date|journal|title|url|operator|analyst|(?!adsorbent|biochar|material).*label|unnamed\d*|序号|编号|备注|日期|年份|实验号)"
)
_OUTCOME = re.compile(
    r"(qmaxexp|max(imum)?((ad)?sorption)?(capacity|uptake)|"
    r"(regeneration|reuse|reusability|recycling|retention)(efficiency|rate|ratio)|再生效?率|"
    r"(retained|relative|lossof)capacity|(capacity|removal|efficiency)(retention|retained|loss)|"
    r"(distribution|partition)coefficient|最大吸附量|(ce|cf|ct|qe|qt|removal|abs|absorbance)(rep|replicate)?[1-9])"
)
# An estimate or a bound of its interval, as sorbkit's files and pages head them: `q_low before`, `Predicted q, low`.
_PREDICTION = re.compile(r"(predicted(q|ce|removal)(low|high)?|(q|ce|removal)(pred|low|high))(before|after)?")
# The symbols of results, as they stand in a formula such as `ln(qe-qt)`, `C0-Ce` or `logKd`.
_RESULT_SYMBOL = re.compile(r"(ln|log(10)?)?(q[etm]?|qmax|c[etfw]|k[dlfc])|lnk|logk")
_IN_FORMULA = re.compile(r"[/+\d]+|ln|log(10)?|sqrt|c[0oi]?|[a-z]|t\d*|δ\w*|delta")
# The units of an affinity, a distribution coefficient or a rate of uptake, without their punctuation.
_OF_A_FIT = re.compile(r"m?l/?(mg|g|kg|m?mol)1?|mg/?g1?/?(min|h)\d*|g/?mg1?/?(min|h)1?")
_SET_PH = re.compile(
    r"(set|target|adjusted|nominal|start(ing)?|anfangs)ph|ph(i|o|in|ini[tc]?(ial[e]?)?|awal|start|set)"
)
_OF_ADSORBENT = re.compile(r"(added)?((ad)?sor[bv]ente?|(bio)?char|bc|amount|吸附剂|生物炭)(added|used|amount)?")
_FINAL_PH = re.compile(
    r"(final|equilibrium|end|最终|平衡|终点)ph值?|ph(final|f|eq|e|equilibrium|end|after(adsorption)?)"
)


@dataclass(frozen=True)
class Meaning:
    """`unit` is None where the header gives none; `strange` is a unit that the quantity cannot have.

    `solute` is as the header writes it. With `has_other_words`, only a symbol among them was understood.
    """

    quantity: str
    unit: Unit | None = None
    basis: str | None = None
    strange: str | None = None
    solute: str | None = None
    has_other_words: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether the header says no more and no less than the quantity and its unit."""
        return not (self.strange or self.solute or self.has_other_words)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", tidy(name))
    return [_SHORT.get(word, word) for word in re.findall(r"[^\W_]+|[/+]", spaced.casefold())]


def key(name: str) -> str:
    """A header without its case, spaces and punctuation."""
    return "".join(_words(name))


def same_header(a: str, b: str) -> bool:
    """Case does not matter, except where it is all that tells `T` from `t`."""
    return tidy(a) == tidy(b) or (tidy(a).casefold() == tidy(b).casefold() and len(key(a)) > 1)


def bracketed(header: str) -> tuple[str, str]:
    """A header's name, and what its last brackets hold."""
    match = re.fullmatch(r"(.+?) ?[(\[]([^()\[\]]*)[)\]]", tidy(header))
    return (match[1], match[2].strip()) if match else (tidy(header), "")


def _aliases() -> dict[str, list[Quantity]]:
    table: dict[str, list[Quantity]] = {}
    # Conditions and outcomes first: a bare `Ce` is a concentration, not cerium.
    for quantity in sorted(GLOSSARY.values(), key=lambda quantity: quantity.role == "property"):
        spellings = [quantity.name, quantity.label, *filter(None, quantity.headers.split("|"))]
        for spelled in dict.fromkeys(map(key, spellings)):
            table.setdefault(spelled, []).append(quantity)
    # The unit tells a dose from a mass, whichever the header calls it.
    for quantities in table.values():
        for one, other in (("dose", "mass"), ("mass", "dose")):
            if quantities[0].name == one:
                quantities.append(GLOSSARY[other])
    return table


_ALIASES = _aliases()


def splits(header: str) -> Iterator[tuple[str, str]]:
    """Each way to read a header as a name and a unit, the longest name first."""
    text = tidy(header)[:_LONGEST_HEADER].replace("【", "[").replace("】", "]")
    yield text, ""
    for mark in reversed(list(re.finditer(r"\sin\s|[\s,_/:(\[{]|(?=[%°])", text))):
        if mark.start():
            yield text[: mark.start()], text[mark.end() :].strip(" ()[]{}")
    if leading := re.fullmatch(r"%\s*(.+)", text):
        yield leading[1], "%"


def name_and_unit(header: str) -> tuple[str, str]:
    """An own column's name and unit, however they are joined: `Red mud (g)`, `Red mud/g`, `Red mud, g`."""
    if bracketed(header)[1]:
        return bracketed(header)
    # The longest unit, since the L of `Salt, g/L` is a unit too.
    with_unit = [(name.rstrip(" ,"), unit) for name, unit in splits(header) if is_unit(unit) and not unit.isdecimal()]
    return with_unit[-1] if with_unit else bracketed(header)


def is_usual_solute(text: str) -> bool:
    """Whether it names a heavy ion or phosphate, which are seldom the background."""
    ion = parse_solute(text)[0]
    return bool(ion and (ion.atomic_weight > _HEAVIEST_COMPETITOR or ion.element == "P"))


def _named(name: str) -> tuple[list[Quantity], str | None, str | None]:
    """Quantities that a name may mean, with the solute and basis in `Initial PO4-P concentration`."""
    if key(name) in _ALIASES:
        found = _ALIASES[key(name)]
        if len(_words(name)) > 1 and key(name).capitalize() in INORGANIC:  # `m (g)` and `m_g` do not spell Mg
            found = []
        return (found[::-1] if name.strip() == "t" else found), None, None
    named = _IDENTIFIER.fullmatch(key(name))
    identities = [q for q in _ALIASES.get(named[1] if named else "", []) if q.role == "identity"]
    if identities and not is_bookkeeping(name):
        return identities, None, None
    if "doi" in _words(name):
        return [GLOSSARY["study"]], None, None
    # "Initial concentration (C0)", "吸附量qe"
    if both := re.fullmatch(r"(.+?)\s*(?:[(,]|\s(?=\S+$)|(?<=[\u4e00-\u9fff])(?=[A-Za-z]))\s*([^()]+)\)?", name):
        by_words, by_symbol = _ALIASES.get(key(both[1]), []), _ALIASES.get(key(both[2]), [])
        shared = [quantity for quantity in by_words if quantity in by_symbol]
        if shared:
            return shared, None, None
    parts = [part for part in re.split(r"[\s_]+|(初始|吸附|去除|平衡|浓度)", name) if part]
    solutes = [part for part in parts if parse_solute(part)[0]]
    others = [part for part in parts if part not in solutes and part.casefold() not in _SOLUTE_WORDS]
    rest = key(" ".join(others))
    found = [quantity for quantity in _ALIASES.get(rest, []) if quantity.name in _OF_SOLUTE]
    if len(others) < len(parts) and rest in _OF_A_SOLUTE:
        found = [GLOSSARY[_OF_A_SOLUTE[rest]]]
    ion, basis = parse_solute(solutes[0]) if solutes else (None, None)
    if ion and solutes[0].upper() in ion.bases:
        basis = solutes[0].upper()
    # "Ca concentration" is more often a competing ion's than C0.
    if rest in ("concentration", "浓度") and not (solutes and is_usual_solute(solutes[0])):
        found = []
    return found, solutes[0] if solutes else None, basis


def is_bare_amount(header: str) -> bool:
    """Whether only its unit makes it a mass or a dose, as in `Adsorbent (g)`."""
    name, unit = name_and_unit(header)
    return bool(_OF_ADSORBENT.fullmatch(key(name)) and (parse_unit(unit, "mass") or key(unit) == "g/l"))


@lru_cache(maxsize=_REMEMBERED_HEADERS)
def meaning(header: str) -> Meaning | None:
    """The glossary's reading of a header, or None for a column of the user's own."""
    strange = None
    if _WAVELENGTH.fullmatch(tidy(header)):
        return Meaning("absorbance")
    if _SET_PH.fullmatch(key(header)) and tidy(header) not in ("phi", "Phi"):
        return Meaning("ph")
    if _DILUTION.fullmatch(key(header)):
        return Meaning("dilution")
    for name, spelling in splits(header):
        quantities, solute, basis = _named(name)
        if spelling.isdecimal() and not bracketed(header)[1]:
            continue  # `Abs 1` is the first of several, though 1 is a unit too
        if key(name) == "c" and parse_unit(spelling, "concentration"):  # nobody gives a biochar's carbon in ppm
            quantities = [GLOSSARY["c0"]]
        if spelling and is_bare_amount(header):
            quantities = [GLOSSARY["mass"], GLOSSARY["dose"]]
        for quantity in quantities:
            if name.strip() == "CS" or (
                not spelling and ("%" in tidy(header) or key(name) in (*_NEEDS_UNIT, *_ALKALINITY))
            ):
                continue  # CS is corn straw; and a percent sign is a unit, though it has no letters
            if not spelling:
                return Meaning(quantity.name, None, basis, solute=solute)
            unit = parse_unit(spelling, quantity.dimension or "none")
            if unit:
                return Meaning(quantity.name, unit, unit.basis or basis, solute=solute)
        if spelling and quantities and quantities[0].name in _ESSENTIAL and key(name) not in _LOOSE:
            doubtful = spelling == bracketed(header)[1] or (is_unit(spelling) and not spelling.isdecimal())
            doubtful &= name.count("(") == name.count(")") or bool(re.search(r"\(\w+$", name) and "," in header)
            strange = strange or (Meaning(quantities[0].name, strange=spelling) if doubtful else None)
    if key(header) in ("g/l", "biocharg/l", "adsorbentg/l", "bcg/l"):
        return Meaning("dose", parse_unit("g/L", "dose"))
    if key(header) == "r" and "%" in tidy(header):
        return Meaning("removal", parse_unit("%", "percent"))
    return strange or _by_symbol(header) or _by_unit_alone(header)


def setting_meaning(name: str) -> Meaning | None:
    """As `meaning`, for a name that the user sets a value for. There, `alkalinity` can only be the water's."""
    return Meaning("water_alkalinity") if key(name) in _ALKALINITY else meaning(name)


def _by_unit_alone(header: str) -> Meaning | None:
    """A header that is only a unit, as a logger writes it: `Hours`, or `mg/g`."""
    if "" in _words(header):  # a key drops the article, but `the (mg/g)` is only a scrap of some longer header
        return None
    quantity = {"hours": "time", "minutes": "time", "days": "time", "mg/g": "q"}.get(key(header))
    return Meaning(quantity, parse_unit(header.strip("() "), str(GLOSSARY[quantity].dimension))) if quantity else None


def _by_symbol(header: str) -> Meaning | None:
    """What a symbol and its unit say, among words that are not known: `Capacidade de adsorção qe (mg/g)`."""
    name, spelling = name_and_unit(header)
    if re.fullmatch("[A-F]|X[1-6]", name) and bracketed(header)[1]:
        quantities = [GLOSSARY[factor] for factor in _FACTORS]
        quantities = quantities[1:] if (unit := parse_unit(spelling, "dose")) and unit.factor < 1 else quantities
    elif (symbol := _SYMBOL.fullmatch(name)) and len(_words(name)) > 2 and not _speaks_of_a_fit_or_spread(name):
        quantities = _ALIASES[key(symbol[1])][:1]
    else:
        return None
    units = ((quantity.name, parse_unit(spelling, str(quantity.dimension))) for quantity in quantities)
    return next(
        (Meaning(quantity, unit, unit.basis, has_other_words=len(name) > 2) for quantity, unit in units if unit), None
    )


def is_vague_concentration(header: str) -> bool:
    """Whether the header leaves open if its concentration is the one before or after."""
    return quantity_of(header) == "c0" and not re.search(
        r"ini[tc]|start|anfang|[c_ ](0|o|i|in)(?![a-z])|[初起]|^[a-fx]\d?(?<!c) ", tidy(header).casefold()
    )


def quantity_of(header: object) -> str | None:
    return found.quantity if (found := meaning(str(header))) else None


def measurement_headers(headers: Iterable[str]) -> list[str]:
    """Those that mean q, Ce or removal."""
    return [header for header in headers if quantity_of(header) in MEASUREMENTS]


def recognised(cells: Iterable[object]) -> int:
    """How many different quantities a row of cells names."""
    meanings = (meaning(cell) for cell in cells if isinstance(cell, str) and 0 < len(cell) < _LONGEST_HEADER)
    return len({found.quantity for found in meanings if found})


def is_bookkeeping(header: str) -> bool:
    """Row numbers, notes and the like."""
    return bool(_BOOKKEEPING.fullmatch(key(header)))


def may_be_numeric(header: str, quantity: str | None = None) -> bool:
    """Whether a column is neither labels nor notes, going by its `quantity` or else by its header."""
    quantity = quantity or quantity_of(header)
    return not is_label(quantity) if quantity else not is_bookkeeping(header)


def is_final_ph(header: str) -> bool:
    return bool(_FINAL_PH.fullmatch(key(header)))


def _speaks_of_a_fit_or_spread(name: str) -> bool:
    words = [name, *re.split(r"[\s_,()]+", name)]
    return mentions_fit(name) or is_parameter(name) or any(statistic(word) in SPREADS for word in words)


def _is_of_a_fit(name: str, unit: str) -> bool:
    is_ratio = key(name) in ("l/s", "v/m")
    return _speaks_of_a_fit_or_spread(name) or (bool(_OF_A_FIT.fullmatch(key(unit))) and not is_ratio)


def is_scatter(header: str) -> bool:
    """Whether a header speaks of a standard deviation, an error or the like."""
    return any(statistic(word) in SPREADS for word in _words(header))


def is_prediction(header: str) -> bool:
    """Whether it is headed as one of sorbkit's own estimates, or as a bound of one."""
    return bool(_PREDICTION.fullmatch(key(re.sub(r"\([^()]*\)", "", header))))


def is_outcome(header: str) -> bool:
    """Whether a header that names no quantity speaks of what follows from the result: qmax, ln Ce, an error, a fit."""
    if ((found := meaning(header)) and not found.strange) or is_bookkeeping(header):
        return False
    name, unit = name_and_unit(header)
    name = name if is_unit(unit) or "/" in unit else tidy(header)
    symbols = [word for word in _words(name) if _RESULT_SYMBOL.fullmatch(word)]
    # `Ce/La ratio` is no formula of results.
    is_formula = len(key(name)) > 2 and all(word in symbols or _IN_FORMULA.fullmatch(word) for word in _words(name))
    return bool(
        _OUTCOME.fullmatch(key(name))
        or is_prediction(header)
        or is_scatter(name)
        or (says_of_values(name) not in (Said.PROPERTY, Said.SET) and _is_of_a_fit(name, unit))
        or (symbols and (is_formula or any(word.startswith(("qm", "k")) for word in symbols)))
        or re.fullmatch(r"(ln|log)?(c/c[0oi]|c[0oi]/c)", key(name))
    )


def is_weak(header: str) -> bool:
    """Whether it is an element's symbol that, in a sheet of results, is more often something else: K, n or Ce."""
    found = meaning(header)
    if not found or GLOSSARY[found.quantity].role != "property":
        return False
    return key(name_and_unit(header)[0]) == "ce" or (not found.unit and len(key(header)) == 1)


def is_bare_sd(header: str) -> bool:
    return statistic(name_and_unit(header)[0]) is Statistic.SD
