"""How far a flask lies from its material's true curve, on the scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sorbkit.models.isotherm.prior import by_study
from sorbkit.models.stored import Arrays

# An SD of 10% in q, until the flasks show otherwise.
USUAL_VARIANCE = 0.01
# Replicates agree better than series do, so averaging them takes away no more than this share of the variance.
_REPLICATED_SHARE = 0.5
# A study's small uptakes are measured less well than its large ones: the variance goes with q to minus this power,
# within these bounds on ln(q / the study's usual q).
_SMALL_Q_POWER, _LN_Q_BOUNDS = 0.5, (-3, 2)
# An SD of 1%. No flask is taken for more exact, which also keeps every covariance invertible.
LEAST_VARIANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Noise:
    """The `variance` of one flask of each study at its `usual_ln_q` (mg/g), and the `pooled` one for a new study."""

    variance: np.ndarray
    usual_ln_q: np.ndarray
    pooled: float

    def factor(self, study: np.ndarray, ln_q: np.ndarray, replicates: np.ndarray | int = 1) -> np.ndarray:
        """The variance of each set of replicates' mean, as a multiple of its study's."""
        above_usual = np.nan_to_num(ln_q - by_study(self.usual_ln_q, study, np.nan))
        for_size = np.exp(-_SMALL_Q_POWER * np.clip(above_usual, *_LN_Q_BOUNDS))
        return for_size * (1 - _REPLICATED_SHARE + _REPLICATED_SHARE / replicates)

    def __call__(self, study: np.ndarray, ln_q: np.ndarray, replicates: np.ndarray | int = 1) -> np.ndarray:
        return by_study(self.variance, study, self.pooled) * self.factor(study, ln_q, replicates) + LEAST_VARIANCE

    def arrays(self) -> Arrays:
        return {"variance": self.variance, "usual_ln_q": self.usual_ln_q, "pooled": np.array(self.pooled)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["variance"], arrays["usual_ln_q"], float(arrays["pooled"]))
