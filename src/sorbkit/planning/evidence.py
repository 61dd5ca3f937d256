"""Whether a recipe was ever tried."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MATERIAL_ROLES, with_unit
from sorbkit.learning.domain import untested_pairs
from sorbkit.planning.space import MATERIAL
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import keys

# A setting within this share of a measured one is that one, rounded.
_SAME = 0.0025


def _untried(recipe: pd.DataFrame, runs: pd.DataFrame, names: list[str], known: Experiments) -> str:
    """What sets a recipe of one row apart from `runs`; empty if it lies among them."""
    names = [name for name in names if recipe[name].notna().item()]
    for name in filter(known.is_text, names):
        # A category that the runs never state, such as the competing ion, says nothing against them.
        runs = runs[keys(runs, name).isin([keys(recipe, name).item(), ""])]
        if runs.empty:
            return with_unit(name, recipe[name].item())
    numeric, outside = [name for name in names if not known.is_text(name)], []
    for name in numeric:
        value, low, high = recipe[name].item(), runs[name].min(), runs[name].max()
        if not low - _SAME * abs(low) <= value <= high + _SAME * abs(high):
            tried = "not stated" if np.isnan(low) else f"only {low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"
            outside.append(f"{with_unit(name, value)} ({tried})")
    pairs = [
        f"this {a} with this {b}" for (a, b), apart in untested_pairs(recipe, runs, numeric).items() if apart.item()
    ]
    return ", ".join(outside or pairs[:3])


def untried(recipes: pd.DataFrame, known: Experiments) -> list[str]:
    """For each recipe, the settings that were never run, alone or together; empty for one among the measured runs.

    A real material is judged by its own runs: another's say little about it.
    """
    is_real = MATERIAL in recipes
    names = [name for name in known.given("solute", "condition") if name != "molar_mass"]
    names += [] if is_real else known.given(*MATERIAL_ROLES)
    causes = []
    for recipe in (recipes.iloc[[at]] for at in range(len(recipes))):
        runs = known.frame[known.groups["material"] == recipe[MATERIAL].item()] if is_real else known.frame
        causes.append(_untried(recipe, runs, names, known))
    return causes
