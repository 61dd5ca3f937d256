"""One regressor of the catalogue on raw q, as the published protocols use them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.interface import ModelSpec
from sorbkit.models.regressors.catalogue import CATALOGUE, FORMS, Fitted, Form
from sorbkit.models.regressors.classical import Linear
from sorbkit.models.regressors.imputer import Imputer
from sorbkit.models.stored import Arrays, nest, unnest

# In mg/g. A regressor that has run away is cut off here, so that its squared errors stay finite.
_LARGEST_PREDICTION = 1e9


def predicted_q(estimator: Fitted, x: np.ndarray, unit: float) -> np.ndarray:
    """q (mg/g) from a regressor that learned it in multiples of `unit`."""
    return np.clip(estimator.predict(x) * unit, -_LARGEST_PREDICTION, _LARGEST_PREDICTION)


@dataclass(frozen=True, eq=False)
class Preparation:
    """Encoding, imputation and scaling, all learned from the training rows.

    `unit` is the mg/g that are 1 in the target that the regressor learns.
    """

    encoder: Encoder
    imputer: Imputer
    unit: float

    @classmethod
    def learn(cls, train: Experiments, spec: ModelSpec) -> Self:
        encoder = Encoder(train, log=False, without=spec.left_out)
        imputer = Imputer.learn(encoder, encoder.matrix(train.frame), spec.imputer, spec.seed)
        # Divided but not centred, which keeps the target positive for Poisson regression.
        unit = (float(train.q.std()) or 1.0) if CATALOGUE[str(spec.regressor)].scaled else 1.0
        return cls(encoder, imputer, unit)

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        x = self.encoder.standard(self.imputer(self.encoder.matrix(frame)))
        return x if x.shape[1] else np.zeros((len(x), 1))

    def arrays(self) -> Arrays:
        return {
            **nest("encoder", self.encoder.arrays()),
            **nest("imputer", self.imputer.arrays()),
            "unit": np.array(self.unit),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        encoder = Encoder.from_arrays(unnest("encoder", arrays))
        return cls(encoder, Imputer.from_arrays(unnest("imputer", arrays)), float(arrays["unit"]))


@dataclass(frozen=True, eq=False)
class FittedRegressor:
    """A regressor as published, which knows nothing of the ceiling."""

    preparation: Preparation
    estimator: Form

    @classmethod
    def fit(cls, train: Experiments, spec: ModelSpec) -> Self:
        preparation = Preparation.learn(train, spec)
        x, y = preparation.matrix(train.frame), train.q / preparation.unit
        if np.ptp(x, axis=0).any() and np.ptp(y):
            estimator = CATALOGUE[str(spec.regressor)].fit(x, y, spec.parameters, spec.seed)
        else:  # there is nothing to learn but the mean
            estimator = Linear(np.zeros(x.shape[1]), float(y.mean()))
        return cls(preparation, estimator)

    def arrays(self) -> Arrays:
        return {
            **nest("preparation", self.preparation.arrays()),
            "kind": np.array(self.estimator.KIND),
            **nest("estimator", self.estimator.arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            Preparation.from_arrays(unnest("preparation", arrays)),
            FORMS[str(arrays["kind"])].from_arrays(unnest("estimator", arrays)),
        )

    def unbounded(self, frame: pd.DataFrame) -> np.ndarray:
        """q (mg/g)."""
        return predicted_q(self.estimator, self.preparation.matrix(frame), self.preparation.unit)
