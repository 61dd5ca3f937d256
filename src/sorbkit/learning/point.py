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


def _starts_empty(train: Experiments) -> bool:
    return not train.frame["q"][column(train.frame, "time") == 0].median() > 0


def _informative(train: Experiments) -> Experiments:
    """A flask with no solute, or one not yet started, says nothing about the material."""
    empty = (column(train.frame, "ceiling") == 0) | ((column(train.frame, "time") == 0) & _starts_empty(train))
    return train.take(~empty.to_numpy()) if empty.any() and not empty.all() else train


class PointModel:
    """A function of the inputs alone: it is never shown a label, q or an outcome of the rows that it predicts."""

    def __init__(self, train: Experiments, recipe: Recipe, whole: Experiments | None = None) -> None:
        """A fold's model is of the kind that suits the `whole` table, since it stands in for that table's model."""
        self.inputs, self.starts_empty, rows = list(train.inputs), _starts_empty(train), _informative(train)
        self.model: Single | LabBlend | LiteratureBlend
        if recipe.regressor:
            self.model = Single(rows, recipe)
        else:
            blend = LabBlend if is_one_laboratory(rows if whole is None else _informative(whole)) else LiteratureBlend
            self.model = blend(rows, Encoder(rows, ion_label=recipe.ion_label), recipe.seed)

    def estimate(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """q (mg/g), and a spread that is larger where the model is less sure."""
        inputs = frame[self.inputs].reset_index(drop=True)
        q, spread = np.hstack(
            [self.model.estimate(inputs[start : start + _CHUNK]) for start in range(0, len(frame), _CHUNK)]
        )
        return np.where((column(frame, "time") == 0) & self.starts_empty, 0, q), spread


def held_out(table: Experiments, recipe: Recipe, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
    """Estimates for a fold's held-out rows, by a model of its training rows."""
    return PointModel(table.take(fold[0]), recipe, table).estimate(table.frame.iloc[fold[1]])
