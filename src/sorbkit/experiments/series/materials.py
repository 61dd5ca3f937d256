"""Flasks of several materials under the same conditions."""

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import column_or_gaps, removals
from sorbkit.experiments.grouping import group_numbers, positions_by
from sorbkit.experiments.nominal import WIDE
from sorbkit.experiments.series.finding import keys_of, with_responses
from sorbkit.experiments.series.flasks import Flasks
from sorbkit.experiments.series.naming import with_names
from sorbkit.experiments.series.series import Series
from sorbkit.experiments.table import Experiments

# Above this removal (%) any two materials look alike, since q can be no more than the flask held.
_NEARLY_ALL = 95


def waters(flasks: Flasks) -> pd.DataFrame:
    """Each set of conditions of a laboratory and solute; those that show best what a material can do come first.

    That is fresh biochar with no other ion, at the last time, and with solute left over. Of those, the conditions that
    were run most often are the paper's standard ones.
    """
    frame = flasks.frame.assign(laboratory=flasks.laboratories)
    subject = group_numbers(frame, ["laboratory", *flasks.table.named("solute")])
    nominal = flasks.nominal(WIDE, subject)
    time = column_or_gaps(nominal, "time")
    is_early = time < time.groupby(group_numbers(nominal, flasks.held("time"), subject)).transform("max")
    facts = pd.DataFrame(
        {
            "subject": subject,
            "material": flasks.material,
            "is_usual": ~(flasks.has_ion | is_early | (column_or_gaps(frame, "cycle") > flasks.first_cycle)),
            "removal": removals(frame),
            "q": column_or_gaps(frame, "q").fillna(removals(frame)),
        }
    )
    water = group_numbers(nominal, flasks.held("material"), subject)
    found = facts.groupby(water).agg(
        subject=("subject", "first"),
        materials=("material", "nunique"),
        is_usual=("is_usual", "all"),
        removal=("removal", "median"),
        flasks=("material", "size"),
        q=("q", "median"),
    )
    found = found.assign(positions=positions_by(water), has_solute_left=~(found["removal"] > _NEARLY_ALL))
    return found.sort_values(["materials", "is_usual", "has_solute_left", "flasks", "q"], ascending=False)


def of_materials(flasks: Flasks, positions: np.ndarray) -> Series:
    names = flasks.material_names
    return flasks.series("material", "material", flasks.without_repeats(positions), names, names)


def find_material_series(table: Experiments, others: list[Series]) -> list[Series]:
    """Labelled materials side by side: under their standard conditions, and wherever they were run for that alone."""
    found = []
    for flasks in with_responses(table):
        if "material" not in flasks.frame:
            continue
        is_labelled, is_taken = flasks.frame["material"].notna().to_numpy(), flasks.frame.index.isin(keys_of(others))
        shared = waters(flasks).query("materials > 1")
        for positions, is_first in zip(shared["positions"], ~shared["subject"].duplicated(), strict=True):
            labelled = positions[is_labelled[positions]]
            if len(set(flasks.material[labelled if is_first else labelled[~is_taken[labelled]]])) > 1:
                found.append(of_materials(flasks, labelled))
    return with_names(found, table)
