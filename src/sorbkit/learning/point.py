"""Point predictions, from whichever model a recipe names."""

import numpy as np
import pandas as pd

from sorbkit.learning.features import Encoder
from sorbkit.learning.lab_blend import LabBlend, is_one_laboratory
from sorbkit.learning.literature_blend import LiteratureBlend
from sorbkit.learning.settings import Recipe
from sorbkit.learning.single import Single
from sorbkit.learning.splits import Fold
from sorbkit.tables.derived import column
from sorbkit.tables.experiments import Experiments

_CHUNK = 4000


class PointModel:
    """A function of the inputs alone: it is never shown a label, q or an outcome of the rows that it predicts."""

    def __init__(self, train: Experiments, recipe: Recipe) -> None:
        self.inputs = list(train.inputs)
        at_start = train.frame["q"][column(train.frame, "time") == 0]
        self.starts_empty = not at_start.median() > 0
        # A flask with no solute, or one not yet started, says nothing about the material.
        informative = ~(
            (column(train.frame, "ceiling") == 0) | ((column(train.frame, "time") == 0) & self.starts_empty)
        )
        rows = train.take(informative.to_numpy()) if informative.any() else train
        self.model: Single | LabBlend | LiteratureBlend
        if recipe.regressor:
            self.model = Single(rows, recipe)
        else:
            self.model = (LabBlend if is_one_laboratory(rows) else LiteratureBlend)(
                rows, Encoder(rows, ion_label=recipe.ion_label), recipe.seed
            )

    def estimate(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """q (mg/g), and a spread that is larger where the model is less sure."""
        inputs = frame[self.inputs].reset_index(drop=True)
        q, spread = np.hstack(
            [self.model.estimate(inputs[start : start + _CHUNK]) for start in range(0, len(frame), _CHUNK)]
        )
        return np.where((column(frame, "time") == 0) & self.starts_empty, 0, q), spread


def held_out(table: Experiments, recipe: Recipe, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
    """Estimates for a fold's held-out rows, by a model of its training rows."""
    return PointModel(table.take(fold[0]), recipe).estimate(table.frame.iloc[fold[1]])
