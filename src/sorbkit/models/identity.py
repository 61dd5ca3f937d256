"""Which of a table's studies and materials a row is, as numbers that travel with it.

An explanation changes a row's description while it stays the same material, so a model cannot look that up itself.
"""

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.table import Experiments

# The number of a study, a material or a block that the model has no rows of.
NEW = -1
# The columns of those numbers. Headers are stripped when read, so no column of a user's can have these names.
STUDY, MATERIAL = " study", " material"


def numbered(frame: pd.DataFrame, train: Experiments) -> pd.DataFrame:
    """The rows with the numbers that `train.groups` has for their study and their material, or NEW."""
    match, label = train.match(frame), label_keys(frame, "study")
    numbers = dict(zip(label_keys(train.frame, "study"), train.groups["study"].tolist(), strict=True))
    if list(numbers) == [""]:  # a table that names no study is taken for the user's own
        study = np.zeros(len(frame), int)
    else:
        numbers[""] = 0 if len(numbers) == 1 else NEW
        study = label.map(numbers).fillna(NEW).to_numpy(int)
    return frame.assign(
        **{
            STUDY: np.where(match.certain, train.groups["study"][match.position], study),
            MATERIAL: np.where(match.certain, train.groups["material"][match.position], NEW),
        }
    )


def materials_and_solutes(rows: pd.DataFrame) -> pd.MultiIndex:
    """For `numbered` rows: what each is a measurement of."""
    return pd.MultiIndex.from_arrays([rows[MATERIAL], label_keys(rows, "solute")])


def own_rows(train: Experiments) -> pd.DataFrame:
    """The table's rows with their numbers, which need no looking up."""
    return train.frame.assign(**{STUDY: train.groups["study"], MATERIAL: train.groups["material"]})
