"""The solids that count: those which form from a supersaturated water within hours, at room temperature.

A database lists every solid that is stable, and most of those take years, or heat. What forms first is the least
ordered phase (Ostwald's rule of stages), so that one counts wherever minteq.v4.dat has it. The choice is sorbkit's own,
and docs/water.md gives what was left out, and why.
"""

from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Solid:
    """`phase` is its name in minteq.v4.dat, `name` the one shown, and `components` what it takes from a water."""

    phase: str
    name: str
    components: frozenset[str]


def _salts(anion: str | None, *entries: tuple[str, ...]) -> list[Solid]:
    """Each entry has the metal, the phase, and the name to show if that is another."""
    return [Solid(names[0], names[-1], frozenset(filter(None, (metal, anion)))) for metal, *names in entries]


# fmt: off
SOLIDS = (
    # Hydroxides come down as soon as base is added. Silver's exists only as its oxide.
    *_salts(
        None,
        ("Pb(II)", "Pb(OH)2"), ("Cd(II)", "Cd(OH)2(am)", "amorphous Cd(OH)2"), ("Cu(II)", "Cu(OH)2"),
        ("Ni(II)", "Ni(OH)2"), ("Zn(II)", "Zn(OH)2(am)", "amorphous Zn(OH)2"), ("Co(II)", "Co(OH)2"),
        ("Mn(II)", "Pyrochroite", "Mn(OH)2"), ("Hg(II)", "Hg(OH)2"), ("Ag(I)", "Ag2O"),
        ("Fe(II)", "Fe(OH)2"), ("Fe(III)", "Ferrihydrite", "ferrihydrite"),
        ("Cr(III)", "Cr(OH)3(am)", "amorphous Cr(OH)3"), ("Al(III)", "Al(OH)3(am)", "amorphous Al(OH)3"),
        ("Mg(II)", "Mg(OH)2(active)", "fresh Mg(OH)2"), ("Ca(II)", "Portlandite", "Ca(OH)2"),
        ("Ba(II)", "Ba(OH)2:8H2O", "Ba(OH)2·8H2O"),
    ),
    # What soda precipitates. For Mg and Zn that is a hydrate, and for Cu the basic salt.
    *_salts(
        "carbonate",
        ("Pb(II)", "Cerussite", "cerussite"), ("Pb(II)", "Hydrocerussite", "hydrocerussite"),
        ("Cd(II)", "Otavite", "otavite"), ("Cu(II)", "Malachite", "malachite"), ("Zn(II)", "ZnCO3:1H2O", "ZnCO3·H2O"),
        ("Ni(II)", "NiCO3"), ("Co(II)", "CoCO3"), ("Mn(II)", "Rhodochrosite", "rhodochrosite"),
        ("Fe(II)", "Siderite", "siderite"), ("Ag(I)", "Ag2CO3"), ("Mg(II)", "Nesquehonite", "nesquehonite"),
        ("Ca(II)", "Calcite", "calcite"), ("Sr(II)", "Strontianite", "strontianite"),
        ("Ba(II)", "Witherite", "witherite"),
    ),
    # The precipitates of wet analysis, and the basic salts that come before a hydroxide as base is added.
    *_salts(
        "sulfate",
        ("Pb(II)", "Anglesite", "anglesite"), ("Ba(II)", "Barite", "barite"), ("Sr(II)", "Celestite", "celestite"),
        ("Ca(II)", "Gypsum", "gypsum"), ("Ag(I)", "Ag2SO4"), ("Cu(II)", "Langite", "langite"),
        ("Zn(II)", "Zn4(OH)6SO4"), ("Cd(II)", "Cd4(OH)6SO4"),
    ),
    *_salts(
        "chloride",
        ("Ag(I)", "Cerargyrite", "AgCl"), ("Pb(II)", "Cotunnite", "PbCl2"), ("Pb(II)", "Laurionite", "laurionite"),
        ("Cu(II)", "Atacamite", "atacamite"), ("Zn(II)", "Zn5(OH)8Cl2"), ("Cd(II)", "CdOHCl"),
    ),
    *_salts("nitrate", ("Cu(II)", "Cu2(OH)3NO3")),
    *_salts("bromide", ("Ag(I)", "Bromyrite", "AgBr"), ("Pb(II)", "PbBr2")),
    *_salts("iodide", ("Ag(I)", "Iodyrite", "AgI"), ("Pb(II)", "PbI2")),
    *_salts(
        "fluoride",
        ("Ca(II)", "Fluorite", "fluorite"), ("Mg(II)", "MgF2"), ("Sr(II)", "SrF2"), ("Ba(II)", "BaF2"),
        ("Pb(II)", "PbF2"),
    ),
    Solid("Matlockite", "matlockite", frozenset({"Pb(II)", "chloride", "fluoride"})),
    *_salts("Cr(VI)", ("Pb(II)", "PbCrO4"), ("Ba(II)", "BaCrO4"), ("Sr(II)", "SrCrO4"), ("Ag(I)", "Ag2CrO4")),
    # Lead's apatites form in minutes. Calcium's takes days, so its precursors count; the database has no amorphous
    # phosphate of Ca or of Fe(III), and Ca3(PO4)2(beta) and strengite stand in for them.
    *_salts(
        "phosphate",
        ("Pb(II)", "PbHPO4"), ("Pb(II)", "Pb3(PO4)2"), ("Pb(II)", "Hydroxylpyromorphite", "hydroxylpyromorphite"),
        ("Ca(II)", "CaHPO4:2H2O", "brushite"), ("Ca(II)", "Ca4H(PO4)3:3H2O", "octacalcium phosphate"),
        ("Ca(II)", "Ca3(PO4)2(beta)", "Ca3(PO4)2"), ("Mg(II)", "MgHPO4:3H2O", "newberyite"), ("Mg(II)", "Mg3(PO4)2"),
        ("Sr(II)", "SrHPO4"), ("Ba(II)", "BaHPO4"), ("Zn(II)", "Zn3(PO4)2:4H2O", "hopeite"), ("Cd(II)", "Cd3(PO4)2"),
        ("Cu(II)", "Cu3(PO4)2:3H2O", "Cu3(PO4)2·3H2O"), ("Ni(II)", "Ni3(PO4)2"), ("Co(II)", "Co3(PO4)2"),
        ("Mn(II)", "Mn3(PO4)2"), ("Ag(I)", "Ag3PO4"), ("Fe(II)", "Vivianite", "vivianite"),
        ("Fe(III)", "Strengite", "FePO4·2H2O"),
    ),
    Solid("Pyromorphite", "pyromorphite", frozenset({"Pb(II)", "phosphate", "chloride"})),
    *_salts(
        "As(V)",
        ("Pb(II)", "Pb3(AsO4)2"), ("Ca(II)", "Ca3(AsO4)2:4H2O", "Ca3(AsO4)2·4H2O"), ("Ag(I)", "Ag3AsO4"),
        ("Cu(II)", "Cu3(AsO4)2:2H2O", "Cu3(AsO4)2·2H2O"), ("Zn(II)", "Zn3(AsO4)2:2.5H2O", "Zn3(AsO4)2·2.5H2O"),
    ),
)
# fmt: on


@cache
def solids_of(components: frozenset[str]) -> tuple[Solid, ...]:
    """Those that can be made from these components."""
    return tuple(solid for solid in SOLIDS if solid.components <= components)
