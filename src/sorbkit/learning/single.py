"""One regressor of the catalogue on raw q, as the published protocols use them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from sorbkit.learning.features import Encoder
from sorbkit.learning.imputation import Imputer
from sorbkit.learning.regressors import CATALOGUE
from sorbkit.learning.scale import Scale, approach, ceilings
from sorbkit.learning.settings import Recipe
from sorbkit.tables.experiments import Experiments


class Preparation:
    """Encoding, imputation and scaling, all learned from the training rows."""

    def __init__(self, train: Experiments, recipe: Recipe) -> None:
        self.encoder = Encoder(train, ion_label=recipe.ion_label, log=False)
        self.imputer = Imputer(self.encoder, self.encoder.matrix(train.frame), recipe.forest, recipe.seed)
        # Divided but not centred, which keeps the target positive for Poisson regression.
        self.q_unit = float(train.q.std()) or 1.0

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        x = self.encoder.standard(self.imputer(self.encoder.matrix(frame)))
        return x if x.shape[1] else np.zeros((len(x), 1))

    def unit(self, regressor: str) -> float:
        return self.q_unit if CATALOGUE[regressor].scaled else 1.0


class Single:
    """`unbounded` is the regressor as published; `estimate` keeps to the ceiling."""

    def __init__(self, train: Experiments, recipe: Recipe) -> None:
        name = str(recipe.regressor)
        self.preparation, self.scale = Preparation(train, recipe), Scale.suited_to(train.frame)
        x, self.unit = self.preparation.matrix(train.frame), self.preparation.unit(name)
        self.constant = float(train.q.mean()) if not np.ptp(x, axis=0).any() or not np.ptp(train.q) else None
        regressor = CATALOGUE[name]
        self.estimator: Any = (
            None
            if self.constant is not None
            else regressor.fit(regressor.prepare(x, train.q / self.unit), recipe.parameters, recipe.seed)
        )
        self.landmarks = np.random.default_rng(recipe.seed).permutation(x)[:1000]

    def _predict(self, x: np.ndarray) -> np.ndarray:
        if self.constant is not None:
            return np.full(len(x), self.constant)
        return np.clip(self.estimator.predict(x) * self.unit, -1e9, 1e9)

    def unbounded(self, frame: pd.DataFrame) -> np.ndarray:
        return self._predict(self.preparation.matrix(frame))

    def estimate(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """q, and as a sign of doubt the distance to the nearest training rows."""
        x, top = self.preparation.matrix(frame), ceilings(frame)
        least = np.where(np.isnan(top), self.scale.floor, self.scale.shift * top) / 10
        return approach(np.maximum(self._predict(x), least), top), np.sqrt(cdist(x, self.landmarks).min(1) + 0.25) / 3
