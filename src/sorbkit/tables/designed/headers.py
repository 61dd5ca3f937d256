"""What the texts over a column of a designed experiment say, as people and other programs write them."""

import re
from dataclasses import dataclass
from enum import Enum

from sorbkit.chemistry.glossary import GLOSSARY, MEASUREMENTS
from sorbkit.chemistry.units import is_unit, parse_unit
from sorbkit.experiments.designs.variables import Variable
from sorbkit.system.text import tidy
from sorbkit.tables.layout.headings import join
from sorbkit.tables.meaning.headers import (
    is_bookkeeping,
    is_final_ph,
    is_outcome,
    key,
    meaning,
    name_and_unit,
    splits,
)
from sorbkit.tables.meaning.vocabulary import Statistic, is_replicate, mentions_fit, numbered, statistic


class Role(Enum):
    """The value of one that is not used is the reason."""

    FACTOR = "factor"
    RESPONSE = "response"
    BLOCK = "block"
    ORDER = "order of the runs"
    CONSTANT = "the same in every run"
    BOOKKEEPING = "a run's number, a label or a note"
    TEXT = "text, but no set of categories"
    WORKED_OUT = "worked out from the results"
    DUMMY = "a dummy factor, which counts as error"
    EMPTY = "empty"
    COPY = "follows from the other factors"
    NOT_CHOSEN = "not among those that were named"
    IGNORED = "as the column map says"


# Design-Expert puts these over its columns, and papers put them over groups of columns.
_OF_FACTORS = re.compile(r"((independent|process|input) )?(factors?|variables?)( ?\d+)?|因素|自变量")
_OF_RESPONSES = re.compile(r"(responses?|dependent variables?)( ?\d+)?|响应值?")
_ONLY_A_GROUP = re.compile(r"((un)?coded|actual|real|natural)( (values?|levels?|factors?|variables?))?|levels?")
_MEASURED = re.compile(
    r"\b(actual|observed|obs|experimental|exp|measured)\b\.?( values?)?|实际值|实测值", re.IGNORECASE
)
# `A:pH`, `B - Dose`, `X1: time` and `Y1 = Removal`; but not `C:N`.
_SYMBOL_BEFORE = re.compile(r"(?:(?P<factor>[A-H]|[Xx]\d{1,2})|(?P<response>[YR]\d?)) ?[:=–-] ?(?=[^\W\d]\w)")
_SYMBOL_BEFORE_CHINESE = re.compile(r"^([A-H]|[XY]\d?) ?(?=[\u4e00-\u9fff])")
_SYMBOL_AFTER = re.compile(r"(?<=\w\w)(?: ?\((?:[ABDE]|[XxY]\d{0,2})\)|, (?:[ABDE]|[XxY]\d{0,2})\b)")
# Here `Std` is no standard deviation; alone it may be, but is unused either way.
_STANDARD_ORDER = re.compile(r"std(order|run|no|number)?")
_BY_NAME = {
    Role.BLOCK: r"blocks?|bloco|bloque|区组",
    Role.ORDER: r"runs?(order|no|number)?|order|运行顺?序",
    Role.BOOKKEEPING: r"(std|standard)(order|run)?|(pt|point|space|build)type|ce?nt(er|re)?pt|pattern|trials?|"
    r"experiment|exp(t|no)?|试验号|试验编号|标准顺?序",
    Role.DUMMY: r"(dummy|blank|empty|空白|空列|误差列).*",
    Role.WORKED_OUT: r".*(residuals?(value)?|desirability|leverage|deviation|difference|残差)|.*s/?nratio.*|s/n|snr|"
    r"(resid?|sres|tres|hi|cook|dfit|coef|fits)\d?",
    Role.RESPONSE: r".*(yield|removal|efficiency|response|recovery|capacity|uptake|iodine(number|value)|rendimi?ento|"
    r"产率|得率|去除率|吸附量|碘值).*|y\d?",
}
UNNAMED_RESPONSE = "Response"
# Of a biochar's properties, only this one is set rather than found.
_SET_PROPERTIES = ("particle_size",)


@dataclass(frozen=True)
class Header:
    """The `variable` that a column holds, and its `role` if the words settle it. Replicates share their variable.

    The role `is_stated` if they say `Factor` or `Response` outright, or a column map does.
    """

    variable: Variable
    role: Role | None = None
    is_replicate: bool = False
    is_mean: bool = False
    is_stated: bool = False

    @property
    def text(self) -> str:
        return self.variable.header


def variable_of(header: str) -> Variable:
    name, unit = name_and_unit(header)
    found = meaning(header)
    if found and found.unit and not is_unit(unit):  # `% Removal`
        name, unit = next(((a, b) for a, b in splits(header) if is_unit(b)), (name, unit))
    # None of `Removal of Pb(II)`, `KOH ratio` and `H/C` ends in a unit.
    is_ratio = len(unit) == 1 and unit.isupper() and len(name) < 3 and not (found and found.unit)
    if (
        is_ratio
        or re.fullmatch(r"[IV]+", unit)
        or (unit.isalpha() and parse_unit(unit, "none"))
        or header.endswith(" fraction")
    ):
        name, unit = tidy(header), ""
    name = name.rstrip("/ ,")
    quantity = "ph_afterwards" if is_final_ph(header) else found.quantity if found and not found.strange else None
    return Variable(header, name, unit, quantity)


