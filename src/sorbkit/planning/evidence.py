"""Whether a recipe was ever tried."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MATERIAL_ROLES, in_words, with_unit
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.notes import Code, Note
from sorbkit.experiments.table import Experiments
from sorbkit.planning.candidates import Candidates
from sorbkit.planning.space import Space
from sorbkit.uncertainty.domain import untested_pairs

# A setting within this share of a measured one is that one, rounded.
_SAME = 0.0025
# A few untested pairs make the point; all of them would bury the recipe's other notes.
_MOST_PAIRS_NAMED = 3


def _untried(recipe: pd.DataFrame, runs: pd.DataFrame, names: list[str], known: Experiments) -> list[str]:
    """The settings that set a recipe of one row apart from `runs`; none if it lies among them."""
    names = [name for name in names if recipe[name].notna().item()]
    for name in filter(known.is_text, names):
        # A category that the runs never state, such as the competing ion, says nothing against them.
        runs = runs[label_keys(runs, name).isin([label_keys(recipe, name).item(), ""])]
        if runs.empty:
            return [with_unit(name, recipe[name].item())]
    numeric, outside = [name for name in names if not known.is_text(name)], []
    for name in numeric:
        value, low, high = recipe[name].item(), runs[name].min(), runs[name].max()
        if not low - _SAME * abs(low) <= value <= high + _SAME * abs(high):
            tried = "not stated" if np.isnan(low) else f"only {low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"
            outside.append(f"{with_unit(name, value)} ({tried})")
    pairs = [
        f"this {in_words(one)} with this {in_words(other)}"
        for (one, other), untested in untested_pairs(recipe, runs, numeric).items()
        if untested.item()
    ]
    return outside or pairs[:_MOST_PAIRS_NAMED]


def never_run(recipes: Candidates, space: Space, train: Experiments) -> list[Note]:
    """Notes on the settings that were never run, alone or together.

    A real material is judged by its own runs: another's say little about it. `train` is the model's own table.
    """
    known = space.train
    names = [name for name in train.given("solute", "condition") if name != "molar_mass"]
    names += [] if space.materials or space.is_described else known.given(*MATERIAL_ROLES)
    notes = []
    for at, material in enumerate(recipes.material):
        runs = known.frame[known.groups["material"] == material] if space.materials else known.frame
        for setting in _untried(recipes.rows.iloc[[at]], runs, names, known):
            notes.append(Code.NEVER_RUN.on(np.arange(len(recipes)) == at, setting=setting))
    return notes
