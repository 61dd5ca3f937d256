"""Words that say whether a flask held one solute or several: `single`, `binary system`, `Pb + Cd`."""

import re

from sorbkit.chemistry.ions import parse_solute

_COUNTS = {"binary": 2, "二元": 2, "ternary": 3, "三元": 3, "quaternary": 4}
_SEVERAL = r"binary|ternary|quaternary|mix(ed|tures?)?|multi-?\w*|bi-?(metal|solute|component)\w*|cocktail"
_COMPETITIVE = r"(?<!non-)(?<!non )competiti\w+"
_ONE = r"sing(le)?|mono\w*|individual|alone|only|sole|separate|unary|non[- ]?competiti\w+"
_OF_SOLUTES = r"systems?|solutions?|solutes?|components?|(ad)?sorption|isotherms?|ions?|metals?|dyes?"
_SAYS_MIXED = re.compile(
    rf"(?<![a-z])({_SEVERAL}|{_COMPETITIVE}|simultaneous)(?![a-z])|混合|二元|三元|多元|(?<!非)竞争"
)
_SAYS_SINGLE = re.compile(rf"(?<![a-z])({_ONE})(?![a-z])|单一|单独|非竞争")
# In a title, `binary` alone may be said of an oxide, and `mixed` of a feedstock.
_SYSTEM = re.compile(
    rf"^({_SEVERAL}|{_ONE}|{_COMPETITIVE})$|\b({_SEVERAL}|{_ONE})([ -]({_OF_SOLUTES}))+\b|"
    r"\b(competitive|simultaneous) (adsorption|sorption|removal)\b|非?竞争吸附|(单一|二元|三元|混合)体系",
    re.IGNORECASE,
)


def _listed_solutes(text: str) -> int:
    """How many solutes `Pb + Cd` or `Pb-Cd-Cu` lists; none if it has other words."""
    parts = [part for part in re.split(r"(?<![\d+])[-+]|[/,&]| [-+] | and ", text) if part.strip()]
    return len(parts) if all(parse_solute(part.strip())[0] for part in parts) else 0


def says_mixed(label: str) -> bool:
    """For a label in lower case, as are those below."""
    return bool(_SAYS_MIXED.search(label) and not _SAYS_SINGLE.search(label)) or _listed_solutes(label) > 1


def says_single(label: str) -> bool:
    return bool(_SAYS_SINGLE.search(label) and not _SAYS_MIXED.search(label)) or _listed_solutes(label) == 1


def solutes_said(label: str) -> int:
    """Two for `binary`, and so on; zero where it does not say how many."""
    return next((count for word, count in _COUNTS.items() if word in label), 0)


def system_in(title: str) -> str:
    """The words of a title or a tag that say which kind of flask stands under it, if it has any."""
    beside_solute = " ".join(word for word in title.split() if not parse_solute(word)[0])
    found = _SYSTEM.search(title) or _SYSTEM.fullmatch(beside_solute)
    return found[0] if found else ""
