"""The scale on which uptake is learned and its errors are measured."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings

_KNEE = 0.998


def approach(q: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """q held between zero and the ceiling, which it only approaches, so that materials keep their order."""
    share = np.maximum(q, 0) / np.maximum(ceiling, 1e-12)
    excess = np.maximum(share - _KNEE, 0)
    return np.where(
        np.isnan(ceiling), np.maximum(q, 0), (np.minimum(share, _KNEE) + excess / (1 + excess / (1 - _KNEE))) * ceiling
    )


@lru_cache(maxsize=64)
def _curve(exponent: float, margin: float, shift: float) -> tuple[np.ndarray, np.ndarray]:
    share = np.concatenate([np.geomspace(shift, 0.5, 3000) - shift, margin - np.geomspace(margin - 0.5, 1e-9, 3000)])
    return np.log(share + shift) - exponent * np.log(margin - share), np.log(share + shift)


@dataclass(frozen=True)
class Scale:
    """u = ln(q + δ·ceiling) − n·ln(m − q/ceiling), which rises with q.

    Less n·ln(ceiling), this is ln K of Freundlich's q = K·Ceⁿ: a property of the material rather than of the flask.
    The margin m keeps complete removal finite, and δ (`shift`) lets q be zero. A row with no ceiling uses
    ln(q + `floor`).
    """

    exponent: float
    margin: float
    shift: float
    floor: float

    @classmethod
    def suited_to(cls, frame: pd.DataFrame, exponent: float = 0.25, margin: float = 1.05) -> "Scale":
        """A scale on which zero lies a little below the smallest usual values."""
        q, ceiling = frame["q"].to_numpy(float), ceilings(frame)
        share = q[(q > 0) & (ceiling > 0)] / ceiling[(q > 0) & (ceiling > 0)]
        shift = min(0.1 * np.quantile(share, 0.05), 0.002) if len(share) else 0.002
        return cls(exponent, margin, float(shift), float(0.1 * np.quantile(q[q > 0], 0.05)) if (q > 0).any() else 1e-3)

    def forward(self, q: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        ceiling = np.maximum(ceiling, 1e-12)
        share = np.clip(q / ceiling, 0, 1)
        bounded = np.log((share + self.shift) * ceiling) - self.exponent * np.log(self.margin - share)
        return np.where(np.isnan(ceiling), np.log(np.maximum(q, 0) + self.floor), bounded)

    def _unclipped(self, u: np.ndarray, ceiling: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        grid, logs = _curve(self.exponent, self.margin, self.shift)
        share = np.exp(np.interp(u - np.log(np.maximum(ceiling, 1e-12)), grid, logs)) - self.shift
        return np.where(share < 1e-12, 0, share), np.maximum(np.exp(np.minimum(u, 20)) - self.floor, 0)

    def inverse(self, u: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        """q between zero and the ceiling."""
        share, unbounded = self._unclipped(u, ceiling)
        return np.where(np.isnan(ceiling), unbounded, np.minimum(share, 1) * ceiling)

    def ranked(self, u: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        """As `inverse`, for estimates: above zero, and only approaching the ceiling."""
        share, unbounded = self._unclipped(u, ceiling)
        return approach(
            np.where(
                np.isnan(ceiling), np.maximum(unbounded, self.floor / 10), np.maximum(share, self.shift / 10) * ceiling
            ),
            ceiling,
        )
