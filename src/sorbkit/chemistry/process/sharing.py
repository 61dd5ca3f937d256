"""Which solutes compete for the same sites: the one rule, for flasks and for beds."""

import re
import unicodedata
from collections.abc import Iterable

from sorbkit.chemistry.compounds import parse_compound
from sorbkit.chemistry.ions import may_be_organic, parse_solute

_CATION, _UNKNOWN, _ANION = 1, 0, -1
# Solutes whose charge neither the ion table nor their name or formula gives. Arsenious acid is neutral, but binds as
# arsenite, to the sites that take arsenate and phosphate.
_SIGNS = {
    name: sign
    for sign, names in {
        _CATION: "na|sodium|k|potassium|li|lithium|fe|iron|铁|auramine o|basic fuchsin|brilliant green|crystal violet|"
        "malachite green|malachite green oxalate|methyl violet|methylene blue|methylene blue trihydrate|rhodamine 6g|"
        "safranin|toluidine blue",
        _ANION: "as|arsenic|砷|as(iii)|cl|chloride|br|bromide|so4|sulfate|sulphate|hco3|bicarbonate|co3|carbonate|"
        "no2|nitrite|perchlorate|selenate|selenite|se(iv)|se(vi)|sb(iii)|sb(v)|molybdate|mo(vi)|silicate|"
        "perfluorooctanesulfonic acid|perfluorooctanoic acid",
    }.items()
    for name in names.split("|")
}
# The perfluoroalkyl acids and sulfonates, such as PFBA and PFHxS.
_PERFLUORINATED = re.compile(r"pf(pr|b|pe|hx|hp|o|n|d|un|und|do|dod)[as]|perfluoro\w+ ?(acid|ate)")


def sharing_groups(names: Iterable[str]) -> list[list[str]]:
    """The solutes, in groups that each compete for sites of their own.

    Cations share sites, and so do anions; a cation and an anion are not assumed to. A solute that is neutral, or whose
    charge sorbkit does not know, competes with the cations, or with the anions if there is no cation. To leave it out
    would promise more uptake than there may be. A name that ends in + or −, such as "dye-", states its own charge.

    Parameters
    ----------
    names : iterable of str
        The solutes, as people write them.

    Returns
    -------
    list of lists
        Each name once. Groups, and the names within them, keep the order given.

    Examples
    --------
    >>> sharing_groups(["Pb", "phosphate", "Cd2+", "As(V)", "my dye"])
    [['Pb', 'Cd2+', 'my dye'], ['phosphate', 'As(V)']]
    """
    signs = {name: _sign(str(name)) for name in names}
    host = _CATION if _CATION in signs.values() else _ANION
    groups: dict[int, list[str]] = {}
    for name, sign in signs.items():
        groups.setdefault(sign or host, []).append(name)
    return list(groups.values())


def _sign(name: str) -> int:
    if may_be_organic(name):
        return _UNKNOWN
    ion, compound = parse_solute(name)[0], parse_compound(name)
    if ion and ion.charge:
        return _CATION if ion.charge > 0 else _ANION
    if compound and "Na" in compound.formula:
        return _ANION
    known = ion or compound
    plain = unicodedata.normalize("NFKC", known.name if known else name).replace("−", "-").casefold().strip()
    if plain.endswith("-") or _PERFLUORINATED.fullmatch(plain):
        return _ANION
    return _CATION if plain.endswith("+") else _SIGNS.get(plain, _UNKNOWN)
