"""What the default model's members learn instead of q itself."""

import numpy as np
import pandas as pd

from sorbkit.learning.features import molar_masses
from sorbkit.learning.scale import Scale, ceilings


class Affinity:
    """ln K of a Freundlich isotherm with exponent n, per mole of solute."""

    def __init__(self, frame: pd.DataFrame, exponent: float, margin: float) -> None:
        self.scale = Scale.suited_to(frame, exponent, margin)
        top = ceilings(frame)
        self.usual_ceiling = float(np.nanmedian(top)) if (top > 0).any() else 1.0

    def _offset(self, frame: pd.DataFrame) -> np.ndarray:
        top = np.maximum(np.nan_to_num(ceilings(frame), nan=self.usual_ceiling), 1e-12)
        return self.scale.exponent * np.log(top) + (1 - self.scale.exponent) * np.log(molar_masses(frame))

    def of(self, q: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
        return self.scale.forward(q, ceilings(frame)) - self._offset(frame)

    def uptake(self, values: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
        return self.scale.ranked(values + self._offset(frame), ceilings(frame))
