"""One regressor of the catalogue on raw q, as the published protocols use them."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Estimate, ModelSpec
from sorbkit.models.regressors.catalogue import CATALOGUE, Fitted
from sorbkit.models.regressors.imputer import Imputer
from sorbkit.models.scale import LEAST_ESTIMATE_DIVISOR, Scale, approach

# In mg/g. A regressor that has run away is cut off here, so that its squared errors stay finite.
_LARGEST_PREDICTION = 1e9
# The training rows that are kept to measure distances to. More would slow each prediction and enlarge the saved model.
_MOST_LANDMARKS = 1000
# Added to a distance, in SDs, so that a row that was trained on still has some spread.
_LEAST_DISTANCE = 0.25
# Brings the spread to a few tenths. Intervals go by ratios of spreads, so its size hardly matters.
_SPREAD_DIVISOR = 3


def predicted_q(estimator: Fitted, x: np.ndarray, unit: float) -> np.ndarray:
    """q (mg/g) from a regressor that learned it in multiples of `unit`."""
    return np.clip(estimator.predict(x) * unit, -_LARGEST_PREDICTION, _LARGEST_PREDICTION)


class Preparation:
    """Encoding, imputation and scaling, all learned from the training rows."""

    def __init__(self, train: Experiments, spec: ModelSpec) -> None:
        self.encoder = Encoder(train, log=False)
        self.imputer = Imputer(self.encoder, self.encoder.matrix(train.frame), spec.imputer, spec.seed)
        # Divided but not centred, which keeps the target positive for Poisson regression.
        self.q_unit = float(train.q.std()) or 1.0

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        x = self.encoder.standard(self.imputer(self.encoder.matrix(frame)))
        return x if x.shape[1] else np.zeros((len(x), 1))

    def unit(self, regressor: str) -> float:
        """The mg/g that are 1 in the target that this regressor learns."""
        return self.q_unit if CATALOGUE[regressor].scaled else 1.0


class FittedRegressor:
    """`unbounded` is the regressor as published; `estimate` keeps to the ceiling."""

    def __init__(self, train: Experiments, spec: ModelSpec) -> None:
        name = str(spec.regressor)
        self.preparation, self.scale = Preparation(train, spec), Scale.suited_to(train.frame)
        x, self.unit = self.preparation.matrix(train.frame), self.preparation.unit(name)
        self.constant = float(train.q.mean()) if not np.ptp(x, axis=0).any() or not np.ptp(train.q) else None
        regressor = CATALOGUE[name]
        self.estimator: Fitted | None = (
            None
            if self.constant is not None
            else regressor.fit(regressor.prepare(x, train.q / self.unit), spec.parameters, spec.seed)
        )
        self.landmarks = np.random.default_rng(spec.seed).permutation(x)[:_MOST_LANDMARKS]

    def _predict(self, x: np.ndarray) -> np.ndarray:
        if self.estimator is None:
            return np.full(len(x), self.constant)
        return predicted_q(self.estimator, x, self.unit)

    def unbounded(self, frame: pd.DataFrame) -> np.ndarray:
        return self._predict(self.preparation.matrix(frame))

    def estimate(self, frame: pd.DataFrame) -> Estimate:
        """q (mg/g), and a spread that grows as the root of the distance to the nearest training row.

        The regressors give no uncertainty of their own, so this spread is sorbkit's.
        """
        x, ceiling = self.preparation.matrix(frame), ceilings(frame)
        least = np.where(np.isnan(ceiling), self.scale.floor, self.scale.shift * ceiling) / LEAST_ESTIMATE_DIVISOR
        distance = cdist(x, self.landmarks).min(1)
        spread = np.sqrt(distance + _LEAST_DISTANCE) / _SPREAD_DIVISOR
        return Estimate(approach(np.maximum(self._predict(x), least), ceiling), spread)
