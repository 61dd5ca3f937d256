"""What the default model's members learn instead of q itself."""

import numpy as np
import pandas as pd

from sorbkit.learning.features import Encoder, molar_masses
from sorbkit.learning.scale import Scale, ceilings
from sorbkit.tables.experiments import Experiments


class Affinity:
    """ln K of a Freundlich isotherm with exponent n, per mole of solute."""

    def __init__(self, frame: pd.DataFrame, exponent: float, margin: float, encoder: Encoder) -> None:
        self.by_mole = not encoder.ion_label  # the molar mass is a descriptor too
        self.scale = Scale.suited_to(frame, exponent, margin)
        top = ceilings(frame)
        self.usual_ceiling = float(np.nanmedian(top)) if (top > 0).any() else 1.0

    def _offset(self, frame: pd.DataFrame) -> np.ndarray:
        top = np.maximum(np.nan_to_num(ceilings(frame), nan=self.usual_ceiling), 1e-12)
        return (
            self.scale.exponent * np.log(top) + (1 - self.scale.exponent) * np.log(molar_masses(frame)) * self.by_mole
        )

    def of(self, q: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
        return self.scale.forward(q, ceilings(frame)) - self._offset(frame)

    def uptake(self, values: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
        return self.scale.ranked(values + self._offset(frame), ceilings(frame))


def merged(train: Experiments, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each set of replicates, and the set's mean on the scale."""
    replicate = train.groups["row"]
    u = scale.forward(train.q, ceilings(train.frame))
    return np.unique(replicate, return_index=True)[1], np.bincount(replicate, u) / np.bincount(replicate)
