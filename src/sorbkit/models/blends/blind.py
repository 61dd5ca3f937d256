"""The default model's estimate for a material that nobody has measured."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import FLAGS
from sorbkit.experiments.derived import ceilings, column_or_gaps
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.table import Experiments
from sorbkit.models.blends.processes import Kinetics, MixedProcess
from sorbkit.models.blends.targets import Affinity, merged
from sorbkit.models.features import Encoder
from sorbkit.models.forest import Forest
from sorbkit.models.scale import Scale

# These name the study more than the chemistry, or repeat other inputs. Time acts through the kinetics alone.
_NOT_BLIND = (
    *("feedstock", "feedstock_family", "modification", "competing_ion", "n_c", "on_c", "time"),
    *(FLAGS[symbol] for symbol in ("S", "Si", "K", "P")),
)
_MINOR = ("competing_ion", "competing_concentration", "temperature")


class BlindBlend:
    """Uptake by a material that has not been measured: a mixed-effects process and two forests (docs/methods.md)."""

    def __init__(self, train: Experiments, encoder: Encoder, scale: Scale, seed: int) -> None:
        self.encoder, self.scale = encoder, scale
        first, u = merged(train, scale)
        frame, material = train.frame.iloc[first], train.groups["material"][first]
        study = train.groups["study"][first] if train.count("study") > 1 else material
        x, ceiling, time = encoder.matrix(frame), ceilings(frame), column_or_gaps(frame, "time").to_numpy(float)
        series = group_numbers(frame, [name for name in train.inputs if name != "time"], within=material)
        self.kinetics = Kinetics(time, u, series)
        # All three learn q at equilibrium.
        q = scale.inverse(u - self.kinetics(time), ceiling)
        self.used = ~encoder.from_sources(*_NOT_BLIND)
        self.smooth, self.rough = Affinity(frame, 0.3, 1.02), Affinity(frame, 0.55, 1.02)
        self.trend = MixedProcess(*self._standard(x), self.smooth.of(q, frame), study, material, seed)
        weights, x = np.bincount(study)[study] ** -0.5, x[:, self.used]
        self.forest = Forest(x, self.rough.of(q, frame), weights, trees=56, leaf=3, trim=True, seed=seed)
        known = ceiling > 0
        self.removal = (
            Forest(x[known], q[known] / ceiling[known], weights[known], trees=32, leaf=2, trim=False, seed=seed + 1)
            if known.any()
            else None
        )
        self.largest = float(np.quantile(train.q, 0.995)) + scale.floor
        # Trees need many laboratories; with few, the smooth trend is the safer guide.
        self.trend_weight = 14 / (14 + len(np.unique(study)))

    def _standard(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        minor = self.encoder.from_sources(*_MINOR) | self.encoder.with_role("solute")
        standard = np.clip(self.encoder.standard(x), -3, 3) * np.where(minor, 0.4, 1.0)
        return standard[:, self.used & ~self.encoder.of_material], standard[:, self.used & self.encoder.of_material]

    def _lag(self, frame: pd.DataFrame) -> np.ndarray:
        return self.kinetics(column_or_gaps(frame, "time").to_numpy(float))

    def _at_equilibrium(self, x: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
        return self.scale.forward(self.smooth.uptake(self.trend(*self._standard(x)), frame), ceilings(frame))

    def smooth_trend(self, x: np.ndarray, frame: pd.DataFrame) -> np.ndarray:
        """The process's estimate alone, on the scale."""
        return self._at_equilibrium(x, frame) + self._lag(frame)

    def __call__(self, x: np.ndarray, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimate on the scale, a variance that says how much the three differ, and the smooth trend alone."""
        ceiling, lag = ceilings(frame), self._lag(frame)
        smooth = self._at_equilibrium(x, frame)
        votes, variance = self.forest(x[:, self.used])
        rough = self.scale.forward(self.rough.uptake(votes, frame), ceiling)
        if self.removal:
            removed = self.scale.forward(self.removal(x[:, self.used])[0] * ceiling, ceiling)
            rough = np.where(np.isnan(ceiling), rough, 0.7 * rough + 0.3 * removed)
        u = self.trend_weight * smooth + (1 - self.trend_weight) * rough
        # A Freundlich curve never saturates, but sites do: growth slows beyond the largest q ever measured.
        u -= 0.15 * np.log1p((self.scale.inverse(u, ceiling) / self.largest) ** 4)
        return u + lag, variance + (smooth - rough) ** 2, smooth + lag
