"""The scale on which uptake is learned and its errors are measured."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings
from sorbkit.models.stored import Arrays

# Freundlich's exponent n on the scale of errors. At 0, errors would be those of ln q alone; a larger n gives more
# weight to errors in Ce, which near complete removal are mostly scatter.
_EXPONENT = 0.25
# The margin m − 1, as a share of C0. With less, the last percent of removal would fill the scale, though in a table
# of q it is mostly scatter. A table that resolves a smaller Ce gets a margin as small as its own, down to the second.
_MARGIN, _LEAST_MARGIN = 0.05, 2e-4
# Ce counts as resolved unless, of the flasks that leave less than the usual margin, over this share leave nothing.
_UNRESOLVED_SHARE = 0.05
# Zero lies at a tenth of the smallest usual value: below the measurements, but not so far that it would dominate them.
# That value is a low quantile, which one stray cannot set as it would the minimum.
_SMALLEST_USUAL, _ZERO_SHARE = 0.05, 0.1
# The most that δ may be. Even if every flask of a table took up much, a removal of a few percent stays on a log scale.
_LARGEST_SHIFT = 0.002
# In mg/g, for a table with no positive q. It only has to keep the logarithm finite.
_DEFAULT_FLOOR = 1e-3
# An estimate is at least δ·ceiling, or the floor, divided by this: next to nothing, but with a finite log error.
_LEAST_ESTIMATE_DIVISOR = 10
# The share of the ceiling above which estimates are squeezed. This near to 1, none within it moves by over 0.1%.
_KNEE = 0.998
# The scale has no closed inverse, so it is tabulated, with this many points on each side of half the ceiling. More
# would cost time and memory for a smaller error of interpolation.
_CURVE_POINTS = 3000
# The table stops this short of the margin, where u is infinite.
_CURVE_GAP = 1e-9
# Tables kept at once. Each fold has scales of its own, and a table takes about 100 kB.
_CACHED_CURVES = 64
# Keeps exp(u) finite for a row with no ceiling; e²⁰ mg/g is far beyond any uptake.
_LARGEST_U = 20
# Anything smaller counts as zero, and is never divided by.
_TINY = 1e-12


def approach(q: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """q held between zero and the ceiling, which it only approaches, so that materials keep their order.

    All are in mg/g. Up to the knee, q/ceiling is kept; an excess e over the knee becomes e / (1 + e/(1 − knee)), which
    never fills the rest. The formula is sorbkit's own.
    """
    share = np.maximum(q, 0) / np.maximum(ceiling, _TINY)
    excess = np.maximum(share - _KNEE, 0)
    return np.where(
        np.isnan(ceiling), np.maximum(q, 0), (np.minimum(share, _KNEE) + excess / (1 + excess / (1 - _KNEE))) * ceiling
    )


@lru_cache(maxsize=_CACHED_CURVES)
def _curve(exponent: float, margin: float, shift: float) -> tuple[np.ndarray, np.ndarray]:
    """u and ln(q + δ) at a ceiling of 1, on a grid of q that is finest at both ends, where u is steepest."""
    share = np.concatenate(
        [
            np.geomspace(shift, 0.5, _CURVE_POINTS) - shift,
            margin - np.geomspace(margin - 0.5, _CURVE_GAP, _CURVE_POINTS),
        ]
    )
    return np.log(share + shift) - exponent * np.log(margin - share), np.log(share + shift)


def _margin(left: np.ndarray) -> float:
    """From each flask's Ce/C0. Errors in q put some flasks at or above the ceiling, and errors in Ce put none."""
    nearly_clean = left[left < _MARGIN]
    if not len(nearly_clean) or np.mean(nearly_clean <= _CURVE_GAP) > _UNRESOLVED_SHARE:
        return _MARGIN
    return float(np.clip(np.quantile(left, _SMALLEST_USUAL), _LEAST_MARGIN, _MARGIN))


@dataclass(frozen=True)
class Scale:
    """u = ln(q + δ·ceiling) − n·ln(m − q/ceiling), which rises with q.

    q, the ceiling and `floor` are in mg/g. n (`exponent`), m (`margin`), δ (`shift`) and u have no unit; at low
    removal, a difference of 0.1 in u is about 10% in q.

    The scale is sorbkit's own. By the mass balance, Ce = dose·ceiling·(1 − q/ceiling). So at a given dose, u less
    n·ln(ceiling) is ln K of Freundlich's q = K·Ceⁿ, up to a constant: a property of the material rather than of the
    flask. The margin m keeps complete removal finite, and δ lets q be zero. A row with no ceiling uses ln(q + `floor`).
    """

    exponent: float
    margin: float
    shift: float
    floor: float

    @classmethod
    def suited_to(cls, frame: pd.DataFrame) -> "Scale":
        """A scale on which zero lies a little below the smallest usual values."""
        q, ceiling = frame["q"].to_numpy(float), ceilings(frame)
        share = q[(q > 0) & (ceiling > 0)] / ceiling[(q > 0) & (ceiling > 0)]
        shift = min(_ZERO_SHARE * np.quantile(share, _SMALLEST_USUAL), _LARGEST_SHIFT) if len(share) else _LARGEST_SHIFT
        floor = _ZERO_SHARE * np.quantile(q[q > 0], _SMALLEST_USUAL) if (q > 0).any() else _DEFAULT_FLOOR
        return cls(_EXPONENT, 1 + _margin(1 - share), float(shift), float(floor))

    def arrays(self) -> Arrays:
        return {
            "exponent": np.array(self.exponent),
            "margin": np.array(self.margin),
            "shift": np.array(self.shift),
            "floor": np.array(self.floor),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Scale":
        return cls(float(arrays["exponent"]), float(arrays["margin"]), float(arrays["shift"]), float(arrays["floor"]))

    def forward(self, q: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        """u, from q and the ceiling (mg/g). A q below zero or above the ceiling counts as being at it."""
        ceiling = np.maximum(ceiling, _TINY)
        share = np.clip(q / ceiling, 0, 1)
        bounded = np.log((share + self.shift) * ceiling) - self.exponent * np.log(self.margin - share)
        return np.where(np.isnan(ceiling), np.log(np.maximum(q, 0) + self.floor), bounded)

    def ln_q(self, q: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        """The scale's first term alone: ln q (mg/g), with zero where the scale has it."""
        return np.log(np.maximum(q, 0) + np.where(np.isnan(ceiling), self.floor, self.shift * ceiling) + _TINY)

    def slope(self, q: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        """du/d(ln q), for a q (mg/g) from zero to the ceiling."""
        share = q / np.maximum(ceiling, _TINY)
        bounded = share / (share + self.shift) + self.exponent * share / (self.margin - share)
        return np.where(np.isnan(ceiling), q / (q + self.floor), bounded)

    def inverse(self, u: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        """q (mg/g) between zero and the ceiling."""
        grid, logs = _curve(self.exponent, self.margin, self.shift)
        share = np.exp(np.interp(u - np.log(np.maximum(ceiling, _TINY)), grid, logs)) - self.shift
        unbounded = np.maximum(np.exp(np.minimum(u, _LARGEST_U)) - self.floor, 0)
        return np.where(np.isnan(ceiling), unbounded, np.where(share < _TINY, 0, np.minimum(share, 1)) * ceiling)

    def within(self, q: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        """An unbounded estimate of q (mg/g), held above zero and only approaching the ceiling."""
        least = np.where(np.isnan(ceiling), self.floor, self.shift * ceiling) / _LEAST_ESTIMATE_DIVISOR
        return approach(np.maximum(q, least), ceiling)
