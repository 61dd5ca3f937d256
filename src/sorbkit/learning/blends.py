"""The default model: one blend for compiled tables, one for a single laboratory's runs."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from sorbkit.learning.features import Encoder
from sorbkit.learning.kernel import learn_kernel
from sorbkit.learning.members import Forest, Kinetics, LocalProcesses, MixedProcess
from sorbkit.learning.rising import anchors, rising_inputs, running_maximum
from sorbkit.learning.scale import Scale, approach, ceilings
from sorbkit.learning.targets import Affinity
from sorbkit.tables.derived import column, follow
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import codes

MOST_LAB_ROWS = 400
# These name the study more than the chemistry, or repeat other inputs. Time acts through the kinetics alone.
_NOT_BLIND = ("feedstock", "modification=", "competing_ion=", "n_c", "on_c", "has_s", "has_k", "has_p")


def is_one_laboratory(train: Experiments) -> bool:
    return train.count("study") == 1 and train.count("row") <= MOST_LAB_ROWS


def _merged(train: Experiments, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each set of replicates, and the set's mean on the scale."""
    replicate = train.groups["row"]
    u = scale.forward(train.q, ceilings(train.frame))
    return np.unique(replicate, return_index=True)[1], np.bincount(replicate, u) / np.bincount(replicate)


