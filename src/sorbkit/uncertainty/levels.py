"""Levels: how far a row is from the table that a model was fitted to. Every score and interval belongs to one."""

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.table import Experiments

# From the nearest to the farthest.
LEVELS = ("row", "material", "study", "ion")
GROUP_WORDS = {"row": "distinct rows", "material": "materials", "study": "studies", "ion": "solutes"}


def levels_of(frame: pd.DataFrame, train: Experiments) -> np.ndarray:
    """The level that fits each row; in doubt, the wider one."""
    match = train.match(frame)
    solute, solutes = label_keys(frame, "solute"), label_keys(train.frame, "solute")
    solute = solute if "solute" in train.frame else solute.str[:0]
    study, studies = label_keys(frame, "study"), set(label_keys(train.frame, "study")) - {""}
    measured_pairs = set(zip(train.groups["material"].tolist(), solutes.tolist(), strict=True))
    matched_material = train.groups["material"][match.position]
    tested = np.array([pair in measured_pairs for pair in zip(matched_material.tolist(), solute.tolist(), strict=True)])
    # In one laboratory's table, a row that names no study is that laboratory's.
    at_home = study.isin(studies) | (not studies) | ((study == "") & (train.count("study") == 1))
    is_new_solute = ~solute.isin(set(solutes)) & (solute != "")
    conditions = [is_new_solute, match.certain & tested, match.found | at_home]
    return np.select(conditions, ["ion", "row", "material"], "study").astype(object)
