"""minteq.v4.dat, cut down to sorbkit's components and solids, and with no reaction between oxidation states.

As soon as a solid may form, PHREEQC brings all redox couples to equilibrium: nitrate would oxidise Fe(II) and ammonium
at once, which it does not do in a flask. Its manual's remedy is to make each state an element of its own. That is done
here as the file is loaded, and every constant stays the database's.
"""

import importlib.resources
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from sorbkit.chemistry.speciation.components import COMPONENTS, Component
from sorbkit.chemistry.speciation.solids import SOLIDS

# The phase through which pH is held, and the gas through which a water meets the air.
HELD_PH, CARBON_DIOXIDE = "Held_pH", "CO2(g)"
_BY_SPECIES = {component.species: component for component in COMPONENTS.values()}
_OF_WATER = {"H+", "H2O"}
# PHREEQC cannot do without these, though they need electrons.
_REQUIRED = {"e-", "O2", "H2"}
# Each line has an element, its species, that one's alkalinity, and two molar masses. Amounts are given in moles, and
# alkalinity as carbonate, so for sorbkit's components those three numbers are never used.
_WATER_ELEMENTS = """\
E e- 1 0 0
H H+ -1 H 1.0079
H(0) H2 0 H
H(1) H+ -1 H
O H2O 0 O 16
O(-2) H2O 0 O
O(0) O2 0 O"""


@dataclass(frozen=True)
class _Reaction:
    """An equation with its constants. That of a solid or a gas has a `phase`."""

    phase: str | None
    equation: str
    constants: list[str]

    @cached_property
    def _sides(self) -> list[list[tuple[str, float]]]:
        """The species on each side, with their coefficients."""
        sides = [re.findall(r"(?:^| \+ ) *([\d.]*) *(\S+)", side) for side in self.equation.split("=")]
        return [[(species, float(count or 1)) for count, species in side] for side in sides]

    @property
    def subject(self) -> str:
        """The formula that it defines: a phase stands first on the left, and a species first on the right."""
        return self._sides[0 if self.phase else 1][0][0]

    @property
    def made_from(self) -> dict[str, float]:
        """The other species and their coefficients, without those of water itself."""
        left, right = self._sides
        others = left[1:] + right if self.phase else left + right[1:]
        return {species: count for species, count in others if species not in _OF_WATER}


@dataclass(frozen=True)
class Database:
    """The `text` that PHREEQC loads; and for each phase, the atoms of each component in its formula."""

    text: str
    atoms: dict[str, dict[str, float]]


def _reactions(text: str) -> Iterator[_Reaction]:
    """Those of dissolved species and of phases."""
    plain = re.sub(r"#.*", "", text)
    blocks = re.split(r"^([A-Z_]{3,})\s*$", plain, flags=re.MULTILINE)
    for keyword, block in zip(blocks[1::2], blocks[2::2], strict=True):
        if keyword in ("SOLUTION_SPECIES", "PHASES"):
            # An entry starts at the margin, and its further lines are indented.
            for entry in re.split(r"\n(?=\S)", block.strip()):
                lines = [line.strip() for line in entry.splitlines() if line.strip()]
                phase = lines.pop(0) if keyword == "PHASES" else None
                yield _Reaction(phase, lines[0], lines[1:])


def _renamed(formulas: str, components: list[Component]) -> str:
    for component in components:
        formulas = re.sub(rf"{component.symbol}(?![a-z])", component.element, formulas)
    return formulas


def _entry(reaction: _Reaction) -> str | None:
    """The reaction in sorbkit's elements, or None if it is not wanted."""
    if reaction.phase is None and (component := _BY_SPECIES.get(reaction.subject)):
        species = _renamed(component.species, [component])
        activity_model = [line for line in reaction.constants if line.startswith("-gamma")]
        return "\n".join([f"{species} = {species}", "log_k 0", *activity_model])
    if reaction.phase is None and reaction.subject in _REQUIRED:
        return "\n".join([reaction.equation, *reaction.constants])
    if not set(reaction.made_from) <= set(_BY_SPECIES):
        return None
    components = [_BY_SPECIES[species] for species in reaction.made_from]
    if len({component.symbol for component in components}) < len(components):
        return None  # in one formula, two states of an element could not be told apart
    lines = [reaction.phase, _renamed(reaction.equation, components), *reaction.constants]
    return "\n".join(filter(None, lines))


@cache
def database() -> Database:
    """Made from the copy of minteq.v4.dat that comes with `phreeqc`."""
    original = (importlib.resources.files("phreeqc") / "databases" / "minteq.v4.dat").read_text("latin-1")
    reactions = list(_reactions(original))
    wanted = {CARBON_DIOXIDE, *(solid.phase for solid in SOLIDS)}
    phases = {str(reaction.phase): reaction for reaction in reactions if reaction.phase in wanted}
    elements = [f"{own.element} {_renamed(own.species, [own])} 0 1 1" for own in COMPONENTS.values()]
    species = [_entry(reaction) for reaction in reactions if reaction.phase is None]
    parts = ["SOLUTION_MASTER_SPECIES", _WATER_ELEMENTS, *elements, "SOLUTION_SPECIES", *species]
    parts += ["PHASES", *map(_entry, phases.values()), HELD_PH, "H+ = H+", "log_k 0", "END"]
    atoms = {
        phase: {_BY_SPECIES[species].name: count for species, count in reaction.made_from.items()}
        for phase, reaction in phases.items()
    }
    return Database("\n".join(filter(None, parts)), atoms)
