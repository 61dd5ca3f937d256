"""Whether each solute of a water would precipitate, as what, and how much of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from sorbkit.chemistry.speciation import engine
from sorbkit.chemistry.speciation.database import database
from sorbkit.chemistry.speciation.engine import Solution
from sorbkit.chemistry.speciation.water import Amount, Water

# Below the first share, a solid is lost in the error of any measurement, and counts as none. Below the second, the
# water is barely saturated: the constants are less sure than that.
LEAST_SHARE, SLIGHT_SHARE = 0.01, 0.10
# What stays dissolved is taken to be at least this share, so that its logarithm is finite.
_LEAST_LEFT = 1e-12


class Status(IntEnum):
    """How far a solute was checked."""

    NO_SOLID_KNOWN = 0  # there is nothing to check, as for a dye, or for phosphate without a metal
    CHECKED = 1
    NOT_INSTALLED = 2  # `phreeqc` is missing
    UNSOLVED = 3  # the water is too salty for the database, or PHREEQC found no answer


@dataclass(frozen=True)
class Fate:
    """What becomes of one component of a solution.

    `solid` is the one that takes most of it or, if none forms, the nearest to forming. `excess` is
    log10(total/dissolved) where a solid forms, and else the highest saturation index per atom of the component. It
    passes through zero almost straight, which the share does not, and so can be interpolated.
    """

    status: Status
    excess: float = -math.inf
    solid: str | None = None
    indices: Mapping[str, float] = field(default_factory=dict)


def component_of(solute: Amount) -> str | None:
    """What a solute is counted as; None for a salt, for what the database lacks, and where there is none of it."""
    return solute.parts[0][0] if len(solute.parts) == 1 and solute.concentration > 0 else None


def can_be_checked(solution: Solution, component: str | None) -> Status:
    """`CHECKED` if PHREEQC is needed, and there."""
    if not any(component in solid.components for solid in engine.possible_solids(solution)):
        return Status.NO_SOLID_KNOWN
    return Status.CHECKED if engine.is_installed() else Status.NOT_INSTALLED


def fate(solution: Solution, component: str | None) -> Fate:
    """By one calculation, which is remembered."""
    if (status := can_be_checked(solution, component)) is not Status.CHECKED or component is None:
        return Fate(status)
    if (equilibrium := engine.solve(solution)) is None:
        return Fate(Status.UNSOLVED)
    atoms = {own: database().atoms[own.phase][component] for own in equilibrium.indices if component in own.components}
    indices = {solid.name: equilibrium.indices[solid] for solid in atoms}
    if taken := {solid: amount * atoms[solid] for solid, amount in equilibrium.formed.items() if solid in atoms}:
        left = equilibrium.dissolved[component] / dict(solution.totals)[component]
        return Fate(status, -math.log10(max(left, _LEAST_LEFT)), max(taken, key=taken.__getitem__).name, indices)
    per_atom = {solid.name: indices[solid.name] / count for solid, count in atoms.items()}
    nearest = max(per_atom, key=per_atom.__getitem__)
    # A supersaturated solid does not form if another takes its anion first.
    return Fate(status, min(per_atom[nearest], 0), nearest, indices)


@dataclass(frozen=True)
class Saturation:
    """The answer for one solute.

    Attributes
    ----------
    solute : str
        Its name, as it was given.
    status : Status
        Unless this is `CHECKED`, there is no solid and no index, and all of the solute counts as dissolved.
    solid : str or None
        The solid that would take most of the solute; None if under 1% would precipitate.
    index : float or None
        The saturation index, log10(IAP/K), of that solid before any forms; or else of the one nearest to forming.
    dissolved : float
        What stays dissolved at this pH (mg/L, on the basis of the amount given).
    share : float
        What would leave as a solid, from 0 to 1.
    air_assumed : bool
        Whether the carbonate is that of equilibrium with air, for want of an alkalinity.
    indices : mapping
        The saturation index of each solid that could hold the solute.
    """

    solute: str
    status: Status
    solid: str | None
    index: float | None
    dissolved: float
    share: float
    air_assumed: bool
    indices: Mapping[str, float] = field(hash=False)


def saturation(water: Water) -> dict[str, Saturation]:
    """What would precipitate from a water within hours, with no adsorbent in it.

        SI = log10(IAP / K);   at equilibrium SI = 0 for each solid that forms, and SI < 0 for the others

    IAP is the product of the activities of a solid's ions, and K its solubility product. The pH is held, each element
    keeps its oxidation state, and the solids are those of `solids.SOLIDS`. All solutes count together.

    Parameters
    ----------
    water : Water
        Its amounts are those before anything precipitates or is adsorbed.

    Returns
    -------
    dict
        A `Saturation` for each solute, by its name.

    References
    ----------
    Parkhurst and Appelo (2013), PHREEQC version 3, with the MINTEQA2 v4 database.

    Examples
    --------
    >>> cadmium = saturation(Water.of({"Cd": 20}, ph=8))["Cd"]
    >>> cadmium.solid, round(cadmium.share, 2), cadmium.air_assumed
    ('otavite', 1.0, True)
    """
    solution, answers = water.solution(), {}
    for solute in water.solutes:
        found = fate(solution, component_of(solute))
        left = 10 ** -max(found.excess, 0)
        answers[solute.name] = Saturation(
            solute=solute.name,
            status=found.status,
            solid=found.solid if 1 - left >= LEAST_SHARE else None,
            index=found.indices[found.solid] if found.solid else None,
            dissolved=solute.concentration * left,
            share=1 - left,
            air_assumed=found.status is Status.CHECKED and solution.meets_air,
            indices=found.indices,
        )
    return answers
