"""What a mole of a solute weighs: the one answer for units, thermodynamics and the model."""

import math

from sorbkit.chemistry.compounds import parse_compound
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.ions import atoms_in, element_weight, may_be_organic, parse_solute

# Rounded values, such as 207 for lead or 31 for phosphorus, are within this share of the exact one.
_ROUNDING = 0.02


def same_mass(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_ROUNDING)


def molar_mass(solute: str | None, basis: str | None = None, stated: float | None = None) -> float | None:
    """The mg that are counted in one mmol of a solute (g/mol), or None if that is not known.

    A `stated` mass wins over any that the name suggests. A metal is counted as the element, of which dichromate
    holds two atoms. Phosphate, nitrate and ammonium need their `basis`; where the stated mass is merely that of
    their other basis, as 94.97 beside amounts in mg P, the basis says what was counted.
    """
    ion, named_basis = parse_solute(solute or "")
    bases = ion.bases if ion else {}
    of_basis = bases.get(basis or named_basis or "")
    if stated is not None and GLOSSARY["molar_mass"].low <= stated < math.inf:
        return of_basis if of_basis and any(same_mass(stated, mass) for mass in bases.values()) else stated
    if not solute or may_be_organic(solute):
        return None
    if ion:
        return of_basis if bases else ion.atomic_weight * atoms_in(solute)
    compound = parse_compound(solute)
    return compound.molar_mass if compound else element_weight(solute)