class BlindBlend:
    """Uptake by a material that has not been measured: a mixed-effects process and two forests."""

    def __init__(self, train: Experiments, encoder: Encoder, scale: Scale, seed: int) -> None:
        self.encoder, self.scale = encoder, scale
        first, u = _merged(train, scale)
        frame, material = train.frame.iloc[first], train.groups["material"][first]
        study = train.groups["study"][first] if train.count("study") > 1 else material
        x, top, time = encoder.matrix(frame), ceilings(frame), column(frame, "time").to_numpy(float)
        series = codes(frame.assign(**{" m": material}), [" m", *(name for name in train.inputs if name != "time")])
        self.kinetics = Kinetics(time, u, series)
        # The members learn q at equilibrium.
        q = scale.inverse(u - self.kinetics(time), top)
        self.used = ~encoder.starting_with(*_NOT_BLIND) & (np.array(encoder.names) != "time")
        self.smooth, self.rough = Affinity(frame, 0.35, 1.02), Affinity(frame, 0.5, 1.02)
        self.trend = MixedProcess(*self._standard(x), self.smooth.of(q, frame), study, material, seed)
        weights, x = np.bincount(study)[study] ** -0.5, x[:, self.used]
        self.forest = Forest(x, self.rough.of(q, frame), weights, trees=56, leaf=3, trim=True, seed=seed)
        known = top > 0
        self.removal = Forest(x[known], q[known] / top[known], weights[known], trees=32, leaf=2, trim=False, seed=seed + 1) if known.any() else None
        # Trees need many laboratories; with few, the smooth trend is the safer guide.
        self.trend_weight = 14 / (14 + len(np.unique(study)))

    def _standard(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        minor = self.encoder.starting_with("competing_", "temperature") | (np.array(self.encoder.roles) == "solute")
        standard = np.clip(self.encoder.standard(x), -3, 3) * np.where(minor, 0.4, 1.0)
        return standard[:, self.used & ~self.encoder.of_material], standard[:, self.used & self.encoder.of_material]

    def __call__(self, x: np.ndarray, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimate on the scale, a variance that says how much the members differ, and the smooth trend alone."""
        top, lag = ceilings(frame), self.kinetics(column(frame, "time").to_numpy(float))
        smooth = self.scale.forward(self.smooth.uptake(self.trend(*self._standard(x)), frame), top)
        votes, variance = self.forest(x[:, self.used])
        rough = self.scale.forward(self.rough.uptake(votes, frame), top)
        if self.removal:
            removed = self.scale.forward(self.removal(x[:, self.used])[0] * top, top)
            rough = np.where(np.isnan(top), rough, 0.7 * rough + 0.3 * removed)
        return self.trend_weight * smooth + (1 - self.trend_weight) * rough + lag, variance + (smooth - rough) ** 2, smooth + lag


class LiteratureBlend:
    """The blind estimate, giving way smoothly to a close fit near a material of the table."""

    def __init__(self, train: Experiments, seed: int) -> None:
        self.encoder, self.scale = Encoder(train), Scale.suited_to(train.frame)
        self.blind = BlindBlend(train, self.encoder, self.scale, seed)
        first, u = _merged(train, self.scale)
        frame = train.frame.iloc[first]
        x, self.target = self.encoder.matrix(frame), Affinity(frame, 0.25, 1.05)
        close = self.target.of(self.scale.inverse(u, ceilings(frame)), frame)
        self.forest = Forest(x, close, np.ones(len(x)), trees=48, leaf=1, trim=False, seed=seed)
        # Materials are told apart by their descriptions, never by their labels.
        self.descriptions, described = np.unique(self._description(x), axis=0, return_inverse=True)
        self.local = LocalProcesses(self.encoder.flask(x), u - self.blind(x, frame)[2], described.ravel(), seed)
        self.anchors = {
            name: np.array([anchors(values, 6) for _, values in frame[name].groupby(described.ravel())])
            for name in rising_inputs(train)
        }

    def _description(self, x: np.ndarray) -> np.ndarray:
        made = self.encoder.of_material
        return np.column_stack([self.encoder.standard(x)[:, made], 0.3 * np.isnan(x[:, made]), np.zeros(len(x))])

    def _close(self, frame: pd.DataFrame, material: np.ndarray, trend: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x = self.encoder.matrix(frame)
        shift, doubt = self.local(self.encoder.flask(x), material)
        votes, scatter = self.forest(x)
        rough = self.scale.forward(self.target.uptake(votes, frame), ceilings(frame))
        return (trend + shift + rough) / 2, doubt + scatter + (trend + shift - rough) ** 2

    def _nearest(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The table's most similar material, and a weight that falls from 1 with the distance to it."""
        distances = cdist(self._description(x), self.descriptions, "sqeuclidean")
        return distances.argmin(1), np.maximum(np.exp(-distances.min(1)) - 0.01, 0) / 0.99

    def _raw(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        x = self.encoder.matrix(frame)
        (u, variance, trend), (material, closeness) = self.blind(x, frame), self._nearest(x)
        if (near := np.flatnonzero(closeness)).size:
            # Beyond the C0 and times measured on a material, its curve goes on in the blind estimate's shape.
            asked, edge, trend = frame.iloc[near], u[near], trend[near]
            ends = {name: (levels[:, 0], np.fmax.reduce(levels, 1)) for name, levels in self.anchors.items()}
            held = {name: asked[name].clip(low[material[near]], high[material[near]]) for name, (low, high) in ends.items()}
            within = follow(asked.assign(**held))
            if (beyond := (within[list(held)] - asked[list(held)]).abs().gt(0).any(axis=1).to_numpy()).any():
                edge[beyond], _, trend[beyond] = self.blind(self.encoder.matrix(within[beyond]), within[beyond])
            close, doubt = self._close(within, material[near], trend)
            variance[near] += closeness[near] * (doubt + ((u[near] - edge) / 2) ** 2 - variance[near])
            u[near] += closeness[near] * (close - edge)
        return self.scale.ranked(u, ceilings(frame)), np.sqrt(variance), material, closeness

    def estimate(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        q, spread, material, closeness = self._raw(frame)
        levels = {name: np.where(closeness[:, None] > 0, levels[material], np.nan) for name, levels in self.anchors.items()}
        return running_maximum(q, frame, levels, lambda lower: self._raw(lower)[0]), spread


class LabBlend:
    """Extra trees on ln q and a Gaussian process on √q with a length per input, for a few hundred runs at most."""

    def __init__(self, train: Experiments, seed: int) -> None:
        self.encoder, self.scale = Encoder(train), Scale.suited_to(train.frame)
        first, u = _merged(train, self.scale)
        frame = train.frame.iloc[first]
        x, q = self.encoder.matrix(frame), self.scale.inverse(u, ceilings(frame))
        self.forest = Forest(x, np.log(q + self.scale.floor), np.ones(len(q)), trees=64, leaf=1, trim=False, seed=seed)
        self.mean, self.spread = float(np.sqrt(q).mean()), float(np.sqrt(q).std()) or 1.0
        self.points, self.values = self.encoder.standard(x), (np.sqrt(q) - self.mean) / self.spread
        self.kernel = learn_kernel([(self.points, self.values)], x.shape[1], freedom=100, doubt=1.5)
        self.anchors = {name: anchors(frame[name], 12) for name in rising_inputs(train)}

    def _raw(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        x, top = self.encoder.matrix(frame), ceilings(frame)
        mean, doubt = self.kernel.posterior(self.points, self.values, self.encoder.standard(x))
        rough, scatter = self.forest(x)
        root = np.maximum(self.mean + self.spread * mean, np.exp(rough / 2) / 3)
        smooth = np.log(root**2 + self.scale.floor)
        q = np.exp((smooth + rough) / 2) - self.scale.floor
        return approach(q, top), np.sqrt(doubt * (2 * self.spread / root) ** 2 + (scatter + (smooth - rough) ** 2) / 4)

    def estimate(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        q, spread = self._raw(frame)
        levels = {name: np.tile(levels, (len(frame), 1)) for name, levels in self.anchors.items()}
        return running_maximum(q, frame, levels, lambda lower: self._raw(lower)[0]), spread