def _by_words(variable: Variable) -> Role | None:
    words = key(variable.name)
    if named := next((role for role, pattern in _BY_NAME.items() if re.fullmatch(pattern, words)), None):
        if named is Role.RESPONSE and is_outcome(variable.header) and "capacity" not in words:
            return Role.WORKED_OUT
        if not (named is Role.WORKED_OUT and variable.quantity == "ce"):
            return named
    if variable.quantity in (*MEASUREMENTS, "ph_afterwards", "desorption_efficiency", "q_desorbed"):
        return Role.RESPONSE
    if is_bookkeeping(variable.header):
        return Role.BOOKKEEPING
    role = GLOSSARY[variable.quantity].role if variable.quantity else None
    if role in ("condition", "preparation") or variable.quantity in _SET_PROPERTIES:
        return Role.FACTOR
    return Role.WORKED_OUT if role == "outcome" else Role.BOOKKEEPING if role == "ignored" else None


def _without_count(text: str) -> tuple[str, bool, Statistic | None]:
    """`Removal rep 2 (%)` or `Mean removal (%)` as `Removal (%)`: the header, if it is a replicate, its statistic."""
    name, unit = name_and_unit(text)
    words, ending = re.split(r"[ _]+", name), f" ({unit})" if unit else ""
    for at in {0, len(words) - 1} if len(words) > 1 else ():
        if (kind := statistic(words[at])) and kind not in (Statistic.LEAST, Statistic.MOST, Statistic.SUM):
            return " ".join(words[:at] + words[at + 1 :]).strip(" ,") + ending, False, kind
    for count in (2, 1):
        last = " ".join(words[-count:])
        if len(words) > count and (last.isdecimal() or is_replicate(last)):
            return " ".join(words[:-count]).strip(" ,") + ending, True, None
    return text, False, None


def header_of(lines: list[str]) -> Header:
    """From the texts over a column, the top one first."""
    texts, said = [tidy(line) for line in lines if line.strip()], None
    if any(map(mentions_fit, texts)) or any(re.search(r"\b(ANN|RSM)\b", own) for own in texts[-1:]):
        return Header(variable_of(" ".join(dict.fromkeys(texts))), Role.WORKED_OUT)
    name, unit = name_and_unit(" ".join(dict.fromkeys(texts)))
    if _STANDARD_ORDER.fullmatch(key(name)):
        return Header(variable_of(name), Role.BOOKKEEPING)
    if is_replicate(name) and not re.fullmatch(r"R ?\d", name):  # `Trial 2`, of a response that only its mean may name
        return Header(variable_of(UNNAMED_RESPONSE + f" ({unit})" * bool(unit)), Role.RESPONSE, is_replicate=True)
    is_repeat, kind, kept = False, None, []
    for text in texts:
        plain, is_only_line = text.casefold(), len(set(texts)) == 1
        if _OF_FACTORS.fullmatch(plain) or _OF_RESPONSES.fullmatch(plain):
            said = Role.FACTOR if _OF_FACTORS.fullmatch(plain) else Role.RESPONSE
            kept += [text] * is_only_line
        elif kept and (is_replicate(text) or ((found := numbered(text)) and not found[0])):
            is_repeat = True
        elif (kept or is_only_line) and statistic(text) and not is_unit(text):
            kind, kept = statistic(text), kept or [text]
        elif is_only_line or not (_ONLY_A_GROUP.fullmatch(plain) or _MEASURED.fullmatch(text)):
            if symbol := _SYMBOL_BEFORE.match(text):
                said, text = Role.FACTOR if symbol["factor"] else Role.RESPONSE, text[symbol.end() :]
            kept.append(_SYMBOL_AFTER.sub("", _SYMBOL_BEFORE_CHINESE.sub("", text)))
    header = ""
    for text in kept:
        header = join(header, text)
    header = header or " ".join(texts[-1:])
    if not (said or kind or is_repeat):
        header, is_repeat, kind = _without_count(header)
    variable, plain_header = variable_of(header), tidy(_MEASURED.sub("", header).replace("()", ""))
    variable = Variable(header, variable.name, variable.unit, variable.quantity or variable_of(plain_header).quantity)
    if kind not in (None, Statistic.MEAN):
        return Header(variable_of(" ".join(dict.fromkeys(texts))), Role.WORKED_OUT)
    role = _by_words(variable)
    role = role if role in (Role.BLOCK, Role.ORDER, Role.DUMMY) else said or role
    return Header(variable, role, is_repeat, bool(kind), is_stated=bool(said))
