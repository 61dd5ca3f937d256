"""Estimates of uptake, from whichever kind of model a ModelSpec names."""

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.table import Experiments
from sorbkit.models.blends.laboratory import LabBlend, is_one_laboratory
from sorbkit.models.blends.literature import LiteratureBlend
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Estimate, Estimator, ModelSpec
from sorbkit.models.regressors.fitted import FittedRegressor

# Rows estimated at once, which bounds the memory of a Gaussian process.
_CHUNK = 4000


def _starts_empty(train: Experiments) -> bool:
    """Whether q is zero at time zero. It is, unless the table's own rows at that time say otherwise."""
    return not train.frame["q"][column_or_gaps(train.frame, "time") == 0].median() > 0


def _informative(train: Experiments) -> Experiments:
    """A flask with no solute, or one not yet started, says nothing about the material."""
    empty = (column_or_gaps(train.frame, "ceiling") == 0) | (
        (column_or_gaps(train.frame, "time") == 0) & _starts_empty(train)
    )
    return train.take(~empty.to_numpy()) if empty.any() and not empty.all() else train


class UptakeModel:
    """A function of the inputs alone: it is never shown a label, q or an outcome of the rows that it predicts."""

    def __init__(self, train: Experiments, spec: ModelSpec, whole: Experiments | None = None) -> None:
        """A fold's model is of the kind that suits the `whole` table, since it stands in for that table's model."""
        self.inputs, self.starts_empty, rows = list(train.inputs), _starts_empty(train), _informative(train)
        self.model: Estimator
        if spec.regressor:
            self.model = FittedRegressor(rows, spec)
        else:
            blend = LabBlend if is_one_laboratory(rows if whole is None else _informative(whole)) else LiteratureBlend
            self.model = blend(rows, Encoder(rows), spec.seed)

    def estimate(self, frame: pd.DataFrame) -> Estimate:
        inputs = frame[self.inputs].reset_index(drop=True)
        parts = [self.model.estimate(inputs[start : start + _CHUNK]) for start in range(0, len(frame), _CHUNK)]
        not_started = (column_or_gaps(frame, "time") == 0) & self.starts_empty
        q = np.where(not_started, 0, np.concatenate([part.q for part in parts]))
        return Estimate(q, np.concatenate([part.spread for part in parts]))
