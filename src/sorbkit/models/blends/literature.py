"""The default model for compiled tables."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from sorbkit.experiments.derived import ceilings, with_derived
from sorbkit.experiments.grouping import distinct_rows, positions_by
from sorbkit.experiments.table import Experiments
from sorbkit.models.blends.blind import BlindBlend
from sorbkit.models.blends.monotone import anchors, monotone, monotone_inputs
from sorbkit.models.blends.processes import LocalProcesses
from sorbkit.models.blends.targets import Affinity, merged
from sorbkit.models.features import Encoder
from sorbkit.models.forest import Forest
from sorbkit.models.interface import Estimate
from sorbkit.models.scale import Scale


class LiteratureBlend:
    """The blind estimate, giving way smoothly to a close fit near a material of the table."""

    def __init__(self, train: Experiments, encoder: Encoder, seed: int) -> None:
        self.encoder, self.scale = encoder, Scale.suited_to(train.frame)
        self.blind = BlindBlend(train, self.encoder, self.scale, seed)
        first, u = merged(train, self.scale)
        frame = train.frame.iloc[first]
        x, self.target = self.encoder.matrix(frame), Affinity(frame, 0.25, 1.05)
        close = self.target.of(self.scale.inverse(u, ceilings(frame)), frame)
        self.forest = Forest(x, close, np.ones(len(x)), trees=48, leaf=1, trim=False, seed=seed)
        # A local fit for each point of the matrix, which has no labels. That is not a rule for what one material is.
        self.descriptions, described = np.unique(self._description(x), axis=0, return_inverse=True)
        self.local = LocalProcesses(
            self.encoder.flask(x), u - self.blind.smooth_trend(x, frame), described.ravel(), seed
        )
        self.anchors = {
            name: np.array([anchors(values[rows], 6) for rows in positions_by(described.ravel())])
            for name, values in zip(monotone_inputs(train), frame[monotone_inputs(train)].to_numpy().T, strict=True)
        }

    def _description(self, x: np.ndarray) -> np.ndarray:
        of_material = self.encoder.of_material
        return np.column_stack(
            [self.encoder.standard(x)[:, of_material], 0.3 * np.isnan(x[:, of_material]), np.zeros(len(x))]
        )

    def _close(self, frame: pd.DataFrame, material: np.ndarray, trend: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x = self.encoder.matrix(frame)
        shift, local_variance = self.local(self.encoder.flask(x), material)
        votes, scatter = self.forest(x)
        rough = self.scale.forward(self.target.uptake(votes, frame), ceilings(frame))
        return (trend + shift + rough) / 2, local_variance + scatter + (trend + shift - rough) ** 2

    def _nearest(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The table's most similar material, and a weight that falls from 1 with the distance to it."""
        described, copies = distinct_rows(self._description(x))
        distances = cdist(described, self.descriptions, "sqeuclidean")
        return distances.argmin(1)[copies], np.maximum(np.exp(-distances.min(1)) - 0.01, 0)[copies] / 0.99

    def _raw(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        x = self.encoder.matrix(frame)
        (u, variance, trend), (material, closeness) = self.blind(x, frame), self._nearest(x)
        if (near := np.flatnonzero(closeness)).size:
            # Beyond the C0 and times measured on a material, its curve goes on in the blind estimate's shape.
            asked, edge, trend = frame.iloc[near], u[near], trend[near]
            ends = {name: (levels[:, 0], np.fmax.reduce(levels, 1)) for name, levels in self.anchors.items()}
            held, beyond = {}, np.zeros(len(near), bool)
            for name, (low, high) in ends.items():
                values = asked[name].to_numpy(float)
                under, over = values < low[material[near]], values > high[material[near]]
                held[name], beyond = (
                    np.select([under, over], [low[material[near]], high[material[near]]], values),
                    beyond | under | over,
                )
            within = with_derived(asked.assign(**held)) if beyond.any() else asked
            if beyond.any():
                edge[beyond], _, trend[beyond] = self.blind(self.encoder.matrix(within[beyond]), within[beyond])
            close, local_variance = self._close(within, material[near], trend)
            variance[near] += closeness[near] * (local_variance + ((u[near] - edge) / 2) ** 2 - variance[near])
            u[near] += closeness[near] * (close - edge)
        return self.scale.ranked(u, ceilings(frame)), np.sqrt(variance), material, closeness

    def estimate(self, frame: pd.DataFrame) -> Estimate:
        q, spread, material, closeness = self._raw(frame)
        levels = {
            name: np.where(closeness[:, None] > 0, levels[material], np.nan) for name, levels in self.anchors.items()
        }
        return Estimate(monotone(q, frame, levels, lambda lower: self._raw(lower)[0], balanced=False), spread)
