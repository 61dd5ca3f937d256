"""The ion table, and solute names as people write them.

Sources: atomic weights and Pauling electronegativities from the CRC Handbook (so Pb is 1.8, not 1.87 or 2.33),
six-coordinate radii from Shannon (1976) and covalent radii from Cordero et al. (2008), all as collected in
`mendeleev`; hydrated radii from Nightingale (1959) as collected in `pyEQL`; first hydrolysis constants from the
MINTEQA2 v4 database (ThermoChimie for Cs). A descriptor with no source is None, and is never imputed.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

# A table repeats a few names over many rows, so answers are kept: for more names than a table is likely to hold.
_CACHED_NAMES = 4096
# Characters read of a name. No ion's is longer, and a cell of prose would only slow the matching.
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Ion:
    """An inorganic solute. To add one, give it an entry in `_IONS`, and leave None whatever has no source.

    Attributes
    ----------
    name : str
        As it is shown. For a metal or metalloid, the symbol and oxidation state, as in "Pb(II)"; forms such as "Pb2+"
        are then understood without being listed.
    spellings : str
        Other names, separated by `|`, in lower case and without spaces or brackets.
    charge : int
        Of the free ion, or for an oxyanion of the form that has lost all its protons. As(III) is the neutral H3AsO3.
    atomic_weight : float
        Of the element that is counted (g/mol): Cr for chromate, and P for phosphate.
    electronegativity : float, optional
        On Pauling's scale.
    ionic_radius, hydrated_radius, covalent_radius : float, optional
        In Å. The ionic radius is that for six neighbours.
    hydrolysis_pk : float, optional
        −log10 K of the first hydrolysis: M(z+) + H2O = MOH(z−1) + H+.
    element, species : optional
        For a solute that is reported on two bases: the element's symbol, such as "P", and the formula and molar mass
        (g/mol) of the whole ion, such as ("PO4", 94.971).
    """

    name: str
    spellings: str
    charge: int
    atomic_weight: float
    electronegativity: float | None = None
    ionic_radius: float | None = None
    hydrated_radius: float | None = None
    covalent_radius: float | None = None
    hydrolysis_pk: float | None = None
    element: str | None = None
    species: tuple[str, float] | None = None

    @property
    def bases(self) -> dict[str, float]:
        """Molar mass (g/mol) by basis, for solutes that are reported in two ways."""
        return {str(self.element): self.atomic_weight, self.species[0]: self.species[1]} if self.species else {}


class DoubleMeaning(NamedTuple):
    element: str
    organic: str


# Symbols that, in capitals, also abbreviate an organic solute.
DOUBLE_MEANINGS = {
    "CR": DoubleMeaning("chromium", "Congo red"),
    "MG": DoubleMeaning("magnesium", "malachite green"),
    "AG": DoubleMeaning("silver", "an acid green"),
    "BA": DoubleMeaning("barium", "benzoic acid"),
    "CA": DoubleMeaning("calcium", "clofibric acid"),
    "SR": DoubleMeaning("strontium", "safranin"),
}
_DICHROMATE = "dichromate|bichromate|cr2o7|cr2o72-|cr2o7-2|k2cr2o7|potassiumdichromate|重铬酸根|重铬酸盐|重铬酸钾"

# A bare element is listed only where one oxidation state is the rule: `Cr`, `As` and `Fe` alone stay categories.
# fmt: off
_IONS = [
    # name, spellings, charge, atomic weight, electronegativity, radii (ionic, hydrated, covalent), pK
    Ion("Pb(II)", "pb|lead|铅", 2, 207.2, 1.8, 1.19, 4.01, 1.46, 7.597),
    Ion("Cd(II)", "cd|cadmium|镉", 2, 112.414, 1.69, 0.95, 4.26, 1.44, 10.097),
    Ion("Cu(II)", "cu|copper|cupric|铜", 2, 63.546, 1.9, 0.73, 4.19, 1.32, 7.497),
    Ion("Ni(II)", "ni|nickel|镍", 2, 58.6934, 1.91, 0.69, 4.04, 1.24, 9.897),
    Ion("Zn(II)", "zn|zinc|锌", 2, 65.38, 1.65, 0.74, 4.3, 1.22, 8.997),
    Ion("Co(II)", "co|cobalt|钴", 2, 58.9332, 1.88, 0.745, 4.23, 1.38, 9.697),
    Ion("Mn(II)", "mn|manganese|锰", 2, 54.938, 1.55, 0.83, 4.38, 1.5, 10.597),
    Ion("Hg(II)", "hg|mercury|汞", 2, 200.592, 1.9, 1.02, None, 1.32, 3.397),
    Ion("Sr(II)", "sr|strontium|锶", 2, 87.62, 0.95, 1.18, 4.12, 1.95, 13.177),
    Ion("Ba(II)", "ba|barium|钡", 2, 137.327, 0.89, 1.35, 4.04, 2.15, 13.357),
    Ion("Ca(II)", "ca|calcium|钙", 2, 40.078, 1.0, 1.0, 4.12, 1.76, 12.697),
    Ion("Mg(II)", "mg|magnesium|镁", 2, 24.305, 1.31, 0.72, 4.28, 1.41, 11.397),
    Ion("Fe(II)", "ferrous|亚铁", 2, 55.845, 1.83, 0.78, 4.28, 1.42, 9.397),
    Ion("Fe(III)", "ferric", 3, 55.845, 1.83, 0.645, 4.57, 1.42, 2.187),
    Ion("Cr(III)", "chromic", 3, 51.9961, 1.66, 0.615, 4.61, 1.39, 3.657),
    Ion("Al(III)", "al|aluminium|aluminum|铝", 3, 26.9815, 1.61, 0.535, 4.75, 1.21, 4.997),
    Ion("Cs(I)", "cs|caesium|cesium|铯", 1, 132.9055, 0.79, 1.67, 3.29, 2.44, 15.64),
    Ion("Ag(I)", "ag|silver|银", 1, 107.8682, 1.93, 1.15, 3.41, 1.45, 11.997),
    Ion("As(III)", "arsenite|h3aso3|aso33-|aso2-|亚砷酸盐", 0, 74.9216),
    Ion("As(V)", "arsenate|aso4|aso43-|h2aso4-|haso42-|砷酸盐", -3, 74.9216),
    Ion("Cr(VI)", f"chromate|cro4|cro42-|hcro4-|{_DICHROMATE}", -2, 51.9961, hydrated_radius=3.75),
    Ion("Mn(VII)", "permanganate|mno4-", -1, 54.938),
    Ion("fluoride", "f|f-|氟|氟化物", -1, 18.9984, 3.98, 1.33, 3.52, 0.57),
    Ion("phosphate", "p|po4|po43-|po4-3|hpo42-|h2po4-|phosphates|orthophosphate|phosphorus|磷|磷酸盐|磷酸根",
        -3, 30.9738, element="P", species=("PO4", 94.971)),
    Ion("nitrate", "no3|no3-|硝酸盐|硝酸根", -1, 14.007, hydrated_radius=3.35, element="N", species=("NO3", 62.005)),
    Ion("ammonium", "nh4|nh4+|ammonia|铵|铵根", 1, 14.007, hydrated_radius=3.31, element="N", species=("NH4", 18.038)),
]
# fmt: on
IONS = {ion.name: ion for ion in _IONS}
_SPELLED = {word: ion for ion in _IONS for word in [ion.name.casefold(), *ion.spellings.split("|")]}
_SYMBOLS = {word: ion.name.split("(")[0] for word, ion in _SPELLED.items()} | {
    word: symbol
    for symbol, words in {"Fe": "fe iron 铁", "Cr": "cr chromium 铬", "As": "as arsenic 砷"}.items()
    for word in words.split()
}
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII"]
_STATE_WORDS = {
    "divalent": 2,
    "trivalent": 3,
    "pentavalent": 5,
    "hexavalent": 6,
    "二价": 2,
    "三价": 3,
    "五价": 5,
    "六价": 6,
}
_NITROGEN = {"氨氮": "nh4-n", "硝态氮": "no3-n", "nh3-n": "nh4-n"}


def _with_state(key: str) -> Ion | None:
    """`pb2+`, `pb+2`, `pb++`, `leadii` and `hexavalentchromium`."""
    for state, roman in enumerate(_ROMAN, start=1):
        endings = [roman.lower(), f"-{roman.lower()}", f"{state}+", f"+{state}", str(state), "+" * state]
        stems = [key.removesuffix(ending) for ending in endings]
        stems += [key.removeprefix(word) for word, value in _STATE_WORDS.items() if value == state]
        for stem in stems:
            if stem != key and (ion := IONS.get(f"{_SYMBOLS.get(stem)}({roman})")):
                return ion
    return None


def _plain(text: str) -> str:
    return re.sub(r"[−–—‐¯]", "-", unicodedata.normalize("NFKC", text[:_LONGEST_NAME])).casefold()


def name_key(text: str) -> str:
    """What the spellings of one name share: `Pb (II) ions` and `pb(ii)`."""
    return re.sub(r"\bions?\b|离子|[\s()\[\]^_{}.]", "", _plain(text))


def may_be_organic(text: str) -> bool:
    """`CR` may be Congo red. Written as a symbol should be, `Cr` is the element."""
    return text.upper() in DOUBLE_MEANINGS and text != text.capitalize()


@lru_cache(maxsize=_CACHED_NAMES)
def parse_solute(text: str) -> tuple[Ion | None, str | None]:
    """The ion that a name means if it means one, and the basis if the name states one (`PO4-P`, `nitrate as N`)."""
    plain, key = _plain(text), name_key(text)
    key = _NITROGEN.get(key, key)
    if ion := _SPELLED.get(key) or _with_state(key):
        return ion, None
    if stated := re.fullmatch(r"(.+?)(?:,?as|-)(p|n|po4|no3|nh4)", key):
        ion = _SPELLED.get(stated[1])
        if ion and stated[2].upper() in ion.bases:
            return ion, stated[2].upper()
    if both := re.fullmatch(r"([^(]+)\((.+)\)", plain.strip()):  # "Lead (Pb)"
        name, symbol = parse_solute(both[1])[0], parse_solute(both[2])[0]
        if name is symbol:
            return name, both[2].upper() if name and both[2].upper() in name.bases else None
    return None, None


def atoms_in(text: str) -> int:
    """How many atoms of its element the named ion holds."""
    return 2 if any(name in name_key(text) for name in _DICHROMATE.split("|")) else 1


def element_weight(text: str) -> float | None:
    """The atomic weight (g/mol) of a metal or metalloid, also where its oxidation state is open."""
    ion = parse_solute(text)[0]
    symbol = ion.name.partition("(")[0] if ion else _SYMBOLS.get(name_key(text))
    return next((ion.atomic_weight for ion in _IONS if ion.name.startswith(f"{symbol}(")), None)
