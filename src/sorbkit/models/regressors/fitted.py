"""One regressor of the catalogue on raw q, as the published protocols use them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import Encoder
from sorbkit.models.interface import Estimate, ModelSpec
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.models.regressors.imputer import Imputer
from sorbkit.models.scale import Scale, approach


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
        return self.q_unit if CATALOGUE[regressor].scaled else 1.0


class FittedRegressor:
    """`unbounded` is the regressor as published; `estimate` keeps to the ceiling."""

    def __init__(self, train: Experiments, spec: ModelSpec) -> None:
        name = str(spec.regressor)
        self.preparation, self.scale = Preparation(train, spec), Scale.suited_to(train.frame)
        x, self.unit = self.preparation.matrix(train.frame), self.preparation.unit(name)
        self.constant = float(train.q.mean()) if not np.ptp(x, axis=0).any() or not np.ptp(train.q) else None
        regressor = CATALOGUE[name]
        self.estimator: Any = (
            None
            if self.constant is not None
            else regressor.fit(regressor.prepare(x, train.q / self.unit), spec.parameters, spec.seed)
        )
        self.landmarks = np.random.default_rng(spec.seed).permutation(x)[:1000]

    def _predict(self, x: np.ndarray) -> np.ndarray:
        if self.constant is not None:
            return np.full(len(x), self.constant)
        return np.clip(self.estimator.predict(x) * self.unit, -1e9, 1e9)

    def unbounded(self, frame: pd.DataFrame) -> np.ndarray:
        return self._predict(self.preparation.matrix(frame))

    def estimate(self, frame: pd.DataFrame) -> Estimate:
        """q, and as its spread the distance to the nearest training rows."""
        x, ceiling = self.preparation.matrix(frame), ceilings(frame)
        least = np.where(np.isnan(ceiling), self.scale.floor, self.scale.shift * ceiling) / 10
        spread = np.sqrt(cdist(x, self.landmarks).min(1) + 0.25) / 3
        return Estimate(approach(np.maximum(self._predict(x), least), ceiling), spread)
