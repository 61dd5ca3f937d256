"""How far the flasks of each biochar went."""

import numpy as np
import pandas as pd

from sorbkit.analysis.isotherms.constants import known_rows
from sorbkit.experiments.derived import final_concentrations, removals
from sorbkit.models.identity import materials_and_solutes
from sorbkit.uncertainty.predictor import Predictor


def tested_ranges(predictor: Predictor) -> pd.DataFrame:
    """By material and solute: the ends of what was measured, in the table and in assays."""
    known = known_rows(predictor)
    ce = final_concentrations(known)
    facts = known.reindex(columns=["dose", "time", "ph", "q"]).assign(ce=ce.where(ce > 0), removal=removals(known))
    by_subject = facts.set_axis(materials_and_solutes(known)).groupby(level=[0, 1])
    return by_subject.agg(
        flasks=("dose", "size"),
        least_ce=("ce", "min"),
        most_removal=("removal", "max"),
        most_q=("q", "max"),
        least_dose=("dose", "min"),
        most_dose=("dose", "max"),
        least_ph=("ph", "min"),
        most_ph=("ph", "max"),
        longest=("time", "max"),
    )


def tested_for(predictor: Predictor, rows: pd.DataFrame) -> pd.DataFrame:
    """Those of each `numbered` row's material and solute, or gaps.

    `lowest` (mg/L) is the least Ce; or, where a table has no Ce, what its best removal would leave of the row's C0.
    """
    tested = tested_ranges(predictor).reindex(materials_and_solutes(rows)).reset_index(drop=True)
    left = np.maximum(1 - tested["most_removal"] / 100, 0) * rows["c0"].to_numpy()
    return tested.assign(lowest=tested["least_ce"].fillna(left))
