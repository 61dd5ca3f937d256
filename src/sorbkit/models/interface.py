"""What is asked of every kind of model, and what it gives."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pandas as pd

# A regressor's or an imputer's settings, by their names in its library.
Hyperparameters = dict[str, float]


@dataclass(frozen=True)
class ModelSpec:
    """All that is needed, with the rows, to fit the same model again.

    No `regressor` means the default model. `imputer` holds the settings of chained imputation; without it, gaps take
    the median.
    """

    regressor: str | None = None
    parameters: Hyperparameters = field(default_factory=dict, hash=False)
    imputer: Hyperparameters | None = field(default=None, hash=False)
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Estimate:
    """For each row, q (mg/g), and a `spread` that is larger where the model is less sure.

    The spread has no unit and promises nothing. Conformal scores turn it into an interval.
    """

    q: np.ndarray
    spread: np.ndarray


class Estimator(Protocol):
    """A kind of model, once it is fitted."""

    def estimate(self, frame: pd.DataFrame) -> Estimate:
        """For rows that have every input of its table, gaps allowed."""
