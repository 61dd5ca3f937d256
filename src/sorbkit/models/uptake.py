"""Estimates of uptake, from whichever kind of model a ModelSpec names."""

from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.table import Experiments
from sorbkit.models.blends.laboratory import LabBlend, is_one_laboratory
from sorbkit.models.blends.literature import LiteratureBlend
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Estimate, Estimator, ModelSpec
from sorbkit.models.regressors.fitted import FittedRegressor
from sorbkit.models.stored import Arrays, nest, unnest
from sorbkit.system.tasks import on_one_thread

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
            self.model = FittedRegressor.fit(rows, spec)
        else:
            blend = LabBlend if is_one_laboratory(rows if whole is None else _informative(whole)) else LiteratureBlend
            self.model = blend(rows, Encoder(rows), spec.seed)

    def arrays(self) -> Arrays:
        arrays = {"inputs": np.array(self.inputs, str), "starts_empty": np.array(self.starts_empty)}
        return arrays | (nest("regressor", self.model.arrays()) if isinstance(self.model, FittedRegressor) else {})

    @classmethod
    def from_arrays(cls, arrays: Arrays, train: Experiments, spec: ModelSpec) -> Self:
        """The model that was fitted to `train` by `spec`."""
        if not spec.regressor:  # the default model has no arrays of its own
            return on_one_thread(partial(cls, train, spec))
        uptake = cls.__new__(cls)  # the constructor would fit afresh
        uptake.inputs, uptake.starts_empty = arrays["inputs"].tolist(), bool(arrays["starts_empty"])
        uptake.model = FittedRegressor.from_arrays(unnest("regressor", arrays))
        return uptake

    def estimate(self, frame: pd.DataFrame) -> Estimate:
        inputs = frame[self.inputs].reset_index(drop=True)
        parts = [self.model.estimate(inputs[start : start + _CHUNK]) for start in range(0, len(frame), _CHUNK)]
        not_started = (column_or_gaps(frame, "time") == 0) & self.starts_empty
        q = np.where(not_started, 0, np.concatenate([part.q for part in parts]))
        return Estimate(q, np.concatenate([part.spread for part in parts]))
