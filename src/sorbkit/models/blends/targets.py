"""What the parts of the default model learn instead of q itself."""

import numpy as np
import pandas as pd

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.grouping import first_of_each
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import scaling_masses
from sorbkit.models.scale import Scale


class Affinity:
    """ln K of a Freundlich isotherm with exponent n, per mole of solute."""

    def __init__(self, frame: pd.DataFrame, exponent: float, margin: float) -> None:
        self.scale = Scale.suited_to(frame, exponent, margin)
        ceiling = ceilings(frame)
        self.usual_ceiling = float(np.nanmedian(ceiling)) if (ceiling > 0).any() else 1.0

    def _offset(self, frame: pd.DataFrame) -> np.ndarray:
        ceiling = np.maximum(np.nan_to_num(ceilings(frame), nan=self.usual_ceiling), 1e-12)
        return self.scale.exponent * np.log(ceiling) + (1 - self.scale.exponent) * np.log(scaling_masses(frame))

    def of(self, q: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
        return self.scale.forward(q, ceilings(frame)) - self._offset(frame)

    def uptake(self, values: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
        return self.scale.ranked(values + self._offset(frame), ceilings(frame))


def merged(train: Experiments, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each set of replicates, and the set's mean on the scale."""
    replicate = train.groups["row"]
    u = scale.forward(train.q, ceilings(train.frame))
    return first_of_each(replicate)[0], np.bincount(replicate, u) / np.bincount(replicate)
