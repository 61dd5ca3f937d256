"""How much of a solute's isotherm its co-solutes take away, by ideal adsorbed solution theory."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS
from sorbkit.experiments.derived import ceilings, column_or_gaps
from sorbkit.experiments.grouping import group_numbers, positions_by
from sorbkit.experiments.mixtures import co_solutes, competing_masses, stated_concentration
from sorbkit.models.features import SCALING_MASS
from sorbkit.models.isotherm.apparent import apparent_isotherms
from sorbkit.models.isotherm.model import IsothermModel

# Keeps logarithms finite where a flask holds none of the solute, or leaves none.
_TINY = 1e-250


def _flasks_of_each(rows: pd.DataFrame, solutes: tuple[str, ...], concentration: np.ndarray) -> pd.DataFrame:
    """Each row, and then the same flask for each of its co-solutes. The row's own solute is the first."""
    each = rows.iloc[np.repeat(np.arange(len(rows)), len(solutes))].drop(columns=SCALING_MASS, errors="ignore")
    is_own, ratio = np.tile(np.arange(len(solutes)) == 0, len(rows)), (concentration / concentration[:, :1]).ravel()
    amounts = {name: each[name].to_numpy() * ratio for name in ("c0", "ceiling", "ce") if name in each}
    # What was typed of the row's own solute does not describe the others.
    described = {name: each[name].where(is_own).to_numpy() for name in (*DESCRIPTORS, "molar_mass") if name in each}
    return each.assign(solute=pd.array(solutes * len(rows), "str"), **amounts, **described)


def _of_one_mixture(
    model: IsothermModel, rows: pd.DataFrame, others: pd.DataFrame, masses: dict[str, float]
) -> np.ndarray:
    """For rows of one solute, which all have the same `others`."""
    solutes, own = (rows["solute"].iloc[0], *others), stated_concentration(rows).fillna(0).to_numpy().clip(_TINY)
    concentration = np.column_stack([own, others])
    located = model.locate(_flasks_of_each(rows, solutes, concentration))
    weights = competing_masses(solutes, masses)
    isotherms = apparent_isotherms(model.tilted(located), located.flasks, concentration, solutes, weights)
    # A flask with no mass balance keeps its concentrations, as one of no dose does.
    q, ce = isotherms.in_flasks(concentration, np.nan_to_num(own / ceilings(rows).clip(_TINY)))
    return np.minimum(np.log(q[:, 0].clip(_TINY) / isotherms.alone(ce.clip(_TINY))[:, 0].clip(_TINY)), 0)


def ln_room(model: IsothermModel, rows: pd.DataFrame, masses: dict[str, float]) -> np.ndarray:
    """ln(q in the mixture / q alone, both at the mixture's Ce), for `numbered` rows; zero where nothing competes.

    An isotherm that is lowered by this much gives the mixture's q in a flask of one solute.
    """
    others, room = co_solutes(rows), np.zeros(len(rows))
    present, solute = others > 0, column_or_gaps(rows, "solute")
    for own in positions_by(group_numbers(present, list(present), pd.factorize(solute)[0])):
        if (there := present.iloc[own[0]]).any() and pd.notna(solute.iloc[own[0]]):
            room[own] = _of_one_mixture(model, rows.iloc[own], others.iloc[own].loc[:, there], masses)
    return room
