"""Uptake from a mixture, in a chemist's names and units."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.chemistry.process.checks import amounts
from sorbkit.chemistry.process.iast import MolarIsotherms, loadings
from sorbkit.chemistry.process.isotherm import Isotherm
from sorbkit.chemistry.process.sharing import sharing_groups
from sorbkit.system.errors import InputError


def compete(isotherms: Mapping[str, Isotherm], ce: pd.DataFrame) -> pd.DataFrame:
    """Each solute's uptake from a mixture, by ideal adsorbed solution theory.

    Solutes that share sites are at one spreading pressure ψ, which each would reach on its own at c° and q°. In moles,

        Σ ce/c°(ψ) = 1,   q = total·ce/c°,   1/total = Σ (ce/c°)/q°

    It needs only each solute's own isotherm, and is theory: real mixtures depart from it. Cations compete with cations
    and anions with anions. Any other solute competes with the cations, or with the anions if there is no cation.

    Parameters
    ----------
    isotherms : mapping of str to Isotherm
        Each solute's isotherm on its own, on the same adsorbent and in the same water. One that has no column in `ce`
        is absent. A solute with a rival needs a molar mass, from its name or its `Isotherm`.
    ce : DataFrame
        Concentrations at equilibrium (mg/L): a row for each mixture, and a column for each solute.

    Returns
    -------
    DataFrame
        q (mg/g), with the index and columns of `ce`. A gap in `ce` gives NaN for that solute and its rivals.

    References
    ----------
    Radke, C.J. and Prausnitz, J.M. (1972). AIChE J. 18, 761–768.

    Examples
    --------
    >>> isotherms = {"Pb": Isotherm(qmax=60, k=0.2), "Cd": Isotherm(qmax=30, k=0.05)}
    >>> compete(isotherms, pd.DataFrame({"Pb": [0, 20], "Cd": [20, 20]})).round(1)
         Pb    Cd
    0   0.0  15.0
    1  40.7   4.6
    """
    if not isinstance(ce, pd.DataFrame):
        raise InputError("not_a_frame", "ce must be a pandas DataFrame, with a column for each solute (mg/L).")
    if ce.columns.has_duplicates:
        twice = ce.columns[ce.columns.duplicated()][0]
        raise InputError("solute_twice", "ce has more than one column for '{solute}'.", solute=twice)
    require_isotherms(isotherms, ce.columns)
    q = np.empty(ce.shape)
    for group in sharing_groups(ce.columns):
        molar, masses = in_moles({name: isotherms[name] for name in group})
        columns = [amounts(ce[name].to_numpy(na_value=np.nan), f"Ce of {name} (mg/L)", gaps=True) for name in group]
        q[:, [ce.columns.get_loc(name) for name in group]] = masses * loadings(molar, np.column_stack(columns) / masses)
    return pd.DataFrame(q, index=ce.index, columns=ce.columns)


def require_isotherms(isotherms: Mapping[str, Isotherm], solutes: Iterable[str]) -> None:
    """Refuse a solute that has no isotherm: to pass over it would hide a rival, or a slip in its name."""
    if not isinstance(isotherms, Mapping) or not all(isinstance(one, Isotherm) for one in isotherms.values()):
        raise InputError(
            "not_isotherms", "give each solute's name with its isotherm, as in {{'Pb': Isotherm(qmax=60, k=0.2)}}."
        )
    for name in solutes:
        if name not in isotherms:
            raise InputError(
                "no_isotherm",
                "'{solute}' has no isotherm. Isotherms were given for: {known}.",
                solute=name,
                known=list(isotherms) or "nothing",
            )


def in_moles(rivals: Mapping[str, Isotherm]) -> tuple[MolarIsotherms, np.ndarray]:
    """The isotherms of one sharing group in moles, and the molar masses (g/mol) that were used.

    The molar mass of a solute with no rival cancels, so 1 stands for it.
    """
    masses = np.array([_molar_mass(name, one) for name, one in rivals.items()] if len(rivals) > 1 else [1.0])
    qmax, k, n = np.array([(one.qmax, one.k, one.n) for one in rivals.values()]).T
    return MolarIsotherms(capacity=qmax / masses, affinity=k * masses, n=n), masses


def _molar_mass(name: str, isotherm: Isotherm) -> float:
    if mass := molar_mass(str(name), stated=isotherm.molar_mass):
        return mass
    ion = parse_solute(str(name))[0]
    if ion and ion.bases:
        raise InputError(
            "basis_needed",
            "solutes compete in moles, and '{solute}' does not say what its mg count. Name it one of: {names}.",
            solute=name,
            names=[f"'{ion.name} as {basis}'" for basis in ion.bases],
        )
    raise InputError(
        "molar_mass_needed",
        "solutes compete in moles, and the molar mass of '{solute}' is not known. "
        "Give its isotherm a molar_mass (g/mol).",
        solute=name,
    )
