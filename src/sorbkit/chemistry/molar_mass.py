"""What a mole of a solute weighs: the one answer for units, thermodynamics and the model."""

import math

from sorbkit.chemistry.compounds import parse_compound
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.ions import atoms_in, element_weight, may_be_organic, parse_solute

# Rounded values, such as 207 for lead or 31 for phosphorus, are within this share of the exact one.
_ROUNDING = 0.02


def same_mass(one: float, other: float) -> bool:
    """Whether two molar masses (g/mol) differ by no more than rounding."""
    return math.isclose(one, other, rel_tol=_ROUNDING)


def molar_mass(solute: str | None, basis: str | None = None, stated: float | None = None) -> float | None:
    """The mg that are counted in one mmol of a solute.

        amount in mg = amount in mmol × molar mass

    A `stated` mass wins over any that the name suggests. A metal is counted as the element, of which dichromate
    holds two atoms. Phosphate, nitrate and ammonium need their `basis`; where the stated mass is merely that of
    their other basis, as 94.97 beside amounts in mg P, the basis says what was counted. These rules are sorbkit's own.

    Parameters
    ----------
    solute : str or None
        Its name, as people write it.
    basis : str, optional
        What was weighed: "P" or "PO4", "N" or "NO3", "N" or "NH4". The name may say so instead, as "PO4-P" does.
    stated : float, optional
        A molar mass (g/mol) that the user gave. An impossible one is ignored.

    Returns
    -------
    float or None
        The molar mass (g/mol, which is mg/mmol), or None if it is not known.

    References
    ----------
    `chemistry.ions` and `chemistry.compounds` hold the masses, and name their sources.

    Examples
    --------
    >>> molar_mass("Pb(II)")
    207.2
    >>> molar_mass("dichromate")  # 2 × 51.9961
    103.9922
    >>> molar_mass("phosphate", basis="P")
    30.9738
    >>> molar_mass("phosphate") is None
    True
    """
    ion, named_basis = parse_solute(solute or "")
    bases = ion.bases if ion else {}
    mass_of_basis = bases.get(basis or named_basis or "")
    if stated is not None and GLOSSARY["molar_mass"].low <= stated < math.inf:
        states_a_basis = any(same_mass(stated, mass) for mass in bases.values())
        return mass_of_basis if mass_of_basis and states_a_basis else stated
    if not solute or may_be_organic(solute):
        return None
    if ion:
        return mass_of_basis if bases else ion.atomic_weight * atoms_in(solute)
    compound = parse_compound(solute)
    return compound.molar_mass if compound else element_weight(solute)
