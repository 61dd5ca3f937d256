"""What a water is made of, as PHREEQC counts it: each element in one oxidation state."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Component:
    """An element in one oxidation state, which it never leaves.

    Attributes
    ----------
    name : str
        As in `IONS`, if it is there.
    symbol : str
        The element's.
    species : str
        The species in terms of which minteq.v4.dat writes its reactions.
    alias : str, optional
        For an element's further states: a name under which PHREEQC takes the state for an element of its own.
    """

    name: str
    symbol: str
    species: str
    alias: str | None = None

    @property
    def element(self) -> str:
        """What PHREEQC's input calls it."""
        return self.alias or self.symbol


CARBONATE, SODIUM = "carbonate", "Na(I)"
# Metals that the database has as their free ion, and that have one state in `IONS`.
_FREE_IONS = ("Pb", "Cd", "Cu", "Ni", "Zn", "Co", "Mn", "Sr", "Ba", "Ca", "Mg")
_COMPONENTS = [
    *(Component(f"{symbol}(II)", symbol, f"{symbol}+2") for symbol in _FREE_IONS),
    Component("Hg(II)", "Hg", "Hg(OH)2"),
    Component("Fe(III)", "Fe", "Fe+3"),
    Component("Fe(II)", "Fe", "Fe+2", "Ferrous"),
    Component("Cr(VI)", "Cr", "CrO4-2"),
    Component("Cr(III)", "Cr", "Cr(OH)2+", "Chromic"),
    Component("As(V)", "As", "H3AsO4"),
    Component("As(III)", "As", "H3AsO3", "Arsenous"),
    Component("Al(III)", "Al", "Al+3"),
    Component("Ag(I)", "Ag", "Ag+"),
    Component(SODIUM, "Na", "Na+"),
    Component("K(I)", "K", "K+"),
    Component("Li(I)", "Li", "Li+"),
    Component("nitrate", "N", "NO3-"),
    Component("nitrite", "N", "NO2-", "Nitrous"),
    Component("ammonium", "N", "NH4+", "Ammonium"),
    Component("phosphate", "P", "PO4-3"),
    Component("sulfate", "S", "SO4-2"),
    Component(CARBONATE, "C", "CO3-2"),
    Component("fluoride", "F", "F-"),
    Component("chloride", "Cl", "Cl-"),
    Component("bromide", "Br", "Br-"),
    Component("iodide", "I", "I-"),
]
COMPONENTS = {component.name: component for component in _COMPONENTS}
