"""The default model for one laboratory's runs."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from sorbkit.experiments.derived import ceilings
from sorbkit.experiments.table import Experiments
from sorbkit.models.blends.monotone import anchors, monotone, monotone_inputs
from sorbkit.models.blends.targets import merged
from sorbkit.models.features import Encoder
from sorbkit.models.forest import Forest
from sorbkit.models.interface import Estimate
from sorbkit.models.kernel import learn_kernel
from sorbkit.models.scale import Scale, approach

_MOST_ROWS = 400


def is_one_laboratory(train: Experiments) -> bool:
    return train.count("study") == 1 and train.count("row") <= _MOST_ROWS


class LabBlend:
    """Extra trees and a Gaussian process with a length per input, both on √q, for a few hundred runs at most."""

    def __init__(self, train: Experiments, encoder: Encoder, seed: int) -> None:
        self.encoder, self.scale = encoder, Scale.suited_to(train.frame)
        first, u = merged(train, self.scale)
        frame = train.frame.iloc[first]
        x, q = self.encoder.matrix(frame), self.scale.inverse(u, ceilings(frame))
        self.forest = Forest(x, np.sqrt(q), np.ones(len(q)), trees=96, leaf=1, trim=False, seed=seed)
        self.mean, self.spread = float(np.sqrt(q).mean()), float(np.sqrt(q).std()) or 1.0
        # By range, not by SD: with one factor at a time most runs sit at the centre, and the SD is tiny.
        self.span = np.maximum(np.ptp(self.encoder.standard(x), axis=0) / 3, 1)
        self.points, self.values = self._point(x), (np.sqrt(q) - self.mean) / self.spread
        self.kernel = learn_kernel([(self.points, self.values)], x.shape[1], length=3.0, freedom=100, prior_sd=1.5)
        self.settable = ~(self.encoder.with_role("property") | self.encoder.from_sources("ceiling"))
        self.anchors = {name: anchors(frame[name].to_numpy(), 12) for name in monotone_inputs(train)}

    def _point(self, x: np.ndarray) -> np.ndarray:
        return self.encoder.standard(x) / self.span

    def _raw(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        x, ceiling = self.encoder.matrix(frame), ceilings(frame)
        mean, variance = self.kernel.posterior(self.points, self.values, self._point(x))
        rough, scatter = self.forest(x)
        smooth = np.maximum(self.mean + self.spread * mean, rough / 3)
        # Trees are the better guide among the runs; only the process can add up effects that were measured apart.
        new, runs = self._point(x) * self.settable, self.points * self.settable
        apart = (cdist(new, runs, "cityblock") - cdist(new, runs, "chebyshev")).min(1) if self.settable.any() else 0.0
        root = rough + (1 - 0.7 * np.exp(-(apart**2))) * (smooth - rough)
        floor = np.sqrt(self.scale.floor)
        spread = 2 * np.sqrt(variance * self.spread**2 + (scatter + (smooth - rough) ** 2) / 4) / (root + floor)
        return approach(np.maximum(root**2, self.scale.floor / 100), ceiling), spread

    def estimate(self, frame: pd.DataFrame) -> Estimate:
        q, spread = self._raw(frame)
        levels = {name: np.tile(levels, (len(frame), 1)) for name, levels in self.anchors.items()}
        return Estimate(monotone(q, frame, levels, lambda lower: self._raw(lower)[0], balanced=True), spread)
