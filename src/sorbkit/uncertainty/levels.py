"""Levels: how far a row is from the table that a model was fitted to. Every score and interval belongs to one."""

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import MATERIAL, NEW, STUDY

# From the nearest to the farthest.
LEVELS = ("row", "material", "study", "ion")
LEVEL_TITLES = {"row": "Known material", "material": "New material", "study": "New study", "ion": "New solute"}
GROUP_WORDS = {"row": "distinct rows", "material": "materials", "study": "studies", "ion": "solutes"}


def levels_of(frame: pd.DataFrame, train: Experiments) -> np.ndarray:
    """The level that fits each of some `numbered` rows; in doubt, the wider one."""
    solutes = label_keys(train.frame, "solute")
    solute = label_keys(frame if "solute" in train.frame else frame[[]], "solute")
    measured_pairs = pd.MultiIndex.from_arrays([train.groups["material"], solutes])
    tested = pd.MultiIndex.from_arrays([frame[MATERIAL], solute]).isin(measured_pairs.unique())
    is_new_solute = ~solute.isin(set(solutes)) & (solute != "")
    return np.select([is_new_solute, tested, frame[STUDY] != NEW], ["ion", "row", "material"], "study").astype(object)
